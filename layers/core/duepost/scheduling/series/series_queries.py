"""Shows and lists series, and says who may change one."""

from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import datetime
from itertools import accumulate, islice, takewhile
from typing import NamedTuple

import msgspec
from msgspec.structs import asdict

from duepost import clock, ids
from duepost.access import policy
from duepost.access.policy import Action
from duepost.accounts import account_queries
from duepost.errors import Forbidden, RevisionMismatch
from duepost.model import history
from duepost.model.account import Account
from duepost.model.actor import Actor
from duepost.model.content import Content
from duepost.model.post import Post
from duepost.model.post_view import ContentView
from duepost.model.series import Series
from duepost.scheduling.series import date_posts, planning, transitions
from duepost.scheduling.series.planning import Aligning, Posts
from duepost.scheduling.series.recurrence import SECOND, Recurrence
from duepost.schemas.health import SeriesCounts
from duepost.schemas.series import (
    DateStatus,
    DateView,
    SeriesAction,
    SeriesPage,
    SeriesQuery,
    SeriesStatus,
    SeriesView,
    TurnView,
)
from duepost.store import accounts, posts
from duepost.store import series as series_store
from duepost.timetext import repeats

COMING_SHOWN = 10
_NOT_GOING: tuple[DateStatus, ...] = ("skipped", "draft")
# Lambda's replies hold 6 MB, and escaping can double a JSON body.
_MAX_PAGE_BYTES = 2_000_000
# Each needs the role that the like action on a post needs.
_AS_FOR_A_POST: dict[SeriesAction, Action] = {
    "edit": "edit",
    "approve": "approve",
    "pause": "edit",
    "resume": "edit",
    "end": "cancel",
    "change_date": "edit",
}


class PlannedDate(NamedTuple):
    """A date that has no post yet."""

    scheduled_at: datetime
    series: str
    account: str
    text: str


def authorize(
    series: Series, action: SeriesAction, actor: Actor, revision: int | None = None
) -> None:
    _require_in_reach(series, actor)
    policy.require(actor, _AS_FOR_A_POST[action], series.account, draft=series.state == "draft")
    if _is_anothers(series, actor):
        raise Forbidden("An author changes only their own drafts, and this series is another's.")
    if revision not in (None, series.revision):
        raise RevisionMismatch(series.revision, "series")


def _may(series: Series, action: SeriesAction, actor: Actor) -> bool:
    draft = series.state == "draft"
    is_allowed = policy.allows(actor, _AS_FOR_A_POST[action], series.account, draft=draft)
    return is_allowed and not _is_anothers(series, actor)


def _is_anothers(series: Series, actor: Actor) -> bool:
    return actor.role == "author" and actor.holder != series.holder


def _require_in_reach(series: Series, actor: Actor) -> None:
    """A series beyond the actor's reach is like one that doesn't exist."""
    if not policy.reaches(actor, series.account):
        raise series_store.not_found(series.id)


def id_for_key(idempotency_key: str, account_id: str) -> str:
    return ids.derived(f"series:{idempotency_key}\n{account_id}")


def made_with(idempotency_key: str, account_name: str, actor: Actor) -> SeriesView | None:
    account = account_queries.find(account_name, actor)
    series = series_store.repo.find(id_for_key(idempotency_key, account.id)) if account else None
    return show(series, actor) if series else None


def get(series_id: str, actor: Actor) -> SeriesView:
    series = series_store.repo.get(series_id)
    _require_in_reach(series, actor)
    policy.require(actor, "read", series.account)
    return show(series, actor)


def open_for_editing(series_id: str, actor: Actor) -> SeriesView:
    """Raises what an edit would, so that nobody types one in vain."""
    series = series_store.repo.get(series_id)
    authorize(series, "edit", actor)
    transitions.require(series, "edit")
    return show(series, actor)


def page(query: SeriesQuery, actor: Actor) -> SeriesPage:
    policy.require(actor, "read")
    among = {account_queries.with_posts(query.account, actor).id} if query.account else None
    found = series_store.page(among or actor.accounts, query.cursor, query.limit)
    sizes = accumulate(len(msgspec.json.encode(series)) for series in found.items)
    fitting = found.items[: max(1, sum(size <= _MAX_PAGE_BYTES for size in sizes))]
    is_cut = len(fitting) < len(found.items)
    cursor = series_store.cursor_after(fitting[-1]) if is_cut else found.cursor
    return SeriesPage(_show_all(fitting, actor), cursor)


