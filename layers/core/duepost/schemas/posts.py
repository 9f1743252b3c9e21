"""What the routes of posts take and give, beside the model's own requests and views."""

from datetime import datetime
from typing import Annotated

from msgspec import Meta, Struct

from duepost.model.post import State, Wait
from duepost.model.post_view import Block, PostView
from duepost.model.shapes import Strict


class PostPage(Struct, frozen=True):
    """A page may be short, or empty. Only a null cursor ends the list."""

    items: list[PostView]
    cursor: str | None


class CreateQuery(Strict, frozen=True):
    dry_run: Annotated[bool, Meta(description="Check and show the post; store nothing.")] = False
    typed_time: Annotated[
        Annotated[str, Meta(max_length=200)] | None,
        Meta(description="What `scheduled_at` came from, such as 2h. Repeats are compared by it."),
    ] = None


class Crossposted(Struct):
    items: list[PostView]


class RetriedPost(Struct):
    id: str
    state: State
    account: str
    username: str
    scheduled_at: datetime
    next_due_at: Annotated[datetime | None, Meta(description="The earliest that it can go.")]
    waiting_for: Annotated[Wait | None, Meta(description="`backlog`, unless it keeps its time.")]
    blocked_by: Block | None


class RefusedPost(Struct):
    id: str
    type: str
    message: str


class BulkRetried(Struct):
    items: list[RetriedPost]
    errors: list[RefusedPost]
    cursor: str | None
    catch_up_seconds: Annotated[float, Meta(description="The gap within an account's backlog.")]
    max_lateness_seconds: Annotated[float, Meta(description="A longer wait ends as missed.")]


class Candidate(Struct, frozen=True):
    """A post on Threads that duepost has on record for no other."""

    threads_id: str
    text: str
    permalink: str | None
    published_at: datetime | None
    matches: Annotated[bool, Meta(description="It has the part's type, text and parent.")]


class ResolvedPost(PostView, frozen=True, kw_only=True):
    overruled: Annotated[
        bool, Meta(description="The answer was not live, but Threads shows the part as live.")
    ]


class Candidates(Struct):
    items: list[Candidate]
