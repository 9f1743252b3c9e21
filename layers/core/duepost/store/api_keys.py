"""API keys, by the hash of their secret."""

from datetime import datetime
from typing import Any

from duepost import clock
from duepost.model.actor import Actor, Role
from duepost.model.record import Record
from duepost.store.repository import Repository


class Key(Record, frozen=True, kw_only=True):
    name: str
    role: Role
    # Secrets are long and random, so a slow hash would add nothing.
    digest: str
    created_at: datetime
    revoked_at: datetime | None = None
    # The ids of the only accounts that it reaches. None means every account.
    accounts: tuple[str, ...] | None = None
    # Stands for the idempotency key that it was made with.
    request_id: str | None = None
    # See `Actor`.
    first_key_id: str | None = None

    @property
    def actor(self) -> Actor:
        reach = None if self.accounts is None else frozenset(self.accounts)
        return Actor(self.name, self.role, self.id, reach, self.first_key_id)


def with_accounts(data: dict[str, Any]) -> None:
    """Format 2 adds `accounts`, which a release that reads format 1 would ignore.

    An item of format 1 has none, and so reaches every account as it did.
    """


repo = Repository(
    "key",
    Key,
    lambda key: {"kind": "key", "position": f"{clock.stamp(key.created_at)}#{key.id}"},
    [with_accounts],
)
