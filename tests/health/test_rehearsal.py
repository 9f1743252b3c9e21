import io
import json
import subprocess
import sys
from contextlib import redirect_stdout
from datetime import timedelta
from typing import get_args
from urllib.parse import urlsplit

import pytest
from botocore.client import BaseClient
from botocore.exceptions import ClientError
from msgspec.structs import replace
from PIL import Image

from duepost import aws, settings
from duepost.accounts import quota, tokens
from duepost.errors import Forbidden
from duepost.health import rehearsing
from duepost.maintenance import sweep
from duepost.model.actor import Actor
from duepost.model.rehearsal import STEPS, StepReason
from duepost.store import queue, rehearsals
from duepost.threads import wire
from duepost.threads.client import Threads
from duepost_tools.cli import rehearsal as command
from duepost_tools.fake_threads import SCOPES, GraphError
from tests.accounts.steps import table_text
from tests.template import test_permissions_suffice as permissions
from tests.world import Crash

PATH = "/v1/accounts/bakery/rehearsal"
CONTAINERS = ("text", "chinese_text", "image", "carousel", "poll", "link_card")
# One for each kind, and the carousel's two items.
CREATES = len(CONTAINERS) + 2


def start(world):
    return world.ok(world.api.post(PATH))


def read(world):
    return world.ok(world.api.get(PATH))


def rehearse(world, seconds=30):
    start(world)
    world.run(seconds)
    assert not world.calls("publish") and not world.fake.live
    return read(world)


def step(report, name):
    return next(each for each in report["steps"] if each["step"] == name)


def problems(report):
    return {s["step"]: (s["outcome"], s["reason"]) for s in report["steps"] if s["reason"]}


def having(report, outcome):
    return {each["step"] for each in report["steps"] if each["outcome"] == outcome}


def files():
    listed = aws.client("s3").list_objects_v2(Bucket=settings.get().media_bucket)
    return [each["Key"] for each in listed.get("Contents", [])]


def deny(monkeypatch, denied, code):
    call = BaseClient._make_api_call

    def guarded(client, operation, parameters):
        if operation == denied:
            raise ClientError({"Error": {"Code": code}}, operation)
        return call(client, operation, parameters)

    monkeypatch.setattr(BaseClient, "_make_api_call", guarded)


def reconnect_without(world, scope):
    token = world.fake.issue_token(world.bakery, scopes=SCOPES - {scope})
    world.ok(world.api.post("/v1/accounts", json={"access_token": token}))


def test_each_kind_reaches_finished_and_nothing_is_published(world):
    world.disable_schedule("Keeper")
    report = rehearse(world)
    assert (report["state"], having(report, "ok")) == ("passed", set(STEPS))
    made = [call.params for call in world.calls("create")]
    assert len(made) == len({call.target for call in world.calls("status")}) == CREATES
    assert {"poll_attachment", "link_attachment", "children"} <= {k for each in made for k in each}
    [chinese] = [each["text"] for each in made if not each.get("text", "").isascii()]
    assert (len(chinese), len(chinese.encode())) == (400, 1200)
    assert len(world.calls("list")) == 3 and world.calls("quota")
    assert world.ok(world.api.get("/v1/posts"))["items"] == []


def test_threads_gets_signed_links_to_real_images_which_are_swept_later(world):
    rehearse(world)
    links = [url for call in world.calls("create") if (url := call.params.get("image_url"))]
    assert len(links) == 3 and all("X-Amz-Signature" in link for link in links)
    assert {urlsplit(link).path.rpartition("/")[2] for link in links} == set(files())
    for key in files():
        stored = aws.client("s3").get_object(Bucket=settings.get().media_bucket, Key=key)
        picture = Image.open(io.BytesIO(stored["Body"].read()))
        assert (stored["ContentType"], len(picture.tobytes())) == ("image/png", 640 * 640 * 3)
    world.skip(2 * 86400)
    assert (sweep.run(world.now + timedelta(seconds=30)), files()) == (2, [])
    assert world.api.get(PATH).status_code == 404
    assert start(world)["state"] == "running"


def test_it_cannot_publish_even_if_the_container_code_asks_to(world, monkeypatch):
    part = wire.part
    monkeypatch.setattr(wire, "part", lambda *given: part(*given) | {"auto_publish_text": "true"})
    assert problems(rehearse(world)) == {"publisher": ("failed", "interrupted")}


