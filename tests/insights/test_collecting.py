from dataclasses import replace
from datetime import timedelta

import msgspec
import pytest

from duepost.insights.ledger import Ledger
from duepost.model.figures import METRICS, Delivery, Entry, LaterPart, Reading
from duepost.store import figures, table
from duepost_tools.fake_threads import INSTANT, SCOPES, Fault
from tests.accounts import steps
from tests.accounts.steps import DAY, HOUR, keep, paste, shown, stored, table_text
from tests.insights.steps import calls, of_post, outside, published, refresh, report
from tests.maintenance.backups import back_up, lose, restore
from tests.world import replies

SCOPE = "threads_manage_insights"


def test_a_post_is_read_at_four_ages_with_its_real_age_and_then_left_alone(world):
    post_id, live = published(world)
    for views, wait in ((10, 1.5 * HOUR), (50, 23 * HOUR), (70, 6 * DAY), (80, 23 * DAY)):
        live.insights["views"] = views
        keep(world, after=wait)
        keep(world, after=60)
    keep(world, after=10 * DAY)
    found = of_post(world, post_id)
    readings = [(it["age"], it["views"], it["age_seconds"] // 1800) for it in found["readings"]]
    assert readings == [("hour", 10, 3), ("day", 50, 49), ("week", 70, 337), ("month", 80, 1441)]
    assert found["views"] == 80 and len(world.calls("insights")) == 4


def test_a_reading_that_came_late_does_not_pass_for_that_age(world):
    post_id, _ = published(world, figures={"views": 9})
    keep(world, after=3 * DAY)
    assert [it["age"] for it in of_post(world, post_id)["readings"]] == [None]
    assert report(world)["posts"][0]["views_at_one_day"] is None


def test_a_refresh_gives_the_current_figures_of_a_post_that_threads_does_not_list_yet(make_world):
    world = make_world(replace(INSTANT, list_lag=600))
    post_id, live = published(world, figures={"views": 3})
    before = table.get(f"post#{post_id}").body
    assert of_post(world, post_id)["views"] is None
    for views in (3, 8):
        live.insights["views"] = views
        [post] = refresh(world)["posts"]
        assert (post["threads_id"], post["post_id"], post["views"]) == (live.id, post_id, views)
    assert len(of_post(world, post_id)["readings"]) == 1 and len(world.calls("insights")) == 2
    assert table.get(f"post#{post_id}").body == before


@pytest.mark.parametrize("switches", [{}, {"post_total_value": True, "oldest_first": True}])
def test_the_first_look_reads_the_history_without_reposts_and_a_missing_figure_is_null(
    make_world, switches
):
    world = make_world(replace(INSTANT, longest_page=2, **switches))
    for days_ago in (1, 20, 40):
        outside(world, days_ago=days_ago, views=days_ago, shares=None)
    outside(world, days_ago=5, kind="REPOST_FACADE")
    outside(world, days_ago=400, views=400)
    found = report(world)
    assert [(it["views"], it["shares"]) for it in found["posts"]] == [
        (n, None) for n in (1, 20, 40)
    ]
    assert (found["totals"]["views"], found["totals"]["shares"]) == (61, None)
    assert found["totals"]["engagement_rate"] is None
    made = len(calls(world))
    assert report(world, month="2026-01")["totals"]["views"] == 400 and len(calls(world)) == made


def test_a_post_whose_two_times_lie_either_side_of_midnight_counts_once(make_world):
    world = make_world(replace(INSTANT, timestamp="create"))
    world.skip(11.75 * HOUR)
    world.add(due_in=16 * 60)
    world.run(17 * 60)
    [post] = refresh(world)["posts"]
    assert world.fake.live[0].timestamp < world.now.replace(minute=0, second=0).timestamp()
    assert post["published_at"].startswith("2027-03-02T00:01") and post["on_time"]


def test_each_part_of_a_bundle_has_its_own_figures_and_the_report_counts_the_first(world):
    post_id, _ = published(world, figures={"views": 100}, replies=replies("More"))
    world.fake.live[1].insights["views"] = 40
    assert refresh(world)["totals"]["views"] == 100
    assert [(it["part"], it["views"]) for it in of_post(world, post_id)["later_parts"]] == [(2, 40)]


def test_the_audience_is_read_daily_and_profile_views_keep_their_pacific_day(world):
    audience, today = world.fake.audience(world.bakery), world.now.date()
    audience.followers = 100
    audience.profile_views = {today - timedelta(ago): 1000 + ago for ago in range(-3, 100)}
    keep(world)
    audience.followers = 107
    keep(world, after=HOUR)
    keep(world, after=2 * DAY)
    found = report(world)
    assert [day["followers"] for day in found["days"][-3:]] == [100, None, 107]
    assert found["totals"]["follower_change"] == 7
    # Today has not ended, so it has no figure yet.
    assert [day["profile_views"] for day in found["days"]] == [*range(1087, 998, -1), None]


@pytest.mark.parametrize("error", ["code_1", "code_10", "no_such_object", "timeout"])
def test_a_post_that_always_fails_costs_no_other_and_is_given_up(world, error):
    bad, good = outside(world, days_ago=40), outside(world, days_ago=41, views=5)
    world.fake.fail(Fault("insights", error, times=None, matching=bad.id))
    for _ in range(7):
        keep(world, after=3 * DAY)
    found = report(world)
    assert {it["threads_id"]: it["views"] for it in found["posts"]} == {bad.id: None, good.id: 5}
    assert sum(call.target == bad.id for call in world.calls("insights")) == 5
    assert found["collection"]["obstacle"] is None


@pytest.mark.parametrize("error", ["code_2", "timeout", "code_190", "throttled_with_headers"])
def test_a_failure_of_collection_leaves_the_account_alone_and_the_next_run_goes_on(world, error):
    outside(world, days_ago=2, views=5)
    before = stored(world.bakery)
    world.go_down("list", "insights", "user_insights", error=error)
    keep(world)
    assert report(world)["collection"]["obstacle"] in ("error", "throttled")
    assert stored(world.bakery) == before
    post_id = world.add(due_in=30)
    world.run(60)
    assert 0 <= world.lateness(post_id) < 1
    world.fake.clear_faults()
    keep(world, after=HOUR)
    assert report(world)["totals"]["views"] == 5
    assert report(world)["collection"]["obstacle"] is None


def test_no_call_is_made_before_the_time_that_threads_named(world):
    world.fail("user_insights", "throttled_429")
    assert refresh(world)["collection"]["resumes_at"] == "2027-03-01T12:15:00Z"
    keep(world, after=800)
    refresh(world)
    assert len(calls(world)) == 1
    world.skip(101)
    assert refresh(world)["collection"]["obstacle"] is None


def test_no_call_is_made_in_an_outage(world):
    world.disable_schedule("Keeper")
    world.go_down()
    world.add()
    world.run(30)
    keep(world)
    assert refresh(world)["collection"]["obstacle"] == "outage" and calls(world) == []


def test_it_rests_when_the_usage_header_is_high(make_world):
    world = make_world(replace(INSTANT, used_percent=80))
    outside(world, days_ago=1, views=5)
    keep(world)
    assert refresh(world)["collection"]["obstacle"] == "throttled" and len(calls(world)) == 1
    world.fake.profile = INSTANT
    keep(world, after=HOUR)
    assert report(world)["totals"]["views"] == 5


def test_the_keeper_and_endless_refreshes_stay_under_a_tenth_of_the_budget(world):
    for number in range(200):
        outside(world, days_ago=number / 100)
    for _ in range(7):
        found = refresh(world)
    assert len(calls(world)) == 1000 and found["collection"]["obstacle"] == "budget"
    state, now, made = figures.collection(world.bakery.id), world.now, []
    for minutes in range(0, 72 * 60, 10):  # A keeper that runs far too often, with endless work.
        at = now + timedelta(minutes=minutes)
        for collector in ("keeper", "refresh"):
            made.append(state.allowance(collector, at))
            state = state.charged(collector, at, made[-1])
    assert 4000 < max(sum(made[start : start + 290]) for start in range(len(made))) <= 4800


def test_accounts_share_a_round_and_what_is_cut_short_goes_on(make_world):
    world = make_world(replace(INSTANT, latency=3))
    owners = [world.bakery, *(world.connect(f"shop{number}") for number in range(7))]
    for number in range(130):
        for owner in owners[:4]:
            outside(world, days_ago=35 + number / 50, account=owner, views=1)
    for owner in owners[4:]:
        outside(world, days_ago=35, account=owner, views=1)
    began = world.now
    keep(world)
    assert world.now - began <= timedelta(seconds=155)
    first = [report(world, owner.id) for owner in owners]
    assert all(it["totals"]["views"] for it in first) and first[0]["totals"]["views"] < 130
    assert first[0]["collection"]["behind"]
    keep(world, after=HOUR)
    assert [report(world, it.id)["totals"]["views"] for it in owners] == [130] * 4 + [1] * 4
    assert len(world.calls("insights")) == 524


@pytest.mark.parametrize("latency", [2, 14, 60])
def test_a_refresh_fits_a_request_however_slow_threads_is(world, latency):
    for number in range(100):
        outside(world, days_ago=number / 10)
    world.go_down(error="slow", seconds=latency)
    began = world.now
    found = refresh(world)["collection"]
    assert world.now - began <= timedelta(seconds=18) and (found["behind"] or found["obstacle"])


def test_a_refresh_reads_the_newest_post_before_a_long_history_when_threads_is_slow(world):
    post_id, _ = published(world, figures={"views": 7})
    cafe = world.connect("cafe")
    live = outside(world, account=cafe, views=9)
    world.fake.profile = replace(INSTANT, latency=2)
    assert refresh(world, "cafe")["posts"][0]["views"] == live.insights["views"]
    refresh(world)
    assert of_post(world, post_id)["views"] == 7


@pytest.mark.parametrize("is_told", [True, False])
def test_a_token_without_the_scope_gets_a_prompt_and_its_posts_are_not_at_risk(world, is_told):
    if not is_told:
        world.fail("debug_token", "code_100", times=None)
    world.ok(paste(world, world.fake.issue_token(world.bakery, scopes=SCOPES - {SCOPE})))
    status = shown(world)["status"]
    published(world, figures={"views": 4})
    later = world.add("Later", due_in=DAY)
    for _ in range(3):
        keep(world, after=HOUR)
    found = report(world)
    assert found["collection"]["obstacle"] == "missing_scope"
    assert "Connect @bakery again" in found["collection"]["message"]
    assert (found["totals"]["views"], found["delivery"]["on_time"]) == (None, 1)
    assert len(calls(world)) == (0 if is_told else 1)
    assert (shown(world)["status"], world.get(later)["status"]) == (status, "scheduled")
    world.skip(1)
    world.ok(paste(world, world.fake.issue_token(world.bakery)))
    found = report(world)
    assert (found["collection"]["obstacle"], found["totals"]["views"]) == (None, 4)


def test_the_consent_page_asks_for_the_scope(world):
    steps.set_app(world)
    assert SCOPE in steps.invite(world)


def test_a_removed_account_is_not_collected_and_keeps_its_report(world):
    outside(world, views=5)
    refresh(world)
    world.ok(world.api.delete("/v1/accounts/bakery"))
    made = len(calls(world))
    world.run(2 * HOUR)
    found = report(world, world.bakery.id)
    assert (found["totals"]["views"], found["collection"]["obstacle"]) == (5, "removed")
    assert len(calls(world)) == made


def test_data_deletion_removes_the_accounts_figures_and_no_others(world):
    cafe = world.connect("cafe")
    for days_ago in range(0, 600, 5):
        outside(world, "Secret recipe", days_ago=days_ago)
    outside(world, days_ago=1, account=cafe, views=5)
    keep(world)
    assert "Secret recipe" in table_text()
    steps.set_app(world)
    world.ok(steps.signed(world, "deletion", world.bakery))
    world.run(3 * HOUR)
    assert "Secret recipe" not in table_text() and world.bakery.id not in table_text()
    assert report(world, "cafe")["totals"]["views"] == 5


def test_a_restore_brings_the_figures_back(world):
    published(world, figures={"views": 5})
    before, taken_at = refresh(world), back_up(world)
    lose("post_figures", "account_figures", "collection")
    assert restore(taken_at).problems == []
    assert report(world) == before


def test_a_day_of_the_largest_posts_fits_its_items(world):
    big, now = dict.fromkeys(METRICS, 10**12), world.now
    reading = Reading(at=now, **big)
    largest = Entry(
        threads_id="",
        published_at=now,
        kind="carousel",
        excerpt="🍞" * 140,
        permalink="x" * 500,
        post_id="x" * 26,
        delivery=Delivery(late_seconds=86400, rescued=True),
        labels=("🍞" * 50,) * 10,
        later_parts=(LaterPart(number=25, threads_id="9" * 20, latest=reading),) * 24,
        readings=(reading,) * 5,
    )
    made = [msgspec.structs.replace(largest, threads_id=str(10**19 + n)) for n in range(250)]
    for batch in (made[:80], made[60:]):
        Ledger(world.bakery.id).add(batch)
    sizes = [len(it.body.encode()) for it in table.scan() if it.record_kind == "post_figures"]
    assert len(sizes) == 8 and max(sizes) < 390_000
    assert figures.entries(world.bakery.id, [now.date()]) == made


def test_two_runs_at_once_lose_nothing_and_count_every_call(make_world):
    world = make_world(replace(INSTANT, latency=0.3))
    for number in range(50):
        outside(world, days_ago=number / 1000, views=1)
    other = world.meanwhile(0.1, lambda: refresh(world))
    keep(world)
    world.clock.wait([other])
    assert other.result()["totals"]["posts"] == report(world)["totals"]["views"] == 50
    charged = figures.collection(world.bakery.id).calls.values()
    assert sum(n for hours in charged for n in hours.values()) == len(calls(world))
