"""The posts and the free slots of a period, and what a move within it would meet."""

import heapq
from collections.abc import Iterator
from datetime import datetime, timedelta
from functools import partial
from itertools import chain
from typing import NamedTuple

from duepost import clock
from duepost.access import policy
from duepost.accounts import account_queries
from duepost.model import account_view
from duepost.model.account_view import AccountView
from duepost.model.actor import Actor
from duepost.model.post import SLOT_HOLDING, Post, State
from duepost.scheduling.post_queries import show_all
from duepost.scheduling.series import series_queries
from duepost.scheduling.series.series_queries import PlannedDate
from duepost.scheduling.slots import slot_rules
from duepost.schemas.posts import PostPage
from duepost.store import listing, posts

# Each has an index of its own, so cancelled posts cost nothing. `pending` has the running ones.
_SHOWN: tuple[State, ...] = ("draft", "pending", "published", "failed")
# A request has 29 seconds.
_TIME_TO_READ = timedelta(seconds=12)
_INSTANT = timedelta(microseconds=1)


class FreeSlot(NamedTuple):
    scheduled_at: datetime
    account: AccountView


class Calendar(NamedTuple):
    posts: PostPage
    # The part of the period that this page of posts covers. Beyond it nothing is known to be free.
    start: datetime
    end: datetime
    free_slots: list[FreeSlot]
    accounts: list[AccountView]
    planned: list[PlannedDate]


def read(
    start: datetime,
    end: datetime,
    actor: Actor,
    *,
    account: str | None,
    cursor: str | None,
    most: int,
) -> Calendar:
    """Leaves out cancelled posts, and drafts with no time. A cursor leads past `most` posts."""
    account = account and account_queries.with_posts(account, actor).id
    policy.require(actor, "read", account)
    found, further = _first(most, _in_order(account, actor, start, end, cursor))
    if found and cursor:
        start = found[0].scheduled_at + _INSTANT
    if further:
        end = found[-1].scheduled_at
    shown = list(filter(_is_shown, found))
    taken = {(it.account, it.scheduled_at) for it in shown if it.state in SLOT_HOLDING}
    views = {each: account_view.view(each, clock.now()) for each in account_queries.readable(actor)}
    planned = series_queries.planned(start, end, account, actor, most)
    taken |= {(it.account, it.scheduled_at) for it in planned}
    free = [
        FreeSlot(slot.utc, view)
        for each, view in views.items()
        if each.state == "connected" and account in (None, each.id)
        for slot in slot_rules.moments(each, max(start, clock.now()), end)
        if (each.id, slot.utc) not in taken
    ]
    free.sort(key=lambda slot: slot.scheduled_at)
    page = PostPage(show_all(shown, actor), further)
    return Calendar(page, start, end, free, list(views.values()), planned)


def posts_at(account_id: str, moment: datetime, actor: Actor) -> list[str]:
    """The ids of the account's posts that wait for exactly this time."""
    policy.require(actor, "read", account_id)
    found = posts.page(account=account_id, since=moment, until=moment + _INSTANT).items
    return [it.id for it in found if it.state in SLOT_HOLDING and it.scheduled_at == moment]


def _in_order(
    account: str | None, actor: Actor, start: datetime, end: datetime, cursor: str | None
) -> Iterator[Post]:
    def in_state(state: State) -> Iterator[Post]:
        page = partial(
            posts.page, account=account, among=actor.accounts, state=state, since=start, until=end
        )
        first = cursor
        pages = listing.pages(lambda cursor: page(cursor=cursor or first))
        # An index may lag behind a post that has just been moved out of the period.
        return (it for it in chain.from_iterable(pages) if start <= it.scheduled_at < end)

    return heapq.merge(*map(in_state, _SHOWN), key=posts.position)


def _first(most: int, in_order: Iterator[Post]) -> tuple[list[Post], str | None]:
    """With the cursor for the rest. A post that has just changed its state can be listed twice."""
    stop_at, found = clock.now() + _TIME_TO_READ, dict[str, Post]()
    for post in in_order:
        if len(found) == most or (found and clock.now() >= stop_at):
            read = list(found.values())
            return read, posts.cursor_after(read[-1])
        found[post.id] = post
    return list(found.values()), None


def _is_shown(post: Post) -> bool:
    return post.state != "cancelled" and not (post.state == "draft" and post.untimed)
