"""What the console shows and asks in an outage, and after one."""

import pytest

from tests.accounts.steps import shown
from tests.scheduling.situations import failed, in_an_outage, republished, unconfirmed
from tests.world import moment, replies


def test_an_outage_is_one_card_and_no_post_needs_a_fix(world, admin):
    in_an_outage(world, "One", "Two")
    calls, page = len(world.fake.calls), admin.open("/")
    assert page.text.count("Threads is down") == 1 and "All clear" not in page.text
    for words in ("Since today at 12:00", "@bakery", "2 posts wait", "Next check", "error 2"):
        assert words in page.text
    assert not page.buttons
    assert "Threads is down" in admin.open("/accounts").text
    page = admin.open("/accounts/bakery")
    assert "go out by themselves" in page.text and "Connect it again" not in page.text
    assert len(world.fake.calls) == calls
    world.fake.clear_faults()
    world.run(200)
    assert "All clear" in admin.open("/").text


@pytest.mark.parametrize(
    ("wait", "badge"), [("outage", "Waiting for Threads"), ("backlog", "Catching up")]
)
def test_a_waiting_post_says_why_and_until_when(world, admin, wait, badge):
    if wait == "outage":
        _, post_id = in_an_outage(world, "One", "Two")
    else:
        _, post_id = failed(world, "One", "Two")
        world.ok(world.api.post("/v1/retries", json={"failed": True}))
    expected = moment(world.get(post_id)["next_due_at"])
    for path in ("/posts", "/calendar?view=agenda", f"/posts/{post_id}"):
        page = admin.open(path)
        assert badge in page.text
        assert f"Expected today at {expected:%H:%M} at the earliest" in page.text
    assert "by itself" in page.text or "by themselves" in page.text
    assert page.buttons == {"Reschedule", "Take back to draft", "Cancel the post"}


def test_a_post_that_is_written_in_an_outage_is_not_said_to_go_out_now(world, admin):
    in_an_outage(world, "One")
    page = admin.press(admin.open("/compose"), "Schedule", {"part.0.text": "Rye", "when": "now"})
    assert "once Threads is back" in page.text and "Going out now" not in page.text


def test_a_selection_is_shown_first_and_changes_only_on_the_second_press(world, admin):
    post_ids = failed(world, "<b>One</b>", "Two", apart=7200)
    page = admin.press(admin.open("/"), "Retry selected", {"id": post_ids})
    assert "2 posts are late, by between 2 hours and 4 hours." in page.text
    assert "over at least 1 minute" in page.text and "<b>One</b>" in page.text
    assert world.get(post_ids[0])["state"] == "failed"
    assert admin.press(page, "Retry 2 posts").path == "/"
    assert "There is no post to retry" in admin.press(page, "Retry 2 posts").text
    world.run(70)
    assert world.live_texts == ["<b>One</b>", "Two"]


def test_a_removed_accounts_post_is_offered_no_retry_and_a_stale_page_says_why(world, admin):
    post_id = world.add(due_in=9000)
    world.ok(world.act(post_id, "cancel"))
    stale = admin.open(f"/posts/{post_id}")
    world.ok(world.api.delete("/v1/accounts/bakery"))
    page = admin.press(stale, "Schedule again")
    assert "@bakery was removed" in page.text and "Schedule again" not in page.buttons


@pytest.mark.parametrize("way", ["threads_id", "link"])
def test_the_live_post_is_chosen_or_pasted(world, admin, way):
    post_id = unconfirmed(world, "one", replies=replies("two"))
    world.fake.add_post(world.bakery, "<i>By hand</i>")
    calls, path = len(world.fake.calls), f"/posts/{post_id}/resolve"
    assert admin.open("/").find("a", href=path) and len(world.fake.calls) == calls
    page = admin.press(admin.open(path), "It is live")
    assert page.path == path and "Part 2 must reply to it" in page.text
    assert "<i>By hand</i>" in page.text
    given = {
        "threads_id": page.find("input", type="radio")[0]["value"],
        "link": next(at["href"] for at in page.find("a") if "/post/" in at["href"]),
    }
    assert "Recorded as live" in admin.press(page, "It is live", {way: given[way]}).text
    world.run(10)
    assert world.live_texts == ["one", "two"]
    assert world.fake.live[1].parent_id == world.fake.live[0].id
    assert admin.open(path).path == f"/posts/{post_id}"


def test_the_resolve_page_works_while_threads_cannot_list(world, admin):
    post_id = unconfirmed(world)
    world.go_down()
    page = admin.open(f"/posts/{post_id}/resolve")
    assert page.status == 200 and "Threads did not list" in page.text
    page = admin.press(page, "It is live", {"link": "https://www.threads.com/@bakery/post/ABC"})
    assert "Nothing is recorded" in page.text
    admin.press(page, "It is live")
    assert world.get(post_id)["state"] == "published"


def test_not_there_is_overruled_and_a_second_click_does_not_undo_that(world, admin):
    post_id = unconfirmed(world, "one", replies=replies("two"))
    page = admin.open(f"/posts/{post_id}/resolve")
    assert "Threads now shows it as live" in admin.press(page, "It is not there").text
    admin.press(page, "It is not there")
    assert world.get(post_id)["parts"][0]["state"] == "published"


def test_earlier_copies_are_linked_and_all_deleted(world, admin):
    post_id = republished(world)
    page = admin.open(f"/posts/{post_id}")
    assert page.find("a", href=world.get(post_id)["earlier_copies"][0]["parts"][0]["permalink"])
    assert "All copies are taken down" in page.text
    page = admin.press(page, "Delete from Threads")
    assert "Deleted" in page.text.partition("Earlier copies")[2].partition("Timeline")[0]
    assert all(live.deleted for live in world.fake.live)


def test_the_composer_follows_the_accounts_default_and_an_edit_keeps_the_posts_own(world, admin):
    def on_break(page, label, **typed):
        path = admin.press(page, label, {"part.0.text": "Rye", **typed}).path
        return world.get(path.rpartition("/")[2])["on_break"]

    before = world.add(due_in=9000)
    admin.press(admin.open("/accounts/bakery"), "Save the default", {"on_break": "resume"})
    assert shown(world)["on_break"] == "resume"
    assert on_break(admin.open("/compose"), "Schedule") == "resume"
    assert on_break(admin.open("/compose"), "Schedule", on_break="stop") == "stop"
    assert on_break(admin.open(f"/compose?copy={before}"), "Schedule") == "resume"
    assert on_break(admin.open(f"/posts/{before}/edit"), "Save") == "stop"
