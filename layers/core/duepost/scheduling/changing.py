"""Edits, cancels and reviews a post. `model.actions` decides; this reads and stores.

Each takes a `revision`. If one is given, the change is made only to that revision of the post.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import msgspec
from msgspec.structs import replace

from duepost import clock
from duepost.access import policy
from duepost.decoding import decode
from duepost.errors import Conflict, Invalid
from duepost.media import retention
from duepost.model import actions, allowed_actions, labels, validation
from duepost.model.actor import Actor
from duepost.model.allowed_actions import PostAction
from duepost.model.content import Content
from duepost.model.post import Post
from duepost.model.post_view import ContentView, PostView
from duepost.model.requests import Approval, PostBody, Rejection
from duepost.publishing import enqueue, order
from duepost.scheduling import creating, references
from duepost.scheduling.post_queries import require_in_reach, show
from duepost.scheduling.series import topping_up
from duepost.scheduling.slots import allocation
from duepost.store import accounts, posts
from duepost.telemetry import log

_TIMING_FIELDS = {"scheduled_at", "next_slot", "on_break", "labels"}


def authorize(post: Post, action: PostAction, actor: Actor, revision: int | None = None) -> None:
    require_in_reach(post, actor)
    policy.require_on(actor, action, post)
    allowed_actions.require_revision(post, revision)


def change(
    post_id: str,
    action: PostAction,
    actor: Actor,
    decide: Callable[[Post], Post],
    revision: int | None = None,
) -> Post:
    before: Post

    def decide_safely(post: Post) -> Post:
        nonlocal before
        before = post
        authorize(post, action, actor, revision)
        return checked(post, decide(post))

    def save(post: Post) -> Post | None:
        if stored := enqueue.save(post):
            log.info(post.history[-1].event, post_id=post.id, by=actor.label)
            allocation.note_change(before, stored)
            order.wake_next(before, stored)
            topping_up.after_changes([(before, stored)])
        return stored

    return posts.repo.change(post_id, decide_safely, save)


def checked(before: Post, after: Post, *, dry_run: bool = False) -> Post:
    """A post that gets new content, or a new start, must still have its account and its files."""
    if after.state in ("draft", "pending") and (
        before.state != after.state or after.restarted_at != before.restarted_at
    ):
        allowed_actions.require_account(accounts.repo.get(after.account))
    if after.contents != before.contents:
        retention.retain_for(after, dry_run=dry_run)
    elif before.finished_at and not after.finished_at:
        try:
            retention.retain_for(after, dry_run=dry_run)
        except Invalid as invalid:
            fix = "schedule a new post" if before.state == "published" else "edit the post"
            raise Conflict(f"{invalid.problems[0].message} Then {fix} with it.") from None
    return after


def open_for_editing(post_id: str, actor: Actor) -> PostView:
    """Raises what an edit would, so that nobody types one in vain."""
    post = posts.repo.get(post_id)
    authorize(post, "edit", actor)
    allowed_actions.require(post, "edit")
    return show(post, actor)


def edit(post_id: str, patch: Any, actor: Actor, revision: int | None = None) -> PostView:
    """`patch` holds the fields of `PostBody` to replace. Null clears one; a cleared time is now.

    Labels alone can be changed in any state but running.
    """
    if not isinstance(patch, dict):
        raise Invalid.at("body", "Give an object with the fields to change.")

    def labelled(post: Post) -> Post:
        if "labels" not in patch:
            return post
        wanted = labels.tidy(_patched(post, {"labels": patch["labels"]}, True).labels)
        return actions.label(post, wanted, clock.now(), actor)

    def edited(post: Post) -> Post:
        allowed_actions.require(post, "edit")
        now = clock.now()
        # Content that stays is not judged again: a limit may have been tightened since.
        keeps_content = patch.keys() <= _TIMING_FIELDS
        body = _patched(post, patch, keeps_content)
        # The time that the post has may be sent back, even if it has passed.
        stays = "scheduled_at" not in patch or body.scheduled_at == post.scheduled_at
        live = sum(1 for part in post.parts if part.live_at)
        check_all = partial(validation.checked, live=live)
        check = validation.with_checked_time if keeps_content else check_all
        body = check(replace(body, scheduled_at=None) if stays else body, now)
        body = references.resolved(body, post.account, actor, post.contents)
        at = post.scheduled_at if stays else body.scheduled_at or now
        contents = post.contents if keeps_content else _with_unknown_fields(body.contents, post)
        account = accounts.repo.get(post.account)
        on_break = body.on_break or account.on_break
        if body.next_slot:
            # An edit that will be refused must not hold a slot.
            trial = actions.edit(post, contents, at, on_break, now, actor)
            retention.retain_for(trial, dry_run=True)
            at = allocation.take_one(account, post, dry_run=bool(post.finished_at)).scheduled_at
        post = actions.edit(post, contents, at, on_break, now, actor)
        return creating.with_warnings(labelled(post), account)

    decide = labelled if patch.keys() == {"labels"} else edited
    return show(change(post_id, "edit", actor, decide, revision), actor)


def _patched(post: Post, patch: dict[str, Any], keeps_content: bool) -> PostBody:
    fields: dict[str, Any] = {"on_break": post.on_break}
    if not keeps_content:
        first, *replies = msgspec.to_builtins(_known_fields(post.contents))
        fields |= {**first, "replies": replies}
    known = PostBody.__struct_fields__
    given = (fields | patch).items()
    kept = {name: value for name, value in given if value is not None or name not in known}
    return decode(kept, PostBody)


def _known_fields(contents: Sequence[Content]) -> list[ContentView]:
    return msgspec.convert(contents, list[ContentView], from_attributes=True)


def _with_unknown_fields(edited: Sequence[Content], post: Post) -> list[Content]:
    """No request can name what a later release stored, so that stays with whatever is unchanged."""
    unchanged = dict(zip(_known_fields(post.contents), post.contents, strict=True))
    items = {replace(it, unknown_fields=()): it for old in post.contents for it in old.media}
    first, *replies = (
        unchanged.get(known) or replace(new, media=tuple(items.get(it, it) for it in new.media))
        for known, new in zip(_known_fields(edited), edited, strict=True)
    )
    # The first part is edited field by field, so whatever the edit left alone stays as stored.
    [was, now] = _known_fields([post.contents[0], first])
    changed = {
        name: getattr(first, name)
        for name in ContentView.__struct_fields__
        if getattr(was, name) != getattr(now, name)
    }
    return [replace(post.contents[0], **changed), *replies]


def cancel(post_id: str, actor: Actor, revision: int | None = None) -> PostView:
    def cancelled(post: Post) -> Post:
        return actions.cancel(post, clock.now(), actor)

    return show(change(post_id, "cancel", actor, cancelled, revision), actor)


def approve(
    post_id: str, approval: Approval, actor: Actor, revision: int | None = None
) -> PostView:
    def approved(post: Post) -> Post:
        return actions.approve(post, clock.now(), actor, approval.scheduled_at)

    return show(change(post_id, "approve", actor, approved, revision), actor)


def reject(
    post_id: str, rejection: Rejection, actor: Actor, revision: int | None = None
) -> PostView:
    def rejected(post: Post) -> Post:
        return actions.reject(post, clock.now(), actor, rejection.reason)

    return show(change(post_id, "reject", actor, rejected, revision), actor)


def resubmit(post_id: str, actor: Actor, revision: int | None = None) -> PostView:
    def resubmitted(post: Post) -> Post:
        return actions.resubmit(post, clock.now(), actor)

    return show(change(post_id, "resubmit", actor, resubmitted, revision), actor)


def take_back(post_id: str, actor: Actor, revision: int | None = None) -> PostView:
    def taken_back(post: Post) -> Post:
        return actions.take_back(post, clock.now(), actor)

    return show(change(post_id, "take_back", actor, taken_back, revision), actor)
