"""An admin exports a removed account's posts and files by its username, and erases them."""

import httpx
import pytest

from duepost.store import deletions
from duepost.store.deletions import Deletion
from duepost.web.console.pages import erasing as erasing_page
from duepost_tools.cli import accounts as account_commands
from duepost_tools.cli import client
from duepost_tools.local.aws.sandbox import answer_http
from tests.accounts.steps import DAY, HOUR, keep, paste, shown, table_text
from tests.console.visitor import Visitor
from tests.media.steps import files, stored, upload


def remove(world, name="bakery"):
    world.ok(world.api.delete(f"/v1/accounts/{name}"))
    world.run(5)


def erase(world, name="bakery", username="bakery", client=None):
    return (client or world.api).post(f"/v1/accounts/{name}/erase", json={"username": username})


def finish(world):
    world.run(150)
    keep(world, after=HOUR)
    keep(world, after=HOUR)


def test_an_erasure_leaves_nothing_but_the_files_that_other_accounts_use(world, inbox):
    world.connect("florist")
    own, shared = upload(world), upload(world)
    world.add("Rye", media=own + shared)
    kept = world.add("Tulips", account="florist", media=shared, due_in=DAY)
    world.run(5)
    remove(world)
    assert [world.ok(erase(world))["status"] for _ in range(2)] == ["erasing"] * 2
    assert len(deletions.unfinished()) == 1
    assert paste(world, world.bakery.token).status_code == 409
    finish(world)
    assert [word for word in ("Rye", "bakery", world.bakery.id) if word in table_text()] == []
    assert files() == [shared[0]["url"]] and world.get(kept)["state"] == "pending"
    [email] = inbox.emails
    assert "An admin is erasing @bakery" in email.body and world.live_texts == ["Rye"]
    assert world.ok(paste(world, world.bakery.token))["trouble"] is None


def test_it_needs_a_removed_account_its_username_and_an_admin_who_reaches_it(world):
    florist, post_id = world.connect("florist"), world.add(due_in=DAY)
    assert "Remove it first" in erase(world).json()["detail"]
    world.ok(world.api.delete("/v1/accounts/bakery"))
    assert "still being removed" in erase(world).json()["detail"]
    world.run(5)
    outsider = world.client("admin", florist)
    assert erase(world, username="florist").status_code == 422
    assert erase(world, client=world.client("editor")).status_code == 403
    assert erase(world, client=outsider).status_code == 404
    assert outsider.get("/v1/posts?account=bakery").status_code == 404
    assert world.ok(outsider.get("/v1/accounts?removed=true"))["items"] == []
    finish(world)
    assert world.get(post_id)["state"] == "cancelled"


def test_an_erasure_that_lost_the_race_with_a_reconnection_deletes_nothing(world):
    post_id = world.add(due_in=DAY)
    lost = Deletion(id="lost", account=world.bakery.id, requested_at=world.now, by_admin=True)
    deletions.repo.put(lost)
    finish(world)
    assert (shown(world)["state"], world.get(post_id)["state"]) == ("connected", "pending")
    assert deletions.unfinished() == []


def test_a_username_that_another_account_has_taken_means_that_one(world):
    old = world.add(due_in=DAY)
    remove(world)
    other = world.fake.add_account("mill")
    object.__setattr__(other, "username", "bakery")
    world.ok(paste(world, other.token))
    assert erase(world).status_code == 409
    own = world.ok(world.client("viewer", world.bakery).get("/v1/posts?account=bakery"))
    assert [post["id"] for post in own["items"]] == [old]
    assert world.ok(erase(world, world.bakery.id))["id"] == world.bakery.id


@pytest.fixture
def downloads(world, cli, monkeypatch):
    def handle(request):
        if request.url.host == "duepost.test":
            return world.stack.transport().handle_request(request)
        assert "Authorization" not in request.headers
        status, _, body = answer_http("GET", request.url.raw_path.decode(), [], b"")
        return httpx.Response(status, content=body)

    monkeypatch.setattr(client, "transport", lambda: httpx.MockTransport(handle))


def test_the_cli_exports_posts_and_files_by_username_and_asks_before_it_erases(
    world, cli, downloads, tmp_path, monkeypatch
):
    media = upload(world)
    for text in ("Rye", "Oat"):
        world.add(text, media=media, due_in=DAY)
    remove(world)
    assert "bakery" in cli("account", "list", "--removed").stdout
    exported = cli("export", "--account", "@Bakery", "--files", str(tmp_path / "files"))
    assert "Rye" in exported.stdout and "Oat" in exported.stdout
    [file] = (tmp_path / "files").iterdir()
    assert file.read_bytes() == stored(media[0]["url"])

    assert cli("account", "erase", "bakery").exit_code == 2
    monkeypatch.setattr(account_commands, "can_ask", lambda as_json: True)
    assert cli("account", "erase", "bakery", input="y\n").exit_code == 1
    assert deletions.unfinished() == []
    assert "Erasing @bakery" in cli("account", "erase", world.bakery.id, input="bakery\n").stdout


def test_the_console_exports_all_or_nothing_and_erases(world, monkeypatch):
    world.add("Rye", media=upload(world), due_in=DAY)
    remove(world)
    admin = Visitor(world).sign_in()
    page = admin.open(admin.open("/accounts").link("@bakery"))
    assert "upload:" in page.text and "Rye" in admin.http.get(page.link("Download")).text
    monkeypatch.setattr(erasing_page, "MAX_EXPORT_BYTES", 10)
    assert "duepost export" in admin.open(page.link("Download")).text
    assert "To confirm" in admin.press(page, "Erase the account", {"username": "mill"}).text
    assert deletions.unfinished() == []
    assert "is being erased" in admin.press(page, "Erase the account", {"username": "bakery"}).text
