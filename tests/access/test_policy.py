"""A service refuses by itself, whichever interface calls it."""

import pytest

from duepost.access import keys
from duepost.accounts import account_queries, connecting, invitations, managing, meta_app, quota
from duepost.errors import Forbidden, Invalid, NotFound
from duepost.health import doctor, rehearsing
from duepost.maintenance import erasing, restoring
from duepost.media import uploads
from duepost.model.actor import ROLES, Actor
from duepost.model.bulk_changes import Change, PreviewRequest
from duepost.model.requests import (
    AccountSettings,
    Approval,
    BulkRetry,
    PageQuery,
    PostFilter,
    PostQuery,
    Rejection,
    Resolution,
    Retry,
)
from duepost.scheduling import (
    bulk_changing,
    bulk_retry,
    changing,
    creating,
    crossposting,
    dead_token_failures,
    deleting,
    importing,
    post_queries,
    resolving,
    retrying,
)
from duepost.scheduling.slots import allocation
from duepost.schemas.accounts import Erasure, NewApp
from duepost.schemas.imports import Batch
from duepost.schemas.keys import NewKey
from tests.accounts import steps
from tests.world import START

URL = "https://duepost.test"
# Each takes a scheduled post's id and an actor, and names the least role that it needs.
ON_AN_ACCOUNT = {
    "get": ("viewer", post_queries.get),
    "list": ("viewer", lambda _, by: post_queries.page(PostQuery(account="bakery"), by)),
    "account": ("viewer", lambda _, by: account_queries.get("bakery", by)),
    "quota": ("viewer", lambda _, by: quota.get("bakery", by)),
    "slots": ("viewer", lambda _, by: allocation.schedule("bakery", by)),
    "draft": (
        "author",
        lambda _, by: creating.schedule({"account": "bakery", "text": "a", "draft": True}, by),
    ),
    "import": ("author", lambda _, by: importing.run(Batch("bakery", ()), by)),
    "schedule": ("editor", lambda _, by: creating.schedule({"account": "bakery", "text": "a"}, by)),
    "edit": ("editor", lambda id, by: changing.edit(id, {"text": "a"}, by)),
    "search": ("viewer", lambda _, by: post_queries.page(PostQuery(account="bakery", q="a"), by)),
    "crosspost": (
        "editor",
        lambda _, by: crossposting.schedule({"accounts": ["bakery"], "text": "a"}, by),
    ),
    "label": ("editor", lambda id, by: changing.edit(id, {"labels": ["a"]}, by)),
    "preview": (
        "editor",
        lambda _, by: bulk_changing.preview(
            PreviewRequest(Change("approve"), filter=PostFilter(account="bakery")), by
        ),
    ),
    "cancel": ("editor", changing.cancel),
    "approve": ("editor", lambda id, by: changing.approve(id, Approval(), by)),
    "reject": ("editor", lambda id, by: changing.reject(id, Rejection("No"), by)),
    "take back": ("editor", changing.take_back),
    "resolve": ("editor", lambda id, by: resolving.resolve(id, Resolution(False), by)),
    "candidates": ("editor", resolving.candidates),
    "delete": ("editor", deleting.delete),
    "retry": ("editor", lambda id, by: retrying.retry(id, Retry(), by)),
    "retry failed": (
        "editor",
        lambda _, by: bulk_retry.retry(BulkRetry(failed=True, account="bakery"), by),
    ),
    "dry run": (
        "editor",
        lambda _, by: bulk_retry.retry(BulkRetry(held=True, dry_run=True, account="bakery"), by),
    ),
    "configure": (
        "editor",
        lambda _, by: managing.configure("bakery", AccountSettings("resume"), by),
    ),
    "retry account": ("editor", lambda _, by: dead_token_failures.retry("bakery", by)),
    "pause": ("editor", lambda _, by: managing.pause("bakery", by)),
    "resume": ("editor", lambda _, by: managing.resume("bakery", by)),
    "set slots": ("editor", lambda _, by: allocation.set_schedule("bakery", "UTC", [], by)),
    "rehearse": ("editor", lambda _, by: rehearsing.start("bakery", by)),
    "erase": ("admin", lambda _, by: erasing.erase("bakery", Erasure("bakery"), by)),
    "remove": ("admin", lambda _, by: managing.remove("bakery", by)),
}
ON_THE_STACK = {
    "upload": ("author", lambda _, by: uploads.start("a.jpg", 1, "image/jpeg", by)),
    "check upload": ("author", lambda _, by: uploads.check("upload:a.jpg", by)),
    "doctor": ("editor", lambda _, by: doctor.examine(by)),
    "connect": ("admin", lambda _, by: connecting.connect("token", by)),
    "invite": ("admin", lambda _, by: invitations.start(URL, by)),
    "make key": ("admin", lambda _, by: keys.issue(NewKey("a", "admin"), by)),
    "list keys": ("admin", lambda _, by: keys.page(PageQuery(), by)),
    "revoke key": ("admin", keys.revoke),
    "show app": ("admin", lambda _, by: meta_app.show(URL, by)),
    "set app": ("admin", lambda _, by: meta_app.store(NewApp("1", "a"), URL, by)),
    "forget app": ("admin", lambda _, by: meta_app.forget(URL, by)),
    "restore": ("admin", lambda _, by: restoring.restore("backup", START, by)),
}


