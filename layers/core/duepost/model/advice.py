"""What is wrong with a post or an account, and what fixes it.

Whatever has advice needs attention; there is no other definition. The cause suits any reader. The
steps are data, which each interface words as its own commands or buttons.
"""

from datetime import datetime, timedelta
from typing import Literal

from msgspec import Struct

from duepost.model import reviewing, timing, waits
from duepost.model.account import Account, Outage
from duepost.model.failure import FailedChild, Failure, Reason
from duepost.model.post import Post, Wait

FixStep = Literal[
    "retry",
    "edit",
    "replace_item",
    "cancel",
    "resolve_live",
    "resolve_not_live",
    "wait",
    "resume",
    "reconnect",
    "retry_account",
    "release",
    "release_one",
    "check_key",
    "check_restriction",
    "check_stack",
    "approve",
    "approve_for_later",
    "reject",
    "revise",
    "resubmit",
]


class Advice(Struct, frozen=True):
    # What happened and why.
    cause: str
    # The error as it was recorded, with Threads' own words.
    detail: str | None
    # In order. Empty if duepost recovers by itself.
    steps: tuple[FixStep, ...]


_OVERDUE = Advice("This post is overdue.", None, ("check_stack",))
_CHECKED_AGAIN = Advice(
    "This post was at risk before its account was connected again. duepost checks it again soon.",
    None,
    ("wait",),
)
# Preparation tries a post that is at risk again within this time.
_TIME_TO_CHECK_AGAIN = timedelta(minutes=3)
_Fix = tuple[str, tuple[FixStep, ...]]
_LIMITED: _Fix = "Threads is limiting the calls for this account.", ("wait", "retry")
_MEDIA: tuple[Reason, ...] = ("media_unavailable", "media_invalid")
_BY_REASON: dict[Reason, _Fix] = {
    "dead_token": ("Threads no longer accepts the account's token.", ("reconnect", "retry")),
    "unreadable_token": (
        "duepost can't read the account's token with the stack's KMS key.",
        ("check_key", "reconnect", "retry"),
    ),
    "restricted": (
        "Threads has restricted the account, or took this post for spam.",
        ("check_restriction", "retry"),
    ),
    "permission": ("The account's token lacks a permission for this post.", ("reconnect", "retry")),
    "throttled": _LIMITED,
    "rate_limit": _LIMITED,
    "quota": _LIMITED,
    "held": (
        "A restore held this post, since the backup doesn't know what was published after it.",
        ("release", "cancel"),
    ),
    "may_be_live": (
        "A restore held this post, since it may have been published after the backup.",
        ("resolve_live", "release_one", "cancel"),
    ),
}
# The other waits are a normal part of publishing.
_BY_WAIT: dict[Wait | None, _Fix] = {
    "confirmation": (
        "Threads gave no clear answer, so duepost is finding out whether this went live before "
        "it does anything else.",
        (),
    ),
    "quota": ("The account has used its quota for 24 hours. The post waits for room.", ("wait",)),
    "rate_limit": ("Threads is limiting this account's calls, so the post waits.", ("wait",)),
    "paused": ("Publishing is paused, so this post waits.", ("resume",)),
}


def for_post(post: Post, account: Account | None, now: datetime) -> Advice | None:
    if post.state == "draft":
        return for_draft(post, now) if post.is_rejected or reviewing.urgency(post, now) else None
    if post.state == "failed" and post.failure:
        cause, steps = _for_failure(post, post.failure)
        if fixed := _fixed_since(post, post.failure, steps, account):
            # The recorded error would blame what is no longer there.
            return Advice(fixed + _live_parts(post), None, ("retry",))
        if account and account.state != "connected" and not post.doubt:
            cause += f" @{account.username} has been removed since."
            steps = ("reconnect", *(step for step in steps if step != "reconnect"))
    elif post.state != "pending":
        return None
    elif account and _risk_predates_token(post, account, now):
        return _CHECKED_AGAIN
    elif risk := (account and account.trouble) or post.at_risk:
        step: FixStep = "reconnect" if account and account.trouble else "edit"
        return Advice("This post may fail at its time.", risk, (step,))
    elif post.waiting_for in waits.IN_LINE:
        # Nothing is wrong with the post, as long as a publisher keeps looking at it.
        return _OVERDUE if timing.is_overdue(post, now) else None
    elif post.waiting_for in _BY_WAIT:
        cause, steps = _BY_WAIT[post.waiting_for]
    elif post.error:
        attempt = f"Attempt {post.attempt_count} of {post.max_attempts}"
        cause, steps = f"{attempt} met a transient error. duepost tries again by itself.", ()
        if post.failure and post.failure.reason in _MEDIA and not _item_is_gone(post, post.failure):
            steps = ("replace_item",)
    elif timing.is_overdue(post, now):
        cause, steps = _OVERDUE.cause, _OVERDUE.steps
    else:
        return None
    return Advice(cause, post.error, steps)


