import json
from itertools import pairwise

import httpx
import pytest
from standardwebhooks import Webhook, WebhookVerificationError

from duepost import aws
from duepost.notices.webhooks import delivering
from duepost.store import accounts
from duepost_tools.local.template import Template
from tests.notices.inbox import WEBHOOK, Inbox, Receiver


@pytest.fixture
def world(make_world):
    return make_world(**WEBHOOK)


def verified(request, secret=WEBHOOK["webhook_secret"]):
    return Webhook(secret).verify(request.content, dict(request.headers))


def deliver_all(world):
    """Skips from one delivery to the next, with no schedule firing in between."""
    while (when := world.stack.next_delivery_at()) < float("inf"):
        world.skip(max(when - world.now.timestamp(), 0.001))
        world.stack.deliver()


def test_a_published_post_is_posted_with_a_signature_that_the_standard_library_accepts(
    world, monkeypatch
):
    receiver = Receiver(monkeypatch)
    post_id = world.add("Bröt 🍞")
    world.run(120)
    [request] = receiver.requests
    event = verified(request)
    assert (event["type"], event["id"]) == ("post.published", request.headers["webhook-id"])
    assert event["data"]["post"] == world.get(post_id)
    assert event["data"]["account"] == {"id": world.bakery.id, "username": "bakery"}
    assert request.url == WEBHOOK["webhook_url"]
    assert Inbox(world).emails == []
    with pytest.raises(WebhookVerificationError):
        verified(request, "whsec_" + "B" * 32)


def test_trouble_reaches_both_the_webhook_and_the_email_and_neither_holds_a_secret(
    world, monkeypatch
):
    receiver = Receiver(monkeypatch)
    world.fake.revoke(world.bakery)
    post_id = world.add()
    world.run(120)
    events = {event["type"]: event["data"] for event in map(verified, receiver.requests)}
    assert set(events) == {"account.token_dead", "post.failed"}
    assert (
        events["post.failed"]["advice"]["steps"][-1]["command"] == f"duepost post retry {post_id}"
    )
    assert Inbox(world).subjects == ["@bakery must be connected again, a post for @bakery failed"]
    told = json.dumps(events) + Inbox(world).emails[0].body
    assert world.bakery.token not in told
    assert accounts.get("bakery").sealed_token not in told


def test_a_refused_notice_comes_again_later_and_later_with_the_same_id(world, monkeypatch, caplog):
    receiver = Receiver(monkeypatch, 500, httpx.ReadTimeout(WEBHOOK["webhook_url"]), 302)
    world.add()
    deliver_all(world)
    times = [int(request.headers["webhook-timestamp"]) for request in receiver.requests]
    assert [later - earlier for earlier, later in pairwise(times)] == [5, 30, 120]
    assert len({(each.headers["webhook-id"], each.content) for each in receiver.requests}) == 1
    assert {str(each.url) for each in receiver.requests} == {WEBHOOK["webhook_url"]}
    assert verified(receiver.requests[-1])
    logged = str([vars(record) for record in caplog.records])
    assert "No answer" in logged and "in-the-address" not in logged


def test_a_notice_that_is_never_taken_ends_in_the_dead_letter_queue(world, monkeypatch):
    receiver = Receiver(monkeypatch, *[503] * 50)
    world.add()
    deliver_all(world)
    [dead] = world.stack.messages("WebhookDeadLetterQueue")
    assert len(receiver.requests) == len(delivering.BACKOFF_SECONDS) + 1
    assert json.loads(dead.body)["body"].encode() == receiver.requests[0].content


def test_only_the_refused_notice_of_a_batch_comes_again(world, monkeypatch):
    receiver = Receiver(monkeypatch, 500)
    for n in range(4):
        world.add(f"Loaf {n}")
    world.stack.drain("Publisher")
    deliver_all(world)
    ids = [request.headers["webhook-id"] for request in receiver.requests]
    assert (len(ids), len(set(ids))) == (5, 4)


def test_a_change_that_the_stream_repeats_keeps_its_id(world, monkeypatch):
    receiver = Receiver(monkeypatch)
    world.add()
    world.stack.drain("Publisher")
    world.stack.invoke("Notifier", {"Records": world.stack.deliver("Notifier")})
    deliver_all(world)
    first, second = receiver.requests
    assert first.headers["webhook-id"] == second.headers["webhook-id"]


def test_a_notice_that_the_first_release_queued_goes_out_as_it_is(world, monkeypatch):
    receiver = Receiver(monkeypatch, 500)
    sample = json.loads((Template.load().path.parent / "events/webhook.json").read_text())
    payload = json.loads(sample["Records"][0]["body"])["body"]
    url = world.stack.resources.attribute("WebhookQueue")
    aws.client("sqs").send_message(QueueUrl=url, MessageBody=payload)
    deliver_all(world)
    assert [each.content.decode() for each in receiver.requests] == [payload] * 2
    assert verified(receiver.requests[1])["type"] == "post.failed"
    assert world.stack.messages("WebhookQueue") == []


def test_an_unreadable_message_is_set_aside_and_stops_no_other(world, monkeypatch):
    receiver = Receiver(monkeypatch)
    url = world.stack.resources.attribute("WebhookQueue")
    aws.client("sqs").send_message(QueueUrl=url, MessageBody="[")
    world.add()
    deliver_all(world)
    assert len(receiver.requests) == 1
    assert [each.body for each in world.stack.messages("WebhookDeadLetterQueue")] == ["["]