def test_each_service_refuses_the_roles_below_its_own(world):
    post_id, before = world.add(due_in=9000), steps.table_text()
    for name, (role, call) in (ON_AN_ACCOUNT | ON_THE_STACK).items():
        for lower in ROLES[: ROLES.index(role)]:
            with pytest.raises(Forbidden, match=f"needs the .* role; this key has the {lower}"):
                call(post_id, Actor(name, lower))
    assert steps.table_text() == before


def test_each_service_tells_the_policy_which_account_it_is_about(world):
    post_id, before = world.add(due_in=9000), steps.table_text()
    for name, (_, call) in ON_AN_ACCOUNT.items():
        with pytest.raises((NotFound, Invalid), match=r"No account bakery|There is no post"):
            call(post_id, Actor(name, "admin", accounts=frozenset({"another"})))
    assert steps.table_text() == before


@pytest.mark.parametrize(
    ("role", "on_a_draft", "on_a_post"),
    [
        ("viewer", [], []),
        ("author", ["edit", "cancel"], []),
        (
            "editor",
            ["edit", "cancel", "retry", "approve", "reject"],
            ["edit", "cancel", "retry", "take_back"],
        ),
    ],
)
def test_a_post_lists_the_actions_of_its_reader(world, role, on_a_draft, on_a_post):
    reader, body = world.client(role), {"account": "bakery", "text": "Rye", "draft": True}
    author = reader if role == "author" else world.api
    ids = world.ok(author.post("/v1/posts", json=body))["id"], world.add(due_in=9000)
    assert [reader.get(f"/v1/posts/{id}").json()["actions"] for id in ids] == [
        on_a_draft,
        on_a_post,
    ]


def test_an_account_records_who_paused_and_removed_it(world):
    for verb in ("pause", "pause", "resume"):
        world.ok(world.client("editor").post(f"/v1/accounts/bakery/{verb}"))
    history = world.ok(world.api.delete("/v1/accounts/bakery"))["history"]
    assert [(each["event"], each["by_name"]) for each in history] == [
        ("connected", "admin"),
        ("paused", "editor"),
        ("resumed", "editor"),
        ("removed", "admin"),
    ]


@pytest.mark.parametrize("dry_run", [False, True])
def test_a_bulk_retry_neither_shows_nor_touches_another_accounts_posts(post_in, dry_run):
    post_id, before = post_in("failed"), steps.table_text()
    outsider = Actor("outsider", "admin", accounts=frozenset({"another"}))
    named = bulk_retry.retry(BulkRetry(ids=(post_id,), dry_run=dry_run), outsider)
    assert (named.posts, type(named.refused[post_id])) == ([], NotFound)
    assert bulk_retry.retry(BulkRetry(failed=True, dry_run=dry_run), outsider) == ([], {}, None)
    assert steps.table_text() == before
