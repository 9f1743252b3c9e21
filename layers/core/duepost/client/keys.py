"""`client.keys`"""

from collections.abc import Iterator, Sequence

from duepost.client.connection import Connection, path
from duepost.model.actor import Role
from duepost.schemas.keys import IssuedKey, KeyPage, KeyView, SignInLink


class Keys:
    def __init__(self, connection: Connection) -> None:
        self._call, self._items = connection.call, connection.items

    def create(
        self,
        name: str,
        role: Role,
        accounts: Sequence[str] | None = None,
        *,
        replaces: str | None = None,
    ) -> IssuedKey:
        """Without `accounts`, it is for all. Its `secret` is given this once.

        `replaces` is the id of a key whose drafts become this one's too.
        """
        body = {"name": name, "role": role, "accounts": accounts, "replaces": replaces}
        return self._call(IssuedKey, "POST", path("keys"), body)

    def link(self, key_id: str) -> SignInLink:
        """Signs one browser in to the console with this key."""
        return self._call(SignInLink, "POST", path("keys", key_id, "link"), repeatable=True)

    def list(self) -> Iterator[KeyView]:
        """The revoked ones too."""
        return self._items(KeyPage, path("keys"))

    def revoke(self, key_id: str) -> KeyView:
        return self._call(KeyView, "DELETE", path("keys", key_id), repeatable=True)
