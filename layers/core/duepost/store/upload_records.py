"""What is stored about an uploaded file, and about the posts that use it."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from functools import partial
from typing import Literal

from duepost import clock
from duepost.model.record import Record
from duepost.store import listing
from duepost.store.repository import Attributes, Repository

KEEP_UNUSED = timedelta(days=2)
KEEP_AFTER_USE = timedelta(days=30)


class Upload(Record, frozen=True, kw_only=True):
    """Its id is the object's key, which is the reference without its scheme."""

    name: str
    # These two are as declared, and once it is checked, those of the converted file.
    size: int
    content_type: str
    by: str
    # Those of the key that made it. None means all.
    accounts: tuple[str, ...] | None = None
    state: Literal["started", "checked", "removing"] = "started"
    # When a post last began to use it. That alone keeps the file for `KEEP_AFTER_USE`.
    used_at: datetime | None = None
    # When the sweep next reviews it.
    review_at: datetime


class Use(Record, frozen=True, kw_only=True):
    """A post that refers to an upload, or once did. Only the post itself says which."""

    upload: str
    post: str


def _upload_attributes(upload: Upload) -> Attributes:
    return {"kind": "upload", "position": f"{clock.stamp(upload.review_at)}#{upload.id}"}


uploads = Repository("upload", Upload, _upload_attributes)
uses = Repository("use", Use, lambda use: {"kind": f"use#{use.upload}", "position": use.post})


def due_for_review() -> Iterator[list[Upload]]:
    end = clock.stamp(clock.now()) + listing.LAST
    return listing.pages(partial(listing.page, uploads, "by_kind", "upload", end=end))


def uses_of(upload: Upload) -> Iterator[list[Use]]:
    return listing.pages(partial(listing.page, uses, "by_kind", f"use#{upload.id}"))
