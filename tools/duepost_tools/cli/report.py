"""duepost report"""

from collections.abc import Callable
from datetime import timedelta
from pathlib import Path
from typing import Unpack

import click
import msgspec

from duepost import clock, wallclock
from duepost.client import Client
from duepost.client.insights import Period
from duepost.errors import NotFound
from duepost.insights import wording
from duepost.schemas.insights import AccountReport
from duepost.sheets import figures
from duepost.web.console import report_file
from duepost_tools.cli.client import connect
from duepost_tools.cli.insights import period_options, tell_of
from duepost_tools.cli.output import json_option, say

_WRITERS: dict[str, Callable[[AccountReport], bytes]] = {
    "html": report_file.to_html,
    "csv": figures.to_csv,
    "json": msgspec.json.encode,
}


@click.command()
@click.argument("account")
@period_options
@click.option(
    "--output",
    "-o",
    "file",
    type=click.Path(dir_okay=False, allow_dash=True),
    help="The file, or - for standard output. By default it is named for the account and the days.",
)
@click.option("--csv", "as_csv", is_flag=True, help="Write CSV. A file named .csv does too.")
@click.option("--refresh", is_flag=True, help="Collect the figures first.")
@click.option("--force", is_flag=True, help="Replace the file if it exists.")
@json_option
def report(
    account: str,
    file: str | None,
    as_csv: bool,
    refresh: bool,
    force: bool,
    as_json: bool,
    **period: Unpack[Period],
) -> None:
    """Write an account's month as a page to send to a client, or as CSV.

    By default it is the last whole month.
    """
    if as_csv and as_json:
        raise click.UsageError("Give either --csv or --json.")
    if file and not Path(file).parent.is_dir():
        raise click.UsageError(f"There is no folder {Path(file).parent}.")
    is_csv = as_csv or (file or "").lower().endswith(".csv")
    ending, client = "json" if as_json else "csv" if is_csv else "html", connect()
    if all(value is None for value in period.values()):
        period["month"] = _last_month(client, account)
    found = (client.insights.refresh if refresh else client.insights.report)(account, **period)
    file = file or ("-" if as_json else report_file.name(found, ending))
    if file != "-" and Path(file).exists() and not force:
        raise click.UsageError(f"{file} exists. Give another name, or pass --force.")
    with click.open_file(file, "wb", atomic=file != "-") as out:
        out.write(_WRITERS[ending](found))
    tell_of(found.collection, found.sample)
    if file != "-":
        posts = wording.counted(found.totals.posts, "post")
        say(f"Wrote {file}: {wording.period(found)}, {posts}.", err=True)
        say(wording.delivery(found.delivery), err=True)


def _last_month(client: Client, account: str) -> str:
    try:
        zone = wallclock.zone(client.accounts.get(account).timezone or "UTC")
    except NotFound:  # A removed account still has its report.
        zone = wallclock.zone(client.insights.report(account, days=1).timezone)
    return f"{clock.now().astimezone(zone).replace(day=1) - timedelta(1):%Y-%m}"
