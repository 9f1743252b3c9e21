"""What a key for some accounts can do. `reach/` shows that it learns nothing of the others."""

import json

import pytest

from duepost.schemas.keys import MAX_KEY_ACCOUNTS
from duepost.store import api_keys, codes, listing, table
from duepost.store.repository import LaterFormat, Repository
from tests.accounts import steps
from tests.store.test_format_1 import old  # noqa: F401

ONCE = {"Idempotency-Key": "1"}


@pytest.fixture
def florist(world):
    return world.connect("florist")


def make_key(client, **fields):
    return client.post("/v1/keys", json={"name": "Client", "role": "editor"} | fields)


def schedule(client, account, text="Rye", **fields):
    body = {"account": account, "text": text, "draft": True} | fields
    return client.post("/v1/posts", json=body, headers=ONCE)


def import_row(world, client, account, text="Rye", key="1"):
    row = {"row": 1, "key": key, "post": {"text": text, "draft": True}, "as_new": True}
    batch = {"account": account, "import_id": "1", "rows": [row]}
    return world.ok(client.post("/v1/imports", json=batch))["items"][0]


def every_page(world, client, path, **query):
    pages = [world.ok(client.get(path, params=query))]
    while cursor := pages[-1]["cursor"]:
        pages.append(world.ok(client.get(path, params=query | {"cursor": cursor})))
    return [page["items"] for page in pages]


def test_accounts_are_named_by_id_or_username_and_kept_as_ids(world, florist):
    key = world.ok(make_key(world.api, accounts=["@Florist", florist.id, world.bakery.id]))
    assert key["accounts"] == [florist.id, world.bakery.id]
    assert world.ok(make_key(world.api))["accounts"] is None


@pytest.mark.parametrize(
    "accounts", [[], ["nobody"], [""], "bakery", ["bakery"] * (MAX_KEY_ACCOUNTS + 1)]
)
def test_bad_accounts_make_no_key(world, accounts):
    reply = make_key(world.api, accounts=accounts)
    assert reply.status_code == 422 and reply.json()["errors"][0]["field"].startswith("accounts")
    assert len(listing.every(api_keys.repo)) == 1


def test_an_admin_of_some_accounts_manages_only_keys_that_reach_no_further(world, florist):
    admin = world.client("admin", world.bakery)
    wider = world.ok(make_key(world.api, accounts=["bakery", "florist"]))
    assert make_key(admin).status_code == 403
    assert make_key(admin, accounts=["bakery", "florist"]).status_code == 422
    world.skip(1)
    own = world.ok(make_key(admin, accounts=["bakery"]))
    pages = every_page(world, admin, "/v1/keys", limit=1)
    assert [[key["name"] for key in page] for page in pages] == [["admin"], ["Client"]]
    for key in (
        wider,
        *(it for it in world.api.get("/v1/keys").json()["items"] if not it["accounts"]),
    ):
        assert admin.delete(f"/v1/keys/{key['id']}").status_code == 404
        assert admin.post(f"/v1/keys/{key['id']}/link").status_code == 404
    assert world.ok(admin.delete(f"/v1/keys/{own['id']}"))["revoked_at"]


def test_an_admin_of_some_accounts_connects_only_those_and_leaves_the_meta_app(world, florist):
    admin, stranger = world.client("admin", world.bakery), world.fake.add_account("mill")
    world.ok(admin.post("/v1/accounts", json={"access_token": world.bakery.token}))
    refused = [
        admin.post("/v1/accounts", json={"access_token": it.token}) for it in (florist, stranger)
    ]
    for reply in (*refused, admin.get("/v1/app"), admin.delete("/v1/app")):
        assert reply.status_code == 403 and "a key for all accounts" in reply.text
    assert steps.stored(stranger) is None


def test_an_invitation_reaches_no_further_than_the_key_that_made_it(world, florist):
    steps.set_app(world)
    statuses = []
    for account in (world.bakery, florist):
        link = world.ok(world.client("admin", account).post("/v1/invitations"))["url"]
        statuses.append(steps.stranger(world).get(steps.consent(world, link)).status_code)
    # The fake's consent page signs in one and the same account each time.
    assert sorted(statuses) == [200, 403]


def test_a_release_that_reads_format_1_refuses_a_key_and_a_code_with_accounts(world):
    key = world.ok(make_key(world.api, accounts=["bakery"]))
    world.ok(world.client("admin", world.bakery).post(f"/v1/keys/{key['id']}/link"))
    stored = [it for it in table.scan() if "accounts" in json.loads(it.body)]
    assert {item.record_kind for item in stored} == {"key", "ticket"}
    for item in stored:
        shape = api_keys.Key if item.record_kind == "key" else codes.OneTimeCode
        with pytest.raises(LaterFormat):
            Repository(item.record_kind, shape).decode(item)


@pytest.mark.parametrize("query", [{}, {"order": "desc"}, {"state": "pending"}, {"q": "sale"}])
def test_the_pages_of_several_accounts_are_full_and_in_order(world, florist, query, monkeypatch):
    monkeypatch.setattr(listing, "_POSITIONS_A_STEP", 3)
    names = ["bakery", world.connect("mill").username, "florist"] * 4
    made = [world.add("A sale", account=name, due_in=9000 + n) for n, name in enumerate(names)]
    own = [post_id for post_id, name in zip(made, names, strict=True) if name != "mill"]
    client = world.client("viewer", world.bakery, florist)
    pages = every_page(world, client, "/v1/posts", limit=3, **query)
    assert [len(page) for page in pages] == [3, 3, 2]
    assert [post["id"] for page in pages for post in page] == own[:: -1 if "order" in query else 1]


