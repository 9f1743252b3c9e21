"""A series at the limits of one transaction, and with dates that a person took out of its hands."""

from dataclasses import replace
from datetime import timedelta

import pytest

from duepost import settings
from duepost.scheduling.series import topping_up
from duepost.store import upload_records
from tests.media.steps import upload
from tests.series.steps import DAY, HOUR, Started, wall
from tests.world import images

# About 145 KB.
LARGE = {"replies": [{"text": "More", "text_attachment": {"text": "é" * 9000}}] * 8}


def opened(series, days):
    return [series.act("dates", at=f"2027-03-{day:02}T13:00:00Z")["id"] for day in days]


def test_a_resume_makes_no_more_posts_than_a_pause_can_stop(world):
    series = Started(world, start=wall(world, 100), rule="FREQ=SECONDLY;COUNT=200")
    series.act("pause")
    series.act("resume")
    assert len(series.waiting()) == 90
    series.act("end")
    assert series.waiting() == []


@pytest.mark.parametrize("paused", [False, True])
def test_content_too_large_for_the_posts_ahead_is_refused_in_words(world, paused):
    series = Started(world)
    opened(series, range(4, 13))
    if paused:
        series.act("pause")
    for query in ("?dry_run=true", ""):
        refused = world.api.patch(series.path + query, json=LARGE)
        assert refused.status_code == 409, refused.text[:300]
        assert "12 posts ahead" in refused.json()["detail"]
    series.edit(start="2027-03-01T14:00", **LARGE)
    series.act("resume")
    assert [len(post["replies"]) for post in series.posts("pending")] == [8] * 3


def test_posts_that_were_each_made_large_are_named_as_the_obstacle(world, monkeypatch):
    monkeypatch.setattr(topping_up, "_MOST_BYTES", 400_000)
    series = Started(world)
    large = opened(series, range(1, 4))
    for post_id in large:
        world.ok(world.edit(post_id, **LARGE))
    refused = world.api.post(f"{series.path}/end")
    assert refused.status_code == 409, refused.text[:300]
    assert "Cancel some" in refused.json()["detail"]
    world.ok(world.act(large[0], "cancel"))
    assert series.act("end")["status"] == "ended"


def test_a_date_that_was_taken_back_is_not_shown_as_skipped(world):
    series = Started(world)
    world.ok(world.act(series.posts()[0]["id"], "take-back"))
    shown = series.get()
    assert (shown["dates"][0]["status"], shown["next"][0]) == ("draft", "2027-03-02T13:00:00Z")


def test_the_end_withdraws_a_date_that_was_taken_back(world):
    series = Started(world)
    post_id = series.posts()[0]["id"]
    world.ok(world.act(post_id, "take-back"))
    world.skip(1)
    series.act("end")
    assert world.act(post_id, "approve").status_code == 409
    for verb in ("take-back", "approve"):  # A person can still send it.
        world.skip(1)
        world.ok(world.act(post_id, verb))
    assert series.waiting() == ["01T13:00 Rye"]


@pytest.mark.parametrize("verb", ["pause", "end"])
def test_a_withdrawn_post_that_was_started_again_stops_with_its_series(world, verb):
    series = Started(world)
    post_id = series.posts()[0]["id"]
    series.edit(start="2027-03-01T15:00")
    world.ok(world.act(post_id, "take-back"))
    world.ok(world.act(post_id, "approve"))
    assert series.waiting()[:2] == ["01T13:00 Rye", "01T15:00 Rye"]
    series.act(verb)
    assert series.waiting() == []


def test_a_resume_under_a_long_lateness_limit_repeats_no_date(world, monkeypatch):
    rules = replace(settings.rules(), max_lateness=timedelta(days=7))
    monkeypatch.setattr(settings, "rules", lambda: rules)
    series = Started(world, rule="FREQ=WEEKLY")
    world.skip(HOUR - 100)
    world.run(160)
    series.edit(start="2027-03-01T14:00")
    world.skip(3 * DAY)
    series.act("pause")
    series.act("resume")
    world.run(130)
    assert world.live_texts == ["Rye"]


def test_status_counts_the_series_that_need_a_person(world, cli):
    Started(world)
    media = upload(world)
    stuck = Started(world, media=media)
    upload_records.uploads.discard(media[0]["url"].removeprefix("upload:"))
    topping_up.top_up(stuck.id)
    Started(world, draft=True)
    other = world.client("viewer", world.connect("mill"))
    assert world.ok(world.api.get("/v1/status"))["series"] == {"stuck": 1, "waiting": 1}
    shown = cli("status").stdout
    assert "1 waiting for approval, 1 stuck" in shown
    assert "1 (0 failed, 0 at risk, 1 series stuck)" in shown
    assert world.ok(other.get("/v1/status"))["series"] == {"stuck": 0, "waiting": 0}


def test_the_cli_shows_an_approver_everything_and_approves_only_that(world, cli, monkeypatch):
    hidden = {"text": "Spelt", "replies": [{"text": "Free!", "media": images(1)}]}
    series = Started(world, world.client("author"), draft=True, rotation=[hidden])
    monkeypatch.setattr("duepost_tools.cli.series.can_ask", lambda _: True)
    monkeypatch.setattr("click.confirm", lambda *_, **__: series.edit(text="Changed"))
    asked = cli("series", "approve", series.id)
    assert "Free!" in asked.stdout
    assert "loaf-1.jpg" in asked.stdout
    assert (asked.exit_code, series.get()["status"]) == (1, "draft")
    assert "active" in cli("series", "approve", series.id, "--yes").stdout


def test_a_bulk_retry_brings_back_no_post_of_an_old_version(world):
    series = Started(world)
    old = [post["id"] for post in series.posts()]
    series.edit(start="2027-03-01T15:00")
    done = world.ok(world.api.post("/v1/retries", json={"ids": old}))
    assert (len(done["errors"]), done["items"]) == (3, [])


def test_a_new_first_day_warns_that_the_count_begins_again(world):
    series = Started(world, rule="FREQ=DAILY;COUNT=3")
    world.skip(HOUR - 100)
    world.run(160)
    assert series.edit(start="2027-03-01T15:00")["warnings"] == []
    [warning] = series.edit(start="2027-03-02T15:00")["warnings"]
    assert "count of 3 begins again" in warning
