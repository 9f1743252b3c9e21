"""What a series does to the post of one date. Pure."""

from datetime import datetime, timedelta

import msgspec
from msgspec.structs import replace

from duepost import ids
from duepost.model import lifecycle
from duepost.model.actor import Actor
from duepost.model.content import Content
from duepost.model.post import OnBreak, Part, Post
from duepost.model.series import MadeDate, Series
from duepost.model.series_mark import SeriesMark

_LONGEST_CALL = timedelta(seconds=30)


def is_waiting(post: Post) -> bool:
    return post.state in ("pending", "running")


def is_unfinished(post: Post) -> bool:
    """It waits for its time, or was taken back and waits for approval."""
    return is_waiting(post) or post.state == "draft"


def can_stop(post: Post) -> bool:
    """A publisher stores its mark before it publishes, so a write can stop a claimed post too."""
    return is_waiting(post) and not (post.doubt or post.has_live_part or post.part.marked_at)


def is_withdrawn(post: Post) -> bool:
    return post.state == "cancelled" and _mark(post).withdrawn


def is_changed(post: Post) -> bool:
    """A person has edited, moved or retried it, so it no longer follows the series."""
    mark = _mark(post)
    as_given = post.scheduled_at == mark.at and _digest(post.contents, post.on_break) == mark.digest
    return bool(post.restarted_at) or not as_given


def is_settled(post: Post) -> bool:
    """Whether its date is used up, whatever becomes of the series' time."""
    return is_changed(post) or not (can_stop(post) or is_withdrawn(post))


def is_current(post: Post, series: Series, date: MadeDate) -> bool:
    mark, digest = _mark(post), _digest(series.contents_of(date.turn), series.on_break)
    return (mark.at, mark.digest, post.labels) == (date.at, digest, _labels(post, series))


def new(
    series: Series,
    date: MadeDate,
    not_after: datetime | None,
    *,
    username: str,
    max_attempts: int,
    now: datetime,
) -> Post:
    contents = series.contents_of(date.turn)
    digest = _digest(contents, series.on_break)
    return Post(
        id=series.post_id(date.made_for),
        account=series.account,
        username=username,
        state="pending",
        scheduled_at=date.at,
        created_at=now,
        parts=tuple(Part(content=content) for content in contents),
        max_attempts=max_attempts,
        on_break=series.on_break,
        labels=series.labels,
        series=SeriesMark(id=series.id, at=date.at, digest=digest, not_after=not_after),
    )


def in_place_of(old: Post, fresh: Post, series: Series) -> Post:
    """The fresh post, as the next version of the old one's item."""
    kept = ("version", "write_tokens", "created_at", "history", "revision")
    return replace(fresh, labels=_labels(old, series), **{it: getattr(old, it) for it in kept})


def withdrawn(post: Post, now: datetime, by: Actor, why: str) -> Post:
    post = replace(post, series=replace(_mark(post), withdrawn=True), error=why)
    return lifecycle.finished(post, "cancelled", now).noting(now, "withdrawn", why, by)


def brought_back(post: Post, not_after: datetime | None, now: datetime, by: Actor) -> Post:
    """With the content and the time that a person gave it."""
    post = replace(
        post,
        state="pending",
        finished_at=None,
        error=None,
        failure=None,
        prepare_after=None,
        parts=tuple(part.unstarted() for part in post.parts),
        series=replace(_mark(post), withdrawn=False, not_after=not_after),
    )
    return post.noting(now, "scheduled", "Its series goes on.", by)


def limited(post: Post, not_after: datetime | None) -> Post:
    return replace(post, series=replace(_mark(post), not_after=not_after))


def barred(post: Post, now: datetime) -> Post:
    """If a post in doubt turns out not to be live, this keeps it from being sent again.

    A write takes a post from its publisher, so one that may be in the middle of a call is left.
    """
    mark, marked_at = _mark(post), post.part.marked_at
    is_busy = post.state == "running" and (not marked_at or now < marked_at + _LONGEST_CALL)
    is_barred = mark.not_after and mark.not_after <= now
    return post if is_busy or is_barred else limited(post, now)


def _labels(post: Post, series: Series) -> tuple[str, ...]:
    """Labels of its own don't keep a post from following the series in all else."""
    return post.labels if any(it.event == "labelled" for it in post.history) else series.labels


def _digest(contents: tuple[Content, ...], on_break: OnBreak) -> str:
    return ids.derived(msgspec.json.encode((contents, on_break)))[:13]


def _mark(post: Post) -> SeriesMark:
    assert post.series
    return post.series
