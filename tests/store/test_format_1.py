"""What release 0.1.0 stored opens whole, and works.

`format_1.json` was written by that release's own handlers, at commit 83d6d1f. Never regenerate
it: users' tables hold the like. It has an item of every kind, the replies that the release gave
for its posts, and what the fake Threads held at the time.
"""

import json
import re
from pathlib import Path

import httpx
import pytest

from duepost import aws, settings
from duepost.accounts import tokens
from duepost.model.actor import label
from duepost.store import codec, table
from duepost.store.kinds import REPOSITORIES
from duepost.store.table import Item
from duepost.threads.client import Threads
from tests.accounts import steps
from tests.console.visitor import Visitor
from tests.notices.inbox import Inbox
from tests.world import START, moment

FIXTURE = Path(__file__).with_name("format_1.json").read_text()


@pytest.fixture
def old(world):
    """Puts the items in place of the world's own, and gives the fixture's other facts.

    Only what lies outside the table is new: KMS seals the secrets again, and Threads gives new ids.
    """
    facts, fake, text = json.loads(FIXTURE), world.fake, FIXTURE
    assert facts["accounts"]["bakery"] == world.bakery.id
    world.clock.sleep_until(moment(facts["written_at"]))
    secrets = {"app": fake.app_secret, world.bakery.id: world.bakery.token}
    for owner, sealed in facts["sealed"].items():
        text = text.replace(sealed, tokens.seal(owner, secrets.get(owner, "revoked")))
    new_ids = {it["id"]: fake.add_post(world.bakery, it["text"]).id for it in facts["live"]}
    with Threads(world.bakery.token) as threads:
        for old_id, container in facts["containers"].items():
            new_ids[old_id] = threads.create(container["params"])
            if container["live_as"]:
                threads.publish(new_ids[old_id])
    facts = json.loads(re.sub("|".join(new_ids), lambda found: new_ids[found[0]], text))
    for item in list(table.scan()):
        table.delete(item.pk)
    for item in facts["items"]:
        aws.client("dynamodb").put_item(TableName=settings.get().table, Item=item)
    world.api.headers["Authorization"] = f"Bearer {facts['api_key']}"
    return facts


def holds(new, old):
    """Whether all that `old` says is in `new`. A null may have been left out."""
    if isinstance(old, dict):
        if "key_id" in new and "by_name" not in new:
            new = new | {"by": label(new["by"], new["key_id"])}
        return all(holds(new.get(name), value) for name, value in old.items())
    if isinstance(old, list):
        return len(new or ()) == len(old) and all(map(holds, new or (), old))
    return new == old


def test_an_item_of_every_kind_opens_whole(old):
    items = [Item.from_raw_data(each) for each in old["items"]]
    assert len({item.record_kind for item in items}) == 12
    for item in items:
        written_again = codec.encode(REPOSITORIES[item.record_kind].decode(item))
        new, was = json.loads(written_again), json.loads(item.body)
        copies = new.get("earlier_copies", ())
        new["earlier_ids"] = [part["threads_id"] for copy in copies for part in copy["parts"]]
        assert holds(new, was), item.pk


def test_the_ids_of_earlier_copies_open_as_copies_and_are_deleted(world, old):
    post = world.get(old["posts"]["republished"])
    [copy] = post["earlier_copies"]
    ids = {copy["parts"][0]["threads_id"], post["parts"][0]["threads_id"]}
    assert len(ids) == 2 and copy["parts"][0]["state"] == "published"
    visitor = Visitor(world)
    visitor.press(visitor.open("/"), "Sign in", {"key": old["api_key"]})
    assert copy["parts"][0]["threads_id"] in visitor.open(f"/posts/{post['id']}").text
    assert world.ok(world.act(post["id"], "delete"))["status"] == "deleted"
    with Threads(world.bakery.token) as threads:
        assert not ids & {str(each.id) for each in threads.live_since("threads", START)}


def test_the_api_gives_all_that_it_gave(world, old):
    listed = {post["id"]: post for post in world.ok(world.api.get("/v1/posts"))["items"]}
    for name, reply in old["replies"].items():
        assert holds(listed[reply["id"]], reply), name


