"""The due index. Its rows may be stale, so only the item decides."""

import heapq
import zlib
from collections.abc import Iterator
from datetime import datetime
from typing import NamedTuple

from pynamodb.exceptions import AttributeDeserializationError

from duepost import clock
from duepost.store import table
from duepost.store.table import Item
from duepost.telemetry import log

# Each shard takes about 1,000 index writes a second and costs an idle tick one query.
# Stored items name their shard, so this may rise but never fall.
SHARDS = 4
# Series wait for their next top-up in a partition of their own.
SERIES_SHARD = "series"


class DueRow(NamedTuple):
    due_at: datetime
    post_id: str
    account: str
    version: int
    earliest_wake_at: datetime
    queued_at: datetime | None


def shard_of(post_id: str) -> str:
    return str(zlib.crc32(post_id.encode()) % SHARDS)


def rows(until: datetime) -> Iterator[DueRow]:
    """Every row due by then, oldest first. Pages are read as they are needed."""
    shards = (_shard_rows(str(shard), until) for shard in range(SHARDS))
    return heapq.merge(*shards, key=lambda row: row.due_at)


def series_ids(until: datetime, most: int) -> list[str]:
    """Those that are due for a top-up, the longest due first."""
    found = table.query("due", SERIES_SHARD, Item.due_at <= clock.stamp(until), limit=most)
    return [row.record_id for row in found]


def first_due_at() -> datetime | None:
    """The earliest effective due time. It lies in the past if a post is overdue."""
    firsts = (row for shard in range(SHARDS) for row in table.query("due", str(shard), limit=1))
    return min((_moment(row.due_at) for row in firsts), default=None)


def _shard_rows(shard: str, until: datetime) -> Iterator[DueRow]:
    items = table.query("due", shard, Item.due_at <= clock.stamp(until))
    while True:
        item = None
        try:
            item = next(items)
            row = _row(item)
        except StopIteration:
            return
        except (AttributeDeserializationError, TypeError, ValueError):
            log.exception("unreadable row in the due index", key=item and item.pk)
        else:
            yield row


def _row(item: Item) -> DueRow:
    return DueRow(
        due_at=_moment(item.due_at),
        post_id=item.record_id,
        account=item.account or "unknown",
        version=int(item.version),
        earliest_wake_at=_moment(item.wake_at or item.due_at),
        queued_at=_moment(item.queued_at) if item.queued_at else None,
    )


def _moment(stamp: str) -> datetime:
    moment = datetime.fromisoformat(stamp)
    if not moment.tzinfo:
        raise ValueError(f"{stamp} has no zone")
    return moment


def note_queued(post_id: str, version: int, arrival: datetime | None) -> None:
    """Records when a message should arrive, or that none will, unless the post has changed.

    The version stays, so this never makes a publisher lose its post.
    """
    action = Item.queued_at.set(clock.stamp(arrival)) if arrival else Item.queued_at.remove()
    table.update(f"post#{post_id}", [action], Item.version == version)
