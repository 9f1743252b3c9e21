import random
from dataclasses import replace
from datetime import timedelta
from zoneinfo import ZoneInfo

import pytest

from duepost.insights import best_times, wording
from duepost.scheduling.slots import slot_rules
from tests.insights.histories import PERIOD, history, rates, suggested
from tests.insights.steps import entry, moment


def test_a_planted_hour_is_found_and_the_viral_posts_hour_is_not():
    right, wrong = rates(60, lift=2)
    assert right >= 0.85 and wrong == 0


@pytest.mark.parametrize("posts", [25, 120, 400])
def test_noise_suggests_next_to_nothing(posts):
    assert sum(bool(suggested(history(seed, posts))) for seed in range(100)) <= 1


def test_a_suggestion_says_how_many_posts_it_rests_on_and_how_much_better_they_do():
    entries = history(1, 300, lift=3)
    [found] = best_times.find(entries, PERIOD).suggestions
    assert found.slot == "daily 18:00" and 2.4 < found.lift < 3.6
    assert found.posts == sum(each.published_at.hour == 18 for each in entries)


@pytest.mark.parametrize(("days", "name"), [({1}, "tue"), ({5, 6}, "weekends")])
def test_an_hour_that_is_good_only_on_some_days_is_suggested_for_those(days, name):
    entries = history(2, 700, 4, best=lambda at: at.hour == 18 and at.weekday() in days)
    assert suggested(entries) == [f"{name} 18:00"]


def test_an_hour_that_was_only_used_once_the_account_had_grown_is_not_suggested():
    chance = random.Random(3)
    entries = [
        entry(moment(day, 9 if day < 120 else 18), 100 * 1.03**day * chance.lognormvariate(0, 0.2))
        for day in range(170)
    ]
    assert best_times.find(entries, PERIOD).verdict == "no_difference"


def test_posts_that_were_read_at_a_greater_age_gain_nothing_by_it():
    chance, entries = random.Random(4), []
    for day in range(60):
        entries.append(entry(moment(day, 9), 100 * chance.lognormvariate(0, 0.2)))
        entries.append(entry(moment(day, 18), 400 * chance.lognormvariate(0, 0.2), timedelta(40)))
    found = best_times.find(entries, PERIOD)
    assert (found.suggestions, found.posts, found.posts_at_one_day) == ([], 120, 60)


def test_one_lucky_burst_of_posts_counts_once():
    burst = [entry(moment(80, 3) + timedelta(minutes=it), 90_000) for it in range(40)]
    assert suggested(history(5) + burst) == []


def test_hours_are_the_accounts_own_across_a_change_of_the_clocks():
    zone, chance = ZoneInfo("America/New_York"), random.Random(6)
    entries = [
        entry(moment(day, hour).replace(tzinfo=zone), views * chance.lognormvariate(0, 0.2))
        for day in range(30, 90)
        for hour, views in ((8, 100), (12, 100), (21, 300))
    ]
    assert suggested(entries, replace(PERIOD, zone=zone)) == ["daily 21:00"]


def test_it_says_when_there_is_too_little_to_go_by():
    few = best_times.find(history(7, 19, lift=50), PERIOD)
    assert (few.verdict, few.suggestions) == ("too_few", []) and "has 19" in few.message
    one_hour = [entry(moment(7 * week, 9), 100 + week % 3) for week in range(25)]
    assert best_times.find(one_hour, PERIOD).verdict == "too_alike"
    assert best_times.find([], PERIOD).verdict == "too_few"
    unseen = [entry(each.published_at, 0) for each in history(8)]
    assert best_times.find(unseen, PERIOD).verdict == "no_difference"


def test_a_suggestion_leaves_out_the_days_on_which_its_hour_was_never_tried():
    entries = [
        each
        for each in history(1, 300, lift=3)
        if each.published_at.hour != 18 or each.published_at.weekday() in (0, 2, 5)
    ]
    [slot] = suggested(entries)
    assert slot_rules.parse([slot]) == ("mon 18:00", "wed 18:00", "sat 18:00")
    assert wording.slot(slot) == "Mondays, Wednesdays and Saturdays at 18:00"
