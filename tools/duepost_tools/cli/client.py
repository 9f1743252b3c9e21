"""Gives commands their client, and turns its errors into messages and exit codes."""

import os

import click
import httpx

from duepost.client import Client
from duepost.client.client import VARIABLES
from duepost.client.connection import Unsendable
from duepost.client.errors import NoAnswer
from duepost.errors import TYPE_URI_PREFIX, DuepostError, Invalid
from duepost_tools.cli.output import Refused, Unanswered, printable

_NAMES = VARIABLES | {"idempotency_key": "--idempotency-key"}


def transport() -> httpx.BaseTransport | None:
    """Tests replace this, to call a stack without a socket."""
    return None


def connect() -> Client:
    for name in VARIABLES.values():
        if not os.environ.get(name, "").strip():
            raise click.UsageError(
                f"{name} is not set. `duepost local` prints it; for a stack, "
                "`duepost key create` does."
            )
    return Client(transport=transport())


def worded(error: DuepostError) -> click.ClickException:
    if isinstance(error, Unsendable):
        field, text, _ = error.problems[0]
        return click.UsageError(f"{_NAMES[field]}: {text}" if field in _NAMES else text)
    if isinstance(error, NoAnswer):
        status = {} if error.status is None else {"status": error.status}
        return Unanswered(error.document or status | {"detail": str(error)})
    if error.document:
        return Refused(error.document)
    if isinstance(error, Invalid):  # The client refused it as the API would have.
        fields = [{"field": each.field, "message": each.message} for each in error.problems]
        kind = TYPE_URI_PREFIX + error.type
        return Refused({"type": kind, "status": 422, "detail": str(error), "errors": fields})
    return click.ClickException(printable(str(error)))
