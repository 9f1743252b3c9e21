"""The import's pages, sent what the script sends about the files that were chosen."""

import io
import json

import pytest

from duepost.model import fingerprints
from duepost.sheets import batches
from tests.console.test_import import preview, stored
from tests.console.visitor import Visitor
from tests.media import steps
from tests.media.steps import picture

ONE, TWO = picture(), picture(size=(9, 9))


def about(path, data, **more):
    fingerprint = fingerprints.of_file(io.BytesIO(data), len(data))
    return {"path": path, "size": len(data), "type": "", "fingerprint": fingerprint, **more}


def previewed(visitor, names, *chosen):
    rows = "".join(f"2027-04-0{n} 09:00,Day {n},{name}\n" for n, name in enumerate(names, 1))
    return preview(visitor, f"date,text,media\n{rows}".encode(), chosen=json.dumps(chosen))


def uploaded(visitor, data):
    form = visitor.ask("/uploads", about("", data) | {"name": "a.jpg"}).json()
    steps.put(form["fields"]["key"], data)
    return visitor.ask("/uploads/check", {"reference": form["reference"]}).json()["reference"]


def test_a_key_for_one_account_stores_in_steps_once_the_files_have_arrived(world, monkeypatch):
    monkeypatch.setattr(batches, "MAX_WEIGHT", 4)
    editor = Visitor(world).sign_in("editor", accounts=[world.bakery])
    page = previewed(editor, ["a.jpg", "b.jpg", "A.JPG"], about("a.jpg", ONE), about("b.jpg", TWO))
    page = editor.press(page, "Import 3 posts")
    assert "of 2 files" in page.text and not stored()
    references = [uploaded(editor, ONE), uploaded(editor, TWO)]
    page = editor.press(page, "Continue", {"uploaded": " ".join(references)})
    assert "Imported 3 posts." in editor.press(page, "Continue").text
    by_time = sorted(stored(), key=lambda post: post.scheduled_at)
    assert [post.contents[0].media[0].url for post in by_time] == [*references, references[0]]
    assert "a.jpg has changed" in previewed(editor, ["a.jpg"], about("a.jpg", TWO)).text


@pytest.mark.parametrize(
    ("names", "paths", "words"),
    [
        (["a/1.jpg", "b/1.jpg"], ["1.jpg"], "Choose the 2 files"),
        (["1.jpg", "photos/1.jpg"], ["photos/1.jpg"], "1.jpg is not among"),
        (["1.jpg"], ["march/1.jpg", "april/1.jpg"], "could be march/1.jpg or april/1.jpg"),
        (["a/1.jpg", "b/1.jpg"], ["top/a/1.jpg", "b/1.jpg"], "Import 2 posts"),
        (["../1.jpg"], ["1.jpg"], "goes up a folder"),
        (["1.gif"], ["1.gif"], "duepost takes JPEG"),
    ],
)
def test_a_file_is_never_taken_for_another_of_its_name(admin, names, paths, words):
    assert words in previewed(admin, names, *map(about, paths, (ONE, TWO))).text


def test_a_file_chosen_in_place_of_a_refused_one_is_used(admin):
    refused = about("top/1.jpg", ONE, problem="1.jpg is damaged.")
    assert "is damaged" in previewed(admin, ["1.jpg"], refused).text
    assert "Import 1 post" in previewed(admin, ["1.jpg"], refused, about("1.jpg", TWO)).text


def test_files_that_no_row_names_do_not_hold_up_the_import(admin):
    page = previewed(admin, [""], about("1.jpg", ONE))
    assert "Imported 1 post." in admin.press(page, "Import 1 post").text


def test_a_damaged_list_or_fingerprint_is_refused(admin):
    assert "list of files is damaged" in previewed(admin, ["1.jpg"], {"path": 1}).text
    reply = admin.ask("/uploads", {"name": "a.jpg", "size": 9, "fingerprint": "../x"})
    assert reply.status_code == 422
