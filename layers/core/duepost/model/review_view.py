"""A draft's review as callers see it."""

from datetime import datetime
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from duepost.model import history, reviewing
from duepost.model.actor import label
from duepost.model.content import OPTIONS
from duepost.model.history import EventView
from duepost.model.post import Post
from duepost.model.review import Edit
from duepost.model.reviewing import Urgency

_TITLES = {"scheduled_at": "Time", "on_break": "If a part fails"}


class DifferenceView(Struct, frozen=True):
    field: Annotated[str, Meta(description="A field of the post, or `part` if one came or went.")]
    part: Annotated[int | None, Meta(description="From 1. Null for a field of the whole post.")]
    before: Annotated[str | None, Meta(description="In words. Null if there was no room.")]
    after: str | None

    @property
    def title(self) -> str:
        if self.field == "part":
            return f"Part {self.part}"
        option = OPTIONS.get(self.field)
        name = option.label if option else _TITLES.get(self.field, self.field.capitalize())
        return f"{name} of part {self.part}" if self.part and self.part > 1 else name


class EditView(Struct, frozen=True):
    at: datetime
    by: str
    by_name: str
    key_id: str | None
    differences: tuple[DifferenceView, ...]


class ReviewView(Struct, frozen=True):
    author: Annotated[str, Meta(description="The name, with its first key's id in brackets.")]
    author_name: str
    urgency: Annotated[Urgency | None, Meta(description="Its time is within a day, or past.")]
    rejection: Annotated[
        EventView | None, Meta(description="The latest, even if resubmitted. `detail` says why.")
    ]
    edits: Annotated[tuple[EditView, ...], Meta(description="The latest, oldest first.")]
    edits_dropped: Annotated[int, Meta(description="How many earlier ones are not kept.")]


def view(post: Post, now: datetime) -> ReviewView | None:
    if post.state != "draft":
        return None
    review = reviewing.of(post)
    return ReviewView(
        author=label(review.author.name, review.author.holder),
        author_name=review.author.name,
        urgency=reviewing.urgency(post, now),
        rejection=history.view((review.rejection,))[0] if review.rejection else None,
        edits=tuple(map(_edit_view, review.edits)),
        edits_dropped=review.edits_dropped,
    )


def _edit_view(edit: Edit) -> EditView:
    found = msgspec.convert(edit.differences, tuple[DifferenceView, ...], from_attributes=True)
    return EditView(edit.at, label(edit.by, edit.key_id), edit.by, edit.key_id, found)
