"""Declares a route once, for serving it, guarding it and describing it."""

import inspect
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar, get_type_hints

import msgspec
from flask import Response, g, request

from duepost.access import policy
from duepost.access.policy import Action
from duepost.decoding import decode
from duepost.errors import Invalid
from duepost.model.actor import Role
from duepost.model.post_view import PostView
from duepost.schemas.series import SeriesView
from duepost.web.replies import MAX_BODY_BYTES, json_reply

View = TypeVar("View", bound=Callable[..., Any])

MAX_NESTING = 12
MAX_IDEMPOTENCY_KEY = 255


@dataclass(frozen=True)
class Route:
    """A view is called with whichever of these it names, beside the path's own parameters:

    `actor`; `idempotency_key`; `revision`, from If-Match; `query` and `body`, decoded to their
    annotated types; and `data`, the JSON as it came, for a service that decodes it itself
    (`accepts` then describes it).
    """

    method: str
    path: str
    action: Action
    view: Callable[..., Any]
    status: int
    accepts: Any
    hints: dict[str, Any]

    @property
    def rule(self) -> str:
        return re.sub(r"\{(\w+)\}", r"<\1>", self.path)

    @property
    def role(self) -> Role:
        return policy.least_role(self.action, draft=True)

    @property
    def summary(self) -> str:
        return inspect.getdoc(self.view) or ""

    def serve(self, **arguments: Any) -> Response:
        # Before the request is read. Whether it is about a draft is for the service to find out.
        policy.require(g.actor, self.action, draft=True)
        given = {name: value for name, value in request.args.items() if value}
        if "query" in self.hints:
            arguments["query"] = decode(given, self.hints["query"], strict=False)
        elif given:
            raise Invalid.at(min(given)[:100], "There is no such parameter.")
        if "actor" in self.hints:
            arguments["actor"] = g.actor
        if "idempotency_key" in self.hints:
            arguments["idempotency_key"] = _idempotency_key()
        if "revision" in self.hints:
            arguments["revision"] = _revision()
        elif "If-Match" in request.headers and self.method != "GET":
            raise Invalid.at("If-Match", "Only a request that changes one post takes this.")
        if "body" in self.hints:
            arguments["body"] = decode(_json(), self.hints["body"])
        if "data" in self.hints:
            arguments["data"] = _json()
        result = self.view(**arguments)
        reply = json_reply(result, self.status)
        if isinstance(result, PostView | SeriesView):
            reply.set_etag(str(result.revision))
        return reply


ROUTES: list[Route] = []


def route(
    method: str, path: str, action: Action, *, status: int = 200, accepts: Any = None
) -> Callable[[View], View]:
    """The service decides on `action`; the route only refuses early. Its docstring describes it."""

    def declare(view: View) -> View:
        hints = get_type_hints(view)
        ROUTES.append(
            Route(method, path, action, view, status, accepts or hints.get("body"), hints)
        )
        return view

    return declare


def _idempotency_key() -> str | None:
    key = request.headers.get("Idempotency-Key")
    if key and len(key) > MAX_IDEMPOTENCY_KEY:
        raise Invalid.at("Idempotency-Key", f"Use at most {MAX_IDEMPOTENCY_KEY} characters.")
    return key or None


def _revision() -> int | None:
    if "If-Match" not in request.headers or request.if_match.star_tag:
        return None
    tags = list(filter(None, request.if_match.as_set()))
    if len(tags) > 1:
        raise Invalid.at("If-Match", "Give one revision.")
    # No post has the revision 0, so any other tag is a mismatch.
    return next((int(tag) for tag in tags if re.fullmatch(r"[0-9]{1,18}", tag)), 0)


def _json() -> Any:
    request.max_content_length = MAX_BODY_BYTES
    too_deep = Invalid.at("body", f"The JSON is nested more than {MAX_NESTING} deep.")
    try:
        data = msgspec.json.decode(request.get_data().strip() or b"{}")
    except (msgspec.DecodeError, UnicodeError) as error:
        raise Invalid.at("body", f"This is not valid JSON: {error}.") from None
    except RecursionError:
        raise too_deep from None
    level = [data]
    for _ in range(MAX_NESTING):
        level = [
            inner
            for outer in level
            if isinstance(outer, dict | list)
            for inner in (outer.values() if isinstance(outer, dict) else outer)
        ]
    if any(isinstance(each, dict | list) for each in level):
        raise too_deep
    return data
