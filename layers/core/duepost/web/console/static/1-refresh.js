// Keeps a region with `data-refresh` (in seconds) current, and says so when it can't.

const REFRESH_TIMEOUT_MS = 10_000;
let refreshTimer, isRefreshing, staleBanner;

const refreshed = () => document.querySelector("[data-refresh]");
const isInUse = (region) =>
  document.querySelector(":popover-open") || region.querySelector(":checked, [aria-busy]") || !getSelection().isCollapsed;

function markStale(region, why) {
  if (region.dataset.stale === why) return;
  staleBanner?.remove();
  if (!why) return delete region.dataset.stale;
  region.dataset.stale = why;
  staleBanner = document.querySelector(`template[data-stale=${why}]`).content.firstElementChild.cloneNode(true);
  region.before(staleBanner);
}

/** The focus goes back only to the same control: on any other, Enter would do what nobody chose. */
function keepingFocus(change) {
  const identity = (it) =>
    [it.tagName, it.pathname, it.form?.getAttribute("action"), it.getAttribute("popovertarget"), it.ariaLabel, it.textContent].join();
  const focused = document.activeElement;
  const twins = () => all("a, button, input, [tabindex]").filter((each) => identity(each) === wanted);
  const wanted = identity(focused);
  const index = twins().indexOf(focused);
  change();
  if (focused.isConnected) return;
  (twins()[index] ?? Object.assign(document.querySelector("h1"), { tabIndex: -1 })).focus({ preventScroll: true });
}

function update(region, fresh) {
  if (fresh.textContent !== region.textContent) {
    keepingFocus(() => {
      document.querySelector(".side nav").replaceWith(fresh.ownerDocument.querySelector(".side nav"));
      swap(region, [...fresh.childNodes]);
    });
    if (fresh.dataset.region !== region.dataset.region) document.querySelector("main > .good")?.remove();
  }
  region.dataset.region = fresh.dataset.region;
  if (fresh.dataset.refresh) region.dataset.refresh = fresh.dataset.refresh;
  else delete region.dataset.refresh;
}

async function refresh() {
  const region = refreshed();
  if (!region || isRefreshing || document.hidden) return;
  isRefreshing = true;
  const read = () => fetch(location.href, { signal: AbortSignal.timeout(REFRESH_TIMEOUT_MS) });
  const response = navigator.onLine ? await withRetries(read) : await read().catch(() => null);
  const page = parse((await response?.text().catch(() => "")) ?? "");
  const fresh = page.querySelector("[data-region]");
  if (fresh) {
    markStale(region, undefined);
    if (!isInUse(region)) update(region, fresh);
  } else {
    markStale(region, page.querySelector("[action='/sign-in']") ? "signed-out" : "unreachable");
  }
  isRefreshing = false;
  refreshLater();
}

function refreshLater() {
  clearTimeout(refreshTimer);
  if (refreshed()) refreshTimer = setTimeout(refresh, refreshed().dataset.refresh * 1000);
}

for (const type of ["visibilitychange", "online", "offline"]) addEventListener(type, refresh);
refreshLater();
