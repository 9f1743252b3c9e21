"""Checks the contents of a series as those of a post are checked."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import msgspec

from duepost import clock
from duepost.decoding import decode
from duepost.errors import Invalid, NotFound
from duepost.media import retention
from duepost.model import validation
from duepost.model.actor import Actor
from duepost.model.content import Content
from duepost.model.post_view import ContentView
from duepost.model.requests import PostBody
from duepost.model.series import Series
from duepost.scheduling import post_queries, references
from duepost.schemas.series import Turn


def checked(
    turn: Turn, index: int, account_id: str, actor: Actor, before: Sequence[Content] = ()
) -> tuple[Content, ...]:
    """`index` is its place among the contents. `before` is all that the series had."""
    given = msgspec.to_builtins(msgspec.convert(turn, Turn, from_attributes=True))
    with _placed(index):
        if post_id := given.pop("from_post", None):
            try:
                copied = post_queries.get(post_id, actor).contents
            except NotFound as error:
                raise Invalid.at("from_post", str(error)) from None
            given, before = as_fields(copied) | given, [*before, *copied]
        body = validation.checked(decode(given, PostBody), clock.now())
        return references.resolved(body, account_id, actor, before).contents


def as_fields(contents: Sequence[Content]) -> dict[str, Any]:
    known = msgspec.convert(contents, list[ContentView], from_attributes=True)
    first, *replies = msgspec.to_builtins(known)
    return {**first, "replies": replies}


def retain_uploads(series: Series, *, dry_run: bool) -> None:
    for index, contents in enumerate(series.rotation):
        with _placed(index):
            retention.retain_for_series(series.id, contents, dry_run=dry_run)


@contextmanager
def _placed(index: int) -> Iterator[None]:
    try:
        yield
    except Invalid as error:
        if not index:
            raise
        problems = (it._replace(field=f"rotation[{index - 1}].{it.field}") for it in error.problems)
        raise Invalid(*problems) from None
