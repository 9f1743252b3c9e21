"""Imports a whole file on the server, over as many requests as it takes."""

from collections import Counter
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import NamedTuple

from msgspec.structs import replace

from duepost import clock, ids
from duepost.errors import Conflict
from duepost.model.actor import Actor
from duepost.scheduling import import_matches, importing
from duepost.schemas.imports import MAX_NAME, Batch, Outcome
from duepost.sheets import batches, planning, reports
from duepost.sheets.reading import Reading
from duepost.sheets.reports import Choices, Fate, ImportReport

_STAMP_LENGTH = 8


class FileImport(NamedTuple):
    id: str
    account: str
    name: str
    data: bytes
    reading: Reading


@dataclass(frozen=True)
class Progress:
    # What became of the rows of this call. The first call adds those that need no storing.
    totals: Counter[Fate]
    # The next call goes on from this position. None after the last.
    next: int | None
    total: int


class PreviewOutdated(Conflict):
    def __init__(self) -> None:
        super().__init__("The settings or the posts have changed since the last preview.")


def preview(file: FileImport, actor: Actor) -> ImportReport:
    """What importing a file would do. Raises `BadFile` if no row of it can be imported."""
    account = importing.account_for(file.account, actor)
    about = planning.TargetAccount(account.id, account.username, account.timezone)
    plan = planning.plan(file.data, file.reading, account=about, now=clock.now())
    waiting = partial(import_matches.waiting, account)
    return reports.preview(plan, _batch(file), lambda it: importing.run(it, actor).items, waiting)


# The calls for one file follow each other, so it is read and matched once.
_last_preview = lru_cache(maxsize=1)(preview)


def receipt(file: FileImport, report: ImportReport) -> str:
    """Stands for what a preview showed: how the file was read, and each match's revision."""
    stamps = (_stamp(outcome) for _, outcome in report.matches)
    return " ".join([_reading_stamp(file), *stamps])


def store(file: FileImport, shown: str, choices: Choices, actor: Actor, start: int = 0) -> Progress:
    """Stores as much as fits one request, and skips bad rows. `shown` is a preview's receipt."""
    if not start:
        _last_preview.cache_clear()
    seen = set(shown.split())
    if _reading_stamp(file) not in seen:
        raise PreviewOutdated
    report = _last_preview(file, actor)
    unseen = {it.row for _, it in report.matches if _stamp(it) not in seen}
    if unseen and not start:
        raise PreviewOutdated
    # A position counts every row, so it holds even if another process has read the file anew.
    in_order = sorted(report.lines, key=lambda line: ("next_slot" in line[0].request, line[0].row))
    to_store = {it.row: it for it in reports.rows_to_store(report, choices) if it.row not in unseen}
    left = [outcome for _, outcome in in_order[start:]]
    rows = next(batches.chunks(to_store[it.row] for it in left if it.row in to_store), ())
    stored = {it.row: it for it in importing.run(replace(_batch(file), rows=rows), actor).items}
    unsent = (n for n, it in enumerate(left) if it.row in to_store and it.row not in stored)
    count = next(unsent, len(left))
    totals = Counter(reports.fate(stored.get(it.row, it)) for it in left[:count])
    if not start:
        totals += ImportReport(report.plan, []).totals
    return Progress(totals, start + count if count < len(left) else None, len(in_order))


def _batch(file: FileImport) -> Batch:
    name = file.name[:MAX_NAME]
    return Batch(file.account, (), import_id=file.id, name=name, timezone=file.reading.timezone)


def _reading_stamp(file: FileImport) -> str:
    return ids.derived(repr((file.account, file.reading)))


def _stamp(outcome: Outcome) -> str:
    assert outcome.match
    about = f"{outcome.row}:{outcome.match.id}:{outcome.match.revision}"
    return ids.derived(about)[:_STAMP_LENGTH]
