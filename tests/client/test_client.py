import json
import subprocess
import sys
from datetime import datetime, timedelta
from typing import get_args, get_type_hints

import httpx
import msgspec
import pytest
from PIL import Image

import duepost
from duepost import errors
from duepost.client import fields
from duepost.client.errors import NoAnswer
from duepost.client.waiting import StillWaiting
from duepost.model import bulk_changes, content, requests
from duepost.model.post_view import PostView
from tests.client.wiring import URL, client_of


def test_a_post_is_scheduled_and_followed_to_its_link(world, client):
    post = client.schedule("bakery", "Rye", scheduled_at=world.now + timedelta(hours=2))
    done = client.wait(post.id)
    assert (done.state, world.live_texts) == ("published", ["Rye"])
    assert done.parts[0].permalink == world.fake.live[0].permalink
    assert world.now - post.scheduled_at < timedelta(seconds=2)


def test_a_long_wait_reads_twice_a_minute(world, monkeypatch):
    sent, send = [], world.stack.transport().handle_request
    client = client_of(world, api=lambda request: sent.append(request) or send(request))
    monkeypatch.setattr("time.sleep", world.run)
    client.wait(world.add(due_in=1800))
    assert 60 < len(sent) < 80


def test_waiting_goes_on_through_retries_and_gives_a_failed_post(world, client):
    world.fail("create", "code_2", times=None)
    done = client.wait(client.schedule("bakery", "Rye").id)
    assert (done.state, done.attempt_count, done.failure.kind) == ("failed", 3, "transient")


def test_a_timeout_leaves_the_post_as_it_is(world, client):
    started, post_id = world.now, world.add(due_in=3600)
    with pytest.raises(TimeoutError) as raised:
        client.wait(post_id, timeout=45)
    assert isinstance(raised.value, StillWaiting) and raised.value.post.state == "pending"
    assert 45 <= (world.now - started).total_seconds() < 46


@pytest.mark.parametrize(("down_for", "outlasts"), [(200, True), (400, False)])
def test_a_wait_outlasts_a_short_loss_of_the_network(world, monkeypatch, down_for, outlasts):
    started = world.now

    def api(request):
        if 10 < (world.now - started).total_seconds() < down_for:
            raise httpx.ConnectError("no route")
        return world.stack.transport().handle_request(request)

    monkeypatch.setattr("time.sleep", world.run)
    client, post_id = client_of(world, api=api), world.add(due_in=600)
    if outlasts:
        assert client.wait(post_id).state == "published"
    else:
        with pytest.raises(NoAnswer):
            client.wait(post_id)


def test_lost_replies_make_one_post(world, monkeypatch):
    losses = [httpx.ReadTimeout("slow"), httpx.RemoteProtocolError("cut")]

    def api(request):
        reply = world.stack.transport().handle_request(request)
        if losses:
            raise losses.pop()
        return reply

    monkeypatch.setattr("time.sleep", world.run)
    client_of(world, api=api).schedule("bakery", "Rye")
    world.run(60)
    assert (losses, world.live_texts) == ([], ["Rye"])


def test_lists_are_paged_as_they_are_read(world):
    sent, send = [], world.stack.transport().handle_request
    client = client_of(world, api=lambda request: sent.append(request) or send(request))
    made = [world.add(f"Loaf {n}", due_in=7200 + n) for n in range(103)]
    assert next(client.posts(state="pending")).id == made[0] and len(sent) == 1
    assert [post.id for post in client.posts(since=world.now)] == made
    assert [post.id for post in client.posts(order="desc", limit=2)] == made[:-3:-1]
    assert list(client.posts(limit=0)) == []


def test_each_refusal_is_the_error_that_the_stack_raised(world, client):
    post = client.schedule("bakery", "Rye", scheduled_at=world.at(600))
    stranger = duepost.Client(URL, "wrong", transport=world.stack.transport())
    viewer = client_of(world, "viewer")
    for call, kind, named in [
        (stranger.status, errors.Unauthorized, "unauthorized"),
        (lambda: viewer.cancel(post.id), errors.Forbidden, "forbidden"),
        (lambda: client.get("../status"), errors.NotFound, "not-found"),
        (lambda: client.approve(post.id), errors.Conflict, "wrong-state"),
        (lambda: client.cancel(post.id, revision=9), errors.RevisionMismatch, "revision-mismatch"),
        (lambda: client.schedule("bakery", "Rye", next_slot=True), errors.Invalid, "no-slots"),
    ]:
        with pytest.raises(kind) as raised:
            call()
        assert (type(raised.value), raised.value.type) == (kind, named)
    with pytest.raises(errors.Invalid) as invalid:
        client.schedule("bakery", "Rye", scheduled_at=datetime(2030, 1, 1))
    assert [problem.field for problem in invalid.value.problems] == ["scheduled_at"]


def test_a_reply_of_a_later_release_is_read(world):
    def later(request):
        reply = world.stack.transport().handle_request(request)
        post = json.loads(reply.read()) | {"status": "boosted", "reach": 7}
        post["parts"][0]["state"] = "boosted"
        return httpx.Response(200, json=post)

    post = client_of(world, api=later).get(world.add("Rye", due_in=600))
    assert isinstance(post, PostView)
    assert (post.status, post.parts[0].state, post.text) == ("boosted", "boosted", "Rye")