def needing_a_person(actor: Actor) -> list[SeriesView]:
    """Those that are stuck, and those that wait for approval."""
    policy.require(actor, "read")
    found = series_store.unfinished(actor.accounts)
    return _show_all([it for it in found if it.trouble or it.state == "draft"][:50], actor)


def counts(actor: Actor) -> SeriesCounts:
    policy.require(actor, "read")
    found = Counter(map(_status, series_store.unfinished(actor.accounts)))
    return SeriesCounts(stuck=found["stuck"], waiting=found["draft"])


def planned(
    start: datetime, end: datetime, account_id: str | None, actor: Actor, most: int
) -> list[PlannedDate]:
    """The first `most` from `start` up to `end`, in order."""
    found: list[PlannedDate] = []
    after = max(start - SECOND, clock.now())
    among = {account_id} if account_id else actor.accounts
    for series in series_store.unfinished(among) if after < end else ():
        if series.state == "active":
            coming = planning.unmade(series, Recurrence.of(series), after)
            for date in islice(takewhile(lambda date: date.at < end, coming), most):
                text = series.contents_of(date.turn)[0].text
                found.append(PlannedDate(date.at, series.id, series.account, text))
    return sorted(found)[:most]


def show(series: Series, actor: Actor) -> SeriesView:
    """For a service that has already asked the policy."""
    return _show_all([series], actor)[0]


def show_trial(series: Series, found: Posts, actor: Actor) -> SeriesView:
    """As it would be once its posts agree with it."""
    dates = Recurrence.of(series) if series.state == "active" else None
    series, changed = Aligning(series, dates, "", 1, clock.now(), actor).outcome(found)
    after = {**found, **{post.id: post for post in changed}}
    return _view(series, after, accounts.repo.find(series.account), actor)


def _show_all(found: Sequence[Series], actor: Actor) -> list[SeriesView]:
    now, owners = clock.now(), accounts.by_id(series.account for series in found)
    wanted = [post_id for it in found if it.state == "active" for post_id in it.post_ids]
    made = {post.id: post for post in posts.repo.find_many(wanted) if post.scheduled_at > now}
    return [_view(series, made, owners.get(series.account), actor) for series in found]


def _view(series: Series, made: Posts, account: Account | None, actor: Actor) -> SeriesView:
    dates = tuple(_coming(series, made, clock.now()))
    first, *rotation = map(_turn_view, series.rotation)
    allowed = (it for it, states in transitions.ALLOWED_IN.items() if series.state in states)
    fields = asdict(series) | asdict(first)
    fields |= {
        "username": account.username if account else series.account,
        "status": _status(series),
        "summary": repeats.in_words(series.rule, datetime.fromisoformat(series.start)),
        "rotation": tuple(rotation),
        "next": tuple(date.at for date in dates if date.status not in _NOT_GOING),
        "dates": dates,
        "actions": tuple(action for action in allowed if _may(series, action, actor)),
        "history": history.view(series.history),
    }
    return SeriesView(**{name: fields[name] for name in SeriesView.__struct_fields__})


def _status(series: Series) -> SeriesStatus:
    if series.state != "active":
        return series.state
    return "stuck" if series.trouble else "finished" if series.finished_at else "active"


def _turn_view(contents: Sequence[Content]) -> TurnView:
    first, *replies = msgspec.convert(contents, list[ContentView], from_attributes=True)
    return TurnView(**asdict(first), replies=tuple(replies))


def _date_status(post: Post) -> DateStatus:
    if not date_posts.is_waiting(post):
        return "draft" if post.state == "draft" else "skipped"
    return "changed" if date_posts.is_changed(post) else "scheduled"


def _coming(series: Series, made: Posts, now: datetime) -> Iterator[DateView]:
    if series.state in ("paused", "ended") or series.finished_at:
        return
    count = len(series.rotation)
    unmade = islice(planning.unmade(series, Recurrence.of(series), now), COMING_SHOWN)
    dates = [DateView(date.at, "planned", None, date.turn % count + 1) for date in unmade]
    for date, post_id in zip(series.made, series.post_ids, strict=True):
        post = made.get(post_id)
        if post and post.scheduled_at > now and post.state != "published":
            status = _date_status(post)
            dates.append(DateView(post.scheduled_at, status, post_id, date.turn % count + 1))
    going = 0
    for view in sorted(dates, key=lambda view: view.at):
        if going < COMING_SHOWN:
            going += view.status not in _NOT_GOING
            yield view
