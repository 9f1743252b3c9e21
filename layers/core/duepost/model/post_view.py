"""A post as callers see it. Every interface shows these facts, and works out none of its own."""

from collections.abc import Callable
from datetime import datetime
from typing import TYPE_CHECKING, Annotated, Literal

import msgspec
from msgspec import Meta, Struct
from msgspec.structs import asdict

from duepost.model import advice, allowed_actions, history, review_view, timing
from duepost.model.account import Account
from duepost.model.advice import Advice
from duepost.model.allowed_actions import PostAction
from duepost.model.content import Content
from duepost.model.failure import FailureKind, Reason
from duepost.model.history import EventView
from duepost.model.post import LivePart, OnBreak, Part, Post, State, Wait
from duepost.model.review_view import ReviewView
from duepost.model.shapes import reply_type

if TYPE_CHECKING:
    ContentView = Content
else:
    ContentView = reply_type(Content)

PostStatus = Literal[
    "draft",
    "rejected",
    "scheduled",
    "at_risk",
    "overdue",
    "waiting",
    "retrying",
    "running",
    "published",
    "deleted",
    "failed",
    "missed",
    "unconfirmed",
    "held",
    "cancelled",
]
Block = Literal["trouble", "pause", "stack_pause"]
PartState = Literal["pending", "published", "failed", "unconfirmed", "cancelled", "deleted"]


class PartView(Struct, frozen=True):
    state: PartState
    threads_id: str | None
    permalink: str | None
    published_at: datetime | None


class CopyView(Struct, frozen=True):
    parts: tuple[PartView, ...]


class FailedChildView(Struct, frozen=True):
    index: int
    total: int
    url: str
    orphaned_ids: tuple[str, ...]


class FailureView(Struct, frozen=True):
    kind: FailureKind
    reason: Reason
    message: str
    code: int | None
    subcode: int | None
    http_status: int | None
    fbtrace_id: str | None
    part: int | None
    child: FailedChildView | None
    retry_at: datetime | None


class PostView(ContentView, frozen=True, kw_only=True, omit_defaults=False):
    id: str
    revision: Annotated[int, Meta(description="Rises with each change. Send it as If-Match.")]
    account: str
    username: str
    account_timezone: str | None
    state: State
    status: Annotated[PostStatus, Meta(description="The state, in the word that says most.")]
    scheduled_at: datetime
    timed: Annotated[bool, Meta(description="False for a draft that goes out on approval.")]
    replies: tuple[ContentView, ...]
    on_break: OnBreak
    labels: tuple[str, ...]
    series: Annotated[str | None, Meta(description="The id of the series that made it.")]
    review: Annotated[ReviewView | None, Meta(description="Set for a draft.")]
    attempt_count: int
    max_attempts: int
    next_due_at: Annotated[
        datetime | None,
        Meta(description="Its next try. In an outage or a backlog: the earliest that it can go."),
    ]
    waiting_for: Wait | None
    error: str | None
    failure: FailureView | None
    at_risk: str | None
    blocked_by: Annotated[
        Block | None, Meta(description="What keeps a waiting post from going out, even when due.")
    ]
    warnings: tuple[str, ...]
    advice: Annotated[Advice | None, Meta(description="Set if the post needs attention.")]
    actions: Annotated[tuple[PostAction, ...], Meta(description="What this key may do with it.")]
    parts: tuple[PartView, ...]
    earlier_copies: Annotated[
        tuple[CopyView, ...], Meta(description="What went live before each republish.")
    ]
    created_at: datetime
    finished_at: datetime | None
    history: tuple[EventView, ...]

    @property
    def contents(self) -> tuple[ContentView, ...]:
        first = ContentView(**{name: getattr(self, name) for name in ContentView.__struct_fields__})
        return (first, *self.replies)


def view(
    post: Post,
    account: Account | None,
    now: datetime,
    may: Callable[[PostAction], bool] = lambda action: True,
    *,
    stack_paused: bool = False,
) -> PostView:
    """`may` says which actions the policy allows the reader."""
    first, *replies = msgspec.convert(post.contents, list[ContentView], from_attributes=True)
    trouble = account.trouble if account and post.state in ("draft", "pending") else None
    fields = asdict(post) | asdict(first)
    fields |= {
        "username": account.username if account else post.username,
        "account_timezone": account.timezone if account else None,
        "blocked_by": _block(post, account, stack_paused),
        "status": _status(post, bool(trouble or post.at_risk), now),
        "timed": not (post.untimed and post.state == "draft"),
        "replies": tuple(replies),
        "series": post.series and post.series.id,
        "review": review_view.view(post, now),
        "failure": post.failure
        and msgspec.convert(post.failure, FailureView, from_attributes=True),
        "at_risk": trouble or post.at_risk,
        "advice": advice.for_post(post, account, now),
        "actions": tuple(filter(may, allowed_actions.of(post, account))),
        "parts": tuple(_part_view(post, part) for part in post.parts),
        "earlier_copies": tuple(
            CopyView(tuple(_part_view(post, part) for part in copy.parts))
            for copy in post.earlier_copies
        ),
        "history": history.view(post.history),
    }
    return PostView(**{name: fields[name] for name in PostView.__struct_fields__})


def _block(post: Post, account: Account | None, stack_paused: bool) -> Block | None:
    if not account or post.state not in ("draft", "pending"):
        return None
    if account.trouble:
        return "trouble"
    return "pause" if account.paused else "stack_pause" if stack_paused else None


def _status(post: Post, at_risk: bool, now: datetime) -> PostStatus:
    if post.state == "failed" and post.failure and post.failure.kind in ("missed", "unconfirmed"):
        return "missed" if post.failure.kind == "missed" else "unconfirmed"
    if post.is_rejected:
        return "rejected"
    if post.is_held:
        return "held"
    if post.state == "published":
        return "published" if post.still_live else "deleted"
    if post.state != "pending":
        return post.state
    if post.next_due_at:
        return "waiting" if post.waiting_for else "retrying"
    if at_risk:
        return "at_risk"
    return "overdue" if timing.is_overdue(post, now) else "scheduled"


def _part_view(post: Post, part: Part | LivePart) -> PartView:
    return PartView(_part_state(post, part), part.threads_id, part.permalink, part.live_at)


def _part_state(post: Post, part: Part | LivePart) -> PartState:
    if isinstance(part, LivePart) or part.live_at:
        return "deleted" if part.deleted_at else "published"
    if post.state == "failed":
        return "unconfirmed" if part.marked_at else "failed"
    return "cancelled" if post.state == "cancelled" else "pending"
