"""Adds, shows, changes, tests and removes webhooks. An actor knows only those that it covers."""

from collections.abc import Collection
from typing import Any

from msgspec import UNSET
from msgspec.structs import asdict, replace

from duepost import clock, ids
from duepost.access import policy
from duepost.errors import Conflict, Forbidden, Invalid, NotFound
from duepost.model.actor import Actor
from duepost.notices.notice import EVENTS
from duepost.notices.webhooks import addresses, payloads, sealing, sending
from duepost.schemas.webhooks import (
    CreatedWebhook,
    DeliveryView,
    NewWebhook,
    WebhookChange,
    WebhookPage,
    WebhookView,
)
from duepost.store import accounts, webhook_deliveries, webhooks
from duepost.store.webhook_deliveries import Delivery
from duepost.store.webhooks import Webhook
from duepost.telemetry import log

MAX_WEBHOOKS = 25


def create(request: NewWebhook, actor: Actor, idempotency_key: str | None = None) -> CreatedWebhook:
    policy.require(actor, "manage_webhooks")
    webhook_id, url, now = ids.new()[:12], _url(request.url), clock.now()
    secret = sending.new_secret() if request.format == "standard" else None
    new = Webhook(
        id=webhook_id,
        name=_name(request.name or addresses.host_of(url)[:64]),
        format=request.format,
        host=addresses.host_of(url),
        events=_events(request.events),
        accounts=_accounts(request.accounts, actor),
        sealed_url=sealing.seal(webhook_id, url),
        sealed_secret=secret and sealing.seal(webhook_id, secret),
        created_at=now,
        changed_at=now,
        request_key=idempotency_key and ids.derived(f"{actor.label}:{idempotency_key}"),
    )

    def earlier(known: dict[str, Webhook]) -> Webhook | None:
        same = (it for it in known.values() if it.request_key == new.request_key)
        return next(same, None) if new.request_key else None

    def add(known: dict[str, Webhook]) -> None:
        if earlier(known):
            return
        if len(known) >= MAX_WEBHOOKS:
            raise Conflict(f"A stack can have {MAX_WEBHOOKS} webhooks. Remove one first.")
        known[new.id] = new

    stored = webhooks.change(add)
    if new.id not in stored and (first := earlier(stored)):
        if _request_of(first) != _request_of(new):
            message = "This Idempotency-Key was used for another webhook."
            raise Conflict(message, "idempotency-key-reused")
        return CreatedWebhook(**asdict(get(first.id, actor)), secret=None)
    log.info("webhook created", webhook=new.id, by=actor.label)
    return CreatedWebhook(**asdict(_view(new, (), actor)), secret=secret)


def page(actor: Actor) -> WebhookPage:
    policy.require(actor, "manage_webhooks")
    own = [each for each in webhooks.every().values() if policy.covers(actor, each.accounts)]
    found = webhook_deliveries.repo.find_many([each.id for each in own])
    deliveries = {each.id: each.items for each in found}
    return WebhookPage([_view(each, deliveries.get(each.id, ()), actor) for each in own])


def get(webhook_id: str, actor: Actor) -> WebhookView:
    policy.require(actor, "manage_webhooks")
    return _with_deliveries(_own(webhooks.every(), webhook_id, actor), actor)


def change(webhook_id: str, request: WebhookChange, actor: Actor) -> WebhookView:
    """It also holds for the notices that wait for a retry. The secret stays."""
    policy.require(actor, "manage_webhooks")
    before = _own(webhooks.every(), webhook_id, actor)
    fields: dict[str, Any] = {"changed_at": clock.now()}
    if request.name is not UNSET:
        fields["name"] = _name(request.name)
    if request.events is not UNSET:
        fields["events"] = _events(request.events)
    if request.accounts is not UNSET:
        fields["accounts"] = _accounts(request.accounts, actor, before.accounts or ())
    if request.url is not UNSET:
        url = _url(request.url)
        fields |= {"host": addresses.host_of(url), "sealed_url": sealing.seal(webhook_id, url)}

    def edit(known: dict[str, Webhook]) -> None:
        known[webhook_id] = replace(_own(known, webhook_id, actor), **fields)

    changed = webhooks.change(edit)[webhook_id]
    log.info("webhook changed", webhook=webhook_id, by=actor.label)
    return _with_deliveries(changed, actor)


