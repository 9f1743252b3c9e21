from dataclasses import replace

import msgspec
import pytest

from duepost.maintenance import keeper
from duepost.store import accounts, queue
from duepost.threads import oauth
from duepost_tools.fake_threads import INSTANT
from tests.accounts.steps import DAY, HOUR, held_token, keep, paste, shown, stored, table_text


def during_refresh(monkeypatch, action):
    refresh = oauth.refresh

    def interrupted(*arguments):
        token = refresh(*arguments)
        action()
        return token

    monkeypatch.setattr(oauth, "refresh", interrupted)


@pytest.mark.parametrize("survives", [True, False])
def test_an_idle_account_publishes_on_day_75_after_weekly_refreshes(make_world, survives):
    world = make_world(replace(INSTANT, old_token_survives_refresh=survives))
    world.add(due_in=75 * DAY + 30)
    for _ in range(75):
        keep(world, after=DAY)
    world.run(60)
    assert world.live_texts == ["Fresh bread"]
    assert [call.outcome for call in world.calls("refresh")] == ["ok"] * 9


def test_a_round_makes_no_call_about_a_token_that_was_just_seen(world):
    before = len(world.fake.calls)
    keep(world, after=HOUR)
    assert {call.name for call in world.fake.calls[before:]} == {"list", "user_insights"}


def test_a_revoked_token_on_an_idle_account_is_found_within_six_hours(world):
    world.fake.revoke(world.bakery)
    keep(world, after=6 * HOUR)
    assert "no longer accepts" in shown(world)["trouble"]


def test_a_token_that_works_again_is_no_longer_dead(world):
    world.fail("me", "code_190")
    keep(world, after=6 * HOUR)
    assert stored(world.bakery).token_dead
    keep(world, after=HOUR)
    assert stored(world.bakery).token_dead is None


@pytest.mark.parametrize("error", ["code_2", "timeout", "code_100", "code_190"])
def test_failing_refreshes_alarm_only_in_the_last_week_and_go_on(world, error):
    world.fail("refresh", error, times=None)
    keep(world, after=52 * DAY)
    assert (stored(world.bakery).refresh_failure, stored(world.bakery).token_dead) == (None, None)
    keep(world, after=DAY)
    assert "can't be refreshed" in shown(world)["warnings"][0]
    world.fake.clear_faults()
    keep(world, after=HOUR)
    assert shown(world)["warnings"] == []
    assert held_token(world.bakery) != world.bakery.token


def test_a_token_of_untold_expiry_that_never_refreshes_alarms_after_two_days(world):
    world.fail("debug_token", "code_100")
    world.fail("refresh", "code_100", times=None)
    world.ok(paste(world, world.bakery.token))
    keep(world, after=2 * DAY)
    assert stored(world.bakery).refresh_failure is None
    keep(world, after=HOUR)
    assert stored(world.bakery).refresh_failure


def test_a_refresh_never_overwrites_a_newer_token(world, monkeypatch):
    world.skip(8 * DAY)
    newer = world.fake.issue_token(world.bakery)
    during_refresh(monkeypatch, lambda: world.ok(paste(world, newer)))
    keep(world)
    assert world.calls("refresh") and held_token(world.bakery) == newer


def test_a_refresh_never_revives_a_removed_account(world, monkeypatch):
    def remove():
        world.ok(world.api.delete("/v1/accounts/bakery"))
        world.stack.drain("Publisher")

    during_refresh(monkeypatch, remove)
    keep(world, after=8 * DAY)
    assert (stored(world.bakery).state, stored(world.bakery).sealed_token) == ("removed", None)


def test_a_refresh_that_can_wait_keeps_clear_of_a_post_that_is_due(world):
    world.add(due_in=8 * DAY + 10)
    keep(world, after=8 * DAY)
    assert world.calls("refresh") == []
    world.run(60)
    keep(world, after=HOUR)
    assert len(world.calls("refresh")) == 1


def test_one_accounts_failure_stops_no_other_and_ends_the_round_as_an_error(world):
    florist = world.connect("florist")
    foreign = stored(florist).sealed_token
    accounts.repo.put(msgspec.structs.replace(stored(world.bakery), sealed_token=foreign))
    with pytest.raises(keeper.TasksFailed, match="1 of"):
        keep(world, after=54 * DAY)
    assert held_token(florist) != florist.token
    assert "KMS" in stored(world.bakery).refresh_failure


def test_a_removal_whose_message_was_lost_is_finished(world, monkeypatch):
    post = world.add(due_in=DAY)
    with monkeypatch.context() as patch:
        patch.setattr(queue, "send_account_change", lambda account_id: None)
        world.ok(world.api.delete("/v1/accounts/bakery"))
    keep(world, after=HOUR)
    world.stack.drain("Publisher")
    assert (world.get(post)["state"], stored(world.bakery).sealed_token) == ("cancelled", None)


def test_a_renamed_account_answers_to_its_new_name_only(world):
    object.__setattr__(world.bakery, "username", "patisserie")
    keep(world, after=6 * HOUR)
    assert shown(world, "patisserie")["id"] == world.bakery.id
    assert "bakery" not in table_text()
