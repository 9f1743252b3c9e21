"""duepost export"""

from pathlib import Path
from typing import get_args

import click
import msgspec

from duepost.model.post import State
from duepost.sheets import export
from duepost_tools.cli import downloads, times
from duepost_tools.cli.client import connect
from duepost_tools.cli.output import (
    Json,
    json_option,
    printable,
)


@click.command("export")
@click.argument("file", type=click.Path(dir_okay=False, allow_dash=True), default="-")
@click.option("--account", help="An id or a username. It may be a removed account's.")
@click.option("--state", type=click.Choice(get_args(State)))
@click.option("--since", metavar="TIME", help="Scheduled at or after this, or this long ago: 7d.")
@click.option("--until", metavar="TIME", help="Scheduled before this, or within this span: 7d.")
@times.timezone_option
@click.option(
    "--files",
    "folder",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="FOLDER",
    help="Also save the uploads of all the account's posts there.",
)
@click.option("--force", is_flag=True, help="Replace FILE if it exists.")
@json_option
def export_posts(
    file: str,
    account: str | None,
    state: str | None,
    since: str | None,
    until: str | None,
    timezone: str | None,
    folder: Path | None,
    force: bool,
    as_json: bool,
) -> None:
    """Write posts as CSV that imports back, to FILE or to standard output."""
    if file != "-" and Path(file).exists() and not force:
        raise click.UsageError(f"{file} exists. Give another name, or pass --force.")
    if folder and not account:
        raise click.UsageError("--files needs --account.")
    query: Json = {
        "account": account,
        "state": state,
        "since": since and times.parse(since, timezone, option="--since", backwards=True),
        "until": until and times.parse(until, timezone, option="--until"),
    }
    # By id, since a post that moves meanwhile can be on two pages.
    posts = list({post.id: post for post in connect().posts(**query)}.values())
    data = msgspec.json.encode({"posts": posts}) + b"\n"
    if not as_json:
        data = export.to_csv(msgspec.json.decode(data)["posts"])
    if folder and account:  # First, so that the same command can go on after a failure.
        saved = downloads.save_all(connect(), account, folder)
        click.echo(f"Files in {printable(str(folder))}: {saved:,}.", err=True)
    with click.open_file(file, "wb", atomic=file != "-") as out:
        out.write(data)
    if file != "-":
        click.echo(f"{len(posts):,} exported to {printable(file)}.", err=True)
