"""At the due time, one call is left."""

from collections import Counter

import pytest

from duepost import settings
from duepost.threads.client import Threads
from duepost_tools.fake_threads import STANDARD, GraphError
from tests.world import images, moment, replies

KINDS = {
    "text": {},
    "image": {"media": images(1)},
    "video": {"media": [{"url": "https://cdn.example.com/oven.mp4"}]},
    "carousel": {"media": images(10)},
    "bundle": {"replies": replies("two", "three")},
}


@pytest.fixture
def world(make_world):
    return make_world(STANDARD)


ON_TIME = pytest.approx(0, abs=0.001)


@pytest.mark.parametrize("due_in", [45.25, 3600])
@pytest.mark.parametrize("kind", KINDS)
def test_the_publish_call_leaves_on_time(world, kind, due_in):
    post_id = world.add(due_in=due_in, **KINDS[kind])
    world.run(due_in + 30)
    assert world.lateness(post_id) == ON_TIME


def test_preparing_changes_no_state_and_uses_no_attempt(world):
    post_id = world.add(due_in=3600, media=images(1))
    world.run(2990)
    assert not world.calls("create")
    world.run(600)
    post = world.get(post_id)
    assert world.stored(post_id).part.is_ready
    assert (post["state"], post["attempt_count"], post["next_due_at"]) == ("pending", 0, None)
    assert not world.fake.live


def test_the_items_of_a_later_part_are_prepared_too(world):
    post_id = world.add(due_in=600, replies=[{"media": images(3)}])
    world.run(590)
    assert world.stored(post_id).parts[1].children_are_ready


def test_with_preparation_off_nothing_is_made_before_the_time(make_world):
    world = make_world(STANDARD, PrepareAheadSeconds=0)
    world.add(due_in=100)
    due = world.now.timestamp() + 100
    world.run(110)
    assert world.calls("create")[0].at >= due
    assert len(world.fake.live) == 1


@pytest.mark.parametrize("error", ["code_2", "timeout", "throttled"])
@pytest.mark.parametrize("clears_before", [500, 200, 30])
def test_a_transient_failure_while_preparing_costs_no_lateness(world, error, clears_before):
    world.fail("create", error, times=None)
    post_id = world.add(due_in=600)
    world.run(600 - clears_before)
    world.fake.clear_faults()
    world.run(clears_before + 5)
    post = world.get(post_id)
    assert (post["attempt_count"], post["at_risk"]) == (1, None)
    assert world.lateness(post_id) == ON_TIME


def test_a_failure_that_lasts_until_the_time_uses_no_attempt(world, monkeypatch):
    post_id, create = world.add(due_in=100), Threads.create
    due = moment(world.get(post_id)["scheduled_at"])

    def create_once_due(threads, *arguments):
        if world.now >= due:
            world.fake.clear_faults()
        return create(threads, *arguments)

    monkeypatch.setattr(Threads, "create", create_once_due)
    world.fail("create", "throttled", times=None)
    world.run(105)
    assert (world.get(post_id)["state"], world.get(post_id)["attempt_count"]) == ("published", 1)


def test_a_post_that_cant_be_prepared_is_at_risk_and_still_gets_its_attempt(world):
    world.fail("create", "code_100", times=None)
    post_id = world.add(due_in=600)
    world.run(30)
    post = world.get(post_id)
    assert (post["state"], post["error"]) == ("pending", None)
    assert "Threads error 100" in post["at_risk"]
    world.run(600)
    assert (world.get(post_id)["state"], world.get(post_id)["attempt_count"]) == ("failed", 1)


@pytest.mark.parametrize("fate", ["lost", "expired"])
def test_a_prepared_container_that_has_gone_bad_is_replaced_in_time(world, fate):
    post_id = world.add(due_in=600)
    world.run(590)
    world.fail("status", fate)
    world.run(20)
    assert world.lateness(post_id) == ON_TIME
    assert len(world.calls("create")) == 2


