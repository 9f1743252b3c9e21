"""Pages through a listing index: one query for the keys, one read for the current records."""

import base64
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain
from typing import Generic, TypeVar

from pynamodb.expressions.condition import Condition

from duepost import parallel
from duepost.errors import Invalid
from duepost.model.record import MAX_PAGE, Record
from duepost.store import table
from duepost.store.repository import Repository
from duepost.store.table import Index, Item, PositionPages

R = TypeVar("R", bound=Record)

# Positions are ASCII, so these sort before and after all of them.
FIRST, LAST = "!", "~"
_POSITIONS_A_STEP = 1000


@dataclass(frozen=True)
class Page(Generic[R]):
    items: list[R]
    cursor: str | None


def page(
    repo: Repository[R],
    index: Index,
    *keys: str,
    start: str = FIRST,
    end: str = LAST,
    cursor: str | None = None,
    limit: int = MAX_PAGE,
    descending: bool = False,
) -> Page[R]:
    """The partitions that `keys` name are read as one list, with a query for each."""
    rows = _rows(index, keys, start, end, cursor, limit, descending)
    records = repo.find_many([row.record_id for row in rows[:limit]])
    return Page(records, cursor_at(rows[limit - 1].position) if len(rows) > limit else None)


def position_pages(
    index: Index, keys: Sequence[str], start: str, end: str, cursor: str | None, descending: bool
) -> PositionPages:
    """The positions alone, of the same list. Each step is a query for each partition."""
    while True:
        rows = _rows(index, keys, start, end, cursor, _POSITIONS_A_STEP, descending)
        positions = [row.position for row in rows[:_POSITIONS_A_STEP]]
        if len(positions) == len(rows):
            yield positions, None
            return
        yield positions, positions[-1]
        cursor = cursor_at(positions[-1])


def _rows(
    index: Index,
    keys: Sequence[str],
    start: str,
    end: str,
    cursor: str | None,
    limit: int,
    descending: bool,
) -> list[Item]:
    """The first `limit` rows after the cursor, and more only if the list goes on."""
    within, after = remaining(start, end, cursor, descending)
    if within is None:
        return []

    def first_of(key: str) -> list[Item]:
        # The bounds are inclusive, so one row may be the cursor's own; one more shows a next page.
        return list(table.query(index, key, within, descending=descending, limit=limit + 2))

    rows = (row for found in parallel.each(first_of, keys) for row in found)
    later = (row for row in rows if row.position != after)
    return sorted(later, key=lambda row: row.position, reverse=descending)


def of_records(
    repo: Repository[R], records: Iterable[R], cursor: str | None, limit: int
) -> Page[R]:
    """Like `of_kind`, for records that are read already. Its cursor tells of no other record."""
    after = _position(cursor) if cursor else ""
    by_position = {str(repo.attributes(record)["position"]): record for record in records}
    left = sorted(position for position in by_position if position > after)
    further = cursor_at(left[limit - 1]) if len(left) > limit else None
    return Page([by_position[position] for position in left[:limit]], further)


def remaining(
    start: str, end: str, cursor: str | None, descending: bool
) -> tuple[Condition | None, str | None]:
    """The positions that are left, if any are, and the cursor's own, which is among them."""
    after = _position(cursor) if cursor else None
    if after:
        start, end = (start, min(end, after)) if descending else (max(start, after), end)
    return Item.position.between(start, end) if start <= end else None, after


def of_kind(repo: Repository[R], cursor: str | None = None, limit: int = MAX_PAGE) -> Page[R]:
    """For records whose attributes hold `kind` and `position`."""
    return page(repo, "by_kind", repo.kind, cursor=cursor, limit=limit)


def pages(read: Callable[..., Page[R]]) -> Iterator[list[R]]:
    """The records of each page that `read(cursor=...)` gives. A page is read when it is needed."""
    cursor = None
    while True:
        found = read(cursor=cursor)
        yield found.items
        if not (cursor := found.cursor):
            return


def every(repo: Repository[R]) -> list[R]:
    return list(chain.from_iterable(pages(partial(of_kind, repo))))


def cursor_at(position: str) -> str:
    return base64.urlsafe_b64encode(position.encode()).decode().rstrip("=")


def _position(cursor: str) -> str:
    try:
        position = base64.b64decode(cursor + "=" * (-len(cursor) % 4), "-_", True).decode("ascii")
    except ValueError:
        position = ""
    if not 0 < len(position) <= 256:
        raise Invalid.at("cursor", "This is not a cursor from an earlier page.")
    return position
