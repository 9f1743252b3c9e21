import json
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier
from unittest.mock import patch

import pytest

from duepost.model.actor import Actor
from duepost.publishing import enqueue
from duepost.scheduling import file_imports, importing
from duepost.scheduling.file_imports import FileImport
from duepost.schemas.imports import Batch
from duepost.sheets import batches
from duepost.sheets.reading import Reading
from duepost.sheets.reports import Choices, store
from duepost.store import posts
from tests.world import Crash, images, replies

FILE = "date,text\n2027-03-02 09:00,Rye\n2027-03-03 09:00,Spelt\n"
MIXED = "date,text\n,a\n,b\n,c\n2027-03-03 09:00,fixed\n,d\n"
MIXED_DAYS = {"a": 2, "fixed": 3, "b": 4, "c": 5, "d": 6}


@pytest.fixture
def run(world, cli):
    world.ok(world.api.patch("/v1/accounts/bakery/slots", json={"timezone": "Europe/Paris"}))
    return lambda file, *options: cli("import", "-", "--account", "bakery", *options, input=file)


@pytest.fixture
def small_batches(world, run, monkeypatch):
    world.ok(world.api.patch("/v1/accounts/bakery/slots", json={"slots": ["daily 09:00"]}))
    monkeypatch.setattr(batches, "MAX_WEIGHT", 2)


def days():
    found = posts.page().items
    assert len({post.contents for post in found}) == len(found)
    return {post.contents[0].text: post.scheduled_at.day for post in found}


def test_a_dry_run_previews_in_local_time_and_stores_nothing(run):
    result = run(FILE, "--dry-run")
    assert "Tue 2027-03-02 09:00 CET" in result.stdout
    assert (result.exit_code, days()) == (0, {})


def test_one_bad_row_stops_all_unless_bad_rows_are_skipped(run):
    file = FILE + ",No slots yet\n2027-02-01 09:00,Past\nsoon,No date\n"
    result = run(file, "--json")
    report = json.loads(result.stdout)
    assert [error["row"] for error in report["errors"]] == [4, 5, 6]
    assert "has no slots" in report["errors"][0]["message"]
    assert (result.exit_code, report["posts"], days()) == (1, [], {})
    result = run(file, "--skip-bad-rows")
    assert "2 imported, 3 bad." in result.stdout
    assert (result.exit_code, days()) == (0, {"Rye": 2, "Spelt": 3})


def test_a_file_that_cannot_be_read_is_reported_as_json_too(run):
    result = run("date,text\n03/04/2027 09:00,Rye\n", "--json")
    (error,) = json.loads(result.stdout)["errors"]
    assert (result.exit_code, error["row"], "--date-order" in error["message"]) == (1, 2, True)


def test_a_cancelled_post_stays_cancelled_and_a_past_row_is_no_error(world, run):
    first = json.loads(run(FILE, "--json").stdout)["posts"]
    world.ok(world.act(first[1]["id"], "cancel"))
    for wait in 0, 9 * 86400:
        world.skip(wait)
        again = json.loads(run(FILE, "--json").stdout)
        assert (again["posts"], again["errors"]) == ([], [])
        assert [each["state"] for each in again["already_imported"]] == ["pending", "cancelled"]


@pytest.mark.usefixtures("small_batches")
def test_slot_rows_go_in_file_order_around_timed_rows_as_previewed(run):
    previewed = json.loads(run(MIXED, "--dry-run", "--json").stdout)["posts"]
    assert json.loads(run(MIXED, "--json").stdout)["posts"] == previewed
    assert days() == MIXED_DAYS


@pytest.mark.usefixtures("small_batches")
def test_an_interrupted_import_is_finished_by_the_next(run):
    save = enqueue.save

    def until_b(post):
        if post.contents[0].text == "b":
            raise Crash
        return save(post)

    with patch.object(enqueue, "save", until_b), pytest.raises(Crash):
        run(MIXED)
    assert "2 imported, 3 imported before." in run(MIXED).stdout
    assert days() == MIXED_DAYS


