"""Uploads."""

from datetime import datetime
from typing import Annotated

from msgspec import Meta, Struct

from duepost.model import fingerprints
from duepost.model.shapes import Strict

MAX_NAME = 255

Fingerprint = Annotated[str, Meta(pattern=rf"^{fingerprints.PATTERN}$(?!\n)")]


class UploadForm(Struct, frozen=True):
    """POST `fields` and then the file, named `file`, to `url` as multipart/form-data."""

    reference: str
    url: str
    fields: dict[str, str]
    expires_at: datetime


class CheckedUpload(Struct, frozen=True):
    """The size and the type are those of the converted file, which Threads gets."""

    reference: str
    name: str
    size: int
    content_type: str


class NewUpload(Strict, frozen=True):
    name: Annotated[str, Meta(min_length=1, max_length=MAX_NAME)]
    size: Annotated[int, Meta(description="In bytes.")]
    content_type: Annotated[
        str, Meta(max_length=100, description="Such as image/heic. If empty, the name tells it.")
    ]
    fingerprint: Annotated[
        Fingerprint | None,
        Meta(description="Of the content. With it, an import knows a post that has this file."),
    ] = None
