"""Reads the text of an RFC 5545 recurrence rule, and refuses whatever that standard forbids."""

import re
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime

from duepost.errors import Invalid

FREQUENCIES = ("SECONDLY", "MINUTELY", "HOURLY", "DAILY", "WEEKLY", "MONTHLY", "YEARLY")
WEEKDAYS = ("MO", "TU", "WE", "TH", "FR", "SA", "SU")
MAX_COUNT = 10_000
# No date lies beyond these years, which bounds the search for one that never comes.
YEARS = range(1971, 2150)

# The least and the greatest value. Where the least is negative, 0 is not allowed.
_RANGES = {
    "BYSECOND": (0, 59),
    "BYMINUTE": (0, 59),
    "BYHOUR": (0, 23),
    "BYMONTHDAY": (-31, 31),
    "BYYEARDAY": (-366, 366),
    "BYWEEKNO": (-53, 53),
    "BYMONTH": (1, 12),
    "BYSETPOS": (-366, 366),
    "INTERVAL": (1, 1_000_000),
    "COUNT": (1, MAX_COUNT),
}
_NOT_WITH = {
    "BYMONTHDAY": ("WEEKLY",),
    "BYYEARDAY": ("DAILY", "WEEKLY", "MONTHLY"),
    "BYWEEKNO": FREQUENCIES[:-1],
}
_EXAMPLE = "as in FREQ=WEEKLY;BYDAY=MO"


@dataclass(frozen=True)
class Rule:
    frequency: str
    interval: int = 1
    count: int | None = None
    # Without a zone, it is a wall-clock time.
    until: datetime | None = None
    week_start: int = 0
    # Each weekday counts from Monday, and comes with its place in the month or year, or with 0.
    weekdays: tuple[tuple[int, int], ...] = ()
    # The other parts that begin with BY.
    by: dict[str, tuple[int, ...]] = field(default_factory=dict)


def tidy(text: str) -> str:
    return text.strip().upper().removeprefix("RRULE:").rstrip(";")


def parse(text: str) -> Rule:
    parts = _parts(tidy(text))
    frequency = parts.pop("FREQ", None)
    if frequency not in FREQUENCIES:
        raise _bad(f"Give a FREQ, which is one of {', '.join(FREQUENCIES)}, {_EXAMPLE}.")
    if "COUNT" in parts and "UNTIL" in parts:
        raise _bad("Give either COUNT or UNTIL, not both.")
    for name, frequencies in _NOT_WITH.items():
        if name in parts and frequency in frequencies:
            raise _bad(f"{name} can't go with FREQ={frequency}.")
    if (week_start := parts.get("WKST", "MO")) not in WEEKDAYS:
        raise _bad(f"WKST is one of {', '.join(WEEKDAYS)}.")
    numbers = {name: _numbers(name, parts[name]) for name in _RANGES if name in parts}
    days = parts["BYDAY"].split(",") if "BYDAY" in parts else []
    return Rule(
        frequency,
        interval=numbers.pop("INTERVAL", (1,))[0],
        count=numbers.pop("COUNT", (None,))[0],
        until=_until(parts["UNTIL"]) if "UNTIL" in parts else None,
        week_start=WEEKDAYS.index(week_start),
        weekdays=tuple(sorted({_weekday(day, frequency, parts) for day in days})),
        by=numbers,
    )


def _parts(text: str) -> dict[str, str]:
    if "DTSTART" in text or len(text.split()) > 1:
        raise _bad(f"Give one RRULE without spaces, {_EXAMPLE}. The start is a field of its own.")
    parts: dict[str, str] = {}
    for part in text.split(";") if text else ():
        name, _, value = part.partition("=")
        if name not in (*_RANGES, "FREQ", "UNTIL", "WKST", "BYDAY"):
            raise _bad(f"{name[:30]!r} is no part of an RFC 5545 rule. Write it {_EXAMPLE}.")
        if name in parts:
            raise _bad(f"{name} is given twice.")
        parts[name] = value
    return parts


def _numbers(name: str, text: str) -> tuple[int, ...]:
    (least, most), is_list = _RANGES[name], name.startswith("BY")
    values = text.split(",") if is_list else [text]
    if all(re.fullmatch(r"[+-]?[0-9]{1,9}", value) for value in values):
        numbers = sorted(set(map(int, values)))
        if least <= numbers[0] and numbers[-1] <= most and not (least < 0 and 0 in numbers):
            return tuple(numbers)
    noun, but = "numbers" if is_list else "a number", ", but not 0" if least < 0 else ""
    raise _bad(f"{name} takes {noun} from {least} to {most:,}{but}.")


def _weekday(text: str, frequency: str, parts: dict[str, str]) -> tuple[int, int]:
    found = re.fullmatch(rf"([+-]?[0-9]{{1,2}})?({'|'.join(WEEKDAYS)})", text)
    if not found:
        raise _bad("BYDAY takes days such as MO,WE, or 1FR for the first Friday.")
    if found[1]:
        if frequency not in ("MONTHLY", "YEARLY") or "BYWEEKNO" in parts:
            raise _bad(f"{text} needs FREQ=MONTHLY, or FREQ=YEARLY without BYWEEKNO.")
        span, most = ("month", 5) if frequency == "MONTHLY" or "BYMONTH" in parts else ("year", 53)
        if not 1 <= abs(int(found[1])) <= most:
            raise _bad(f"{text} never occurs: a {span} has from 1 to {most} of each weekday.")
    return WEEKDAYS.index(found[2]), int(found[1] or 0)


def _until(text: str) -> datetime:
    """A day alone includes all of that day."""
    if found := re.fullmatch(r"([0-9]{8})(?:T([0-9]{6})(Z)?)?", text):
        with suppress(ValueError):
            until = datetime.fromisoformat(f"{found[1]}T{found[2] or 235959}")
            if until.year not in YEARS:
                until = until.replace(min(max(until.year, YEARS[0]), YEARS.stop), 1, 1)
            return until.replace(tzinfo=UTC if found[3] else None)
    raise _bad("Write UNTIL as 20271231, as 20271231T090000 or, in UTC, as 20271231T090000Z.")


def _bad(message: str) -> Invalid:
    return Invalid.at("rule", message)