def test_a_reply_that_cant_be_read_says_that_the_stack_may_have_acted(world):
    client = client_of(world, api=lambda request: httpx.Response(201, json={"id": "1"}))
    with pytest.raises(errors.DuepostError, match=r"may have acted.*deploy it again"):
        client.schedule("bakery", "Rye")


def test_a_path_is_uploaded_and_a_string_never_is(world, client, tmp_path):
    Image.new("RGB", (400, 300)).save(photo := tmp_path / "rye.webp")
    post = client.schedule(
        "bakery", media=[photo], replies=[{"media": [{"url": photo, "alt_text": "Rye"}]}]
    )
    assert post.media[0].url == post.replies[0].media[0].url != str(photo)
    assert client.wait(post.id).state == "published"
    with pytest.raises(errors.Invalid, match="full URL"):
        client.schedule("bakery", media=[str(photo)])


@pytest.mark.parametrize("dry_run", [False, True])
def test_every_bad_file_is_named(client, tmp_path, dry_run):
    Image.effect_noise((400, 300), 50).save(good := tmp_path / "good.jpg")
    for name in "cut.jpg", "short.jpg":
        (tmp_path / name).write_bytes(good.read_bytes()[:3000])
    files = [tmp_path / name for name in ("cut.jpg", "good.jpg", "short.jpg")]
    for more in [], [tmp_path / "gone.jpg"]:
        with pytest.raises(errors.Invalid) as raised:
            client.schedule("bakery", media=files + more, dry_run=dry_run)
        named = {problem.text.split()[0] for problem in raised.value.problems}
        assert named == {"cut.jpg", "short.jpg", *(each.name for each in more)}
    assert list(client.posts()) == []


@pytest.mark.parametrize(
    ("typed", "request_type", "besides"),
    [
        (fields.PostFields, requests.PostBody, set()),
        (fields.NewPostOptions, requests.NewPost, {"account", "text"}),
        (fields.PartFields, requests.ContentInput, set()),
        (fields.FilterFields, requests.PostFilter, set()),
        (fields.ChangeOptions, bulk_changes.Change, {"action"}),
        (fields.MediaFields, content.Media, {"unknown_fields"}),
        (fields.TextAttachmentFields, content.TextAttachment, {"unknown_fields"}),
        (fields.StyledSpanFields, content.StyledSpan, {"unknown_fields"}),
    ],
)
def test_the_typed_fields_are_those_of_the_api(typed, request_type, besides):
    assert get_type_hints(typed).keys() | besides == set(request_type.__struct_fields__)


def test_the_typed_choices_are_those_of_the_api():
    assert get_args(fields.ReplyControl) == get_args(content.ReplyControl)[1].values


def test_mypy_catches_a_misspelt_field(tmp_path):
    program = """import duepost
client = duepost.Client("https://example.com", "key")
post = client.schedule("bakery", "Rye", topic_tag="bread", replies=["More"])
print(client.wait(post.id).parts[0].permalink)
client.schedule("bakery", "Rye", scheduled="2027-03-14T09:00:00Z")
client.schedule("bakery", media=[{"url": "https://example.com/1.jpg", "alt": "Rye"}])
client.posts(state="faild")
print(post.stat)
"""
    command = [sys.executable, "-m", "mypy", "--config-file=", "-O", "json", "-c", program]
    done = subprocess.run(command, capture_output=True, cwd=tmp_path, check=False)
    found = msgspec.json.Decoder().decode_lines(done.stdout)
    assert {each["line"] for each in found if each["severity"] == "error"} == {5, 6, 7, 8}


def test_it_imports_no_aws_library():
    script = (
        "import sys, duepost, duepost.media.conversion\n"
        "duepost.Client('https://example.com', 'key')\n"
        "print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"boto3", "botocore", "pynamodb", "aws_lambda_powertools", "flask"} & set(loaded)


def test_it_takes_its_address_and_key_from_the_environment(world, cli, monkeypatch):
    assert duepost.Client(transport=world.stack.transport()).status().paused is False
    monkeypatch.delenv("DUEPOST_API_KEY")
    with pytest.raises(errors.Invalid, match="DUEPOST_API_KEY"):
        duepost.Client()


def test_an_idempotency_key_need_not_be_ascii(world, client):
    made = [client.schedule("bakery", "Rye", idempotency_key="grüße", draft=True) for _ in "12"]
    assert made[0].id == made[1].id


def test_a_value_that_json_has_no_form_for_is_refused_before_it_is_sent(client, tmp_path):
    with pytest.raises(errors.Invalid, match="as a list"):
        client.schedule("bakery", media=tmp_path / "rye.jpg")


def test_a_timeout_holds_while_the_api_does_not_answer(world, monkeypatch):
    replies = [world.stack.transport().handle_request]
    client = client_of(world, api=lambda r: replies.pop()(r) if replies else httpx.Response(503))
    monkeypatch.setattr("time.sleep", world.run)
    started = world.now
    with pytest.raises(TimeoutError):
        client.wait(world.add(due_in=600), timeout=2)
    assert (world.now - started).total_seconds() < 3
