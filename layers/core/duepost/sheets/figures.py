"""Writes a report's posts as CSV. A figure that is not known is an empty cell."""

import csv
import io

from duepost import wallclock
from duepost.model.figures import METRICS
from duepost.schemas.insights import AccountReport, ReportedPost
from duepost.sheets import escaping


def to_csv(report: AccountReport) -> bytes:
    file = io.StringIO()
    writer = csv.DictWriter(file, _COLUMNS)
    writer.writeheader()
    for post in reversed(report.posts):
        writer.writerow({name: _cell(value) for name, value in _row(post, report).items()})
    # Without a byte-order mark, Excel misreads UTF-8.
    return file.getvalue().encode("utf-8-sig")


_OWN_FIELDS = (
    "kind",
    *METRICS,
    "views_at_one_day",
    "on_time",
    "late_seconds",
    "rescued",
    "deleted",
)
_COLUMNS = (
    *("published_at", "timezone", "link", "text", "labels"),
    *_OWN_FIELDS,
    *("read_at", "age_hours", "threads_id", "post_id", "sample"),
)


def _row(post: ReportedPost, report: AccountReport) -> dict[str, object]:
    zone = wallclock.zone(report.timezone)
    return {name: getattr(post, name) for name in (*_OWN_FIELDS, "threads_id", "post_id")} | {
        "published_at": f"{post.published_at.astimezone(zone):%Y-%m-%d %H:%M:%S}",
        "timezone": report.timezone,
        "link": post.permalink,
        "text": post.excerpt,
        "labels": ", ".join(post.labels),
        "read_at": post.read_at and f"{post.read_at.astimezone(zone):%Y-%m-%d %H:%M:%S}",
        "age_hours": None if post.age_seconds is None else round(post.age_seconds / 3600, 1),
        "sample": report.sample,
    }


def _cell(value: object) -> object:
    if isinstance(value, bool):
        return str(value).upper()
    return escaping.escape(value) if isinstance(value, str) else value
