"""What an upgrade, a restore and a data deletion do to the webhooks."""

from msgspec.structs import replace

from duepost import aws, clock
from duepost.notices.webhooks import addresses, sealing
from duepost.notices.webhooks.managing import MAX_WEBHOOKS
from duepost.store import webhook_deliveries, webhooks
from duepost.store.webhooks import ADOPTED_ID, Webhook, Webhooks


def adopt(url: str, secret: str) -> None:
    """Stores the webhook that 0.1.0 has in its parameters, in place of an earlier copy."""
    host, now = addresses.host_of(url), clock.now()
    adopted = Webhook(
        id=ADOPTED_ID,
        name=host[:64],
        format="standard",
        host=host,
        sealed_url=sealing.seal(ADOPTED_ID, url),
        sealed_secret=sealing.seal(ADOPTED_ID, secret),
        created_at=now,
        changed_at=now,
    )
    webhooks.change(lambda known: known.update({ADOPTED_ID: adopted}))


def drop_adopted() -> None:
    if ADOPTED_ID in webhooks.every():
        webhooks.change(lambda known: known.pop(ADOPTED_ID, None))


def restore(saved: Webhooks) -> tuple[int, list[str]]:
    """Adds those that the stack has never had. Gives their number, and why any was left out."""
    own = webhooks.repo.find(webhooks.ID) or Webhooks(id=webhooks.ID)
    seen = {each.id for each in own.items} | set(own.removed)
    restored: dict[str, Webhook] = {}
    problems = []
    for each in (each for each in saved.items if each.id not in seen):
        left_out = f"The webhook {each.name} was left out, since"
        if len(own.items) + len(restored) >= MAX_WEBHOOKS:
            problems.append(f"{left_out} a stack can have only {MAX_WEBHOOKS}.")
            continue
        try:
            restored[each.id] = _sealed_anew(each)
        except aws.ERRORS as error:
            problems.append(f"{left_out} it can't be decrypted. Add it again. {error}")
    if restored:
        webhooks.change(lambda known: known.update(restored))
    return len(restored), problems


def _sealed_anew(webhook: Webhook) -> Webhook:
    """A new stack has a new KMS key."""

    def anew(sealed: str) -> str:
        return sealing.seal(webhook.id, sealing.unseal(webhook.id, sealed))

    secret = webhook.sealed_secret and anew(webhook.sealed_secret)
    return replace(webhook, sealed_url=anew(webhook.sealed_url), sealed_secret=secret)


def forget(account_id: str) -> None:
    """Erases an account from every webhook. One that was for it alone goes with it."""

    def without_it(known: dict[str, Webhook]) -> None:
        for each in list(known.values()):
            if each.accounts == (account_id,):
                del known[each.id]
            elif each.accounts and account_id in each.accounts:
                others = tuple(it for it in each.accounts if it != account_id)
                known[each.id] = replace(each, accounts=others)

    # The deliveries first: a run that is cut short must still find them by their webhook.
    for webhook_id in (before := webhooks.every()):
        webhook_deliveries.forget(webhook_id, account_id)
    if before:
        for webhook_id in before.keys() - webhooks.change(without_it).keys():
            webhook_deliveries.repo.discard(webhook_id)
