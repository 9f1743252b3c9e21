"""After an outage or a pause, only the latest date goes out, and the others show as missed."""

import pytest

from tests.maintenance import backups
from tests.series.steps import DAY, HOUR, Started, wall

TEXTS = [f"Date {n}" for n in range(1, 41)]


def numbered(world, every):
    rule = f"FREQ=SECONDLY;INTERVAL={every};COUNT=40"
    return Started(world, start=wall(world, every), rule=rule, text=TEXTS[0], rotation=TEXTS[1:])


def outage(world, series, seconds):
    world.go_down()
    world.run(seconds)
    world.fake.clear_faults()


def paused_account(world, series, seconds):
    world.ok(world.api.post("/v1/accounts/bakery/pause"))
    world.run(seconds)
    world.ok(world.api.post("/v1/accounts/bakery/resume"))


def paused_stack(world, series, seconds):
    with backups.paused():
        world.run(seconds)


def silence(world, series, seconds):
    world.skip(seconds)


def paused_series(world, series, seconds):
    series.act("pause")
    world.run(seconds)
    series.act("resume")


@pytest.mark.parametrize("hold", [outage, paused_account, paused_stack, silence, paused_series])
def test_only_the_latest_date_goes_out(world, hold):
    series = numbered(world, 400)
    hold(world, series, 5 * 400 + 100)
    world.run(200)
    assert world.live_texts == ["Date 5"]
    if hold is paused_series:
        assert series.statuses()[:4] == ["cancelled"] * 3 + ["published"]
        assert series.get()["history"][-2]["event"] == "skipped"
    else:
        assert series.statuses()[:5] == ["missed"] * 4 + ["published"]
        assert "next date" in series.posts()[0]["error"]
    world.run(110)
    assert world.live_texts == ["Date 5", "Date 6"]


@pytest.mark.parametrize("hold", [paused_account, silence, paused_series])
def test_it_holds_for_dates_seconds_apart(world, hold):
    hold(world, numbered(world, 15), 50)
    world.run(15)
    assert world.live_texts[:2] == ["Date 3", "Date 4"]


def test_after_a_long_silence_the_series_says_what_it_skipped(world):
    series = Started(world, rule="FREQ=HOURLY")
    world.skip(10 * DAY + 600)
    world.run(200)
    assert world.live_texts == ["Rye"]
    assert series.statuses().count("missed") == 22
    assert series.get()["history"][-1]["detail"].startswith("217 up to 2027-03-10 16:00")


def test_a_resume_sends_no_date_that_is_past_the_lateness_limit(world):
    series = Started(world, rule="FREQ=WEEKLY")
    series.act("pause")
    world.skip(3 * DAY)
    series.act("resume")
    world.run(120)
    assert (world.live_texts, series.waiting()[0]) == ([], "08T13:00 Rye")


def test_a_bundle_that_has_begun_is_not_cut_short(world):
    rule = "FREQ=MINUTELY;COUNT=2"
    fields = {"replies": ["More"], "on_break": "resume", "rotation": ["Second"]}
    series = Started(world, start=wall(world, 30), rule=rule, **fields)
    world.fail("create", "code_2", matching="More", times=None)
    world.run(200)
    series.act("end")
    world.fake.clear_faults()
    world.run(700)
    assert world.live_texts == ["Rye", "Second", "More"]


@pytest.mark.parametrize("goes_live", [True, False])
def test_a_date_in_doubt_is_settled_after_the_end_but_not_sent_again(world, goes_live):
    series = Started(world, start=wall(world, 30))
    world.fail("publish", "timeout", goes_live=goes_live)
    world.fail("status", "code_2", skip=2, times=None)
    world.run(100)
    assert world.stored(series.posts()[0]["id"]).doubt
    series.act("end")
    world.fake.clear_faults()
    world.run(1500)
    assert world.live_texts == ["Rye"] * goes_live
    assert series.statuses()[0] == ("published" if goes_live else "missed")


def test_a_person_can_still_send_a_missed_date(world):
    series = numbered(world, 400)
    silence(world, series, 900)
    world.run(100)
    world.ok(world.act(series.posts()[0]["id"], "retry"))
    world.run(5)
    assert world.live_texts == ["Date 2", "Date 1"]


def test_removing_the_account_ends_its_series(world):
    series = Started(world)
    world.ok(world.api.delete("/v1/accounts/bakery"))
    world.run(120)
    world.ok(world.api.post("/v1/accounts", json={"access_token": world.bakery.token}))
    world.skip(HOUR)
    world.run(120)
    assert (series.get()["state"], series.statuses()) == ("ended", ["cancelled"] * 3)


def test_a_restored_series_repeats_no_date_that_went_out_after_the_backup(world):
    series = numbered(world, 400)
    taken_at = backups.back_up(world)
    world.run(5 * 400 + 50)
    backups.lose("post", "series")
    assert len(backups.restore(taken_at).held) == 3
    world.run(400)
    assert world.live_texts == TEXTS[:6]
    assert "backup" in series.get()["history"][-1]["detail"]
