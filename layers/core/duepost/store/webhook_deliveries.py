"""Each webhook's latest deliveries, by its id."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from msgspec.structs import replace

from duepost.model.record import Record, Stored
from duepost.store.repository import Attributes, Repository

KEPT = 20
# It also clears what a delivery under way wrote after its webhook was removed.
_LIFETIME = timedelta(days=30)


class Delivery(Stored, frozen=True, kw_only=True):
    at: datetime
    notice_id: str
    event: str
    account: str | None = None
    post_id: str | None = None
    try_number: int = 1
    http_status: int | None = None
    # None if the receiver took it.
    error: str | None = None
    next_try_at: datetime | None = None


class Deliveries(Record, frozen=True, kw_only=True):
    # Oldest first.
    items: tuple[Delivery, ...] = ()


def _attributes(record: Deliveries) -> Attributes:
    return {"expires": int((record.items[-1].at + _LIFETIME).timestamp())} if record.items else {}


repo = Repository("webhook_deliveries", Deliveries, _attributes)


def add(webhook_id: str, new: Sequence[Delivery]) -> None:
    def extended(old: Deliveries) -> Deliveries:
        return replace(old, items=tuple(sorted((*old.items, *new), key=lambda it: it.at))[-KEPT:])

    if repo.find(webhook_id):
        repo.change(webhook_id, extended)
    else:
        repo.upsert(Deliveries(id=webhook_id), extended)


def forget(webhook_id: str, account_id: str) -> None:
    def without(old: Deliveries) -> Deliveries:
        return replace(old, items=tuple(it for it in old.items if it.account != account_id))

    if repo.find(webhook_id):
        repo.change(webhook_id, without)
