"""How figures are written, for the console, the report's page and the CLI alike."""

from datetime import date, timedelta

from duepost.schemas.insights import AccountReport, Basis, DeliverySummary
from duepost.timetext import weekdays

UNKNOWN = "\N{EN DASH}"
SAMPLE = "These are sample figures, made up for the demo."
BASES: dict[Basis, str] = {"day": "after one day", "settled": "after a week or more"}
_DAY_GROUPS = {"daily": "Every day", "weekdays": "Weekdays", "weekends": "Weekends"}


def number(figure: float | None) -> str:
    return UNKNOWN if figure is None else f"{figure:,.0f}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def day(when: date) -> str:
    return f"{when.day} {when:%b}"


def period(report: AccountReport) -> str:
    since, until = report.since, report.until
    if since == until.replace(day=1) and (until + timedelta(1)).day == 1:
        return f"{since:%B %Y}"
    year = "" if since.year == until.year else f" {since.year}"
    return f"{day(since)}{year} to {day(until)} {until.year}"


def age(seconds: int) -> str:
    if seconds < 60:
        return counted(seconds, "second")
    if seconds < 3600:
        return counted(seconds // 60, "minute")
    if seconds < 2 * 86400:
        return counted(seconds // 3600, "hour")
    return counted(seconds // 86400, "day")


def slot(rule: str) -> str:
    days, at = rule.split()
    *others, last = (
        _DAY_GROUPS.get(each) or f"{weekdays.NAMES[weekdays.parse(each)].title()}s"
        for each in days.split(",")
    )
    return f"{', '.join(others)} and {last} at {at}" if others else f"{last} at {at}"


def lift(times: float) -> str:
    return f"{times:.1f}\N{MULTIPLICATION SIGN}"


def trend(report: AccountReport) -> str | None:
    now, before = report.typical.median_views, report.typical_before
    if now is None or not before or not before.median_views:
        return None
    return f"{now / before.median_views - 1:+.0%} on the {counted(len(report.days), 'day')} before"


def delivery(it: DeliverySummary) -> str:
    if not it.published and not it.failed:
        return "duepost published no posts in this period."
    sentences = (
        f"{it.on_time:,} of {counted(it.published, 'published post')} went out on time.",
        f"duepost rescued {it.rescued:,} after an error or an outage."
        if it.rescued
        else "duepost had to rescue none.",
        f"{it.failed:,} failed." if it.failed else "",
    )
    return " ".join(filter(None, sentences))
