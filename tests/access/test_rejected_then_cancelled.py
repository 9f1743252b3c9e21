"""Cancelling a rejected draft, to free its slot, doesn't undo the rejection."""


def test_no_retry_publishes_it_until_it_is_taken_back_and_reviewed(world):
    post_id = world.add(draft=True)
    world.ok(world.act(post_id, "reject", reason="It is half price."))
    assert "retry" not in world.ok(world.act(post_id, "cancel"))["actions"]
    assert world.act(post_id, "retry").json()["type"].endswith(":rejected")
    assert world.ok(world.api.post("/v1/retries", json={"ids": [post_id]}))["items"] == []
    for verb in ("take-back", "resubmit", "approve"):
        world.ok(world.act(post_id, verb))
    world.run(10)
    assert world.live_texts == ["Fresh bread"]
