"""Checks what a request refers to outside itself: uploads, and posts on Threads."""

from collections.abc import Iterator, Sequence
from datetime import timedelta
from functools import lru_cache
from itertools import chain, zip_longest
from typing import TypeVar

from msgspec.structs import replace

from duepost import clock
from duepost.accounts import tokens
from duepost.errors import Invalid, Problem, Unavailable
from duepost.media import uploads
from duepost.model import post_links
from duepost.model.account import Account
from duepost.model.actor import Actor
from duepost.model.content import Content
from duepost.model.post_links import PostLink
from duepost.model.requests import ContentInput, PostBody
from duepost.store import accounts
from duepost.threads.client import Listed, Threads
from duepost.threads.errors import ThreadsError

BodyT = TypeVar("BodyT", bound=PostBody)
ContentT = TypeVar("ContentT", bound=ContentInput)

_LINKING = ("quote_post_id", "reply_to_id")
# A request has 29 seconds.
_TIME_FOR_CALLS = timedelta(seconds=10)


def resolved(body: BodyT, account_id: str, actor: Actor, before: Sequence[Content] = ()) -> BodyT:
    """The checked request, with an id for each link. `before` is what an edit replaces."""
    parts: tuple[ContentInput, ...] = (body, *body.replies)
    kept = {item.url for content in before for item in content.media}
    hidden = uploads.hidden_from(actor, {it.url for part in parts for it in part.media} - kept)
    problems = [
        Problem.in_part(
            index, len(parts), f"media[{at}].url", uploads.gone(it.url).problems[0].text
        )
        for index, part in enumerate(parts)
        for at, it in enumerate(part.media)
        if it.url in hidden
        for problem in uploads.gone(it.url).problems
    ]

    def with_ids(index: int, part: ContentT) -> ContentT:
        for name in _LINKING:
            if link := post_links.parse(getattr(part, name)):
                account = accounts.repo.get(account_id)
                if threads_id := _id_of(link, account):
                    part = replace(part, **{name: threads_id})
                else:
                    problems.append(Problem.in_part(index, len(parts), name, _not_found(account)))
        return part

    first = with_ids(0, body)
    replies = tuple(with_ids(index, reply) for index, reply in enumerate(body.replies, 1))
    if problems:
        raise Invalid(*problems)
    return replace(first, replies=replies)


def _not_found(account: Account) -> str:
    return (
        f"This is not the link of a recent post of @{account.username}. Threads tells the id "
        "behind a link only for the account's own posts; for any other, give its id."
    )


def _id_of(link: PostLink, account: Account) -> str | None:
    if link.username and link.username.lower() != account.username.lower():
        return None
    known = _ids_by_shortcode(account.id, account.connected_at)
    if link.shortcode not in known:
        try:
            with tokens.threads_for(account, clock.now() + _TIME_FOR_CALLS) as threads:
                for page in _pages(threads):
                    known |= {post_links.shortcode(it.permalink): str(it.id) for it in page}
                    if link.shortcode in known:
                        break
        except (ThreadsError, tokens.NoToken) as error:
            message = f"Threads did not list the account's posts, to find the link's id. {error}"
            raise Unavailable(message) from None
    return known.get(link.shortcode)


@lru_cache(maxsize=32)  # The composer asks again as people type, and an import for many rows.
def _ids_by_shortcode(*account: object) -> dict[str | None, str]:
    return {}


def _pages(threads: Threads) -> Iterator[list[Listed]]:
    """Of posts and of replies in turn, so that a recent one of either is found soon."""
    lists = threads.pages("threads", fields="id,permalink"), _reply_pages(threads)
    first_pages_first = chain.from_iterable(zip_longest(*lists))
    return (page for page, _ in filter(None, first_pages_first))


def _reply_pages(threads: Threads) -> Iterator[tuple[list[Listed], bool]]:
    try:
        yield from threads.pages("replies", fields="id,permalink")
    except ThreadsError as error:
        if error.reason != "permission":  # That list needs an optional scope.
            raise