def test_table_calls_do_not_grow_with_other_accounts_posts(world, florist):
    world.add("A sale", due_in=90_000)
    client = world.client("editor", world.bakery)

    def calls():
        with world.aws_calls() as made:
            for path in ("posts?limit=5", "posts?q=sale&limit=5"):
                assert len(world.ok(client.get(f"/v1/{path}"))["items"]) == 1
            assert world.ok(client.get("/v1/status"))["posts"]["pending"] == 1
        return sorted(made)

    before = calls()
    post = {"text": "A sale", "scheduled_at": world.at(300)}
    rows = [{"row": n, "key": str(n), "post": post, "as_new": True} for n in range(120)]
    world.ok(world.api.post("/v1/imports", json={"account": "florist", "rows": rows}))
    assert calls() == before


def test_status_and_doctor_leave_out_the_stacks_queues(world, florist):
    own = world.add(due_in=9000)
    world.add(account="florist")
    client = world.client("editor", world.bakery)
    status = world.ok(client.get("/v1/status"))
    assert world.ok(world.api.get("/v1/status"))["queued"] == 1
    assert (status["queued"], status["dead_letters"]) == (None, None)
    assert status["next_due_at"] == world.get(own)["scheduled_at"]
    checks = {each["check"] for each in world.ok(client.get("/v1/doctor"))["findings"]}
    assert checks == {"paused", "tick", "posts", "token", "scopes", "quota"}


def test_a_key_whose_accounts_are_all_removed_reaches_no_other(world, florist):
    client, own = world.client("admin", florist), world.add(account="florist", due_in=9000)
    world.add(due_in=9000)
    world.ok(client.delete("/v1/accounts/florist"))
    world.run(60)
    assert world.ok(client.get("/v1/accounts"))["items"] == []
    assert [post["id"] for post in world.ok(client.get("/v1/posts"))["items"]] == [own]


def test_two_clients_and_their_agency_can_use_one_idempotency_key(world, florist):
    world.connect("mill")
    senders = {
        "bakery": world.client("editor", world.bakery),
        "mill": world.api,
        "florist": world.client("editor", florist),
    }
    first, again = ([world.ok(schedule(senders[it], it))["id"] for it in senders] for _ in "12")
    assert first == again and len(set(first)) == 3
    assert world.ok(schedule(world.api, "florist"))["id"] == first[2]
    reused = schedule(senders["florist"], "florist", "Tulips")
    assert reused.status_code == 409 and first[2] in reused.text


@pytest.mark.parametrize("first", range(3))
def test_a_repeat_gives_the_same_post_whichever_key_sends_it(world, florist, first):
    clients = [world.api, world.client("editor", world.bakery)]
    clients.append(world.client("editor", world.bakery, florist))
    post = {"text": "Rye", "scheduled_at": world.at(60), "draft": False}
    made = world.ok(schedule(clients[first], "bakery", **post))["id"]
    row = import_row(world, clients[first], "bakery", "Spelt", "row")
    world.run(600)
    for client in clients:
        assert world.ok(schedule(client, "bakery", **post))["id"] == made
        crossed = client.post("/v1/crossposts", json=post | {"accounts": ["bakery"]}, headers=ONCE)
        assert world.ok(crossed)["items"][0]["id"] == made
        again = import_row(world, client, "bakery", "Spelt", "row")
        assert (again["result"], again["id"]) == ("exists", row["id"])
    assert world.live_texts == ["Rye"]


def test_a_repeat_gives_the_same_post_after_its_account_is_removed(world):
    client, rotated = (world.client("editor", world.bakery) for _ in range(2))
    made = world.ok(schedule(client, "bakery"))["id"]
    world.ok(world.api.delete("/v1/accounts/bakery"))
    world.run(60)
    assert [world.ok(schedule(it, "bakery"))["id"] for it in (client, rotated)] == [made] * 2


def test_two_clients_can_use_one_row_key_and_one_import_id(world, florist):
    baker, seller = world.client("editor", world.bakery), world.client("editor", florist)
    made = [import_row(world, baker, "bakery"), import_row(world, seller, "florist")]
    made.append(import_row(world, baker, "bakery", "Spelt", key="2"))
    assert [row["result"] for row in made] == ["created"] * 3
    [listed] = world.ok(baker.get("/v1/imports"))["items"]
    assert listed["posts"] == 2
    both = world.client("editor", world.bakery, florist).post("/v1/imports/1/undo")
    assert both.status_code == 409 and listed["id"] in both.text
    world.ok(seller.post("/v1/imports/1/undo"))
    assert [world.get(row["id"])["state"] for row in made] == ["draft", "cancelled", "draft"]
    assert world.ok(world.api.post(f"/v1/imports/{listed['id']}/undo"))["items"]


def test_what_the_first_release_stored_is_repeated_by_a_key_for_its_account(world, old):  # noqa: F811
    client, key = world.client("editor", world.bakery), {"Idempotency-Key": "launch-1"}
    again = client.post("/v1/posts", json=old["keyed_request"], headers=key)
    assert world.ok(again)["id"] == old["posts"]["keyed"]
    listed = world.ok(world.api.get("/v1/keys"))["items"]
    assert [each["accounts"] for each in listed if each["accounts"]] == [[world.bakery.id]]
    assert len(listed) > 1
