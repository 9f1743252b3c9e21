"""Uploads the files that a command names, with a progress bar."""

import os
from collections.abc import Sequence
from typing import BinaryIO

import click

from duepost.client import Client
from duepost.model.content import UPLOAD_SCHEME
from duepost_tools.cli.output import printable
from duepost_tools.cli.progress import progress


def media_urls(client: Client, sources: Sequence[str], *, dry_run: bool) -> list[str]:
    """A URL or a reference passes through. A dry run checks the files and uploads none."""
    named = (it for it in sources if "://" not in it and not it.startswith(UPLOAD_SCHEME))
    if not (files := list(dict.fromkeys(named))):
        return list(sources)
    for file in files:
        if not os.path.isfile(os.path.expanduser(file)):
            advice = "Give a file, or a URL that starts with https://."
            raise click.BadParameter(f"There is no file {file!r}. {advice}", param_hint="--media")
    references = dict(zip(files, upload(client, files, dry_run=dry_run), strict=True))
    return [references.get(source, source) for source in sources]


def upload(client: Client, files: Sequence[str], *, dry_run: bool) -> list[str]:
    with progress() as bar:

        def watch(file: BinaryIO, name: str, size: int) -> BinaryIO:
            return bar.wrap_file(file, size, description=printable(name))

        return client.upload_all(files, dry_run=dry_run, watch=watch)
