"""`duepost import` with rows that name files beside the spreadsheet."""

import json
import os
import shutil
import subprocess
import sys
import unicodedata
from pathlib import Path

import pytest
from msgspec.structs import replace

from duepost.client import Client
from duepost.client.imports import Imports
from duepost.media import conversion
from duepost.store import listing, posts
from tests.media import steps
from tests.media.files import saved, scene, video
from tests.media.steps import picture
from tests.sheets.files import planned

URL = "https://cdn.example.com/oven.jpg"
TIME = "2027-03-10T09:00Z"
SLOTS = {"timezone": "UTC", "slots": ["daily 12:02"]}


@pytest.fixture
def folder(world, tmp_path):
    world.ok(world.api.patch("/v1/accounts/bakery/slots", json=SLOTS))
    (folder := tmp_path / "march" / "photos").mkdir(parents=True)
    put(folder.parent, {"loaf.jpg": picture(), "rye.jpg": picture(size=(50, 30))})
    return folder.parent


def put(folder, files):
    for name, data in files.items():
        (folder / name).write_bytes(data)


@pytest.fixture
def run(cli, folder):
    def run(rows, *options, at=folder):
        (at / "plan.csv").write_text(f"date,text,media\n{rows}\n", encoding="utf-8")
        reply = cli("import", str(at / "plan.csv"), "--account", "bakery", "--json", *options)
        return json.loads(reply.stdout)

    return run


def stored():
    return sorted(listing.every(posts.repo), key=lambda post: post.scheduled_at)


def urls(post):
    return [item.url for item in post.contents[0].media]


def errors(result):
    return [(error["row"], error["message"]) for error in result["errors"]]


def test_files_and_urls_go_out_in_order_and_a_shared_file_is_uploaded_once(world, folder, run):
    name = unicodedata.normalize("NFD", "photos/crème, 1.heic")
    put(folder, {name: saved(scene(60, 40), "HEIF"), "oven.mp4": video()})
    rows = f',Three,"Photos\\CRÈME, 1.HEIC, {URL} ./loaf.jpg;oven.mp4"\n{TIME},Again,LOAF.JPG'
    assert run(rows)["uploaded"] == len(steps.files()) == 3
    first, second = stored()
    assert urls(first)[1:3] == [URL, *urls(second)]
    assert [item.type for item in first.contents[0].media] == ["image"] * 3 + ["video"]
    world.run(300)
    assert world.live_texts == ["Three"]


def test_every_bad_file_is_named_and_a_stopped_import_uploads_nothing(folder, run):
    put(folder, {"cut.jpg": saved(scene())[:3000], "empty.png": b"", "fast.mp4": video(rate=240)})
    rows = ",Good,loaf.jpg\n,Two,cut.jpg gone.jpg\nsoon,Date,empty.png\n,Fast,fast.mp4\n,Dir,photos"
    found = errors(run(rows))
    expected = [
        (3, "no file gone.jpg"),
        (3, "cut.jpg is damaged"),
        (4, "not a date"),
        (4, "empty.png is empty"),
        (5, "fast.mp4 has 240 frames"),
        (6, "photos is not a file"),
    ]
    assert [row for row, _ in found] == [row for row, _ in expected]
    assert all(words in message for (_, words), (_, message) in zip(expected, found, strict=True))
    assert not steps.files() and not stored()
    assert run(rows, "--skip-bad-rows")["uploaded"] == len(stored()) == 1


def test_a_dry_run_uploads_nothing_and_gives_a_bad_rows_slot_to_the_next(run):
    [post] = run(",Bad,gone.jpg\n,Good,loaf.jpg", "--dry-run")["posts"]
    assert (post["scheduled_at"], post["files"]) == ("2027-03-01T12:02:00Z", ["loaf.jpg"])
    assert not steps.files()


