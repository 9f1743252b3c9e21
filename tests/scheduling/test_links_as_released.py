"""Posts of 0.1.0 hold their media links as they were typed."""

from msgspec.structs import replace

from duepost.model.content import Media
from duepost.schemas.imports import BatchRow
from duepost.store import posts

TYPED = "https://cdn.example.com/grå.jpg"


def add_as_released(world, **fields):
    post = world.stored(world.add("Grey", media=[TYPED], **fields))
    content = replace(post.contents[0], media=(Media(TYPED, "image"),))
    posts.repo.put(replace(post, parts=(replace(post.parts[0], content=content), *post.parts[1:])))
    return post.id


def test_the_rest_of_a_broken_bundle_can_be_edited(world):
    world.fail("create", "code_100", matching="Bad")
    post_id = add_as_released(world, replies=["Bad"], due_in=900)
    world.run(1000)
    assert world.live_texts == ["Grey"]
    edited = world.ok(world.edit(post_id, replies=["Good"]))
    assert (edited["media"][0]["url"], edited["replies"][0]["text"]) == (TYPED, "Good")


def test_a_row_that_has_moved_matches_its_post(world):
    add_as_released(world, due_in=9000)
    post = {"text": "Grey", "media": [TYPED], "scheduled_at": world.at(20_000)}
    batch = {"account": "bakery", "rows": [{"row": 1, "key": "k", "post": post}]}
    assert world.ok(world.api.post("/v1/imports", json=batch))["items"][0]["result"] == "matches"


def test_an_upload_that_is_a_plain_string_adds_to_a_rows_weight():
    assert BatchRow(1, {"media": ["upload:a.jpg", {"url": "upload:b.jpg"}]}, "k").weight == 3
