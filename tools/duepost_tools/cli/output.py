"""What commands print. Users' text is always shown as text, never as markup or terminal codes."""

import json
import re
import sys
from collections.abc import Iterable, Sequence
from typing import IO, Any

import click
import msgspec

from duepost.errors import TYPE_URI_PREFIX

Json = dict[str, Any]

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_COLOURS = {
    **dict.fromkeys(("published", "connected", "ok"), "green"),
    **dict.fromkeys(
        ("failed", "missed", "unconfirmed", "held", "rejected", "token dead", "missing scope"),
        "red",
    ),
    **dict.fromkeys(
        ("retrying", "waiting", "at risk", "overdue", "paused", "outage", "token at risk"), "yellow"
    ),
    **dict.fromkeys(("pending", "running", "waiting (backlog)", "waiting (turn)"), "cyan"),
    "waiting (outage)": "yellow",
}
# By a problem's type, what to say in place of its detail, `{}`.
_WORDING = {
    "account-removed": "{} `duepost account connect` or `duepost account add` does that.",
    "already-published": "This post is published. To post it a second time, add --republish.",
    "no-meta-app": "{} Set one with `duepost account app APP_ID`.",
    "no-slots": "{} `duepost account slots` sets them.",
    "rejected": "{} `duepost post resubmit ID` sends it for approval again.",
    "short-lived-token": "{} `duepost account app` sets the Meta app.",
}
_wants_json = False


def _choose_json(_context: object, _option: object, chosen: bool) -> bool:
    global _wants_json
    _wants_json = chosen
    return chosen


json_option = click.option(
    "--json", "as_json", is_flag=True, is_eager=True, callback=_choose_json, help="Print JSON."
)


class Refused(click.ClickException):
    """A problem document. With --json it is printed whole, beside the message."""

    def __init__(self, problem: Json) -> None:
        fields = [f"{each['field']}: {each['message']}" for each in problem.get("errors", [])]
        detail = "\n       ".join(fields) or problem["detail"]
        kind = problem.get("type", "").removeprefix(TYPE_URI_PREFIX)
        super().__init__(printable(_WORDING.get(kind, "{}").format(detail)))
        self.problem = problem

    def show(self, file: IO[Any] | None = None) -> None:
        if _wants_json:
            print_json(self.problem)
        super().show(file)


class Unanswered(Refused):
    exit_code = 3


def can_ask(as_json: bool) -> bool:
    """A script must never meet a question."""
    return not as_json and sys.stdin.isatty()


def printable(text: str) -> str:
    return _CONTROL.sub(lambda found: repr(found[0])[1:-1], text)


def say(text: str = "", *, err: bool = False) -> None:
    click.echo(printable(text), err=err)


def warn(text: str) -> None:
    click.echo(f"{click.style('Warning:', fg='yellow')} {printable(text)}", err=True)


def print_json(value: object) -> None:
    click.echo(json.dumps(msgspec.to_builtins(value), indent=2))


def print_table(headers: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """The last column takes what width is left; the others are never cut. States get a colour."""
    from rich.cells import cell_len, set_cell_size
    from rich.console import Console

    lines = [[" ".join(printable(cell).split()) for cell in row] for row in (headers, *rows)]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)][:-1]
    console = Console()
    room = max(console.width - sum(widths) - 2 * len(widths), 20)
    for number, (*cells, last) in enumerate(lines):
        if console.is_terminal and cell_len(last) > room:
            last = set_cell_size(last, room - 1) + "…"
        padded = [
            click.style(set_cell_size(cell, width), fg=_COLOURS.get(cell), bold=not number)
            for cell, width in zip(cells, widths, strict=True)
        ]
        click.echo("  ".join([*padded, click.style(last, bold=not number)]))


def print_fields(fields: dict[str, str | None]) -> None:
    """Labelled values, one below the other. Empty ones are left out."""
    width = max(map(len, fields)) + 2
    for label, value in fields.items():
        if value:
            text = printable(value).replace("\n", "\n" + " " * width)
            colour = _COLOURS.get(value)
            click.echo(click.style(label.ljust(width), bold=True) + click.style(text, fg=colour))
