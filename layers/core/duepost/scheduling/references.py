"""Checks what a request refers to outside itself: uploads, and posts on Threads."""

from collections.abc import Sequence
from typing import TypeVar

from msgspec.structs import replace

from duepost.errors import Invalid, Problem
from duepost.media import uploads
from duepost.model import post_links
from duepost.model.actor import Actor
from duepost.model.content import Content
from duepost.model.requests import ContentInput, PostBody
from duepost.scheduling import linked_posts
from duepost.store import accounts

BodyT = TypeVar("BodyT", bound=PostBody)
ContentT = TypeVar("ContentT", bound=ContentInput)

_LINKING = ("quote_post_id", "reply_to_id")


def resolved(body: BodyT, account_id: str, actor: Actor, before: Sequence[Content] = ()) -> BodyT:
    """The checked request, with an id for each link. `before` is what an edit replaces."""
    parts: tuple[ContentInput, ...] = (body, *body.replies)
    kept = {item.url for content in before for item in content.media}
    hidden = uploads.hidden_from(actor, {it.url for part in parts for it in part.media} - kept)
    problems = [
        Problem.in_part(index, len(parts), f"media[{at}].url", problem.text)
        for index, part in enumerate(parts)
        for at, it in enumerate(part.media)
        if it.url in hidden
        for problem in uploads.gone(it.url).problems
    ]

    def with_ids(index: int, part: ContentT) -> ContentT:
        for name in _LINKING:
            if link := post_links.parse(getattr(part, name)):
                try:
                    threads_id = linked_posts.id_of(link, accounts.repo.get(account_id))
                    part = replace(part, **{name: threads_id})
                except linked_posts.NoId as why:
                    problems.append(Problem.in_part(index, len(parts), name, str(why)))
        return part

    first = with_ids(0, body)
    replies = tuple(with_ids(index, reply) for index, reply in enumerate(body.replies, 1))
    if problems:
        raise Invalid(*problems)
    return replace(first, replies=replies)