def test_an_edit_discards_the_prepared_container(world):
    post_id = world.add("Old", due_in=600)
    world.run(570)
    world.ok(world.edit(post_id, text="New"))
    world.run(40)
    assert world.live_texts == ["New"]
    assert world.lateness(post_id) == ON_TIME


def test_an_edit_during_preparation_wins(world, monkeypatch):
    post_id, status = world.add("Old", due_in=100), Threads.status

    def status_during_an_edit(*arguments):
        monkeypatch.setattr(Threads, "status", status)
        world.ok(world.edit(post_id, text="New"))
        return status(*arguments)

    monkeypatch.setattr(Threads, "status", status_during_an_edit)
    world.run(110)
    assert world.live_texts == ["New"]


@pytest.mark.parametrize(("before", "status", "live"), [(5.01, 200, 0), (4.99, 409, 1)])
def test_a_cancel_holds_until_five_seconds_before_the_time(world, before, status, live):
    post_id = world.add(due_in=600)
    reply = world.meanwhile(600 - before, lambda: world.act(post_id, "cancel"))
    world.run(700)
    assert (reply.result().status_code, len(world.fake.live)) == (status, live)


def test_an_edit_holds_while_a_publisher_already_waits_for_the_post(world):
    post_id = world.add("Old", due_in=600)
    reply = world.meanwhile(594.9, lambda: world.edit(post_id, text="New"))
    world.run(700)
    assert (reply.result().status_code, world.live_texts) == (200, ["New"])


def test_a_plain_post_takes_few_writes_and_messages(world):
    world.disable_schedule("Keeper")
    world.run(1)  # A stack's first tick stores where its reminders begin.
    with world.aws_calls() as calls:
        world.add(due_in=3600)
        world.run(3610)
    counts = Counter(calls)
    assert len(world.fake.live) == 1
    assert counts["PutItem"] + counts["UpdateItem"] == 5
    assert counts["SendMessage"] + counts["SendMessageBatch"] == 2


@pytest.mark.parametrize("wait", [120, 597, 900])
@pytest.mark.parametrize("code", [4, 2])
@pytest.mark.parametrize("call", ["create", "status"])
def test_no_call_is_made_before_the_time_that_threads_named(world, call, code, wait):
    world.fail(call, GraphError(code, headers={"Retry-After": str(wait)}))
    post_id = world.add(due_in=600)
    due = world.now.timestamp() + 600
    world.run(60)
    world.ok(world.edit(post_id, text="Edited meanwhile"))
    world.run(920)
    [refused] = [each for each in world.fake.calls if each.fault]
    assert not [
        each for each in world.fake.calls if refused.at < each.arrived_at < refused.at + wait
    ]
    assert world.fake.live[0].at < max(due, refused.at + wait) + 13
    assert world.get(post_id)["attempt_count"] == 1


def test_a_wait_named_in_the_last_seconds_is_kept_too(world):
    world.fail("create", "throttled_429")
    post_id = world.add(due_in=3)
    world.run(890)
    assert len(world.calls("create")) == 1
    assert world.get(post_id)["waiting_for"] == "rate_limit"
    world.run(30)
    assert (world.get(post_id)["state"], world.get(post_id)["attempt_count"]) == ("published", 1)


@pytest.mark.parametrize("changed_after", [10, 2300, 2900, 2999, 3010, 3500])
@pytest.mark.parametrize(("before", "after"), [(600, 0), (600, 60), (0, 600), (60, 3000)])
def test_a_change_of_setting_makes_no_stored_post_late(make_world, before, after, changed_after):
    world = make_world(PrepareAheadSeconds=before)
    post_id = world.add(due_in=3600)
    world.run(changed_after)
    settings.load(world.stack.environment | {"DUEPOST_PREPARE_AHEAD_SECONDS": str(after)})
    world.run(3700 - changed_after)
    assert world.lateness(post_id) == pytest.approx(0, abs=0.01)


def test_a_carousel_is_polled_by_one_item_until_that_is_done(world):
    post_id = world.add(due_in=600, media=images(20))
    world.run(590)
    assert world.stored(post_id).part.is_ready
    assert len(world.calls("status")) < 30
