"""What a post that has been a draft keeps of its review. No other post has any of it."""

from datetime import datetime
from typing import Literal

from duepost.model.history import Event
from duepost.model.record import Stored

# `revised` is rejected, with new content that hasn't been resubmitted.
Standing = Literal["waiting", "rejected", "revised"]


class Author(Stored, frozen=True, kw_only=True):
    name: str
    # See `Actor.holder`. None for a caller with AWS credentials.
    holder: str | None = None


class Difference(Stored, frozen=True, kw_only=True):
    # A field of the post, or `part` for a part that came or went.
    field: str
    # Counted from 1. None for a field of the whole post.
    part: int | None = None
    # Both are None if there was no room for the words.
    before: str | None = None
    after: str | None = None


class Edit(Stored, frozen=True, kw_only=True):
    at: datetime
    by: str
    key_id: str | None = None
    differences: tuple[Difference, ...]


class Review(Stored, frozen=True, kw_only=True):
    author: Author
    standing: Standing = "waiting"
    # When it was last sent for approval or given a time. None for a draft of 0.1.0.
    since: datetime | None = None
    # The latest. It stays after a resubmission, for the approver to check the draft against.
    rejection: Event | None = None
    # The latest ones, oldest first, until it is approved.
    edits: tuple[Edit, ...] = ()
    edits_dropped: int = 0
