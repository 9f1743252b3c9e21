from datetime import timedelta

import pytest

import duepost
from benchmarks.worlds import fill, spread
from duepost.errors import Forbidden, NotFound
from duepost.model.actor import Actor
from duepost.model.bulk_changes import Change, PreviewRequest
from duepost.model.requests import PostFilter
from duepost.publishing import enqueue
from duepost.scheduling import bulk_changing, post_queries
from duepost.store import posts
from tests.accounts import steps
from tests.world import ADMIN, moment

DAY = timedelta(days=1)
BY_A_DAY = {"action": "shift", "days": 1}


def preview(world, change=BY_A_DAY, **request):
    return world.ok(world.api.post("/v1/changes/preview", json={"change": change, **request}))


def apply(world, page, change=BY_A_DAY):
    seen = [{key: it["post"][key] for key in ("id", "revision")} for it in page["items"]]
    body = {"change": change, "posts": seen, "idempotency_key": page["idempotency_key"]}
    return world.ok(world.api.post("/v1/changes", json=body))


def types(reply):
    return {each["id"]: each["type"].rpartition(":")[2] for each in reply["errors"]}


def times():
    return {post.id: post.scheduled_at for post in duepost.list_posts()}


def set_zone(world, zone, slots=()):
    world.ok(world.api.patch("/v1/accounts/bakery/slots", json={"timezone": zone, "slots": slots}))


def test_a_filter_moves_the_waiting_posts_of_one_account_as_previewed(world, post_in):
    world.connect("mill")
    moved = {state: post_in(state) for state in ("published", "failed", "draft", "pending")}
    world.add(account="mill", due_in=9000)
    before, stored = times(), steps.table_text()
    planned = duepost.preview_change("shift", days=1, filter={"account": "@bakery"})
    assert (steps.table_text(), planned.refused) == (stored, {})
    assert len(planned.apply().posts) == 2
    wanted = {moved[state]: before[moved[state]] + DAY for state in ("draft", "pending")}
    assert {each.post.id: each.scheduled_at for each in planned.planned} == wanted
    assert times() == before | wanted


def test_days_keep_the_accounts_wall_clock_and_hours_dont(world):
    post_id = world.add(scheduled_at="2027-03-13T09:00:00-05:00")

    def lands(**how):
        [item] = preview(world, {"action": "shift", **how}, ids=[post_id])["items"]
        return item["scheduled_at"][8:16]

    assert (lands(days=1), lands(days=1, timezone="America/New_York")) == ("14T14:00", "14T13:00")
    set_zone(world, "America/New_York")
    assert (lands(days=1, timezone="Asia/Tokyo"), lands(seconds=86_400)) == ("14T13:00", "14T14:00")
    skipped = world.add(scheduled_at="2027-03-13T02:30:00-05:00")
    assert "does not exist" in preview(world, ids=[skipped])["items"][0]["warning"]


def test_one_posts_refusal_doesnt_stop_the_others(world, post_in):
    back = {"action": "shift", "seconds": -3600}
    live, untimed = post_in("published"), world.add(draft=True)
    barely, soon, far = (world.add(due_in=seconds) for seconds in (3590, 3700, 9000))
    page = preview(world, back, ids=[live, untimed, barely, soon, far, "nothing", far])
    wrong = dict.fromkeys((live, untimed), "wrong-state")
    assert types(page) == wrong | {barely: "time-passed", "nothing": "not-found"}
    world.skip(200)
    done = apply(world, page, back)
    assert (types(done), [it["id"] for it in done["items"]]) == ({soon: "time-passed"}, [far])
    world.run(5)
    assert len(world.fake.live) == 1


def test_a_post_that_changed_since_the_preview_is_left(world):
    edited, same = world.add(draft=True), world.add("Read", draft=True)
    page = preview(world, {"action": "approve"}, filter={})
    assert [each["due_now"] for each in page["items"]] == [True, True]
    world.ok(world.edit(edited, text="Unread"))
    assert types(apply(world, page, {"action": "approve"})) == {edited: "revision-mismatch"}
    world.run(5)
    assert (world.live_texts, world.get(same)["state"]) == (["Read"], "published")


def test_a_repeat_answers_as_the_first_request_did(world):
    page = preview(world, ids=[world.add(due_in=9000)])
    assert apply(world, page) == apply(world, page)
    assert list(times().values()) == [moment(page["items"][0]["scheduled_at"])]
    assert set(types(apply(world, page, BY_A_DAY | {"days": 2})).values()) == {
        "idempotency-key-reused"
    }


