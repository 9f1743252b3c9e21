// The composer: rows that can be added and moved, and a check by the server as one types.

let composer = document.querySelector("[data-composer]");
const remarks = () => composer.querySelector("[data-remarks]");
const CHECK_AFTER_MS = 300;
let checkTimer, isChecking, checkAgain;

function changed() {
  composer.dataset.unsaved = "";
  clearTimeout(checkTimer);
  checkTimer = setTimeout(check, CHECK_AFTER_MS);
}

function complain(words) {
  remarks().replaceChildren(Object.assign(document.createElement("p"), { className: "banner bad", textContent: words }));
}

/** One check at a time: each one in flight uses up Lambda concurrency. */
async function check() {
  keepForm();
  checkAgain = isChecking;
  if (isChecking) return;
  isChecking = true;
  const reply = await ask("/compose/check", new FormData(composer)).catch((error) => ({ error }));
  isChecking = false;
  if (checkAgain) return check();
  if (reply.error) return complain(reply.error.message);
  const preview = composer.querySelector("[data-preview]");
  swap(preview, [...parse(reply.preview).body.childNodes]);
  composer.querySelector("[data-refusal]")?.remove();
  remarks().replaceChildren(...parse(reply.remarks).body.childNodes);
  for (const part of all("[data-part]")) {
    const counter = part.querySelector(".length");
    const length = reply.lengths[part.dataset.part] ?? 0;
    counter.firstElementChild.textContent = length;
    counter.classList.toggle("over", length > counter.dataset.limit);
  }
  for (const row of all(".media-row")) showThumbnail(row, preview, reply.addresses);
}

function showThumbnail(row, preview, addresses) {
  const [url, thumbnail] = [row.querySelector("[name$='.url']").value.trim(), row.querySelector(".picture")];
  const picture = all("[data-media]", preview).find((each) => [url, addresses[url]].includes(each.dataset.media));
  if (!picture || picture.dataset.media === thumbnail.dataset.media) return;
  const copy = picture.cloneNode(true);
  copy.ariaHidden = "true";
  copy.lastElementChild.removeAttribute("controls");
  thumbnail.replaceWith(copy);
  row.classList.remove("broken");
}

/** Adds a row from the list's template, under a tag of its own. */
function newRow(list) {
  const template = list.querySelector(":scope > template");
  const tag = `n${Math.random().toString(36).slice(2)}`;
  const rows = list.firstElementChild;
  rows.insertAdjacentHTML("beforeend", template.innerHTML.replaceAll(template.dataset.tag ?? "NEW", tag));
  changed();
  return rows.lastElementChild;
}

function move(button, place) {
  place(button.closest("[data-row]"));
  button.focus();
  changed();
}

const removals = new WeakMap();

function offerUndo(row) {
  const [rows, offer] = [row.parentNode, composer.querySelector("[data-undo]").content.firstElementChild.cloneNode(true)];
  // An upload stops once its row is off the page.
  for (const each of all("[data-unfinished]", row)) each.remove();
  const words = row.querySelector("textarea").value.trim();
  offer.firstElementChild.textContent = words ? `Removed: ${words}` : "Removed.";
  removals.set(offer, { row, rows, index: [...rows.children].indexOf(row) });
  rows.after(offer);
}

const isMovable = (row) => row && !row.querySelector("[inert]");

Object.assign(clickHandlers, {
  addRow(button) {
    const list = button.closest("[data-list]");
    if (list.firstElementChild.children.length >= list.dataset.most) return;
    newRow(list).querySelector("textarea, input:not([type=hidden])").focus();
  },
  removeRow(button) {
    const row = button.closest("[data-row]");
    all("[data-do^=add]", row.closest("[data-list]")).at(-1).focus();
    if (!("unfinished" in row.dataset)) offerUndo(row);
    row.remove();
    changed();
  },
  undoRemoval(button) {
    const offer = button.parentNode;
    const { row, rows, index } = removals.get(offer);
    rows.insertBefore(row, rows.children[index] ?? null);
    offer.remove();
    row.querySelector("textarea").focus();
    changed();
  },
  moveUp: (button) => move(button, (row) => isMovable(row.previousElementSibling) && row.previousElementSibling.before(row)),
  moveDown: (button) => move(button, (row) => row.nextElementSibling?.after(row)),
});

on("input", "[data-composer]", changed);

/** The chosen account gets a post anyway, so it isn't offered as another. */
function offerOtherAccounts() {
  for (const box of all("[name=also]")) {
    const isChosen = box.value === composer.elements.account.value;
    box.parentNode.hidden = isChosen;
    if (isChosen) box.checked = false;
  }
}
on("change", "[data-composer] [name=account]", offerOtherAccounts);
offerOtherAccounts();

// Enter in a one-line input must not publish.
on("keydown", "[data-composer] input:not([type=file])", (_, event) => event.key === "Enter" && event.preventDefault());

function beforeSending(event) {
  if (event.target !== composer) return;
  const unfinished = composer.querySelector("[data-unfinished]");
  keepForm();
  if (!unfinished) return delete composer.dataset.unsaved;
  event.preventDefault();
  complain("A file isn't uploaded. Wait for it, or remove it.");
  unfinished.querySelector("textarea").focus();
}
document.addEventListener("submit", beforeSending, { capture: true });

addEventListener("beforeunload", (event) => composer && "unsaved" in composer.dataset && event.preventDefault());

// A media item is dragged by its picture, so that text in its inputs can still be selected.
let draggedRow;
on("pointerdown", ".media-row", (row, event) => (row.draggable = Boolean(event.target.closest(".picture"))));
on("dragstart", ".media-row[draggable=true]", (row) => (draggedRow = row));
on("dragover", ".media-row", (row, event) => {
  if (draggedRow?.parentNode !== row.parentNode) return;
  event.preventDefault();
  const rows = [...row.parentNode.children];
  if (row !== draggedRow) row[rows.indexOf(row) < rows.indexOf(draggedRow) ? "before" : "after"](draggedRow);
});
on("dragend", ".media-row", () => {
  draggedRow = null;
  changed();
});
