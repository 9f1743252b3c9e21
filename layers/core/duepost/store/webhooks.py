"""Every webhook, in one record: one consistent read finds them, and one write keeps their limit."""

from collections.abc import Callable
from datetime import datetime

from msgspec.structs import replace

from duepost.model.record import Record, Stored
from duepost.schemas.webhooks import WebhookFormat
from duepost.store.repository import Repository

ID = "all"
# The webhook that 0.1.0 kept in two template parameters. Its queued messages name none.
ADOPTED_ID = "ORIGINAL"
_REMOVALS_KEPT = 200


class Webhook(Stored, frozen=True, kw_only=True):
    id: str
    name: str
    format: WebhookFormat
    host: str
    sealed_url: str
    # None for Slack, which takes no signature.
    sealed_secret: str | None = None
    # None means all, later ones too.
    events: tuple[str, ...] | None = None
    accounts: tuple[str, ...] | None = None
    created_at: datetime
    changed_at: datetime
    # The hash of the idempotency key that made it.
    request_key: str | None = None

    def wants(self, event: str) -> bool:
        return self.events is None or event in self.events

    def hears_of(self, account: str) -> bool:
        return self.accounts is None or account in self.accounts


class Webhooks(Record, frozen=True, kw_only=True):
    items: tuple[Webhook, ...] = ()
    # The ids of the latest that were removed, so that no restore brings one back.
    removed: tuple[str, ...] = ()


repo = Repository("webhooks", Webhooks)


def every() -> dict[str, Webhook]:
    """By id, oldest first."""
    return {each.id: each for each in (repo.find(ID) or Webhooks(id=ID)).items}


def change(edit: Callable[[dict[str, Webhook]], object]) -> dict[str, Webhook]:
    """`edit` changes the webhooks by id in place. It runs again if another write comes first."""

    def edited(old: Webhooks) -> Webhooks:
        by_id = {each.id: each for each in old.items}
        edit(by_id)
        gone = (each.id for each in old.items if each.id not in by_id)
        removed = (*old.removed, *gone)[-_REMOVALS_KEPT:]
        return replace(old, items=tuple(by_id.values()), removed=removed)

    stored = repo.change(ID, edited) if repo.find(ID) else repo.upsert(Webhooks(id=ID), edited)
    return {each.id: each for each in stored.items}
