"""`duepost account app`"""

import click

from duepost_tools.cli.client import connect
from duepost_tools.cli.output import json_option, print_fields, print_json, warn
from duepost_tools.cli.secrets_input import read_secret


@click.command()
@click.argument("app_id", required=False)
@click.option("--forget", is_flag=True, help="Erase the stored id and secret.")
@json_option
def app(app_id: str | None, forget: bool, as_json: bool) -> None:
    """Set your Meta app, and print the URLs for its dashboard.

    APP_ID is the app's Threads id. Its secret is read from a hidden prompt, or from standard
    input. Without APP_ID, nothing changes.
    """
    if app_id and forget:
        raise click.UsageError("Give either APP_ID or --forget.")
    client = connect()
    if app_id:
        found = client.accounts.set_app(app_id, read_secret("Threads app secret"))
    else:
        found = client.accounts.forget_app() if forget else client.accounts.app()
    for warning in found.warnings:
        warn(warning)
    if as_json:
        print_json(found)
        return
    print_fields(
        {
            "Threads app id": found.app_id or "not set",
            "Redirect callback URL": found.redirect_url,
            "Deauthorize callback URL": found.deauthorize_url,
            "Data deletion callback URL": found.deletion_url,
        }
    )
