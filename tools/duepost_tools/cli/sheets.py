"""duepost import"""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO, get_args

import click
from msgspec.structs import replace

from duepost import ids
from duepost.client import Client
from duepost.schemas.imports import MAX_NAME, Batch, Outcome
from duepost.sheets import planning, reports
from duepost.sheets.reading import Mapped, Reading
from duepost.sheets.reports import Choice, Choices, ImportReport
from duepost.sheets.rows import MAX_FILE_BYTES, BadFile
from duepost.timetext.absolute import DateOrder
from duepost_tools.cli import import_report
from duepost_tools.cli.client import connect
from duepost_tools.cli.output import can_ask, json_option, print_json, printable, say
from duepost_tools.cli.progress import progress
from duepost_tools.cli.sheet_files import SheetFiles

if TYPE_CHECKING:
    from rich.progress import Progress

# An import shows this many posts before it stores them. A dry run shows all.
_PREVIEW_ROWS = 20
_CHOICE = re.compile(rf"(?:([0-9]{{1,9}})=)?({'|'.join(get_args(Choice))})")


def _columns(_context: object, _option: object, given: tuple[str, ...]) -> Mapped:
    pairs = [each.rpartition("=")[::2] for each in given]
    if not all(name.strip() and role for name, role in pairs):
        raise click.BadParameter("Give a header or a number and what it holds, such as Texto=text.")
    return tuple((name.strip(), role.strip()) for name, role in pairs)


def _choices(_context: object, _option: object, given: tuple[str, ...]) -> Choices:
    by_row: dict[int | None, Any] = {}
    for each in given:
        if not (found := _CHOICE.fullmatch(each)):
            raise click.BadParameter("Give update, new or skip, alone or for a row, as in 7=new.")
        by_row[int(found[1]) if found[1] else None] = found[2]
    return Choices(by_row.get(None), {row: it for row, it in by_row.items() if row is not None})


@click.command("import")
@click.argument("file", type=click.File("rb"))
@click.option("--account", required=True, help="An id or a username.")
@click.option("--timezone", metavar="ZONE", help="For times without one. Default: the account's.")
@click.option("--date-order", type=click.Choice(get_args(DateOrder)), help="How to read 03/04.")
@click.option("--encoding", metavar="NAME", help="Of a file not in Unicode, such as cp1252.")
@click.option(
    "--column",
    "columns",
    metavar="HEADER=NAME",
    multiple=True,
    callback=_columns,
    help="What a column holds, such as Texto=text, 1=date or Notes=unused.",
)
@click.option(
    "--on-match",
    "choices",
    metavar="[ROW=]update|new|skip",
    multiple=True,
    callback=_choices,
    help="For rows that match a waiting post: update it, schedule a new one, or do neither.",
)
@click.option("--dry-run", is_flag=True, help="Show the preview; schedule nothing.")
@click.option("--skip-bad-rows", is_flag=True, help="Schedule the good rows even if some are bad.")
@json_option
def import_posts(
    file: BinaryIO,
    account: str,
    choices: Choices,
    dry_run: bool,
    skip_bad_rows: bool,
    as_json: bool,
    **settings: Any,
) -> None:
    """Schedule the posts in a CSV, TSV or xlsx file.

    A media cell holds URLs, or names of files in the spreadsheet's folder.
    Importing a file again adds no duplicates, so repeat an import that was interrupted.
    `duepost imports undo` takes one back.
    """
    client, reading = connect(), Reading(**settings)
    found = client.accounts.get(account)
    target = planning.TargetAccount(found.id, found.username, found.timezone)
    plan = _plan(file, reading, target, as_json)
    name = printable(Path(getattr(file, "name", "")).name).encode(errors="replace").decode()
    batch = Batch(
        target.id,
        (),
        import_id=ids.new(),
        name=name[:MAX_NAME],
        timezone=reading.timezone or target.timezone,
    )
    with _sending(client, "Checking", len(plan.posts) + len(plan.past)) as (send, bar):
        files = SheetFiles(file, bar)
        waiting = partial(client.imports.waiting, target.id)
        report = previewed = reports.preview(plan, batch, send, waiting, files)
    if not as_json:
        import_report.print_preview(report, None if dry_run else _PREVIEW_ROWS)
        _mention_other_zone(client, report, batch)
    may_go_on = not dry_run and (skip_bad_rows or not report.errors)
    if may_go_on and import_report.undecided(report, choices) and can_ask(as_json):
        choices = Choices(_ask(), choices.by_row)
    if any(choices.of(outcome) in ("update", "new") for _, outcome in report.matches):
        report = _store(client, "Checking", previewed, choices, replace(batch, dry_run=True))
    undecided = import_report.undecided(report, choices)
    will_store = not dry_run and (skip_bad_rows or not (report.errors or undecided))
    uploaded: list[str] = []
    if will_store and (names := _files_to_upload(previewed, report, choices)):
        with bar:
            uploaded = files.upload(client, names)
        report = previewed = reports.refusing_bad_files(previewed, files)
        will_store = skip_bad_rows or not report.errors
    if will_store:
        report = _store(client, "Scheduling", previewed, choices, batch, uploaded)
    import_id = batch.import_id if will_store and (report.posts or report.updated) else None
    import_report.print_errors(report.errors)
    if as_json:
        shown = import_report.as_json(report, undecided, with_posts=dry_run or will_store)
        print_json(shown | {"import_id": import_id, "uploaded": len(uploaded)})
    else:
        if uploaded:
            say(f"Uploaded {len(uploaded):,} {'file' if len(uploaded) == 1 else 'files'}.")
        say(import_report.totals(report, stored=will_store))
        if import_id:
            say(f"To undo it: duepost imports undo {import_id}")
    if (report.errors or undecided) and not skip_bad_rows:
        raise click.ClickException(import_report.why_stopped(report, undecided, stored=will_store))


