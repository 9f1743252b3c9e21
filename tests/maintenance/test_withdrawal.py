import io
from datetime import timedelta

import pytest
from PIL import Image

from duepost import aws, settings
from duepost.maintenance import withdrawal
from duepost.model.content import UPLOAD_SCHEME
from duepost.store import accounts, deletions
from tests.accounts.steps import (
    DAY,
    HOUR,
    keep,
    paste,
    set_app,
    shown,
    signed,
    stored,
    stranger,
    table_text,
)
from tests.notices.inbox import Inbox

CALLBACKS = pytest.mark.parametrize("path", ["deauthorize", "deletion"])


@pytest.fixture
def world(world):
    set_app(world)
    return world


def upload(world):
    Image.new("RGB", (400, 400)).save(picture := io.BytesIO(), "PNG")
    file = {"name": "loaf.png", "size": picture.tell(), "content_type": "image/png"}
    reference = world.ok(world.api.post("/v1/uploads", json=file))["reference"]
    aws.client("s3").put_object(
        Bucket=settings.get().media_bucket,
        Key=reference.removeprefix(UPLOAD_SCHEME),
        Body=picture.getvalue(),
        ContentType="image/png",
    )
    return reference


def finish_deletion(world):
    world.stack.drain("Publisher")
    keep(world, after=HOUR)
    keep(world, after=HOUR)


@CALLBACKS
def test_a_callback_without_the_apps_signature_changes_nothing(world, path):
    before = table_text()
    assert signed(world, path, world.bakery, secret="another").status_code == 403
    for text in ("", ".", "a.b.c", "é.é"):
        reply = stranger(world).post(f"/meta/{path}", data={"signed_request": text})
        assert reply.json()["status"] == 403
    too_long = {"signed_request": "x" * 20_000}
    assert stranger(world).post(f"/meta/{path}", data=too_long).status_code == 413
    assert table_text() == before


@CALLBACKS
def test_without_an_app_no_callback_is_believed(world, path):
    world.ok(world.api.delete("/v1/app"))
    assert signed(world, path, world.bakery).status_code == 403


@CALLBACKS
def test_a_callback_for_an_unknown_user_succeeds(world, path):
    florist = world.fake.add_account("florist")
    assert signed(world, path, florist).status_code == 200
    assert florist.id not in table_text()


def test_a_deauthorize_erases_the_token_and_loses_no_post(world):
    soon, later = world.add("Soon", due_in=30), world.add("Later", due_in=DAY)
    world.ok(signed(world, "deauthorize", world.bakery))
    assert stored(world.bakery).sealed_token is None and stored(world.bakery).token_dead
    world.run(60)
    assert "took the app's access away" in world.get(soon)["error"]
    assert world.get(later)["at_risk"] and world.live_texts == []
    assert world.ok(paste(world, world.fake.issue_token(world.bakery)))["stranded"] == [soon]


def test_a_deauthorize_from_before_a_reconnection_is_ignored(world):
    form = {"signed_request": world.fake.signed_request(world.bakery)}
    world.skip(60)
    world.ok(paste(world, world.fake.issue_token(world.bakery)))
    world.ok(stranger(world).post("/meta/deauthorize", data=form))
    assert shown(world)["trouble"] is None


def test_a_deletion_leaves_nothing_of_the_user_and_all_of_the_others(world):
    world.connect("florist")
    kept = world.add("Tulips", account="florist", due_in=DAY)
    world.add("Rye, published")
    world.run(1)
    world.add("Rye, scheduled", due_in=30)
    world.add("Rye, drafted", draft=True)
    schedule = {"timezone": "Europe/Paris", "slots": ["mon 09:00"]}
    world.ok(world.api.patch("/v1/accounts/bakery/slots", json=schedule))
    world.add("Rye, in a slot", next_slot=True)

    reply = world.ok(signed(world, "deletion", world.bakery))
    assert stored(world.bakery).sealed_token is None
    assert reply["url"] == f"https://duepost.test/meta/deletion/{reply['confirmation_code']}"
    assert "is being deleted" in stranger(world).get(reply["url"]).text
    assert paste(world, world.bakery.token).status_code == 409

    world.run(90)
    finish_deletion(world)
    assert "Your data is deleted" in stranger(world).get(reply["url"]).text
    assert [word for word in ("Rye", "bakery", world.bakery.id) if word in table_text()] == []
    assert (world.get(kept)["state"], world.live_texts) == ("pending", ["Rye, published"])


