"""duepost imports"""

from collections import Counter

import click

from duepost.schemas.imports import ImportView
from duepost_tools.cli.client import connect
from duepost_tools.cli.output import json_option, print_json, print_table, say


@click.group()
def imports() -> None:
    """List the recent imports, or undo one."""


@imports.command("list")
@click.option("--account", help="An id or a username.")
@json_option
def list_imports(account: str | None, as_json: bool) -> None:
    """List the imports of the last 30 days, the newest first."""
    found = list(connect().imports.list(account))
    if as_json:
        print_json({"items": found})
    elif found:
        print_table(("Id", "Time", "Posts", "By", "File"), map(_line, found))
    else:
        say("Nothing was imported in the last 30 days.")


def _line(it: ImportView) -> tuple[str, ...]:
    at = f"{it.created_at.astimezone():%a %Y-%m-%d %H:%M %Z}"
    return it.id, at, "undone" if it.undone_at else f"{it.posts:,}", it.by, it.name


@imports.command()
@click.argument("import_id")
@click.option("--dry-run", is_flag=True, help="Say what would happen; change nothing.")
@json_option
def undo(import_id: str, dry_run: bool, as_json: bool) -> None:
    """Cancel the posts that an import made, and revert those that it updated.

    A post that has gone out, or was edited since, is kept. Importing the file again brings the
    cancelled posts back.
    """
    items = connect().imports.undo(import_id, dry_run=dry_run)
    if as_json:
        print_json({"items": items})
        return
    for item in items:
        if item.result == "kept":
            say(f"{item.id} is kept. {item.reason}")
    counts = Counter(item.result for item in items)
    tense = "would be " if dry_run else ""
    totals = (f"{count:,} {tense}{result}" for result, count in sorted(counts.items()))
    say(f"{', '.join(totals) or 'The import stored no post'}.")
