from datetime import date

import pytest

# 2027-01-14 00:00 in California.
MIDNIGHT = 1_799_913_600


def of_account(bench, metric, **params):
    return bench.get("me/threads_insights", metric=metric, **params)


def test_a_range_of_one_day_gives_the_two_days_that_end_at_its_bounds(bench):
    bench.fake.audience(bench.account).profile_views[date(2027, 1, 13)] = 7
    [views] = of_account(bench, "views", since=MIDNIGHT - 86400, until=MIDNIGHT)["data"]
    assert views["values"] == [
        {"value": 0, "end_time": "2027-01-13T08:00:00+0000"},
        {"value": 7, "end_time": "2027-01-14T08:00:00+0000"},
    ]
    assert len(of_account(bench, "views")["data"][0]["values"]) == 2


@pytest.mark.parametrize(
    ("metric", "params", "outcome"),
    [
        ("views", {"since": MIDNIGHT}, "100"),
        ("views", {"since": MIDNIGHT - 730 * 86400, "until": MIDNIGHT}, "100"),
        ("followers_count", {"since": MIDNIGHT, "until": MIDNIGHT}, "100"),
        ("views,clicks", {}, "100"),
        ("follower_demographics", {}, "100/4279040"),
    ],
)
def test_what_threads_refuses_is_refused(bench, metric, params, outcome):
    of_account(bench, metric, **params)
    assert bench.outcome == outcome


def test_demographics_need_a_hundred_followers(bench):
    assert of_account(bench, "follower_demographics", breakdown="age") == {}
    bench.fake.audience(bench.account).followers = 100
    [found] = of_account(bench, "follower_demographics", breakdown="age")["data"]
    assert found["total_value"]["breakdowns"][0]["results"][0]["value"] == 100


def test_a_posts_metric_can_lack_its_value_and_clicks_fail_the_call(bench):
    media = bench.post("Bread")
    bench.fake.live[0].insights["views"] = None
    assert bench.get(f"{media}/insights", metric="views")["data"][0]["values"] == [{}]
    assert bench.get(f"{media}/insights", metric="views,clicks")["error"]["code"] == 1
