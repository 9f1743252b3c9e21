"""Shifts, cancels, labels or approves many posts: first a preview, then just what that showed.

The preview gives each post's revision, and the change applies to that revision only. Each changed
post also remembers the preview's idempotency key. So none is changed twice: not by a repeat, and
not when a shift has moved it into a page of the preview that is yet to be read.
"""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import timedelta
from typing import NamedTuple

from msgspec.structs import replace

from duepost import clock, ids, parallel
from duepost.access import policy
from duepost.errors import DuepostError, NotFound
from duepost.model import allowed_actions, bulk_changes, request_keys
from duepost.model.account import Account
from duepost.model.actor import Actor
from duepost.model.allowed_actions import PostAction
from duepost.model.bulk_changes import Change, ChangeAction, PreviewRequest
from duepost.model.post import Post
from duepost.model.post_view import PostView
from duepost.model.record import MAX_PAGE
from duepost.publishing import enqueue
from duepost.scheduling import creating, post_queries, selecting
from duepost.scheduling.changing import authorize, checked
from duepost.scheduling.series import topping_up
from duepost.scheduling.slots import allocation
from duepost.schemas.bulk_changes import PlannedPost
from duepost.store import accounts, posts
from duepost.telemetry import log

_ASKS_POLICY_FOR: dict[ChangeAction, PostAction] = {
    "shift": "edit",
    "label": "edit",
    "cancel": "cancel",
    "approve": "approve",
}
# For so long, the same shift under another idempotency key may well be a second tab's.
_JUST_SHIFTED = timedelta(hours=1)


class Preview(NamedTuple):
    planned: list[PlannedPost]
    # The ids of those that are as wanted already.
    unchanged: list[str]
    # Why each of the others would be left, by id.
    refused: dict[str, DuepostError]
    idempotency_key: str
    cursor: str | None
    # Those of the unchanged that an earlier request changed under the same idempotency key.
    repeated: list[str]

    @property
    def revisions(self) -> dict[str, int]:
        return {each.post.id: each.post.revision for each in self.planned}


class Changed(NamedTuple):
    # With those that an earlier request changed under the same idempotency key.
    posts: list[PostView]
    refused: dict[str, DuepostError]
    # The revisions that were not tried, because the time ran out.
    left: dict[str, int]
    # The ids of the posts that such an earlier request changed.
    repeated: list[str]


def allows(action: ChangeAction, actor: Actor, *, draft: bool) -> bool:
    return policy.allows(actor, _ASKS_POLICY_FOR[action], draft=draft)


def preview(request: PreviewRequest, actor: Actor) -> Preview:
    """One page. Repeat it with the cursor."""
    change = _allowed(request.change, actor)
    place, _, key = (request.cursor or "").partition(".")
    key = key or request.idempotency_key or ids.new()
    chosen = selecting.page(request, place or None, actor)
    decider = _Decider(change, key, actor, accounts.by_id(it.account for it in chosen.posts))
    views = post_queries.fitting(post_queries.show_all(chosen.posts, actor, decider.owners))
    chosen = chosen.first(len(views))
    page = Preview([], [], chosen.missing, key, chosen.place and f"{chosen.place}.{key}", [])
    for post, view in zip(chosen.posts, views, strict=True):
        try:
            after = decider.decide(post, dry_run=True)
        except DuepostError as error:
            page.refused[post.id] = error
            continue
        if after == post:
            page.unchanged.append(post.id)
            if decider.is_repeat(post):
                page.repeated.append(post.id)
        else:
            page.planned.append(decider.plan(post, view, after))
    return page


def preview_all(request: PreviewRequest, actor: Actor, time: timedelta | None = None) -> Preview:
    """Joins the pages. A cursor in the result means that `time` ran out first."""
    stop_at = None if time is None else clock.now() + time
    whole = preview(request, actor)
    while whole.cursor and not (stop_at and clock.now() >= stop_at):
        page = preview(replace(request, cursor=whole.cursor), actor)
        whole.planned.extend(page.planned)
        whole.unchanged.extend(page.unchanged)
        whole.repeated.extend(page.repeated)
        whole = whole._replace(refused=whole.refused | page.refused, cursor=page.cursor)
    # A post that someone moved meanwhile may have come twice.
    once = {each.post.id: each for each in whole.planned}.values()
    return whole._replace(planned=sorted(once, key=lambda each: each.post.scheduled_at))


