"""`client.webhooks`"""

from collections.abc import Iterator, Sequence
from typing import TypedDict, Unpack

from duepost.client.connection import Connection, path
from duepost.schemas.webhooks import (
    CreatedWebhook,
    DeliveryView,
    WebhookFormat,
    WebhookPage,
    WebhookView,
)


class WebhookOptions(TypedDict, total=False):
    name: str
    # None means all, later ones too.
    events: Sequence[str] | None
    accounts: Sequence[str] | None


class WebhookFields(WebhookOptions, total=False):
    url: str


class Webhooks:
    def __init__(self, connection: Connection) -> None:
        self._call, self._items = connection.call, connection.items

    def create(
        self,
        url: str,
        *,
        format: WebhookFormat = "standard",
        idempotency_key: str | None = None,
        **options: Unpack[WebhookOptions],
    ) -> CreatedWebhook:
        """Only the first reply has the `secret`, so without a key this is not retried."""
        where, body = path("webhooks"), {"url": url, "format": format, **options}
        return self._call(CreatedWebhook, "POST", where, body, idempotency_key=idempotency_key)

    def list(self) -> Iterator[WebhookView]:
        return self._items(WebhookPage, path("webhooks"))

    def get(self, webhook_id: str) -> WebhookView:
        return self._call(WebhookView, "GET", path("webhooks", webhook_id))

    def edit(self, webhook_id: str, **fields: Unpack[WebhookFields]) -> WebhookView:
        where = path("webhooks", webhook_id)
        return self._call(WebhookView, "PATCH", where, fields, repeatable=True)

    def remove(self, webhook_id: str) -> WebhookView:
        return self._call(WebhookView, "DELETE", path("webhooks", webhook_id))

    def test(self, webhook_id: str) -> DeliveryView:
        """Sends a test now. `delivered` says whether the receiver took it."""
        return self._call(DeliveryView, "POST", path("webhooks", webhook_id, "test"))
