"""Sends a file from disk straight to the stack's bucket."""

import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import BinaryIO, NamedTuple

import click
import httpx

from duepost.errors import Invalid
from duepost.media import conversion, limits
from duepost.model.content import UPLOAD_SCHEME
from duepost_tools.cli import client
from duepost_tools.cli.client import Api, NoAnswer
from duepost_tools.cli.output import Json, Refused, printable
from duepost_tools.cli.progress import progress


class _Checked(NamedTuple):
    path: Path
    name: str
    size: int
    format: limits.FileFormat


def media_items(api: Api, sources: Sequence[str], *, dry_run: bool) -> list[Json]:
    """A URL or a reference passes through. Every file is checked before any is uploaded."""
    files, errors = {}, []
    for position, source in enumerate(sources):
        if "://" not in source and not source.startswith(UPLOAD_SCHEME):
            try:
                files[source] = _checked(source)
            except Invalid as invalid:
                message = invalid.problems[0].message
                errors.append({"field": f"media[{position}].url", "message": message})
    if errors:
        detail = " ".join(each["message"] for each in errors)
        raise Refused(
            {"status": 422, "detail": detail} | ({"errors": errors} if errors[1:] else {})
        )
    urls = {
        source: limits.STAND_IN + file.format.ending if dry_run else _upload(api, file)
        for source, file in files.items()
    }
    return [{"url": urls.get(source, source)} for source in sources]


def media_item(api: Api, source: str, *, dry_run: bool) -> Json:
    return media_items(api, [source], dry_run=dry_run)[0]


def _checked(source: str) -> _Checked:
    path = Path(os.path.expanduser(source))  # Unlike Path's, it leaves an unknown ~user as it is.
    if not path.is_file():
        advice = "Give a file, or a URL that starts with https://."
        raise click.BadParameter(f"There is no file {source!r}. {advice}", param_hint="--media")
    name, size = click.format_filename(path.name), path.stat().st_size
    with path.open("rb") as file:
        return _Checked(path, name, size, conversion.check_file(name, size, file))


def _upload(api: Api, checked: _Checked) -> str:
    path, name, size, found = checked
    about = {"name": name, "size": size, "content_type": found.content_type}
    form = api.call("POST", "/v1/uploads", about, repeatable=True)

    def send() -> None:
        with path.open("rb") as file, progress() as bar:
            _send(form, name, bar.wrap_file(file, size, description=printable(name)))

    client.with_retries(send, repeatable=True)  # A repeat replaces the file with itself.
    # Each file is converted in a request of its own, so a carousel needn't fit into one.
    api.call("POST", f"/v1/uploads/{client.segment(form['reference'])}/check", repeatable=True)
    return str(form["reference"])


def _send(form: Json, name: str, file: BinaryIO) -> None:
    """With a client of its own, so that the API key goes nowhere but to the API."""
    url = httpx.URL(form["url"])
    try:
        with httpx.Client(transport=client.transport(url), timeout=60) as http:
            reply = http.post(url, data=form["fields"], files={"file": ("file", file)})
    except httpx.RequestError as error:
        detail = f"The upload of {name} broke off: {client.broken_by(error)}. Try again."
        raise NoAnswer({"detail": detail}) from None
    if not reply.is_success:
        # The rest of S3's answer can repeat the signed form.
        code = re.search(r"<Code>(\w+)</Code>", reply.text)
        detail = f"S3 refused {name} ({code[1] if code else reply.status_code}). Try again."
        problem = {"status": reply.status_code, "detail": detail}
        raise NoAnswer(problem) if reply.is_server_error else Refused(problem)
