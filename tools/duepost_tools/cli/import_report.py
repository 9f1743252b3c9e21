"""What `duepost import` prints."""

from collections.abc import Sequence
from datetime import datetime, tzinfo

import click
import msgspec

from duepost.schemas.imports import Match, Outcome
from duepost.sheets.encodings import UnsureEncoding
from duepost.sheets.layouts import UnknownColumns
from duepost.sheets.planning import PlannedPost
from duepost.sheets.reports import Choices, Fate, ImportReport
from duepost.sheets.rows import BadFile, RowError, Setting
from duepost_tools.cli.output import Json, print_table, printable, say, warn

_HOW_TO_SET: dict[Setting, str] = {
    "timezone": "Pass --timezone, such as --timezone America/New_York.",
    "date_order": "Pass --date-order dmy or --date-order mdy.",
    "encoding": "Name its encoding with --encoding, or save it as xlsx or as CSV UTF-8.",
    "columns": "Say what a column holds by its header or its number, as in --column 1=date "
    "--column 2=text --column 3=unused.",
}
_HOW_TO_CHOOSE = (
    "Pass --on-match update to update those posts, --on-match new to schedule the rows as well, "
    "or --on-match skip."
)
_OTHER_FATES: dict[Fate, str] = {
    "before": "imported before",
    "cancelled": "imported before and cancelled since",
    "left": "left that differ from their posts",
    "skipped": "skipped",
    "bad": "bad",
}
_HEADINGS_SHOWN = 20


def about_file(error: BadFile) -> str:
    if isinstance(error, UnsureEncoding):
        return (
            f"{error} If that is right, pass --encoding {error.likely}. "
            "If not, name another encoding, or save the file as xlsx or as CSV UTF-8."
        )
    words = str(error)
    if isinstance(error, UnknownColumns) and error.headings:
        shown = error.headings[:_HEADINGS_SHOWN]
        names = ", ".join(f"{it.number} ({it.header or it.example})" for it in shown)
        words += f" Its columns are {names}."
    return _with_option(words, error.setting)


def undecided(report: ImportReport, choices: Choices) -> list[Outcome]:
    return [outcome for _, outcome in report.matches if not choices.of(outcome)]


def why_stopped(report: ImportReport, undecided: list[Outcome], *, stored: bool) -> str:
    if stored:
        return "Rows went bad after the check. Fix them and import again."
    words = ["Nothing was scheduled."]
    if undecided:
        rows = "1 row matches" if len(undecided) == 1 else f"{len(undecided):,} rows match"
        words += [f"{rows} a waiting post.", _HOW_TO_CHOOSE]
    if report.errors:
        words.append("Fix the bad rows, or pass --skip-bad-rows.")
    return " ".join(words)


def as_json(report: ImportReport, undecided: list[Outcome], *, with_posts: bool) -> Json:
    posts = [
        {"text": "", "media": [], "replies": []}
        | planned.request
        | {name: getattr(outcome, name) for name in ("row", "id", "state", "scheduled_at")}
        | {"warnings": outcome.warnings, "files": report.plan.files.get(planned.row, [])}
        for planned, outcome in (report.posts if with_posts else ())
    ]
    errors = [(row, _with_option(message, setting)) for row, message, setting in report.errors]
    errors += [(it.row, f"It matches the post {it.id}. {_HOW_TO_CHOOSE}") for it in undecided]
    result: Json = msgspec.to_builtins(
        {
            "posts": posts,
            "updated": [{"row": it.row, "id": it.id} for _, it in report.updated if with_posts],
            "errors": [{"row": row, "message": message} for row, message in sorted(errors)],
            "matches": [
                {"row": it.row} | msgspec.to_builtins(it.match) for _, it in report.matches
            ],
            "already_imported": [
                {"row": each.row, "id": each.id, "state": each.state} for each in report.existing
            ],
            "skipped": [each._asdict() for each in report.plan.skipped],
            "unused_columns": report.plan.unused_columns,
            "date_order": report.plan.date_order_note,
            "warnings": report.plan.warnings
            + [f"Row {it.row}: {it.message}" for it in report.changed_files],
        }
    )
    return result


