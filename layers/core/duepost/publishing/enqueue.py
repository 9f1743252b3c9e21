"""Stores a post, and queues a message for the time when it next needs a publisher."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime, timedelta

from pynamodb.transactions import TransactWrite

from duepost import aws, clock, parallel, settings
from duepost.model import timing
from duepost.model.post import Post
from duepost.store import due, posts, queue, together
from duepost.store.queue import DelayedMessage, Message, Queue
from duepost.store.repository import R, Repository
from duepost.telemetry import log

# How long a caller's transaction is given to commit before a publisher reads its post.
_COMMIT_TIME = timedelta(seconds=2)


def save(post: Post, *, hops: int = 0, reach: timedelta = timing.LOOK_AHEAD) -> Post | None:
    """Sends a message if the post wakes within `reach`; any other is left to the dispatcher."""
    wake_at = _wake_within(post, reach) if hops <= queue.MAX_HOPS else None
    arrival = clock.stamp(max(wake_at, clock.now())) if wake_at else None
    stored = posts.repo.put(post, queued_at=arrival)
    if stored and wake_at:
        send(stored, wake_at, hops)
    return stored


def save_with(repo: Repository[R], record: R, changed: Sequence[Post]) -> R | None:
    """Stores another record and these posts, all or none. None if another write won."""
    wakes = [_wake_within(post, timing.LOOK_AHEAD) for post in changed]
    arrivals = [clock.stamp(max(at, clock.now())) if at else None for at in wakes]
    others = [(post, {"queued_at": at}) for post, at in zip(changed, arrivals, strict=True)]
    if not (stored := together.put(repo, record, posts.repo, others)):
        return None
    near = [(post, at) for post, at in zip(stored[1], wakes, strict=True) if at]
    parallel.each(lambda pair: send(*pair, hops=0), near)
    return stored[0]


def save_in(transaction: TransactWrite, post: Post) -> Post:
    """The message can't wait for the commit. If it finds nothing to do, a tick makes up for it."""
    stored = posts.repo.put_in(transaction, post)
    if wake_at := _wake_within(post, timing.LOOK_AHEAD):
        arrival = max(wake_at, clock.now() + _COMMIT_TIME)
        with suppress(*aws.ERRORS):
            queue.send(_message(stored, arrival, hops=0))
    return stored


def send(post: Post, wake_at: datetime, hops: int) -> None:
    """Queues a message for a stored post. If that can't be done, the next tick does."""
    try:
        if hops <= queue.MAX_HOPS:
            queue.send(_message(post, wake_at, hops))
            return
    except aws.ERRORS:
        log.warning("send failed; left to the dispatcher", post_id=post.id, exc_info=True)
    with suppress(*aws.ERRORS):
        due.note_queued(post.id, post.version, None)


def _wake_within(post: Post, reach: timedelta) -> datetime | None:
    if post.state == "running" or settings.get().paused:
        return None
    wake_at = timing.wake_at(post, settings.rules())
    return wake_at if wake_at and wake_at <= clock.now() + reach else None


def _message(post: Post, arrival: datetime, hops: int) -> DelayedMessage:
    earliest, due_at = timing.earliest_wake_at(post), post.due_at
    assert earliest and due_at
    message = Message(post.id, version=post.version, hops=hops)
    return DelayedMessage(message, post.account, arrival, queue_for(earliest, due_at, arrival))


def queue_for(earliest_wake_at: datetime, due_at: datetime, arrival: datetime) -> Queue:
    is_urgent = timing.is_urgent(earliest_wake_at, due_at, max(arrival, clock.now()))
    return "due" if is_urgent else "background"
