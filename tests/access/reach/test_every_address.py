"""For a key with accounts, nothing else exists.

Each try is made twice: among another client's things, and with those taken out of the table. The
two replies must be the same, byte for byte, which covers words, counts, cursors and order at once.
"""

import json
import random
import re
import secrets
from dataclasses import asdict
from difflib import unified_diff
from itertools import product
from string import Template
from typing import NamedTuple
from unittest.mock import patch

import pytest

from duepost.access import keys
from duepost.health import attention
from duepost.model.actor import ROLES
from duepost.store import posts
from duepost.web.api.routing import ROUTES
from duepost.web.app import create_app
from tests.access.reach import tries
from tests.access.reach.neighbours import Neighbours
from tests.console.visitor import Visitor

TRIES = tries.ROUTES | tries.PAGES
_PARAMETER = re.compile(r"[{<](\w+)[}>]")
_AWS_WRITES = {"PutItem", "UpdateItem", "DeleteItem", "TransactWriteItems", "BatchWriteItem"}


class Request(NamedTuple):
    address: str
    method: str
    url: str
    body: dict
    headers: dict
    names_other: bool


class Client:
    """One key, through the API and the console. Each request starts from the same cookies."""

    def __init__(self, world, role, accounts):
        _, secret = keys.create(role, role, accounts=accounts)
        visitor = Visitor(world)
        visitor.press(visitor.open("/"), "Sign in", {"key": secret})
        csrf = visitor.open("/settings").form_with("Save").values["csrf"]
        self.http, self.form = visitor.http, {"csrf": csrf, "once": tries.USED, "revision": "1"}
        cookie = self.http.get("/").request.headers["Cookie"]
        self.headers = {"Authorization": f"Bearer {secret}", "Cookie": cookie}

    def reply_to(self, request):
        is_route = request.address in tries.ROUTES
        body = {"json": request.body} if is_route else {"data": self.form | request.body}
        with patch.object(secrets, "token_bytes", random.Random(request.url).randbytes):
            reply = self.http.request(
                request.method,
                request.url,
                headers=self.headers | request.headers,
                follow_redirects=False,
                **({} if request.method == "GET" else body),
            )
        said = [reply.headers.get(name, "") for name in ("Location", "Set-Cookie", "ETag")]
        return "\n".join([str(reply.status_code), *said, reply.text])


def requests(neighbours, addresses):
    for address in addresses:
        method, rule = address.split()
        choices = [tries.PARAMETERS[name] for name in _PARAMETER.findall(rule)]
        for one, values in product(TRIES[address], product(*choices)):
            url = f"{_PARAMETER.sub('{}', rule).format(*values)}?{one.query}"
            text = Template(json.dumps([url, one.body]))
            names_other = bool(set(text.get_identifiers()) - {"own"})
            for things in [neighbours.other, neighbours.own][
                : 1 + (names_other and method == "GET")
            ]:
                quoted = {name: json.dumps(it)[1:-1] for name, it in asdict(things).items()}
                filled = json.loads(text.substitute(quoted, own=neighbours.own.account))
                is_other = names_other and things is neighbours.other
                yield Request(address, method, *filled, one.headers, is_other)


def leaks(neighbours, client, addresses=TRIES):
    """Gives each request that told of the other client or changed its things, and how."""
    neighbours.freeze()
    made, found = list(requests(neighbours, addresses)), []

    def reply_to(request, with_other):
        with neighbours.world.aws_calls() as calls:
            reply = client.reply_to(request)
        assert not reply.startswith("500"), request
        return reply, neighbours.reset(with_other=with_other) if _AWS_WRITES & {*calls} else set()

    neighbours.reset(with_other=False)
    alone = [reply_to(request, with_other=False)[0] for request in made]
    neighbours.reset(with_other=True)
    for request, expected in zip(made, alone, strict=True):
        reply, changed = reply_to(request, with_other=True)
        if touched := changed & neighbours.others_items:
            found.append((request, f"changed {touched}"))
        elif reply != expected:
            lines = unified_diff(expected.splitlines(), reply.splitlines(), n=0, lineterm="")
            found.append((request, "\n".join(line[:300] for line in list(lines)[2:12])))
        elif not request.names_other and "florist" in reply:
            found.append((request, "named the other account"))
    return found


@pytest.fixture
def neighbours(world, hooks):
    return Neighbours(world)


def test_every_route_and_page_has_a_try():
    pages = {
        f"{method} {rule.rule}"
        for rule in create_app().url_map.iter_rules()
        if rule.endpoint.startswith("console.")
        for method in rule.methods - {"HEAD", "OPTIONS"}
    }
    served = pages | {f"{route.method} {route.path}" for route in ROUTES}
    assert served - tries.WITHOUT_A_KEY == {address for address in TRIES if TRIES[address]}


@pytest.mark.parametrize("role", ROLES)
def test_no_reply_depends_on_another_clients_things_and_none_of_them_changes(neighbours, role):
    found = leaks(neighbours, Client(neighbours.world, role, [neighbours.own.account]))
    assert not found, "\n\n".join(f"{request}\n{how}" for request, how in found)


def test_every_try_that_names_the_other_client_gets_through_with_a_key_for_all(neighbours):
    """A try that is refused for its form would pass the test above, and prove nothing."""
    naming = {it.address for it in requests(neighbours, TRIES) if it.names_other}
    found = leaks(neighbours, Client(neighbours.world, "admin", None), sorted(naming))
    assert naming - {request.address for request, _ in found if request.names_other} == set()


def test_a_service_that_forgets_the_rule_is_caught(neighbours, monkeypatch):
    client = Client(neighbours.world, "viewer", [neighbours.own.account])
    monkeypatch.setattr(attention, "count", lambda state, **_: posts.count(state, most=99))
    found = leaks(neighbours, client, ["GET /v1/status", "GET /v1/accounts"])
    assert [request.address for request, _ in found] == ["GET /v1/status"]
