"""Finds the id behind the link of one of an account's own posts, in Threads' lists."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from functools import lru_cache
from itertools import islice

from duepost import clock
from duepost.accounts import tokens
from duepost.model import post_links
from duepost.model.account import Account
from duepost.model.post_links import PostLink
from duepost.threads.client import Listed, Threads
from duepost.threads.errors import ThreadsError

# A request has 29 seconds, and an import asks for many links within one.
_TIME_FOR_CALLS = timedelta(seconds=10)
_LONG_AGO = datetime.min.replace(tzinfo=UTC)
# How long each reading serves: of the newest pages, of all, and one that failed.
_NEWEST_LAST, _ALL_LAST = timedelta(seconds=5), timedelta(minutes=10)
_FAILURE_LASTS = timedelta(seconds=30)


class NoId(Exception):
    """Says why, for the user."""


@dataclass
class _Known:
    ids: dict[str | None, str] = field(default_factory=dict)
    newest_until: datetime = _LONG_AGO
    all_until: datetime = _LONG_AGO
    failure: str = ""
    failure_until: datetime = _LONG_AGO


def id_of(link: PostLink, account: Account) -> str:
    known, code = _known(account.id), link.shortcode
    if not link.username or link.username.lower() == account.username.lower():
        if code not in known.ids and clock.now() >= known.newest_until:
            _read(known, account, pages=1)
            known.newest_until = clock.now() + _NEWEST_LAST
        if code not in known.ids and clock.now() >= known.all_until:
            _read(known, account, pages=None)
            known.all_until = clock.now() + _ALL_LAST
        if code in known.ids:
            return known.ids[code]
    raise NoId(
        f"This is not the link of a recent post of @{account.username}. Threads tells the id "
        "behind a link only for the account's own posts; for any other, give its id."
    )


@lru_cache(maxsize=32)
def _known(account_id: str) -> _Known:
    return _Known()


def _read(known: _Known, account: Account, pages: int | None) -> None:
    if clock.now() >= known.failure_until:
        try:
            with tokens.threads_for(account, clock.now() + _TIME_FOR_CALLS) as threads:
                for each in _listed(threads, pages):
                    known.ids[post_links.shortcode(each.permalink)] = str(each.id)
            return
        except (ThreadsError, tokens.NoToken) as error:
            known.failure, known.failure_until = str(error), clock.now() + _FAILURE_LASTS
    raise NoId(f"Give the post's id, or try again later: Threads did not list it. {known.failure}")


def _listed(threads: Threads, pages: int | None) -> Iterator[Listed]:
    for edge in "threads", "replies":
        try:
            for page, _ in islice(threads.pages(edge, fields="id,permalink"), pages):
                yield from page
        except ThreadsError as error:
            if (edge, error.reason) != ("replies", "permission"):  # That needs an optional scope.
                raise
