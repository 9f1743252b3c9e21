"""What a restore holds needs attention, is told, and can be released or resolved."""

import json

import pytest
from click.testing import CliRunner

from duepost_tools.cli.restoring import restore as restore_command
from tests.console.visitor import Visitor
from tests.maintenance.backups import back_up, lose, paused, restore
from tests.notices.inbox import Inbox
from tests.world import images, replies

HOUR, DAY = 3600, 86400


def restored_after_a_post_by_hand(world):
    taken_at = back_up(world)
    world.fake.add_post(world.bakery, "By hand")
    lose("post")
    return restore(taken_at)


@pytest.mark.parametrize("text", ["Same caption", ""])
def test_every_post_that_could_be_the_live_one_is_held(world, cli, text):
    first = world.add(text, media=images(1, "rye"), due_in=3 * DAY)
    second = world.add(text, media=images(1, "spelt"), due_in=2 * HOUR)
    taken_at = back_up(world)
    world.ok(world.act(first, "retry"))
    world.run(10)
    lose("post")
    world.skip(3 * HOUR)
    assert set(restore(taken_at).to_look_for) == {first, second}
    for flag in ("--held", "--failed"):
        assert cli("post", "retry", flag).stdout == "Retried 0 of 0.\n"
    assert not Visitor(world).sign_in().open("/").find("input", name="id", form="selection")
    [live] = world.fake.live
    assert cli("post", "resolve", first, "--live", live.id).exit_code == 0
    assert world.act(second, "resolve", live=True, threads_id=live.id).status_code == 422
    assert cli("post", "retry", "--held", second).exit_code == 0
    world.run(10)
    world.skip(3 * DAY)
    world.run(120)
    assert ["rye" in post.params["image_url"] for post in world.fake.live] == [True, False]


def test_the_advised_command_keeps_the_time_of_a_post_that_is_not_the_live_one(world, cli):
    world.add("Open!", due_in=100)
    tomorrow = world.add("Open!", due_in=DAY)
    before, taken_at = world.get(tomorrow), back_up(world)
    world.run(200)
    lose("post")
    assert len(restore(taken_at).held) == 2
    assert f"duepost post retry --held {tomorrow}" in cli("post", "show", tomorrow).stdout
    cli("post", "retry", "--held", tomorrow)
    after = world.get(tomorrow)
    assert (after["status"], after["scheduled_at"]) == ("scheduled", before["scheduled_at"])


@pytest.mark.parametrize("text", ["Open!", "Another text"])
@pytest.mark.parametrize(("path", "label"), [("", "Release…"), ("/resolve", "Release it…")])
def test_the_console_releases_one_held_post_at_its_own_time(world, text, path, label):
    post_id = world.add("Open!", due_in=DAY)
    before, taken_at = world.get(post_id), back_up(world)
    world.fake.add_post(world.bakery, text)
    lose("post")
    restore(taken_at)
    admin = Visitor(world).sign_in()
    page = admin.press(admin.open(f"/posts/{post_id}{path}"), label)
    assert admin.press(page, "Retry 1 post").path == f"/posts/{post_id}"
    after = world.get(post_id)
    assert (after["status"], after["scheduled_at"]) == ("scheduled", before["scheduled_at"])


def test_held_posts_need_attention_are_one_email_and_are_released_together(world, cli):
    times = {
        id: world.get(id)["scheduled_at"]
        for id in [world.add(f"Day {n}", due_in=n * DAY) for n in range(1, 31)]
    }
    draft = world.add("Draft", draft=True)
    assert restored_after_a_post_by_hand(world).held.keys() == times.keys()
    world.run(120)
    [email] = Inbox(world).emails
    assert email.subject.startswith("duepost: a restore held 30 posts, a draft")
    assert "duepost post retry --held" in email.body
    assert json.loads(cli("status", "--json").stdout)["posts"]["need_attention"] == 30
    assert "30 posts keep their later time." in cli("post", "retry", "--held", "--dry-run").stdout
    assert cli("post", "retry", "--held").stdout.endswith("Retried 30 of 30.\n")
    pending = world.ok(world.api.get("/v1/posts?state=pending"))["items"]
    assert {post["id"]: post["scheduled_at"] for post in pending} == times
    assert world.get(draft)["state"] == "draft"


def test_the_console_releases_all_held_posts_across_pages_after_asking(world):
    for n in range(103):
        world.add(f"Post {n}", due_in=DAY + n)
    restored_after_a_post_by_hand(world)
    admin = Visitor(world).sign_in()
    page = admin.press(admin.open("/"), "Release the held posts…")
    assert "103 posts keep their later time." in page.text and "duepost post" not in page.text
    assert world.ok(world.api.get("/v1/posts?state=pending"))["items"] == []
    page = admin.press(page, "Release 103 posts")
    assert "Retrying 103 posts." in page.text and "All clear" in page.text


def test_the_command_names_the_next_step(world, monkeypatch):
    world.add(due_in=600)
    taken_at = back_up(world).isoformat()
    lose("post")
    world.skip(HOUR)
    monkeypatch.setattr("duepost.connect", lambda stack: None, raising=False)
    with paused():
        result = CliRunner().invoke(restore_command, ["backup", "--taken-at", taken_at])
    assert result.stdout.endswith("release them together: duepost post retry --held\n")


@pytest.mark.parametrize(("goes_live", "status"), [(True, "published"), (False, "held")])
def test_a_post_that_was_in_doubt_is_settled_by_threads(world, goes_live, status):
    world.fail("publish", "timeout", goes_live=goes_live)
    post_id = world.add(due_in=30)
    world.run(10)
    world.fail("status", "code_2", times=None, skip=1)
    world.run(100)
    assert world.stored(post_id).doubt
    taken_at = back_up(world)
    lose("post")
    world.fake.clear_faults()
    assert restore(taken_at).to_look_for == [post_id]
    world.run(HOUR / 2)
    assert (world.get(post_id)["status"], world.stored(post_id).doubt) == (status, None)
    assert len(world.fake.live) == goes_live


def test_a_held_post_that_is_resolved_without_an_id_gets_its_link(world):
    post_id = world.add(due_in=100)
    taken_at = back_up(world)
    world.run(200)
    lose("post")
    restore(taken_at)
    assert world.act(post_id, "resolve", live=False).status_code == 409
    assert world.ok(world.act(post_id, "resolve", live=True))["state"] == "published"
    world.run(60)
    [part] = world.get(post_id)["parts"]
    assert part["threads_id"] == world.fake.live[0].id and part["permalink"]


def test_a_held_bundle_stays_held_until_each_part_is_resolved(world):
    post_id = world.add("one", replies=replies("two"), due_in=100)
    taken_at = back_up(world)
    world.run(200)
    lose("post")
    restore(taken_at)
    for live, status in zip(world.fake.live, ("held", "published"), strict=True):
        [found] = world.ok(world.api.get(f"/v1/posts/{post_id}/candidates"))["items"]
        assert (found["threads_id"], found["matches"]) == (live.id, True)
        resolved = world.act(post_id, "resolve", live=True, threads_id=found["permalink"])
        assert world.ok(resolved)["status"] == status
        world.ok(world.api.post("/v1/retries", json={"held": True}))
        world.run(120)
    assert world.live_texts == ["one", "two"]