def _plan(
    file: BinaryIO, reading: Reading, account: planning.TargetAccount, as_json: bool
) -> planning.Plan:
    try:
        data = file.read(MAX_FILE_BYTES + 1)
        return planning.plan(data, reading, account=account, now=datetime.now(UTC))
    except BadFile as error:
        message = import_report.about_file(error)
        if as_json:
            print_json({"posts": [], "errors": [{"row": error.row, "message": message}]})
        place = f"Row {error.row}: " if error.row else ""
        raise click.ClickException(printable(f"{place}{message}")) from None


def _mention_other_zone(client: Client, report: ImportReport, batch: Batch) -> None:
    """The usual cause of rows that differ from their posts only in time."""
    if any(it.match and "time" in it.match.changes for _, it in report.matches):
        earlier = next(client.imports.list(batch.account), None)
        if earlier and (zone := earlier.timezone) not in (None, batch.timezone):
            say(f"The last import was read in {zone}. For the same, pass --timezone {zone}.")


def _files_to_upload(previewed: ImportReport, checked: ImportReport, choices: Choices) -> list[str]:
    """`checked` has tried the choices, which may have made more rows bad."""
    bad = {error.row for error in checked.errors}
    rows = (it for it in reports.rows_to_store(previewed, choices) if it.row not in bad)
    return reports.files_to_upload(previewed, rows)


def _ask() -> Choice:
    question = "Update those posts, schedule the rows as new posts, or skip them?"
    choice: Choice = click.prompt(question, type=click.Choice(get_args(Choice)))
    return choice


def _store(
    client: Client,
    label: str,
    previewed: ImportReport,
    choices: Choices,
    batch: Batch,
    uploaded: Sequence[str] = (),
) -> ImportReport:
    with _sending(client, label, len(reports.rows_to_store(previewed, choices))) as (send, _):
        return reports.store(previewed, choices, batch, send, uploaded)


@contextmanager
def _sending(client: Client, label: str, total: int) -> Iterator[tuple[reports.Send, "Progress"]]:
    with progress() as bar:
        task = bar.add_task(label, total=total)

        def send(batch: Batch) -> list[Outcome]:
            reply = client.imports.send(batch)
            bar.advance(task, len(batch.rows))
            return reply.items

        yield send, bar
        bar.remove_task(task)