def test_it_works_on_a_paused_stack_and_account(make_world):
    world = make_world(Paused="true")
    world.ok(world.api.post("/v1/accounts/bakery/pause"))
    world.add()
    assert rehearse(world)["state"] == "passed"


def test_the_functions_are_allowed_its_calls(make_world, monkeypatch):
    live = permissions.live_a_little

    def with_a_rehearsal(world):
        world.fail("create", "in_progress", seconds=20)
        assert rehearse(world, 60)["state"] == "passed"
        live(world)

    monkeypatch.setattr(permissions, "live_a_little", with_a_rehearsal)
    permissions.test_each_function_is_allowed_every_call_that_it_makes(make_world, monkeypatch)


def test_a_double_click_and_repeated_messages_rehearse_once(world):
    first = start(world)
    world.skip(1)
    assert start(world) == first
    sent = rehearsals.repo.get(world.bakery.id)
    assert len(world.queued) == 2
    world.run(30)
    done = read(world)
    rehearsals.enqueue(sent)
    world.run(30)
    assert (read(world), done["state"]) == (done, "passed")
    assert (len(world.calls("create")), len(files())) == (CREATES, 2)
    assert start(world)["started_at"] > first["started_at"]


def test_a_repeat_sends_the_message_that_the_first_request_could_not(world, monkeypatch):
    with monkeypatch.context() as broken:
        deny(broken, "SendMessage", "InternalError")
        assert world.api.post(PATH).status_code == 503
    assert rehearse(world)["state"] == "passed"


def test_a_publisher_that_never_comes_fails_it_and_a_late_one_does_nothing(world):
    start(world)
    world.skip(119)
    assert read(world)["state"] == "running"
    world.skip(1)
    report = read(world)
    assert (report["state"], having(report, "pending")) == ("failed", set())
    assert problems(report) == {"publisher": ("failed", "no_publisher")}
    world.run(30)
    assert (read(world), world.calls("create")) == (report, [])
    assert rehearse(world)["state"] == "passed"


def test_a_publisher_that_dies_fails_it(world, monkeypatch):
    def die(threads):
        raise Crash

    monkeypatch.setattr(Threads, "profile", die)
    assert problems(rehearse(world, 125)) == {"publisher": ("failed", "interrupted")}


def test_a_dead_token_stops_it_at_once(world):
    world.fake.revoke(world.bakery)
    report = rehearse(world)
    assert problems(report) == {"token": ("failed", "dead_token")}
    assert step(report, "token")["code"] == 190 and not world.calls("create")
    assert having(report, "skipped") >= set(CONTAINERS)


def test_a_key_that_the_publisher_may_not_use_is_named(world, monkeypatch):
    tokens.unseal.cache_clear()
    deny(monkeypatch, "Decrypt", "AccessDeniedException")
    assert problems(rehearse(world)) == {"token": ("failed", "token_unreadable")}


def test_an_account_that_is_removed_meanwhile_gets_no_containers(world):
    start(world)
    world.ok(world.api.delete("/v1/accounts/bakery"))
    assert world.api.post(PATH).status_code == 409
    world.run(30)
    found = rehearsals.repo.get(world.bakery.id)
    assert {each.reason for each in found.steps} == {None, "account_removed"}
    assert not world.calls("create")


def test_a_failed_upload_skips_only_the_media(world, monkeypatch):
    deny(monkeypatch, "PutObject", "AccessDenied")
    report = rehearse(world)
    assert problems(report) == {"upload": ("failed", "upload_failed")}
    assert having(report, "skipped") == {"image", "carousel"}


def test_a_missing_publish_scope_is_named(world):
    world.fail("create", "code_10", times=None)
    report = rehearse(world)
    assert problems(report) == dict.fromkeys(CONTAINERS, ("failed", "missing_scope"))
    assert step(report, "carousel")["scope"] == "threads_content_publish"


def test_missing_optional_scopes_are_warnings(world, monkeypatch):
    reconnect_without(world, "threads_read_replies")
    room = quota.room
    monkeypatch.setattr(quota, "room", lambda account: replace(room(account), replies=None))
    report = rehearse(world)
    assert report["state"] == "passed"
    assert {s["step"]: s["scope"] for s in report["steps"] if s["outcome"] == "warning"} == {
        "reply_quota": "threads_manage_replies",
        "replies_list": "threads_read_replies",
    }


