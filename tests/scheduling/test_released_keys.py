"""A row or a request that 0.1.0 took must still be known, or its post would go out twice.

released_keys.json holds what the code of 0.1.0 made of each. Never make it anew from later code.
"""

import json
from pathlib import Path

import pytest
from msgspec.structs import replace

from duepost.store import posts
from tests.sheets.files import BAKERY, planned

RELEASED = json.loads(Path(__file__).with_name("released_keys.json").read_text(encoding="utf-8"))
ROWS, REQUESTS = RELEASED["rows"], RELEASED["requests"]


@pytest.mark.parametrize("row", ROWS.values(), ids=ROWS)
def test_a_row_keeps_its_key(row):
    assert [post.key for post in planned(row["file"]).posts] == [row["key"]]


@pytest.mark.parametrize("name", ["split by bytes", "dashes", "Drive"])
def test_a_row_for_the_next_slot_that_has_gone_out_is_not_imported_again(world, cli, name):
    row, mill = ROWS[name], world.fake.add_account("mill", user_id=BAKERY.id)
    world.ok(world.api.post("/v1/accounts", json={"access_token": mill.token}))
    slots = {"timezone": "UTC", "slots": ["daily 12:02"]}
    world.ok(world.api.patch("/v1/accounts/mill/slots", json=slots))
    key = {"Idempotency-Key": row["key"]}
    post_id = world.ok(world.api.post("/v1/posts", json=row["post"], headers=key))["id"]
    world.run(200)
    assert world.get(post_id)["state"] == "published"
    assert cli("import", "-", "--account", "mill", input=row["file"]).exit_code == 0
    assert [post["id"] for post in world.ok(world.api.get("/v1/posts"))["items"]] == [post_id]


@pytest.mark.parametrize("sent", REQUESTS.values(), ids=REQUESTS)
def test_a_repeated_request_gives_the_post_that_it_made(world, sent):
    def create(body):
        return world.api.post("/v1/posts", json=body, headers={"Idempotency-Key": "k"})

    post_id = world.ok(create({"account": "bakery", "text": "In its place"}))["id"]
    posts.repo.put(replace(world.stored(post_id), request_digest=sent["digest"]))
    assert world.ok(create(sent["body"]))["id"] == post_id
    assert create(sent["body"] | {"text": "Another"}).status_code == 409
