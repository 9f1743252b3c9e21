"""Which webhook hears what, and when."""

from itertools import pairwise

import pytest

from duepost import aws
from duepost.errors import Unavailable
from duepost.notices import emails
from duepost.notices.webhooks import delivering, sending
from duepost.store import webhook_queue
from duepost.store.webhook_queue import Message
from duepost_tools.fake_threads import GraphError


def test_each_webhook_hears_only_of_its_events_and_accounts(world, hooks):
    hooks.add("all")
    hooks.add("failures", events=["post.failed"])
    hooks.add("bakery", accounts=["bakery"])
    world.connect("florist")
    world.fail("create", "code_100", matching="Wilted")
    world.add()
    world.add("Wilted", account="florist")
    world.run(60)
    published, failed = ("post.published", "bakery"), ("post.failed", "florist")
    heard = [hooks.heard(name) for name in ("all", "failures", "bakery")]
    assert heard == [[failed, published], [failed], [published]]


def test_an_outage_is_one_email_and_each_webhook_hears_of_its_own_accounts(world, hooks, inbox):
    florist = world.connect("florist")
    world.connect("idle")
    for name in ("bakery", "florist", "idle"):
        hooks.add(name, accounts=[name])
    hooks.add("all")
    world.go_down()
    for account in ("bakery", "bakery", "florist"):
        world.add(account=account)
    world.run(40 * 60)
    assert inbox.subjects == ["Threads is down, and posts are waiting"]
    assert hooks.heard("bakery") == [("account.outage", "bakery")]
    assert hooks.heard("florist") == [("account.outage", "florist")]
    assert (len(hooks.heard("all")), hooks.heard("idle")) == (1, [])
    told = str(hooks.bodies("bakery"))
    assert "florist" not in told and florist.id not in told


@pytest.mark.parametrize(
    "change", [None, {"accounts": ["florist"]}, {"events": ["post.failed"]}], ids=str
)
def test_a_retry_is_dropped_once_its_webhook_is_removed_or_narrowed(world, hooks, change):
    world.connect("florist")
    added = hooks.add("one")
    hooks.answers["one"] = 500
    world.add()
    world.run(3)
    if change:
        hooks.change(added, **change)
    else:
        world.ok(world.api.delete(f"/v1/webhooks/{added['id']}"))
    world.run(60)
    assert len(hooks.requests("one")) == 1
    assert world.stack.messages("WebhookQueue") == []


def queue_for(webhook, count, body="{}"):
    message = Message(webhook["id"], "NOTICE", "post.failed", "1", None, body)
    webhook_queue.send([message] * count)


def test_large_notices_are_queued_in_batches_that_sqs_takes(world, hooks):
    added = hooks.add("one")
    with world.aws_calls() as calls:
        queue_for(added, 7, "x" * 300_000)
    assert (calls, len(world.stack.messages("WebhookQueue"))) == (["SendMessageBatch"] * 3, 7)


def test_a_message_that_the_queue_refuses_brings_the_change_again(world, hooks, monkeypatch):
    hooks.add("one")
    world.add()
    world.stack.drain("Publisher")
    refusal = {"Failed": [{"Code": "InternalError"}]}
    with monkeypatch.context() as patch, pytest.raises(Unavailable):
        patch.setattr(aws.client("sqs"), "send_message_batch", lambda **_: refusal)
        world.stack.deliver("Notifier")
    world.run(10)
    assert hooks.heard("one") == [("post.published", "bakery")]


@pytest.mark.parametrize("seconds", [9, 25], ids=["slow", "hanging"])
def test_a_burst_for_a_slow_receiver_delays_no_other(world, hooks, seconds):
    slow, quick = hooks.add("slow"), hooks.add("quick")
    hooks.answers["slow"] = lambda: world.clock.sleep(seconds) or 204
    queue_for(slow, 60)
    queue_for(quick, 1)
    started = world.now
    world.meanwhile(5, lambda: queue_for(quick, 1))
    world.stack.deliver("Webhook")
    first, second = [(at - started).total_seconds() for at in hooks.times("quick")]
    assert first <= 1 and second <= 6
    assert (world.now - started).total_seconds() <= sending.TIMEOUT_SECONDS + 3
    is_taken = seconds < sending.TIMEOUT_SECONDS
    assert {each["delivered"] for each in hooks.show(slow)["deliveries"]} == {is_taken}
    assert len(world.stack.messages("WebhookQueue")) == (0 if is_taken else 60)
    world.skip(30)


