"""Made-up histories, whose true best time is known. The benchmarks use them too."""

import random
from datetime import timedelta
from zoneinfo import ZoneInfo

from duepost.insights import best_times
from duepost.insights.periods import Period
from tests.insights.steps import entry, moment

HOURS = (7, 9, 12, 15, 18, 21)
PERIOD = Period(moment(0, 0).date(), moment(179, 0).date(), ZoneInfo("UTC"))


def history(seed, posts=120, lift=1.0, best=lambda at: at.hour == 18, viral=True):
    """The account triples in 170 days. A post at 09:00 gets 300 times its views."""
    chance = random.Random(seed)
    places = chance.sample([(day, hour) for day in range(170) for hour in HOURS], posts)
    luck = [chance.lognormvariate(0, 0.2) for _ in range(170)]
    outlier = next((place for place in places if place[1] == 9), None) if viral else None
    entries = []
    for day, hour in places:
        at = moment(day, hour) + timedelta(minutes=chance.randrange(60))
        views = 400 * 3 ** (day / 170) * luck[day] * chance.lognormvariate(0, 0.5)
        views *= (lift if best(at) else 1) * (300 if (day, hour) == outlier else 1)
        entries.append(entry(at, views))
    return entries


def suggested(entries, period=PERIOD):
    return [each.slot for each in best_times.find(entries, period).suggestions]


def rates(seeds, **shape):
    """The shares of histories with a suggestion at 18:00, and with one at any other hour."""
    found = [suggested(history(seed, **shape)) for seed in range(seeds)]
    right = sum(any("18:00" in slot for slot in slots) for slots in found)
    wrong = sum(any("18:00" not in slot for slot in slots) for slots in found)
    return right / seeds, wrong / seeds