def remove(webhook_id: str, actor: Actor) -> WebhookView:
    """The notices that wait for it are dropped as they come up."""
    shown = get(webhook_id, actor)
    webhooks.change(lambda known: known.pop(_own(known, webhook_id, actor).id))
    webhook_deliveries.repo.discard(webhook_id)
    log.info("webhook removed", webhook=webhook_id, by=actor.label)
    return shown


def send_test(webhook_id: str, actor: Actor) -> DeliveryView:
    """Sends it now and once, whatever the webhook's events are."""
    policy.require(actor, "manage_webhooks")
    webhook, test_id = _own(webhooks.every(), webhook_id, actor), ids.new()
    body = payloads.of_test(webhook.format, test_id, clock.now())
    with sending.client() as http:
        status, error = sending.send(http, webhook, test_id, body)
    delivery = Delivery(
        at=clock.now(),
        notice_id=test_id,
        event=payloads.TEST_EVENT,
        http_status=status,
        error=error,
    )
    webhook_deliveries.add(webhook_id, [delivery])
    log.info("webhook tested", webhook=webhook_id, error=error, by=actor.label)
    return _delivery_view(delivery)


def _own(known: dict[str, Webhook], webhook_id: str, actor: Actor) -> Webhook:
    if (webhook := known.get(webhook_id)) and policy.covers(actor, webhook.accounts):
        return webhook
    raise NotFound(f"There is no webhook with the id {webhook_id[:64]}.")


def _request_of(webhook: Webhook) -> tuple[object, ...]:
    url = sealing.unseal(webhook.id, webhook.sealed_url)
    return url, webhook.name, webhook.format, webhook.events, webhook.accounts


def _url(given: str) -> str:
    if objection := addresses.objection(given.strip()):
        raise Invalid.at("url", objection)
    return given.strip()


def _name(given: str) -> str:
    if not given.isprintable() or not given.strip():
        raise Invalid.at("name", "Use visible characters, on one line.")
    return given.strip()


def _events(given: list[str] | None) -> tuple[str, ...] | None:
    if given is None:
        return None
    if not given:
        raise Invalid.at("events", "Choose at least one event, or all.")
    if unknown := [each for each in given if each not in EVENTS.values()]:
        choices = ", ".join(EVENTS.values())
        raise Invalid.at("events", f"There is no event {unknown[0][:64]}. Choose from {choices}.")
    return tuple(each for each in EVENTS.values() if each in given)


def _accounts(
    given: list[str] | None, actor: Actor, present: Collection[str] = ()
) -> tuple[str, ...] | None:
    """One that the webhook has at `present` may stay, even if it has been removed since."""
    if given is None:
        if not policy.covers(actor, None):
            raise Forbidden("This key is for some accounts, so its webhooks must name theirs.")
        return None
    if not given:
        raise Invalid.at("accounts", "Choose at least one account, or all.")
    return tuple(sorted({it if it in present else _account_id(it, actor) for it in set(given)}))


def _account_id(name: str, actor: Actor) -> str:
    account = accounts.find(name)
    if account and policy.covers(actor, [account.id]):
        return account.id
    raise NotFound(f"No account {name[:64]} is connected.")


def _with_deliveries(webhook: Webhook, actor: Actor) -> WebhookView:
    found = webhook_deliveries.repo.find_many([webhook.id])
    return _view(webhook, found[0].items if found else (), actor)


def _view(webhook: Webhook, deliveries: tuple[Delivery, ...], actor: Actor) -> WebhookView:
    # It may have had other accounts before, which this actor must not learn of.
    readable = (each for each in deliveries[::-1] if policy.allows(actor, "read", each.account))
    return WebhookView(
        id=webhook.id,
        name=webhook.name,
        format=webhook.format,
        host=webhook.host,
        events=None if webhook.events is None else list(webhook.events),
        accounts=None if webhook.accounts is None else list(webhook.accounts),
        created_at=webhook.created_at,
        changed_at=webhook.changed_at,
        deliveries=[_delivery_view(each) for each in readable],
    )


def _delivery_view(delivery: Delivery) -> DeliveryView:
    fields = asdict(delivery)
    del fields["unknown_fields"]
    return DeliveryView(**fields, delivered=delivery.error is None)
