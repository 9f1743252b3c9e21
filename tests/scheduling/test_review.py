"""Rejecting, resubmitting and taking back, whose draft it is, and who changed what."""

import msgspec
import pytest

import duepost
from duepost.model import differences
from tests.world import images, replies

DAY = 86400


def write(world, author, text="Rye", **fields):
    body = {"account": "bakery", "text": text, "draft": True, **fields}
    return world.ok(author.post("/v1/posts", json=body))["id"]


def reject(world, post_id):
    return world.ok(world.act(post_id, "reject", reason="Too salty"))


def in_bulk(world, client, change, **chosen):
    preview = world.ok(client.post("/v1/changes/preview", json={"change": change, **chosen}))
    seen = [{name: it["post"][name] for name in ("id", "revision")} for it in preview["items"]]
    body = {"change": change, "posts": seen, "idempotency_key": preview["idempotency_key"]}
    done = world.ok(client.post("/v1/changes", json=body))
    return [it["id"] for it in done["items"]], [it["id"] for it in preview["errors"]]


def changes(post):
    return [
        (edit["by_name"], it["field"], it["part"], it["before"], it["after"])
        for edit in post["review"]["edits"]
        for it in edit["differences"]
    ]


def test_a_rejected_draft_is_edited_resubmitted_and_goes_out_at_its_time(world):
    author = world.client("author")
    post_id = write(world, author, scheduled_at=world.at(120))
    path, at = f"/v1/posts/{post_id}", reject(world, post_id)["scheduled_at"]
    [seen] = world.ok(author.get("/v1/posts?state=draft"))["items"]
    assert (seen["status"], seen["review"]["rejection"]["detail"]) == ("rejected", "Too salty")
    assert seen["actions"] == ["edit", "cancel", "resubmit"]
    assert world.ok(author.patch(path, json={"text": "Spelt"}))["status"] == "rejected"
    again = world.ok(author.post(f"{path}/resubmit"))
    assert (again["status"], again["error"], again["scheduled_at"]) == ("draft", None, at)
    assert again["review"]["rejection"]["detail"] == "Too salty"
    approved = world.ok(world.act(post_id, "approve"))
    assert (approved["status"], approved["advice"], approved["review"]) == ("scheduled", None, None)
    world.run(125)
    assert world.live_texts == ["Spelt"] and abs(world.lateness(post_id)) < 1


@pytest.mark.parametrize("edit", [{}, {"text": "Half done"}, {"labels": ["later"]}])
def test_nothing_publishes_a_rejected_draft_by_accident(world, edit):
    post_id, other = world.add("Rye", draft=True), world.add("Oat", draft=True)
    reject(world, post_id)
    world.ok(world.edit(post_id, **edit))
    assert in_bulk(world, world.api, {"action": "approve"}, filter={}) == ([other], [post_id])
    assert world.act(post_id, "retry").json()["type"].endswith(":rejected")
    assert world.ok(world.api.post("/v1/retries", json={"ids": [post_id]}))["items"] == []
    world.run(70)
    assert world.live_texts == ["Oat"]


def test_an_editor_approves_a_rejected_draft_once_its_content_is_new(world):
    reject(world, post_id := world.add(draft=True))
    world.ok(world.edit(post_id, labels=["a"], scheduled_at=world.at(30)))
    assert world.act(post_id, "approve").status_code == 409
    world.ok(world.edit(post_id, text="Spelt"))
    assert world.ok(world.act(post_id, "approve"))["error"] is None
    world.run(35)
    assert world.live_texts == ["Spelt"]


def test_a_rejected_draft_keeps_its_slot_until_it_is_cancelled(world):
    slots = {"timezone": "UTC", "slots": ["daily 09:00"]}
    world.ok(world.api.patch("/v1/accounts/bakery/slots", json=slots))
    slot = reject(world, post_id := world.add(draft=True, next_slot=True))["scheduled_at"]
    assert world.get(world.add(next_slot=True))["scheduled_at"] > slot
    world.ok(world.act(post_id, "cancel"))
    assert world.get(world.add(next_slot=True))["scheduled_at"] == slot


