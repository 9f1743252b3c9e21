import base64
import logging

import pytest
from botocore.exceptions import ClientError
from standardwebhooks import Webhook

from duepost import aws
from duepost.errors import Forbidden, NotFound
from duepost.model.actor import Actor
from duepost.notices.webhooks import managing, sealing
from duepost.schemas.webhooks import NewWebhook, WebhookChange
from duepost.store import accounts, webhook_deliveries, webhooks
from tests.accounts.steps import table_text
from tests.webhooks.destinations import PATH

URL = f"https://one.example.com{PATH}"


def test_the_secret_is_shown_once_and_neither_it_nor_the_url_is_kept_or_logged(
    world, hooks, caplog
):
    caplog.set_level(logging.INFO)
    added = hooks.add("one")
    hooks.answers["one"] = 500
    world.add()
    world.run(10)
    replies = [hooks.test(added), hooks.change(added, url=f"{URL}2"), hooks.show(added)]
    replies += [world.api.get("/v1/webhooks").text, world.api.get("/v1/doctor").text]
    queued = [each.body for each in world.stack.messages("WebhookQueue")]
    seen = str([replies, queued, table_text(), [vars(each) for each in caplog.records]])
    assert "answered 500" in seen and queued
    assert added["secret"][6:] not in seen and "in-the-address" not in seen


def test_a_token_and_a_webhooks_secrets_open_only_under_their_own_context(world, hooks):
    added = hooks.add("one")
    stored = webhooks.every()[added["id"]]
    assert sealing.unseal(stored.id, stored.sealed_secret) == added["secret"]
    for sealed, context in (
        (stored.sealed_secret, {"account": stored.id}),
        (stored.sealed_url, {"account": stored.id, "webhook": stored.id}),
        (accounts.get("bakery").sealed_token, {"webhook": world.bakery.id}),
    ):
        with pytest.raises(ClientError, match="InvalidCiphertext"):
            blob = base64.b64decode(sealed)
            aws.client("kms").decrypt(CiphertextBlob=blob, EncryptionContext=context)


def test_a_test_is_signed_sent_once_and_listed_whatever_the_events(world, hooks):
    added = hooks.add("one", events=["post.failed"])
    assert hooks.test(added)["delivered"]
    [request] = hooks.requests("one")
    event = Webhook(added["secret"]).verify(request.content, dict(request.headers))
    assert event["type"] == "webhook.test"
    hooks.answers["one"] = 307
    world.skip(1)
    assert hooks.test(added)["error"] == "The receiver answered 307. Redirects are not followed."
    world.run(60)
    assert (len(hooks.requests("one")), hooks.requests("elsewhere")) == (2, [])
    assert [each["http_status"] for each in hooks.show(added)["deliveries"]] == [307, 204]


def test_only_the_latest_deliveries_are_kept(world, hooks):
    added = hooks.add("one")
    sent = [hooks.test(added)["notice_id"] for _ in range(webhook_deliveries.KEPT + 2)]
    assert [each["notice_id"] for each in hooks.show(added)["deliveries"]] == sent[:1:-1]


