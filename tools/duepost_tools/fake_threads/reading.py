"""Posts as Threads shows them: one by one, and in lists."""

import re
import time
from bisect import bisect_left, bisect_right
from datetime import UTC, datetime
from itertools import islice
from urllib.parse import urlencode

from . import quotas
from .errors import Refusal, invalid
from .fields import select
from .wire import Json, Request
from .world import LivePost, Token, World

_EARLIEST_SINCE = 1688540400
_TAG = re.compile(r"(?<!\S)#(?!\d+(?![^\s.&@!?,;:]))([^\s.&@!?,;:#]+)")
_TYPE_ON_READ = {"TEXT": "TEXT_POST", "CAROUSEL": "CAROUSEL_ALBUM"}


def _reference(media_id: str | None) -> Json | None:
    return {"id": media_id} if media_id else None


def _show(world: World, post: LivePost, request: Request) -> Json:
    params, text = post.params, post.text
    topic = params.get("topic_tag")
    if post.parent_id and not world.profile.reply_keeps_topic:
        topic = None
    if "topic_tag" not in params and (tag := _TAG.search(text)):
        topic = tag[1]
        if world.profile.drop_hash:
            text = text[: tag.start()] + text[tag.start() + 1 :]
    has_media = params["media_type"] in ("IMAGE", "VIDEO", "CAROUSEL")
    fields = {
        "id": post.id,
        "text": text or None,
        "timestamp": time.strftime("%Y-%m-%dT%H:%M:%S+0000", time.gmtime(post.timestamp)),
        "media_product_type": "THREADS",
        "media_type": _TYPE_ON_READ.get(params["media_type"], params["media_type"]),
        "media_url": f"https://cdn.threads.invalid/{post.id}" if has_media else None,
        "permalink": None if world.profile.omit_permalink else post.permalink,
        "shortcode": post.shortcode,
        "owner": _reference(post.account),
        "username": post.username,
        "topic_tag": topic,
        "children": {"data": [{"id": each} for each in post.child_ids]} if post.children else None,
        "alt_text": params.get("alt_text"),
        "link_attachment_url": params.get("link_attachment"),
        "is_quote_post": "quote_post_id" in params,
        "quoted_post": _reference(params.get("quote_post_id")),
        "reposted_post": _reference(params.get("reposted_post")),
        "is_reply": post.parent_id is not None,
        "replied_to": _reference(post.parent_id),
        "root_post": _reference(post.root_id),
    }
    return select(fields, request)


def read_post(world: World, request: Request, token: Token) -> Json:
    request.allow("fields")
    post = world.find_post(request.node)
    # Other people's posts are hidden, except for their replies in one's own conversations.
    if not post or token.account.id not in (
        post.account,
        world.posts[post.root_id or post.id].account,
    ):
        raise Refusal("no_such_object")
    return _show(world, post, request)


def _moment(request: Request, name: str) -> int | None:
    value = request.params.get(name)
    if value is None:
        return None
    if value.isdecimal():
        return int(value)
    try:
        moment = datetime.fromisoformat(value)
    except ValueError:
        raise invalid(f"Param {name} must be whole Unix seconds or a date") from None
    return int(moment.replace(tzinfo=moment.tzinfo or UTC).timestamp())


def _window(world: World, request: Request, posts: list[LivePost]) -> range:
    """The positions that `since` and `until` leave, in the order of the list."""
    since, until = _moment(request, "since"), _moment(request, "until")
    if since is not None and (since < _EARLIEST_SINCE or (until is not None and since >= until)):
        raise invalid(f"Param since must be at least {_EARLIEST_SINCE} and below until")
    if until is not None and until > world.now:
        raise invalid("Param until may not be in the future")
    inset = 0 if world.profile.inclusive_bounds else 1
    start, stop = 0, len(posts)
    if since is not None:
        start = bisect_left(posts, since + inset, key=lambda post: post.timestamp)
    if until is not None:
        stop = bisect_right(posts, until - inset, key=lambda post: post.timestamp)
    return range(start, stop)


def _page(world: World, request: Request, posts: list[LivePost], limit: int) -> list[LivePost]:
    """Up to `limit` posts, nearest to the cursor first."""
    window = _window(world, request, posts)
    before, after = request.params.get("before"), request.params.get("after")
    if before and after:
        raise invalid("Params before and after may not be used together")
    ascending = world.profile.oldest_first != bool(before)
    if cursor := before or after:
        if not (edge := world.posts.get(cursor.removeprefix("cursor"))):
            raise invalid("The cursor is not valid")
        position = bisect_left(posts, edge.list_order(), key=LivePost.list_order)
        if ascending:
            window = range(max(window.start, position + 1), window.stop)
        else:
            window = range(window.start, min(window.stop, position))
    in_order = (posts[index] for index in (window if ascending else reversed(window)))
    shown = (post for post in in_order if post.listed_at <= world.now and post.exists(world.now))
    return list(islice(shown, limit))


def list_posts(world: World, request: Request, token: Token) -> Json:
    request.allow("fields", "since", "until", "limit", "before", "after")
    owner = token.account.id
    if request.edge == "replies":
        token.require("threads_read_replies")
        if request.node not in ("me", owner):
            if not world.find_post(request.node):
                raise Refusal("no_such_object")
            owner = request.node
    limit = request.params.get("limit", "25")
    if not limit.isdecimal() or not 1 <= int(limit) <= 100:
        raise invalid("Param limit must be from 1 to 100")
    size = min(int(limit), world.profile.longest_page)
    found = _page(world, request, world.lists[owner, request.edge], size + 1)
    if not (page := found[:size]):
        return {"data": []}
    backwards = bool(request.params.get("before"))
    if backwards:
        page.reverse()
    paging: Json = {"cursors": {"before": f"cursor{page[0].id}", "after": f"cursor{page[-1].id}"}}
    if backwards or len(found) > size:
        query = {name: value for name, value in request.params.items() if name != "before"}
        query |= {"after": paging["cursors"]["after"], "access_token": token.value}
        path = f"v1.0/{request.node}/{request.edge}"
        paging["next"] = f"https://graph.threads.invalid/{path}?{urlencode(query)}"
    return {"data": [_show(world, post, request) for post in page], "paging": paging}


def search_locations(world: World, request: Request, token: Token) -> Json:
    """Finds one place, named as the query."""
    quotas.spend(world, token.account.id, "location_search")
    return {"data": [{"id": world.new_id(), "name": request.params.get("q", "Here")}]}
