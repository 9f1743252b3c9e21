"""Where figures are kept. Every key follows from an account and a date, so reads need no index."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from datetime import date, datetime
from functools import partial
from typing import Any

from msgspec import field
from msgspec.structs import replace

from duepost import parallel
from duepost.errors import Unavailable
from duepost.model.collection import Collection
from duepost.model.figures import Entry
from duepost.model.record import Record, Stored
from duepost.store import listing
from duepost.store.repository import MAX_RACES, Attributes, Repository

# With every field at its limit, so many stay under DynamoDB's 400 KB.
ENTRIES_PER_ITEM = 32

Entries = dict[str, Entry]


class PostFigures(Record, frozen=True, kw_only=True):
    """Posts of one UTC day. When it is full, the day goes on in the next number."""

    entries: tuple[Entry, ...] = ()


class FollowerCount(Stored, frozen=True):
    at: datetime
    followers: int


class AccountFigures(Record, frozen=True, kw_only=True):
    """One month. Followers are by UTC hour, to suit any zone, and views by Pacific day."""

    followers: dict[str, FollowerCount] = field(default_factory=dict)
    profile_views: dict[str, int] = field(default_factory=dict)


def _listed_as(kind: str) -> Callable[[Record], Attributes]:
    # Only `forget` lists them.
    return lambda record: {"kind": kind, "position": record.id}


of_posts = Repository("post_figures", PostFigures, _listed_as("post_figures"))
of_accounts = Repository("account_figures", AccountFigures, _listed_as("account_figures"))
collections = Repository("collection", Collection)
REPOSITORIES: tuple[Repository[Any], ...] = (of_posts, of_accounts, collections)


def entries(account_id: str, days: Iterable[date]) -> list[Entry]:
    return [entry for held in entries_by_day(account_id, days).values() for entry in held]


def entries_by_day(account_id: str, days: Iterable[date]) -> dict[date, list[Entry]]:
    found = _items(account_id, days).items()
    return {day: [entry for item in items for entry in item.entries] for day, items in found}


def change(
    account_id: str, decisions: Mapping[date, Callable[[Entries], Entries]]
) -> dict[date, Entries]:
    """Applies each decision to its day's entries, by Threads id. It may add and replace them."""
    known = _items(account_id, decisions)

    def of_day(day: date) -> Entries:
        items = known[day]
        for _ in range(MAX_RACES):
            decided = decisions[day]({it.threads_id: it for item in items for it in item.entries})
            if _write(account_id, day, items, tuple(decided.values())):
                return decided
            items = _items(account_id, [day])[day]
        raise Unavailable("These figures are changing quickly. Try again.")

    return {day: of_day(day) for day in decisions}


def _write(account_id: str, day: date, items: list[PostFigures], new: tuple[Entry, ...]) -> bool:
    for number, start in enumerate(range(0, len(new), ENTRIES_PER_ITEM)):
        old = items[number] if number < len(items) else PostFigures(id=_id(account_id, day, number))
        held = new[start : start + ENTRIES_PER_ITEM]
        if held != old.entries and not of_posts.put(replace(old, entries=held)):
            return False
    return True


def _items(account_id: str, days: Iterable[date]) -> dict[date, list[PostFigures]]:
    found: dict[date, list[PostFigures]] = {day: [] for day in days}
    unread = list(found)
    while unread:
        wanted = {_id(account_id, day, len(found[day])): day for day in unread}
        unread = []
        for item in of_posts.find_many(list(wanted)):
            found[wanted[item.id]].append(item)
            if len(item.entries) >= ENTRIES_PER_ITEM:
                unread.append(wanted[item.id])
    return found


def _id(account_id: str, day: date, number: int) -> str:
    return f"{account_id}#{day}#{number}"


def audience(account_id: str, days: Iterable[date]) -> tuple[list[FollowerCount], dict[date, int]]:
    """The follower counts, oldest first, and the profile's views, of these days' months."""
    months = of_accounts.find_many(sorted({_month_id(account_id, day) for day in days}))
    counts = sorted((it for each in months for it in each.followers.values()), key=lambda it: it.at)
    views = (pair for each in months for pair in each.profile_views.items())
    return counts, {date.fromisoformat(day): count for day, count in views}


def add_audience(
    account_id: str, counts: Iterable[FollowerCount], profile_views: Mapping[date, int]
) -> None:
    followers: dict[str, dict[str, FollowerCount]] = defaultdict(dict)
    views: dict[str, dict[str, int]] = defaultdict(dict)
    for count in counts:
        followers[_month_id(account_id, count.at)][f"{count.at:%Y-%m-%dT%H}"] = count
    for day, seen in profile_views.items():
        views[_month_id(account_id, day)][str(day)] = seen

    def added(old: AccountFigures) -> AccountFigures:
        return replace(
            old,
            followers=old.followers | followers[old.id],
            profile_views=old.profile_views | views[old.id],
        )

    for month in followers.keys() | views.keys():
        of_accounts.upsert(AccountFigures(id=month), added)


def _month_id(account_id: str, day: date) -> str:
    return f"{account_id}#{day:%Y-%m}"


def collection(account_id: str) -> Collection:
    return collections.find(account_id) or Collection(id=account_id)


def change_collection(account_id: str, decide: Callable[[Collection], Collection]) -> Collection:
    if not (known := collection(account_id)).version:
        return collections.upsert(known, decide)
    decided = decide(known)
    if decided == known:
        return known
    return collections.put(decided) or collections.change(account_id, decide)


def forget(account_id: str) -> None:
    """Deletes all of an account's figures."""
    kept: tuple[Repository[Any], ...] = (of_posts, of_accounts)
    start = f"{account_id}#"
    for repo in kept:
        page = partial(
            listing.page, repo, "by_kind", repo.kind, start=start, end=start + listing.LAST
        )
        for found in listing.pages(page):
            parallel.each(repo.discard, [record.id for record in found])
    collections.discard(account_id)
