"""Schedules a post, or saves it as a draft."""

from collections.abc import Iterable
from typing import Any

import msgspec
from msgspec.structs import replace
from pynamodb.transactions import TransactWrite

from duepost import clock, ids, settings
from duepost.access import policy
from duepost.accounts import account_queries
from duepost.decoding import decode
from duepost.errors import Invalid, KeyReused
from duepost.media import retention
from duepost.model import reviewing, validation, warnings
from duepost.model.account import Account
from duepost.model.actor import Actor
from duepost.model.post import Part, Post
from duepost.model.post_view import PostView
from duepost.model.requests import NewPost
from duepost.publishing import enqueue
from duepost.scheduling import idempotency, references, reply_targets
from duepost.scheduling.post_queries import show
from duepost.scheduling.slots import allocation, slot_rules
from duepost.store import posts
from duepost.telemetry import log


def schedule(
    data: Any,
    actor: Actor,
    *,
    idempotency_key: str | None = None,
    typed_time: str | None = None,
    dry_run: bool = False,
    transaction: TransactWrite | None = None,
) -> PostView:
    """`data` is a `NewPost` as plain data. A dry run gives the post and stores nothing.

    An idempotency key fixes the post's id, so repeats meet at one item, however concurrent and
    however much later they come. `typed_time` is what `scheduled_at` was worked out from, such as
    "2h". Repeats are compared by that, since each works out another time.
    """
    given = decode(data, NewPost)
    policy.require(actor, "create", draft=given.draft)
    named = account_queries.find(given.account, actor)
    # This comes before validation: by now the time of a repeated request may have passed.
    if idempotency_key:
        earlier = idempotency.earlier_posts(idempotency_key, given.account, named, actor)
        if repeated := _repeated(earlier, given, typed_time, named, dry_run):
            return show(repeated, actor)
    request = validation.checked(given, clock.now())
    account = _connected(given.account, named)
    policy.require(actor, "create", account.id, draft=request.draft)
    request = references.resolved(request, account.id, actor)
    post_id, digest = ids.new(), None
    if idempotency_key:
        post_id, _ = idempotency.post_ids(idempotency_key, account.id, actor)
        # A crosspost names its accounts by id, and may be what repeats this request.
        as_stored = given if actor.accounts is None else replace(given, account=account.id)
        digest = digest_of(as_stored, typed_time)
    post = new_post(post_id, digest, request, account, actor)
    retention.retain_for(post, dry_run=dry_run)
    if request.next_slot:
        post = allocation.take_one(account, post, dry_run=dry_run)
    post = with_warnings(post, account)
    if dry_run:
        return show(post, actor, account)
    if transaction:
        return show(enqueue.save_in(transaction, post), actor, account)
    if not (stored := enqueue.save(post)):
        winner = posts.repo.get(post_id)
        return show(_repeated([winner], given, typed_time, account) or winner, actor)
    log.info("scheduled", post_id=post_id, account=post.account, by=actor.label)
    if not request.next_slot:
        allocation.note(account, [(None, stored)])
    return show(stored, actor, account)


def digest_of(request: NewPost, typed_time: str | None = None) -> str:
    return ids.derived(_encoded(request, typed_time))


def _encoded(request: NewPost, typed_time: str | None) -> bytes:
    if typed_time:
        return _encoded(replace(request, scheduled_at=None), None) + typed_time.encode()
    # Stored digests were made with `stop` left out.
    return msgspec.json.encode(
        replace(request, on_break=None) if request.on_break == "stop" else request
    )


def connected_account(name: str, actor: Actor) -> Account:
    return _connected(name, account_queries.find(name, actor))


def _connected(name: str, account: Account | None) -> Account:
    if not account or account.state != "connected":
        raise Invalid.at("account", f"No account {name} is connected.")
    return account


def new_post(
    post_id: str, digest: str | None, request: NewPost, account: Account, actor: Actor
) -> Post:
    """`request` has passed validation. A post that wants a slot is yet to be given one."""
    now = clock.now()
    post = Post(
        id=post_id,
        account=account.id,
        username=account.username,
        state="draft" if request.draft else "pending",
        scheduled_at=request.scheduled_at or now,
        untimed=request.draft and not (request.scheduled_at or request.next_slot),
        created_at=now,
        parts=tuple(Part(content=content) for content in request.contents),
        max_attempts=settings.rules().max_attempts,
        on_break=request.on_break or account.on_break,
        labels=request.labels,
        request_digest=digest,
        review=reviewing.begun(actor, now) if request.draft else None,
    )
    return post.noting(now, "drafted" if request.draft else "scheduled", by=actor)


def with_warnings(post: Post, account: Account) -> Post:
    found = warnings.about(post.contents, post.scheduled_at, account.scopes)
    target = None if post.has_live_part else post.parent_id(0)
    if target and (refused := reply_targets.warning(account, target)):
        found.append(refused)
    if (slot := slot_rules.slot_at(account, post.scheduled_at)) and slot.warning:
        found.append(slot.warning)
    return replace(post, warnings=tuple(found))


def _repeated(
    earlier: Iterable[Post],
    request: NewPost,
    typed_time: str | None,
    account: Account | None,
    dry_run: bool = False,
) -> Post | None:
    """Raises `KeyReused` if there are earlier posts, and this request made none of them."""
    other = None
    for post in earlier:
        names = [request.account]
        if idempotency.is_for(post, request.account, account):
            names.append(post.account)
        spellings = (replace(request, account=name) for name in names)
        if any(_is_same_request(post, it, typed_time, dry_run) for it in spellings):
            return post
        other = post
    if other:
        raise KeyReused(other.id)
    return None


def _is_same_request(
    earlier: Post, request: NewPost, typed_time: str | None, dry_run: bool
) -> bool:
    # The first request may have come without its typed time.
    bodies = {_encoded(request, typed_time), _encoded(request, None)}
    files = idempotency.uploads_in(request.contents), idempotency.uploads_in(earlier.contents)
    return idempotency.has_digest(earlier.request_digest, bodies, *files, dry_run=dry_run)
