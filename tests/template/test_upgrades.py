"""What CloudFormation needs in order to reach this template from the released one in one update."""

import copy
import json
from pathlib import Path

import pytest

from duepost_tools.local.template import Template

# The keys and indexes of commit 83d6d1f. A user may skip releases, so this file never changes.
RELEASED = json.loads(Path(__file__).with_name("released_table.json").read_text())
TEMPLATE = Template.load()


def indexes(table):
    return {index["IndexName"]: index for index in table["GlobalSecondaryIndexes"]}


def obstacles(old, new):
    before, after = indexes(old), indexes(new)
    found = [f"index {n} changed" for n in before.keys() & after.keys() if before[n] != after[n]]
    if len(before.keys() ^ after.keys()) > 1:
        found.append("more than one index added or removed")
    types = {each["AttributeName"]: each["AttributeType"] for each in old["AttributeDefinitions"]}
    for each in new["AttributeDefinitions"]:
        if types.get(each["AttributeName"], each["AttributeType"]) != each["AttributeType"]:
            found.append(f"attribute {each['AttributeName']} changed")
    for part in ("KeySchema", "LocalSecondaryIndexes"):
        if old.get(part) != new.get(part):
            found.append(f"{part} changed")
    return found


def test_the_table_can_be_reached_from_the_release_in_one_update():
    assert obstacles(RELEASED, TEMPLATE.properties("Table")) == []


def add(table, *names):
    table["GlobalSecondaryIndexes"] += [indexes(table)["due"] | {"IndexName": n} for n in names]


@pytest.mark.parametrize(
    ("edit", "obstacle"),
    [
        (lambda t: add(t, "one"), None),
        (lambda t: t["GlobalSecondaryIndexes"].pop(), None),
        (lambda t: add(t, "one", "two"), "more than one index added or removed"),
        (lambda t: indexes(t)["due"].update(IndexName="x"), "more than one index added or removed"),
        (lambda t: indexes(t)["due"]["KeySchema"].pop(), "index due changed"),
        (lambda t: indexes(t)["due"]["Projection"]["NonKeyAttributes"].pop(), "index due changed"),
        (lambda t: t["AttributeDefinitions"][0].update(AttributeType="N"), "attribute pk changed"),
        (lambda t: t["KeySchema"][0].update(AttributeName="id"), "KeySchema changed"),
        (lambda t: t.update(LocalSecondaryIndexes=[{}]), "LocalSecondaryIndexes changed"),
    ],
)
def test_the_rule_tells_what_one_update_allows(edit, obstacle):
    table = copy.deepcopy(RELEASED)
    edit(table)
    assert obstacles(RELEASED, table) == ([obstacle] if obstacle else [])


def test_the_template_fits_in_a_request_for_a_change_set():
    room_for_the_addresses_of_the_code = 2_000
    size = len(json.dumps(TEMPLATE.document, separators=(",", ":")))
    assert size + room_for_the_addresses_of_the_code <= 51_200


def test_no_notice_or_post_is_written_in_a_format_that_its_reader_lacks():
    resources = Template.load().section("Resources")
    order = {name: resources[name].get("DependsOn") for name in ("Notifier", "Publisher", "Api")}
    assert order == {"Notifier": "Webhook", "Publisher": "Notifier", "Api": "Publisher"}
