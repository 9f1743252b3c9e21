"""The transitions that a publisher makes. Each gives the next post and writes nothing.

pending ─► running ─► published
   ▲──────────┤
 retry, wait  └─► failed
"""

from datetime import datetime, timedelta

from msgspec.structs import replace

from duepost.model import timing
from duepost.model.actor import SYSTEM, Actor
from duepost.model.failure import Failure
from duepost.model.post import WAIT_FOR, Doubt, Post, State, Wait
from duepost.model.timing import Rules

# Rounds of status reads without an answer, after which the post fails as unconfirmed.
MAX_MISSES = 4
ACCOUNT_REMOVED = "The account was removed."
# Time for the keeper to store a token that it has just refreshed.
_TOKEN_SWAP = timedelta(seconds=2)

_WAITS: dict[Wait, str] = {
    "media": "Threads is still processing the media.",
    "threads": "Threads isn't ready to publish it yet.",
    "confirmation": "Checking whether it went live.",
    "quota": "The account's 24-hour quota is full.",
    "rate_limit": "Threads is limiting this account's calls.",
    "paused": "The account is paused.",
    "handover": "Another publisher goes on with it.",
    "outage": "Threads is down for this account.",
    "backlog": "The account's late posts go out oldest first, with a gap between them.",
    "turn": "An earlier post of the account goes first.",
}
# These can hold many posts for long, so what they hold is backlog.
_HOLDS: tuple[Wait, ...] = ("outage", "paused", "quota", "rate_limit", "backlog")


def claim(post: Post, now: datetime, deadline: datetime, rules: Rules) -> Post | None:
    """Takes a due post, or one whose lease has run out; None if it is neither.

    The result is `running`, or `failed` if the post is too late or out of attempts. A post in
    doubt is claimed only to read its status, which uses no attempt.
    """
    claimable = timing.claimable_at(post)
    if claimable is None or now < claimable or post.state == "failed":
        return None
    if post.state == "running":
        post = _after_crash(post, now, claimable - _lease_margin(rules))
    post = replace(
        post, state="running", lease_until=deadline + _lease_margin(rules), next_due_at=None
    )
    if post.doubt:
        return unconfirmed(post, now, rules) if post.doubt.misses >= MAX_MISSES else post
    post = begin_attempt(post, now, rules)
    # If the container is ready, the claim's write stores the mark too, which saves a write.
    ready_at = timing.publishable_at(post)
    goes_next = post.state == "running" and not post.backlog
    if goes_next and ready_at and ready_at <= now + timing.CLAIM_AHEAD:
        return post.changing_part(marked_at=max(now, ready_at))
    return post


def _lease_margin(rules: Rules) -> timedelta:
    # The second covers the difference between two machines' clocks.
    return rules.settle + timedelta(seconds=1)


def _after_crash(post: Post, now: datetime, deadline: datetime) -> Post:
    message = "The publisher stopped before it finished."
    crash = Failure(kind="transient", reason="crash", message=message, part=post.index + 1)
    post = replace(post, waiting_for=None).noting(now, "rescued", crash.message)
    if post.doubt:
        return replace(post, doubt=replace(post.doubt, misses=post.doubt.misses + 1))
    if post.part.marked_at:
        # The lost publisher can have made the call at any time up to its deadline.
        return replace(post, doubt=Doubt(failure=crash, sent_by=deadline, start_again=True))
    return replace(post, failure=crash)


def begin_attempt(post: Post, now: datetime, rules: Rules) -> Post:
    if timing.is_missed(post, now, rules):
        return missed(post, now, rules)
    if post.failure and post.attempt_count >= post.max_attempts:
        return failed(post, post.failure, now)
    post = replace(post, attempt_count=post.attempt_count + 1)
    if post.waiting_for not in (None, "confirmation"):
        return post  # The same attempt, resumed after a wait.
    return post.noting(now, "attempt", f"{post.attempt_count} of {post.max_attempts}")


def went_live(post: Post, threads_id: str | None, now: datetime) -> Post:
    """Records that the current part is live. Its id may be found later."""
    part = replace(
        post.part,
        live_at=post.part.live_at or now,
        threads_id=threads_id,
        container=None,
        children=(),
        children_reused=False,
        refused_at=None,
        dismissed=None,
        unprobed=False,
        # While the id is unknown, the mark tells where in the account's list to look.
        marked_at=None if threads_id else post.part.marked_at,
    )
    return replace(post.with_part(part), doubt=None, waiting_for=None, backlog=False)


def published(post: Post, now: datetime, by: Actor = SYSTEM) -> Post:
    post = replace(post, error=None, failure=None, attempt_count=max(post.attempt_count, 1))
    return finished(post, "published", now).noting(now, "published", by=by)