def test_a_write_that_loses_to_a_publisher_is_decided_again(world, monkeypatch):
    page, save = preview(world, ids=[post_id := world.add(due_in=9000)]), enqueue.save

    def beaten_once(post):
        monkeypatch.setattr(enqueue, "save", save)
        posts.repo.put(world.stored(post_id))
        return save(post)

    monkeypatch.setattr(enqueue, "save", beaten_once)
    assert apply(world, page)["items"][0]["scheduled_at"] == page["items"][0]["scheduled_at"]


def test_changing_each_page_before_reading_the_next_shifts_no_post_twice(world):
    fill("bakery", "pending", spread(130, world.now + DAY, DAY))
    before, cursor, met_again = times(), None, 0
    while True:
        page = preview(world, filter={"account": "bakery"}, cursor=cursor)
        apply(world, page)
        met_again += len(page["unchanged"])
        if not (cursor := page["cursor"]):
            break
    assert met_again and times() == {id: at + DAY for id, at in before.items()}


def test_a_change_that_runs_out_of_time_says_what_is_left(world):
    fill("bakery", "draft", spread(101, world.now + DAY, DAY))
    change = Change("label", add=("Spring",))
    whole = bulk_changing.preview_all(PreviewRequest(change, ids=tuple(times())), ADMIN)
    done = bulk_changing.apply(change, whole.revisions, "key", ADMIN, timedelta())
    assert (len(done.posts), len(done.left)) == (100, 1)


@pytest.mark.parametrize("by_id", [False, True])
def test_a_preview_too_large_for_one_reply_loses_nothing(world, monkeypatch, by_id):
    ids = [world.add(due_in=9000 + n, draft=n < 2) for n in range(5)]
    monkeypatch.setattr(post_queries, "_MAX_PAGE_BYTES", 2500)
    chosen = {"ids": ids} if by_id else {"filter": {}}
    assert len(preview(world, **chosen)["items"]) < 5
    assert [it.post.id for it in duepost.preview_change("cancel", **chosen).planned] == ids


def test_labels_are_added_and_removed_in_any_state(world, post_in):
    live = post_in("published", "Rye", labels=["Old", "Kept"])
    done, full = post_in("draft", "Rye", labels=["new"]), world.add("Rye", labels=[*"0123456789"])
    world.add("Wheat", due_in=900)
    planned = duepost.preview_change("label", add=["New"], remove=["old"], filter={"q": "rye"})
    assert (planned.unchanged, list(planned.refused)) == ([done], [full])
    assert [(it.id, it.labels) for it in planned.apply().posts] == [(live, ("Kept", "New"))]


def test_a_shifted_post_goes_out_at_its_new_time_and_frees_its_slot(world):
    set_zone(world, "UTC", ["daily 12:10"])
    first = world.add("First", next_slot=True)
    world.run(30)
    duepost.preview_change("shift", seconds=300, ids=[first]).apply()
    assert world.get(world.add("Second", next_slot=True))["scheduled_at"] == "2027-03-01T12:10:00Z"
    world.run(900)
    assert world.live_texts == ["Second", "First"] and 0 <= world.lateness(first) < 1


def test_the_policy_is_asked_for_each_post(world):
    draft, pending = world.add(draft=True, due_in=9000), world.add(due_in=9000)
    cancel, revisions = Change("cancel"), {draft: 1, pending: 1}
    outsider = Actor("outsider", "admin", accounts=frozenset({"another"}))
    assert not bulk_changing.preview(PreviewRequest(cancel, filter=PostFilter()), outsider).planned
    refused = bulk_changing.apply(cancel, revisions, "key", outsider).refused
    assert list(map(type, refused.values())) == [NotFound, NotFound]
    for change, role in ((cancel, "viewer"), (Change("approve"), "author")):
        with pytest.raises(Forbidden):
            bulk_changing.apply(change, revisions, "key", Actor(role, role))
    its_author = Actor("author", "author", world.stored(draft).history[0].key_id)
    done = bulk_changing.apply(cancel, revisions, "key", its_author)
    assert ([it.id for it in done.posts], type(done.refused[pending])) == ([draft], Forbidden)


def test_a_bad_request_names_its_field(world):
    for field, request in [
        ("ids", {"filter": None}),
        ("ids", {"ids": ["A"]}),
        ("filter.account", {"filter": {"account": ""}}),
        ("filter.q", {"filter": {"q": " "}}),
        ("cursor", {"cursor": "9.key"}),
        ("change.days", {"change": {"action": "shift"}}),
        ("change.days", {"change": {"action": "cancel", "days": 1}}),
        ("change.days", {"change": {"action": "shift", "days": 10**9}}),
        ("change.add", {"change": {"action": "label", "add": ["a\tb"]}}),
        ("change.timezone", {"change": BY_A_DAY | {"timezone": "Mars"}}),
    ]:
        body = {"change": BY_A_DAY, "filter": {}} | request
        assert (
            world.api.post("/v1/changes/preview", json=body).json()["errors"][0]["field"] == field
        )
