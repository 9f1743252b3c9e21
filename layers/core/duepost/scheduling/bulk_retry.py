"""Retries many posts. They join their accounts' backlogs, so they go out in order and spaced."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

from msgspec.structs import replace

from duepost import clock, parallel, settings
from duepost.access import policy
from duepost.accounts.account_queries import authorized
from duepost.errors import Conflict, DuepostError, Invalid
from duepost.model import actions, allowed_actions, retry_summary
from duepost.model.actor import Actor
from duepost.model.post import Post
from duepost.model.post_view import PostView
from duepost.model.requests import BulkRetry
from duepost.model.retry_summary import Summary
from duepost.publishing import order
from duepost.scheduling.changing import authorize, change, checked
from duepost.scheduling.post_queries import show_all, stored_among
from duepost.store import accounts, posts

# A request has 29 seconds, and the page that is begun last must end within them.
TIME_IN_A_REQUEST = timedelta(seconds=15)


class Retried(NamedTuple):
    """A dry run gives the posts as they would be."""

    posts: list[PostView]
    # Why each of the others was left, by id.
    refused: dict[str, DuepostError]
    cursor: str | None = None

    @property
    def summary(self) -> Summary:
        rules = settings.rules()
        return retry_summary.of(self.posts, rules.catch_up, rules.max_lateness, clock.now())


def every_page(page_at: Callable[[str | None], Retried], time: timedelta | None = None) -> Retried:
    """Joins the pages of a retry. A cursor in the result means that `time` ran out first."""
    stop_at = time and clock.now() + time
    done = page_at(None)
    while done.cursor and not (stop_at and clock.now() >= stop_at):
        page = page_at(done.cursor)
        done = Retried(done.posts + page.posts, done.refused | page.refused, page.cursor)
    turns = retry_summary.turns(done.posts, settings.rules().catch_up)
    in_turn = [replace(it, next_due_at=turns.get(it.id, it.next_due_at)) for it in done.posts]
    return done._replace(posts=in_turn)


def retry_all(request: BulkRetry, actor: Actor, time: timedelta | None = None) -> Retried:
    return every_page(lambda cursor: retry(replace(request, cursor=cursor), actor), time)


def retry(request: BulkRetry, actor: Actor) -> Retried:
    """Without ids, it takes one page of the failed posts. Repeat it with the cursor."""
    has_filters = request.since or request.account or request.cursor
    if request.failed + request.held + bool(request.ids) != 1 or (request.ids and has_filters):
        raise Invalid.at("ids", "Give either ids, or `failed` or `held` with its filters.")
    if request.ids:
        return retry_each(request.ids, actor, dry_run=request.dry_run)
    account = request.account and authorized(request.account, actor, "retry").id
    page = posts.page(account=account, among=actor.accounts, state="failed", cursor=request.cursor)
    chosen = [post.id for post in page.items if _is_chosen(post, request)]
    retried = retry_each(chosen, actor, only_failed=True, dry_run=request.dry_run)
    return retried._replace(cursor=page.cursor)


def _is_chosen(post: Post, request: BulkRetry) -> bool:
    """What a restore held may be live already, so `failed` never takes it."""
    if post.state != "failed" or not post.failure or not post.finished_at:
        return False
    is_wanted = post.failure.reason == "held" if request.held else not post.is_held
    return is_wanted and post.finished_at >= (request.since or post.finished_at)


def retry_each(
    post_ids: Sequence[str],
    actor: Actor,
    *,
    only_failed: bool = False,
    dry_run: bool = False,
    revisions: Mapping[str, int] | None = None,
) -> Retried:
    """One post's refusal doesn't stop the others. Nothing is ever republished this way."""
    policy.require(actor, "retry")
    unique = list(dict.fromkeys(post_ids))
    read = {post.id: post for post in stored_among(unique, actor)}
    # A post that will be left as it is takes no turn.
    turns = _turns([it for it in read.values() if it.state == "failed" or not only_failed])

    def released(post: Post) -> Post:
        allowed_actions.require_revision(post, revisions[post.id] if revisions else None)
        if only_failed and post.state != "failed":
            raise Conflict(f"This post is {post.state} by now.", "wrong-state")
        return actions.release(post, clock.now(), actor, turns.get(post.id, clock.now()))

    def outcome(post_id: str) -> Post | DuepostError:
        try:
            if not dry_run:
                return change(post_id, "retry", actor, released)
            post = read.get(post_id) or posts.repo.get(post_id)
            authorize(post, "retry", actor)
            return checked(post, released(post), dry_run=True)
        except DuepostError as error:
            return error

    outcomes = dict(zip(unique, parallel.each(outcome, unique), strict=True))
    return Retried(
        show_all([post for post in outcomes.values() if isinstance(post, Post)], actor),
        {id: error for id, error in outcomes.items() if isinstance(error, DuepostError)},
    )


def _turns(chosen: list[Post]) -> dict[str, datetime]:
    """The earliest that each can go. So none wakes before the one ahead of it is stored."""
    now, gap = clock.now(), settings.rules().catch_up
    lines: dict[str, list[Post]] = defaultdict(list)
    for post in sorted(chosen, key=posts.position):
        is_left = post.state in ("running", "published") or post.is_rejected
        if post.scheduled_at <= now and not is_left:
            lines[post.account].append(post)
    owners = accounts.by_id(lines)
    turns: dict[str, datetime] = {}
    for account_id, line in lines.items():
        account = owners.get(account_id)
        first_at = order.expected_at(line[0], max(now, (account and account.catch_up_at) or now))
        turns |= {post.id: first_at + gap * place for place, post in enumerate(line)}
    return turns
