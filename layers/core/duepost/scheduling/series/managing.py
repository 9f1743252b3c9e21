"""Starts, edits, approves, pauses, resumes and ends a series, and gives one date its post.

A change that takes a `revision` is made only to that revision of the series.
"""

from collections.abc import Callable
from contextlib import suppress
from datetime import UTC
from itertools import chain, islice
from typing import Any

import msgspec
from msgspec.structs import replace

from duepost import aws, clock, ids, settings
from duepost.access import policy
from duepost.accounts import account_queries
from duepost.decoding import decode
from duepost.errors import Conflict, Invalid, Unavailable
from duepost.model import actions, allowed_actions, labels, warnings
from duepost.model.account import Account
from duepost.model.actor import Actor
from duepost.model.post import Post
from duepost.model.post_view import PostView
from duepost.model.series import Series
from duepost.scheduling import creating, idempotency, post_queries
from duepost.scheduling.series import (
    checking,
    contents,
    planning,
    series_queries,
    topping_up,
    transitions,
)
from duepost.scheduling.series.planning import Posts
from duepost.scheduling.series.recurrence import Recurrence
from duepost.scheduling.series.series_queries import authorize, show
from duepost.schemas.series import (
    DateRequest,
    NewSeries,
    SeriesAction,
    SeriesBody,
    SeriesView,
    Turn,
)
from duepost.store import accounts, posts
from duepost.store import series as series_store
from duepost.telemetry import log

# How far among the coming dates one can be given its post ahead of time.
_DATES_IN_REACH = 2000
# Room that such posts leave, for the dates that come first.
_ROOM_KEPT = 4
_MOST_REMEMBERED = 500


def create(
    data: Any, actor: Actor, *, idempotency_key: str | None = None, dry_run: bool = False
) -> SeriesView:
    """`data` is a `NewSeries` as plain data. An idempotency key holds for its account."""
    request = decode(data, NewSeries)
    policy.require(actor, "create", draft=request.draft)
    named = account_queries.find(request.account, actor)
    series_id, digest = ids.new(), None
    # This comes before validation: by now the dates of a repeated request may have passed.
    if idempotency_key and named:
        series_id = series_queries.id_for_key(idempotency_key, named.id)
        digest = ids.derived(msgspec.json.encode(replace(request, account=named.id)))
        if earlier := series_store.repo.find(series_id):
            return _repeated(earlier, request, actor, dry_run=dry_run)
    account = creating.connected_account(request.account, actor)
    now = clock.now()
    blank = Series(
        id=series_id,
        account=account.id,
        state="draft" if request.draft else "active",
        holder=actor.holder,
        created_at=now,
        start="",
        timezone="",
        rule="",
        rotation=(),
        begins_after=now,
        made_until=now,
        request_digest=digest,
    ).noting(now, "drafted" if request.draft else "started", actor)
    series = _filled(blank, request, account, actor, dry_run=dry_run)
    if dry_run:
        return show(series, actor)
    stored = topping_up.store(series, lambda new, _: new, actor)
    if not (stored := stored or series_store.repo.find(series_id)):
        raise Unavailable("The series could not be stored. Try again.")
    log.info("series started", series=series_id, account=account.id, by=actor.label)
    return _repeated(stored, request, actor) if digest else show(stored, actor)


def _repeated(
    earlier: Series, request: NewSeries, actor: Actor, *, dry_run: bool = False
) -> SeriesView:
    body = msgspec.json.encode(replace(request, account=earlier.account))
    given = (part for turn in (request, *request.rotation) for part in (turn, *turn.replies))
    files = idempotency.uploads_in(given), idempotency.uploads_in(chain(*earlier.rotation))
    if not idempotency.has_digest(earlier.request_digest, {body}, *files, dry_run=dry_run):
        message = f"This Idempotency-Key was used for the series {earlier.id} with another body."
        raise Conflict(message, "idempotency-key-reused")
    return show(earlier, actor)


def _filled(
    old: Series, body: SeriesBody, account: Account, actor: Actor, *, dry_run: bool
) -> Series:
    """The series with the request's fields. What stays as it is isn't judged again."""
    now, zone = clock.now(), body.timezone or account.timezone
    start, zone, rule = checking.timing(body.start, zone, body.rule)
    series = replace(old, start=start, timezone=zone, rule=rule)
    if not old.version:
        begin = checking.beginning(series, now)
        series = checking.with_end(replace(series, begins_after=begin, made_until=begin), begin)
    elif series != old:
        series = checking.with_end(series, now)
    before = list(chain.from_iterable(old.rotation))
    unchanged = {_as_turn(contents.as_fields(parts)): parts for parts in old.rotation}
    unchanged.pop(None, None)
    rotation = tuple(
        unchanged.get(_as_turn(turn)) or contents.checked(turn, index, account.id, actor, before)
        for index, turn in enumerate((body, *body.rotation))
    )
    series = replace(
        series,
        rotation=rotation,
        on_break=body.on_break or account.on_break,
        labels=labels.tidy(body.labels),
    )
    checking.require_fit(series, now)
    if rotation != old.rotation or old.finished_at:
        contents.retain_uploads(series, dry_run=dry_run)
    found = chain.from_iterable(warnings.about(parts, now, account.scopes) for parts in rotation)
    of_dates = checking.recounting(old, series, now) + checking.warnings(series, now)
    said = dict.fromkeys([*of_dates, *found])
    return replace(series, warnings=tuple(said)[:10])


