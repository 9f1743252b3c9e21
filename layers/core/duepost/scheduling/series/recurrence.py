"""The dates of a rule. Pure.

dateutil says which days of a year a rule picks. Given the whole rule, it would count from the start
each time, and search until the year 9999 for a date that never comes. So it is asked for one year
at a time, and the interval, the times of day and BYSETPOS are applied here.
"""

import heapq
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from datetime import date, datetime, time, timedelta
from itertools import groupby, islice
from typing import Any

from dateutil import rrule

from duepost import wallclock
from duepost.model.series import Series
from duepost.timetext import rules
from duepost.timetext.rules import YEARS

SECOND = timedelta(seconds=1)
_DAY = 86_400
_SECONDS_IN = {"HOURLY": 3600, "MINUTELY": 60, "SECONDLY": 1}
# Each part of the time of day, with its length in seconds and how many values it has.
_TIME_PARTS = (("BYHOUR", 3600, 24), ("BYMINUTE", 60, 60), ("BYSECOND", 1, 60))


class Recurrence:
    def __init__(
        self, rule: str, start: str, timezone: str, last_at: datetime | None = None
    ) -> None:
        """COUNT and UNTIL have no effect but through `last_at`, which `end` works out."""
        self.rule, self.zone = rules.parse(rule), wallclock.zone(timezone)
        self.start, self._last_at = datetime.fromisoformat(start), last_at
        self._unit = _SECONDS_IN.get(self.rule.frequency, _DAY)
        self._offsets = self._offsets_in_unit()
        self._years: dict[int, list[date]] = {}
        self._phases: dict[int, list[int]] = {}

    @classmethod
    def of(cls, series: Series) -> "Recurrence":
        return cls(series.rule, series.start, series.timezone, series.last_at)

    @property
    def first_at(self) -> datetime:
        """No date comes before this. It is a date itself only if the rule picks it."""
        return wallclock.to_utc(self.start, self.zone).utc

    def end(self) -> datetime | None:
        if until := self.rule.until:
            return until if until.tzinfo else wallclock.to_utc(until, self.zone).utc
        if not self.rule.count:
            return None
        return max(islice(self.after(self.first_at - SECOND), self.rule.count), default=None)

    def has(self, moment: datetime) -> bool:
        return next(self.after(moment - SECOND), None) == moment

    def after(self, moment: datetime) -> Iterator[datetime]:
        """In UTC and in order. Two wall-clock times that fall on one instant are one date."""
        for instant in self._instants(moment):
            if self._last_at and instant > self._last_at:
                return
            if instant > moment:
                yield (moment := instant)

    def _instants(self, moment: datetime) -> Iterator[datetime]:
        # A time that the clocks skip moves forward: past `moment`, and past the times after it.
        back = (timedelta(0), timedelta(days=1))
        since = min((moment - it).astimezone(self.zone).replace(tzinfo=None) + it for it in back)
        moved: list[datetime] = []
        for wall in self.walls(since):
            instant = wallclock.to_utc(wall, self.zone)
            heapq.heappush(moved, instant.utc)
            while moved and not instant.warning and moved[0] <= instant.utc:
                yield heapq.heappop(moved)
            if len(moved) > 1 and instant.utc - moved[0] > timedelta(days=1):
                yield heapq.heappop(moved)
        yield from sorted(moved)

    def walls(self, since: datetime) -> Iterator[datetime]:
        """The wall-clock times from `since` on, whatever the end."""
        since = max(since, self.start)
        for day, seconds in self._days_with_times(since.date()):
            if seconds and day >= since.date():
                midnight = datetime.combine(day, time())
                first = bisect_left(seconds, (since - midnight).total_seconds())
                yield from (midnight + SECOND * seconds[at] for at in range(first, len(seconds)))

    def _days_with_times(self, since: date) -> Iterator[tuple[date, Sequence[int]]]:
        # BYSETPOS counts within a whole week, which can begin in the year before.
        years = range((since - timedelta(days=6)).year, YEARS.stop)
        days = (day for year in years for day in self._days_of(year))
        if self._unit < _DAY:
            yield from ((day, self._times_on(day)) for day in days if day >= since)
            return
        first, times = self._period(self.start.date()), self._offsets
        for period, group in groupby(days, self._period):
            if (period - first) % self.rule.interval:
                continue
            if "BYSETPOS" not in self.rule.by or self.rule.frequency == "DAILY":
                yield from ((day, times) for day in group)
                continue
            chosen = list(group)
            for place in self._places(len(chosen) * len(times)):
                yield chosen[place // len(times)], [times[place % len(times)]]

    def _period(self, day: date) -> int:
        match self.rule.frequency:
            case "YEARLY":
                return day.year
            case "MONTHLY":
                return day.year * 12 + day.month
            case "WEEKLY":
                return (day.toordinal() - 1 - self.rule.week_start) // 7
        return day.toordinal()

    def _days_of(self, year: int) -> list[date]:
        if year not in self._years:
            # dateutil would take only the days that are both a plain and a numbered weekday.
            plain = [rrule.weekday(day) for day, place in self.rule.weekdays if not place]
            numbered = [rrule.weekday(day, place) for day, place in self.rule.weekdays if place]
            kinds = [kind for kind in (plain, numbered) if kind] or [[]]
            self._years[year] = sorted({day for it in kinds for day in self._picked(year, it)})
        return self._years[year]

    def _picked(self, year: int, weekdays: list[rrule.weekday]) -> Iterator[date]:
        frequency, start = self.rule.frequency, self.start
        by: dict[str, Any] = {
            name.lower(): self.rule.by.get(name) for name in ("BYMONTHDAY", "BYYEARDAY", "BYWEEKNO")
        } | {"byweekday": weekdays or None}
        months: Sequence[int] | None = self.rule.by.get("BYMONTH")
        if not any(by.values()):  # Then the start says which days.
            if frequency in ("YEARLY", "MONTHLY"):
                by["bymonthday"] = start.day
                months = months or ([start.month] if frequency == "YEARLY" else None)
            else:
                by["byweekday"] = start.weekday() if frequency == "WEEKLY" else range(7)
        if frequency == "MONTHLY":  # With months named, a numbered weekday counts within each.
            months = months or range(1, 13)
        # An interval that leads past the calendar's end stops it after this one year.
        one_year = rrule.rrule(
            rrule.YEARLY, date(year, 1, 1), 10_000, self.rule.week_start, bymonth=months, **by
        )
        return (each.date() for each in one_year)

    def _offsets_in_unit(self) -> list[int]:
        """The seconds into each day, or into each hour or minute if the rule steps by those."""
        offsets, start = [0], _seconds_of(self.start)
        for name, length, values in _TIME_PARTS:
            if length < self._unit:
                chosen = self.rule.by.get(name, [start // length % values])
                offsets = [offset + value * length for offset in offsets for value in chosen]
        if "BYSETPOS" in self.rule.by and self.rule.frequency in (*_SECONDS_IN, "DAILY"):
            return [offsets[place] for place in self._places(len(offsets))]
        return offsets

    def _times_on(self, day: date) -> list[int]:
        """For a rule that steps by less than a day. Days whose steps begin alike are alike."""
        step = self._unit * self.rule.interval
        start = _seconds_of(self.start) // self._unit * self._unit
        phase = (start - (day - self.start.date()).days * _DAY) % step
        if phase not in self._phases:
            steps: Sequence[int] = range(phase, _DAY, step)
            for name, length, values in _TIME_PARTS:
                if length >= self._unit and (allowed := set(self.rule.by.get(name, ()))):
                    steps = [at for at in steps if at // length % values in allowed]
            self._phases[phase] = [at + offset for at in steps for offset in self._offsets]
        return self._phases[phase]

    def _places(self, count: int) -> list[int]:
        """The indexes that BYSETPOS picks among so many."""
        wanted = (place for place in self.rule.by["BYSETPOS"] if abs(place) <= count)
        return sorted({place - 1 if place > 0 else count + place for place in wanted})


def _seconds_of(wall: datetime) -> int:
    return wall.hour * 3600 + wall.minute * 60 + wall.second