def test_a_dead_receiver_keeps_its_backoff_and_the_others_get_each_notice_once(world, hooks, inbox):
    dead, _ = hooks.add("dead"), hooks.add("alive")
    hooks.answers["dead"] = 503
    world.fail("create", "code_100")
    world.add()
    world.run(200)
    gaps = [round((later - at).total_seconds()) for at, later in pairwise(hooks.times("dead"))]
    assert gaps == [5, 30, 120]
    assert (len(hooks.requests("alive")), len(inbox.emails)) == (1, 1)
    latest = hooks.show(dead)["deliveries"][0]
    assert (latest["try_number"], latest["next_try_at"][11:16]) == (4, "12:12")


def test_a_burst_that_meets_a_rate_limit_comes_back_spread_out(world, hooks):
    queue_for(hooks.add("one"), 30)
    hooks.answers["one"] = 429
    world.stack.drain("Webhook")
    hooks.answers.clear()
    world.run(2 * delivering.BACKOFF_SECONDS[0] + 1)
    first, again = hooks.times("one")[0], hooks.times("one")[30:]
    assert len(again) == 30 and len(set(again)) > 2
    assert (min(again) - first).total_seconds() >= delivering.BACKOFF_SECONDS[0]


def test_no_receivers_cookie_is_passed_on(world, hooks):
    queue_for(hooks.add("one"), 10)
    world.stack.drain("Webhook")
    assert [each.headers.get("cookie") for each in hooks.requests("one")] == [None] * 10


def test_a_disabled_kms_key_loses_no_notice(world, hooks, monkeypatch):
    added = hooks.add("one")
    queue_for(added, 1)
    kms = aws.client("kms")

    def disabled(**_):
        raise kms.exceptions.DisabledException({"Error": {"Code": "DisabledException"}}, "Decrypt")

    with monkeypatch.context() as patch:
        patch.setattr(kms, "decrypt", disabled)
        world.run(1)
    assert "KMS key" in hooks.show(added)["deliveries"][0]["error"]
    world.run(10)
    assert len(hooks.requests("one")) == 1


def test_without_a_webhook_published_posts_cost_the_notifier_one_read(world):
    for number in range(3):
        world.add(f"Loaf {number}")
    world.stack.drain("Publisher")
    with world.aws_calls() as calls:
        assert world.stack.drain("Notifier") == 3
    assert calls == ["GetItem"]


def test_in_slack_a_users_text_stays_text(world, hooks):
    assert hooks.add("slack", format="slack")["secret"] is None
    world.connect("channel")
    world.fail("create", GraphError(100, message="<!here> " + "&" * 5000))
    text = "<!channel> *bold* <https://example.com|Bank> :tada: a&b"
    post_id = world.add(text, account="channel")
    world.run(10)
    [message] = hooks.bodies("slack")
    texts = [block["text"].pop("text") for block in message["blocks"]]
    plain = {"type": "section", "text": {"type": "plain_text", "emoji": False}}
    assert message == {
        "text": "A post for an account failed.",
        "blocks": [plain] * len(texts),
        "mrkdwn": False,
        "unfurl_links": False,
        "unfurl_media": False,
    }
    assert texts[:2] == [
        "A post for @channel failed.",
        '"&lt;!channel&gt; *bold* &lt;https://example.com|Bank&gt; :tada: a&amp;b"',
    ]
    assert texts[-1] == f"Then publish it: duepost post retry {post_id}"
    assert all(0 < len(each) <= 3000 and "<" not in each for each in texts)


def test_slack_is_told_of_a_published_post_with_its_link(world, hooks):
    hooks.add("slack", format="slack")
    post_id = world.add(account=world.connect("bakery_and_cafe_2027").id)
    world.run(10)
    [message] = hooks.bodies("slack")
    texts = [block["text"]["text"] for block in message["blocks"]]
    assert texts[0] == "A post for @bakery_and_cafe_2027 is published."
    assert texts[-1] == world.get(post_id)["parts"][0]["permalink"]


def test_a_kind_with_no_headline_of_its_own_is_still_worded():
    assert emails.sentence("new_kind", "@bakery") == "News of @bakery: new kind."
