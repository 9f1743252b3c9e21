"""One change to many posts: how it is asked for, and what it does to each."""

from datetime import UTC, datetime, timedelta
from typing import Annotated, Literal

import msgspec
from msgspec import Meta
from msgspec.structs import replace

from duepost import ids, wallclock
from duepost.errors import Conflict, Invalid
from duepost.model import actions, allowed_actions, labels, timing
from duepost.model.account import Account
from duepost.model.actor import Actor
from duepost.model.post import Post
from duepost.model.record import MAX_PAGE
from duepost.model.requests import MAX_LABELS, Label, PostFilter
from duepost.model.shapes import Strict
from duepost.wallclock import Instant

ChangeAction = Literal["shift", "cancel", "label", "approve"]

_MAX_DAYS = 366 * timing.MAX_YEARS_AHEAD
_MAX_SECONDS = _MAX_DAYS * 86_400
_Labels = Annotated[tuple[Label, ...], Meta(max_length=MAX_LABELS)]
_PostId = Annotated[str, Meta(min_length=1, max_length=64)]
_Key = Annotated[str, Meta(min_length=1, max_length=255)]


class Change(Strict, frozen=True):
    """A shift takes `days`, `seconds` and `timezone`; labelling takes `add` and `remove`."""

    action: ChangeAction
    days: Annotated[
        int, Meta(ge=-_MAX_DAYS, le=_MAX_DAYS, description="Keeps the account's wall-clock time.")
    ] = 0
    seconds: Annotated[int, Meta(ge=-_MAX_SECONDS, le=_MAX_SECONDS)] = 0
    timezone: Annotated[
        str | None, Meta(description="For an account that has no zone. Left out, it is UTC.")
    ] = None
    add: _Labels = ()
    remove: _Labels = ()

    @property
    def digest(self) -> str:
        return ids.derived(msgspec.json.encode(replace(self, timezone=None)))


class PreviewRequest(Strict, frozen=True):
    """Either `ids` or `filter`."""

    change: Change
    ids: Annotated[tuple[_PostId, ...], Meta(max_length=10_000)] = ()
    filter: PostFilter | None = None
    idempotency_key: Annotated[
        _Key | None, Meta(description="That of an interrupted change, to go on with it.")
    ] = None
    cursor: Annotated[str | None, Meta(description="From the reply before.")] = None


class SeenPost(Strict, frozen=True):
    id: _PostId
    revision: Annotated[int, Meta(description="As the preview gave it.")]


class ChangeRequest(Strict, frozen=True):
    change: Change
    posts: Annotated[tuple[SeenPost, ...], Meta(max_length=MAX_PAGE)]
    idempotency_key: Annotated[_Key, Meta(description="As the preview gave it.")]


def check(change: Change) -> None:
    """Refuses what would be refused for every post."""
    if (change.action == "shift") != bool(change.days or change.seconds):
        raise Invalid.at("change.days", "A shift, and only a shift, needs a distance other than 0.")
    if (change.action == "label") != bool(change.add or change.remove):
        message = "Labelling, and only that, needs a label to add or to remove."
        raise Invalid.at("change.add", message)
    labels.tidy(change.add, "change.add")
    labels.tidy(change.remove, "change.remove")
    try:
        wallclock.zone(change.timezone or "UTC")
    except wallclock.UnknownZone as error:
        raise Invalid.at("change.timezone", str(error)) from None


def applied(change: Change, post: Post, account: Account, now: datetime, by: Actor) -> Post:
    match change.action:
        case "shift":
            return _shifted(change, post, account, now, by)
        case "cancel":
            return actions.cancel(post, now, by)
        case "approve" if post.is_rejected:  # Even a revised one needs a look of its own.
            raise allowed_actions.rejected()
        case "approve":
            return actions.approve(post, now, by)
        case "label":
            wanted = labels.changed(post.labels, change.add, change.remove)
            return actions.label(post, wanted, now, by)


def shifted_time(change: Change, post: Post, account: Account) -> Instant:
    moved = Instant(post.scheduled_at)
    if change.days:
        name = account.timezone or change.timezone
        zone = wallclock.zone(name) if name else UTC
        wall = post.scheduled_at.astimezone(zone).replace(tzinfo=None)
        moved = wallclock.to_utc(wall + timedelta(days=change.days), zone)
    return moved._replace(utc=moved.utc + timedelta(seconds=change.seconds))


def _shifted(change: Change, post: Post, account: Account, now: datetime, by: Actor) -> Post:
    allowed_actions.require(post, "edit")
    if post.untimed and post.state == "draft":
        raise Conflict("This draft has no time to shift.", "wrong-state")
    at = shifted_time(change, post, account).utc
    # Unlike an edit, it allows no minutes of grace: nobody shifts a post to publish it at once.
    if at <= now:
        raise Conflict("The shift would put this post in the past.", "time-passed")
    if problem := timing.time_problem(at, now):
        raise Conflict(problem)
    return actions.edit(post, post.contents, at, post.on_break, now, by)
