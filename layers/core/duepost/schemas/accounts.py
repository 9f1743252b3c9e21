"""Accounts, their slots and quotas, and the Meta app."""

from datetime import datetime
from typing import Annotated

from msgspec import Meta, Struct, field

from duepost.model.account_view import AccountView
from duepost.model.shapes import Strict

# KMS encrypts at most 4,096 bytes.
MAX_TOKEN_LENGTH = 4000


MAX_SLOTS = 7 * 48


class AccountPage(Struct, frozen=True):
    items: list[AccountView]
    cursor: str | None


class Erasure(Strict, frozen=True):
    username: Annotated[str, Meta(max_length=64, description="The account's, to confirm it.")]


class UploadedFile(Struct, frozen=True):
    reference: Annotated[str, Meta(description="As a post's media has it.")]
    name: Annotated[str, Meta(description="That of the file that was uploaded.")]
    url: Annotated[str, Meta(description="Downloads it without a key, for up to an hour.")]


class FilePage(Struct, frozen=True):
    """A page may be empty, and a file may be on several. Only a null cursor ends the list."""

    items: list[UploadedFile]
    cursor: str | None


class Invitation(Struct, frozen=True):
    url: str
    expires_at: datetime


class NewApp(Strict, frozen=True):
    app_id: Annotated[str, Meta(pattern=r"^[0-9]+$", max_length=32)]
    app_secret: Annotated[str, Meta(pattern=r"^[!-~]+$", max_length=200)]


class AppView(Struct, frozen=True):
    """The app's id, if one is set, and the URLs that Meta's dashboard asks for."""

    app_id: str | None
    redirect_url: str
    deauthorize_url: str
    deletion_url: str
    warnings: tuple[str, ...] = ()


class NewAccount(Strict, frozen=True):
    access_token: Annotated[str, Meta(min_length=1, max_length=MAX_TOKEN_LENGTH)]


class ConnectedAccount(AccountView, frozen=True):
    # The JSON keeps its released name, which installed CLIs read.
    failed_by_dead_token: Annotated[
        list[str], Meta(description="The ids of the posts that a dead token failed.")
    ] = field(name="stranded")


class PausedAccount(AccountView, frozen=True):
    max_lateness_seconds: Annotated[float, Meta(description="A longer wait ends as missed.")]


class Room(Struct):
    """What is left of the 24-hour quotas."""

    posts: int
    replies: Annotated[
        int | None, Meta(description="Null if the token lacks threads_manage_replies.")
    ]


class NewSchedule(Strict, frozen=True):
    timezone: Annotated[str, Meta(max_length=64, description="Such as Europe/Paris.")] | None = None
    slots: (
        Annotated[
            tuple[Annotated[str, Meta(max_length=400)], ...],
            Meta(max_length=MAX_SLOTS, description='Rules such as "mon-fri 09:00 17:30".'),
        ]
        | None
    ) = None


class Schedule(Struct, frozen=True):
    timezone: str | None
    slots: tuple[str, ...]
    next_free: list[datetime]
