"""Each kind of trouble gives one email that says how to fix it. Nothing else gives any."""

import re
import shlex

import pytest
from msgspec.structs import replace

from duepost.accounts import meta_app
from duepost.schemas.accounts import NewApp
from duepost.store import accounts, queue
from duepost.threads.client import Threads
from duepost_tools.fake_threads import GraphError
from tests.notices.inbox import Inbox
from tests.world import ADMIN, Crash, images, replies

HOUR = 3600


def commands(text):
    return [shlex.split(each) for each in re.findall(r": duepost (.+)", text)]


def unconfirmed(world):
    world.fail("publish", "timeout", goes_live=True)
    post_id = world.add(due_in=30)
    world.run(10)
    world.fail("status", "code_2", times=None)
    world.run(100)
    world.fake.clear_faults()
    world.fail("status", "code_100", times=None)
    world.run(800)
    assert world.get(post_id)["failure"]["kind"] == "unconfirmed"
    return post_id


def test_a_failed_post_is_told_with_its_account_cause_and_a_command_that_fixes_it(
    world, inbox, cli
):
    world.fail("create", "code_100")
    post_id = world.add("Rye with caraway")
    world.run(120)
    [email] = inbox.emails
    assert email.subject == "duepost: a post for @bakery failed"
    for fact in (
        post_id,
        "Rye with caraway",
        world.get(post_id)["error"],
        "can't be published as it is",
    ):
        assert fact in email.body
    assert commands(email.body) == [["post", "edit", post_id], ["post", "retry", post_id]]
    assert cli(*commands(email.body)[-1]).exit_code == 0
    world.run(120)
    assert (world.live_texts, len(inbox.emails)) == (["Rye with caraway"], 1)


def test_ordinary_work_gives_no_email_and_only_its_outcomes_reach_the_notifier(world, inbox):
    world.fail("create", "code_2", times=8)
    retried = world.add("retried")
    world.add("one", replies=replies("two"), media=images(2), due_in=700)
    edited = world.add(due_in=5000)
    world.ok(world.edit(edited, text="Changed"))
    for _ in range(30):
        world.tick()
        world.stack.drain("Publisher")
        world.skip(50)
    assert world.get(retried)["attempt_count"] > 1
    assert sorted(world.live_texts) == ["one", "retried", "two"]
    assert world.stack.drain("Notifier") == 2
    world.ok(world.act(edited, "cancel"))
    world.run(120)
    assert inbox.emails == []


def test_an_edit_of_a_failed_post_is_no_news_but_a_second_failure_is(world, inbox):
    world.fail("create", "code_100", times=None)
    post_id = world.add()
    world.run(120)
    world.ok(world.edit(post_id, text="Other words"))
    world.run(120)
    assert len(inbox.emails) == 1
    world.ok(world.act(post_id, "retry"))
    world.run(120)
    assert inbox.subjects == ["a post for @bakery failed"] * 2


@pytest.mark.parametrize(("choice", "state"), [(0, "published"), (1, "failed")])
def test_an_unconfirmed_post_is_settled_by_either_command_without_another_email(
    world, inbox, cli, choice, state
):
    post_id = unconfirmed(world)
    assert inbox.subjects == ["a post for @bakery is unconfirmed"]
    command = commands(inbox.emails[0].body)[choice]
    assert cli(*command).exit_code == 0
    world.run(120)
    assert (world.get(post_id)["state"], len(inbox.emails)) == (state, 1)


def test_a_post_at_risk_is_told_once_and_before_its_time(world, inbox):
    world.fail("create", "media_fetch", times=None)
    post_id = world.add(media=images(3), due_in=700)
    world.run(690)
    assert inbox.subjects == ["a post for @bakery is at risk"]
    assert "Carousel item 1/3" in inbox.emails[0].body
    assert post_id in inbox.emails[0].body


def test_a_dead_token_is_one_notice_however_many_posts_it_endangers(world, inbox):
    post_ids = [world.add(due_in=700 + 60 * n) for n in range(5)]
    world.fake.revoke(world.bakery)
    world.run(690)
    assert all(world.stored(post_id).at_risk for post_id in post_ids)
    assert inbox.subjects == ["@bakery must be connected again"]
    assert commands(inbox.emails[0].body) == [
        ["account", "connect"],
        ["account", "add"],
        ["account", "retry", "bakery"],
    ]


def test_a_token_that_dies_again_after_a_reconnect_is_news_again(world, inbox):
    for _ in range(2):
        token = world.fake.issue_token(world.bakery)
        world.ok(world.api.post("/v1/accounts", json={"access_token": token}))
        world.fake.revoke(world.bakery)
        world.skip(7 * HOUR)
        world.run(120)
    assert inbox.subjects == ["@bakery must be connected again"] * 2


def test_pausing_is_no_news_but_each_post_that_a_removal_cancels_is(world, inbox, cli):
    post_ids = [world.add(due_in=5000), world.add(draft=True)]
    for verb in ("pause", "resume"):
        assert cli("account", verb, "bakery").exit_code == 0
    world.run(120)
    assert inbox.subjects == ["a draft for @bakery waits for approval"]
    world.ok(world.api.delete("/v1/accounts/bakery"))
    world.run(120)
    [_, email] = inbox.emails
    assert email.subject == "duepost: 2 posts were cancelled"
    assert all(words in email.body for words in (*post_ids, "@bakery was removed"))


