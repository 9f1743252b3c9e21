import re

import pytest

from duepost.access import keys, sessions
from duepost.model.actor import ROLES
from duepost.store import posts, table
from duepost.web.app import create_app
from tests.console.visitor import Page, Visitor
from tests.world import ADMIN

# The least role for each address, as for the API route that does the same.
LEAST_ROLE = {
    "viewer": """GET / GET /calendar GET /posts GET /posts/X GET /drafts GET /accounts
        GET /accounts/X GET /settings POST /settings POST /sign-out GET /crossposts
        GET /series GET /series/X GET /insights GET /accounts/X/report""",
    "author": """GET /compose POST /compose POST /compose/check GET /posts/X/edit
        POST /posts/X/edit POST /posts/X/reschedule POST /posts/X/cancel POST /uploads
        POST /uploads/check POST /compose/reopen POST /posts/X/time/check POST /posts/X/resubmit
        GET /series/X/edit POST /series/X/edit POST /series/X/remove-content POST /series/X/end
        GET /changes POST /changes GET /changes/preview POST /changes/preview
        GET /import POST /import POST /import/store GET /import/X/undo POST /import/X/undo""",
    "editor": """POST /retries POST /posts/X/retry POST /posts/X/approve POST /posts/X/reject
        POST /posts/X/resolve POST /posts/X/delete POST /accounts/X/pause POST /accounts/X/resume
        POST /accounts/X/retry POST /accounts/X/slots GET /accounts/X/rehearsal
        POST /accounts/X/rehearsal POST /accounts/X/settings POST /retries/held
        GET /posts/X/resolve POST /posts/X/take-back POST /accounts/X/insights
        POST /series/X/approve POST /series/X/pause POST /series/X/resume POST /series/X/dates""",
    "admin": """POST /accounts POST /invitations POST /accounts/X/remove
        GET /accounts/X/erase POST /accounts/X/erase GET /accounts/X/export
        GET /keys POST /keys POST /keys/X/link POST /keys/X/revoke
        GET /webhooks POST /webhooks GET /webhooks/X POST /webhooks/X/change POST /webhooks/X/test
        POST /webhooks/X/remove""",
}
ADDRESSES = {
    address: role
    for role, text in LEAST_ROLE.items()
    for address in re.findall(r"(\w+) (\S+)", text)
}


def is_sign_in(page):
    return bool(page.find("input", type="password", name="key"))


def test_the_table_of_roles_covers_every_address():
    served = {
        (method, re.sub(r"<\w+>", "X", rule.rule))
        for rule in create_app().url_map.iter_rules()
        if rule.endpoint.startswith("console.")
        for method in rule.methods & {"GET", "POST"}
    }
    ways_in = {("POST", "/sign-in"), ("GET", "/welcome"), ("POST", "/welcome")}
    assert served == {*ADDRESSES, *ways_in, ("GET", "/assets/X.X")}


def test_a_stranger_gets_the_sign_in_form_everywhere(world):
    for method, path in ADDRESSES:
        page = Page(Visitor(world).http.request(method, path))
        assert is_sign_in(page), path
        assert page.status == (200 if path == "/" else 401)


@pytest.mark.parametrize("role", ROLES)
def test_a_role_is_refused_exactly_what_lies_above_it(world, role):
    visitor = Visitor(world).sign_in(role)
    for (method, path), least in ADDRESSES.items():
        if path != "/sign-out":
            reply = visitor.http.get(path) if method == "GET" else visitor.post(path)
            assert (reply.status_code == 403) == (ROLES.index(role) < ROLES.index(least)), path
            assert reply.status_code < 500, path


def test_every_form_is_refused_without_its_token(world, admin):
    others = Visitor(world).sign_in().open("/settings").form_with("Save").values["csrf"]
    for path in [path for method, path in ADDRESSES if method == "POST"] + ["/sign-in", "/welcome"]:
        for data in ({}, {"csrf": others}, {"csrf": "é"}):
            assert admin.http.post(path, data=data).status_code == 403, path


def test_a_form_from_a_neighbouring_site_is_refused_even_with_the_token(world, admin):
    reply = admin.post("/accounts/bakery/pause", headers={"Sec-Fetch-Site": "same-site"})
    assert reply.status_code == 403
    assert not world.ok(world.api.get("/v1/accounts/bakery"))["paused"]


def test_a_wrong_key_is_refused_and_not_echoed(world):
    visitor = Visitor(world)
    page = visitor.press(visitor.open("/"), "Sign in", {"key": "dp_wrong"})
    assert (page.status, is_sign_in(page)) == (401, True)
    assert "not valid" in page.text and "dp_wrong" not in page.html


