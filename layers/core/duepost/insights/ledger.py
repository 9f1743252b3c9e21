"""Stores what a run finds, and notes when each day that it touched is next due."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from datetime import date, datetime, timedelta
from functools import partial

from duepost.insights import entries
from duepost.model.figures import Entry
from duepost.store import figures
from duepost.store.figures import Entries

# Gives what an entry becomes, from what is stored of it.
Change = Callable[[Entry | None], Entry]


class Ledger:
    def __init__(self, account_id: str) -> None:
        self._account_id = account_id
        # None for a day that has nothing more to read.
        self.due: dict[date, datetime | None] = {}

    def add(self, found: Sequence[Entry]) -> None:
        self.change([(entry, partial(entries.merged, new=entry)) for entry in found])

    def change(self, changes: Sequence[tuple[Entry, Change]]) -> None:
        # Threads' time for a post and duepost's can lie on either side of midnight.
        days = {day for entry, _ in changes for day in around(entry.day)}
        stored = figures.entries_by_day(self._account_id, days)
        homes = {entry.threads_id: day for day, held in stored.items() for entry in held}
        by_day: dict[date, list[tuple[str, Change]]] = defaultdict(list)
        for entry, change in changes:
            by_day[homes.get(entry.threads_id, entry.day)].append((entry.threads_id, change))
        decisions = {day: partial(_applied, its) for day, its in by_day.items()}
        for day, held in figures.change(self._account_id, decisions).items():
            self._note(day, held.values())

    def read(self, days: Iterable[date]) -> list[Entry]:
        stored = figures.entries_by_day(self._account_id, days)
        for day, held in stored.items():
            self._note(day, held)
        return [entry for held in stored.values() for entry in held]

    def applied_to(self, due: dict[str, datetime]) -> dict[str, datetime]:
        noted = {str(day): at for day, at in self.due.items()}
        return {day: at for day, at in (due | noted).items() if at}

    def _note(self, day: date, held: Iterable[Entry]) -> None:
        self.due[day] = min(filter(None, (entry.due_at for entry in held)), default=None)


def around(day: date) -> list[date]:
    return [day + timedelta(offset) for offset in (-1, 0, 1)]


def _applied(changes: list[tuple[str, Change]], held: Entries) -> Entries:
    for threads_id, change in changes:
        held[threads_id] = change(held.get(threads_id))
    return held
