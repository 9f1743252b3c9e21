"""Finds the post that a row stands for, and how the two differ."""

from collections.abc import Collection, Iterator, Sequence
from datetime import UTC, timedelta
from functools import lru_cache, partial
from itertools import chain
from typing import NamedTuple

from msgspec.structs import replace

from duepost import clock
from duepost.accounts.account_queries import authorized
from duepost.decoding import decode
from duepost.errors import Conflict, Invalid
from duepost.model import imported, validation
from duepost.model.account import Account
from duepost.model.actor import Actor
from duepost.model.imported import Editable
from duepost.model.post import SLOT_HOLDING, Post
from duepost.model.requests import NewPost
from duepost.model.timing import time_problem
from duepost.scheduling import changing, idempotency, import_files, references
from duepost.schemas.imports import (
    BatchRow,
    Change,
    Match,
    Sketch,
    Update,
    WaitingPage,
    WaitingQuery,
)
from duepost.sheets import matching
from duepost.store import import_records, listing, posts
from duepost.store.repository import MAX_ID_LENGTH

_PAGE = 1000
_SHARED_SECONDS = 300
# A spreadsheet drops the fraction of a second from a time that was exported.
_SAME_TIME = timedelta(seconds=1)


class Known(NamedTuple):
    post: Post
    # This very row made or updated it.
    by_key: bool


def waiting_page(query: WaitingQuery, actor: Actor) -> WaitingPage:
    account = authorized(query.account, actor, "read")
    page = posts.page(account=account.id, state=query.state, cursor=query.cursor, limit=_PAGE)
    return WaitingPage([_sketch(it) for it in page.items if it.state in SLOT_HOLDING], page.cursor)


def waiting(account: Account, but_of_import: str | None = None) -> Iterator[Sketch]:
    for state in ("pending", "draft"):
        read = partial(posts.page, account=account.id, state=state, limit=_PAGE)
        for post in chain.from_iterable(listing.pages(read)):
            is_own = post.imported and post.imported.id == but_of_import
            if post.state in SLOT_HOLDING and not is_own:
                yield _sketch(post)


def known_posts(
    rows: Sequence[BatchRow], account: Account, actor: Actor
) -> tuple[dict[int, Known], dict[int, Post]]:
    """By row, the post that its key or its id names: those that count, and the withdrawn ones."""
    # The last one that exists counts, so the id that this actor would give comes last.
    row_ids = [idempotency.post_ids(row.key, account.id, actor)[::-1] for row in rows]
    links = import_records.row_posts.find_many(list(chain.from_iterable(row_ids)))
    updated = {each.id: each.post_id for each in links}
    candidates = [
        (row.row, post_id, post_id != named)
        for row, own in zip(rows, row_ids, strict=True)
        for named in [row.update.id if row.update else row.exported_id]
        for post_id in (*map(updated.get, own), *((*own, named) if row.update else (named, *own)))
        if post_id and len(post_id) <= MAX_ID_LENGTH
    ]
    found = {post.id: post for post in posts.repo.find_many([id for _, id, _ in candidates])}
    known, withdrawn = {}, {}
    for number, post_id, by_key in candidates:
        if (post := found.get(post_id)) and post.account == account.id:
            if imported.is_withdrawn(post):
                withdrawn[number] = post
            else:
                known[number] = Known(post, by_key)
    return known, withdrawn


def alike_posts(
    rows: Sequence[Sketch], account: Account, taken: Collection[str], import_id: str, dry_run: bool
) -> dict[int, Post]:
    """By row, the waiting post that it would repeat."""
    if not rows:
        return {}
    period = clock.now().timestamp() // _SHARED_SECONDS
    others = _waiting_for(account, import_id, dry_run, period)
    pairs = matching.pair(rows, (it for it in others if it.id not in taken))
    found = {post.id: post for post in posts.repo.find_many(list(pairs.values()))}
    return {number: found[post_id] for number, post_id in pairs.items() if post_id in found}


@lru_cache(maxsize=1)
def _waiting_for(account: Account, import_id: str, dry_run: bool, period: float) -> list[Sketch]:
    """The batches of one import follow each other, so they share one read of the posts."""
    return list(waiting(account, import_id))


def difference(
    row: BatchRow, post: Post, actor: Actor, *, by_key: bool
) -> tuple[Editable, Match] | None:
    """What the row would make of the post. None if that is nothing, or not the row's to say."""
    if row.update and post.state not in SLOT_HOLDING:
        raise changed_meanwhile()
    if post.state not in SLOT_HOLDING or (by_key and imported.is_edited(post)):
        return None
    try:
        values = _values(row, post, actor, by_key)
    except Invalid:
        if by_key:
            return None  # A limit may have been tightened since it was imported.
        raise
    now = Editable.of(post)
    if not (changes := _changes(now, values)):
        return None
    stale = row.exported_revision is not None and imported.is_edited(post, row.exported_revision)
    text = post.contents[0].text
    return values, Match(post.id, post.revision, text, now.scheduled_at, changes, stale)


def changed_files(row: BatchRow, post: Post) -> tuple[str, ...]:
    """For the row that made this post. After an edit, its files say nothing of the row's."""
    if row.weight == 1 or imported.is_edited(post):
        return ()
    try:
        request = decode({**row.post, "account": post.account}, NewPost)
    except Invalid:
        return ()
    return import_files.not_in(post.contents, request)


def updated(post: Post, values: Editable, seen: Update, actor: Actor, dry_run: bool) -> Post:
    changing.authorize(post, "edit", actor)
    if (post.id, post.revision) != (seen.id, seen.revision):
        raise changed_meanwhile()
    now, at = clock.now(), values.scheduled_at
    if at and at != post.scheduled_at and (problem := time_problem(at, now)):
        raise Invalid.at("scheduled_at", problem)
    return changing.checked(post, imported.with_values(post, values, now, actor), dry_run=dry_run)


def changed_meanwhile() -> Conflict:
    return Conflict("Its post was changed after the preview, so it was not updated.")


def _values(row: BatchRow, post: Post, actor: Actor, by_key: bool) -> Editable:
    request, now = decode({**row.post, "account": post.account}, NewPost), Editable.of(post)
    at = request.scheduled_at
    stays = not at or (not post.untimed and abs(at - post.scheduled_at) < _SAME_TIME)
    request = validation.checked(replace(request, scheduled_at=None), clock.now())
    request = import_files.with_uploads_of(post.contents, request, by_key=by_key)
    request = references.resolved(request, post.account, actor, post.contents)
    # Only an export is known to have had the labels, so only there does a blank clear them.
    has_labels = request.labels or row.exported_revision is not None
    return Editable(
        contents=request.contents,
        scheduled_at=now.scheduled_at if stays else at and at.astimezone(UTC),
        on_break=request.on_break or post.on_break,
        labels=request.labels if has_labels else post.labels,
    )


def _changes(old: Editable, new: Editable) -> tuple[Change, ...]:
    def aspects(values: Editable) -> dict[Change, object]:
        first = values.contents[0]
        return {
            "time": values.scheduled_at,
            "text": first.text,
            "media": first.media,
            "replies": values.contents[1:],
            "options": (first.options, values.on_break),
            "labels": values.labels,
        }

    if old == new:
        return ()
    before = aspects(old)
    return tuple(name for name, value in aspects(new).items() if value != before[name])


def _sketch(post: Post) -> Sketch:
    first, *further = post.contents
    return Sketch.of(post.id, None if post.untimed else post.scheduled_at, first, further)