@pytest.mark.parametrize("scheme", ["https", "http"])
def test_the_cookie_is_guarded_and_only_its_hash_is_stored(world, scheme):
    visitor, (_, secret) = Visitor(world, f"{scheme}://duepost.test"), keys.create("a", "viewer")
    page = visitor.press(visitor.open("/"), "Sign in", {"key": secret})
    cookie = page.response.history[0].headers["set-cookie"]
    assert "HttpOnly" in cookie and "SameSite=Lax" in cookie
    assert ("Secure" in cookie) == cookie.startswith("__Host-") == (scheme == "https")
    assert "Needs attention" in page.text
    stored = str([item.serialize() for item in table.scan()])
    assert "session#" in stored
    assert re.search("=([^;]+)", cookie)[1] not in stored and secret not in stored


def test_a_session_ends_with_its_key(admin):
    keys.revoke(admin.key.id, ADMIN)
    assert is_sign_in(admin.open("/"))


def test_a_session_expires_though_the_browser_keeps_the_cookie(world, admin):
    cookie = {"Cookie": admin.http.get("/").request.headers["Cookie"]}
    world.skip(sessions.LIFETIME.total_seconds() - 1)
    assert Visitor(world).http.get("/drafts", headers=cookie).status_code == 200
    world.skip(1)
    assert Visitor(world).http.get("/drafts", headers=cookie).status_code == 401


def test_signing_out_ends_a_copy_of_the_cookie_too(world, admin):
    cookie = {"Cookie": admin.http.get("/").request.headers["Cookie"]}
    assert is_sign_in(admin.press(admin.open("/settings"), "Sign out"))
    assert Visitor(world).http.get("/drafts", headers=cookie).status_code == 401


@pytest.mark.parametrize(
    "back", ["//example.com", "https://example.com", "/\\example.com", "/\t/a"]
)
def test_signing_in_leads_only_to_this_site(world, back):
    visitor, (_, secret) = Visitor(world), keys.create("a", "viewer")
    page = visitor.press(visitor.open("/"), "Sign in", {"key": secret, "back": back})
    assert page.response.history[0].headers["location"] == "/"


def test_signing_in_leads_to_the_page_that_was_asked_for(world):
    visitor, (_, secret) = Visitor(world), keys.create("a", "viewer")
    typed = {"key": secret, "zone": "Mars/Olympus"}
    page = visitor.press(visitor.open("/calendar?view=month"), "Sign in", typed)
    assert "March 2027 In UTC time" in page.text.replace("2027In", "2027 In")


def test_a_viewer_is_offered_nothing_that_changes_a_post_or_an_account(world, failed_post):
    made = [failed_post(), world.add(due_in=3600), world.add(draft=True), world.add("Live")]
    world.run(5)
    viewer = Visitor(world).sign_in("viewer")
    paths = ["/", "/calendar", "/posts", "/drafts", "/accounts", "/accounts/bakery"]
    for path in paths + [f"/posts/{each}" for each in made]:
        page = viewer.open(path)
        assert page.status == 200 and not page.find("form", method="post"), path
        assert not re.search(r'href="(/compose|/import|[^"]*/edit)', page.html), path


def test_every_kind_of_page_has_the_policy_and_nothing_inline(world, admin, failed_post):
    post = f"/posts/{failed_post()}"
    paths = [path for method, path in ADDRESSES if method == "GET"] + [post, f"{post}/edit", "/no"]
    for page in [Visitor(world).open("/"), *map(admin.open, paths)]:
        policy = page.response.headers["Content-Security-Policy"]
        assert "default-src 'none'; script-src 'self'; style-src 'self';" in policy
        assert "frame-ancestors 'none'" in policy and "unsafe" not in policy
        assert page.response.headers["Content-Type"].startswith("text/html")
        assert not page.find("style") and all("src" in each for each in page.find("script"))
        assert not [name for _, at in page.tags for name in at if re.match("on|style$", name)]


def test_a_failing_table_gives_an_error_page_without_the_cause(admin, monkeypatch):
    monkeypatch.setattr(posts, "page", lambda **_: 1 / 0)
    page = admin.open("/")
    assert page.status == 500
    assert "error of its own" in page.text and "division" not in page.html


def test_assets_pass_the_gateway_and_only_the_current_ones_are_cached(world):
    visitor = Visitor(world)
    page = visitor.open("/")
    for tag in page.find("link") + page.find("script"):
        reply = visitor.http.get(tag.get("href") or tag["src"])
        assert reply.text.startswith(("<svg", "/*", "//"))
        assert "immutable" in reply.headers["Cache-Control"]
    assert visitor.http.get("/assets/older.css").headers["Cache-Control"] == "no-store"
    assert visitor.http.get("/assets/any.py").status_code == 404