def test_a_deletion_takes_uploads_along_unless_another_account_uses_them(world):
    world.connect("florist")
    own, shared = upload(world), upload(world)
    world.add(media=[{"url": own}, {"url": shared}], due_in=DAY)
    world.add(account="florist", media=[{"url": shared}], due_in=DAY)
    world.ok(signed(world, "deletion", world.bakery))
    finish_deletion(world)
    files = aws.client("s3").list_objects_v2(Bucket=settings.get().media_bucket)["Contents"]
    assert [UPLOAD_SCHEME + file["Key"] for file in files] == [shared]


def test_the_owner_is_told_once_of_a_deauthorize_and_once_of_the_deletion_after_it(world):
    world.add(due_in=DAY)
    for path in ("deauthorize", "deauthorize", "deletion", "deletion"):
        world.ok(signed(world, path, world.bakery))
        world.run(90)
    finish_deletion(world)
    world.run(90)
    withdrawn, deleted = Inbox(world).emails
    assert "@bakery" in withdrawn.body and "access away" in withdrawn.body
    assert "@bakery" in deleted.body and "will not go out" in deleted.body


def test_a_deletion_reaches_the_history_of_an_account_that_was_removed_before(world):
    world.add("Rye", due_in=DAY)
    world.ok(world.api.delete("/v1/accounts/bakery"))
    world.run(1)
    world.ok(signed(world, "deletion", world.bakery))
    finish_deletion(world)
    assert "Rye" not in table_text()


def test_a_deletion_ends_although_a_post_was_in_doubt(world):
    world.fail("publish", "timeout")
    world.add("Rye")
    world.run(100)
    world.ok(signed(world, "deletion", world.bakery))
    world.run(HOUR / 3)
    finish_deletion(world)
    assert "Rye" not in table_text()


def test_a_repeated_deletion_spares_the_account_that_was_connected_afterwards(world):
    form = {"signed_request": world.fake.signed_request(world.bakery)}
    first = world.ok(stranger(world).post("/meta/deletion", data=form))
    finish_deletion(world)
    world.ok(paste(world, world.bakery.token))
    assert world.ok(stranger(world).post("/meta/deletion", data=form)) == first
    finish_deletion(world)
    assert shown(world)["state"] == "connected"


def test_a_second_deletion_that_lags_spares_the_account_connected_after_the_first(world):
    codes = []
    for _ in range(2):
        codes.append(world.ok(signed(world, "deletion", world.bakery))["confirmation_code"])
        world.run(90)
    withdrawal.carry_out(withdrawal.progress(codes[0]), world.now + timedelta(minutes=1))
    world.ok(paste(world, world.bakery.token))
    finish_deletion(world)
    assert shown(world)["state"] == "connected"
    assert withdrawal.progress(codes[1]).finished_at


def test_an_unknown_confirmation_code_is_not_found(world):
    assert stranger(world).get("/meta/deletion/UNKNOWN").status_code == 404


def test_two_deletions_of_one_account_do_not_fail_each_other(world, monkeypatch):
    world.ok(signed(world, "deletion", world.bakery))
    world.run(90)
    [deletion], account = deletions.unfinished(), accounts.repo.get(world.bakery.id)
    finish_deletion(world)
    with monkeypatch.context() as overtaken:
        found = iter([account])
        overtaken.setattr(accounts.repo, "find", lambda id: next(found, None))
        withdrawal.carry_out(deletion, world.now + timedelta(seconds=60))
    assert accounts.repo.find(account.id) is None
