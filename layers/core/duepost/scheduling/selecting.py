"""The posts that a bulk change is about, a page at a time: those named, or those of a filter."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from msgspec.structs import asdict, replace

from duepost.errors import DuepostError, Invalid, NotFound
from duepost.model.actor import Actor
from duepost.model.bulk_changes import ChangeAction, PreviewRequest
from duepost.model.post import Post, State
from duepost.model.record import MAX_PAGE
from duepost.model.requests import PostFilter, PostQuery
from duepost.scheduling import post_queries
from duepost.store import posts

# What a filter takes if it names no state, one after the other. None is every state.
_STATES: dict[ChangeAction, tuple[State | None, ...]] = {
    "shift": ("draft", "pending"),
    "cancel": ("draft", "pending"),
    "approve": ("draft",),
    "label": (None,),
}


class Selected(NamedTuple):
    posts: list[Post]
    # For each post, where a page would begin that came after it.
    places: list[str]
    missing: dict[str, DuepostError]
    # Where the next page begins, if there is one.
    place: str | None

    def first(self, count: int) -> "Selected":
        if count == len(self.posts):
            return self
        return Selected(
            self.posts[:count], self.places[:count], self.missing, self.places[count - 1]
        )


def page(request: PreviewRequest, place: str | None, actor: Actor) -> Selected:
    if bool(request.ids) == (request.filter is not None):
        raise Invalid.at("ids", "Give either ids or a filter.")
    if request.filter is None:
        return _named(list(dict.fromkeys(request.ids)), place, actor)
    states = (request.filter.state,) if request.filter.state else _STATES[request.change.action]
    return _filtered(request.filter, states, place, actor)


def missing(post_ids: Iterable[str], found: Sequence[Post]) -> dict[str, DuepostError]:
    present = {post.id for post in found}
    return {id: NotFound("There is no such post.") for id in post_ids if id not in present}


def _named(post_ids: list[str], place: str | None, actor: Actor) -> Selected:
    start = _number(place or "0", len(post_ids) + 1)
    named, end = post_ids[start : start + MAX_PAGE], start + MAX_PAGE
    found = post_queries.stored_among(named, actor)
    places = [str(start + named.index(post.id) + 1) for post in found]
    return Selected(found, places, missing(named, found), str(end) if end < len(post_ids) else None)


def _filtered(
    wanted: PostFilter, states: Sequence[State | None], place: str | None, actor: Actor
) -> Selected:
    """A place is the number of a state, and a cursor within that state."""
    fields = asdict(wanted)
    # An empty variable in a script must not widen the change to every post.
    for name, value in fields.items():
        if isinstance(value, str) and not value.strip():
            raise Invalid.at(f"filter.{name}", "This can't be blank.")
    digit, _, cursor = (place or "0").partition(":")
    step = _number(digit, len(states))
    query = replace(PostQuery(**fields), state=states[step], cursor=cursor or None)
    found = post_queries.find(query, actor)
    following = str(step + 1) if step + 1 < len(states) else None
    if following and not (found.items or found.cursor):
        return _filtered(wanted, states, following, actor)
    places = [f"{step}:{posts.cursor_after(post)}" for post in found.items]
    return Selected(
        found.items, places, {}, f"{step}:{found.cursor}" if found.cursor else following
    )


def _number(text: str, below: int) -> int:
    if not (text.isdecimal() and len(text) < 10 and int(text) < below):
        raise Invalid.at("cursor", "This is not a cursor from an earlier page.")
    return int(text)
