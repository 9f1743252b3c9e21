"""Finds an account's live posts: in Threads' list, and among duepost's own."""

from collections.abc import Callable
from datetime import datetime, timedelta
from functools import partial

from msgspec.structs import replace

from duepost import clock
from duepost.insights import entries
from duepost.insights.ledger import Ledger
from duepost.model.collection import Collection, Stretch
from duepost.model.figures import Entry
from duepost.model.post import State
from duepost.store import listing, posts
from duepost.threads.errors import ThreadsError
from duepost.threads.figures import Reader

HISTORY = timedelta(days=730)
# A post can show in Threads' list late, and with an earlier time.
_LIST_OVERLAP = timedelta(hours=2)
# duepost's own are listed by their scheduled time, which a late post is well past.
_MATCH_OVERLAP = timedelta(hours=26)
_REMATCHED, _REMATCH_EVERY = timedelta(days=35), timedelta(days=1)
_MOST_PAGES_AGAIN = 3

# Reads and stores one page, and gives the cursor of the next.
ReadPage = Callable[[Stretch], str | None]


def list_new(state: Collection, reader: Reader, ledger: Ledger) -> Collection:
    """Reads one page. The first time, what it leaves is the account's history."""
    now = clock.now()
    since = state.listed_at - _LIST_OVERLAP if state.listed_at else now - HISTORY
    left = _step(partial(_list_page, reader, ledger), (Stretch(since), *state.unlisted))
    return replace(state, listed_at=now, unlisted=left)


def list_more(state: Collection, reader: Reader, ledger: Ledger) -> Collection:
    try:
        return replace(state, unlisted=_step(partial(_list_page, reader, ledger), state.unlisted))
    except ThreadsError as error:
        first, *others = state.unlisted
        if error.reason != "invalid" or not first.cursor:
            raise
        # A cursor doesn't last for ever.
        return replace(state, unlisted=(Stretch(first.since), *others))


def list_again(reader: Reader, ledger: Ledger, since: datetime, until: datetime) -> None:
    """For a refresh, which also finds a post that Threads listed very late."""
    left: tuple[Stretch, ...] = (Stretch(since),)
    for _ in range(_MOST_PAGES_AGAIN):
        if left and clock.now() < until:
            left = _step(partial(_list_page, reader, ledger), left)


def match_new(state: Collection, ledger: Ledger) -> Collection:
    """Like `list_new`, for duepost's own posts. It makes no call to Threads."""
    now = clock.now()
    since = state.matched_at - _MATCH_OVERLAP if state.matched_at else now - HISTORY
    if not state.rematched_at or now >= state.rematched_at + _REMATCH_EVERY:
        since, state = min(since, now - _REMATCHED), replace(state, rematched_at=now)
        # A bundle that broke has a live first part all the same.
        _match_page(state.id, ledger, Stretch(since), "failed")
    left = _step(partial(_match_page, state.id, ledger), (Stretch(since),))
    # One that reaches back further will come past the same posts.
    kept = tuple(it for it in state.unmatched if not left or it.since < since)
    return replace(state, matched_at=now, unmatched=(*left, *kept))


def match_more(state: Collection, ledger: Ledger) -> Collection:
    left = _step(partial(_match_page, state.id, ledger), state.unmatched)
    return replace(state, unmatched=left)


def match_between(
    account_id: str, ledger: Ledger, start: datetime, end: datetime, until: datetime
) -> None:
    """Brings the labels of a period's posts up to date, as far as there is time."""
    states: tuple[State, ...] = ("published", "failed")
    for state in states:
        read = partial(
            posts.page, account=account_id, state=state, since=start, until=end, descending=True
        )
        for page in listing.pages(read):
            ledger.add(list(filter(None, map(entries.of_post, page))))
            if clock.now() >= until:
                return


def with_latest(known: list[Entry], state: Collection) -> list[Entry]:
    """Adds what duepost has published since the last run, so that a report's counts don't lag."""
    since = state.matched_at and state.matched_at - _MATCH_OVERLAP
    page = posts.page(account=state.id, state="published", since=since, descending=True)
    by_id = {entry.threads_id: entry for entry in known}
    for entry in filter(None, map(entries.of_post, page.items)):
        by_id[entry.threads_id] = entries.merged(by_id.get(entry.threads_id), entry)
    return list(by_id.values())


def _step(read: ReadPage, stretches: tuple[Stretch, ...]) -> tuple[Stretch, ...]:
    first, *others = stretches
    cursor = read(first)
    return (replace(first, cursor=cursor), *others) if cursor else tuple(others)


def _list_page(reader: Reader, ledger: Ledger, stretch: Stretch) -> str | None:
    listed, cursor = reader.posts(stretch.since, stretch.cursor)
    ledger.add(list(filter(None, map(entries.of_listed, listed))))
    return cursor


def _match_page(
    account_id: str, ledger: Ledger, stretch: Stretch, state: State = "published"
) -> str | None:
    page = posts.page(
        account=account_id, state=state, since=stretch.since, cursor=stretch.cursor, descending=True
    )
    ledger.add(list(filter(None, map(entries.of_post, page.items))))
    return page.cursor