def test_what_format_1_kept_in_words_becomes_facts(world, old):
    def post(name):
        return world.get(old["posts"][name])

    reasons = {"dead token": "dead_token", "broken": "unavailable", "bad carousel": "invalid"}
    assert {name: post(name)["failure"]["reason"] for name in reasons} == reasons
    assert (post("deleted")["status"], post("retrying")["status"]) == ("deleted", "retrying")
    assert not post("draft")["timed"]
    assert post("draft")["history"][0]["by_name"] == "admin"
    assert world.act(old["posts"]["half deleted"], "retry").status_code == 409
    before = post("waiting")["revision"]
    assert world.ok(world.edit(old["posts"]["waiting"], topic_tag="rye"))["revision"] == before + 1


def test_keys_sessions_and_links_still_let_in_whom_they_did(world, old):
    revoked = {"Authorization": f"Bearer {old['revoked_key']}"}
    assert world.api.get("/v1/posts", headers=revoked).status_code == 401
    visitor = Visitor(world)
    visitor.press(visitor.open("/"), "Sign in", {"key": old["api_key"]})
    assert "Needs attention" in visitor.open("/").text
    visitor.http.cookies = {"__Host-duepost_session": old["session_cookie"]}
    assert "Editor · Tokyo" in visitor.open("/settings").text
    link = httpx.URL(steps.invite(world)).copy_set_param("state", old["invitation_state"])
    assert "@bakery is connected" in steps.stranger(world).get(steps.consent(world, link)).text


def test_idempotency_keys_imports_and_slots_are_not_used_twice(world, old, cli, monkeypatch):
    monkeypatch.setenv("DUEPOST_API_KEY", old["api_key"])
    count = len(world.ok(world.api.get("/v1/posts"))["items"])
    key = {"Idempotency-Key": "launch-1"}
    again = world.api.post("/v1/posts", json=old["keyed_request"], headers=key)
    assert world.ok(again)["id"] == old["posts"]["keyed"]
    key = {"Idempotency-Key": "again"}
    republished = world.act(old["posts"]["republished"], "retry", key, republish=True)
    assert world.ok(republished)["state"] == "published"
    assert cli("import", "-", "--account", "bakery", input=old["imported_file"]).exit_code == 0
    assert len(world.ok(world.api.get("/v1/posts"))["items"]) == count
    in_next_slot = world.get(world.add(next_slot=True))
    assert in_next_slot["scheduled_at"] > old["replies"]["in a slot"]["scheduled_at"]


def test_every_post_goes_on_from_where_it_was_and_out_once(world, old):
    world.fake.break_link("https://example.com/menu")
    world.ok(world.act(old["posts"]["broken"], "retry"))
    world.run(5100)
    assert sorted(world.live_texts) == [
        "broken three",
        "broken two",
        "card in doubt\n\nhttps://example.com/menu",
        "live in doubt",
        "prepared",
        "retrying",
        "waiting",
        "with upload",
    ]
    broken = world.get(old["posts"]["broken"])
    two = next(post for post in world.fake.live if post.text == "broken two")
    assert two.parent_id == broken["parts"][0]["threads_id"]
    assert "just failed" in Inbox(world).emails[0].body
    deletion = steps.stranger(world).get(f"/meta/deletion/{old['deletion_code']}")
    assert "Your data is deleted" in deletion.text


def test_the_keeper_brings_the_index_attributes_up_to_date(world, old):
    key = f"post#{old['posts']['keyed']}"
    before = table.get(key)
    steps.keep(world)
    after = table.get(key)
    assert after.wake_at < before.wake_at
    assert (after.format, after.version, after.body) == (1, before.version, before.body)


def test_a_released_draft_is_its_makers_and_a_released_rejection_can_come_back(world, old):
    draft, rejected = world.get(old["posts"]["draft"]), old["posts"]["rejected"]
    assert draft["review"]["author"] == draft["history"][0]["by"]
    assert world.client("author").post(f"/v1/posts/{draft['id']}/cancel").status_code == 403
    assert world.get(rejected)["status"] == "cancelled"
    back = world.ok(world.act(rejected, "take-back"))
    assert back["status"] == "rejected"
    assert back["error"] == f"Rejected: {back['review']['rejection']['detail']}"
