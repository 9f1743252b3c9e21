import re

import pytest

from duepost.access import keys, sign_in_links
from tests.accounts import steps
from tests.console.visitor import Visitor
from tests.world import ADMIN


def shown_secret(html):
    return re.search(r'class="secret">([^<]+)', html)[1]


def listed(world):
    return {key["name"]: key for key in world.ok(world.api.get("/v1/keys"))["items"]}


def follow(world, url):
    visitor = Visitor(world)
    return visitor, visitor.press(visitor.open(url), "Sign in", {"link": url})


@pytest.fixture
def key(world):
    asked = {"name": "Baker", "role": "editor", "accounts": ["bakery"]}
    return world.ok(world.api.post("/v1/keys", json=asked))


@pytest.fixture
def link(world, admin, key):
    return shown_secret(admin.post(f"/keys/{key['id']}/link").text)


def test_a_key_is_made_once_shown_once_and_revoked(world, admin):
    form = admin.open(admin.open("/settings").link("Keys"))
    typed = {"name": "Baker", "accounts": world.bakery.id}
    world.skip(1)
    made = admin.press(form, "Make the key", typed)
    secret = shown_secret(made.html)
    assert "Editor for @bakery" in made.text
    assert made.response.headers["Cache-Control"] == "no-store"
    assert keys.authenticate(secret).accounts == (world.bakery.id,)
    again = admin.press(form, "Make the key", typed)
    assert "made already" in again.text and again.text.count("Editor for @bakery") == 1
    assert secret not in again.html + steps.table_text()
    assert "Baker is revoked" in admin.press(again, "Revoke the key").text
    assert listed(world)["Baker"]["revoked_at"]


@pytest.mark.parametrize(
    ("typed", "words"),
    [
        ({}, "Tick from 1 to 50 accounts"),
        ({"reach": "all", "accounts": "bakery"}, "not both"),
        ({"accounts": "gone"}, "No account gone is connected"),
        ({"reach": "all", "name": ""}, "Use visible characters"),
    ],
)
def test_an_unclear_form_makes_no_key_and_keeps_what_was_typed(world, admin, typed, words):
    page = admin.press(admin.open("/keys"), "Make the key", {"name": "B", "role": "author"} | typed)
    assert page.status == 422 and words in page.text
    assert page.form_with("Make the key").values["role"] == ["author"]
    assert set(listed(world)) == {"admin"}


def test_only_an_admin_is_shown_the_way_to_keys_and_webhooks(world, admin):
    for visitor, count in ((admin, 1), (Visitor(world).sign_in("editor"), 0)):
        page = visitor.open("/settings")
        assert [len(page.find("a", href=it)) for it in ("/keys", "/webhooks")] == [count] * 2


def test_a_link_outlasts_scanners_and_then_works_once(world, link):
    world.add("Look at this", draft=True)
    for method in ("GET", "HEAD"):
        assert steps.stranger(world).request(method, link).status_code == 200
    _, page = follow(world, link)
    assert page.path == "/drafts" and "Look at this" in page.text and "Baker" in page.text
    late, page = follow(world, link)
    assert page.status == 403 and "used already" in page.text
    assert late.open("/drafts").status == 401


def test_a_links_code_is_in_no_address_no_log_and_not_in_the_table(world, key, capsys, caplog):
    made = world.ok(world.api.post(f"/v1/keys/{key['id']}/link"))
    address, code = made["url"].split("#")
    assert address == "https://duepost.test/welcome"
    stored = steps.table_text()
    _, page = follow(world, made["url"])
    assert page.path == "/" and "sign-in link used" in caplog.text
    assert code not in "".join([stored, page.html, caplog.text, *capsys.readouterr()])


def test_a_link_expires(world, key):
    links = [world.ok(world.api.post(f"/v1/keys/{key['id']}/link"))["url"] for _ in range(2)]
    world.skip(sign_in_links.LIFETIME.total_seconds() - 1)
    assert follow(world, links[0])[1].status == 200
    world.skip(1)
    assert follow(world, links[1])[1].status == 403


@pytest.mark.parametrize("whose", ["its own", "its maker's"])
def test_a_link_dies_with_a_key(world, admin, key, link, whose):
    keys.revoke(key["id"] if whose == "its own" else admin.key.id, ADMIN)
    assert "was revoked" in follow(world, link)[1].text


def test_a_revoked_key_gets_no_link(world, key):
    keys.revoke(key["id"], ADMIN)
    assert world.api.post(f"/v1/keys/{key['id']}/link").status_code == 409


def test_a_code_for_another_purpose_signs_nobody_in(world):
    steps.set_app(world)
    state = re.search(r"state=([\w-]+)", steps.invite(world))[1]
    assert follow(world, f"/welcome#{state}")[1].status == 403


def test_a_client_with_one_account_is_asked_to_choose_none(world):
    world.connect("florist")
    client = Visitor(world).sign_in("editor", accounts=[world.bakery])
    assert client.open("/accounts").path == f"/accounts/{world.bakery.id}"
    assert "editor role for @bakery" in client.open("/settings").text
    for path in ("/calendar", "/posts", "/drafts"):
        assert "All accounts" not in client.open(f"{path}?account=bakery").text
