"""Which call a request is, and who may make it."""

import json
from collections.abc import Callable

from . import accounts, insights, publishing, quotas, reading
from .errors import Refusal, invalid
from .wire import Json, Reply, Request, json_reply
from .world import Token, World

_BASIC, _PUBLISH = "threads_basic", "threads_content_publish"
# Every success tells how much of the account's call budget is used, in percent.
_USAGE = {
    "type": "threads",
    "call_count": 1,
    "total_cputime": 1,
    "estimated_time_to_regain_access": 0,
}

# Calls made with a user's token, and the scope that each needs.
_USER_CALLS: dict[str, tuple[Callable[[World, Request, Token], Json], str]] = {
    "create": (publishing.create, _PUBLISH),
    "status": (publishing.status, _BASIC),
    "publish": (publishing.publish, _PUBLISH),
    "delete": (publishing.delete, "threads_delete"),
    "repost": (publishing.repost, _PUBLISH),
    "permalink": (reading.read_post, _BASIC),
    "list": (reading.list_posts, _BASIC),
    "insights": (insights.of_post, "threads_manage_insights"),
    "user_insights": (insights.of_account, "threads_manage_insights"),
    "location_search": (reading.search_locations, "threads_location_tagging"),
    "quota": (quotas.read, _PUBLISH),
    "me": (accounts.me, _BASIC),
    "exchange": (accounts.exchange, _BASIC),
    "refresh": (accounts.refresh, _BASIC),
}
_APP_CALLS: dict[str, Callable[[World, Request], Reply]] = {
    "authorize": accounts.authorize,
    "code_exchange": accounts.exchange_code,
    "app_token": accounts.app_token,
    "debug_token": accounts.debug_token,
}
CALLS = frozenset({*_USER_CALLS, *_APP_CALLS})

_FIXED_PATHS = {
    ("GET", "oauth", "authorize"): "authorize",
    ("POST", "oauth", "access_token"): "code_exchange",
    ("GET", "oauth", "access_token"): "app_token",
    ("GET", "access_token", ""): "exchange",
    ("GET", "refresh_access_token", ""): "refresh",
    ("GET", "debug_token", ""): "debug_token",
    ("GET", "location_search", ""): "location_search",
}
_USER_EDGES = {
    ("POST", "threads"): "create",
    ("POST", "threads_publish"): "publish",
    ("GET", "threads"): "list",
    ("GET", "ghost_posts"): "list",
    ("GET", "threads_publishing_limit"): "quota",
    ("GET", "threads_insights"): "user_insights",
}
_OTHER_EDGES = {
    ("GET", "replies"): "list",
    ("GET", "insights"): "insights",
    ("POST", "repost"): "repost",
    ("DELETE", ""): "delete",
}


def name_call(world: World, request: Request) -> str:
    method, node, edge = request.method, request.node, request.edge
    if name := _FIXED_PATHS.get((method, node, edge)):
        return name
    if (method, edge) != ("GET", ""):
        return _USER_EDGES.get((method, edge)) or _OTHER_EDGES.get((method, edge), "unknown")
    if node == "me" or node in world.accounts:
        return "me"
    asks_status = "status" in request.params.get("fields", "") and node not in world.posts
    return "status" if asks_status or node in world.containers else "permalink"


def perform(world: World, name: str, request: Request, token: Token | None) -> Reply:
    if name in _APP_CALLS:
        return _APP_CALLS[name](world, request)
    if name not in _USER_CALLS:
        raise invalid(f"Unsupported {request.method.lower()} request")
    handler, scope = _USER_CALLS[name]
    token = accounts.working(world, token)
    token.require(_BASIC)
    token.require(scope)
    names_a_user = name == "me" or (request.method, request.edge) in _USER_EDGES
    if names_a_user and request.node not in ("me", token.account.id):
        raise Refusal("no_such_object")
    usage = json.dumps({token.account.id: [_USAGE | {"total_time": world.profile.used_percent}]})
    return json_reply(handler(world, request, token), headers={"X-Business-Use-Case-Usage": usage})
