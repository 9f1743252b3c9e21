"""The last checks before a publish. They are best effort: one with no answer stops nothing."""

from contextlib import suppress
from datetime import datetime

from msgspec.structs import replace

from duepost import aws, clock, settings
from duepost.errors import Unavailable
from duepost.model import quotas
from duepost.model.account import Account
from duepost.model.post import Container, Post
from duepost.model.quotas import Usage
from duepost.publishing.containers import AlreadyPublished, PartFailed, failure_of
from duepost.publishing.pacing import OPTIONAL_READ_TIMEOUT, SECOND, Pacing, Suspended
from duepost.schemas.accounts import Room
from duepost.store import posts, reservations
from duepost.store.reservations import Reservations
from duepost.telemetry import log
from duepost.threads.client import Threads
from duepost.threads.errors import ThreadsError


def check(threads: Threads, post: Post, account: Account) -> Post:
    """Checks the quota and a ready container, in the seconds between the claim and the time.

    That also opens the connection, so the publish call needs no handshake. Gives the post, without
    its container if that has gone bad.
    """
    # A bundle that starts without room breaks, and a dead token would leave the publish in doubt.
    if _has_time(post) or quotas.need(post).replies or account.token_dead:
        require_room(threads, post)
    assert post.part.container
    if not _has_time(post):
        return post
    try:
        status = threads.status(post.part.container.id, _read_deadline(post)).status
    except ThreadsError as error:
        if error.reason == "token_replaced":
            raise PartFailed(failure_of(error, post, post.index)) from None
        # A container that Threads has only just refused is already being waited for.
        lost = error.is_not_found and not post.part.refused_at
        status = "EXPIRED" if lost else "FINISHED"
    if status == "PUBLISHED":
        raise AlreadyPublished
    return post.with_part(post.part.without_container()) if status in ("ERROR", "EXPIRED") else post


def is_published(threads: Threads, pacing: Pacing, container: Container) -> bool:
    with suppress(ThreadsError):
        return pacing.with_retries(lambda: threads.status(container.id)).status == "PUBLISHED"
    return False


def require_room(threads: Threads, post: Post) -> None:
    """Makes the post wait unless all its remaining parts fit the account's quotas."""
    need, asked_at, room = quotas.need(post), clock.now(), None
    try:
        room = threads.room(_read_deadline(post), replies=bool(need.replies))
    except ThreadsError as error:
        if error.reason in ("dead_token", "token_replaced"):
            raise PartFailed(failure_of(error, post, post.index)) from None
        log.warning("the quota is unknown", post_id=post.id, error=str(error))
    if not _fits(need, room):
        raise Suspended("quota", clock.now() + settings.rules().retry_delay)
    # A post that finds no room just waits, but a bundle would be left half published.
    if need.replies and not _reserve(post, room, asked_at):
        raise Suspended("quota", clock.now() + min(settings.rules().retry_delay, quotas.COUNT_LAG))


def quota_is_full(threads: Threads, post: Post) -> bool:
    """Threads' over-quota error is not certain, so this is asked after every failed publish."""
    need = quotas.of_part(post, post.index)
    with suppress(ThreadsError):
        room = threads.room(clock.now() + OPTIONAL_READ_TIMEOUT, replies=bool(need.replies))
        return not _fits(need, room)
    return False


def _reserve(post: Post, room: Room | None, asked_at: datetime) -> bool:
    """Takes the post's share of the room, if the account's other bundles leave that much."""

    def decide(held: Reservations) -> Reservations:
        others = posts.repo.find_many([each for each in held.posts if each != post.id])
        shares = {other.id: quotas.uncounted(other, asked_at) for other in others}
        holders = tuple(other for other, share in shares.items() if any(share))
        # A bundle that has begun keeps its reservation: later ones have allowed for it.
        has_share = post.id in held.posts and post.has_live_part
        if has_share or _fits(quotas.total([quotas.need(post), *shares.values()]), room):
            holders += (post.id,)
        return replace(held, posts=holders)

    try:
        return post.id in reservations.change(post.account, decide).posts
    except (*aws.ERRORS, Unavailable):
        log.warning("no room could be reserved", post_id=post.id, exc_info=True)
        raise Suspended("handover", clock.now() + 2 * SECOND) from None


def _fits(need: Usage, room: Room | None) -> bool:
    if not room:
        return True
    return need.posts <= room.posts and (room.replies is None or need.replies <= room.replies)


def _has_time(post: Post) -> bool:
    """Whether there is time for a read: well before the post's time, or once it is late anyway."""
    slack = post.scheduled_at - clock.now()
    return slack > SECOND or slack < -2 * SECOND


def _read_deadline(post: Post) -> datetime:
    if post.scheduled_at - clock.now() > SECOND:
        return post.scheduled_at - SECOND / 10
    return clock.now() + OPTIONAL_READ_TIMEOUT
