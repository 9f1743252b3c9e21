"""A series from its start to its end, and what people change on the way."""

import pytest

from duepost.publishing import enqueue
from duepost.scheduling.series import topping_up
from tests.series.steps import DAY, HOUR, Started, body, wall


def to_next_date(world, seconds):
    world.skip(seconds - 400)
    world.run(460)


def test_it_goes_out_on_time_takes_its_contents_in_turn_and_keeps_three_posts_ahead(world):
    series = Started(world, rotation=["Spelt"], labels=["loaves"])
    assert series.waiting() == ["01T13:00 Rye", "02T13:00 Spelt", "03T13:00 Rye"]
    assert len(series.get()["next"]) == 10
    world.add("Another", due_in=DAY)
    world.skip(HOUR - 400)
    world.run(401)
    assert series.waiting() == ["02T13:00 Spelt", "03T13:00 Rye", "04T13:00 Spelt"]
    [first] = series.posts("published")
    assert 0 <= world.lateness(first["id"]) < 0.1
    assert (first["series"], first["labels"]) == (series.id, ["loaves"])


@pytest.mark.parametrize(("every", "count"), [(1, 5), (20, 8), (2, 95)])
def test_dates_seconds_apart_all_go_out_and_then_it_is_finished(world, every, count):
    rule = f"FREQ=SECONDLY;INTERVAL={every};COUNT={count}"
    series = Started(world, start=wall(world, 10), rule=rule, rotation=["Spelt"])
    world.run(every * count + 140)
    assert world.live_texts == (["Rye", "Spelt"] * count)[:count]
    assert (series.get()["status"], series.get()["next"]) == ("finished", [])


def test_an_idle_tick_makes_one_query_for_series_and_reads_none(world):
    Started(world, start="2027-03-05T09:00")
    with world.aws_calls() as calls:
        world.tick()
    assert calls == ["Query"] * 5


def test_edited_moved_and_skipped_dates_stay_so_through_edits_and_a_pause(world):
    series = Started(world)
    first, second, third = (post["id"] for post in series.posts())
    world.ok(world.edit(first, text="Mine"))
    world.ok(world.edit(second, scheduled_at="2027-03-02T18:00:00Z"))
    world.ok(world.act(third, "cancel"))
    series.act("dates", at="2027-03-05T13:00:00Z", skip=True)
    series.edit(text="Spelt")
    assert series.waiting()[:3] == ["01T13:00 Mine", "02T18:00 Rye", "04T13:00 Spelt"]
    series.edit(start="2027-03-01T15:00")
    series.act("pause")
    assert series.waiting() == []
    series.edit(start="2027-03-01T14:00")
    shown = series.act("resume")
    expected = ["01T13:00 Mine", "02T18:00 Rye", "04T14:00 Spelt", "06T14:00 Spelt"]
    assert series.waiting()[:4] == expected
    assert [at[8:16] for at in shown["next"][:4]] == [it[:8] for it in expected]
    assert [it["status"] for it in shown["dates"][:3]] == ["changed", "changed", "skipped"]


@pytest.mark.parametrize(
    "edit",
    [
        {"start": "2027-03-01T14:00"},
        {"timezone": "Atlantic/Azores"},
        {"rule": "FREQ=DAILY;BYHOUR=14"},
    ],
)
def test_a_date_that_went_out_does_not_go_again_at_the_new_time(world, edit):
    series = Started(world)
    to_next_date(world, HOUR)
    assert series.edit(**edit)["next"][0] == "2027-03-02T14:00:00Z"
    series.act("pause")
    series.act("resume")
    to_next_date(world, HOUR)
    assert world.live_texts == ["Rye"]
    assert len(series.waiting()) == 3


def test_going_back_to_an_earlier_time_uses_the_same_posts(world):
    series = Started(world)
    before = [post["id"] for post in series.posts("pending")]
    series.edit(start="2027-03-01T15:00")
    series.edit(start="2027-03-01T13:00", text="Spelt")
    assert [post["id"] for post in series.posts("pending")] == before
    to_next_date(world, HOUR)
    assert world.live_texts == ["Spelt"]


