"""What is collected and counted when Threads misbehaves, or a person steps in."""

from datetime import date

import pytest

from duepost_tools.fake_threads import Fault
from tests.accounts.steps import DAY, HOUR, keep
from tests.insights.steps import of_post, outside, published, refresh, report


def delivery(world):
    [post] = refresh(world)["posts"]
    return post["on_time"], post["rescued"]


def test_refreshes_that_fail_do_not_make_the_keeper_give_a_post_up(world):
    post_id, _ = published(world, figures={"views": 5})
    world.go_down("insights")
    for _ in range(5):
        refresh(world)
    world.fake.clear_faults()
    keep(world, after=HOUR)
    assert [(it["age"], it["views"]) for it in of_post(world, post_id)["readings"]] == [("hour", 5)]


@pytest.mark.parametrize("metric", ["shares", "views"])
def test_a_metric_that_threads_rejects_costs_no_other(world, metric):
    for days_ago in range(1, 21):
        outside(world, days_ago=days_ago, views=1, likes=1, shares=1)
    world.fake.fail(Fault("insights", "code_100", times=None, matching=metric))
    totals = refresh(world)["totals"]
    expected = {"views": 20, "likes": 20, "shares": 20} | {metric: None}
    assert {name: totals[name] for name in expected} == expected


@pytest.mark.parametrize("error", ["code_2", "code_10", "code_100"])
def test_a_refresh_that_could_read_no_post_says_so(world, error):
    outside(world, days_ago=1)
    world.go_down("insights", error=error)
    assert refresh(world)["collection"]["obstacle"] == "error"


def test_a_post_that_was_deleted_in_the_app_is_no_obstacle(world):
    outside(world, days_ago=1)
    world.go_down("insights", error="no_such_object")
    assert refresh(world)["collection"]["obstacle"] is None
    assert len(world.calls("insights")) == 1


def test_followers_that_could_not_be_read_are_asked_for_again_that_day(world):
    world.fake.audience(world.bakery).followers = 100
    world.fake.fail(Fault("user_insights", "code_2", matching="followers_count"))
    keep(world)
    keep(world, after=HOUR)
    assert report(world)["totals"]["followers"] == 100


def test_a_refresh_on_the_first_has_the_profile_views_of_the_months_last_day(world):
    world.fake.audience(world.bakery).profile_views = {date(2027, 3, 31): 9}
    keep(world, after=30 * DAY + 13 * HOUR)  # 31 March has not ended in Pacific time.
    world.skip(8 * HOUR)
    assert refresh(world, month="2027-03")["totals"]["profile_views"] == 9


@pytest.mark.parametrize("error", ["code_2", "throttled_429"])
def test_a_post_in_doubt_that_went_live_only_later_is_late(world, error):
    world.add(due_in=120)
    world.run(100)
    world.go_down("publish", error=error)
    world.run(500)
    world.fake.clear_faults()
    world.run(1500)
    [post] = refresh(world)["posts"]
    assert post["late_seconds"] >= 480


@pytest.mark.parametrize("help_", ["retry", "cancel and retry", "move"])
def test_a_post_that_a_person_sent_on_was_not_rescued(world, help_):
    world.fail("create", "code_2", times=None)
    post_id = world.add()
    world.run(300)
    world.fake.clear_faults()
    if help_ == "move":
        world.ok(world.edit(post_id, scheduled_at=world.at(20)))
    else:
        for verb in help_.split(" and "):
            world.ok(world.act(post_id, verb))
    world.run(60)
    assert delivery(world) == (help_ == "move", False)


def test_a_second_copy_is_late_from_when_it_was_asked_for(world):
    post_id, _ = published(world)
    world.skip(2 * HOUR)
    world.fail("create", "code_100")
    world.ok(world.act(post_id, "retry", republish=True))
    world.run(20)
    world.ok(world.act(post_id, "retry"))
    world.run(5)
    assert refresh(world)["posts"][0]["late_seconds"] == 20
