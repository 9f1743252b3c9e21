"""Which actions a post's state allows. The transitions and the post's view both ask here."""

from typing import Literal, get_args

from duepost.errors import Conflict, RevisionMismatch
from duepost.model.account import Account
from duepost.model.post import Post

PostAction = Literal[
    "edit",
    "cancel",
    "retry",
    "republish",
    "approve",
    "reject",
    "resubmit",
    "take_back",
    "resolve",
    "delete",
]
_ALL: tuple[PostAction, ...] = get_args(PostAction)
_STARTING: tuple[PostAction, ...] = ("retry", "republish", "approve", "take_back")


def of(post: Post, account: Account | None) -> tuple[PostAction, ...]:
    """The allowed actions, without those that would be accepted but change nothing."""
    idle = {
        "cancel": post.state == "cancelled",
        "retry": post.state == "running",
        "delete": not post.still_live,
    }
    barred = () if account and account.state == "connected" else _STARTING
    possible = (each for each in _ALL if not idle.get(each) and each not in barred)
    return tuple(each for each in possible if not _refusal(post, each))


def require_account(account: Account) -> None:
    """A post that is started for a removed account would only be cancelled at its time."""
    if account.state != "connected":
        message = f"@{account.username} was removed, so this can't go out. Connect it again first."
        raise Conflict(message, "account-removed")


def require(post: Post, action: PostAction) -> None:
    if refusal := _refusal(post, action):
        raise refusal


def require_revision(post: Post, revision: int | None) -> None:
    if revision not in (None, post.revision):
        raise RevisionMismatch(post.revision)


def unsettled(post: Post, verb: str) -> Conflict | None:
    """The refusal for a post that is going out, or may be live."""
    if post.state == "running":
        return Conflict(f"Too late: this post is going out now, so it can't be {verb}.", "running")
    if post.doubt:
        way = "Resolve it first." if post.state == "failed" else "duepost is finding out."
        return Conflict(f"This post may be live already, so it can't be {verb}. {way}", "in-doubt")
    return None


def _refusal(post: Post, action: PostAction) -> Conflict | None:
    published = post.state == "published"
    match action:
        case "edit" if published:
            return _wrong_state("This post is published, and Threads can't edit a post.")
        case "cancel" if published:
            return _wrong_state("This post is published. To take it down, delete it from Threads.")
        case "edit" | "cancel":
            return unsettled(post, "edited" if action == "edit" else "cancelled")
        case "retry" if published:
            return Conflict("This post is published.", "already-published")
        case "retry" if post.is_taken_down:
            return _wrong_state(
                "This post was deleted from Threads, so its other parts have nothing to reply to. "
                "Schedule it as a new post."
            )
        case "retry" if post.is_rejected:
            return rejected()
        case "retry" if post.review and post.review.standing != "waiting":
            message = "This was rejected, and then cancelled. To review it again, take it back."
            return Conflict(message, "rejected")
        case "approve" if post.is_rejected and post.review and post.review.standing != "revised":
            return rejected()
        case "reject" if post.is_rejected:
            return Conflict("This draft is rejected already.", "rejected")
        case "resubmit" if not post.is_rejected:
            return _wrong_state("Only a rejected draft can be resubmitted.")
        case "take_back":
            return _refusal_to_take_back(post)
        case "republish" if not published:
            return _wrong_state("Only a published post can be republished.")
        case "approve" | "reject" if post.state != "draft":
            return _wrong_state(f"This post is {post.state}, not a draft.")
        case "resolve" if post.state != "failed" or not (post.doubt or post.is_held):
            return _wrong_state("Only an unconfirmed or a held post can be resolved.")
        case "delete" if post.state == "running":
            return Conflict("This post is going out now. Delete it when that is over.", "running")
        case "delete" if post.doubt:
            message = "It isn't known yet what is live. Wait for that, or resolve the post."
            return Conflict(message, "in-doubt")
        case "delete" if not (post.has_live_part or post.earlier_copies):
            return _wrong_state("Nothing of this post is on Threads. To stop it, cancel it.")
        case "delete" if post.state == "pending":
            return _wrong_state("More of this post is to go out. Cancel it first.")
    return None


def _refusal_to_take_back(post: Post) -> Conflict | None:
    if refusal := unsettled(post, "taken back"):
        return refusal
    if post.state == "draft":
        return _wrong_state("This post is a draft already.")
    if post.state == "published" or post.has_live_part or post.earlier_copies:
        return _wrong_state("This post has gone out, wholly or in part, so it can't be taken back.")
    if post.is_held:
        return Conflict("A restore held this post, since it may be live already.", "in-doubt")
    return None


def rejected() -> Conflict:
    return Conflict("This draft was rejected, and has not been resubmitted.", "rejected")


def _wrong_state(message: str) -> Conflict:
    return Conflict(message, "wrong-state")