def test_no_name_leads_out_of_the_folder(folder, run):
    put(folder.parent, {"private.jpg": picture()})
    (folder / "link.jpg").symlink_to(folder.parent / "private.jpg")
    (folder / "up").symlink_to(folder.parent)
    (folder / "inner.jpg").symlink_to("loaf.jpg")
    os.mkfifo(folder / "pipe.jpg")
    reasons = {
        "../private.jpg": "goes up a folder",
        "photos\\..\\..\\private.jpg": "goes up a folder",
        f"{folder.parent}/private.jpg": "is a full path",
        "C:\\private.jpg": "is a full path",
        "~/private.jpg": "is a full path",
        "file:///private.jpg": "is a full path",
        "link.jpg": "leads out of the folder",
        "up/private.jpg": "leads out of the folder",
        "pipe.jpg": "is not a file",
    }
    rows = "\n".join(f",Post,{name}" for name in (*reasons, "inner.jpg"))
    result = run(rows, "--skip-bad-rows")
    for (name, reason), (_, message) in zip(reasons.items(), errors(result), strict=True):
        assert f"{name} {reason}" in message
    assert [post["files"] for post in result["posts"]] == [["inner.jpg"]]


def test_a_name_that_two_files_could_have_is_refused_unless_it_is_exact(folder, run):
    put(folder, {"Loaf.jpg": picture(size=(9, 9))})
    if len(list(folder.glob("?oaf.jpg"))) == 1:
        pytest.skip("This file system ignores case.")
    [(row, message)] = errors(run(",Exact,Loaf.jpg\n,Unclear,LOAF.jpg", "--dry-run"))
    assert row == 3 and "could be Loaf.jpg or loaf.jpg" in message


def test_an_accented_name_is_found_in_an_ascii_locale(folder):
    put(folder, {"crème.jpg": picture()})
    code = "from duepost.client.folder import *; Folder(Path()).locate('CR\\xc8ME.jpg')"
    locale = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    done = subprocess.run([sys.executable, "-c", code], cwd=folder, env=os.environ | locale)
    assert done.returncode == 0


def test_standard_input_says_why_it_cannot_name_files(cli):
    reply = cli("import", "-", "--account", "bakery", input=f"date,text,media\n{TIME},A,loaf.jpg")
    assert reply.exit_code == 1 and "standard input or a pipe has no folder" in reply.stderr


@pytest.mark.parametrize("seconds", [0, 300], ids=["waiting", "gone out"])
@pytest.mark.parametrize("has_files", [True, False])
def test_importing_again_from_elsewhere_changes_nothing(world, folder, run, seconds, has_files):
    run(f',Bread,"loaf.jpg, {URL}, rye.jpg"')
    world.run(seconds)
    before, other = (stored(), steps.files()), folder.with_name("other")
    shutil.copytree(folder, other) if has_files else other.mkdir()
    result = run(f',Bread,".\\LOAF.jpg {URL} Rye.JPG"', "--on-match", "update", at=other)
    assert len(result["already_imported"]) == 1
    assert not (result["errors"] or result["matches"] or result["warnings"])
    assert (stored(), steps.files()) == before


def test_the_key_of_a_row_with_files_never_changes():
    [post] = planned("text,media\nBread,Photos\\Crème 1.HEIC").posts
    assert post.key == "import-ae814980e036b9612a4d0e2e1df292d7b817e4cb"


def test_an_interrupted_import_uploads_only_for_the_rows_that_are_left(run, monkeypatch):
    rows, send = ",Wheat,loaf.jpg\n,Pumpernickel,rye.jpg", Imports.send

    def interrupted(self, batch):
        if batch.dry_run:
            return send(self, batch)
        send(self, replace(batch, rows=batch.rows[:1]))
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(json.JSONDecodeError):
        patch.setattr(Imports, "send", interrupted)
        run(rows)
    assert run(rows)["uploaded"] == 1 and len(stored()) == 2


def test_a_changed_file_updates_a_waiting_post_only_if_asked(folder, run):
    run(",Bread,loaf.jpg")
    [before] = stored()
    put(folder, {"loaf.jpg": picture(size=(80, 30))})
    result = run(",Bread,loaf.jpg")
    assert result["matches"][0]["changes"] == ["media"] and stored() == [before]
    assert "loaf.jpg has changed" in result["warnings"][0] and not result["uploaded"]
    assert run(",Bread,loaf.jpg", "--on-match", "update")["uploaded"] == 1
    [after] = stored()
    assert urls(after) != urls(before) and not run(",Bread,loaf.jpg")["matches"]


