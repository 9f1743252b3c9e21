"""Finds what needs attention: an outage, the drafts, and whatever has advice."""

from collections.abc import Collection
from typing import NamedTuple

from msgspec.structs import replace

from duepost import clock, settings
from duepost.access import policy
from duepost.accounts import account_queries
from duepost.health import drafts
from duepost.model import timing
from duepost.model.account_view import AccountView
from duepost.model.actor import Actor
from duepost.model.post import State
from duepost.model.post_view import PostView
from duepost.model.requests import PostQuery
from duepost.scheduling import post_queries
from duepost.scheduling.series import series_queries
from duepost.schemas.health import DraftCounts, OutageSummary, PostCounts
from duepost.schemas.posts import PostPage
from duepost.schemas.series import SeriesView
from duepost.store import posts

# Counting costs a read of each row, so counts stop here.
MAX_COUNT = 10_000
FAILED_A_PAGE = 25
UP_NEXT = 6
PRESSING_DRAFTS, WAITING_DRAFTS = 10, 5
_MAX_PAGES = 10


class Attention(NamedTuple):
    outage: OutageSummary | None
    failed: PostPage
    # Those that are at risk, retrying or overdue, or wait for a quota, a pause or a verdict.
    pending: PostPage
    accounts: list[AccountView]
    up_next: list[PostView]
    drafts: DraftCounts
    # The first few of each.
    pressing_drafts: list[PostView]
    waiting_drafts: list[PostView]
    # Those that are stuck, or wait for approval.
    series: list[SeriesView]


def read(actor: Actor, failed_cursor: str | None, pending_cursor: str | None) -> Attention:
    failed = PostQuery(state="failed", order="desc", limit=FAILED_A_PAGE, cursor=failed_cursor)
    up_next = PostQuery(state="pending", since=clock.now(), limit=UP_NEXT)
    accounts = account_queries.every(actor)
    unapproved = drafts.read(actor)
    pressing = unapproved.pressing[:PRESSING_DRAFTS]
    shown = post_queries.show_all(pressing + unapproved.waiting[:WAITING_DRAFTS], actor)
    return Attention(
        outage(accounts),
        post_queries.page(failed, actor),
        _pending(actor, pending_cursor),
        accounts,
        post_queries.page(up_next, actor).items,
        unapproved.counts,
        shown[: len(pressing)],
        shown[len(pressing) :],
        series_queries.needing_a_person(actor),
    )


def outage(accounts: list[AccountView]) -> OutageSummary | None:
    down = [(account, account.outage) for account in accounts if account.outage]
    if not down:
        return None
    first = min((outage for _, outage in down), key=lambda outage: outage.since)
    held_up = [account.id for account, _ in down]
    return OutageSummary(
        since=first.since,
        next_probe_at=min(outage.next_probe_at for _, outage in down),
        error=first.error,
        usernames=[account.username for account, _ in down],
        waiting=posts.count("pending", among=held_up, most=MAX_COUNT, until=clock.now()),
    )


def has_failures(actor: Actor) -> bool:
    policy.require(actor, "read")
    return count("failed", among=actor.accounts, most=1) > 0


def has_drafts(actor: Actor) -> bool:
    policy.require(actor, "read")
    return count("draft", among=actor.accounts, most=1) > 0


def post_counts(accounts: list[AccountView], actor: Actor) -> PostCounts:
    troubled = {account.id for account in accounts if account.trouble}
    others: list[PostView] = []
    cursor = None
    for _ in range(_MAX_PAGES):
        found = _pending(actor, cursor)
        others += (post for post in found.items if post.account not in troubled)
        if not (cursor := found.cursor):
            break
    through_account = count("pending", among=troubled)
    failed = count("failed", among=actor.accounts)
    unapproved = drafts.read(actor)
    return PostCounts(
        pending=count("pending", among=actor.accounts),
        drafts=count("draft", among=actor.accounts),
        failed=failed,
        at_risk=through_account + sum(bool(post.at_risk) for post in others),
        need_attention=failed + through_account + len(others) + len(unapproved.pressing),
        review=unapproved.counts,
        pressing_drafts=len(unapproved.pressing),
    )


def count(state: State, among: Collection[str] | None = None, most: int = MAX_COUNT) -> int:
    return posts.count(state, among=among, most=most)


def _pending(actor: Actor, cursor: str | None) -> PostPage:
    """Reads only the posts whose preparation can have begun, since no later one can have failed.

    The later ones are at risk only through their account, which has its own advice.
    """
    begun_by = clock.now() + settings.rules().prepare_ahead + timing.LOOK_AHEAD
    begun = post_queries.page(PostQuery(state="pending", until=begun_by, cursor=cursor), actor)
    return replace(begun, items=[post for post in begun.items if post.advice])
