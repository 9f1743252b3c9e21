"""The transitions that people ask for. Each gives the next post, or raises `Conflict`."""

from collections.abc import Sequence
from datetime import UTC, datetime
from typing import TypeVar

from msgspec.structs import replace

from duepost.errors import Conflict, Invalid
from duepost.model import doubts, lifecycle, reviewing
from duepost.model.actor import Actor
from duepost.model.allowed_actions import require, unsettled
from duepost.model.content import Content
from duepost.model.post import Copy, LivePart, OnBreak, Part, Post
from duepost.model.timing import is_overtaken, time_problem

AnyPart = TypeVar("AnyPart", Part, LivePart)

# Both keep the largest post within its item. A link of Threads has at most about 75 bytes.
MAX_EARLIER_PARTS = 75
MAX_EARLIER_LINK_BYTES = 120


def retry(
    post: Post, now: datetime, by: Actor, *, republish: bool = False, at: datetime | None = None
) -> Post:
    """Makes a post due now, or `at` a given time. A running post is returned as it is."""
    if post.state == "running":
        return post
    republishes = republish and post.state == "published"
    require(post, "republish" if republishes else "retry")
    if at:
        if refusal := unsettled(post, "given a new time"):
            raise refusal
        _require_usable(at, now)
        post = _without_containers(post)
    if republishes:
        post = _unpublished(post)
    if post.doubt:
        post = replace(post, doubt=replace(post.doubt, start_again=True, misses=0, ask_at=None))
    else:
        post = replace(post, error=None, failure=None)
    post = _restarted(post, at or min(post.scheduled_at, now), now)
    return post.noting(now, "republished" if republishes else "retried", by=by)


def release(post: Post, now: datetime, by: Actor, turn_at: datetime) -> Post:
    """A retry in bulk. A time that is still ahead stays; any other post joins the backlog."""
    if post.state == "running":
        return post
    is_withdrawn = post.state == "cancelled" and post.series and post.series.withdrawn
    if is_withdrawn or is_overtaken(post, now):
        message = "Its series has moved on to a later date or version. To send it, retry it alone."
        raise Conflict(message, "time-passed")
    if post.scheduled_at > now:
        require(post, "retry")
        return post if post.state == "pending" else retry(post, now, by, at=post.scheduled_at)
    return replace(retry(post, now, by), backlog=True, waiting_for="backlog", next_due_at=turn_at)


def _unpublished(post: Post) -> Post:
    """Puts the live copy on record. Only deleted ones are ever dropped to make room."""
    copies = [*post.earlier_copies, Copy(parts=tuple(map(_on_record, post.parts)))]
    while sum(len(each.parts) for each in copies) > MAX_EARLIER_PARTS:
        deleted = [each for each in copies if all(part.deleted_at for part in each.parts)]
        if not deleted:
            raise Conflict(
                f"This post's copies would have over {MAX_EARLIER_PARTS} parts, the most that "
                "duepost keeps on record for one post. Schedule it as a new post."
            )
        copies.remove(deleted[0])
    parts = tuple(Part(content=content) for content in post.contents)
    return replace(post, parts=parts, earlier_copies=tuple(copies))


def _on_record(part: Part) -> LivePart:
    fits = len((part.permalink or "").encode()) <= MAX_EARLIER_LINK_BYTES
    return LivePart(
        live_at=part.live_at,
        threads_id=part.threads_id,
        permalink=part.permalink if fits else None,
        deleted_at=part.deleted_at,
    )


def _restarted(post: Post, at: datetime, now: datetime) -> Post:
    return replace(
        _moved(reviewing.ended(post), at),
        state="pending",
        finished_at=None,
        restarted_at=now,
        deletion_begun=False,
        max_attempts=max(post.max_attempts, post.attempt_count + 1),
    )


def _moved(post: Post, at: datetime) -> Post:
    """Sets the time, clears the gate and lets preparation start afresh."""
    post = replace(_unprepared(post), next_due_at=None, waiting_for=None, backlog=False)
    return replace(post, scheduled_at=at.astimezone(UTC), untimed=False)


def _without_containers(post: Post) -> Post:
    """Containers made for the old time could expire before the new one."""
    unmade = tuple(part if part.live_at else part.unstarted() for part in post.parts)
    return replace(post, parts=unmade)


def _unprepared(post: Post) -> Post:
    return replace(post, prepare_after=None, prepare_failures=0, at_risk=None)


def edit(
    post: Post,
    contents: Sequence[Content],
    at: datetime,
    on_break: OnBreak,
    now: datetime,
    by: Actor,
) -> Post:
    """Keeps the state. Live parts stay as they are; a changed part loses its containers."""
    require(post, "edit")
    live = [part.content for part in post.parts if part.live_at]
    if live and (list(contents[: len(live)]) != live or len(contents) == len(live)):
        raise Conflict(
            f"The first {len(live)} of this post's parts are live. An edit must leave those as "
            "they are, and keep at least one more. To drop the rest, cancel the post."
        )
    old = dict(enumerate(post.parts))
    parts = tuple(
        old[index] if index in old and old[index].content == content else Part(content=content)
        for index, content in enumerate(contents)
    )
    before, changes = post, []
    if parts != post.parts or on_break != post.on_break:
        post = replace(_unprepared(post), parts=parts, on_break=on_break)
        changes.append("content")
    if at != post.scheduled_at:
        post = _moved(_without_containers(post), at)
        if post.state == "pending":
            post = replace(post, error=None, failure=None)
        changes.append("time")
    if not changes:
        return post
    post = reviewing.with_edit(before, post, now, by)
    return post.noting(now, "edited", f"New {' and '.join(changes)}.", by)


