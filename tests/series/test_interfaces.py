"""Series in the CLI and the console."""

import json
import re

import pytest

from tests.console.visitor import Visitor
from tests.series.steps import Started

LONDON = ("--timezone", "Europe/London")


@pytest.fixture
def admin(world):
    return Visitor(world).sign_in()


def every_series(world):
    return world.ok(world.api.get("/v1/series"))["items"]


def test_the_cli_offers_plain_choices_and_shows_the_coming_dates(cli, world):
    add = ("series", "add", "Rye", "--at", "2027-03-05 09:00", *LONDON, "--then", "Spelt")
    shown = cli(*add, "--repeat", "monthly-weekday", "--count", "3", "--dry-run").stdout
    assert "Every month on the first Friday at 09:00, 3 times" in shown
    assert "Fri 2027-04-02 09:00 BST" in shown
    assert every_series(world) == []

    made = json.loads(cli(*add, "--repeat", "monthly-weekday", "--count", "5", "--json").stdout)
    edited = cli("series", "edit", made["id"], "--at", "2027-03-09 10:00").stdout
    assert "second Tuesday at 10:00, 5 times" in edited
    assert "Skipped Tue 2027-07-13 10:00" in cli("series", "skip", made["id"], "2027-07-13").stdout
    assert "duepost post edit" in cli("series", "date", made["id"], "2027-06-08").stdout
    listed = cli("post", "list", "--series", made["id"], "--state", "pending", "--json").stdout
    assert [it["text"] for it in json.loads(listed)["items"]] == ["Rye", "Spelt"] * 2
    for verb, status in (("pause", "paused"), ("resume", "active"), ("end", "ended")):
        cli("series", verb, made["id"])
        assert status in cli("series", "list").stdout


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (("--repeat", "daily"), "--at"),
        (("--at", "2h", "--repeat", "daily", "--rule", "FREQ=DAILY"), "either"),
        (("--at", "2h", "--rule", "FREQ=OFTEN"), "FREQ"),
        (("--at", "2h", "--repeat", "daily", "--count", "0"), "COUNT"),
    ],
)
def test_the_cli_names_a_mistake(cli, world, arguments, words):
    result = cli("series", "add", "Rye", *LONDON, *arguments)
    assert result.exit_code in (1, 2)
    assert words in result.stderr
    assert every_series(world) == []


def test_one_composer_form_starts_one_series_and_no_post_beside_it(admin, world):
    page = admin.open("/compose")
    [part] = page.form_with("Schedule").values["part"]
    typed = {f"part.{part}.text": "<b>Rye</b>", "at": "2027-03-08T09:00", "repeat": "weekly"}
    checked = admin.ask("/compose/check", page.form_with("Schedule").values | typed).json()
    assert "Every week on Monday at 09:00" in checked["remarks"]
    shown = admin.press(page, "Schedule", typed)
    assert "<b>Rye</b>" in shown.text
    assert admin.press(page, "Schedule", typed).path == shown.path
    for change in ({"repeat": "daily"}, {"repeat": ""}):
        assert "started a series already" in admin.press(page, "Schedule", typed | change).text
    assert len(every_series(world)) == 1
    assert len(world.ok(world.api.get("/v1/posts"))["items"]) == 3


def test_the_pages_add_and_remove_contents_and_keep_an_unplain_rule(admin, world):
    rule = "FREQ=WEEKLY;BYDAY=MO,TH;UNTIL=20280101T000000Z"
    series = Started(world, rule=rule, start="2027-03-01T13:00:30", poll=["Yes", "No"])
    form = admin.open(f"/series/{series.id}/edit?turn=1")
    [part] = form.form_with("Save").values["part"]
    page = admin.press(form, "Save", {f"part.{part}.text": "Spelt"})
    assert series.waiting() == ["01T13:00 Rye", "04T13:00 Spelt", "08T13:00 Rye"]
    assert "changed after you opened it" in admin.press(form, "Save").text
    admin.press(page, "Remove")
    shown = series.get()
    assert (shown["text"], shown["poll"], shown["rotation"]) == ("Spelt", None, [])
    assert (shown["rule"], shown["start"]) == (rule, "2027-03-01T13:00:30")
    admin.press(admin.open(f"/series/{series.id}"), "Skip")
    assert series.waiting()[0] == "04T13:00 Spelt"


def test_the_calendar_shows_each_date_once_whether_or_not_it_has_a_post(admin, world):
    series = Started(world)
    series.act("dates", at="2027-03-06T13:00:00Z", skip=True)
    for view, count in (("week", 6), ("agenda", 13)):
        html = admin.open(f"/calendar?view={view}").html
        assert len(re.findall(r'class="(entry-words|cover)"[^>]*>Rye<', html)) == count
    assert admin.open("/calendar?date=2140-06-08").text.count("Rye") == 7
    series.act("pause")
    assert "Rye" not in admin.open("/calendar").text


def test_a_list_of_posts_can_be_narrowed_to_a_series(admin, world):
    series = Started(world)
    world.add("Another", due_in=7200)
    page = admin.open(admin.open(f"/series/{series.id}").link("Scheduled"))
    assert "Rye" in page.text
    assert "Another" not in page.text