def test_a_change_keeps_what_it_leaves_out_and_null_means_all(world, hooks):
    added = hooks.add("one", events=["post.failed"], accounts=["@Bakery"])
    changed = hooks.change(added, url="https://two.example.com/", events=None)
    assert (changed["events"], changed["accounts"]) == (None, [world.bakery.id])
    world.add()
    world.run(10)
    [request] = hooks.requests("two")
    assert Webhook(added["secret"]).verify(request.content, dict(request.headers))


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"url": "http://one.example.com/in-the-address"}, "must begin with https"),
        ({"url": "http://127.0.0.1:9/in-the-address"}, "must begin with https"),
        ({"url": "one.example.com/in-the-address"}, "must begin with https"),
        ({"url": "https://localhost/in-the-address"}, "public internet"),
        ({"url": "https://127.0.0.1/"}, "public internet"),
        ({"url": "https://[::1]/"}, "public internet"),
        ({"url": "https://127.1/"}, "public internet"),
        ({"url": "https:///in-the-address"}, "public internet"),
        ({"url": "https://a..example.com/"}, "public internet"),
        ({"url": "https://one.example.com:99999/"}, "port"),
        ({"url": "https://one.example.com:in-the-address/"}, "not a valid URL"),
        ({"url": "https://one.example.com/a b"}, "no spaces"),
        ({"url": URL + "x" * 2000}, "at most 2000"),
        ({"events": ["failed"]}, "no event failed. Choose from post.published, post.failed"),
        ({"events": []}, "at least one event"),
        ({"accounts": []}, "at least one account"),
        ({"name": "a\nb"}, "one line"),
        ({"secret": "mine"}, "no such field"),
    ],
)
def test_bad_input_is_refused_by_field_and_cause(world, hooks, fields, cause):
    added = hooks.add("one")
    before = table_text()
    for reply in (
        world.api.post("/v1/webhooks", json={"url": URL} | fields),
        world.api.patch(f"/v1/webhooks/{added['id']}", json=fields),
    ):
        [error] = reply.json()["errors"]
        assert (reply.status_code, [error["field"]]) == (422, list(fields))
        assert cause in error["message"] and "in-the-address" not in reply.text
    assert table_text() == before


def test_there_is_a_limit_and_a_removal_makes_room(world, hooks):
    first, *_ = [hooks.add(f"n{number}") for number in range(managing.MAX_WEBHOOKS)]
    reply = world.api.post("/v1/webhooks", json={"url": URL})
    assert (reply.status_code, "25 webhooks" in reply.text) == (409, True)
    world.ok(world.api.delete(f"/v1/webhooks/{first['id']}"))
    assert world.api.get(f"/v1/webhooks/{first['id']}").status_code == 404
    assert world.api.post("/v1/webhooks", json={"url": URL}).status_code == 201


def test_a_repeated_request_makes_one_webhook_and_shows_its_secret_once(world):
    def post(url):
        return world.api.post("/v1/webhooks", json={"url": url}, headers={"Idempotency-Key": "1"})

    first = world.ok(post(URL))
    assert world.ok(post(URL)) == first | {"secret": None}
    assert post(f"{URL}2").status_code == 409
    assert len(webhooks.every()) == 1


def test_an_admin_of_some_accounts_knows_only_the_webhooks_within_them(world, hooks):
    world.connect("florist")
    baker = Actor("baker", "admin", accounts=frozenset([world.bakery.id]))
    own = managing.create(NewWebhook(URL, accounts=["bakery"]), baker)
    others = [hooks.add("x", accounts=each) for each in (None, ["florist"], ["bakery", "florist"])]
    assert [each.id for each in managing.page(baker).items] == [own.id]

    def rename(webhook_id, actor):
        return managing.change(webhook_id, WebhookChange(name="Mine"), actor)

    for other in others:
        for act in (managing.get, managing.send_test, managing.remove, rename):
            with pytest.raises(NotFound, match=f"^There is no webhook with the id {other['id']}"):
                act(other["id"], baker)
    for wider, error in ((None, Forbidden), (["florist"], NotFound), (["nobody"], NotFound)):
        words = f"^No account {wider[0]} is connected" if wider else "must name theirs"
        with pytest.raises(error, match=words):
            managing.create(NewWebhook(URL, accounts=wider), baker)
        with pytest.raises(error, match=words):
            managing.change(own.id, WebhookChange(accounts=wider), baker)


def test_a_narrowed_webhook_hides_the_deliveries_of_its_earlier_accounts(world, hooks):
    world.connect("florist")
    added = hooks.add("one")
    own, _ = world.add(), world.add(account="florist")
    world.run(10)
    assert len(hooks.change(added, accounts=["bakery"])["deliveries"]) == 2
    baker = Actor("baker", "admin", accounts=frozenset([world.bakery.id]))
    assert [each.post_id for each in managing.get(added["id"], baker).deliveries] == [own]
