import base64
import json
from datetime import timedelta
from urllib.parse import parse_qs, urlsplit

import pytest

from duepost.maintenance import sweep
from duepost.media import limits
from duepost.store import upload_records
from duepost_tools.fake_threads import GraphError
from duepost_tools.local.aws.sandbox import answer_http
from tests.media.files import video
from tests.media.steps import create, files, picture, start, upload

DAY = 86400


def sweep_after(world, days):
    world.skip(days * DAY)
    return sweep.run(world.now + timedelta(seconds=30))


@pytest.mark.parametrize(
    ("name", "size", "content_type", "fix"),
    [
        ("a.bmp", 9, "image/bmp", "Convert it to JPEG or PNG"),
        ("a.gif", 9, "image/gif", "gif_id"),
        ("a.webm", 9, "video/webm", "Export it as MP4"),
        ("a.jpg", 50 * limits.MB + 1, "image/jpeg", "1440 pixels"),
        ("a.mp4", 1024 * limits.MB + 1, "video/mp4", "lower bit rate"),
        ("a.html", 9, "", "Choose an image or a video"),
        ("a.jpg", 0, "image/jpeg", "empty"),
    ],
)
def test_a_file_that_cannot_be_taken_gets_no_form(world, name, size, content_type, fix):
    about = {"name": name, "size": size, "content_type": content_type}
    reply = world.api.post("/v1/uploads", json=about)
    assert (reply.status_code, fix in reply.text) == (422, True)


def test_files_at_the_limits_pass_and_are_typed_by_content():
    assert limits.check_content("a.png", 50 * limits.MB, picture()).ending == "jpg"
    assert limits.check_content("a.jpg", 1024 * limits.MB, video()).ending == "mp4"


def test_the_form_takes_only_the_declared_size_and_type(world):
    policy = json.loads(base64.b64decode(start(world, b"12345")["fields"]["policy"]))
    assert ["content-length-range", 5, 5] in policy["conditions"]
    assert {"Content-Type": "image/jpeg"} in policy["conditions"]
    about = {"name": "a.jpg", "size": 5, "content_type": "image/jpeg"}
    assert world.client("viewer").post("/v1/uploads", json=about).status_code == 403


def test_a_file_from_disk_reaches_threads_as_a_freshly_signed_link(world, cli, tmp_path):
    (path := tmp_path / "really a png.jpg").write_bytes(picture("PNG"))
    added = cli("post", "add", "--media", str(path), "--at", "3d", "--json")
    assert json.loads(added.stdout)["media"][0]["url"].endswith(".png")
    world.skip(3 * DAY - 30)
    world.run(40)
    link = urlsplit(world.fake.live[0].params["image_url"])
    assert parse_qs(link.query)["X-Amz-Date"][0].startswith("20270304T1")
    assert answer_http("GET", f"{link.path}?{link.query}", [], b"")[2] == picture("PNG")


def test_a_dry_run_checks_the_file_and_uploads_nothing(world, cli, tmp_path):
    (path := tmp_path / "loaf.jpg").write_bytes(picture())
    command = "post", "add", "--media", str(path), "--dry-run", "--json"
    media = json.loads(cli(*command).stdout)["media"]
    assert (create(world, media).status_code, files()) == (422, [])
    path.write_bytes(picture("BMP"))
    assert "BMP" in json.loads(cli(*command).stdout)["detail"]


def test_the_cli_names_every_bad_file_and_uploads_none(cli, tmp_path):
    given = {"a.jpg": picture()[:30], "b.jpg": picture(), "c.mp4": video(rate=240)}
    for name, data in given.items():
        (tmp_path / name).write_bytes(data)
    said = cli("post", "add", *(f"--media={tmp_path / name}" for name in given)).stderr
    assert "a.jpg is damaged" in said and "c.mp4 has 240 frames" in said
    assert files() == []


