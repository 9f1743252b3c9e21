import time
from datetime import UTC, datetime, timedelta
from itertools import islice
from random import Random

import pytest
from dateutil.rrule import rrulestr

from duepost.scheduling.series.recurrence import Recurrence
from duepost.timetext import repeats, rules
from tests.series.steps import body


def coming(world, **fields):
    made = world.api.post("/v1/series?dry_run=true", json=body(**fields))
    return [at[:16] for at in world.ok(made)["next"]]


def draw_rule(random):
    frequency = random.choice(rules.FREQUENCIES)
    choices = {
        "INTERVAL": ["1", "7", "11", "13"],
        "WKST": ["SU", "TH"],
        "BYDAY": ["MO", "TU,SA", "MO,TU,WE,TH,FR"],
        "BYHOUR": ["9", "0,12,23"],
        "BYMINUTE": ["0,30", "59"],
        "BYSECOND": ["0,15"],
        "BYMONTH": ["1,12", "3,7"],
    }
    if frequency in ("MONTHLY", "YEARLY"):
        choices["BYDAY"] += ["1FR", "-1SU,2MO"]
        choices["BYSETPOS"] = ["1", "-1", "1,2,-2"]
    parts = {name: random.choice(it) for name, it in choices.items() if random.random() < 0.35}
    if frequency != "WEEKLY" and "BYDAY" not in parts and random.random() < 0.3:
        parts["BYMONTHDAY"] = random.choice(["1,15", "-1", "31"])
    elif frequency == "YEARLY" and not parts.keys() & {"BYDAY", "BYMONTH"}:
        parts |= random.choice([{}, {"BYWEEKNO": "1,20"}, {"BYYEARDAY": "100,-1"}])
    return ";".join(f"{name}={value}" for name, value in ({"FREQ": frequency} | parts).items())


@pytest.mark.parametrize("seed", range(10))
def test_the_dates_are_those_that_dateutil_gives_for_the_whole_rule(seed):
    random, compared = Random(seed), 0
    for _ in range(25):
        rule = draw_rule(random)
        start = datetime(2027, 1, 1, tzinfo=UTC) + timedelta(seconds=random.randrange(10**8))
        dates = Recurrence(rule, start.replace(tzinfo=None).isoformat(), "UTC")
        if len(ours := list(islice(dates.after(start - timedelta(seconds=1)), 8))) == 8:
            compared += 1
            assert ours == list(islice(rrulestr(rule, dtstart=start), 8)), (rule, start)
            assert list(islice(dates.after(ours[4]), 3)) == ours[5:]
    assert compared > 15


@pytest.mark.parametrize(
    ("rule", "words"),
    [
        ("FREQ=SECONDLY;BYMONTH=2;BYMONTHDAY=30", "never occurs"),
        ("FREQ=SECONDLY;INTERVAL=2;BYSECOND=1", "never occurs"),
        ("FREQ=SECONDLY;BYHOUR=3;BYSETPOS=2", "never occurs"),
        ("FREQ=WEEKLY;BYDAY=MO;BYSETPOS=2", "never occurs"),
        ("FREQ=DAILY;INTERVAL=7;BYDAY=TU", "never occurs"),
        ("FREQ=DAILY;UNTIL=20270228", "ends before"),
        ("FREQ=DAILY;UNTIL=00010101", "ends before"),
        ("FREQ=SECONDLY", "quota"),
        ("FREQ=MINUTELY;INTERVAL=5", "quota"),
        ("FREQ=SECONDLY;BYMONTH=12;BYMONTHDAY=25", "quota"),
        ("FREQ=SECONDLY;COUNT=251", "quota"),
        ("FREQ=DAILY;INTERVAL=0", "INTERVAL"),
        ("FREQ=DAILY;COUNT=2;UNTIL=20280101", "not both"),
        ("FREQ=DAILY;UNTIL=2028-01-01", "UNTIL"),
        ("FREQ=MONTHLY;BYDAY=53MO", "never occurs"),
        ("FREQ=YEARLY;BYEASTER=0", "no part"),
        ("DTSTART:20270101T090000\nRRULE:FREQ=DAILY", "start"),
        ("", "FREQ"),
    ],
)
def test_a_rule_that_cannot_be_kept_is_refused_quickly(world, rule, words):
    began = time.process_time()
    [error] = world.api.post("/v1/series", json=body(rule=rule)).json()["errors"]
    assert time.process_time() - began < 2
    assert error["field"] == "rule"
    assert words in error["message"]


def test_the_quota_counts_the_replies_of_bundles(world):
    rule = "FREQ=MINUTELY;INTERVAL=6"
    assert len(coming(world, rule=rule, replies=["More"] * 4)) == 10
    refused = world.api.post("/v1/series", json=body(rule=rule, replies=["More"] * 5))
    assert "1,000 replies" in refused.json()["detail"]


@pytest.mark.parametrize(
    ("rule", "count"),
    [
        ("rrule:freq=daily;count=2;", 2),
        ("FREQ=DAILY;UNTIL=20270303", 3),
        ("FREQ=DAILY;UNTIL=20270303T130000", 3),
        ("FREQ=DAILY;UNTIL=20270303T130000Z", 2),
        ("FREQ=DAILY;UNTIL=99991231", 10),
        ("FREQ=YEARLY;BYMONTH=2;BYMONTHDAY=29;COUNT=3", 3),
    ],
)
def test_every_form_of_an_end(world, rule, count):
    assert len(coming(world, rule=rule, timezone="America/New_York")) == count


@pytest.mark.parametrize(
    ("start", "rule", "expected"),
    [
        ("03-13T09:00", "FREQ=DAILY", ["03-13T14:00", "03-14T13:00"]),
        ("03-13T02:30", "FREQ=DAILY", ["03-13T07:30", "03-14T07:30", "03-15T06:30"]),
        ("11-06T01:30", "FREQ=DAILY", ["11-06T05:30", "11-07T05:30", "11-08T06:30"]),
        ("03-14T01:00", "FREQ=HOURLY", ["03-14T06:00", "03-14T07:00", "03-14T08:00"]),
        ("03-14T01:30", "FREQ=MINUTELY;INTERVAL=45", ["03-14T06:30", "03-14T07:00", "03-14T07:15"]),
    ],
)
def test_the_wall_clock_holds_across_clock_changes(world, start, rule, expected):
    found = coming(world, start=f"2027-{start}", rule=rule, timezone="America/New_York")
    assert [at[5:] for at in found[: len(expected)]] == expected


def test_the_plain_choice_takes_the_last_day_of_a_short_month_and_the_rule_warns(world):
    start = "2027-03-31T09:00"
    plain = repeats.rule_for("monthly", datetime.fromisoformat(start))
    assert coming(world, start=start, rule=plain)[1] == "2027-04-30T09:00"
    made = world.ok(world.api.post("/v1/series", json=body(start=start, rule="FREQ=MONTHLY")))
    assert made["next"][1].startswith("2027-05-31")
    assert "without a day 31" in made["warnings"][0]


def test_an_old_series_is_not_counted_through_from_its_start(monkeypatch):
    years, picked = [], Recurrence._picked
    monkeypatch.setattr(Recurrence, "_picked", lambda *it: years.append(it[1]) or picked(*it))
    dates = Recurrence("FREQ=MINUTELY;INTERVAL=7", "1980-01-01T00:00:00", "UTC")
    assert next(dates.after(datetime(2027, 6, 1, tzinfo=UTC))).day == 1
    assert years == [2027]
