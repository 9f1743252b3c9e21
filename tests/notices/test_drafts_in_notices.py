"""A draft that waits, is rejected, or nears or passes its time is told of, once."""

import pytest
from msgspec.structs import replace

from duepost.notices import digest, reminding
from duepost.store import posts, reminders
from tests.console.visitor import Visitor

HOUR, DAY = 3600, 86400


@pytest.fixture
def heard(world, hooks):
    hooks.add("all")
    return lambda: [it["type"].removeprefix("post.draft_") for it in hooks.bodies("all")]


def after(world, seconds):
    world.run(1)
    world.skip(seconds)
    world.run(150)


def test_each_step_is_one_notice_and_an_edit_is_none(world, inbox, heard):
    post_id = world.add(draft=True, due_in=3 * DAY)
    after(world, 0)
    world.ok(world.edit(post_id, text="Spelt", labels=["a"]))
    after(world, 0)
    world.ok(world.act(post_id, "reject", reason="Too\nsalty"))
    world.ok(world.edit(post_id, text="Oat"))
    after(world, 0)
    world.ok(world.act(post_id, "resubmit"))
    for seconds in (0, 2 * DAY, DAY - HOUR, HOUR, DAY):
        after(world, seconds)
    assert heard() == ["waiting", "rejected", "waiting", "near", "late"]
    assert [subject.removeprefix("a draft for @bakery ") for subject in inbox.subjects] == [
        "waits for approval",
        "was rejected",
        "waits for approval",
        "nears its time",
        "has missed its time",
    ]
    assert "Details: Too salty" in inbox.emails[1].body
    assert f"duepost post approve {post_id} --at TIME" in inbox.emails[4].body


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"due_in": 5 * HOUR}, ["waiting", "near", "late"]),
        ({"due_in": 600}, ["waiting", "late"]),
        ({"due_in": -60}, ["waiting"]),
        ({}, ["waiting"]),
    ],
)
def test_a_reminder_comes_only_for_a_moment_after_the_draft_was_sent(
    world, heard, fields, expected
):
    world.add(draft=True, **fields)
    for seconds in (0, 4 * HOUR, HOUR):
        after(world, seconds)
    assert heard() == expected


def test_a_moved_draft_is_reminded_of_for_its_new_time_and_an_approved_one_is_not(world, heard):
    moved, approved = (world.add(draft=True, due_in=600) for _ in range(2))
    world.ok(world.act(approved, "approve", scheduled_at=world.at(9 * DAY)))
    after(world, 600)
    world.ok(world.edit(moved, scheduled_at=world.at(600)))
    after(world, 600)
    assert heard() == ["waiting", "waiting", "late", "late"]


def test_a_week_without_a_tick_loses_no_reminder_and_says_nothing_stale(world, heard):
    world.disable_schedule("Notifier")
    world.add(draft=True, due_in=2 * DAY)
    after(world, 7 * DAY)
    for _ in range(2):
        world.stack.fire("Notifier")
        world.run(5)
    assert heard() == ["waiting", "late"]


def test_a_tick_that_fails_is_made_up_for(world, heard, monkeypatch):
    world.add(draft=True, due_in=600)
    after(world, 0)
    world.skip(600)
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(digest, "add", lambda notices: 1 / 0)
        reminding.tick()
    after(world, 0)
    assert heard() == ["waiting", "late"]


def test_more_drafts_of_one_moment_than_a_tick_takes_are_each_told_of(world, heard, monkeypatch):
    monkeypatch.setattr(reminding, "MAX_A_TICK", 2)
    at = world.at(600)
    for _ in range(5):
        world.add(draft=True, scheduled_at=at)
    after(world, 600)
    world.run(400)
    assert heard() == ["waiting"] * 5 + ["late"] * 5


def test_the_first_tick_after_an_upgrade_tells_of_nothing_that_lies_before_it(world, hooks):
    world.disable_schedule("Notifier")
    for due_in in (60, 600, 2 * DAY + 5 * HOUR):
        posts.repo.put(replace(world.stored(world.add(draft=True, due_in=due_in)), review=None))
    after(world, 2 * DAY)
    hooks.add("all")
    told = []
    for seconds in (0, 4 * HOUR + 60, HOUR):
        world.skip(seconds)
        world.stack.fire("Notifier")
        world.run(5)
        told.append([it["type"] for it in hooks.bodies("all")])
    assert told == [[], ["post.draft_near"], ["post.draft_near", "post.draft_late"]]


def test_a_restored_draft_is_no_news(world, heard):
    draft = world.stored(world.add(draft=True))
    posts.repo.delete(draft)
    posts.repo.put(replace(draft, version=0))
    after(world, 0)
    assert heard() == ["waiting"]


def test_an_idle_tick_reads_and_writes_nothing_for_the_drafts_that_wait(world):
    world.add(draft=True)
    world.add(draft=True, due_in=5 * HOUR)
    after(world, 0)
    progress = reminders.repo.get(reminders.ID)
    with world.aws_calls() as calls:
        world.stack.fire("Notifier")
    assert calls == ["GetItem", "GetItem", "Query"]
    assert reminders.repo.get(reminders.ID) == progress


def test_500_imported_drafts_are_one_short_email_that_still_has_a_failure(world, inbox):
    for start in range(0, 500, 50):
        rows = [
            {"row": n + 1, "key": str(n), "post": {"text": f"Loaf {n}", "draft": True}}
            for n in range(start, start + 50)
        ]
        batch = {"account": "bakery", "rows": rows, "import_id": "plan"}
        world.ok(world.api.post("/v1/imports", json=batch))
    world.fail("create", "code_100")
    failed = world.add()
    world.run(200)
    [email] = inbox.emails
    assert "500 drafts wait for approval" in email.subject and "here: 490" in email.body
    assert failed in email.body and len(email.body) < 5000


def test_attention_and_status_show_a_keys_own_drafts_and_are_never_all_clear(world, hooks):
    florist = world.connect("florist")
    hooks.add("florist", accounts=["florist"])
    world.add("Late rye", draft=True, due_in=60)
    world.add("Near oat", draft=True, due_in=5 * HOUR)
    world.add("Far corn", draft=True, due_in=9 * DAY)
    world.add("Timeless", draft=True)
    world.ok(world.act(world.add(draft=True, due_in=9 * DAY), "reject", reason="<b>Salty</b>"))
    after(world, 60)

    counts = world.ok(world.api.get("/v1/status"))["posts"]
    assert counts["review"] == {"waiting": 4, "rejected": 1, "near": 1, "late": 1, "more": False}
    assert counts["need_attention"] == 3
    page = Visitor(world).sign_in("viewer").open("/")
    for words in ("Late rye", "Near oat", "Far corn", "Timeless", "<b>Salty</b>", "has passed"):
        assert words in page.text
    assert "All clear" not in page.text

    assert "All clear" in Visitor(world).sign_in(accounts=[florist]).open("/").text
    others = world.ok(world.client("viewer", florist).get("/v1/status"))["posts"]
    assert not any(others["review"].values()) and hooks.bodies("florist") == []
