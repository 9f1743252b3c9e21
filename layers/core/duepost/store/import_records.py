"""What is kept of imports: enough to undo one, and to know a row that has updated a post."""

from collections.abc import Collection
from datetime import datetime, timedelta
from functools import partial
from itertools import chain

from duepost import clock, ids, parallel
from duepost.model.imported import Editable
from duepost.model.post import ImportMark
from duepost.model.record import Record
from duepost.store import listing
from duepost.store.listing import Page
from duepost.store.repository import Attributes, Repository
from duepost.store.table import Index

KEEP = timedelta(days=30)


class Expiring(Record, frozen=True, kw_only=True):
    created_at: datetime


class Import(Expiring, frozen=True, kw_only=True):
    account: str
    name: str
    timezone: str | None
    by: str
    # The id of each batch, and how many posts it has.
    batches: dict[str, int]
    undone_at: datetime | None = None


class ImportBatch(Expiring, frozen=True, kw_only=True):
    """Written before its posts, so that an import which was interrupted can be undone too."""

    post_ids: tuple[str, ...] = ()


class Replaced(Expiring, frozen=True, kw_only=True):
    """A post as it was before an import updated it."""

    values: Editable
    mark: ImportMark | None
    was_edited: bool
    row_id: str


class RowPost(Record, frozen=True, kw_only=True):
    """The post that a row has updated. Its id is the one that the row's own post would have."""

    post_id: str


def _expiry(record: Expiring) -> Attributes:
    return {"expires": int((record.created_at + KEEP).timestamp())}


def _listed(record: Import) -> Attributes:
    position = f"{clock.stamp(record.created_at)}#{record.id}"
    listed = {"kind": "import", "position": position, "account_stage": _partition(record.account)}
    return {**listed, **_expiry(record)}


def _partition(account_id: str) -> str:
    """No post has this stage, so an account's imports have a partition of their own."""
    return f"{account_id}#import"


imports = Repository("import", Import, _listed)
batches = Repository("import_batch", ImportBatch, _expiry)
replaced = Repository("replaced", Replaced, _expiry)
row_posts = Repository("row_post", RowPost)


def replaced_id(import_id: str, post_id: str) -> str:
    return ids.derived(f"{import_id}:{post_id}")


def latest(cursor: str | None, limit: int, among: Collection[str] | None) -> Page[Import]:
    """Those of the accounts `among`. None is all."""
    # DynamoDB removes expired items days late.
    start = clock.stamp(clock.now() - KEEP)
    index: Index = "by_kind" if among is None else "by_account_stage"
    keys = ["import"] if among is None else map(_partition, among)
    return listing.page(
        imports, index, *keys, start=start, cursor=cursor, limit=limit, descending=True
    )


def forget(account_id: str) -> None:
    """Deletes what an account's imports hold of its owner's data."""
    for record in chain.from_iterable(listing.pages(partial(listing.of_kind, imports))):
        if record.account == account_id:
            for batch in batches.find_many(list(record.batches)):
                earlier = replaced.find_many([replaced_id(record.id, id) for id in batch.post_ids])
                parallel.each(row_posts.discard, [each.row_id for each in earlier])
                parallel.each(replaced.delete, earlier)
                batches.delete(batch)
            imports.discard(record.id)