def attempt_failed(post: Post, failure: Failure, now: datetime, rules: Rules) -> Post:
    """Ends an attempt in which nothing more went live."""
    if is_wait(post, failure, now, rules):
        delay = _TOKEN_SWAP if failure.reason == "token_replaced" else rules.retry_delay
        until = max(now + delay, failure.retry_at or now)
        return waiting(post, WAIT_FOR[failure.reason], until, now, rules)
    post = _unmarked(post)
    post = post.changing_part(refused_at=None, children_reused=bool(post.part.children))
    if not retry_is_due(post, failure):
        return failed(post, failure, now)
    return gated_for_retry(post, failure, now + rules.retry_delay, now)


def is_wait(post: Post, failure: Failure, now: datetime, rules: Rules) -> bool:
    return failure.reason in WAIT_FOR and may_wait(post, now, rules)


def may_wait(post: Post, now: datetime, rules: Rules) -> bool:
    """What is live or in doubt is never missed, so past the lateness limit it uses its tries."""
    return not (post.has_live_part or post.doubt) or now <= timing.lateness_limit(post, rules)


def retry_is_due(post: Post, failure: Failure) -> bool:
    retries_itself = not post.is_bundle or post.on_break == "resume"
    return failure.kind == "transient" and retries_itself and post.attempt_count < post.max_attempts


def gated_for_retry(post: Post, failure: Failure, gate: datetime, now: datetime) -> Post:
    error = f"[retry {post.attempt_count}] {failure.message}"
    if error != post.error:
        post = post.noting(now, "retrying", error)
    post = _gated(post, max(gate, failure.retry_at or gate), "confirmation" if post.doubt else None)
    return replace(post, error=error, failure=failure, backlog=False)


def waiting(post: Post, wait: Wait, until: datetime, now: datetime, rules: Rules) -> Post:
    """Releases a claimed post until a later time, without counting the attempt."""
    if not post.doubt:
        post = replace(_unmarked(post), attempt_count=post.attempt_count - 1)
    return held(post, wait, until, now, rules)


def held(post: Post, wait: Wait, until: datetime, now: datetime, rules: Rules) -> Post:
    """Gates a post that has no attempt under way."""
    if wait not in (post.waiting_for, "handover"):
        # An outage has an event of its own, by which insights count the post as rescued.
        post = post.noting(now, "outage" if wait == "outage" else "waiting", _WAITS[wait])
    limit = timing.lateness_limit(post, rules)
    if wait == "outage" or not (post.doubt or post.has_live_part):
        until = min(until, limit + timedelta(seconds=1))
    post = replace(post, waiting_for=wait, backlog=post.backlog or wait in _HOLDS)
    return _gated(post, min(until, timing.not_after(post) or until), wait)


def failed(post: Post, failure: Failure, now: datetime) -> Post:
    post = replace(_unmarked(post), error=failure.message, failure=failure)
    return finished(post, "failed", now).noting(now, "failed", failure.message)


def missed(post: Post, now: datetime, rules: Rules) -> Post:
    message = f"Not published within {_in_words(rules.max_lateness)} of its time."
    if timing.is_overtaken(post, now):
        message = "Skipped, since its series has moved on to its next date or version."
    if cause := _WAITS[post.waiting_for] if post.waiting_for else post.error:
        message += f" {cause}"
    return failed(post, Failure(kind="missed", reason="late", message=message), now)


def unconfirmed(post: Post, now: datetime, rules: Rules) -> Post:
    """Hands the doubt to a person. If only the last part's id is unknown, that fails nothing."""
    assert post.doubt
    if post.parts[-1].live_at:
        return published(went_live(post, None, now), now)
    cause = post.doubt.failure
    if post.part.live_at:
        message = (
            f"Part {post.index + 1} is live, but its id could not be found, "
            "so the next part can't reply to it. Resolve the post with that id."
        )
    else:
        message = (
            "Threads did not say whether this went live. Look at the account, "
            f"then resolve the post. {cause.message}"
        )
    post = replace(post, doubt=replace(post.doubt, ask_at=now + rules.retry_delay))
    return failed(post, replace(cause, kind="unconfirmed", message=message), now)


def cancelled(post: Post, now: datetime, by: Actor, detail: str | None = None) -> Post:
    return finished(_unmarked(post), "cancelled", now).noting(now, "cancelled", detail, by)


def finished(post: Post, state: State, now: datetime) -> Post:
    return replace(
        post,
        state=state,
        finished_at=now,
        next_due_at=None,
        lease_until=None,
        waiting_for=None,
        backlog=False,
        at_risk=None,
    )


def _gated(post: Post, until: datetime, wait: Wait | None) -> Post:
    return replace(
        post, state="pending", lease_until=None, next_due_at=until, waiting_for=wait, at_risk=None
    )


def _unmarked(post: Post) -> Post:
    """Clears the mark, unless the post is in doubt: only then can the marked part be live."""
    return post if post.doubt else post.changing_part(marked_at=None)


def _in_words(span: timedelta) -> str:
    seconds = span.total_seconds()
    return f"{seconds / 3600:g} hours" if seconds >= 7200 else f"{seconds:g} seconds"
