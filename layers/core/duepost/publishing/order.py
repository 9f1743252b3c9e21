"""Keeps an account's posts in order, and its backlog spaced. `model.turns` says who waits for whom.

Each post is gated until the earliest time that its turn can come, and looks again then. So the line
moves on by itself if a message is lost.
"""

from collections.abc import Callable
from contextlib import suppress
from datetime import datetime, timedelta
from typing import NamedTuple

from msgspec.structs import replace

from duepost import aws, clock, settings
from duepost.model import timing, turns
from duepost.model.account import Account
from duepost.model.post import Post
from duepost.publishing import enqueue
from duepost.publishing.pacing import SECOND, Pacing, Suspended
from duepost.store import accounts, posts

# Only a long line of posts with one time can still be going out this long after it.
_LOOK_BACK = timedelta(minutes=5)
_MOST_COUNTED = 1000
_READ_AT_ONCE = 10
_POLL = SECOND / 4


class Ahead(NamedTuple):
    nearest: Post
    # The posts beyond the nearest few are counted without being read.
    length: int


def wait_for_turn(post: Post, pacing: Pacing) -> bool:
    """For a post that is on time. Gives whether it had to wait."""
    try:
        ahead = _ahead_of(post, turns.holds_up, since=post.scheduled_at - _LOOK_BACK)
    except aws.ERRORS:
        if clock.now() < timing.meant_at(post) + turns.PATIENCE:
            raise
        ahead = None  # No earlier post could hold it up for longer.
    if not ahead:
        return False
    earlier: Post | None = ahead.nearest
    give_up_at = max(clock.now(), post.scheduled_at) + pacing.max_sleep
    while earlier and turns.holds_up(earlier, clock.now()) and _is_before(earlier, post):
        poll_at = max(clock.now(), earlier.scheduled_at) + _POLL * ahead.length
        if poll_at > give_up_at:
            raise Suspended("turn", clock.now() + SECOND * ahead.length)
        pacing.wait_until(poll_at, "turn")
        earlier = posts.repo.find(earlier.id)
    return True


def expected_at(post: Post, opens_at: datetime) -> datetime:
    """The earliest that a post of the backlog can go, if the first of them can at `opens_at`."""
    ahead, gap = _ahead_of(post, turns.is_backlog), settings.rules().catch_up
    if not ahead:
        return opens_at
    # A pause's gate tells nothing, since a resume lifts it.
    gate = ahead.nearest.next_due_at if ahead.nearest.waiting_for != "paused" else None
    # The first of them may be going out now, and then `opens_at` already allows for its gap.
    second_at = max(opens_at, clock.now() + gap)
    by_count = second_at + gap * (ahead.length - 1)
    return max(by_count, gate + gap if gate else by_count, clock.now() + SECOND)


def require_backlog_turn(post: Post, account: Account) -> None:
    now = clock.now()
    turn_at = expected_at(post, max(now, account.catch_up_at or now))
    if turn_at > now:
        raise Suspended("backlog", turn_at)


def take_backlog_turn(post: Post) -> None:
    """The guarded write keeps two posts apart even if a lagging index hides one from the other."""

    def taken(account: Account) -> Account:
        require_backlog_turn(post, account)
        return _with_gap(account)

    accounts.repo.change(post.account, taken)


def begin_gap(account_id: str) -> None:
    """After a publish, since nobody knows when during the call the post went live."""
    accounts.repo.change(account_id, _with_gap)


def wake_next(before: Post, after: Post) -> None:
    """When a post leaves the backlog, the next one's gate may allow for posts that are gone."""
    if after.backlog or not before.backlog:
        return
    now, rules = clock.now(), settings.rules()
    with suppress(*aws.ERRORS):  # It still wakes at its gate.
        first = posts.page(account=after.account, state="pending", until=now, limit=_READ_AT_ONCE)
        head = next((post for post in first.items if post.backlog), None)
        waits = head and head.state == "pending" and head.waiting_for in ("backlog", "outage")
        if head and waits and (head.next_due_at or now) > now + rules.catch_up + SECOND:
            enqueue.save(replace(head, next_due_at=now))


def _with_gap(account: Account) -> Account:
    return replace(account, catch_up_at=clock.now() + settings.rules().catch_up)


def _ahead_of(
    post: Post, counts: Callable[[Post, datetime], bool], since: datetime | None = None
) -> Ahead | None:
    ids = posts.waiting_before(post, since, _MOST_COUNTED)
    for start in range(0, len(ids), _READ_AT_ONCE):
        end = start + _READ_AT_ONCE
        read = posts.repo.find_many(ids[start:end])
        going = [it for it in read if not timing.is_overtaken(it, clock.now())]
        if found := [it for it in going if counts(it, clock.now()) and _is_before(it, post)]:
            return Ahead(found[0], len(found) + len(ids[end:]))
    return None


def _is_before(other: Post, post: Post) -> bool:
    """The index may show a post at a time that it no longer has."""
    return posts.position(other) < posts.position(post)
