"""API keys."""

from datetime import datetime
from typing import Annotated

from msgspec import Meta, Struct

from duepost.model.actor import Role
from duepost.model.shapes import Strict

# A list of posts costs a query for each account of the key.
MAX_KEY_ACCOUNTS = 50

_AccountName = Annotated[str, Meta(min_length=1, max_length=64, description="An id or a username.")]


class NewKey(Strict, frozen=True):
    name: Annotated[
        str, Meta(min_length=1, max_length=64, description="How a post's history names its holder.")
    ]
    role: Role
    accounts: Annotated[
        Annotated[tuple[_AccountName, ...], Meta(min_length=1, max_length=MAX_KEY_ACCOUNTS)] | None,
        Meta(description="The only accounts that exist for it. Left out: all, later ones too."),
    ] = None
    replaces: Annotated[
        Annotated[str, Meta(min_length=1, max_length=64)] | None,
        Meta(description="The id of a key whose drafts become this one's too. It isn't revoked."),
    ] = None


class KeyView(Struct, frozen=True):
    id: str
    name: str
    role: Role
    created_at: datetime
    revoked_at: datetime | None
    accounts: Annotated[
        tuple[str, ...] | None, Meta(description="The ids of its accounts. Null means all.")
    ]


class IssuedKey(KeyView, frozen=True):
    secret: Annotated[str, Meta(description="Shown this once.")]


class KeyPage(Struct, frozen=True):
    items: list[KeyView]
    cursor: str | None


class SignInLink(Struct, frozen=True):
    url: Annotated[str, Meta(description="Signs one browser in to the console. Shown this once.")]
    expires_at: datetime
