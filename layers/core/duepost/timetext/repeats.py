"""The plain choices for repeating a post, as rules; and a rule in plain words."""

import calendar
from datetime import date, datetime

from duepost.errors import Invalid
from duepost.timetext import rules
from duepost.timetext.rules import WEEKDAYS, Rule

# The first date says which weekday, or which day of the month.
CHOICES = {
    "daily": "Every day",
    "weekdays": "Monday to Friday",
    "weekly": "Every week",
    "fortnightly": "Every two weeks",
    "monthly": "Every month, on the same date",
    "monthly-weekday": "Every month, on the same weekday",
    "monthly-last": "Every month, on the last such weekday",
    "yearly": "Every year",
}
_UNITS = ("second", "minute", "hour", "day", "week", "month", "year")
_PLACES = {1: "first", 2: "second", 3: "third", 4: "fourth", 5: "fifth", -1: "last"}


def rule_for(choice: str, first: date) -> str:
    day, week = WEEKDAYS[first.weekday()], (first.day + 6) // 7
    # RFC 5545 leaves out a month that lacks the day. People mean its last day.
    late_days = ",".join(map(str, range(28, first.day + 1)))
    or_last = f";BYMONTHDAY={late_days};BYSETPOS=-1" if first.day > 28 else ""
    known = {
        "daily": "FREQ=DAILY",
        "weekdays": "FREQ=WEEKLY;BYDAY=MO,TU,WE,TH,FR",
        "weekly": "FREQ=WEEKLY",
        "fortnightly": "FREQ=WEEKLY;INTERVAL=2",
        "monthly": f"FREQ=MONTHLY{or_last}",
        "monthly-weekday": f"FREQ=MONTHLY;BYDAY={week if week < 5 else -1}{day}",
        "monthly-last": f"FREQ=MONTHLY;BYDAY=-1{day}",
        "yearly": "FREQ=YEARLY" + (f";BYMONTH=2{or_last}" if f"{first:%m%d}" == "0229" else ""),
    }
    if choice not in known:
        raise Invalid.at("rule", "Choose how often it repeats.")
    return known[choice]


def without_end(rule: str) -> str:
    parts = rules.tidy(rule).split(";")
    return ";".join(part for part in parts if not part.startswith(("COUNT=", "UNTIL=")))


def with_end(rule: str, until: date | None, count: int | None) -> str:
    """With neither, the rule keeps the end that it has."""
    if until and count is not None:
        raise Invalid.at("rule", "Give either a last day or a count, not both.")
    if until:
        return f"{without_end(rule)};UNTIL={until.isoformat().replace('-', '')}"
    return rule if count is None else f"{without_end(rule)};COUNT={count}"


def choice_of(rule: str, first: date) -> str | None:
    return next((it for it in CHOICES if rule_for(it, first) == without_end(rule)), None)


def in_words(text: str, start: datetime) -> str:
    """A rule that has no short wording is quoted."""
    rule = rules.parse(text)
    unit = _UNITS[rules.FREQUENCIES.index(rule.frequency)]
    every = f"Every {unit}" if rule.interval == 1 else f"Every {rule.interval} {unit}s"
    if (days := _days(rule, start)) is None:
        return f"By the rule {text}"
    words = every + days
    if unit not in _UNITS[:3]:
        words += f" at {start:%H:%M:%S}" if start.second else f" at {start:%H:%M}"
    if rule.until:
        return f"{words}, until {rule.until.day} {rule.until:%B %Y}"
    return words + {None: "", 1: ", once"}.get(rule.count, f", {rule.count} times")


def _days(rule: Rule, start: datetime) -> str | None:
    late = {"BYMONTHDAY": tuple(range(28, start.day + 1)), "BYSETPOS": (-1,)}
    if rule.frequency == "MONTHLY" and rule.by == late and not rule.weekdays:
        return f" on day {start.day}, or the last day of a shorter month,"
    if rule.by or any(place and place not in _PLACES for _, place in rule.weekdays):
        return None
    if rule.weekdays == tuple((day, 0) for day in range(5)):
        return " from Monday to Friday"
    names = [
        (f"the {_PLACES[place]} " if place else "") + calendar.day_name[day]
        for day, place in rule.weekdays
    ]
    if names:
        return " on " + " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
    return {
        "WEEKLY": f" on {start:%A}",
        "MONTHLY": f" on day {start.day}",
        "YEARLY": f" on {start.day} {start:%B}",
    }.get(rule.frequency, "")
