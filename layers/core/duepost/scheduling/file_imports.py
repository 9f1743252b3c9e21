"""Imports a whole file on the server, over as many requests as it takes."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import NamedTuple

from msgspec.structs import replace

from duepost import clock, ids
from duepost.errors import Conflict
from duepost.model.actor import Actor
from duepost.scheduling import import_matches, importing
from duepost.scheduling.chosen_files import Chosen, ChosenFiles
from duepost.schemas.imports import MAX_NAME, Batch, Outcome
from duepost.sheets import batches, named_files, planning, reports
from duepost.sheets.reading import Reading
from duepost.sheets.reports import Choices, Fate, ImportReport

_STAMP_LENGTH = 8


class FileImport(NamedTuple):
    id: str
    account: str
    name: str
    data: bytes
    reading: Reading
    chosen: tuple[Chosen, ...] = ()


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


class UploadsNeeded(Exception):
    """Nothing is stored until these have been uploaded."""

    def __init__(self, files: Sequence[Chosen]) -> None:
        super().__init__()
        self.files = files


def preview(file: FileImport, actor: Actor) -> ImportReport:
    return preview_with_files(file, actor)[0]


def preview_with_files(file: FileImport, actor: Actor) -> tuple[ImportReport, ChosenFiles]:
    """What importing a file would do. Raises `BadFile` if no row of it can be imported."""
    account = importing.account_for(file.account, actor)
    about = planning.TargetAccount(account.id, account.username, account.timezone)
    plan = planning.plan(file.data, file.reading, account=about, now=clock.now())
    waiting = partial(import_matches.waiting, account)
    files = ChosenFiles(file.chosen)

    def send(batch: Batch) -> list[Outcome]:
        return importing.run(batch, actor).items

    return reports.preview(plan, _batch(file), send, waiting, files), files


# The calls for one file follow each other, so it is read and matched once.
_last_preview = lru_cache(maxsize=1)(preview_with_files)


def receipt(file: FileImport, report: ImportReport) -> str:
    """Stands for what a preview showed: how the file was read, and each match's revision."""
    stamps = (_stamp(outcome) for _, outcome in report.matches)
    return " ".join([_reading_stamp(file), *stamps])


def store(
    file: FileImport,
    shown: str,
    choices: Choices,
    actor: Actor,
    start: int = 0,
    uploaded: Sequence[str] = (),
) -> Progress:
    """Stores as much as fits one request, and skips bad rows. `shown` is a preview's receipt."""
    if not start:
        _last_preview.cache_clear()
    seen = set(shown.split())
    if _reading_stamp(file) not in seen:
        raise PreviewOutdated
    report, files = _last_preview(file, actor)
    unseen = {it.row for _, it in report.matches if _stamp(it) not in seen}
    if unseen and not start:
        raise PreviewOutdated
    # A position counts every row, so it holds even if another process has read the file anew.
    in_order = sorted(report.lines, key=lambda line: ("next_slot" in line[0].request, line[0].row))
    chosen_rows = reports.rows_to_store(report, choices, uploaded)
    to_store = {it.row: it for it in chosen_rows if it.row not in unseen}
    needed = (files.by_name[name] for name in reports.files_to_upload(report, to_store.values()))
    done = named_files.by_fingerprint(uploaded)
    if unsent_files := {it.fingerprint: it for it in needed if it.fingerprint not in done}:
        raise UploadsNeeded(list(unsent_files.values()))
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
    return ids.derived(repr((file.account, file.reading, *file.chosen)))


def _stamp(outcome: Outcome) -> str:
    assert outcome.match
    about = f"{outcome.row}:{outcome.match.id}:{outcome.match.revision}"
    return ids.derived(about)[:_STAMP_LENGTH]
