"""Series and the rest of duepost: uploads, notices, bulk retries, slots and erasure."""

from duepost.store import table, upload_records
from tests.console.visitor import Visitor
from tests.media.steps import upload
from tests.series.steps import DAY, Started, body, wall


def has_file(media):
    return bool(upload_records.uploads.find(media[0]["url"].removeprefix("upload:")))


def test_its_uploads_are_kept_while_it_runs_and_go_after_its_end(world):
    media = upload(world)
    series = Started(world, rule="FREQ=YEARLY", rotation=["B", "C", "D", {"media": media}])
    world.skip(100 * DAY)
    world.stack.fire("Keeper")
    assert has_file(media)
    series.act("end")
    world.skip(31 * DAY)
    world.stack.fire("Keeper")
    assert not has_file(media)


def test_a_series_that_cannot_make_its_post_says_so_once_and_recovers(world, inbox):
    media = upload(world)
    series = Started(world, start=wall(world, 400), rotation=["B", "C", {"media": media}])
    upload_records.uploads.discard(media[0]["url"].removeprefix("upload:"))
    world.run(900)
    assert series.get()["status"] == "stuck"
    [email] = inbox.emails
    assert "a series for @bakery is stuck" in email.subject
    assert f"duepost series edit {series.id}" in email.body
    assert "One of its files is gone" in Visitor(world).sign_in().open("/").text
    assert series.id in world.api.get("/v1/doctor").text
    assert series.edit(rotation=None)["status"] == "active"
    assert len(series.waiting()) == 3


def test_a_draft_series_is_announced_and_only_its_author_changes_it(world, inbox):
    series = Started(world, world.client("author"), draft=True)
    series.edit(text="Spelt")
    assert world.client("author").patch(series.path, json={"text": "Mine"}).status_code == 403
    world.run(300)
    [email] = inbox.emails
    assert f"duepost series approve {series.id}" in email.body


def test_pausing_and_editing_send_no_notice(world, inbox):
    series = Started(world)
    series.edit(start="2027-03-01T15:00")
    series.act("pause")
    world.run(300)
    assert inbox.emails == []


def test_after_a_dead_token_a_bulk_retry_sends_only_the_latest_date(world):
    rule = "FREQ=MINUTELY;INTERVAL=3;COUNT=3"
    series = Started(world, start=wall(world, 60), rule=rule, rotation=["Spelt", "Oat"])
    world.fail("create", "code_190", times=None)
    world.run(500)
    assert series.statuses() == ["failed"] * 3
    world.fake.clear_faults()
    world.ok(world.api.post("/v1/accounts", json={"access_token": world.bakery.token}))
    world.ok(world.api.post("/v1/accounts/bakery/retry"))
    world.ok(world.api.post("/v1/retries", json={"failed": True}))
    world.run(200)
    assert world.live_texts == ["Oat"]


def test_a_bulk_retry_leaves_out_the_failed_post_of_an_ended_series(world):
    world.fail("create", "code_100")
    series = Started(world, start=wall(world, 0))
    world.run(10)
    series.act("end")
    done = world.ok(world.api.post("/v1/retries", json={"failed": True}))
    assert (len(done["errors"]), done["items"]) == (1, [])


def test_a_cancel_or_a_retry_during_a_pause_holds(world):
    series = Started(world)
    series.act("pause")
    world.skip(1)
    first, second, _ = series.posts()
    world.ok(world.act(first["id"], "cancel"))
    world.ok(world.act(second["id"], "retry"))
    world.run(10)
    series.act("resume")
    assert world.live_texts == ["Rye"]
    assert series.waiting() == ["03T13:00 Rye", "04T13:00 Rye", "05T13:00 Rye"]


def test_three_posts_stay_ahead_when_some_are_cancelled_alone_or_in_bulk(world):
    series = Started(world)
    world.ok(world.act(series.posts()[0]["id"], "cancel"))
    chosen = [{"id": it["id"], "revision": it["revision"]} for it in series.posts("pending")]
    change = {"change": {"action": "cancel"}, "idempotency_key": "k", "posts": chosen}
    world.ok(world.api.post("/v1/changes", json=change))
    assert series.waiting() == ["05T13:00 Rye", "06T13:00 Rye", "07T13:00 Rye"]


def test_the_next_free_slot_is_none_of_a_series_dates(world):
    slots = {"timezone": "UTC", "slots": ["daily 13:00"]}
    world.ok(world.api.patch("/v1/accounts/bakery/slots", json=slots))
    Started(world, rule="FREQ=DAILY;COUNT=6")
    assert world.get(world.add(next_slot=True))["scheduled_at"] == "2027-03-07T13:00:00Z"


def test_erasing_an_account_erases_its_series_and_their_files(world):
    media = upload(world)
    world.ok(world.api.post("/v1/series", json=body(text="Secret", media=media, draft=True)))
    Started(world, text="Secret")
    world.ok(world.api.delete("/v1/accounts/bakery"))
    world.run(120)
    erase = f"/v1/accounts/{world.bakery.id}/erase"
    world.ok(world.api.post(erase, json={"username": "bakery"}))
    for _ in range(2):
        world.skip(3600)
        world.stack.fire("Keeper")
    assert [item.pk for item in table.scan() if "Secret" in item.body] == []
    assert not has_file(media)
