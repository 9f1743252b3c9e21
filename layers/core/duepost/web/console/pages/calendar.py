"""The calendar: a week, a month or an agenda of posts and free slots, in the viewer's zone."""

from dataclasses import dataclass, field
from datetime import date, timedelta
from typing import Literal, NamedTuple

from flask import g, request
from flask.typing import ResponseReturnValue
from msgspec import Struct

from duepost.decoding import decode
from duepost.model.post_view import PostView
from duepost.scheduling import calendar
from duepost.scheduling.calendar import FreeSlot
from duepost.scheduling.series.series_queries import PlannedDate
from duepost.web.console import times
from duepost.web.console.site import page, render

AGENDA_DAYS = 14

CalendarView = Literal["week", "month", "agenda"]
# Lambda's replies hold 6 MB, and each post of an agenda has a form.
MOST_POSTS: dict[CalendarView, int] = {"week": 2000, "month": 2000, "agenda": 500}


class CalendarQuery(Struct):
    view: CalendarView = "week"
    date: str | None = None
    account: str | None = None
    cursor: str | None = None


class Period(NamedTuple):
    title: str
    first: date
    days: int
    before: date
    after: date


@dataclass
class Day:
    date: date
    # False where the posts of this day lie partly on another page.
    is_whole: bool
    posts: list[PostView] = field(default_factory=list)
    planned: list[PlannedDate] = field(default_factory=list)
    slots: list[FreeSlot] = field(default_factory=list)


@page("GET", "/calendar", "read")
def show_calendar() -> ResponseReturnValue:
    query = decode({name: value for name, value in request.args.items() if value}, CalendarQuery)
    chosen = times.typed_day(query.date) if query.date else times.today()
    period = _period(query.view, chosen)
    dates = [period.first + timedelta(offset) for offset in range(period.days)]
    start, end = times.start_of(dates[0]), times.start_of(dates[-1] + timedelta(1))
    found = calendar.read(
        start, end, g.actor, account=query.account, cursor=query.cursor, most=MOST_POSTS[query.view]
    )
    start, end = found.start, found.end
    days = {
        day: Day(day, start <= times.start_of(day) and times.start_of(day + timedelta(1)) <= end)
        for day in dates
    }
    for post in found.posts.items:
        days[times.local(post.scheduled_at).date()].posts.append(post)
    for each in found.planned:
        days[times.local(each.scheduled_at).date()].planned.append(each)
    for slot in found.free_slots:
        days[times.local(slot.scheduled_at).date()].slots.append(slot)
    return render(
        "calendar.html",
        query=query,
        chosen=chosen,
        period=period,
        days=list(days.values()),
        found=found.posts,
        accounts=found.accounts,
        owners={account.id: account for account in found.accounts},
    )


def _period(view: CalendarView, day: date) -> Period:
    if view == "month":
        first = day.replace(day=1)
        following = (first + timedelta(31)).replace(day=1)
        monday = first - timedelta(first.weekday())
        count = (following - monday).days
        return Period(f"{day:%B %Y}", monday, count + -count % 7, first - timedelta(1), following)
    first, count = (day - timedelta(day.weekday()), 7) if view == "week" else (day, AGENDA_DAYS)
    last = first + timedelta(count - 1)
    opening = str(first.day) if first.month == last.month else f"{first.day} {first:%B}"
    title = f"{opening} \N{EN DASH} {last.day} {last:%B %Y}"
    return Period(title, first, count, first - timedelta(count), first + timedelta(count))