def test_a_changed_file_of_a_post_that_has_gone_out_is_reported_and_not_posted(world, folder, run):
    run(",Bread,loaf.jpg")
    world.run(300)
    put(folder, {"loaf.jpg": picture(size=(80, 30))})
    result = run(",Bread,loaf.jpg", "--on-match", "update")
    assert "give it another name" in result["warnings"][0]
    assert len(stored()) == len(steps.files()) == 1


def test_a_moved_row_matches_a_post_that_was_made_by_hand_and_keeps_its_upload(cli, folder, run):
    loaf = str(folder / "loaf.jpg")
    cli("post", "add", "--account", "bakery", "--at", TIME, "--media", loaf, "Bread")
    [before], row = stored(), "2027-03-11T09:00Z,Bread,loaf.jpg"
    assert run(row)["matches"][0]["changes"] == ["time"]
    assert run(row, "--on-match", "update")["uploaded"] == 0
    [after] = stored()
    assert (after.scheduled_at.day, urls(after)) == (11, urls(before))
    assert run("2027-03-12T09:00Z,Bread,loaf.jpg", "--on-match", "new")["uploaded"] == 1


def test_a_key_for_one_account_imports_exports_and_edits(world, cli, folder, run, monkeypatch):
    key = world.client("editor", world.bakery).headers["Authorization"].split()[1]
    monkeypatch.setenv("DUEPOST_API_KEY", key)
    assert run(",Bread,loaf.jpg")["uploaded"] == 1 and not run(",Bread,loaf.jpg")["matches"]
    [before], export = stored(), folder / "export.csv"
    cli("export", str(export))
    [reference] = urls(before)
    edited = export.read_text("utf-8").replace("}]", '}, ""rye.jpg""]')
    export.write_text(edited.replace("Bread", "Breads"), "utf-8")
    reply = cli("import", str(export), "--account", "bakery", "--on-match", "update")
    assert "Uploaded 1 file." in reply.stdout and reply.exit_code == 0, reply.output
    [after] = stored()
    assert after.contents[0].text == "Breads" and urls(after)[0] == reference
    assert sorted(urls(after)) == sorted(steps.files())


def test_a_file_that_changes_after_the_preview_stops_the_import(run, monkeypatch):
    upload = Client.upload

    def late(self, path):
        Path(path).write_bytes(picture(size=(80, 30)))
        return upload(self, path)

    monkeypatch.setattr(Client, "upload", late)
    assert "loaf.jpg changed during the import" in errors(run(",Bread,loaf.jpg"))[0][1]
    assert not stored()


def test_a_batch_of_unchecked_uploads_is_converted_over_several_requests(world, monkeypatch):
    convert = conversion.convert
    monkeypatch.setattr(conversion, "convert", lambda *it: (world.skip(5), convert(*it))[1])
    rows = [
        {"row": n, "key": str(n), "post": {"media": steps.upload(world), "draft": True}}
        for n in range(5)
    ]
    batch = {"account": "bakery", "rows": rows}
    codes = [world.api.post("/v1/imports", json=batch).status_code for _ in range(3)]
    assert codes == [503, 503, 200] and len(stored()) == 5


@pytest.mark.parametrize("date", ["2027-03-11T09:00Z", ""])
def test_a_post_that_was_cut_in_other_places_matches_its_changed_row(world, cli, folder, date):
    sentences = [f"{word * 9}のパンが焼けました。" * 4 for word in "朝昼夜春夏"]
    parts = [{"text": "".join(sentences[2:4])}, {"text": sentences[4]}]
    post_id = world.add("".join(sentences[:2]), scheduled_at="2027-03-10T09:00:00Z", replies=parts)
    file = f"date,text,split\n{date},{''.join(sentences)}どうぞ,TRUE"
    result = json.loads(cli("import", "-", "--account", "bakery", "--json", input=file).stdout)
    assert [match["id"] for match in result["matches"]] == [post_id]
