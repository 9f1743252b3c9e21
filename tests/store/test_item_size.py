"""What is stored fits its item."""

import msgspec
from msgspec.structs import replace

from duepost.model import actions, differences, request_keys, validation
from duepost.model.actor import Actor
from duepost.model.content import OPTIONS
from duepost.model.failure import FailedChild, Failure
from duepost.model.history import MAX_HISTORY
from duepost.model.post import Container, Copy, Doubt, LivePart
from duepost.model.requests import MAX_LABEL_LENGTH, MAX_LABELS, MAX_PARTS
from duepost.model.review import Difference
from duepost.store import posts, table, word_index


def test_the_largest_post_fits_its_item_with_the_most_progress_and_history(world):
    item = {"url": "https://cdn.example.com/a.jpg?Expires=1", "alt_text": "é" * 110}
    parts = [{"media": [item] * 20}] * 25
    post = world.stored(world.add("", due_in=9000, **parts[0], replies=parts[1:]))
    assert len(msgspec.json.encode(post.contents)) > 0.98 * validation.MAX_CONTENT_BYTES

    threads_id, url = "1" * 30, "🍞" * 2048
    container = Container(id=threads_id, created_at=world.now, finished_at=world.now)
    child = FailedChild(20, 20, url, (threads_id,) * 19)
    failure = Failure(kind="transient", message=url + "🍞" * 600, child=child)
    progress = {"children": (container,) * 20, "container": container, "permalink": "x" * 500}
    progress["dismissed"] = container
    link = "x" * actions.MAX_EARLIER_LINK_BYTES
    earlier = LivePart(
        live_at=world.now, threads_id=threads_id, permalink=link, deleted_at=world.now
    )
    post = replace(
        post,
        parts=tuple(replace(part, **progress) for part in post.parts),
        # This ligature folds to more bytes than any other character.
        labels=("\ufdfa" * MAX_LABEL_LENGTH,) * MAX_LABELS,
        error=failure.message,
        at_risk=failure.message,
        failure=failure,
        doubt=Doubt(failure=failure, sent_by=world.now, ask_at=world.now),
        earlier_copies=(Copy(parts=(earlier,)),) * actions.MAX_EARLIER_PARTS,
        retry_digests=((post.id, post.id),) * request_keys.KEYS_KEPT,
    )
    for _ in range(MAX_HISTORY):
        post = post.noting(
            world.now, "retrying", "🍞" * 1000, by=Actor("🍞" * 100, "admin", "K" * 12)
        )
    assert posts.repo.put(post)
    item = table.get(posts.repo.key(post.id))
    assert len(item.body.encode()) < 390_000
    others = sum(len(f"{n}{v}".encode()) for n, v in item.attribute_values.items() if n != "body")
    assert 390_000 + others + word_index.MAX_WORDS_BYTES < 400 * 1024


def test_a_drafts_review_takes_less_room_than_the_containers_that_a_draft_never_has(world):
    container = Container(id="1" * 30, created_at=world.now, finished_at=world.now)
    fields = ("text", "media", *OPTIONS)
    every_field = [Difference(field=name, part=MAX_PARTS) for name in fields] * MAX_PARTS
    # One edit is always kept, and words take half of the room at most.
    largest = len(msgspec.json.encode(every_field)) + differences.MAX_BYTES
    assert largest < len(msgspec.json.encode([container] * 21 * MAX_PARTS))
