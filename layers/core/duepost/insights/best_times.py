"""Finds the hours at which an account's posts get more views than chance explains. Pure.

1. A post is scored against the posts around it, read at the same age. That takes out growth.
2. The posts of one hour of one day count once, since they share their luck.
3. Each time is tested against all others by ranks, so a viral post is just one high rank.
4. The bar rises with the number of times that are tried (Bonferroni).
"""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime
from math import exp, log1p, sqrt
from statistics import NormalDist, median
from typing import NamedTuple

from duepost.insights import comparing
from duepost.insights.periods import Period
from duepost.model.figures import Entry
from duepost.schemas.insights import Basis, BestTimes, GridCell, Suggestion, Verdict
from duepost.timetext import weekdays

DAYS = 180
FEWEST_POSTS = 20
# Of days with a post at a time, and of posts at other times to set it against.
_FEWEST_AT_A_TIME, _FEWEST_OTHERS = 5, 5
# The chance of any suggestion for an account whose times make no difference.
_FALSE_SUGGESTIONS = 0.005
_LEAST_LIFT = 1.15
_MOST_SUGGESTIONS = 3
_FEWEST_NEIGHBOURS = 8
_DAY_GROUPS = {
    name: weekdays.parse_range(name)
    for name in ("daily", "weekdays", "weekends", *weekdays.SHORT_NAMES)
}


class _Hour(NamedTuple):
    """The posts of one hour of one day."""

    at: datetime
    posts: int
    # The logarithm of their views; once scored, less that of the usual views.
    score: float


class _Time(NamedTuple):
    days: str
    hour: int

    def holds(self, hour: _Hour) -> bool:
        return hour.at.hour == self.hour and hour.at.weekday() in _DAY_GROUPS[self.days]


def find(entries: Sequence[Entry], period: Period) -> BestTimes:
    at_day = _scored(entries, "day", period)
    if len(at_day) < _FEWEST_NEIGHBOURS:
        at_day = {}
    hours = list((_scored(entries, "settled", period) | at_day).values())
    posts = sum(hour.posts for hour in hours)
    times = _times(hours) if posts >= FEWEST_POSTS else []
    suggestions = list(_suggestions(hours, times))
    verdict, message = _verdict(posts, bool(times), bool(suggestions))
    return BestTimes(
        verdict=verdict,
        message=message,
        since=period.since,
        posts=posts,
        posts_at_one_day=sum(hour.posts for hour in at_day.values()),
        suggestions=suggestions,
        grid=_grid(hours),
    )


def _verdict(posts: int, is_tested: bool, is_found: bool) -> tuple[Verdict, str]:
    if posts < FEWEST_POSTS:
        return "too_few", (
            f"Too few posts to tell: it takes {FEWEST_POSTS} with figures at the same age, "
            f"and this account has {posts}."
        )
    if not is_tested:
        return "too_alike", (
            f"Too few of the {posts:,} posts can be set against each other. It takes "
            f"{_FEWEST_AT_A_TIME} days with a post at one hour, and {_FEWEST_OTHERS} at others."
        )
    if not is_found:
        return "no_difference", f"Among {posts:,} posts, no time does better than chance explains."
    return "found", f"Among {posts:,} posts, these times do better than chance explains."


def _scored(entries: Sequence[Entry], basis: Basis, period: Period) -> dict[datetime, _Hour]:
    by_hour: dict[datetime, list[float]] = defaultdict(list)
    for entry in entries:
        if (found := comparing.reading(entry, basis)) and period.holds(entry.published_at):
            local = entry.published_at.astimezone(period.zone)
            by_hour[local.replace(minute=0, second=0, microsecond=0)].append(
                log1p(found.views or 0)
            )
    hours = sorted(_Hour(at, len(logs), median(logs)) for at, logs in by_hour.items())
    if not hours:
        return {}
    logs = [hour.score for hour in hours]
    # At least a week each way, so that every weekday and hour is among the neighbours.
    weeks = max(1, (hours[-1].at - hours[0].at).days / 7)
    reach = max(_FEWEST_NEIGHBOURS, round(len(hours) / weeks))
    scored = {}
    for index, hour in enumerate(hours):
        # As many before as after, or growth would flatter the latest posts.
        side = min(reach, index, len(hours) - 1 - index)
        usual = median(
            logs[index - side : index] + logs[index + 1 : index + side + 1] or [hour.score]
        )
        scored[hour.at] = hour._replace(score=hour.score - usual)
    return scored


def _times(hours: Sequence[_Hour]) -> list[_Time]:
    """Those with enough posts. Of two that hold the same posts, the one that claims fewer days."""
    found: dict[frozenset[datetime], _Time] = {}
    for of_day in sorted({hour.at.hour for hour in hours}):
        at_hour = [hour for hour in hours if hour.at.hour == of_day]
        for time in (_Time(days, of_day) for days in _DAY_GROUPS):
            held = frozenset(hour.at for hour in at_hour if time.holds(hour))
            if _FEWEST_AT_A_TIME <= len(held) <= len(hours) - _FEWEST_OTHERS:
                found[held] = time
    return list(found.values())


def _suggestions(hours: list[_Hour], times: list[_Time]) -> Iterator[Suggestion]:
    bar = NormalDist().inv_cdf(1 - _FALSE_SUGGESTIONS / max(1, len(times)))
    for _ in range(_MOST_SUGGESTIONS):
        scores = sorted(hour.score for hour in hours)
        by_hour: dict[int, list[_Hour]] = defaultdict(list)
        for hour in hours:
            by_hour[hour.at.hour].append(hour)
        held = {time: list(filter(time.holds, by_hour[time.hour])) for time in times}
        strength = {time: _rank_sum_z(held[time], scores) for time in times}
        best = max(times, key=strength.__getitem__, default=None)
        if not best or strength[best] < bar:
            return
        # The next has to beat the rest, without this one.
        hours = [hour for hour in hours if not best.holds(hour)]
        times = [time for time in times if time.hour != best.hour]
        lift = exp(median(it.score for it in held[best]) - median(it.score for it in hours))
        if lift >= _LEAST_LIFT:
            posts = sum(hour.posts for hour in held[best])
            slot = f"{_days_tried(held[best])} {best.hour:02}:00"
            yield Suggestion(slot=slot, posts=posts, lift=round(lift, 2))


def _days_tried(held: Sequence[_Hour]) -> str:
    """Nothing is known of a weekday that has no post at the hour."""
    tried = {hour.at.weekday() for hour in held}
    listed = ",".join(weekdays.SHORT_NAMES[day] for day in sorted(tried))
    return next((name for name, days in _DAY_GROUPS.items() if days == tried), listed)


def _rank_sum_z(held: Sequence[_Hour], scores: Sequence[float]) -> float:
    """Mann and Whitney's test. Ties share a rank, which only makes it more careful."""
    count, total = len(held), len(scores)
    if total - count < _FEWEST_OTHERS:
        return 0
    ranks = sum(bisect_left(scores, it.score) + bisect_right(scores, it.score) + 1 for it in held)
    spread = sqrt(count * (total - count) * (total + 1) / 12)
    return (ranks - count * (total + 1)) / 2 / spread


def _grid(hours: Sequence[_Hour]) -> list[GridCell]:
    cells: dict[tuple[int, int], list[_Hour]] = defaultdict(list)
    for hour in hours:
        cells[hour.at.weekday(), hour.at.hour].append(hour)
    return [
        GridCell(
            weekday=weekday,
            hour=hour,
            posts=sum(it.posts for it in held),
            lift=round(exp(median(it.score for it in held)), 2),
        )
        for (weekday, hour), held in sorted(cells.items())
    ]
