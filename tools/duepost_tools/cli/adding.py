"""`duepost post add`"""

from typing import Any

import click

from duepost.client import Client
from duepost.timetext import relative
from duepost_tools.cli import composing, showing, waiting
from duepost_tools.cli.client import connect
from duepost_tools.cli.output import Json, json_option, print_json, say


@click.command()
@click.argument("text", required=False)
@click.option(
    "--account",
    "-a",
    "accounts",
    multiple=True,
    help="A username or id. Repeat it for a post in each. Not needed when there is only one.",
)
@composing.post_options
@click.option("--draft", is_flag=True, help="Hold the post until it is approved.")
@click.option("--dry-run", is_flag=True, help="Check and show the post; store nothing.")
@click.option("--idempotency-key", metavar="KEY", help="Running it again gives the same post.")
@waiting.options
@json_option
def add(
    text: str | None,
    accounts: tuple[str, ...],
    draft: bool,
    dry_run: bool,
    idempotency_key: str | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Schedule a post. Without a time, it goes out now. A TEXT of - is standard input."""
    waiting.check(options | {"dry_run": dry_run})
    client, zone = connect(), options["timezone"]
    body = composing.fields(client, text, options, as_json, dry_run=dry_run)
    body |= {"draft": True} if draft else {}
    in_file = body.pop("account", None)
    body |= {"dry_run": dry_run, "idempotency_key": idempotency_key}
    body["typed_time"] = _typed_time(options) if idempotency_key else None
    if len(accounts) > 1:
        posts = client.crosspost(accounts, **body)
    else:
        posts = [client.schedule("".join(accounts) or in_file or only_account(client), **body)]
    if options["wait"]:
        for post in posts:
            showing.outcome("Added", post, zone, as_json=False, err=True)
        post_ids = [post.id for post in posts]
        waiting.follow(client, post_ids, options["timeout"], as_json, as_list=len(accounts) > 1)
    elif as_json:
        print_json({"items": posts} if len(accounts) > 1 else posts[0])
    elif dry_run:
        for post in posts:
            showing.details(post, zone, stored=False)
            say()
        say("This was a dry run: nothing is scheduled.")
    else:
        for post in posts:
            showing.outcome("Added", post, zone, as_json)


def _typed_time(options: Json) -> str | None:
    """A repeat of `--at 2h` means the same post, though it works out a later time."""
    at = " ".join((options["at"] or "").lower().split())
    return f"{at} {options['timezone'] or ''}".strip() if relative.is_relative(at) else None


def only_account(client: Client) -> str:
    accounts = list(client.accounts.list())
    if not accounts:
        raise click.ClickException("No account is connected. Run `duepost account add`.")
    if len(accounts) > 1:
        names = ", ".join(each.username for each in accounts[:10])
        raise click.UsageError(f"Say which account with --account: {names}.")
    return accounts[0].id
