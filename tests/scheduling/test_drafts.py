BODY = {"account": "bakery", "text": "Rye"}


def test_a_dry_run_shows_the_post_and_stores_nothing(world):
    post = world.ok(world.api.post("/v1/posts?dry_run=true", json=BODY))
    world.run(70)
    assert (post["text"], world.live_texts) == ("Rye", [])
    assert world.ok(world.api.get("/v1/posts"))["items"] == []


def test_an_authors_draft_goes_out_only_once_an_editor_approves(world):
    author = world.client("author")
    assert author.post("/v1/posts", json=BODY).status_code == 403
    path = "/v1/posts/" + world.ok(author.post("/v1/posts", json=BODY | {"draft": True}))["id"]
    world.ok(author.patch(path, json={"text": "Spelt"}))
    assert {author.post(f"{path}/{verb}").status_code for verb in ("approve", "retry")} == {403}
    world.run(70)
    assert world.live_texts == []
    world.ok(world.client("editor").post(f"{path}/approve"))
    assert author.patch(path, json={"text": "Swapped"}).status_code == 403
    world.run(5)
    assert world.live_texts == ["Spelt"]


def test_a_rejected_draft_keeps_the_reason_and_cannot_be_approved(world):
    post_id = world.add(draft=True)
    assert world.act(post_id, "reject").status_code == 422
    post = world.ok(world.act(post_id, "reject", reason="Off brand"))
    assert (post["status"], post["error"]) == ("rejected", "Rejected: Off brand")
    assert world.act(post_id, "approve").status_code == 409


def test_a_draft_whose_time_has_passed_needs_a_new_one(world):
    post_id = world.add(draft=True, due_in=60)
    world.skip(3600)
    assert world.act(post_id, "approve").status_code == 409
    assert world.ok(world.act(post_id, "approve", scheduled_at=world.at(60)))["state"] == "pending"