def _for_failure(post: Post, failure: Failure) -> _Fix:
    if failure.kind == "unconfirmed" or post.doubt:
        return _for_unconfirmed(post)
    if failure.kind == "missed":
        cause = "This post couldn't go out in time, and was stopped rather than published late."
        return cause, ("retry", "cancel")
    if post.is_taken_down:
        return "This bundle broke and was deleted from Threads, so it can't go on.", ("cancel",)
    if failure.reason in _BY_REASON:
        cause, steps = _BY_REASON[failure.reason]
    elif failure.child:
        number = _item_number(post, failure.child) or failure.child.index
        cause = f"Threads could not use item {number} of the carousel."
        steps = "replace_item", "retry"
    elif failure.reason in _MEDIA:
        cause, steps = "Threads could not use this post's media.", ("replace_item", "retry")
    elif failure.kind == "transient":
        cause, steps = (
            "Publishing met a transient error, and duepost has stopped trying.",
            ("retry",),
        )
    else:
        cause, steps = "This post can't be published as it is.", ("edit", "retry")
    if steps[0] in ("edit", "replace_item") and post.history and post.history[-1].event == "edited":
        cause += " The post has been edited since."
    return cause + _live_parts(post), steps


def _live_parts(post: Post) -> str:
    if not (live := sum(1 for part in post.parts if part.live_at)):
        return ""
    return f" Parts already live: {live} of {len(post.parts)}. A retry goes on from there."


def _fixed_since(
    post: Post, failure: Failure, steps: tuple[FixStep, ...], account: Account | None
) -> str | None:
    """Says so if someone has taken the step that the failure called for."""
    if not (account and account.state == "connected" and post.finished_at):
        return None
    has_new_token = account.authorized_at and account.authorized_at > post.finished_at
    if "reconnect" in steps and has_new_token and not account.trouble:
        return "This post failed on an earlier token. The account has been connected again since."
    if "replace_item" in steps and _item_is_gone(post, failure):
        return "The item that Threads could not use is no longer in this post."
    return None


def _risk_predates_token(post: Post, account: Account, now: datetime) -> bool:
    given_at = account.authorized_at
    if not (post.at_risk and given_at) or account.trouble or now - given_at > _TIME_TO_CHECK_AGAIN:
        return False
    found_at = [event.at for event in post.history if event.event == "at risk"]
    return bool(found_at) and found_at[-1] < given_at


def _item_number(post: Post, child: FailedChild) -> int | None:
    """Where the item is now, since an edit may have moved or removed it."""
    for content in post.contents[post.index :]:
        numbers = [at for at, item in enumerate(content.media, 1) if item.url == child.url]
        if numbers:
            return child.index if child.index in numbers else numbers[0]
    return None


def _item_is_gone(post: Post, failure: Failure) -> bool:
    if failure.child:
        return not _item_number(post, failure.child)
    return not any(content.media for content in post.contents[post.index :])


def _for_unconfirmed(post: Post) -> _Fix:
    number = post.index + 1
    if post.part.live_at:
        cause = f"Part {number} is live, but Threads didn't give its id, which the next part needs."
        return cause, ("resolve_live",)
    name = f"part {number}" if post.is_bundle else "this post"
    cause = f"Threads never said whether {name} went live, so duepost won't send it again."
    if post.due_at:
        cause += " It keeps asking for a day."
    return cause, ("resolve_live", "resolve_not_live", "retry")


def for_draft(post: Post, now: datetime) -> Advice:
    """One that only waits needs no attention yet, but its notice says this."""
    review, urgency = reviewing.of(post), reviewing.urgency(post, now)
    time = {
        "near": " Its time is less than a day away.",
        "late": " Its time has passed, and it has not gone out.",
        None: "",
    }[urgency]
    if post.is_rejected and review.rejection:
        cause, why = f"{review.rejection.by} rejected this draft.{time}", review.rejection.detail
        if review.standing == "revised":
            return Advice(f"{cause} It has been edited, but not resubmitted.", why, ("resubmit",))
        return Advice(cause, why, ("revise", "resubmit", "cancel"))
    cause = f"This draft by {review.author.name} waits for approval.{time}"
    return Advice(cause, None, ("approve_for_later" if urgency == "late" else "approve", "reject"))


def for_removal(username: str) -> Advice:
    cause = f"@{username} was removed, so this post was cancelled."
    return Advice(cause, None, ())


def for_outage(outage: Outage) -> Advice:
    cause = (
        f"Threads has been failing since {outage.since:%Y-%m-%d %H:%M} UTC. Posts wait, and go out "
        "by themselves, oldest first, once it works again."
    )
    return Advice(cause, outage.error, ())


def for_account(account: Account) -> Advice | None:
    """An outage is left out: it is one event, however many accounts it holds."""
    if account.deletion and account.trouble:
        return Advice(account.trouble, None, ())
    if account.token_dead:
        cause = "Threads no longer accepts this account's token, so none of its posts can go out."
        return Advice(cause, account.token_dead, ("reconnect", "retry_account"))
    if account.refresh_failure:
        day = f" on {account.token_expires_at:%Y-%m-%d}" if account.token_expires_at else ""
        cause = (
            "This account's token could not be refreshed. duepost keeps trying, "
            f"and posts go out until the token expires{day}."
        )
        return Advice(cause, account.refresh_failure, ("reconnect",))
    if account.grant_ending:
        cause = (
            f"The permission that this account gave ends on {account.grant_expires_at:%Y-%m-%d}, "
            "and its posts stop then. Threads doesn't extend it for a private profile, so its "
            "owner must grant it again."
        )
        return Advice(cause, None, ("reconnect",))
    return Advice(account.trouble, None, ("reconnect",)) if account.trouble else None
