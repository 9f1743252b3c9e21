"""API keys."""

from datetime import datetime
from typing import Annotated

from msgspec import Meta, Struct

from duepost.model.actor import Role
from duepost.model.shapes import Strict


class NewKey(Strict, frozen=True):
    name: Annotated[
        str, Meta(min_length=1, max_length=64, description="How a post's history names its holder.")
    ]
    role: Role


class KeyView(Struct, frozen=True):
    id: str
    name: str
    role: Role
    created_at: datetime
    revoked_at: datetime | None


class IssuedKey(KeyView, frozen=True):
    secret: Annotated[str, Meta(description="Shown this once.")]


class KeyPage(Struct, frozen=True):
    items: list[KeyView]
    cursor: str | None
