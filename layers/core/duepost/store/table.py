"""The one table. A record is the JSON in `body`; the other attributes let DynamoDB find it.

A PynamoDB model needs its table's name at import, and makes a botocore session of its own in each
thread that finds no client yet. So `Item` only describes and converts, and the calls go through a
PynamoDB connection on the shared client.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import Any, Literal

from pynamodb.attributes import NumberAttribute, UnicodeAttribute
from pynamodb.connection.base import Connection, MetaTable
from pynamodb.exceptions import (
    AttributeDeserializationError,
    DeleteError,
    PutError,
    PynamoDBException,
    QueryError,
    TransactWriteError,
    UpdateError,
)
from pynamodb.expressions.condition import Condition
from pynamodb.expressions.update import Action
from pynamodb.models import Model
from pynamodb.pagination import ResultIterator
from pynamodb.transactions import TransactWrite

from duepost import aws, settings
from duepost.errors import Unavailable

Index = Literal["due", "by_kind", "by_account", "by_stage", "by_account_stage", "by_words"]
# The partition key and the sort key of each, as in `template.yaml`.
INDEX_KEYS: dict[Index, tuple[str, str]] = {
    "due": ("due_shard", "due_at"),
    "by_kind": ("kind", "position"),
    "by_account": ("account", "position"),
    "by_stage": ("stage", "position"),
    "by_account_stage": ("account_stage", "position"),
    "by_words": ("kind", "position"),
}
_MAX_BATCH = 100


class Item(Model):
    class Meta:
        table_name = ""

    pk = UnicodeAttribute(hash_key=True)
    format = NumberAttribute()
    version = NumberAttribute()
    body = UnicodeAttribute()
    expires = NumberAttribute(null=True)

    # For the stream's filters.
    state = UnicodeAttribute(null=True)
    at_risk = UnicodeAttribute(null=True)

    # For the dispatcher. `wake_at` is the earliest that a publisher can be needed, under any
    # settings. `queued_at` is when a message for this version should arrive.
    due_shard = UnicodeAttribute(null=True)
    due_at = UnicodeAttribute(null=True)
    wake_at = UnicodeAttribute(null=True)
    queued_at = UnicodeAttribute(null=True)

    # For lists.
    position = UnicodeAttribute(null=True)
    kind = UnicodeAttribute(null=True)
    account = UnicodeAttribute(null=True)
    stage = UnicodeAttribute(null=True)
    account_stage = UnicodeAttribute(null=True)

    # For search.
    words = UnicodeAttribute(null=True)
    labels = UnicodeAttribute(null=True)
    side_stage = UnicodeAttribute(null=True)

    @property
    def record_kind(self) -> str:
        return self.pk.partition("#")[0]

    @property
    def record_id(self) -> str:
        return self.pk.partition("#")[2]


# For each call, the positions of the rows that passed, and how far it came: None at the end.
PositionPages = Iterator[tuple[list[str], str | None]]


def get(key: str) -> Item | None:
    found = _connection().get_item(_name(), key, consistent_read=True).get("Item")
    return Item.from_raw_data(found) if found else None


def get_many(keys: Iterable[str]) -> Iterator[Item]:
    left: list[Any] = [{"pk": {"S": key}} for key in set(keys)]
    while left:
        reply = _connection().batch_get_item(_name(), left[:_MAX_BATCH], consistent_read=True)
        unread = reply.get("UnprocessedKeys", {}).get(_name(), {}).get("Keys", [])
        left = unread + left[_MAX_BATCH:]
        yield from map(Item.from_raw_data, reply["Responses"].get(_name(), []))


def put(item: Item, condition: Condition) -> bool:
    """Like `update` and `delete`, it gives False if the condition fails."""
    try:
        _connection().put_item(_name(), item.pk, attributes=item.serialize(), condition=condition)
    except PutError as error:
        return _lost_race(error)
    return True


def put_in(transaction: TransactWrite, item: Item, condition: Condition) -> None:
    Item.Meta.table_name = _name()
    transaction.save(item, condition)


def transaction() -> TransactWrite:
    return TransactWrite(connection=_connection())


def commit(writes: TransactWrite) -> bool:
    """False if a condition fails or another write interferes. Then nothing is written."""
    try:
        with writes:
            return True
    except TransactWriteError as error:
        if _code(error) != "TransactionCanceledException":
            raise
        return False


def update(key: str, actions: Sequence[Action], condition: Condition) -> bool:
    try:
        _connection().update_item(_name(), key, actions=actions, condition=condition)
    except UpdateError as error:
        return _lost_race(error)
    return True


def delete(key: str, condition: Condition | None = None) -> bool:
    try:
        _connection().delete_item(_name(), key, condition=condition)
    except DeleteError as error:
        return _lost_race(error)
    return True


def query(
    index: Index,
    key: str,
    condition: Condition | None = None,
    *,
    limit: int | None = None,
    descending: bool = False,
) -> Iterator[Item]:
    """Pages are read as they are needed."""
    options = {
        "index_name": index,
        "range_key_condition": condition,
        "scan_index_forward": not descending,
        "limit": limit,
    }
    return ResultIterator(_connection().query, (_name(), key), options, Item.from_raw_data, limit)


def position_pages(
    index: Index, key: str, within: Condition, passing: Condition | None, *, descending: bool
) -> PositionPages:
    """Each step is one call, which goes through up to 1 MB of a listing index."""
    start = None
    while True:
        try:
            reply = _connection().query(
                _name(),
                key,
                within,
                passing,
                attributes_to_get=["position"],
                exclusive_start_key=start,
                index_name=index,
                scan_index_forward=not descending,
            )
        except QueryError as error:
            # DynamoDB refuses to read a new index until it has filled it.
            if _code(error) in ("ValidationException", "ResourceNotFoundException"):
                message = "The search index can't be read. After an upgrade, it takes some minutes."
                raise Unavailable(message) from error
            raise
        start = reply.get("LastEvaluatedKey")
        # A common word passes thousands of rows, so none is made into an `Item`.
        yield [row["position"]["S"] for row in reply["Items"]], start and start["position"]["S"]
        if not start:
            return


def count(index: Index, key: str, most: int, condition: Condition | None = None) -> int:
    options = {
        "index_name": index,
        "range_key_condition": condition,
        "select": "COUNT",
        "limit": most,
    }
    total = 0
    for page in ResultIterator[Any](_connection().query, (_name(), key), options).page_iter:
        if (total := total + page["Count"]) >= most:
            return most
    return total


def scan(name: str | None = None, *, after: str | None = None) -> Iterator[Item]:
    """Every item, of this table unless another is named. No request and no tick may do this."""
    start = {"ExclusiveStartKey": {"pk": {"S": after}}} if after else {}
    pages = aws.client("dynamodb").get_paginator("scan")
    for page in pages.paginate(TableName=name or _name(), ConsistentRead=True, **start):
        for raw in page["Items"]:
            try:
                item = Item.from_raw_data(raw)
            except (AttributeDeserializationError, TypeError, ValueError):
                item = Item(raw["pk"]["S"])  # Without a format, no repository reads it.
            yield item


def _lost_race(error: PynamoDBException) -> Literal[False]:
    """Raises the error again unless it only says that another write won."""
    if _code(error) not in ("ConditionalCheckFailedException", "TransactionConflictException"):
        raise error
    return False


def _code(error: PynamoDBException) -> str | None:
    # PynamoDB's `cause_response_code` raises when the cause is a connection error.
    return error.cause_response_code if getattr(error.cause, "response", None) else None


class _SharedConnection(Connection):
    @property
    def client(self) -> Any:
        return aws.client("dynamodb")


def _name() -> str:
    return settings.get().table


def _connection() -> Connection:
    return _connection_to(_name())


@cache
def _connection_to(name: str) -> Connection:
    """Told the table's keys, PynamoDB has no need to ask DynamoDB for them."""

    def schema(*attributes: str) -> list[dict[str, str]]:
        kinds = zip(attributes, ("HASH", "RANGE"), strict=False)
        return [{"AttributeName": attribute, "KeyType": kind} for attribute, kind in kinds]

    keys = {"pk"}.union(*INDEX_KEYS.values())
    description = {
        "TableName": name,
        "KeySchema": schema("pk"),
        "AttributeDefinitions": [{"AttributeName": key, "AttributeType": "S"} for key in keys],
        "GlobalSecondaryIndexes": [
            {"IndexName": index, "KeySchema": schema(*pair)} for index, pair in INDEX_KEYS.items()
        ],
    }
    connection = _SharedConnection()
    connection.add_meta_table(MetaTable(description))
    return connection
