"""A post's revision, and If-Match."""

import pytest

from duepost.web.api.routing import ROUTES


def matching(revision):
    return {"If-Match": f'"{revision}"'}


def published(world):
    post_id = world.add()
    world.run(5)
    return post_id


def unconfirmed(world):
    world.fail("publish", "timeout")
    world.fail("status", "code_100", times=None, skip=1)
    post_id = world.add()
    world.run(700)
    return post_id


def draft(world):
    return world.add(draft=True)


def rejected(world):
    return world.ok(world.act(draft(world), "reject", reason="No"))["id"]


# For each route that changes a post: a post that it suits, and its body.
CHANGES = {
    "": (draft, {"text": "New"}),
    "/cancel": (draft, {}),
    "/retry": (draft, {}),
    "/approve": (draft, {}),
    "/reject": (draft, {"reason": "No"}),
    "/resubmit": (rejected, {}),
    "/take-back": (lambda world: world.add(due_in=600), {}),
    "/resolve": (unconfirmed, {"live": False}),
    "/delete": (published, {}),
}


def test_those_are_all_the_routes_that_change_a_post(world):
    changing = [it for it in ROUTES if it.method != "GET" and "{post_id}" in it.path]
    assert {it.path.removeprefix("/v1/posts/{post_id}") for it in changing} == CHANGES.keys()


@pytest.mark.parametrize("verb", CHANGES)
def test_a_change_is_made_only_to_the_revision_that_was_named(world, verb):
    make, body = CHANGES[verb]
    before = world.get(make(world))
    calls = len(world.fake.calls)

    def send(revision):
        path = f"/v1/posts/{before['id']}{verb}"
        return world.api.request(
            "POST" if verb else "PATCH", path, json=body, headers=matching(revision)
        )

    for other in (before["revision"] - 1, before["revision"] + 1, "soon", ""):
        refusal = send(other)
        assert refusal.status_code == 412
        assert refusal.json()["type"] == "urn:duepost:problem:revision-mismatch"
        assert refusal.json()["revision"] == before["revision"]
    assert (world.get(before["id"]), len(world.fake.calls)) == (before, calls)
    reply = send(before["revision"])
    assert world.ok(reply)["revision"] > before["revision"]
    assert reply.headers["ETag"] == f'"{reply.json()["revision"]}"'


def test_a_revision_never_comes_back(world):
    post_id = world.add(due_in=9000)
    revisions = [world.get(post_id)["revision"]]
    for number in range(25):
        revisions.append(world.ok(world.act(post_id, "cancel"))["revision"])
        revisions.append(
            world.ok(world.act(post_id, "retry", scheduled_at=world.at(9000 + number)))["revision"]
        )
    assert revisions == list(range(1, 52))


def test_preparation_and_an_edit_that_changes_nothing_keep_the_revision(world):
    post_id = world.add(due_in=300)
    world.run(100)
    assert world.stored(post_id).part.is_ready
    assert world.ok(world.edit(post_id, text="Fresh bread"))["revision"] == 1


def test_a_repeated_retry_is_no_mismatch(world):
    post = world.get(published(world))
    headers = matching(post["revision"]) | {"Idempotency-Key": "once"}
    for _ in range(2):
        world.ok(world.act(post["id"], "retry", headers, republish=True))
        world.run(5)
    assert len(world.fake.live) == 2


def test_a_star_matches_any_revision_and_a_bulk_retry_takes_none(world):
    post_id = draft(world)
    bulk = world.api.post("/v1/retries", json={"ids": [post_id]}, headers=matching(1))
    assert (bulk.status_code, world.get(post_id)["state"]) == (422, "draft")
    world.ok(world.act(post_id, "cancel", {"If-Match": "*"}))


def test_the_cli_takes_a_revision(world, cli):
    post_id = draft(world)
    assert "Revision   1" in cli("post", "show", post_id).stdout
    world.ok(world.edit(post_id, text="Not what was read"))
    assert cli("post", "approve", post_id, "--revision", "1").exit_code == 1
    assert cli("post", "approve", post_id, "--revision", "2").exit_code == 0


def test_coming_at_risk_and_out_of_it_each_raise_the_revision(world):
    world.fail("create", "code_100")
    post_id = world.add(due_in=500)
    world.run(5)
    assert (world.get(post_id)["status"], world.get(post_id)["revision"]) == ("at_risk", 2)
    world.run(200)
    assert (world.get(post_id)["status"], world.get(post_id)["revision"]) == ("scheduled", 3)
