"""From the original to the converted file, whatever happens meanwhile."""

import threading
from datetime import timedelta

import pytest
from msgspec.structs import replace

import duepost
from duepost import clock
from duepost.errors import Invalid
from duepost.maintenance import sweep
from duepost.media import bucket, conversion, uploads
from duepost.store import upload_records
from tests.media.files import SECRET, exif, opened, saved, scene, video
from tests.media.steps import check, create, files, put, send, start, stored
from tests.world import ADMIN, Crash

PHOTO, OTHER = saved(scene(), exif=exif()), saved(scene(300, 300))


def original_of(reference):
    return reference.replace("upload:", "originals/")


def once_before(monkeypatch, module, name, action):
    real = getattr(module, name)

    def interrupted(*arguments):
        monkeypatch.setattr(module, name, real)
        action()
        return real(*arguments)

    monkeypatch.setattr(module, name, interrupted)


def as_released(world, state):
    """0.1.0 had the form put the file at the upload's own key."""
    reference = start(world, PHOTO)["reference"]
    put(key := reference.removeprefix("upload:"), PHOTO)
    upload_records.uploads.change(key, lambda upload: replace(upload, state=state))
    return reference


def test_checking_leaves_only_the_converted_file_and_the_form_cannot_replace_it(world):
    reference = send(world, PHOTO)
    assert files() == [f"upload:{original_of(reference)}"]
    checked = world.ok(check(world, reference))
    assert (files(), checked["size"]) == ([reference], len(saved(scene())))
    put(original_of(reference), OTHER)
    assert world.ok(check(world, reference)) == checked
    assert stored(reference) == saved(scene())


def test_an_original_cannot_be_scheduled(world):
    reply = create(world, [{"url": f"upload:{original_of(send(world, PHOTO))}"}])
    assert (reply.status_code, "never uploaded" in reply.text) == (422, True)


@pytest.mark.parametrize("step", [(conversion, "convert"), (bucket, "write")])
def test_of_two_checks_at_once_the_first_to_write_decides(world, monkeypatch, step):
    reference, first = send(world, PHOTO), []

    def in_another_function():
        monkeypatch.setattr(uploads, "_converting", threading.Lock())
        put(original_of(reference), OTHER)
        first.append(uploads.check(reference, ADMIN))

    once_before(monkeypatch, *step, in_another_function)
    assert uploads.check(reference, ADMIN) == first[0]
    assert (files(), stored(reference)) == ([reference], OTHER)


def test_a_video_that_is_replaced_while_it_is_checked_is_checked_anew(world, monkeypatch):
    reference = send(world, video(), "oven.mp4")
    once_before(monkeypatch, bucket, "write", lambda: put(original_of(reference), video(rate=240)))
    assert check(world, reference).status_code == 503
    assert "240 frames" in check(world, reference).text


@pytest.mark.parametrize(
    "step", [(bucket, "write"), (bucket, "delete"), (upload_records.uploads, "change")]
)
def test_the_next_check_finishes_what_a_crash_left(world, monkeypatch, step):
    def crash():
        raise Crash

    reference = send(world, PHOTO)
    once_before(monkeypatch, *step, crash)
    with pytest.raises(Crash):
        uploads.check(reference, ADMIN)
    assert world.ok(check(world, reference))["size"] == len(saved(scene()))
    assert (files(), stored(reference)) == ([reference], saved(scene()))


def test_a_sweep_in_the_middle_of_a_check_leaves_no_file(world, monkeypatch):
    reference = send(world, PHOTO)
    world.skip(3 * 86400)
    once_before(monkeypatch, bucket, "write", lambda: sweep.run(world.now.replace(year=2030)))
    assert (check(world, reference).status_code, files()) == (422, [])


def test_an_upload_that_the_release_started_is_converted_where_it_is(world):
    world.add(media=[{"url": (reference := as_released(world, "started"))}])
    assert (files(), stored(reference)) == ([reference], saved(scene()))


def test_an_upload_that_the_release_checked_stays_as_it_is(world):
    world.add(media=[{"url": (reference := as_released(world, "checked"))}])
    assert stored(reference) == PHOTO


def test_uploads_of_one_file_are_alike_at_any_stage(world):
    done = world.ok(check(world, send(world, PHOTO)))["reference"]
    copies = [send(world, PHOTO), as_released(world, "started"), as_released(world, "checked")]
    assert uploads.are_alike(done, *copies)
    assert not uploads.are_alike(done, send(world, OTHER))
    assert not uploads.are_alike(done, start(world, PHOTO)["reference"])


def test_every_bad_file_of_a_carousel_is_reported(world):
    sent = [(PHOTO[:3000], "a.jpg"), (PHOTO, "b.jpg"), (video(rate=240), "c.mp4")]
    errors = create(world, [{"url": send(world, *each)} for each in sent]).json()["errors"]
    assert [(each["field"], each["message"][:12]) for each in errors] == [
        ("media[0].url", "a.jpg is dam"),
        ("media[2].url", "c.mp4 has 24"),
    ]


def test_a_slow_carousel_is_converted_over_several_requests(world, monkeypatch):
    media, convert, begun = [{"url": send(world, PHOTO)} for _ in range(20)], conversion.convert, []
    started = world.now

    def counted(*arguments):
        assert uploads._converting.locked()
        begun.append(arguments)
        return convert(*arguments)

    monkeypatch.setattr(conversion, "convert", counted)
    # Each conversion takes a second.
    monkeypatch.setattr(clock, "now", lambda: started + timedelta(seconds=len(begun)))
    replies = [create(world, media) for _ in range(3)]
    assert [reply.status_code for reply in replies] == [503, 503, 201]
    assert "Send this again" in replies[0].text
    assert (len(begun), sorted(files())) == (20, sorted(item["url"] for item in media))


def test_a_file_that_is_slow_to_refuse_is_still_reported(world, monkeypatch):
    media = [{"url": send(world, PHOTO[:3000])} for _ in range(3)]
    later = world.now + timedelta(seconds=10)
    once_before(
        monkeypatch, conversion, "convert", lambda: monkeypatch.setattr(clock, "now", lambda: later)
    )
    reply = create(world, media)
    assert (reply.status_code, "cut short" in reply.text) == (422, True)


def test_python_uploads_a_file(world, tmp_path):
    (path := tmp_path / "loaf.heic").write_bytes(saved(scene(), "HEIF", exif=exif()))
    post = duepost.schedule("bakery", "Rye", media=[{"url": (reference := duepost.upload(path))}])
    world.run(30)
    assert duepost.get(post.id).state == "published"
    assert (opened(stored(reference)).format, SECRET in stored(reference)) == ("JPEG", False)
    path.write_bytes(video(rate=240))
    for bad, said in (path, "240 frames"), (tmp_path / "none.jpg", "can't be read"):
        with pytest.raises(Invalid, match=said):
            duepost.upload(bad)
    assert files() == [reference]
