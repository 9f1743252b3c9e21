"""Webhooks and their deliveries."""

from datetime import datetime
from typing import Annotated, Literal

from msgspec import UNSET, Meta, Struct, UnsetType

from duepost.model.shapes import Strict

WebhookFormat = Literal["standard", "slack"]

_Name = Annotated[str, Meta(min_length=1, max_length=64)]
_Url = Annotated[
    str, Meta(min_length=1, max_length=2000, description="https. It is never shown again.")
]
_Events = Annotated[
    list[str],
    Meta(max_length=100, description="Such as `post.failed`. Null is all, later ones too."),
]
_Accounts = Annotated[
    list[str], Meta(max_length=200, description="Ids or usernames. Null is all, later ones too.")
]


class NewWebhook(Strict, frozen=True):
    url: _Url
    format: WebhookFormat = "standard"
    name: Annotated[_Name | None, Meta(description="By default, the URL's host.")] = None
    events: _Events | None = None
    accounts: _Accounts | None = None


class WebhookChange(Strict, frozen=True):
    """What is left out stays."""

    url: _Url | UnsetType = UNSET
    name: _Name | UnsetType = UNSET
    events: _Events | UnsetType | None = UNSET
    accounts: _Accounts | UnsetType | None = UNSET


class DeliveryView(Struct, frozen=True):
    """One try at sending one notice, or a test."""

    at: datetime
    notice_id: str
    event: str
    account: str | None
    post_id: str | None
    try_number: int
    delivered: bool
    http_status: int | None
    error: str | None
    next_try_at: datetime | None


class WebhookView(Struct, frozen=True):
    id: str
    name: str
    format: WebhookFormat
    host: Annotated[str, Meta(description="The rest of the URL may be a secret.")]
    events: Annotated[list[str] | None, Meta(description="Null is all.")]
    accounts: Annotated[list[str] | None, Meta(description="Their ids. Null is all.")]
    created_at: datetime
    changed_at: datetime
    deliveries: Annotated[list[DeliveryView], Meta(description="The latest, newest first.")]


class CreatedWebhook(WebhookView, frozen=True):
    secret: Annotated[
        str | None,
        Meta(description="Shown this once: null for a repeated request, and for Slack."),
    ]


class WebhookPage(Struct, frozen=True):
    items: list[WebhookView]
    cursor: Annotated[str | None, Meta(description="Null: one page holds them all.")] = None
