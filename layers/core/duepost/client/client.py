"""The client itself."""

import os
from collections.abc import Sequence
from typing import Self

import httpx

from duepost.client import uploading
from duepost.client.accounts import Accounts
from duepost.client.bulk import Bulk
from duepost.client.connection import Connection, Unsendable, path
from duepost.client.imports import Imports
from duepost.client.insights import Insights
from duepost.client.keys import Keys
from duepost.client.posts import Posts
from duepost.client.series import Series
from duepost.client.uploading import FilePath, Watch
from duepost.client.webhooks import Webhooks
from duepost.schemas.health import Report, Status

VARIABLES = {"url": "DUEPOST_URL", "key": "DUEPOST_API_KEY"}


class Client(Posts):
    """Calls the API of one stack. Threads may share it.

    Without `url` and `key`, it reads DUEPOST_URL and DUEPOST_API_KEY. A refusal raises an error
    from `duepost.errors`.
    """

    def __init__(
        self,
        url: str | None = None,
        key: str | None = None,
        *,
        transport: httpx.BaseTransport | None = None,
    ) -> None:
        self.url = _given_or_set(url, "url")
        self._connection = Connection(self.url, _given_or_set(key, "key"), transport)
        self.accounts = Accounts(self._connection)
        self.bulk = Bulk(self._connection)
        self.imports = Imports(self._connection)
        self.insights = Insights(self._connection)
        self.keys = Keys(self._connection)
        self.series = Series(self._connection)
        self.webhooks = Webhooks(self._connection)

    def upload(self, file: FilePath) -> str:
        """Uploads and converts a photo or a video, and gives the `url` for a media item."""
        return self.upload_all([file])[0]

    def upload_all(
        self, files: Sequence[FilePath], *, dry_run: bool = False, watch: Watch | None = None
    ) -> list[str]:
        """`Invalid` names every bad file. A dry run's references suit only a dry run."""
        return uploading.upload(self._connection, files, dry_run, watch)

    def status(self) -> Status:
        return self._connection.call(Status, "GET", path("status"))

    def doctor(self) -> Report:
        """Checks the stack, and says how to fix what is wrong."""
        return self._connection.call(Report, "GET", path("doctor"))

    def close(self) -> None:
        self._connection.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _given_or_set(given: str | None, name: str) -> str:
    if value := (os.environ.get(VARIABLES[name], "") if given is None else given).strip():
        return value
    raise Unsendable.at(name, f"Give it, or set {VARIABLES[name]}.")
