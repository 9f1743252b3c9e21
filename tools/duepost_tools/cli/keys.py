"""`duepost key`. With AWS credentials it needs no key, which is how the first one is made."""

import os
import shlex

import click
import msgspec

from duepost.model.actor import AWS_CALLER, ROLES, Role
from duepost.schemas.keys import KeyView, NewKey
from duepost_tools.cli import times
from duepost_tools.cli.client import connect
from duepost_tools.cli.output import json_option, print_json, print_table, say

_stack = click.option(
    "--stack",
    metavar="NAME",
    help="Use AWS credentials on this stack, not the API. Without a key, duepost is assumed.",
)


@click.group()
def key() -> None:
    """Make, list and revoke API keys, and get sign-in links.

    These use the API if DUEPOST_URL and DUEPOST_API_KEY are set, and else your AWS credentials.
    """


@key.command()
@click.argument("name", required=False)
@click.option(
    "--role",
    type=click.Choice(ROLES),
    help="By default admin with AWS credentials, and editor through the API.",
)
@click.option(
    "--account", "-a", "accounts", multiple=True, help="Only for this account. Repeat it for more."
)
@click.option("--replaces", metavar="ID", help="A key whose drafts become this one's too.")
@_stack
@json_option
def create(
    name: str | None,
    role: Role | None,
    accounts: tuple[str, ...],
    replaces: str | None,
    stack: str | None,
    as_json: bool,
) -> None:
    """Make a key, and print it this once. NAME is how a post's history names its holder."""
    url = _stack_url(stack)
    role = role or ("admin" if url else "editor")
    name = name or role
    if url:
        from duepost.access import keys
        from duepost.decoding import decode

        about = {"name": name, "role": role, "accounts": accounts or None, "replaces": replaces}
        made = keys.issue(decode(about, NewKey), AWS_CALLER)
    else:
        client = connect()
        made, url = client.keys.create(name, role, accounts or None, replaces=replaces), client.url
    if as_json:
        print_json(msgspec.to_builtins(made) | {"url": url})
        return
    click.echo(f"Made the {role} key {made.id}. It can't be shown again.", err=True)
    say(f"export DUEPOST_URL={shlex.quote(url)}")
    say(f"export DUEPOST_API_KEY={shlex.quote(made.secret)}")


@key.command("list")
@_stack
@json_option
def list_keys(stack: str | None, as_json: bool) -> None:
    """List the keys, the revoked ones too."""
    if _stack_url(stack):
        from duepost.access import keys

        found = keys.every(AWS_CALLER)
    else:
        found = list(connect().keys.list())
    if as_json:
        print_json({"items": found, "cursor": None})
    else:
        print_table(("ID", "ROLE", "CREATED", "REVOKED", "ACCOUNTS", "NAME"), map(_row, found))


@key.command()
@click.argument("key_id", metavar="ID")
@_stack
@json_option
def revoke(key_id: str, stack: str | None, as_json: bool) -> None:
    """Revoke a key, by the id that `list` shows. It stops working at once."""
    if _stack_url(stack):
        from duepost.access import keys

        revoked = keys.revoke(key_id, AWS_CALLER)
    else:
        revoked = connect().keys.revoke(key_id)
    print_json(revoked) if as_json else say(f"Revoked {revoked.name} ({revoked.id}).")


@key.command()
@click.argument("key_id", metavar="ID")
@_stack
@json_option
def link(key_id: str, stack: str | None, as_json: bool) -> None:
    """Print a link that signs one browser in to the console with a key."""
    if url := _stack_url(stack):
        from duepost.access import sign_in_links

        made = sign_in_links.issue(key_id, url, AWS_CALLER)
    else:
        made = connect().keys.link(key_id)
    if as_json:
        print_json(made)
        return
    say(f"It works once, until {times.local(made.expires_at)}.", err=True)
    say(made.url)


def _stack_url(stack: str | None) -> str | None:
    """Gives the stack's URL if AWS credentials are to be used, and None for the API."""
    if not stack and os.environ.get("DUEPOST_URL") and os.environ.get("DUEPOST_API_KEY"):
        return None
    from duepost import interface

    return interface.connect(stack or "duepost")["Url"]


def _row(found: KeyView) -> tuple[str, ...]:
    revoked = times.local(found.revoked_at) if found.revoked_at else "no"
    return (
        found.id,
        found.role,
        times.local(found.created_at),
        revoked,
        ",".join(found.accounts or ["all"]),
        found.name,
    )
