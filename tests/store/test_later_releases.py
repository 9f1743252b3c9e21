"""Items that another release wrote: with more fields, looser limits or fewer attributes."""

import json
import re
from datetime import timedelta
from pathlib import Path

import pytest

from duepost import aws, settings
from duepost.maintenance import backfill
from duepost.store import accounts, posts, table
from duepost.store.kinds import REPOSITORIES
from duepost.store.table import Item
from tests.accounts import steps
from tests.world import images, replies


def body_of(key):
    return json.loads(table.get(key).body)


def alter(key, change):
    change(body := body_of(key))
    table.update(key, [Item.body.set(json.dumps(body))], Item.pk.exists())


@pytest.fixture
def post_id(world):
    post_id = world.add(due_in=1000, media=images(2), replies=replies("two", "three"))

    def add_fields(post):
        post["campaign"] = {"name": "spring", "ids": [1, None]}
        post["history"][0]["device"] = "phone"
        post["parts"][0]["content"]["mood"] = "glad"
        post["parts"][2]["content"]["mood"] = "tired"
        post["parts"][0]["content"]["media"][1]["focus"] = [0.5, 0.5]

    alter(f"post#{post_id}", add_fields)
    return post_id


def test_a_post_with_unknown_fields_is_shown_and_listed(world, post_id):
    [listed] = world.ok(world.api.get("/v1/posts"))["items"]
    assert listed == world.get(post_id)
    assert "unknown_fields" not in json.dumps(listed)


def test_unknown_fields_outlast_every_write(world, post_id):
    world.ok(world.edit(post_id, scheduled_at=world.at(100)))
    world.run(110)
    post = body_of(f"post#{post_id}")
    assert (post["state"], post["campaign"]) == ("published", {"name": "spring", "ids": [1, None]})
    assert post["history"][0]["device"] == "phone"
    assert post["parts"][0]["content"]["media"][1]["focus"] == [0.5, 0.5]
    assert "unknown_fields" not in json.dumps(post)


def test_an_unknown_option_stays_with_its_part_through_an_edit(world, post_id):
    world.ok(world.edit(post_id, text="New", replies=replies("three", "two")))
    moods = [part["content"].get("mood") for part in body_of(f"post#{post_id}")["parts"]]
    assert moods == ["glad", "tired", None]
    world.ok(world.edit(post_id, media=images(2)[::-1]))
    assert body_of(f"post#{post_id}")["parts"][0]["content"]["media"][0]["focus"] == [0.5, 0.5]


def test_no_request_can_set_an_unknown_field(world):
    for field in ("mood", "unknown_fields"):
        body = {"account": "bakery", "text": "Rye", field: [["a", "1"]]}
        assert world.api.post("/v1/posts", json=body).status_code == 422


def test_an_accounts_unknown_field_is_kept(world):
    alter(key := f"account#{world.bakery.id}", lambda account: account.update(colour="green"))
    world.ok(world.api.post("/v1/accounts/bakery/pause"))
    assert body_of(key)["colour"] == "green"


def test_a_post_past_todays_limits_opens_moves_and_exports(world, cli):
    post_id = world.add(due_in=1000)
    looser = {"topic_tag": "x" * 80, "reply_control": "close_friends"}
    alter(f"post#{post_id}", lambda post: post["parts"][0]["content"].update(looser))
    assert looser.items() <= world.ok(world.edit(post_id, scheduled_at=world.at(2000))).items()
    assert "close_friends" in cli("export").stdout
    assert world.edit(post_id, text="New").status_code == 422


def test_each_kind_has_its_own_format(world):
    formats = {item.record_kind: item.format for item in table.scan()}
    assert table.get(posts.repo.key(world.add())).format == 2
    assert (formats["account"], formats["key"]) == (1, 2)


def test_every_kind_is_registered():
    source = Path(table.__file__).parent
    declared = re.findall(
        r'Repository\(\s*"(\w+)"', "".join(map(Path.read_text, source.glob("*.py")))
    )
    assert sorted(declared) == sorted(REPOSITORIES)


def lose_listing(post_id):
    table.update(f"post#{post_id}", [Item.stage.remove()], Item.pk.exists())


def pending(world):
    return len(world.ok(world.api.get("/v1/posts?state=pending"))["items"])


def test_a_release_reads_the_table_once_to_add_its_attributes(world, monkeypatch):
    steps.keep(world)
    lose_listing(world.add(due_in=9000))
    with world.aws_calls() as calls:
        steps.keep(world)
    assert ("Scan" in calls, pending(world)) == (False, 0)
    monkeypatch.setattr(accounts.usernames, "format", 2)
    monkeypatch.setattr(accounts.usernames, "decode", lambda item: None)
    steps.keep(world)
    assert pending(world) == 1


def test_a_backfill_that_runs_out_of_time_goes_on_from_there(world):
    for _ in range(5):
        lose_listing(world.add(due_in=9000))
    found = []
    for _ in range(12):
        backfill.run(deadline=world.now)
        found.append(pending(world))
    assert sorted(found) == found and set(found) >= {1, 2, 3, 4, 5}


def test_a_backfill_takes_no_post_from_its_publisher(world):
    post = world.stored(world.add(due_in=9000))
    lose_listing(post.id)
    backfill.run(world.now + timedelta(minutes=1))
    assert posts.repo.put(post)


def test_a_damaged_item_doesnt_stop_a_backfill(world):
    damaged = {"pk": {"S": "post#damaged"}, "format": {"S": "two"}}
    aws.client("dynamodb").put_item(TableName=settings.get().table, Item=damaged)
    lose_listing(world.add(due_in=9000))
    steps.keep(world)
    assert pending(world) == 1
