"""Reads the records of the table's stream."""

from datetime import UTC, datetime
from typing import Any, NamedTuple

from duepost.model.record import Record
from duepost.store.kinds import REPOSITORIES
from duepost.store.table import Item

StreamRecord = dict[str, Any]


class RecordChange(NamedTuple):
    # None for a new item.
    old: Record | None
    new: Record
    at: datetime


def read(record: StreamRecord) -> RecordChange | None:
    """None if an item was deleted. Raises `Unreadable` as a repository does."""
    change = record["dynamodb"]
    if "NewImage" not in change:
        return None
    new = Item.from_raw_data(change["NewImage"])
    repo = REPOSITORIES[new.record_kind]
    at = datetime.fromtimestamp(change["ApproximateCreationDateTime"], UTC)
    old = repo.decode(Item.from_raw_data(change["OldImage"])) if "OldImage" in change else None
    return RecordChange(old, repo.decode(new), at)


def is_of_published_post(record: StreamRecord) -> bool:
    """Without the cost of reading the post."""
    state = record["dynamodb"].get("NewImage", {}).get("state")
    return state == {"S": "published"} and key_of(record).record_kind == "post"


def key_of(record: StreamRecord) -> Item:
    return Item.from_raw_data(record["dynamodb"]["Keys"])
