"""Guarded writes of a record and some others in one transaction: all are stored, or none."""

from collections.abc import Sequence
from typing import TypeVar

from pynamodb.exceptions import TransactWriteError

from duepost.model.record import Record
from duepost.store import table
from duepost.store.repository import R, Repository

Other = TypeVar("Other", bound=Record)


def put(
    repo: Repository[R],
    record: R,
    other_repo: Repository[Other],
    others: Sequence[tuple[Other, dict[str, str | None]]],
) -> tuple[R, list[Other]] | None:
    """Each of `others` comes with attributes for its item. None if another write won.

    As with a single write, the first record's owner token shows a write whose reply was lost.
    """
    if not others:
        alone = repo.put(record)
        return (alone, []) if alone else None
    writes = table.transaction()
    stored, rest = repo.put_in(writes, record), []
    for other, attributes in others:
        successor, item, unchanged = other_repo._successor(other, attributes)
        table.put_in(writes, item, unchanged)
        rest.append(successor)
    try:
        written = table.commit(writes)
    except TransactWriteError:
        if repo._is_own(stored):
            return stored, rest
        raise
    return (stored, rest) if written or repo._is_own(stored) else None