@pytest.mark.parametrize("verb", ["pause", "end"])
def test_a_top_up_that_read_the_series_before_a_change_stores_nothing(world, monkeypatch, verb):
    series, save = Started(world), enqueue.save_with

    def overtaken(*arguments):
        monkeypatch.setattr(enqueue, "save_with", save)
        series.act(verb)
        return save(*arguments)

    world.skip(HOUR - 100)
    monkeypatch.setattr(enqueue, "save_with", overtaken)
    topping_up.top_up(series.id)
    world.run(300)
    assert (series.statuses(), world.live_texts) == (["cancelled"] * 3, [])


def test_a_prepared_post_goes_out_with_the_edit(world):
    series = Started(world, start=wall(world, 60))
    world.run(50)
    series.edit(text="Spelt")
    world.run(20)
    assert world.live_texts == ["Spelt"]


def test_it_can_start_from_a_published_post(world, post_in):
    post_id = post_in("published", "Evergreen", replies=["More"])
    series = Started(world, text="", from_post=post_id, rotation=[{"from_post": post_id}, "New"])
    assert [len(post["replies"]) for post in series.posts()] == [1, 1, 0]
    assert series.get()["text"] == series.get()["rotation"][0]["text"] == "Evergreen"


def test_a_repeated_key_gives_the_same_series_even_after_its_dates(world):
    def send(**fields):
        sent = body(rule="FREQ=DAILY;COUNT=1", **fields)
        return world.api.post("/v1/series", json=sent, headers={"Idempotency-Key": "k"})

    first = world.ok(send())["id"]
    world.skip(2 * DAY)
    assert world.ok(send())["id"] == first
    assert send(text="Other").status_code == 409


def test_a_dry_run_and_a_stale_revision_change_nothing(world):
    world.ok(world.api.post("/v1/series?dry_run=true", json=body()))
    assert world.ok(world.api.get("/v1/series"))["items"] == []
    series = Started(world)
    trial = world.api.patch(f"{series.path}?dry_run=true", json={"start": "2027-03-01T15:00"})
    assert world.ok(trial)["next"][:2] == ["2027-03-01T15:00:00Z", "2027-03-02T15:00:00Z"]
    stale = world.api.patch(series.path, json={"text": "New"}, headers={"If-Match": '"7"'})
    assert stale.status_code == 412
    assert series.waiting()[0] == "01T13:00 Rye"


@pytest.mark.parametrize(
    ("fields", "field"),
    [
        ({"start": "2027-03-01T13:00:00Z"}, "start"),
        ({"start": "soon"}, "start"),
        ({"start": "9999-01-01T00:00"}, "start"),
        ({"timezone": "Mars/Olympus"}, "timezone"),
        ({"timezone": None}, "timezone"),
        ({"text": ""}, "text"),
        ({"rotation": ["Fine", "x" * 501]}, "rotation[1].text"),
        ({"from_post": "NONE"}, "from_post"),
        ({"scheduled_at": "2027-03-01T13:00:00Z"}, "scheduled_at"),
        ({"account": "nobody"}, "account"),
    ],
)
def test_bad_input_names_its_field(world, fields, field):
    refused = world.api.post("/v1/series", json=body(**fields))
    assert (refused.status_code, refused.json()["errors"][0]["field"]) == (422, field)


def test_an_authors_series_needs_approval_and_is_then_out_of_their_hands(world):
    author = world.client("author")
    assert author.post("/v1/series", json=body()).status_code == 403
    series = Started(world, author, draft=True)
    assert series.edit(text="Spelt")["actions"] == ["edit", "end"]
    assert author.post(f"{series.path}/approve").status_code == 403
    to_next_date(world, HOUR)
    assert series.posts() == []
    world.ok(world.api.post(f"{series.path}/approve"))
    assert series.waiting()[0] == "02T13:00 Spelt"
    assert author.patch(series.path, json={"text": "Mine"}).status_code == 403
    for verb in ("pause", "resume", "end"):
        assert author.post(f"{series.path}/{verb}").status_code == 403


def test_an_ended_series_stays_ended(world):
    series = Started(world)
    series.act("end")
    assert world.api.post(f"{series.path}/resume").status_code == 409
    assert world.api.patch(series.path, json={"text": "New"}).status_code == 409
    assert series.act("end")["next"] == []
