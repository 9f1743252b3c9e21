"""The parts of a report, from entries. Pure."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from datetime import date, timedelta
from typing import Any

from msgspec.structs import asdict

from duepost.insights import comparing
from duepost.insights.periods import Period
from duepost.model.figures import METRICS, Entry, Reading
from duepost.model.folding import fold
from duepost.schemas.insights import Basis, Day, DeliverySummary, Group, ReportedPost, Totals

ON_TIME_SECONDS = 60
_MOST_GROUPS = 50


def aged(entry: Entry, reading: Reading | None) -> dict[str, Any]:
    """The fields of `AgedFigures`."""
    if not reading:
        return {}
    age = max(0, int((reading.at - entry.published_at).total_seconds()))
    figures: dict[str, Any] = {name: getattr(reading, name) for name in METRICS}
    return figures | {"read_at": reading.at, "age_seconds": age}


def post(entry: Entry) -> ReportedPost:
    at_day, delivery = entry.at_age("day"), entry.delivery
    return ReportedPost(
        threads_id=entry.threads_id,
        post_id=entry.post_id,
        published_at=entry.published_at,
        kind=entry.kind,
        excerpt=entry.excerpt,
        labels=entry.labels,
        permalink=entry.permalink,
        deleted=entry.deleted,
        views_at_one_day=at_day.views if at_day else None,
        late_seconds=delivery.late_seconds if delivery else None,
        on_time=delivery.late_seconds <= ON_TIME_SECONDS if delivery else None,
        rescued=delivery.rescued if delivery else None,
        **aged(entry, entry.latest),
    )


def days(
    entries: Sequence[Entry],
    period: Period,
    followers: Mapping[date, int],
    profile_views: Mapping[date, int],
) -> list[Day]:
    views: dict[date, list[int | None]] = defaultdict(list)
    for entry in entries:
        views[period.day_of(entry.published_at)].append(
            entry.latest.views if entry.latest else None
        )
    return [
        Day(
            day=day,
            posts=len(views[day]),
            views=_sum(views[day]),
            profile_views=profile_views.get(day),
            followers=followers.get(day),
        )
        for day in period.days
    ]


def totals(entries: Sequence[Entry], days: Sequence[Day], followers: Mapping[date, int]) -> Totals:
    readings = [entry.latest for entry in entries if entry.latest]
    rows = [[getattr(reading, name) for name in METRICS] for reading in readings]
    whole = [row for row in rows if None not in row]
    views = sum(row[0] for row in whole)
    # From the eve of the period, so that the changes of two months add up.
    span = (days[0].day - timedelta(1), *(each.day for each in days))
    counted = [day for day in span if day in followers]
    has_change = len(counted) > 1
    sums: dict[str, Any] = {name: _sum(getattr(it, name) for it in readings) for name in METRICS}
    return Totals(
        posts=len(entries),
        posts_with_figures=len(readings),
        engagement_rate=round(sum(sum(row[1:]) for row in whole) / views, 4) if views else None,
        profile_views=_sum(each.profile_views for each in days),
        followers=followers[counted[-1]] if counted else None,
        follower_change=followers[counted[-1]] - followers[counted[0]] if has_change else None,
        followers_since=counted[0] if has_change else None,
        **sums,
    )


def delivery(entries: Sequence[Entry], failed: int) -> DeliverySummary:
    own = [entry.delivery for entry in entries if entry.delivery]
    return DeliverySummary(
        published=len(own),
        on_time=sum(each.late_seconds <= ON_TIME_SECONDS for each in own),
        rescued=sum(each.rescued for each in own),
        failed=failed,
    )


def groups(named: Iterable[tuple[str, Entry]], basis: Basis) -> list[Group]:
    """The largest groups, the best first. Names that differ only in case or accents are one."""
    spellings: dict[str, str] = {}
    members: dict[str, list[Entry]] = defaultdict(list)
    for name, entry in named:
        members[spellings.setdefault(fold(name), name)].append(entry)
    largest = sorted(members, key=lambda name: (-len(members[name]), name))[:_MOST_GROUPS]
    found = [Group(name=it, **asdict(comparing.typical(members[it], basis))) for it in largest]
    return sorted(found, key=lambda group: -(group.median_views or 0))


def _sum(figures: Iterable[int | None]) -> int | None:
    known = [figure for figure in figures if figure is not None]
    return sum(known) if known else None
