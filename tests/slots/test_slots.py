import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from unittest.mock import patch

import pytest

from duepost.errors import Invalid
from duepost.publishing import enqueue
from duepost.scheduling.slots import slot_rules, taken_slots
from duepost.store import accounts
from tests.world import Crash, moment

PATH = "/v1/accounts/bakery/slots"


def set_slots(world, *rules, zone="UTC"):
    return world.ok(world.api.patch(PATH, json={"timezone": zone, "slots": rules}))


def take(world, headers=None, **query):
    body = {"account": "bakery", "text": "Rye", "next_slot": True}
    return world.ok(world.api.post("/v1/posts", json=body, headers=headers, params=query))


def day(post):
    return int(post["scheduled_at"][8:10])


@contextmanager
def frozen_index(world):
    listed = taken_slots._listed(world.bakery.id, world.now)
    with patch.object(taken_slots, "_listed", lambda account, since: set(listed)):
        yield


@pytest.fixture
def daily(world):
    """The next slots are on March 2, 3, 4 and so on."""
    set_slots(world, "daily 09:00")
    return world


def test_rules_are_spelt_out_in_the_order_of_the_week():
    parsed = slot_rules.parse(["Sat-Mon 9:00", "tuesday, sun 18:30 09:00"])
    assert parsed == ("mon 09:00", "tue 09:00", "tue 18:30", "sat 09:00", "sun 09:00", "sun 18:30")


@pytest.mark.parametrize(
    "rule", ["", "mon", "09:00", "mon 24:00", "mon 9:00 pm", "mon 9:00 tue 8:00"]
)
def test_an_unclear_rule_is_refused(rule):
    with pytest.raises(Invalid, match="mon-fri 09:00"):
        slot_rules.parse([rule])


def test_the_command_sets_and_shows_slots(world, cli):
    def run(*arguments):
        return cli("account", "slots", "bakery", *arguments)

    assert "need a time zone" in run("--set", "mon 09:00").output
    assert "Europe/Paris" in run("--timezone", "paris").output
    assert run("--timezone", "Europe/Paris", "--set", "mon-fri 09:00").exit_code == 0
    assert "Tue 2027-03-02 09:00 CET" in run().output
    assert json.loads(run("--clear", "--json").output)["slots"] == []
    assert world.client("author").patch(PATH, json={}).status_code == 403


def test_an_account_without_slots_refuses_the_next_one(world):
    reply = world.edit(world.add(due_in=600), next_slot=True)
    assert (reply.status_code, "has no slots" in reply.text) == (422, True)


def test_a_new_york_slot_follows_the_clocks(world):
    set_slots(world, "sat,sun 09:00", zone="America/New_York")
    times = [take(world)["scheduled_at"] for _ in range(4)]
    assert times[2:] == ["2027-03-13T14:00:00Z", "2027-03-14T13:00:00Z"]


def test_a_skipped_time_moves_forward_with_a_warning(world):
    set_slots(world, "sun 02:30", zone="America/New_York")
    usual, moved = take(world), take(world)
    assert (usual["warnings"], moved["scheduled_at"]) == ([], "2027-03-14T07:30:00Z")
    assert "does not exist" in moved["warnings"][0]
    assert world.ok(world.edit(moved["id"], text="Spelt"))["warnings"] == moved["warnings"]


@pytest.mark.parametrize(
    ("date", "hours"),
    [("2027-03-14", ["06:30", "07:30"]), ("2027-11-07", ["05:30", "07:30", "08:30"])],
)
def test_each_moment_is_one_slot_when_the_clocks_change(world, date, hours):
    set_slots(world, "sun 01:30 02:30 03:30", zone="America/New_York")
    found = slot_rules.moments(
        accounts.get("bakery"), moment(f"{date}T00:00Z"), moment(f"{date}T23:00Z")
    )
    assert [f"{at:%H:%M}" for at, _ in found] == hours


def test_concurrent_calls_get_different_slots_though_the_index_lags(daily):
    with frozen_index(daily), ThreadPoolExecutor(12) as pool:
        taken = list(pool.map(lambda _: take(daily), range(12)))
        daily.skip(3600)
        taken.append(take(daily))
    assert sorted(map(day, taken)) == list(range(2, 15))


def test_concurrent_repeats_of_one_key_take_one_slot(daily):
    with ThreadPoolExecutor(6) as pool:
        taken = list(pool.map(lambda _: take(daily, {"Idempotency-Key": "k"}), range(6)))
    assert ({day(post) for post in taken}, day(take(daily))) == ({2}, 3)


def test_a_slot_that_is_left_is_free_at_once(daily):
    cancelled, moved, _ = take(daily), take(daily), take(daily)
    daily.skip(3600)
    with frozen_index(daily):
        daily.ok(daily.act(cancelled["id"], "cancel"))
        daily.ok(daily.edit(moved["id"], scheduled_at="2027-03-05T09:00:00Z"))
        daily.add(scheduled_at="2027-03-06T09:00:00Z", draft=True)
        assert [day(take(daily)) for _ in range(3)] == [2, 3, 7]


def test_an_edit_takes_the_next_slot_once(daily):
    take(daily)
    post_id = daily.add(due_in=600)
    assert [day(daily.ok(daily.edit(post_id, next_slot=True))) for _ in range(2)] == [3, 3]
    assert day(take(daily)) == 4


def test_a_dry_run_reserves_nothing(daily):
    assert [day(take(daily, dry_run=True)), day(take(daily))] == [2, 2]


def test_the_slot_of_a_post_that_was_never_stored_comes_back(daily):
    with patch.object(enqueue, "save", side_effect=Crash), pytest.raises(Crash):
        take(daily)
    daily.skip(taken_slots.HOLD.total_seconds())
    assert day(take(daily)) == 2


def test_the_calls_do_not_grow_with_the_taken_slots(daily):
    counts = []
    for _ in range(25):
        with daily.aws_calls() as calls:
            take(daily)
        counts.append(len(calls))
    assert counts[-1] <= counts[0] <= 10
