"""What people ask of insights: a post's figures, an account's report, and a refresh."""

from datetime import timedelta
from heapq import nlargest
from itertools import takewhile

from duepost import clock
from duepost.access import policy
from duepost.accounts import account_queries
from duepost.errors import Invalid
from duepost.insights import (
    best_times,
    collecting,
    comparing,
    entries,
    finding,
    ledger,
    obstacles,
    periods,
    summaries,
)
from duepost.insights.periods import Period
from duepost.model.account import Account
from duepost.model.actor import Actor
from duepost.model.collection import Collection
from duepost.model.figures import Entry
from duepost.scheduling import post_queries
from duepost.schemas.insights import (
    AccountReport,
    PartFigures,
    PeriodQuery,
    PostInsights,
    ReadingView,
    ReportQuery,
)
from duepost.store import accounts, figures, posts

# Of a request's 29 seconds, this leaves time for the last calls, their writes and the report.
_REFRESH_TIME = timedelta(seconds=15)
_FIRST_LOOK_TIME = timedelta(seconds=8)
# So many fit in a reply, whatever they hold.
PAGE = 1000
_BEST_POSTS = 5
_FEWEST_FOR_A_TREND = 5


def of_post(post_id: str, actor: Actor) -> PostInsights:
    """It asks nothing of Threads. A post that isn't live has no figures."""
    post = posts.repo.get(post_id)
    post_queries.require_in_reach(post, actor)
    policy.require(actor, "read", post.account)
    collection, entry = figures.collection(post.account), entries.of_post(post)
    if entry:
        stored = figures.entries(post.account, ledger.around(entry.day))
        known = next((it for it in stored if it.threads_id == entry.threads_id), None)
        entry = entries.merged(known, entry)
    return PostInsights(
        post_id=post.id,
        threads_id=post.parts[0].threads_id,
        readings=_readings(entry) if entry else [],
        later_parts=_later_parts(entry) if entry else [],
        collection=obstacles.view(accounts.repo.get(post.account), collection, clock.now()),
        sample=collection.sample,
        **(summaries.aged(entry, entry.latest) if entry else {}),
    )


def _readings(entry: Entry) -> list[ReadingView]:
    return [ReadingView(age=entry.age_of(it), **summaries.aged(entry, it)) for it in entry.readings]


def _later_parts(entry: Entry) -> list[PartFigures]:
    return [
        PartFigures(part=it.number, threads_id=it.threads_id, **summaries.aged(entry, it.latest))
        for it in entry.later_parts
    ]


def report(name: str, query: ReportQuery, actor: Actor, *, most: int = PAGE) -> AccountReport:
    """The first look after connecting collects, so that nobody waits for the keeper."""
    account = account_queries.with_posts(name, actor)
    period = periods.chosen(query, account.timezone, clock.now())
    after = _position_in(query.cursor) if query.cursor else None
    collection = figures.collection(account.id)
    given_at = account.authorized_at or account.connected_at
    if not collection.tried_at or collection.tried_at < given_at:
        collecting.collect(account, clock.now() + _FIRST_LOOK_TIME, period)
        collection = figures.collection(account.id)
    return _report(account, collection, period, after, most)


def refresh(name: str, query: PeriodQuery, actor: Actor) -> AccountReport:
    """What it can't read in time is left to the keeper, or to another refresh."""
    account = account_queries.authorized(name, actor, "refresh_insights")
    period = periods.chosen(query, account.timezone, clock.now())
    collecting.collect(account, clock.now() + _REFRESH_TIME, period)
    return _report(account, figures.collection(account.id), period, None, PAGE)


def _report(
    account: Account,
    collection: Collection,
    period: Period,
    after: tuple[int, str] | None,
    most: int,
) -> AccountReport:
    before, studied = period.before, Period.last(best_times.DAYS, period.until, period.zone)
    known = figures.entries(account.id, {*period.utc_days, *before.utc_days, *studied.utc_days})
    known = finding.with_latest(known, collection)
    own = sorted((it for it in known if period.holds(it.published_at)), key=_position, reverse=True)
    counts, profile_views = figures.audience(account.id, period.utc_days)
    followers = {period.day_of(count.at): count.followers for count in counts}
    days = summaries.days(own, period, followers, profile_views)
    basis = comparing.basis_for(own)
    typical = comparing.typical(own, basis)
    earlier = comparing.typical([it for it in known if before.holds(it.published_at)], basis)
    has_trend = basis == "day" and min(typical.compared, earlier.compared) >= _FEWEST_FOR_A_TREND
    left = [entry for entry in own if not after or _position(entry) < after]
    listed = left[:most]
    return AccountReport(
        account=account.id,
        username=account.username,
        timezone=period.zone.key,
        since=period.since,
        until=period.until,
        sample=collection.sample,
        collection=obstacles.view(account, collection, clock.now()),
        totals=summaries.totals(own, days, followers),
        delivery=summaries.delivery(own, _failed(account, period)),
        basis=basis,
        typical=typical,
        typical_before=earlier if has_trend else None,
        days=days,
        kinds=summaries.groups(((it.kind, it) for it in own), basis),
        labels=summaries.groups(((label, it) for it in own for label in it.labels), basis),
        best_posts=list(map(summaries.post, nlargest(_BEST_POSTS, filter(_views, own), _views))),
        best_times=best_times.find(known, studied),
        posts=list(map(summaries.post, listed)),
        cursor="{}.{}".format(*_position(listed[-1])) if len(listed) < len(left) else None,
    )


def _failed(account: Account, period: Period) -> int:
    times = posts.times_after(account.id, "failed", period.start)
    return sum(1 for _ in takewhile(lambda row: row[0] < period.end, times))


def _views(entry: Entry) -> int:
    return (entry.latest.views or 0) if entry.latest else 0


def _position(entry: Entry) -> tuple[int, str]:
    return int(entry.published_at.timestamp()), entry.threads_id


def _position_in(cursor: str) -> tuple[int, str]:
    seconds, _, threads_id = cursor.partition(".")
    if not (seconds.isdecimal() and threads_id):
        raise Invalid.at("cursor", "This is not a cursor from an earlier page.")
    return int(seconds), threads_id