def test_a_rejection_needs_words(world):
    assert world.act(world.add(draft=True), "reject", reason="  ").status_code == 422


@pytest.mark.parametrize("before_its_time", [100, 8, 5.5])
def test_a_post_that_is_taken_back_stays_in_though_it_is_prepared_and_queued(
    world, before_its_time
):
    post_id = world.add("Rye", due_in=120, media=images(2))
    taking = world.meanwhile(120 - before_its_time, lambda: world.act(post_id, "take-back"))
    world.run(10)
    assert world.stored(post_id).part.is_ready
    world.run(300)
    assert world.ok(taking.result())["state"] == "draft"
    assert world.calls("publish") == [] and world.stored(post_id).part.container is None
    world.ok(world.act(post_id, "approve", scheduled_at=world.at(10)))
    world.run(20)
    assert world.live_texts == ["Rye"]


def test_a_post_that_a_publisher_has_claimed_is_not_taken_back(world):
    post_id = world.add("Rye", due_in=30)
    taking = world.meanwhile(28, lambda: world.act(post_id, "take-back"))
    world.run(40)
    assert taking.result().json()["type"].endswith(":running") and world.live_texts == ["Rye"]


def test_a_removed_accounts_post_is_not_taken_back(world):
    post_id = world.add(due_in=DAY)
    world.ok(world.api.delete("/v1/accounts/bakery"))
    world.run(5)
    assert world.act(post_id, "take-back").json()["type"].endswith(":account-removed")


def test_a_post_that_is_taken_back_is_its_authors_draft_again(world):
    author, namesake = world.client("author"), world.client("author")
    post_id = write(world, author, scheduled_at=world.at(DAY))
    for verb in ("approve", "take-back"):
        world.ok(world.act(post_id, verb))
    replies = [it.patch(f"/v1/posts/{post_id}", json={"text": "Oat"}) for it in (namesake, author)]
    assert [reply.status_code for reply in replies] == [403, 200]


def test_an_author_changes_no_draft_of_another_key_with_the_same_name(world):
    author, namesake = world.client("author"), world.client("author")
    theirs, own = (write(world, it, scheduled_at=world.at(DAY)) for it in (author, namesake))
    before, path = reject(world, theirs), f"/v1/posts/{theirs}"
    patches = ({"text": "Mine"}, {"labels": ["a"]}, {"scheduled_at": world.at(60)})
    refusals = [namesake.patch(path, json=patch) for patch in patches]
    refusals += [namesake.post(f"{path}/{verb}") for verb in ("cancel", "resubmit")]
    assert [reply.status_code for reply in refusals] == [403] * 5
    assert "only their own drafts" in refusals[0].text
    for change in ({"action": "shift", "days": 1}, {"action": "label", "add": ["a"]}):
        assert in_bulk(world, namesake, change, filter={}) == ([own], [theirs])
    assert in_bulk(world, namesake, {"action": "cancel"}, filter={}) == ([own], [theirs])
    assert world.get(theirs) == before


def test_an_author_neither_updates_nor_undoes_nor_stops_anothers_import(world):
    author, other = world.client("author"), world.client("author")

    def send(client, key, import_id, **row):
        rows = [{"row": 1, "key": key, "post": {"text": key * 9, "draft": True}, **row}]
        batch = {"account": "bakery", "rows": rows, "import_id": import_id}
        return world.ok(client.post("/v1/imports", json=batch))["items"][0]

    post_id = send(author, "Rye ", "first")["id"]
    update = send(other, "Oat ", "second", update={"id": post_id, "revision": 1})
    assert update["result"] == "refused" and "own drafts" in update["errors"][0]
    assert world.ok(other.post("/v1/imports/first/undo"))["items"][0]["result"] == "kept"
    assert world.get(post_id)["revision"] == 1
    assert send(author, "Corn ", "first")["result"] == "created"
    assert world.ok(author.post("/v1/imports/first/undo"))["items"][0]["result"] == "cancelled"


