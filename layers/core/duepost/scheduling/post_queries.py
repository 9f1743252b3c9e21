"""Shows, lists and searches posts."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from itertools import accumulate

import msgspec

from duepost import clock, settings
from duepost.access import policy
from duepost.accounts import account_queries
from duepost.errors import Invalid
from duepost.model import timing
from duepost.model.account import Account
from duepost.model.actor import Actor
from duepost.model.post import Post
from duepost.model.post_view import PostView, view
from duepost.model.requests import PostQuery
from duepost.model.search import Search
from duepost.schemas.posts import PostPage
from duepost.store import accounts, posts
from duepost.store.listing import Page

# Lambda's replies hold 6 MB, and escaping can double a JSON body.
_MAX_PAGE_BYTES = 2_000_000
# To the table, for one request.
MAX_SEARCH_CALLS = 10


def get(post_id: str, actor: Actor) -> PostView:
    post = posts.repo.get(post_id)
    require_in_reach(post, actor)
    policy.require(actor, "read", post.account)
    return show(post, actor)


def require_in_reach(post: Post, actor: Actor) -> None:
    """A post beyond the actor's reach is like one that doesn't exist."""
    if not policy.reaches(actor, post.account):
        raise posts.not_found(post.id)


def stored_among(post_ids: Sequence[str], actor: Actor) -> list[Post]:
    """Those of these posts that exist and that the actor may read, in the order given."""
    found = posts.repo.find_many(list(dict.fromkeys(post_ids)))
    return [post for post in found if policy.allows(actor, "read", post.account)]


def among(post_ids: Sequence[str], actor: Actor) -> list[PostView]:
    return show_all(stored_among(post_ids, actor), actor)


def page(query: PostQuery, actor: Actor) -> PostPage:
    account = _account(query, actor)
    found = _find(query, account, actor)
    views = fitting(show_all(found.items, actor, {account.id: account} if account else None))
    if len(views) < len(found.items):
        return PostPage(views, posts.cursor_after(found.items[len(views) - 1]))
    return PostPage(views, found.cursor)


def find(query: PostQuery, actor: Actor) -> Page[Post]:
    """The stored posts, for a service that acts on a filter."""
    return _find(query, _account(query, actor), actor)


def _find(query: PostQuery, account: Account | None, actor: Actor) -> Page[Post]:
    account_id = account.id if account else None
    policy.require(actor, "read", account_id)
    until = query.until
    for field, moment in (("since", query.since), ("until", until)):
        if moment and not 1970 <= moment.year < 9999:
            raise Invalid.at(field, "Give a time between the years 1970 and 9998.")
    if query.state == "running":
        # They share an index with the pending posts, but none of them is far in the future.
        horizon = clock.now() + timing.CLAIM_AHEAD
        until = min(until or horizon, horizon)
    read: Callable[..., Page[Post]] = posts.page
    if wanted := Search.of(query.q, query.label, query.series):
        # The key takes one call. Naming an account takes two, and reading the posts' accounts one.
        calls = MAX_SEARCH_CALLS - (3 if account else 2)
        read = partial(posts.search, wanted, calls=calls)
    found = read(
        account=account_id,
        among=actor.accounts,
        state=query.state,
        since=query.since,
        until=until,
        cursor=query.cursor,
        limit=query.limit,
        descending=query.order == "desc",
    )
    matching = [
        post
        for post in found.items
        if query.state in (None, post.state) and policy.allows(actor, "read", post.account)
    ]
    return Page(matching, found.cursor)


def fitting(views: list[PostView]) -> list[PostView]:
    """The first of these, as many as one reply can hold."""
    sizes = accumulate(len(msgspec.json.encode(view)) for view in views)
    return views[: max(1, sum(size <= _MAX_PAGE_BYTES for size in sizes))]


def show(post: Post, actor: Actor, account: Account | None = None) -> PostView:
    """For a service that has already asked the policy. `account` saves a read."""
    return _view(post, account or accounts.repo.find(post.account), actor)


def show_all(
    found: Sequence[Post], actor: Actor, owners: Mapping[str, Account] | None = None
) -> list[PostView]:
    owners = owners or accounts.by_id(post.account for post in found)
    return [_view(post, owners.get(post.account), actor) for post in found]


def _view(post: Post, account: Account | None, actor: Actor) -> PostView:
    return view(
        post,
        account,
        clock.now(),
        may=lambda action: policy.allows_on(actor, action, post),
        stack_paused=settings.get().paused,
    )


def _account(query: PostQuery, actor: Actor) -> Account | None:
    return account_queries.with_posts(query.account, actor) if query.account else None
