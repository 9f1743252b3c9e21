"""`client.imports`"""

from collections.abc import Iterator, Sequence

from duepost.client.connection import Connection, path
from duepost.schemas.imports import (
    Batch,
    Imported,
    ImportPage,
    ImportView,
    Sketch,
    Undone,
    UndonePost,
    WaitingPage,
)


class Imports:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def send(self, batch: Batch) -> Imported:
        """Schedules many posts for one account. Each row's key makes a repeat harmless."""
        return self._connection.call(Imported, "POST", path("imports"), batch, repeatable=True)

    def list(self, account: str | None = None) -> Iterator[ImportView]:
        """Those of the last 30 days, the newest first."""
        return self._connection.items(ImportPage, path("imports"), {"account": account})

    def waiting(self, account: str) -> Iterator[Sketch]:
        """The account's pending posts and drafts in short, for matching rows with them."""
        for state in "pending", "draft":
            query = {"account": account, "state": state}
            yield from self._connection.items(WaitingPage, path("imports", "waiting"), query)

    def undo(self, import_id: str, *, dry_run: bool = False) -> Sequence[UndonePost]:
        """Cancels the posts that an import made, and reverts those that it updated."""
        where = path("imports", import_id, "undo")
        pages = self._connection.pages(Undone, where, {"dry_run": dry_run})
        return [item for page in pages for item in page.items]
