"""Webhooks: adding, changing, testing and removing them, and their last deliveries."""

from typing import Any

from flask import Response, g, request
from flask.typing import ResponseReturnValue

from duepost.accounts import account_queries
from duepost.decoding import decode
from duepost.errors import Conflict, Invalid
from duepost.notices.notice import EVENTS
from duepost.notices.webhooks import managing
from duepost.schemas.webhooks import NewWebhook, WebhookChange, WebhookView
from duepost.web import problems
from duepost.web.console.site import done, form_key, page, plain, render


@page("GET", "/webhooks", "manage_webhooks")
def list_webhooks() -> ResponseReturnValue:
    return _list_page()


@page("POST", "/webhooks", "manage_webhooks")
def create_webhook() -> ResponseReturnValue:
    typed = _typed() | {"format": request.form.get("format", "standard")}
    try:
        made = managing.create(decode(typed, NewWebhook), g.actor, form_key(request.form))
    except (Invalid, Conflict) as error:
        problem = problems.describe(error)
        return _list_page(problem.status, error=plain(problem), typed=typed)
    if not made.secret:
        return done("The webhook is added. Send it a test.", f"/webhooks/{made.id}")
    # No redirect, which would have to keep the secret somewhere.
    return render("webhook_secret.html", webhook=made)


@page("GET", "/webhooks/<webhook_id>", "manage_webhooks")
def show_webhook(webhook_id: str) -> ResponseReturnValue:
    return _webhook_page(managing.get(webhook_id, g.actor))


@page("POST", "/webhooks/<webhook_id>/change", "manage_webhooks")
def change_webhook(webhook_id: str) -> ResponseReturnValue:
    webhook, typed = _as_seen(webhook_id), _typed()
    try:
        managing.change(webhook_id, decode(typed, WebhookChange), g.actor)
    except Invalid as error:
        problem = problems.describe(error)
        return _webhook_page(webhook, problem.status, error=plain(problem), typed=typed)
    return done("The webhook is saved.")


@page("POST", "/webhooks/<webhook_id>/test", "manage_webhooks")
def send_webhook_test(webhook_id: str) -> ResponseReturnValue:
    delivery = managing.send_test(webhook_id, g.actor)
    if delivery.delivered:
        return done("The receiver took the test.")
    return done(f"The test was not delivered. {delivery.error}", bad=True)


@page("POST", "/webhooks/<webhook_id>/remove", "manage_webhooks")
def remove_webhook(webhook_id: str) -> ResponseReturnValue:
    removed = managing.remove(_as_seen(webhook_id).id, g.actor)
    return done(f"The webhook {removed.name} is removed.", "/webhooks")


def _typed() -> dict[str, Any]:
    form = request.form
    texts = {name: text for name in ("url", "name") if (text := form.get(name, "").strip())}
    return texts | {
        name: None if form.get(f"which_{name}") == "all" else form.getlist(name)
        for name in ("events", "accounts")
    }


def _as_seen(webhook_id: str) -> WebhookView:
    webhook = managing.get(webhook_id, g.actor)
    if request.form.get("revision") != webhook.changed_at.isoformat():
        raise Conflict("This webhook was changed after you opened it. Nothing was done.")
    return webhook


def _list_page(status: int = 200, **more: Any) -> Response:
    found = managing.page(g.actor).items
    return render("webhooks.html", status, webhooks=found, **_choices(), **more)


def _webhook_page(webhook: WebhookView, status: int = 200, **more: Any) -> Response:
    return render("webhook.html", status, webhook=webhook, **_choices(), **more)


def _choices() -> dict[str, Any]:
    return {
        "events": {each: each for each in EVENTS.values()},
        "usernames": {each.id: f"@{each.username}" for each in account_queries.every(g.actor)},
    }