def apply(
    change: Change,
    revisions: Mapping[str, int],
    idempotency_key: str,
    actor: Actor,
    time: timedelta | None = None,
) -> Changed:
    """`revisions` and the key are a preview's. One post's refusal doesn't stop the others."""
    _allowed(change, actor)
    stop_at = None if time is None else clock.now() + time
    done = Changed([], {}, dict(revisions), [])
    while done.left:
        batch = {post_id: done.left.pop(post_id) for post_id in list(done.left)[:MAX_PAGE]}
        changed = _apply_batch(change, batch, idempotency_key, actor)
        done.posts.extend(changed.posts)
        done.refused.update(changed.refused)
        done.repeated.extend(changed.repeated)
        if stop_at and clock.now() >= stop_at:
            break
    return done


def _apply_batch(change: Change, revisions: dict[str, int], key: str, actor: Actor) -> Changed:
    found = post_queries.stored_among(list(revisions), actor)
    decider = _Decider(change, key, actor, accounts.by_id(post.account for post in found))

    def decide(post: Post) -> Post:
        return decider.decide(post, revisions[post.id])

    def outcome(post: Post) -> Post | DuepostError:
        try:
            if (after := decide(post)) == post:
                return post
            stored = enqueue.save(after) or posts.repo.change(post.id, decide, enqueue.save)
        except DuepostError as error:
            return error
        log.info(stored.history[-1].event, post_id=post.id, by=actor.label)
        return stored

    changed, repeated, refused = [], [], selecting.missing(revisions, found)
    moves: dict[str, list[tuple[Post, Post]]] = defaultdict(list)
    for before, after in zip(found, parallel.each(outcome, found), strict=True):
        if isinstance(after, DuepostError):
            refused[before.id] = after
            continue
        changed.append(after)
        if decider.is_repeat(before):
            repeated.append(before.id)
        if (before.state, before.scheduled_at) != (after.state, after.scheduled_at):
            moves[after.account].append((before, after))
    # Once for each account: post by post, the threads would race for its record of slots.
    for account_id, pairs in moves.items():
        allocation.note(decider.owners[account_id], pairs)
        topping_up.after_changes(pairs)
    return Changed(post_queries.show_all(changed, actor, decider.owners), refused, {}, repeated)


@dataclass(frozen=True)
class _Decider:
    change: Change
    key: str
    actor: Actor
    owners: dict[str, Account]

    def decide(self, post: Post, revision: int | None = None, *, dry_run: bool = False) -> Post:
        authorize(post, _ASKS_POLICY_FOR[self.change.action], self.actor)
        if self.is_repeat(post):
            return post
        allowed_actions.require_revision(post, revision)
        if not (account := self.owners.get(post.account)):
            raise NotFound("This post's account is gone.")
        after = bulk_changes.applied(self.change, post, account, clock.now(), self.actor)
        if after == post:
            return post
        if self.change.action == "shift" and not dry_run:
            after = creating.with_warnings(after, account)
        after = request_keys.remembering(after, self.key, self.change.digest)
        return checked(post, after, dry_run=dry_run)

    def is_repeat(self, post: Post) -> bool:
        return request_keys.is_repeat(post, self.key, self.change.digest)

    def plan(self, post: Post, view: PostView, after: Post) -> PlannedPost:
        due_now = self.change.action == "approve" and after.scheduled_at <= clock.now()
        warning = bulk_changes.shifted_time(self.change, post, self.owners[post.account]).warning
        if self._was_just_shifted(post):
            again = "It has had this same shift already, and would move a second time."
            warning = f"{again} {warning}" if warning else again
        return PlannedPost(view, after.state, after.scheduled_at, after.labels, due_now, warning)

    def _was_just_shifted(self, post: Post) -> bool:
        return (
            self.change.action == "shift"
            and request_keys.latest_digest(post) == self.change.digest
            and clock.now() - post.history[-1].at < _JUST_SHIFTED
        )


def _allowed(change: Change, actor: Actor) -> Change:
    policy.require(actor, _ASKS_POLICY_FOR[change.action], draft=True)
    bulk_changes.check(change)
    return change