@pytest.mark.parametrize("count", [1, 2])
def test_errors_never_show_a_signed_link(world, count, monkeypatch):
    media = [item for _ in range(count) for item in upload(world)]
    link = "https://bucket.test/key.jpg?X-Amz-Signature=secret"
    monkeypatch.setattr("duepost.media.signed_urls.fetchable", lambda url: link)
    world.fail("create", GraphError(100, message=f"Could not read {link}"), times=10)
    post_id = world.add(media=media)
    world.run(5)
    post = world.get(post_id)
    assert post["state"] == "failed"
    assert media[0]["url"] in post["error"]
    assert "secret" not in json.dumps(post)


def test_only_a_sound_finished_upload_can_be_scheduled(world):
    post_id = world.add(due_in=DAY)
    for media, fault in [
        ([{"url": "upload:nothing.jpg"}], "never uploaded"),
        ([{"url": start(world, picture())["reference"]}], "did not finish"),
        (upload(world, picture(size=(200, 10))), "Crop"),
        (upload(world, video()), "ending .mp4"),
        ([upload(world)[0] | {"type": "video"}], "Leave its type out"),
    ]:
        for reply in create(world, media), world.edit(post_id, media=media):
            assert reply.status_code == 422
            assert reply.json()["errors"][0]["field"] == "media[0].url"
            assert fault in reply.text


def test_an_unused_upload_goes_after_two_days(world):
    upload(world)
    with world.aws_calls() as calls:
        assert sweep_after(world, 1.9) == 0
    assert calls == ["Query"]
    assert (sweep_after(world, 0.2), files()) == (1, [])


def test_a_file_stays_until_all_its_posts_have_long_been_final(world):
    media = upload(world)
    published, draft = world.add(media=media), world.add(media=media, draft=True)
    world.run(5)
    assert sweep_after(world, 100) == 0
    world.ok(world.act(draft, "cancel"))
    assert sweep_after(world, 29) == 0
    assert (sweep_after(world, 2), files()) == (1, [])
    assert upload_records.uses.find(f"{media[0]['url'][7:]}#{draft}") is None
    for reply in world.act(draft, "retry"), world.act(published, "retry", republish=True):
        assert (reply.status_code, "no longer kept" in reply.text) == (409, True)
    world.ok(world.edit(draft, media=upload(world)))
    assert world.ok(world.act(draft, "retry"))["state"] == "pending"


def test_a_file_that_was_edited_out_goes(world):
    world.ok(world.edit(world.add(media=upload(world), draft=True), media=None))
    assert sweep_after(world, 31) == 1


def test_a_retry_in_the_middle_of_a_sweep_keeps_its_file(world, monkeypatch):
    post_id = world.add(media=upload(world), draft=True)
    world.ok(world.act(post_id, "cancel"))
    needed_until = sweep._needed_until

    def then_retry(*arguments):
        assert needed_until(*arguments) is None
        world.ok(world.act(post_id, "retry", scheduled_at=world.at(90 * DAY)))

    with monkeypatch.context() as patched:
        patched.setattr(sweep, "_needed_until", then_retry)
        assert sweep_after(world, 31) == 0
    assert (sweep_after(world, 60), len(files())) == (0, 1)


def test_a_sweep_in_the_middle_of_scheduling_gets_the_post_refused(world, monkeypatch):
    media, change = upload(world), upload_records.uploads.change
    world.skip(3 * DAY)

    def after_a_sweep(*arguments):
        assert sweep_after(world, 0) == 1
        return change(*arguments)

    monkeypatch.setattr(upload_records.uploads, "change", after_a_sweep)
    assert create(world, media).status_code == 422


def test_a_repeated_command_with_the_same_file_gives_the_same_post(cli, tmp_path):
    path = tmp_path / "loaf.jpg"

    def add(data, text="Rye"):
        path.write_bytes(data)
        options = ("--media", str(path), "--idempotency-key", "k", "--json")
        return json.loads(cli("post", "add", text, *options).stdout)

    first = add(picture() + b"a")
    assert add(picture() + b"a") == first
    assert add(picture() + b"b")["status"] == add(picture() + b"a", "Spelt")["status"] == 409