def print_preview(report: ImportReport, limit: int | None) -> None:
    plan = report.plan
    rows = [
        (
            str(outcome.row),
            _time(outcome.scheduled_at if _is_timed(planned.request) else None, plan.zone),
            outcome.state or "",
            _post_summary(planned.request, plan.files.get(planned.row, ())),
        )
        for planned, outcome in report.posts[:limit]
    ]
    _print_rows(("Row", "Time", "State", "Post"), rows, len(report.posts))
    _print_matches(report, limit)
    if plan.date_order_note:
        say(plan.date_order_note)
    for warning in plan.warnings:
        warn(warning)
    if plan.unused_columns:
        warn(f"These columns are not used: {', '.join(plan.unused_columns)}.")
    for _, outcome in report.posts:
        for warning in outcome.warnings:
            warn(f"Row {outcome.row}: {warning}")
    for row, message, _ in report.changed_files:
        warn(f"Row {row}: {message}")
    for row, reason in plan.skipped:
        say(f"Row {row} is skipped. {reason}")


def print_errors(errors: list[RowError]) -> None:
    for row, message, setting in errors:
        label = click.style(f"Row {row}:", fg="red")
        click.echo(f"{label} {printable(_with_option(message, setting))}", err=True)


def totals(report: ImportReport, *, stored: bool) -> str:
    counts = report.totals
    words: dict[Fate, str] = {"updated": "updated" if stored else "to update", **_OTHER_FATES}
    first = f"{counts['imported']:,} {'imported' if stored else 'ready to import'}"
    others = (f"{counts[fate]:,} {what}" for fate, what in words.items() if counts[fate])
    return ", ".join([first, *others]) + "."


def _print_matches(report: ImportReport, limit: int | None) -> None:
    matches = [(planned, it.match) for planned, it in report.matches if it.match]
    if not matches:
        return
    say("These rows match a waiting post. --on-match update makes these changes:")
    rows = [
        (str(planned.row), match.id, _changes(planned, match, report.plan.zone))
        for planned, match in matches[:limit]
    ]
    _print_rows(("Row", "Post", "Changes"), rows, len(matches))
    for planned, match in matches:
        if match.stale:
            warn(
                f"Row {planned.row}: Its post was edited after the export, so it is left as it "
                f"is. --on-match {planned.row}=update overwrites that edit."
            )


def _changes(planned: PlannedPost, match: Match, zone: tzinfo | None) -> str:
    words = []
    for change in match.changes:
        if change == "time":
            words.append(f"{_time(match.scheduled_at, zone)} -> {_time(planned.at, zone)}")
        elif change == "text":
            words.append(f"“{match.text}” -> “{planned.request.get('text', '')}”")
        else:
            words.append(change)
    return "; ".join(words)


def _print_rows(headers: tuple[str, ...], rows: Sequence[Sequence[str]], total: int) -> None:
    if rows:
        print_table(headers, rows)
    if more := total - len(rows):
        say(f"... and {more:,} more")


def _is_timed(request: Json) -> bool:
    return "scheduled_at" in request or "next_slot" in request


def _time(at: datetime | None, zone: tzinfo | None) -> str:
    return f"{at.astimezone(zone):%a %Y-%m-%d %H:%M %Z}" if at else "On approval"


def _post_summary(request: Json, files: Sequence[str]) -> str:
    extras = [f"[{len(request[name])} {name}]" for name in ("media", "replies") if name in request]
    extras += [f"[{', '.join(files)}]"] if files else []
    return " ".join([*extras, request.get("text", "")])


def _with_option(message: str, setting: Setting | None) -> str:
    return f"{message} {_HOW_TO_SET[setting]}" if setting else message