def test_the_approver_sees_who_changed_which_field_and_the_earlier_words(world):
    author = world.client("author")
    post_id = write(world, author, replies=replies("One", "Two"))
    world.ok(world.edit(post_id, text="Spelt", topic_tag="baking", replies=replies("Won")))
    world.ok(author.patch(f"/v1/posts/{post_id}", json={"scheduled_at": (at := world.at(DAY))}))
    assert changes(world.get(post_id)) == [
        ("admin", "text", 1, "Rye", "Spelt"),
        ("admin", "topic_tag", 1, "", "baking"),
        ("admin", "text", 2, "One", "Won"),
        ("admin", "part", 3, "Two", ""),
        ("author", "scheduled_at", None, "", at),
    ]


def test_a_change_deep_in_a_long_text_is_shown(world):
    post_id = world.add(draft=True, text_attachment={"text": "bread " * 1500 + "free"})
    post = world.ok(world.edit(post_id, text_attachment={"text": "bread " * 1500 + "dear"}))
    [(*_, before, after)] = changes(post)
    assert before.endswith("bread free") and after.endswith("bread dear") and len(after) < 100


def test_the_author_outlasts_the_history_and_dropped_edits_are_counted(world):
    author = world.client("author")
    path = f"/v1/posts/{write(world, author)}"
    for number in range(45):
        review = world.ok(author.patch(path, json={"text": f"Rye {number}"}))["review"]
    assert (len(review["edits"]), review["edits_dropped"]) == (20, 25)


def test_the_largest_edits_keep_within_their_room(world):
    def parts(letter):
        media = [{"url": "https://cdn.example.com/a.jpg", "alt_text": letter * 110}] * 20
        return [{"media": media, "text": letter * 90}] * 25

    post_id = world.add(draft=True, **parts("é")[0], replies=parts("é")[1:])
    for letter in "üöä":
        post = world.ok(world.edit(post_id, **parts(letter)[0], replies=parts(letter)[1:]))
    assert len(post["review"]["edits"][-1]["differences"]) == 50
    assert len(msgspec.json.encode(world.stored(post_id).review.edits)) <= differences.MAX_BYTES


def test_a_post_that_was_never_a_draft_stores_no_review(world):
    world.ok(world.edit(post_id := world.add(due_in=DAY), text="Spelt", labels=["a"]))
    assert world.stored(post_id).review is None


def test_the_python_interface_reviews(world):
    post = duepost.schedule("bakery", "Rye", draft=True, scheduled_at=world.at(DAY))
    steps = [duepost.reject(post.id, "No")]
    steps += [step(post.id) for step in (duepost.resubmit, duepost.approve, duepost.take_back)]
    assert [each.status for each in steps] == ["rejected", "draft", "scheduled", "draft"]


def test_anothers_draft_offers_an_author_nothing(world):
    post_id = write(world, world.client("author"))
    assert world.ok(world.client("author").get(f"/v1/posts/{post_id}"))["actions"] == []


def test_drafts_pass_to_each_key_that_replaces_their_authors(world, cli):
    def key(*options):
        made = cli("key", "create", "Website", "--role", "author", "--json", *options).stdout
        key, client = msgspec.json.decode(made), world.client("viewer")
        client.headers["Authorization"] = f"Bearer {key['secret']}"
        return key["id"], client

    (key_id, client), drafts = key(), []
    for _ in range(2):
        drafts.append(write(world, client))
        world.ok(world.api.delete(f"/v1/keys/{key_id}"))
        key_id, client = key("--replaces", key_id)
    for post_id in drafts:
        assert key()[1].post(f"/v1/posts/{post_id}/cancel").status_code == 403
        assert world.ok(client.post(f"/v1/posts/{post_id}/cancel"))["state"] == "cancelled"
    assert "replaces: There is no key" in cli("key", "create", "--replaces", "unknown").stderr
