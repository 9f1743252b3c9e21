"""The replies of a change to many posts."""

from datetime import datetime
from typing import Annotated

from msgspec import Meta, Struct

from duepost.model.post import State
from duepost.model.post_view import PostView
from duepost.schemas.posts import RefusedPost


class PlannedPost(Struct, frozen=True):
    """A post as it is, and what the change would make of it."""

    post: PostView
    state: State
    scheduled_at: datetime
    labels: tuple[str, ...]
    due_now: Annotated[bool, Meta(description="An approval that leaves it no time to wait.")]
    warning: str | None


class ChangePreview(Struct):
    items: list[PlannedPost]
    unchanged: Annotated[list[str], Meta(description="The ids of those that are as wanted.")]
    errors: list[RefusedPost]
    idempotency_key: str
    cursor: str | None


class ChangedPost(Struct):
    id: str
    revision: int
    state: State
    scheduled_at: datetime
    labels: tuple[str, ...]


class ChangedPosts(Struct):
    items: list[ChangedPost]
    errors: list[RefusedPost]
