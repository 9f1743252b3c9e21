"""Takes a plan to the server. The command line and the console both go through this."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from msgspec.structs import replace

from duepost.schemas.imports import Batch, BatchRow, Outcome, Result, Sketch, Update
from duepost.sheets import batches, matching
from duepost.sheets.planning import Plan, PlannedPost
from duepost.sheets.rows import RowError

Send = Callable[[Batch], list[Outcome]]
Line = tuple[PlannedPost, Outcome]
Choice = Literal["update", "new", "skip"]
# Every row that is not empty ends as one of these.
Fate = Literal["imported", "updated", "before", "cancelled", "left", "skipped", "bad"]


@dataclass(frozen=True)
class Choices:
    """What the user wants done with the rows that match a waiting post."""

    for_all: Choice | None = None
    by_row: Mapping[int, Choice] = field(default_factory=dict)

    def of(self, outcome: Outcome) -> Choice | None:
        """None if the row can't be dealt with until the user has chosen."""
        if outcome.row in self.by_row:
            return self.by_row[outcome.row]
        if outcome.result == "matches":
            return self.for_all
        # The row was imported before. Only a choice for this very row undoes someone's edit.
        is_safe = outcome.match and not outcome.match.stale
        return "update" if self.for_all == "update" and is_safe else "skip"


@dataclass(frozen=True)
class ImportReport:
    """What became of each row of a file, or would. Every list is in the file's order."""

    plan: Plan
    lines: list[Line]

    @property
    def posts(self) -> list[Line]:
        """The rows that are ready or created, with the time that each has got."""
        return self._with("ready", "created")

    @property
    def updated(self) -> list[Line]:
        return self._with("updated")

    @property
    def existing(self) -> list[Outcome]:
        """The rows that have a post already."""
        return [outcome for _, outcome in self._with("exists")]

    @property
    def matches(self) -> list[Line]:
        """The rows that could update a waiting post."""
        return [line for line in self._with("matches", "exists") if line[1].match]

    @property
    def errors(self) -> list[RowError]:
        refusals = [RowError(it.row, message) for _, it in self.lines for message in it.errors]
        return sorted(self.plan.errors + refusals, key=lambda error: error.row)

    @property
    def totals(self) -> Counter[Fate]:
        totals = Counter(fate(outcome) for _, outcome in self.lines)
        totals["skipped"] += len(self.plan.skipped)
        totals["bad"] += len({error.row for error in self.plan.errors})
        return totals

    def _with(self, *results: Result) -> list[Line]:
        return [line for line in self.lines if line[1].result in results]


_FATES: dict[Result, Fate] = {
    "ready": "imported",
    "created": "imported",
    "updated": "updated",
    "exists": "before",
    "matches": "left",
    "refused": "bad",
}


def fate(outcome: Outcome) -> Fate:
    if outcome.state == "cancelled":
        return "cancelled"
    return "left" if outcome.result == "exists" and outcome.match else _FATES[outcome.result]


def preview(
    plan: Plan, batch: Batch, send: Send, waiting: Callable[[], Iterable[Sketch]]
) -> ImportReport:
    """Asks what an import would do. `batch` has no rows; `waiting` reads the account's posts.

    The file is matched here as a whole, since one batch can't show which posts belong to the rows
    of another.
    """
    batch, planned = replace(batch, dry_run=True), plan.posts + plan.past
    report = _run(ImportReport(plan, []), [_row(each) for each in planned], batch, send)
    if not (ready := report.posts):
        return report
    known = {outcome.id for _, outcome in report.lines if outcome.result != "ready"}
    if not (free := [post for post in waiting() if post.id not in known]):
        return report
    pairs = matching.pair((Sketch.of_request(it.row, it.request) for it, _ in ready), free)
    if not pairs:
        return report
    # A row that matches takes no slot, so those of the others may change.
    has_slot_rows = any("next_slot" in it.request for it, _ in ready)
    again = [it for it, _ in ready if it.row in pairs or has_slot_rows]
    rows = [
        replace(_row(it), exported_id=pairs.get(it.row), exported_revision=None) for it in again
    ]
    return _run(report, rows, batch, send)


def rows_to_store(previewed: ImportReport, choices: Choices) -> list[BatchRow]:
    """The rows that the preview found ready, and the matches that were chosen, in sending order."""
    rows = [_row(planned) for planned, _ in previewed.posts]
    for planned, outcome in previewed.matches:
        if (choice := choices.of(outcome)) == "new":
            rows.append(replace(_row(planned), exported_id=None))
        elif choice == "update" and (match := outcome.match):
            revision = planned.exported_revision if planned.exported_id == match.id else None
            update = Update(match.id, match.revision)
            rows.append(replace(_row(planned), exported_revision=revision, update=update))
    return _in_order(rows)


def store(previewed: ImportReport, choices: Choices, batch: Batch, send: Send) -> ImportReport:
    """With a batch that is a dry run, it shows what the choices would do."""
    return _run(previewed, rows_to_store(previewed, choices), batch, send)


def _row(planned: PlannedPost) -> BatchRow:
    exported = planned.exported_id, planned.exported_revision
    return BatchRow(planned.row, planned.request, planned.key, *exported, as_new=True)


def _in_order(rows: Iterable[BatchRow]) -> list[BatchRow]:
    """Rows with a time go first, so that the others get the slots which those leave free."""
    return sorted(rows, key=lambda row: (_wants_slot(row), row.row))


def _run(before: ImportReport, rows: list[BatchRow], batch: Batch, send: Send) -> ImportReport:
    """The report with a new outcome for each of these rows."""
    plan, outcomes = before.plan, {outcome.row: outcome for _, outcome in before.lines}
    # A dry run leaves no trace, so each batch is told which times the ones before it would take.
    reserved: set[datetime] = set()
    for chunk in batches.chunks(_in_order(rows)):
        to_avoid = reserved if batch.dry_run and _wants_slot(chunk[-1]) else ()
        replies = send(replace(batch, rows=chunk, reserved=tuple(to_avoid)))
        for row, reply in zip(chunk, replies, strict=True):
            outcomes[row.row] = reply
            if reply.scheduled_at and reply.result in ("ready", "created"):
                if _wants_slot(row):
                    batch = replace(batch, slots_after=reply.scheduled_at)
                elif not reply.scheduled_at.microsecond:
                    reserved.add(reply.scheduled_at)
    planned = sorted(plan.posts + plan.past, key=lambda each: each.row)
    return ImportReport(plan, [(it, _warned(outcomes[it.row], it.warnings)) for it in planned])


def _warned(outcome: Outcome, from_file: Sequence[str]) -> Outcome:
    return replace(outcome, warnings=tuple(dict.fromkeys((*from_file, *outcome.warnings))))


def _wants_slot(row: BatchRow) -> bool:
    return "next_slot" in row.post and not row.update
