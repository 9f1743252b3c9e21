"""An account's weekly slots: how they are written, and the moments that they stand for."""

from collections.abc import Iterable, Iterator
from datetime import datetime, time, timedelta
from itertools import count

from duepost import wallclock
from duepost.errors import Invalid
from duepost.model.account import Account
from duepost.schemas.accounts import MAX_SLOTS
from duepost.timetext import time_of_day, weekdays
from duepost.timetext.errors import BadTime
from duepost.wallclock import Instant

_ADVICE = 'Write days and then 24-hour times, as in "mon-fri 09:00" or "sat,sun 10:00 18:30".'


def parse(rules: Iterable[str]) -> tuple[str, ...]:
    """Spells rules out as single slots, such as "mon 09:00", in the order of the week."""
    found = sorted({slot for rule in rules for slot in _slots_of(rule)})
    if len(found) > MAX_SLOTS:
        raise Invalid.at("slots", f"These are {len(found)} slots a week; the limit is {MAX_SLOTS}.")
    return tuple(f"{weekdays.SHORT_NAMES[day]} {at:%H:%M}" for day, at in found)


def _slots_of(rule: str) -> set[tuple[int, time]]:
    unreadable = Invalid.at("slots", f"{rule[:60]!r} can't be read. {_ADVICE}")
    days: set[int] = set()
    times: set[time] = set()
    for word in rule.replace(",", " ").split():
        if (at := time_of_day.parse_24_hour(word)) is not None:
            times.add(at)
        elif times:
            raise unreadable
        else:
            try:
                days |= weekdays.parse_range(word)
            except BadTime:
                raise unreadable from None
    if not (days and times):
        raise unreadable
    return {(day, at) for day in days for at in times}


def moments(account: Account, start: datetime, end: datetime) -> Iterator[Instant]:
    """The slots from `start` up to but not including `end`, in order, each moment once."""
    if not (account.timezone and account.slots):
        return
    zone = wallclock.zone(account.timezone)
    times_by_weekday = [
        [time.fromisoformat(slot[4:]) for slot in account.slots if slot[:3] == day]
        for day in weekdays.SHORT_NAMES
    ]
    # A slot that the clocks skip can move into the next day.
    first, last = start.astimezone(zone).date() - timedelta(1), end.astimezone(zone).date()
    past_midnight: list[Instant] = []
    for offset in count():
        if (day := first + timedelta(offset)) > last:
            return
        times = times_by_weekday[day.weekday()]
        found = [wallclock.to_utc(datetime.combine(day, at), zone) for at in times]
        midnight = wallclock.to_utc(datetime.combine(day + timedelta(1), time()), zone).utc
        # Where a moved slot meets a real one, the real one comes later and replaces it.
        unique = sorted({each.utc: each for each in (*past_midnight, *found)}.values())
        past_midnight = [each for each in unique if each.utc >= midnight]
        yield from (each for each in unique if start <= each.utc < min(end, midnight))


def slot_at(account: Account, moment: datetime) -> Instant | None:
    return next(moments(account, moment, moment + timedelta(microseconds=1)), None)
