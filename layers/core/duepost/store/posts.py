"""Where posts are kept, and how they are listed."""

from collections.abc import Collection, Iterator
from datetime import datetime

from duepost import clock, parallel
from duepost.errors import NotFound
from duepost.model import timing
from duepost.model.post import Post, State
from duepost.model.record import MAX_PAGE
from duepost.model.search import Search
from duepost.store import due, filtered_listing, listing, post_formats, table, word_index
from duepost.store.listing import Page
from duepost.store.repository import Attributes, Repository
from duepost.store.table import Index, Item


def position(post: Post) -> str:
    return f"{clock.stamp(post.scheduled_at)}#{clock.stamp(post.created_at)}#{post.id}"


def cursor_after(post: Post) -> str:
    return listing.cursor_at(position(post))


def _stage(state: State) -> str:
    # A running post is listed with the pending ones, so that a claim rewrites no listing index.
    return "pending" if state == "running" else state


def _attributes(post: Post) -> Attributes:
    attributes: Attributes = {
        "kind": "post",
        "position": position(post),
        "account": post.account,
        "stage": _stage(post.state),
        "account_stage": f"{post.account}#{_stage(post.state)}",
        "state": post.state,
        "at_risk": "yes" if post.at_risk else None,
        **word_index.attributes(post),
    }
    wake_at = timing.earliest_wake_at(post)
    if post.due_at and wake_at:
        attributes["due_shard"] = due.shard_of(post.id)
        attributes["due_at"] = clock.stamp(post.due_at)
        attributes["wake_at"] = clock.stamp(wake_at)
    return attributes


repo = Repository("post", Post, _attributes, post_formats.UPGRADES)


def not_found(post_id: str) -> NotFound:
    """What `repo.get` raises for an id that no post has."""
    return NotFound(f"There is no post with the id {post_id}.")


def page(
    *,
    account: str | None = None,
    among: Collection[str] | None = None,
    state: State | None = None,
    since: datetime | None = None,
    until: datetime | None = None,
    cursor: str | None = None,
    limit: int = MAX_PAGE,
    descending: bool = False,
) -> Page[Post]:
    """Lists by `scheduled_at`, from `since` up to but not including `until`.

    `pending` includes the running posts. An index may lag, so a page can be short, or hold a post
    that has just left the state; only a missing cursor ends the list.

    Without `account`, it lists the accounts `among`, and reads no row of another. None is all.
    """
    (index, keys), (start, end) = _partitions(account, among, state), _bounds(since, until)
    return listing.page(
        repo,
        index,
        *keys,
        start=start,
        end=end,
        cursor=cursor,
        limit=limit,
        descending=descending,
    )


def search(
    wanted: Search,
    *,
    account: str | None,
    among: Collection[str] | None,
    state: State | None,
    since: datetime | None,
    until: datetime | None,
    cursor: str | None,
    limit: int,
    descending: bool,
    calls: int,
) -> Page[Post]:
    """Like `page`, for the posts that match. It makes at most `calls` calls to the table.

    With `among`, the queries that are made together for its accounts count as one call.
    """
    start, end = _bounds(since, until)

    def is_wanted(post: Post) -> bool:
        return state in (None, post.state) and wanted.finds(post)

    if among is not None:
        # `by_words` has one partition. Its cost and its cursors would tell of other accounts.
        index, keys = _partitions(account, among, state)
        own = listing.position_pages(index, keys, start, end, cursor, descending)
        return filtered_listing.page(repo, own, is_wanted, limit=limit, calls=calls)
    if state and state not in word_index.SIDE_STAGES:
        # Only time tells these rows apart: the published posts end where the pending ones begin.
        is_past, calls = state == "published", calls - 1
        edge = next(table.query(*_index_for(account, state), limit=1, descending=is_past), None)
        if not edge:
            return Page([], None)
        start, end = (
            (start, min(end, edge.position)) if is_past else (max(start, edge.position), end)
        )
    within, after = listing.remaining(start, end, cursor, descending)
    if within is None:
        return Page([], None)
    passing = word_index.row_filter(wanted, account, state)
    pages = table.position_pages("by_words", "post", within, passing, descending=descending)
    return filtered_listing.page(
        repo,
        (([it for it in places if it != after], reached) for places, reached in pages),
        is_wanted,
        limit=limit,
        calls=calls,
    )


def _bounds(since: datetime | None, until: datetime | None) -> tuple[str, str]:
    start = clock.stamp(since) if since else listing.FIRST
    return start, clock.stamp(until) if until else listing.LAST


def count(
    state: State,
    account: str | None = None,
    *,
    among: Collection[str] | None = None,
    most: int,
    until: datetime | None = None,
) -> int:
    """It costs a read of each row, so it stops at `most`."""
    before = Item.position < clock.stamp(until) if until else None
    index, keys = _partitions(account, among, state)
    return min(sum(parallel.each(lambda key: table.count(index, key, most, before), keys)), most)


def times_after(
    account: str | None, state: State, since: datetime
) -> Iterator[tuple[datetime, str]]:
    """The scheduled time and the id of each post. It reads keys alone, some thousands a call."""
    for row in table.query(*_index_for(account, state), Item.position > clock.stamp(since)):
        yield datetime.fromisoformat(row.position.partition("#")[0]), row.record_id


def waiting_before(post: Post, since: datetime | None, most: int) -> list[str]:
    """The ids of the account's pending and running posts that come before it, the nearest first."""
    within = Item.position.between(clock.stamp(since) if since else listing.FIRST, position(post))
    rows = table.query(*_index_for(post.account, "pending"), within, limit=most, descending=True)
    return [row.record_id for row in rows if row.record_id != post.id]


def _partitions(
    account: str | None, among: Collection[str] | None, state: State | None
) -> tuple[Index, list[str]]:
    if account or among is None:
        index, key = _index_for(account, state)
        return index, [key]
    keys = [_index_for(each, state)[1] for each in among]
    return "by_account_stage" if state else "by_account", keys


def _index_for(account: str | None, state: State | None) -> tuple[Index, str]:
    if account and state:
        return "by_account_stage", f"{account}#{_stage(state)}"
    if state:
        return "by_stage", _stage(state)
    return ("by_account", account) if account else ("by_kind", "post")
