"""Refuses a rule that can't be kept, and says what is surprising about one that can. Pure."""

from collections import deque
from contextlib import suppress
from datetime import datetime, timedelta
from itertools import islice, takewhile

import msgspec
from msgspec.structs import replace

from duepost import wallclock
from duepost.errors import Invalid
from duepost.model.series import Series
from duepost.model.timing import MAX_YEARS_AHEAD, PAST_TOLERANCE
from duepost.scheduling.series.recurrence import SECOND, Recurrence
from duepost.timetext import absolute, rules
from duepost.timetext.errors import BadTime

# What Threads takes from an account in 24 hours.
_QUOTAS = {"posts": 250, "replies": 1000}
# Over a week of the busiest rule that fits the quota.
_DATES_CHECKED = 2000
# An item holds 400 KB, with the history and the dates.
MAX_BYTES = 250_000


def timing(start: str | None, timezone: str | None, rule: str | None) -> tuple[str, str, str]:
    """Each in the form that is stored."""
    if not start:
        raise Invalid.at("start", "Give the first time, as in 2027-03-14T09:00.")
    if not timezone:
        raise Invalid.at("timezone", "Give a time zone, such as America/New_York.")
    try:
        zone = wallclock.zone(timezone).key
    except wallclock.UnknownZone as error:
        raise Invalid.at("timezone", str(error)) from None
    rules.parse(rule or "")
    return _wall(start).isoformat(timespec="seconds"), zone, rules.tidy(rule or "")


def _wall(text: str) -> datetime:
    with suppress(BadTime):
        wall = absolute.parse_iso(text)
        if wall.tzinfo:
            raise Invalid.at("start", "Leave out the offset: this is a time in `timezone`.")
        if wall.year not in rules.YEARS:
            raise Invalid.at("start", f"Give a year from {rules.YEARS[0]} to {rules.YEARS[-1]}.")
        return wall
    raise Invalid.at("start", "Write the time as in 2027-03-14T09:00.")


def beginning(series: Series, now: datetime) -> datetime:
    """As with a post, a start that has only just passed means now."""
    first_at = Recurrence.of(series).first_at
    return first_at - SECOND if now - PAST_TOLERANCE <= first_at <= now else now


def with_end(series: Series, after: datetime) -> Series:
    """Raises `Invalid` unless the rule has a date after that time."""
    endless = Recurrence(series.rule, series.start, series.timezone)
    if not (coming := next(endless.after(after), None)):
        raise Invalid.at("rule", "This rule never occurs.")
    last_at = endless.end()
    if last_at and coming > last_at:
        raise Invalid.at("rule", "This rule ends before any date that is still to come.")
    if coming - after > timedelta(days=366 * MAX_YEARS_AHEAD):
        raise Invalid.at("rule", f"Its next date is more than {MAX_YEARS_AHEAD} years away.")
    return replace(series, last_at=last_at)


def require_fit(series: Series, after: datetime) -> None:
    if (size := len(msgspec.json.encode(series.rotation))) > MAX_BYTES:
        message = f"The contents take {size:,} bytes; the limit is {MAX_BYTES:,}."
        raise Invalid.at("rotation", f"{message} Make two series.")
    days: dict[str, deque[datetime]] = {name: deque() for name in _QUOTAS}
    for turn, at in enumerate(islice(Recurrence.of(series).after(after), _DATES_CHECKED)):
        for index, part in enumerate(series.contents_of(turn)):
            name = "replies" if index or part.reply_to_id else "posts"
            day = days[name]
            day.append(at)
            while at - day[0] >= timedelta(days=1):
                day.popleft()
            if len(day) > _QUOTAS[name]:
                message = f"This makes over {_QUOTAS[name]:,} {name} in 24 hours"
                raise Invalid.at("rule", f"{message}, which is Threads' daily quota.")


def recounting(old: Series, new: Series, now: datetime) -> list[str]:
    """A warning, if a new first day lets the series make more posts than its count."""
    if old.state == "draft" or not old.version or not (count := rules.parse(new.rule).count):
        return []
    before, after = Recurrence.of(old), Recurrence.of(new)
    has_begun = min([before.first_at, *(date.made_for for date in old.made)]) <= now
    if not has_begun or after.start.date() <= before.start.date():
        return []
    return [f"The count of {count:,} begins again at the new start, without the earlier dates."]


def warnings(series: Series, now: datetime) -> list[str]:
    dates, found = Recurrence.of(series), []
    rule, start = dates.rule, dates.start
    if rule.frequency == "MONTHLY" and not rule.weekdays and "BYSETPOS" not in rule.by:
        day = min(rule.by.get("BYMONTHDAY", [start.day]))
        if day > 28:
            found.append(f"A month without a day {day} is left out. BYMONTHDAY=-1 is the last day.")
    walls = islice(dates.walls(now.astimezone(dates.zone).replace(tzinfo=None)), 400)
    instants = (wallclock.to_utc(wall, dates.zone) for wall in walls)
    until = min(now + timedelta(days=366), series.last_at or now + timedelta(days=366))
    moved = (it.warning for it in takewhile(lambda it: it.utc <= until, instants) if it.warning)
    return found + list(islice(moved, 1))
