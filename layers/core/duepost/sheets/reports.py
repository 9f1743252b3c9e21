"""Takes a plan to the server. The command line and the console both go through this."""

import dataclasses
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from msgspec.structs import replace

from duepost.schemas.imports import Batch, BatchRow, Outcome, Result, Sketch, Update
from duepost.sheets import batches, matching, named_files
from duepost.sheets.named_files import Found, Source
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
    found: Mapping[str, Found] = field(default_factory=dict)
    """The files that the rows name, of those that could be read."""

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
    def changed_files(self) -> list[RowError]:
        """A word on each file that is not what it was when its row was imported."""
        return [
            RowError(outcome.row, f"{name} has changed since this row was imported. {advice}")
            for _, outcome in self._with("exists")
            for advice in [_TO_UPDATE if outcome.match else _TO_POST_ANEW]
            for name in self.plan.files.get(outcome.row, ())
            if name in self.found and self.found[name].fingerprint in outcome.changed_files
        ]

    @property
    def totals(self) -> Counter[Fate]:
        totals = Counter(fate(outcome) for _, outcome in self.lines)
        totals["skipped"] += len(self.plan.skipped)
        totals["bad"] += len({error.row for error in self.plan.errors})
        return totals

    def _with(self, *results: Result) -> list[Line]:
        return [line for line in self.lines if line[1].result in results]


_TO_UPDATE = "Its post keeps the earlier file, unless you update it."
_TO_POST_ANEW = "The row is not scheduled again. To post the new file, give it another name."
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
    plan: Plan, batch: Batch, send: Send, waiting: Callable[[], Iterable[Sketch]], files: Source
) -> ImportReport:
    """Asks what an import would do. `batch` has no rows; `waiting` reads the account's posts.

    The file is matched here as a whole, since one batch can't show which posts belong to the rows
    of another.
    """
    batch, report = replace(batch, dry_run=True), _with_files(plan, files)
    asked = _run(report, [_row(it) for it in report.plan.posts + report.plan.past], batch, send)
    report = refusing_bad_files(asked, files)
    if not (ready := report.posts):
        return report
    known = {outcome.id for _, outcome in report.lines if outcome.result != "ready"}
    free = [post for post in waiting() if post.id not in known]
    sketches = (Sketch.of_request(it.row, it.request) for it, _ in ready)
    pairs = matching.pair(sketches, free) if free else {}
    if not pairs and len(ready) == len(asked.posts):
        return report
    # A row that matches or has a bad file takes no slot, so those of the others may change.
    has_slot_rows = any("next_slot" in it.request for it, _ in ready)
    again = [it for it, _ in ready if it.row in pairs or has_slot_rows]
    rows = [
        replace(_row(it), exported_id=pairs.get(it.row), exported_revision=None) for it in again
    ]
    return _run(report, rows, batch, send)


def refusing_bad_files(report: ImportReport, files: Source) -> ImportReport:
    """A row that needs no upload is not held to its files, which may be gone by now."""
    names = report.plan.files
    needy = [it.row for _, it in report.lines if it.row in names and _may_need_files(it)]
    problems = files.problems(_names_of(needy, report.plan))
    refusals = {row: errors for row in needy if (errors := _errors(names[row], problems))}
    lines = [
        (planned, Outcome(it.row, "refused", errors=(*it.errors, *refusals[it.row])))
        if it.row in refusals and not set(refusals[it.row]) <= set(it.errors)
        else (planned, it)
        for planned, it in report.lines
    ]
    return dataclasses.replace(report, lines=lines)


def files_to_upload(previewed: ImportReport, rows: Iterable[BatchRow]) -> list[str]:
    """The names that these rows need. An update that keeps its post's media needs none."""
    outcomes = {outcome.row: outcome for _, outcome in previewed.lines}
    needy = (
        row.row
        for row in rows
        for outcome in [outcomes[row.row]]
        if (_changes_media(outcome) if row.update else _may_need_files(outcome))
    )
    return _names_of(needy, previewed.plan)


def rows_to_store(
    previewed: ImportReport, choices: Choices, uploaded: Iterable[str] = ()
) -> list[BatchRow]:
    """The rows that the preview found ready, and the matches that were chosen, in sending order."""
    rows = [_row(planned) for planned, _ in previewed.posts]
    for planned, outcome in previewed.matches:
        if (choice := choices.of(outcome)) == "new":
            rows.append(replace(_row(planned), exported_id=None))
        elif choice == "update" and (match := outcome.match):
            revision = planned.exported_revision if planned.exported_id == match.id else None
            update = Update(match.id, match.revision)
            rows.append(replace(_row(planned), exported_revision=revision, update=update))
    references = named_files.by_fingerprint(uploaded)
    return _in_order(replace(it, post=named_files.with_uploads(it.post, references)) for it in rows)


def store(
    previewed: ImportReport,
    choices: Choices,
    batch: Batch,
    send: Send,
    uploaded: Iterable[str] = (),
) -> ImportReport:
    """With a batch that is a dry run, it shows what the choices would do."""
    return _run(previewed, rows_to_store(previewed, choices, uploaded), batch, send)


def _with_files(plan: Plan, files: Source) -> ImportReport:
    """A report without lines, whose plan tells each file by its content."""
    found = files.find(_names_of(plan.files, plan))

    def told(planned: PlannedPost) -> PlannedPost:
        if not (own := {it: found[it] for it in plan.files.get(planned.row, ()) if it in found}):
            return planned
        return dataclasses.replace(planned, request=named_files.with_found(planned.request, own))

    bad_rows = sorted({error.row for error in plan.errors} & plan.files.keys())
    problems = files.problems(_names_of(bad_rows, plan))
    errors = [RowError(row, it) for row in bad_rows for it in _errors(plan.files[row], problems)]
    posts, past = list(map(told, plan.posts)), list(map(told, plan.past))
    plan = dataclasses.replace(plan, posts=posts, past=past, errors=plan.errors + errors)
    return ImportReport(plan, [], found)


def _names_of(rows: Iterable[int], plan: Plan) -> list[str]:
    return list(dict.fromkeys(name for row in rows for name in plan.files.get(row, ())))


def _errors(names: Iterable[str], problems: Mapping[str, str]) -> list[str]:
    return [f"media: {problems[name]}" for name in names if name in problems]


def _may_need_files(outcome: Outcome) -> bool:
    is_stale = outcome.match is not None and outcome.match.stale
    return outcome.result != "exists" or is_stale or _changes_media(outcome)


def _changes_media(outcome: Outcome) -> bool:
    return outcome.match is not None and not {"media", "replies"}.isdisjoint(outcome.match.changes)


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
    lines = [(it, _warned(outcomes[it.row], it.warnings)) for it in planned]
    return ImportReport(plan, lines, before.found)


def _warned(outcome: Outcome, from_file: Sequence[str]) -> Outcome:
    return replace(outcome, warnings=tuple(dict.fromkeys((*from_file, *outcome.warnings))))


def _wants_slot(row: BatchRow) -> bool:
    return "next_slot" in row.post and not row.update
