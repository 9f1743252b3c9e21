"""One-time codes, by their hash."""

from datetime import datetime

from duepost.model.actor import Actor, Role
from duepost.model.record import Record
from duepost.store.api_keys import with_accounts
from duepost.store.repository import Repository


class OneTimeCode(Record, frozen=True, kw_only=True):
    # For `connect`, the redirect URL; for `retry`, the account's id; for `sign_in`, the key's.
    subject: str
    by: str
    key_id: str | None = None
    role: Role
    accounts: tuple[str, ...] | None = None
    expires_at: datetime

    @property
    def actor(self) -> Actor:
        reach = None if self.accounts is None else frozenset(self.accounts)
        return Actor(self.by, self.role, self.key_id, reach)


# "ticket" is the key prefix of stored items. Changing it would break the codes already issued.
repo = Repository(
    "ticket",
    OneTimeCode,
    lambda code: {"expires": int(code.expires_at.timestamp())},
    [with_accounts],
)
