"""/v1/webhooks"""

from duepost.model.actor import Actor
from duepost.notices.webhooks import managing
from duepost.schemas.webhooks import (
    CreatedWebhook,
    DeliveryView,
    NewWebhook,
    WebhookChange,
    WebhookPage,
    WebhookView,
)
from duepost.web.api.routing import route


@route("POST", "/v1/webhooks", "manage_webhooks", status=201)
def create_webhook(body: NewWebhook, idempotency_key: str | None, actor: Actor) -> CreatedWebhook:
    """Add a webhook. The reply has its signing secret, this once."""
    return managing.create(body, actor, idempotency_key)


@route("GET", "/v1/webhooks", "manage_webhooks")
def list_webhooks(actor: Actor) -> WebhookPage:
    """List webhooks, oldest first."""
    return managing.page(actor)


@route("GET", "/v1/webhooks/{webhook_id}", "manage_webhooks")
def get_webhook(webhook_id: str, actor: Actor) -> WebhookView:
    """Show a webhook and its last deliveries."""
    return managing.get(webhook_id, actor)


@route("PATCH", "/v1/webhooks/{webhook_id}", "manage_webhooks")
def change_webhook(webhook_id: str, body: WebhookChange, actor: Actor) -> WebhookView:
    """Change a webhook's name, URL, events or accounts. Its secret stays."""
    return managing.change(webhook_id, body, actor)


@route("DELETE", "/v1/webhooks/{webhook_id}", "manage_webhooks")
def remove_webhook(webhook_id: str, actor: Actor) -> WebhookView:
    """Remove a webhook. The notices that wait for it are dropped."""
    return managing.remove(webhook_id, actor)


@route("POST", "/v1/webhooks/{webhook_id}/test", "manage_webhooks")
def send_webhook_test(webhook_id: str, actor: Actor) -> DeliveryView:
    """Send a test now, once. `delivered` says whether the receiver took it."""
    return managing.send_test(webhook_id, actor)
