"""Faults that were once in the publisher, each in its shortest form."""

from datetime import timedelta

from msgspec.structs import replace
from pynamodb.exceptions import QueryError

from duepost.publishing import lookup
from duepost.publishing.pacing import Suspended
from duepost.store import accounts, posts
from duepost_tools.fake_threads import STANDARD, Profile
from tests.world import replies


def test_a_post_retried_for_another_day_is_prepared_again_and_is_on_time(make_world):
    world = make_world(STANDARD)
    post_id = world.add(media=[{"url": "https://cdn.example.com/oven.mp4"}], due_in=120)
    world.run(90)
    assert world.stored(post_id).part.is_ready
    world.ok(world.act(post_id, "cancel"))
    due = world.at(2 * 86400)
    world.ok(world.act(post_id, "retry", scheduled_at=due))
    world.skip(2 * 86400 - 700)
    world.run(800)
    assert 0 <= world.lateness(post_id) < 0.01


def test_a_live_post_is_published_even_if_the_table_fails_the_search_for_its_id(world, monkeypatch):
    def unavailable(**filters):
        raise QueryError("The index is being throttled.")

    world.disable_schedule("Keeper")
    monkeypatch.setattr(posts, "page", unavailable)
    world.fail("publish", "code_2", goes_live=True)
    post_id = world.add()
    world.run(15)
    assert (world.get(post_id)["state"], len(world.fake.live)) == ("published", 1)


def test_a_post_seen_to_be_live_is_published_even_if_the_token_goes_before_its_id_is_found(
    world, monkeypatch
):
    def out_of_time(threads, post):
        raise Suspended("handover", world.now + timedelta(seconds=30))

    monkeypatch.setattr(lookup, "threads_id", out_of_time)
    world.fail("publish", "code_2", goes_live=True)
    post_id = world.add()
    world.run(5)
    assert world.get(post_id)["state"] == "pending"
    accounts.repo.change(world.bakery.id, lambda account: replace(account, sealed_token=None))
    world.run(60)
    assert (world.get(post_id)["state"], len(world.fake.live)) == ("published", 1)


def test_the_id_of_a_twin_that_is_to_be_republished_later_is_not_taken(world):
    twin = world.add()
    world.run(0.5)
    world.ok(world.act(twin, "retry", republish=True, scheduled_at=world.at(3600)))
    world.fake.profile = Profile(list_lag=30)
    world.fail("publish", "code_2", goes_live=True)
    world.add(replies=replies("And butter"))
    world.run(60)
    _, root, reply = world.fake.live
    assert reply.parent_id == root.id
