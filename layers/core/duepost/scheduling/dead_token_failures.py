"""The posts that failed only because their account's token was dead."""

from dataclasses import replace
from functools import partial
from itertools import chain, islice

from duepost import clock
from duepost.access import one_time_codes, policy
from duepost.accounts.account_queries import authorized
from duepost.errors import Conflict
from duepost.model import timing
from duepost.model.actor import Actor
from duepost.model.post import Post
from duepost.model.record import MAX_PAGE
from duepost.scheduling import bulk_retry
from duepost.scheduling.bulk_retry import Retried
from duepost.store import listing, posts

# Both keep the work within one request.
MAX_FOUND = MAX_PAGE
_MAX_PAGES = 10


def find(account_id: str, actor: Actor) -> list[str]:
    """The ids of the oldest `MAX_FOUND` of them."""
    policy.require(actor, "read", account_id)
    return [post.id for post in _oldest_first(account_id)[:MAX_FOUND]]


def retry(name: str, actor: Actor, *, dry_run: bool = False, cursor: str | None = None) -> Retried:
    """Releases a page of them. The oldest come first, since a page starts going out at once."""
    account = authorized(name, actor, "retry")
    if account.trouble:
        raise Conflict(account.trouble)
    left = [post for post in _oldest_first(account.id) if posts.position(post) > (cursor or "")]
    page = left[:MAX_FOUND]
    done = bulk_retry.retry_each([it.id for it in page], actor, only_failed=True, dry_run=dry_run)
    return done._replace(cursor=posts.position(page[-1]) if page != left else None)


def retry_all(name: str, actor: Actor, *, dry_run: bool = False) -> Retried:
    """As many pages as fit in one request."""
    return bulk_retry.every_page(
        lambda cursor: retry(name, actor, dry_run=dry_run, cursor=cursor),
        bulk_retry.TIME_IN_A_REQUEST,
    )


def offer(account_id: str, actor: Actor) -> str:
    """Gives a code with which someone who has no key can `accept` this retry, once."""
    policy.require(actor, "retry", account_id)
    return one_time_codes.issue("retry", account_id, actor)


def accept(code: str) -> Retried:
    offered = one_time_codes.redeem("retry", code)
    actor = replace(offered.actor, accounts=frozenset({offered.subject}))
    return retry_all(offered.subject, actor)


def _oldest_first(account_id: str) -> list[Post]:
    """Only the account's latest failed posts are looked through."""
    failed = partial(posts.page, account=account_id, state="failed", descending=True)
    latest = chain.from_iterable(islice(listing.pages(failed), _MAX_PAGES))
    return list(filter(_failed_by_dead_token, latest))[::-1]


def _failed_by_dead_token(post: Post) -> bool:
    """Of a series, only the latest date is offered."""
    if post.state != "failed" or timing.is_overtaken(post, clock.now()):
        return False
    return post.failure is not None and post.failure.reason == "dead_token"
