"""The tick: what it sends, when, and how often."""

import json

import pytest
from botocore.exceptions import EndpointConnectionError

from duepost.publishing import dispatch
from duepost.store import due, queue


@pytest.fixture
def plain(make_world):
    return make_world(PrepareAheadSeconds=0)


def queued(world):
    return [json.loads(message.body)["id"] for message in world.queued]


def test_an_idle_tick_makes_one_query_for_each_shard_and_one_for_series(world):
    world.add(due_in=86_400)
    with world.aws_calls() as calls:
        assert world.tick() == 0
    assert calls == ["Query"] * (due.SHARDS + 1)


def test_rows_are_sent_oldest_first_and_once(plain):
    ids = {offset: plain.add(due_in=offset) for offset in (1090, 1010, 1050, 1030, 1070)}
    plain.add(due_in=5000)
    plain.skip(1000)
    assert (plain.tick(), plain.tick()) == (5, 0)
    assert queued(plain) == [ids[offset] for offset in sorted(ids)]


def test_a_message_is_delayed_to_arrive_just_before_its_time(plain):
    plain.add(due_in=1100.5)
    plain.skip(1000)
    plain.tick()
    ahead = plain.now.timestamp() + 100.5 - plain.stack.next_delivery_at("Publisher")
    assert 6 <= ahead <= 7


def test_an_untouched_row_is_sent_again_only_minutes_after_it_should_have_arrived(plain):
    plain.add(due_in=1000)
    plain.skip(1000)
    sent = []
    for _ in range(5):
        sent.append(plain.tick())
        plain.skip(60)
    assert sent == [1, 0, 0, 1, 0]


def test_a_backlog_doesnt_multiply_while_the_queue_is_working_through_it(plain):
    count = dispatch.BUSY_AT + 10
    for number in range(count):
        plain.add(f"Post {number}", due_in=1000)
    for _ in range(4):
        plain.skip(1000)
        plain.tick()
    assert len(queued(plain)) == count
    plain.run(count * 62)
    assert len(set(plain.live_texts)) == len(plain.fake.live) == count


def test_an_entry_that_the_queue_refuses_is_sent_by_the_next_tick(plain, monkeypatch):
    first, second = plain.add(due_in=1000), plain.add(due_in=1001)
    plain.skip(1000)
    send_batch = queue.send_batch
    with monkeypatch.context() as patch:
        patch.setattr(queue, "send_batch", lambda messages: [False, *send_batch(messages[1:])])
        assert plain.tick() == 1
    assert plain.tick() == 1
    assert queued(plain) == [second, first]


def test_the_api_queues_a_near_post_and_the_tick_doesnt_repeat_it(plain):
    near = plain.add(due_in=30)
    plain.add(due_in=3000)
    assert plain.tick() == 0
    assert queued(plain) == [near]


def test_if_the_apis_send_fails_the_next_tick_finds_the_post(plain, monkeypatch):
    def unreachable(delayed):
        raise EndpointConnectionError(endpoint_url="https://sqs")

    with monkeypatch.context() as patch:
        patch.setattr(queue, "send", unreachable)
        post_id = plain.add()
    assert plain.tick() == 1
    assert queued(plain) == [post_id]


def test_a_paused_stack_publishes_nothing(make_world):
    world = make_world(Paused="true")
    post_id = world.add()
    queue.send(queue.DelayedMessage(queue.Message(post_id), "any", world.now))
    world.run(600)
    assert (world.get(post_id)["state"], world.calls("create")) == ("pending", [])
