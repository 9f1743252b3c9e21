"""`client.bulk`"""

from collections.abc import Iterable, Sequence
from datetime import timedelta
from itertools import chain
from typing import Unpack

from msgspec import Struct
from msgspec.structs import replace

from duepost.client.connection import Connection, Progress, path
from duepost.client.fields import ChangeOptions, FilterFields, Time
from duepost.model import retry_summary
from duepost.model.bulk_changes import Change, ChangeAction
from duepost.model.record import MAX_PAGE
from duepost.schemas.bulk_changes import ChangedPosts, ChangePreview, PlannedPost
from duepost.schemas.posts import BulkRetried, RefusedPost


class Preview(Struct, frozen=True):
    """What a change would do to every post that it names, earliest first."""

    change: Change
    idempotency_key: str
    items: list[PlannedPost]
    unchanged: list[str]
    errors: list[RefusedPost]


class Bulk:
    """Each method sends as many requests as it needs. `progress` is told the count of posts."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def preview(
        self,
        action: ChangeAction,
        *,
        ids: Sequence[str] = (),
        filter: FilterFields | None = None,
        idempotency_key: str | None = None,
        **how: Unpack[ChangeOptions],
    ) -> Preview:
        """A shift takes `days` and `seconds`; labelling takes `add` and `remove`."""
        change = Change(action, **how)  # type: ignore[arg-type]  # Lists are sent like tuples.
        body = {"change": change, "ids": ids, "filter": filter, "idempotency_key": idempotency_key}
        pages = list(self._connection.pages(ChangePreview, path("changes", "preview"), body))
        # A post that someone moved meanwhile may have come twice.
        once = {each.post.id: each for page in pages for each in page.items}.values()
        return Preview(
            change,
            pages[0].idempotency_key,
            sorted(once, key=lambda each: each.post.scheduled_at),
            [each for page in pages for each in page.unchanged],
            [each for page in pages for each in page.errors],
        )

    def apply(self, preview: Preview, *, progress: Progress | None = None) -> ChangedPosts:
        """Changes the previewed posts that are still as they were. It is safe to call again."""
        seen = [{"id": each.post.id, "revision": each.post.revision} for each in preview.items]
        request = {"change": preview.change, "idempotency_key": preview.idempotency_key}
        done = ChangedPosts([], list(preview.errors))
        for start in range(0, len(seen), MAX_PAGE):
            body = request | {"posts": seen[start : start + MAX_PAGE]}
            reply = self._connection.call(
                ChangedPosts, "POST", path("changes"), body, repeatable=True
            )
            done.items += reply.items
            done.errors += reply.errors
            if progress:
                progress(len(done.items))
        return done

    def retry(
        self,
        ids: list[str] | tuple[str, ...],
        *,
        dry_run: bool = False,
        progress: Progress | None = None,
    ) -> BulkRetried:
        """A time that is still ahead stays. The other posts go out oldest first, with a gap."""
        unique = list(dict.fromkeys(ids))
        batches = [unique[at : at + MAX_PAGE] for at in range(0, len(unique), MAX_PAGE)] or [[]]
        bodies = ({"ids": batch, "dry_run": dry_run} for batch in batches)
        pages = (self._connection.pages(BulkRetried, path("retries"), body) for body in bodies)
        return _joined(chain.from_iterable(pages), progress)

    def retry_failed(
        self,
        *,
        since: Time | None = None,
        account: str | None = None,
        held: bool = False,
        dry_run: bool = False,
        progress: Progress | None = None,
    ) -> BulkRetried:
        """Retries the posts that failed at or after `since`, or with `held` a restore's."""
        body = {"failed": not held, "held": held, "since": since, "account": account}
        pages = self._connection.pages(BulkRetried, path("retries"), body | {"dry_run": dry_run})
        return _joined(pages, progress)

    def retry_account(
        self, account: str, *, dry_run: bool = False, progress: Progress | None = None
    ) -> BulkRetried:
        """Retries the posts that failed while the account's token was dead."""
        where = path("accounts", account, "retry")
        return _joined(self._connection.pages(BulkRetried, where, {"dry_run": dry_run}), progress)


def _joined(pages: Iterable[BulkRetried], progress: Progress | None) -> BulkRetried:
    items, errors = [], []
    for page in pages:
        items += page.items
        errors += page.errors
        if progress:
            progress(len(items))
    turns = retry_summary.turns(items, timedelta(seconds=page.catch_up_seconds))
    items = [replace(each, next_due_at=turns.get(each.id, each.next_due_at)) for each in items]
    return replace(page, items=items, errors=errors)
