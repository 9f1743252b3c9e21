import re

import pytest

from duepost.model.actor import ROLES
from duepost.web.api.routing import ROUTES
from duepost.web.app import create_app
from duepost.web.replies import MAX_BODY_BYTES
from tests.accounts.steps import address, stranger, table_text

# Stated here as well as on each route, so that neither can loosen unnoticed. Any other GET is a
# viewer's, and any other change an editor's.
ADMIN_PATHS = re.compile(r"/v1/(keys|app|invitations|webhooks)\b")
EXCEPTIONS = {
    "POST /v1/accounts": "admin",
    "DELETE /v1/accounts/{account}": "admin",
    "POST /v1/accounts/{account}/erase": "admin",
    "POST /v1/posts/{post_id}/resubmit": "author",
    "POST /v1/posts": "author",
    "POST /v1/series": "author",
    "PATCH /v1/series/{series_id}": "author",
    "POST /v1/series/{series_id}/end": "author",
    "POST /v1/crossposts": "author",
    "POST /v1/changes/preview": "author",
    "POST /v1/changes": "author",
    "PATCH /v1/posts/{post_id}": "author",
    "POST /v1/posts/{post_id}/cancel": "author",
    "POST /v1/imports": "author",
    "POST /v1/imports/{import_id}/undo": "author",
    "POST /v1/uploads": "author",
    "POST /v1/uploads/{reference}/check": "author",
    "GET /v1/doctor": "editor",
    "GET /v1/posts/{post_id}/candidates": "editor",
    "GET /v1/accounts/{account}/rehearsal": "editor",
}


def least_role(route):
    if ADMIN_PATHS.match(route.path):
        return "admin"
    usual = "viewer" if route.method == "GET" else "editor"
    return EXCEPTIONS.get(f"{route.method} {route.path}", usual)


@pytest.mark.parametrize("role", ROLES)
def test_each_route_admits_exactly_the_roles_that_it_should(world, role):
    client = world.client(role)
    body = {"account": "bakery", "text": "Hi", "draft": True}
    replies = {
        f"{route.method} {route.path}": client.request(route.method, address(route), json=body)
        for route in ROUTES
    }
    assert {name for name, reply in replies.items() if reply.status_code == 403} == {
        f"{route.method} {route.path}"
        for route in ROUTES
        if ROLES.index(role) < ROLES.index(least_role(route))
    }
    assert {reply.status_code for reply in replies.values()} <= {200, 201, 202, 403, 404, 409, 422}


def test_without_a_good_key_every_route_answers_401_before_anything_else(world):
    revoked = world.ok(world.api.post("/v1/keys", json={"name": "Old", "role": "admin"}))
    world.ok(world.api.delete(f"/v1/keys/{revoked['id']}"))
    good = world.api.headers["Authorization"].split()[1]
    wrong = ["Bearer", f"Bearer {good}x", f"Basic {good}", good, f"Bearer {revoked['secret']}"]
    targets = [(route.method, address(route)) for route in ROUTES]
    targets += [
        ("GET", "/v1"),
        ("GET", "/v1/unknown"),
        ("PUT", "/v1/posts"),
        ("OPTIONS", "/v1/app"),
    ]
    before, client = table_text(), stranger(world)
    for headers in ({}, *({"Authorization": value} for value in wrong)):
        for method, path in targets:
            reply = client.request(method, f"{path}?unknown=1", content=b"{", headers=headers)
            assert (reply.status_code, reply.headers["WWW-Authenticate"]) == (401, "Bearer"), path
    assert client.post("/v1/posts", content=b" " * (MAX_BODY_BYTES + 1)).status_code == 401
    assert table_text() == before


def test_every_address_under_v1_is_a_declared_route():
    app = create_app()
    served = {rule.rule for rule in app.url_map.iter_rules() if rule.rule.startswith("/v1")}
    assert served == {route.rule for route in ROUTES}


def test_an_author_writes_drafts_and_touches_nothing_else(world):
    author, scheduled = world.client("author"), world.add(due_in=600)
    body = {"account": "bakery", "text": "Mine"}
    draft = world.ok(author.post("/v1/posts", json=body | {"draft": True}))["id"]
    assert author.patch(f"/v1/posts/{draft}", json={"text": "Better"}).status_code == 200
    refusals = [
        author.post("/v1/posts", json=body),
        author.post(f"/v1/posts/{draft}/approve"),
        author.post(f"/v1/posts/{draft}/retry"),
        author.patch(f"/v1/posts/{scheduled}", json={"text": "Mine now"}),
        author.post(f"/v1/posts/{scheduled}/cancel"),
    ]
    assert [reply.status_code for reply in refusals] == [403] * 5
    assert author.patch(f"/v1/posts/{draft}", json={"draft": False}).status_code == 422
    assert world.ok(author.post(f"/v1/posts/{draft}/cancel"))["state"] == "cancelled"
