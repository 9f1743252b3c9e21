"""Saves the uploads that an account's posts use."""

from pathlib import Path

import click
import httpx

from duepost.client import Client
from duepost.model.content import UPLOAD_SCHEME
from duepost.schemas.accounts import UploadedFile
from duepost_tools.cli import client as wiring
from duepost_tools.cli.output import printable


def save_all(client: Client, account: str, folder: Path) -> int:
    """Each is named as its reference, so a repeat fetches only the missing. Gives their number."""
    folder.mkdir(parents=True, exist_ok=True)
    count = 0
    # A client of its own, so that the key goes nowhere but to the API.
    with httpx.Client(transport=wiring.transport(), timeout=60) as http:
        for file in client.accounts.files(account):
            target = folder / Path(file.reference.removeprefix(UPLOAD_SCHEME)).name
            if not target.exists():
                _save(http, file, target)
            count += 1
    return count


def _save(http: httpx.Client, file: UploadedFile, target: Path) -> None:
    unfinished = target.with_name(f"{target.name}.part")
    try:
        with http.stream("GET", file.url) as reply, unfinished.open("wb") as out:
            out.writelines(reply.raise_for_status().iter_bytes())
        unfinished.replace(target)
    except httpx.HTTPError as error:
        # The error's own words hold the signed link.
        is_refusal = isinstance(error, httpx.HTTPStatusError)
        cause = f"HTTP {reply.status_code}" if is_refusal else "the connection broke"
        message = f"{printable(file.name)} was not downloaded: {cause}. Run it again to go on."
        raise click.ClickException(message) from None
    finally:
        unfinished.unlink(missing_ok=True)
