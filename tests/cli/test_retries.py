import io

import httpx
import pytest
from PIL import Image

from duepost import settings
from duepost.model import lifecycle
from duepost.store import posts
from duepost_tools.cli import client
from duepost_tools.local.aws.sandbox import answer_http


class Gateway:
    """Answers the next changes with `statuses`; with `acts`, after the function has run."""

    def __init__(self, world):
        self.world, self.statuses, self.acts = world, [], False
        self.changes, self.waits = 0, []

    def handle(self, request):
        send = self.world.stack.transport().handle_request
        if request.method == "GET":
            return send(request)
        self.changes += 1
        if not self.statuses:
            return send(request)
        if self.acts:
            send(request)
        return httpx.Response(self.statuses.pop(0), json={"message": "Not now"})

    def wait(self, seconds):
        self.waits.append(seconds)
        self.world.run(seconds)


@pytest.fixture
def gateway(world, cli, monkeypatch):
    gateway = Gateway(world)
    monkeypatch.setattr(client, "transport", lambda: httpx.MockTransport(gateway.handle))
    monkeypatch.setattr("time.sleep", gateway.wait)
    return gateway


def test_a_429_is_retried_with_backoff_and_jitter_until_the_tries_run_out(world, cli, gateway):
    post_id = world.add(due_in=3600)
    gateway.statuses = [429] * 11
    codes = [cli("post", "edit", post_id, "--text", "Rye").exit_code for _ in range(2)]
    assert (codes, world.get(post_id)["text"]) == ([3, 0], "Rye")
    first, second = gateway.waits[:5], gateway.waits[5:]
    assert first == sorted(first) and 7.75 <= sum(first) <= 15.5 and first != second


@pytest.mark.parametrize("status", [500, 503, 504])
def test_a_5xx_is_not_retried_where_a_repeat_would_act_twice(world, cli, gateway, status):
    gateway.statuses, gateway.acts = [status], True
    result = cli("key", "create", "--role", "viewer")
    assert (result.exit_code, gateway.changes) == (3, 1) and "may have acted" in result.stderr


def test_a_post_is_added_once_and_republished_once_through_5xx(world, cli, gateway):
    gateway.statuses, gateway.acts = [500, 503, 504], True
    assert cli("post", "add", "Rye").exit_code == 0
    [post] = world.ok(world.api.get("/v1/posts"))["items"]
    gateway.statuses = [500, 503, 504]
    assert cli("post", "retry", post["id"], "--republish").exit_code == 0
    world.run(60)
    assert (gateway.changes, world.live_texts) == (8, ["Rye", "Rye"])


def test_a_repeat_does_not_republish_a_post_that_was_running(world, cli, gateway, monkeypatch):
    post_id = world.add("Rye")
    waiting = world.stored(post_id)
    running = lifecycle.claim(waiting, world.now, world.now, settings.rules())
    assert posts.repo.put(running).state == "running"
    monkeypatch.setattr("time.sleep", lambda _: world.run(600))
    gateway.statuses, gateway.acts = [504], True
    cli("post", "retry", post_id, "--republish")
    world.run(60)
    assert (gateway.changes, world.live_texts) == (2, ["Rye"])


def test_a_file_is_sent_again_whole_when_s3_is_busy(world, cli, gateway, monkeypatch, tmp_path):
    Image.new("RGB", (40, 30)).save(file := io.BytesIO(), "PNG")
    (path := tmp_path / "rye.png").write_bytes(file.getvalue())
    sent = []

    def handle(request):
        if request.url.host == "duepost.test":
            return gateway.handle(request)
        sent.append(request.content)
        if len(sent) == 1:
            return httpx.Response(503, text="<Code>SlowDown</Code>")
        status, _, body = answer_http("POST", request.url.path, request.headers.items(), sent[-1])
        return httpx.Response(status, content=body)

    monkeypatch.setattr(client, "transport", lambda: httpx.MockTransport(handle))
    assert cli("post", "add", "--media", str(path), "Rye").exit_code == 0
    assert [file.getvalue() in each for each in sent] == [True, True]