@pytest.mark.usefixtures("small_batches")
def test_the_console_previews_and_stores_in_chunks():
    file, editor = FileImport("one", "bakery", "", MIXED.encode(), Reading()), Actor("e", "editor")
    shown, starts = file_imports.receipt(file, file_imports.preview(file, editor)), [0]
    while starts[-1] is not None:
        file_imports._last_preview.cache_clear()  # Each call may meet another process.
        starts.append(file_imports.store(file, shown, Choices(), editor, starts[-1]).next)
    assert (starts, days()) == ([0, 2, 4, None], MIXED_DAYS)


def test_an_author_imports_only_drafts(world):
    rows = [
        {"row": n, "key": text, "post": {"text": text, "scheduled_at": world.at(86400), **more}}
        for n, (text, more) in enumerate([("Rye", {"draft": True}), ("Spelt", {})])
    ]
    reply = world.client("author").post("/v1/imports", json={"account": "bakery", "rows": rows})
    assert [each["result"] for each in world.ok(reply)["items"]] == ["created", "refused"]
    assert days() == {"Rye": 2}


def test_an_export_is_filtered_and_imports_back(world, cli, run, tmp_path):
    cafe, path = world.connect("cafe"), tmp_path / "posts.csv"
    world.add("=1+1", due_in=3600, media=images(2), replies=replies("two"), topic_tag="rye")
    world.add("Too late", due_in=9 * 86400)
    world.add("A draft", due_in=3600, draft=True)
    cli("export", str(path), "--account", "bakery", "--state", "pending", "--until", "2d")
    assert cli("export", str(path)).exit_code == 2
    assert "0 imported, 1 imported before." in run(path.read_bytes()).stdout
    cli("import", str(path), "--account", "cafe")
    (copy,), original = (
        posts.page(account=cafe.id).items,
        posts.page(account=world.bakery.id, state="pending").items[0],
    )
    assert (copy.contents, copy.scheduled_at) == (original.contents, original.scheduled_at)


def test_an_export_goes_to_the_account_that_was_written_into_it(world, cli):
    cafe = world.connect("cafe")
    world.add("Rye", due_in=3600)
    file = cli("export").stdout.replace(world.bakery.id, cafe.id)
    assert "1 imported." in cli("import", "-", "--account", "cafe", input=file).stdout


def test_a_draft_with_no_time_is_copied_as_one(world, cli):
    cafe = world.connect("cafe")
    world.add("Some day", draft=True)
    world.skip(3600)
    cli("import", "-", "--account", "cafe", input=cli("export").stdout)
    (copy,) = posts.page(account=cafe.id).items
    assert (copy.state, copy.untimed, copy.contents[0].text) == ("draft", True, "Some day")


@pytest.mark.usefixtures("small_batches")
@pytest.mark.parametrize(
    ("file", "expected"), [(FILE, {"Rye": 2, "Spelt": 3}), (MIXED, MIXED_DAYS)], ids=range(2)
)
def test_concurrent_imports_of_one_file_make_each_post_once(world, file, expected):
    editor, together = Actor("editor", "editor"), Barrier(4)

    def whole_import(number):
        previewed = file_imports.preview(
            FileImport("", "bakery", "", file.encode(), Reading()), editor
        )
        batch = Batch("bakery", (), import_id=str(number))
        together.wait()
        return store(previewed, Choices(), batch, lambda it: importing.run(it, editor).items)

    with ThreadPoolExecutor(4) as pool:
        reports = list(pool.map(whole_import, range(4)))
    assert days() == expected
    assert sum(len(report.posts) for report in reports) == len(expected)
    assert {len(report.posts) + len(report.existing) for report in reports} == {len(expected)}
    assert world.stored(world.add(next_slot=True)).scheduled_at.day == max(expected.values()) + 1
