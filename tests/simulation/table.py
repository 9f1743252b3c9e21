"""DynamoDB. moto carries out each write and judges its condition; the indexes here can lag."""

import operator
import re
from collections import defaultdict
from contextlib import contextmanager
from functools import cache
from unittest.mock import patch

from moto.dynamodb.comparisons import get_filter_expression
from moto.dynamodb.exceptions import ConditionalCheckFailed

from duepost import settings
from duepost_tools.local.resources import backend
from tests.simulation.network import refusal

_KEY_CONDITION = re.compile(r"(#\d+) (=|<=|<|>=|>|BETWEEN) (:\d+)(?: AND (:\d+))?")
_TESTS = {
    "=": operator.eq,
    "<=": operator.le,
    "<": operator.lt,
    ">=": operator.ge,
    ">": operator.gt,
    "BETWEEN": lambda value, low, high: low <= value <= high,
}
_LONGEST_LAG = 90
_clauses = cache(_KEY_CONDITION.findall)


@contextmanager
def quicker_moto():
    """moto parses each condition anew, and sums an item's size again for each attribute."""
    parsed = {}

    def parse_once(*expression):
        key = repr(expression)
        if key not in parsed:
            parsed[key] = get_filter_expression(*expression)
        return parsed[key]

    with (
        patch("moto.dynamodb.models.table.get_filter_expression", parse_once),
        patch("moto.dynamodb.models.dynamo_type.LimitedSizeDict", dict),
    ):
        yield


class Table:
    def __init__(self, run):
        self.run, self._moto = run, backend("dynamodb")
        self._table = self._moto.get_table(settings.get().table)
        self._table.items.clear()
        self._table.stream_shard = None
        self._indexes = {index.name: index for index in self._table.global_indexes}
        # By key: what moto last stored, and what the indexes show of it.
        self.items, self._indexed = {}, {}
        self._caught_up_at = defaultdict(lambda: run.loop.now)

    def answer(self, operation, request):
        try:
            return getattr(self, operation)(request)
        except ConditionalCheckFailed:
            self.run.note("the condition fails")
            raise refusal("ConditionalCheckFailedException", operation) from None

    def GetItem(self, request):
        assert request["ConsistentRead"]
        item = self.items.get(request["Key"]["pk"]["S"])
        return {"Item": item} if item else {}

    def BatchGetItem(self, request):
        ((name, asked),) = request["RequestItems"].items()
        # They come from a set, whose order differs between processes.
        keys, left = sorted(asked["Keys"], key=lambda key: key["pk"]["S"]), {}
        if len(keys) > 1 and self.run.weather.strikes("unprocessed keys"):
            keys, left = keys[:1], {name: {**asked, "Keys": keys[1:]}}
        found = [item for key in keys if (item := self.items.get(key["pk"]["S"]))]
        return {"Responses": {name: found}, "UnprocessedKeys": left}

    def PutItem(self, request):
        self._table.put_item(request["Item"], **_condition(request))
        self._written(request["Item"])
        return {}

    def UpdateItem(self, request):
        item = self._moto.update_item(
            self._table.name, request["Key"], request["UpdateExpression"], **_condition(request)
        )
        self._written(item.to_json()["Attributes"])
        return {}

    def TransactWriteItems(self, request):
        puts = [each["Put"] for each in request["TransactItems"]]
        assert len(puts) <= 100
        try:
            for put in puts:
                self._table.put_item(put["Item"], **_condition(put))
        except ConditionalCheckFailed:
            for done in puts[: puts.index(put)]:
                key = done["Item"]["pk"]
                if key["S"] in self.items:
                    self._table.put_item(self.items[key["S"]])
                else:
                    self._moto.delete_item(self._table.name, {"pk": key})
            raise refusal("TransactionCanceledException", "TransactWriteItems") from None
        for put in puts:
            self._written(put["Item"])
        return {}

    def Query(self, request):
        index = self._indexes[request["IndexName"]]
        names, values = request["ExpressionAttributeNames"], request["ExpressionAttributeValues"]
        rows = list(self._indexed.values())
        for name, test, *operands in _clauses(request["KeyConditionExpression"]):
            name, bounds = names[name], [values[each]["S"] for each in operands if each]
            rows = [row for row in rows if name in row and _TESTS[test](row[name]["S"], *bounds)]
        keys = [key["AttributeName"] for key in index.schema]
        backwards = request.get("ScanIndexForward") is False
        rows.sort(key=lambda row: row[keys[-1]]["S"], reverse=backwards)
        rows = rows[: request.get("Limit")]
        shown = ("pk", *keys, *index.projection.get("NonKeyAttributes", ()))
        rows = [{name: row[name] for name in shown if name in row} for row in rows]
        return {"Items": rows, "Count": len(rows), "ScannedCount": len(rows)}

    def lose(self, prefix):
        for key in [key for key in self.items if key.startswith(prefix)]:
            self._moto.delete_item(self._table.name, {"pk": {"S": key}})
            del self.items[key], self._indexed[key]

    @property
    def has_due_rows(self):
        return any("due_at" in item for item in self.items.values())

    def _written(self, item):
        key, loop = item["pk"]["S"], self.run.loop
        before, self.items[key] = self.items.get(key), item
        if not before or before["version"] != item["version"]:
            self.run.judge.stored(key, item["body"]["S"])
        stale = self.run.weather.strikes("stale index")
        lag = self.run.random.random() * (_LONGEST_LAG if stale else 0.2)
        self._caught_up_at[key] = max(self._caught_up_at[key], loop.after(lag))
        loop.at(self._caught_up_at[key], lambda: self._indexed.update({key: item}))


def _condition(request):
    return {
        "condition_expression": request.get("ConditionExpression"),
        "expression_attribute_names": request.get("ExpressionAttributeNames"),
        "expression_attribute_values": request.get("ExpressionAttributeValues"),
    }