def test_a_full_quota_is_a_warning(world):
    world.fake.use_quota(world.bakery, posts=250)
    assert problems(rehearse(world)) == {"quota": ("warning", "quota_full")}


@pytest.mark.parametrize(
    ("error", "matching", "failed", "reason"),
    [
        ("code_100", "演练", ["chinese_text"], "text_too_long"),
        ("code_100", "option_a", ["poll"], "refused"),
        ("media_fetch", "X-Amz", ["image", "carousel"], "media_not_fetched"),
        ("container_error", "X-Amz", ["image", "carousel"], "media_not_fetched"),
        ("timeout", "example.com", ["link_card"], "unavailable"),
        ("throttled", "example.com", ["link_card"], "throttled"),
        ("code_100", None, CONTAINERS, "refused"),
        ("api_blocked", None, CONTAINERS, "restricted"),
    ],
)
def test_a_refusal_fails_its_own_steps_with_a_reason(world, error, matching, failed, reason):
    world.fail("create", error, matching=matching, times=None)
    report = rehearse(world, 200)
    assert problems(report) == dict.fromkeys(failed, ("failed", reason))
    assert all(step(report, name)["detail"] for name in failed)
    assert len(having(report, "ok")) == len(STEPS) - len(failed)


def test_a_slow_container_is_polled_through_the_queue_and_made_once(world):
    world.fail("create", "in_progress", seconds=45, matching="X-Amz", times=None)
    assert having(rehearse(world, 20), "pending") == {"image", "carousel"}
    world.run(280)
    report = read(world)
    assert (report["state"], len(world.calls("create"))) == ("passed", CREATES)
    assert 45 <= step(report, "image")["seconds"] < 80


def test_a_container_that_never_finishes_fails_within_the_hop_limit(world, monkeypatch):
    sent, send = [], queue.send
    monkeypatch.setattr(queue, "send", lambda delayed: (sent.append(delayed), send(delayed)))
    world.fail("create", "in_progress", seconds=9000, matching="example.com")
    assert problems(rehearse(world, 320)) == {"link_card": ("failed", "slow")}
    assert 1 < max(delayed.message.hops for delayed in sent) <= queue.MAX_HOPS


@pytest.mark.parametrize("through", ["error", "status"])
def test_no_link_or_token_is_kept_or_logged(world, caplog, capsys, through):
    words = "Can't fetch https://bucket.test/a.png?X-Amz-Signature=5ec2e7 today"
    error = GraphError(100, message=f"{words} for {world.bakery.token}")
    fault = error if through == "error" else "container_error"
    world.fail("create", fault, matching="X-Amz", times=None, error_message=words)
    report = rehearse(world)
    assert step(report, "image")["detail"].startswith("Can't fetch [link] today")
    everything = json.dumps(report) + table_text() + caplog.text + capsys.readouterr().out
    assert "rehearsed" in everything
    assert not [each for each in ("X-Amz", "5ec2e7", world.bakery.token) if each in everything]


@pytest.mark.parametrize("service", [rehearsing.start, rehearsing.latest])
def test_the_service_needs_the_editor_role(world, service):
    with pytest.raises(Forbidden):
        service("bakery", Actor("Someone", "author"))


def test_the_publisher_starts_without_it():
    script = "import sys, duepost.publishing.worker; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], check=True, capture_output=True).stdout
    assert b"publishing.containers" in loaded and b"rehears" not in loaded


def test_the_command_polls_and_exits_by_the_result(world, cli, monkeypatch):
    def wait(seconds):
        with redirect_stdout(io.StringIO()):  # The publisher's log is not the command's output.
            world.run(seconds)

    monkeypatch.setattr(command.time, "sleep", wait)
    passed = cli("doctor", "--rehearse", "@bakery", "--json")
    assert (passed.exit_code, json.loads(passed.stdout)["state"]) == (0, "passed")
    world.fail("create", GraphError(10, message="No \x1b[2J permission"), times=None)
    failed = cli("doctor", "--rehearse", "bakery")
    assert failed.exit_code == 1
    assert "No \\x1b[2J permission (Threads error 10)" in failed.stdout
    assert failed.stdout.count("The token needs threads_content_publish") == 1
    assert "No account" in cli("doctor", "--rehearse", "nobody").stderr


def test_the_command_has_a_fix_for_every_reason():
    assert set(command.FIXES) == set(get_args(StepReason))