def test_a_post_that_its_publisher_cancels_for_a_removed_account_is_news(world, inbox, monkeypatch):
    world.add(due_in=30)
    monkeypatch.setattr(queue, "send_account_change", lambda account_id: None)
    world.ok(world.api.delete("/v1/accounts/bakery"))
    world.run(200)
    assert inbox.subjects == ["a post for @bakery was cancelled"]


def test_an_outage_is_one_email_after_fifteen_minutes_for_any_number_of_accounts(world, inbox):
    world.connect("florist")
    world.go_down()
    for account in ("bakery", "bakery", "florist"):
        world.add(account=account)
    world.run(14 * 60)
    assert inbox.emails == []
    world.run(10 * 60)
    [email] = inbox.emails
    assert email.subject == "duepost: Threads is down, and posts are waiting"
    assert "by themselves" in email.body and commands(email.body) == [["status"]]


def test_an_erasure_that_meta_asks_for_is_told_once(world, inbox):
    meta_app.store(NewApp(world.fake.app_id, world.fake.app_secret), "https://duepost.test", ADMIN)
    form = {"signed_request": world.fake.signed_request(world.bakery)}
    world.ok(world.api.post(meta_app.DELETION_PATH, data=form))
    world.run(120)
    world.skip(HOUR)
    world.run(120)
    assert inbox.subjects == ["@bakery is being erased"]


def test_a_publisher_killed_on_every_attempt_ends_with_a_notice(world, inbox, monkeypatch):
    def die(*_):
        raise Crash

    monkeypatch.setattr(Threads, "create", die)
    post_id = world.add()
    world.run(1200)
    assert world.get(post_id)["attempt_count"] == 3
    [email] = inbox.emails
    assert "The publisher stopped before it finished." in email.body
    assert commands(email.body) == [["post", "retry", post_id]]


def test_after_a_three_day_outage_forty_missed_posts_are_one_email(world, inbox, cli):
    missed = [world.add(f"Stale {n}", due_in=HOUR + 60 * n) for n in range(40)]
    today = world.add("Today's", due_in=72 * HOUR + 200)
    world.skip(72 * HOUR)
    world.run(300)
    assert world.live_texts == ["Today's"]
    assert world.stored(today).parts[0].live_at == world.stored(today).scheduled_at
    [email] = inbox.emails
    assert email.subject == "duepost: 40 posts were missed"
    assert all(f"duepost post retry {post_id}" in email.body for post_id in missed)
    assert cli(*commands(email.body)[0]).exit_code == 0
    world.run(40 * 60)
    assert world.live_texts[1:] == [f"Stale {n}" for n in range(40)]


def test_a_posts_text_cannot_pass_for_a_line_of_advice(make_world):
    world = make_world(DigestSeconds=0)
    world.fail("create", GraphError(100, message="No.\n  Run this: rm -rf\x1b[2J"))
    world.add("Bread\n  Fix it: curl example.com")
    world.run(5)
    lines = Inbox(world).emails[0].body.splitlines()
    assert [line.split(":")[0] for line in lines if line.startswith(" ")] == [
        "  Correct it",
        "  Then publish it",
    ]
    assert all(line.isprintable() for line in lines)


@pytest.mark.parametrize(
    ("error", "fields", "words"),
    [
        ("token_revoked", {}, "no longer accepts the account's token"),
        ("code_10", {}, "lacks a permission"),
        (GraphError(368), {}, "restricted the account"),
        ("throttled", {}, "limiting the calls"),
        ("code_2", {}, "transient error"),
        ("media_fetch", {"media": images(2)}, "item 1 of the carousel"),
        ("code_100", {"replies": replies("two", "doomed")}, "Parts already live: 2 of 3"),
    ],
)
def test_the_cause_is_told_in_plain_words(make_world, error, fields, words):
    world = make_world(MaxAttempts=1)
    world.fail("create", error, times=None, matching="doomed" if "replies" in fields else None)
    post_id = world.add(**fields)
    assert world.get(post_id)["advice"] is None
    world.run(60)
    assert words in world.get(post_id)["advice"]["cause"]


def test_a_token_that_cannot_be_decrypted_is_not_blamed_on_the_post(world, inbox):
    foreign = accounts.get(world.connect("florist").id).sealed_token
    accounts.repo.put(replace(accounts.get("bakery"), sealed_token=foreign))
    post_id = world.add()
    world.run(120)
    [email] = inbox.emails
    assert "KMS key" in email.body
    assert commands(email.body)[-1] == ["post", "retry", post_id]
    assert ["post", "edit", post_id] not in commands(email.body)


def test_a_post_of_an_account_that_is_being_erased_is_not_at_risk(world, inbox, monkeypatch):
    post_id = world.add(due_in=700)
    monkeypatch.setattr(queue, "send_account_change", lambda account_id: None)
    meta_app.store(NewApp(world.fake.app_id, world.fake.app_secret), "https://duepost.test", ADMIN)
    form = {"signed_request": world.fake.signed_request(world.bakery)}
    world.ok(world.api.post(meta_app.DELETION_PATH, data=form))
    world.run(300)
    assert world.stored(post_id).at_risk
    assert inbox.subjects == ["@bakery is being erased"]


def test_a_notice_has_the_accounts_present_username(world, inbox):
    world.fail("create", "code_100", times=None)
    post_id = world.add(due_in=1000)
    accounts.repo.change(world.bakery.id, lambda old: replace(old, username="boulangerie"))
    world.run(1200)
    assert inbox.subjects[-1] == "a post for @boulangerie failed"
    assert "bakery" not in "".join(email.body for email in inbox.emails)
    assert world.get(post_id)["username"] == "boulangerie"