def label(post: Post, labels: tuple[str, ...], now: datetime, by: Actor) -> Post:
    """Threads never sees labels, so even a post that is live, or may be, can get them."""
    if labels == post.labels:
        return post
    if post.state == "running":
        raise Conflict("This post is going out now. Label it when that is over.", "running")
    post = reviewing.with_edit(post, replace(post, labels=labels), now, by)
    return post.noting(now, "labelled", ", ".join(labels) or None, by)


def cancel(post: Post, now: datetime, by: Actor) -> Post:
    if post.series and post.series.withdrawn:
        # Its series would bring it back, so this cancel counts even if it is cancelled already.
        post = replace(post, series=replace(post.series, withdrawn=False))
    elif post.state == "cancelled":
        return post
    require(post, "cancel")
    return lifecycle.cancelled(post, now, by)


def approve(post: Post, now: datetime, by: Actor, at: datetime | None = None) -> Post:
    require(post, "approve")
    if at:
        _require_usable(at, now)
    elif post.untimed:
        at = now
    elif time_problem(post.scheduled_at, now):
        raise Conflict(
            "This draft's time has passed. Give a new time, or retry it to post now.", "time-passed"
        )
    post = _restarted(replace(post, error=None), at or post.scheduled_at, now)
    return post.noting(now, "approved", by=by)


def reject(post: Post, now: datetime, by: Actor, reason: str) -> Post:
    """It stays a draft, and so keeps its time and its slot."""
    require(post, "reject")
    if not reason.strip():
        raise Invalid.at("reason", "Tell the author why.")
    post = replace(post, error=f"Rejected: {reason}").noting(now, "rejected", reason, by)
    return reviewing.changed(post, standing="rejected", rejection=post.history[-1])


def resubmit(post: Post, now: datetime, by: Actor) -> Post:
    """No edit does this by itself: it may be the first of several, or a bulk change."""
    require(post, "resubmit")
    post = reviewing.changed(replace(post, error=None), standing="waiting", since=now)
    return post.noting(now, "resubmitted", by=by)


def take_back(post: Post, now: datetime, by: Actor) -> Post:
    """No publisher takes a draft. One that was cancelled while rejected is rejected again."""
    require(post, "take_back")
    draft = replace(
        _moved(_without_containers(reviewing.changed(post, since=now)), post.scheduled_at),
        state="draft",
        untimed=post.untimed,
        finished_at=None,
        failure=None,
    )
    draft = replace(draft, error=post.error if draft.is_rejected else None)
    return draft.noting(now, "taken back", by=by)


def resolve_live(post: Post, threads_id: str | None, now: datetime, by: Actor) -> Post:
    """The owner says that the part is live. The post is published, goes on, or stays held."""
    require(post, "resolve")
    if not threads_id and post.index < len(post.parts) - 1:
        message = f"Part {post.index + 2} must reply to it, so give the live post's link or id."
        raise Invalid.at("threads_id", message)
    if threads_id in post.threads_ids:
        raise Invalid.at("threads_id", "This id belongs to an earlier part or copy of the post.")
    if not post.part.marked_at:  # The search for a held post's id needs a time to start from.
        post = post.changing_part(marked_at=post.created_at)
    post = lifecycle.went_live(post, threads_id, now)
    post = post.noting(now, "resolved", f"Live as {threads_id}." if threads_id else "Live.", by)
    if post.parts[-1].live_at:
        return lifecycle.published(post, now, by)
    if post.is_held and post.failure:
        # Where one part went out after the backup, the next has most likely done so too.
        message = f"Held by a restore. Part {post.index} is live, so the next may be too."
        failure = replace(post.failure, reason="may_be_live", message=message, part=post.index + 1)
        return replace(post, failure=failure, error=message)
    return _restarted(replace(post, error=None, failure=None), post.scheduled_at, now)


def resolve_not_live(post: Post, now: datetime, by: Actor) -> Post:
    """The post stays failed, and can be edited, retried or cancelled again."""
    require(post, "resolve")
    if not post.doubt:
        raise Conflict("To publish a held post that is not on Threads, retry it.", "wrong-state")
    # Where Threads has shown it live already, the owner is saying that it is gone again.
    unread = None if post.part.live_at else post.part.container
    post = doubts.dismissed(post.changing_part(dismissed=unread), now)
    return post.noting(now, "resolved", "Not live.", by)


def begin_deletion(post: Post, now: datetime, by: Actor) -> Post:
    """Stored before the first call, so that no retry can slip in between a call and its record."""
    require(post, "delete")
    if post.deletion_begun or not post.still_live:
        return post
    return replace(post, deletion_begun=True).noting(now, "deleting", by=by)


def part_deleted(post: Post, threads_id: str, now: datetime, by: Actor) -> Post:
    """Records it in whichever copy holds that id."""

    def marked(parts: tuple[AnyPart, ...]) -> tuple[AnyPart, ...]:
        return tuple(
            replace(it, deleted_at=now) if it.threads_id == threads_id else it for it in parts
        )

    for index, part in post.still_live:
        if part.threads_id == threads_id:
            copies = tuple(replace(copy, parts=marked(copy.parts)) for copy in post.earlier_copies)
            post = replace(post, parts=marked(post.parts), earlier_copies=copies)
            return post.noting(now, "deleted", f"Part {index + 1}, {threads_id}.", by)
    return post


def deletion_refused(post: Post, message: str, now: datetime, by: Actor) -> Post:
    """For a part that Threads still shows."""
    return replace(post, deletion_begun=False).noting(now, "not deleted", message, by)


def _require_usable(at: datetime, now: datetime) -> None:
    if problem := time_problem(at, now):
        raise Invalid.at("scheduled_at", problem)
