"""The days that a report covers."""

import calendar
import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from functools import cached_property
from zoneinfo import ZoneInfo

from duepost import wallclock
from duepost.errors import Invalid
from duepost.model import figures
from duepost.schemas.insights import DEFAULT_DAYS, MAX_DAYS, PeriodQuery

_THREADS_BEGAN = date(2023, 7, 1)


@dataclass(frozen=True)
class Period:
    """Whole days in a zone, both included."""

    since: date
    until: date
    zone: ZoneInfo

    @cached_property
    def start(self) -> datetime:
        return wallclock.to_utc(datetime.combine(self.since, time()), self.zone).utc

    @cached_property
    def end(self) -> datetime:
        return wallclock.to_utc(datetime.combine(self.until + timedelta(1), time()), self.zone).utc

    @property
    def days(self) -> list[date]:
        return figures.days(self.since, self.until)

    @property
    def utc_days(self) -> list[date]:
        """Those under which its posts may be stored."""
        return figures.days(self.start.date() - timedelta(1), self.end.date() + timedelta(1))

    @property
    def before(self) -> "Period":
        return self.last(len(self.days), self.since - timedelta(1), self.zone)

    @classmethod
    def last(cls, days: int, until: date, zone: ZoneInfo) -> "Period":
        return cls(until - timedelta(days - 1), until, zone)

    def holds(self, moment: datetime) -> bool:
        return self.start <= moment < self.end

    def day_of(self, moment: datetime) -> date:
        return moment.astimezone(self.zone).date()


def chosen(query: PeriodQuery, timezone: str | None, now: datetime) -> Period:
    """It ends today at the latest."""
    zone = wallclock.zone(timezone or "UTC")
    today = now.astimezone(zone).date()
    if sum(map(bool, (query.month, query.days is not None, query.since or query.until))) > 1:
        field = "month" if query.month else "days"
        raise Invalid.at(field, "Give only one of a month, a number of days, and dates.")
    if query.month:
        field, since = "month", _day(f"{query.month}-01", "month", "2027-03")
        until = since.replace(day=calendar.monthrange(since.year, since.month)[1])
    else:
        days = DEFAULT_DAYS if query.days is None else query.days
        if not 1 <= days <= MAX_DAYS:
            raise Invalid.at("days", f"Give from 1 to {MAX_DAYS} days.")
        until = min(today, _day(query.until, "until", "2027-03-31")) if query.until else today
        field, since = "since", until - timedelta(days - 1)
        since = _day(query.since, "since", "2027-03-01") if query.since else since
    if since > today:
        raise Invalid.at(field, f"This is in the future. Today is {today} in {zone.key}.")
    if since > until:
        raise Invalid.at("until", "The last day is before the first.")
    if (until - since).days >= MAX_DAYS:
        raise Invalid.at("since", f"A report covers at most {MAX_DAYS} days.")
    return Period(since, min(until, today), zone)


def _day(text: str, field: str, example: str) -> date:
    with suppress(ValueError):
        if re.fullmatch(r"\d{4}-\d\d-\d\d", text):
            if (day := date.fromisoformat(text)) < _THREADS_BEGAN:
                raise Invalid.at(field, "Threads began in July 2023.")
            return day
    raise Invalid.at(field, f"This is not in the calendar. Write it as in {example}.")