def _as_turn(given: object) -> Turn | None:
    """None for stored content that is beyond a limit that has been tightened since."""
    try:
        return msgspec.convert(given, Turn, from_attributes=True)
    except msgspec.ValidationError:
        return None


def edit(
    series_id: str, patch: Any, actor: Actor, revision: int | None = None, *, dry_run: bool = False
) -> SeriesView:
    """`patch` holds the fields of `SeriesBody` to replace. Null clears one."""
    if not isinstance(patch, dict):
        raise Invalid.at("body", "Give an object with the fields to change.")

    def edited(series: Series, found: Posts) -> Series:
        transitions.require(series, "edit")
        account = accounts.repo.get(series.account)
        new = _filled(series, _patched(series, patch), account, actor, dry_run=dry_run)
        return transitions.edit(series, new, found, clock.now(), actor)

    if not dry_run:
        return _change(series_id, "edit", actor, revision, edited)
    series = series_store.repo.get(series_id)
    authorize(series, "edit", actor, revision)
    series, found = topping_up.with_posts(series)
    return series_queries.show_trial(edited(series, found), found, actor)


def _patched(series: Series, patch: dict[str, Any]) -> SeriesBody:
    first, *others = map(contents.as_fields, series.rotation)
    kept = {it: getattr(series, it) for it in ("start", "timezone", "rule", "on_break", "labels")}
    fields = ({} if patch.get("from_post") else first) | kept | {"rotation": others} | patch
    known = SeriesBody.__struct_fields__
    given = {name: it for name, it in fields.items() if it is not None or name not in known}
    return decode(given, SeriesBody)


def approve(series_id: str, actor: Actor, revision: int | None = None) -> SeriesView:
    return _turn(series_id, "approve", actor, revision, transitions.approve)


def pause(series_id: str, actor: Actor, revision: int | None = None) -> SeriesView:
    return _turn(series_id, "pause", actor, revision, transitions.pause)


def resume(series_id: str, actor: Actor, revision: int | None = None) -> SeriesView:
    def resumed(series: Series, _: Posts) -> Series:
        return transitions.resume(series, clock.now(), actor, settings.rules().max_lateness)

    return _change(series_id, "resume", actor, revision, resumed)


def end(series_id: str, actor: Actor, revision: int | None = None) -> SeriesView:
    return _turn(series_id, "end", actor, revision, Series.ended)


def _turn(
    series_id: str,
    action: SeriesAction,
    actor: Actor,
    revision: int | None,
    transition: Callable[..., Series],
) -> SeriesView:
    return _change(
        series_id, action, actor, revision, lambda it, _: transition(it, clock.now(), actor)
    )


def _change(
    series_id: str,
    action: SeriesAction,
    actor: Actor,
    revision: int | None,
    decide: topping_up.Decide,
) -> SeriesView:
    def authorized(series: Series, found: Posts) -> Series:
        authorize(series, action, actor, revision)
        if action in ("approve", "resume"):
            allowed_actions.require_account(accounts.repo.get(series.account))
        return decide(series, found)

    stored = topping_up.change(series_id, authorized, actor)
    log.info(f"series {action}", series=series_id, by=actor.label)
    return show(topping_up.top_up_if_due(stored), actor)


def post_for(series_id: str, request: DateRequest, actor: Actor) -> PostView:
    """The post of a coming date, which is made now if it has none. Then it is changed as any is."""
    at, post_id = request.at, ""

    def with_date(series: Series, found: Posts) -> Series:
        nonlocal post_id
        authorize(series, "change_date", actor)
        transitions.require(series, "change_date")
        by_time = {it.scheduled_at: it.id for it in found.values() if it.state == "pending"}
        by_date = {date.at: series.post_id(date.made_for) for date in series.made}
        if post_id := (by_date | by_time).get(at, ""):
            return series
        dates, now = Recurrence.of(series), clock.now()
        coming = planning.unmade(series, dates, now)
        date = next((it for it in islice(coming, _DATES_IN_REACH) if it.at >= at), None)
        if not date or date.at != at:
            nearest = f" The next is {date.at.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}." if date else ""
            raise Invalid.at("at", f"This is not one of the series' coming dates.{nearest}")
        is_full = planning.room(series, dates, found, now) <= _ROOM_KEPT and not request.skip
        if is_full or len(series.made) >= _MOST_REMEMBERED:
            raise Conflict("This series has as many posts ahead as it can. Wait for some to go.")
        post_id = series.post_id(date.made_for)
        return replace(series, made=(*series.made, date))

    def skipped(found: Posts) -> list[Post]:
        return [actions.cancel(found[post_id], clock.now(), actor)]

    topping_up.change(series_id, with_date, actor, skipped if request.skip else None)
    with suppress(*aws.ERRORS, Unavailable):  # A skipped date leaves one fewer ahead.
        topping_up.top_up(series_id)
    return post_queries.show(posts.repo.get(post_id), actor)
