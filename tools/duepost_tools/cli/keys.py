"""`duepost key`. With AWS credentials it needs no key, which is how the first one is made."""

import os
import shlex
from typing import Any

import click

from duepost.model.actor import AWS_CALLER, ROLES
from duepost.schemas.keys import NewKey
from duepost_tools.cli import times
from duepost_tools.cli.client import Api, segment
from duepost_tools.cli.output import Json, json_option, print_json, print_table, say

_stack = click.option(
    "--stack",
    metavar="NAME",
    help="Use AWS credentials on this stack, not the API. Without a key, duepost is assumed.",
)


@click.group()
def key() -> None:
    """Make, list and revoke API keys.

    These use the API if DUEPOST_URL and DUEPOST_API_KEY are set, and else your AWS credentials.
    """


@key.command()
@click.argument("name", required=False)
@click.option(
    "--role",
    type=click.Choice(ROLES),
    help="By default admin with AWS credentials, and editor through the API.",
)
@_stack
@json_option
def create(name: str | None, role: str | None, stack: str | None, as_json: bool) -> None:
    """Make a key, and print it this once. NAME is how a post's history names its holder."""
    url = _connect(stack)
    role = role or ("admin" if url else "editor")
    body = {"name": name or role, "role": role}
    if url:
        from duepost.access import keys
        from duepost.decoding import decode

        made = _plain(keys.issue(decode(body, NewKey), AWS_CALLER))
    else:
        made, url = Api().call("POST", "/v1/keys", body), os.environ["DUEPOST_URL"].strip()
    if as_json:
        print_json(made | {"url": url})
        return
    click.echo(f"Made the {role} key {made['id']}. It can't be shown again.", err=True)
    say(f"export DUEPOST_URL={shlex.quote(url)}")
    say(f"export DUEPOST_API_KEY={shlex.quote(made['secret'])}")


@key.command("list")
@_stack
@json_option
def list_keys(stack: str | None, as_json: bool) -> None:
    """List the keys, the revoked ones too."""
    if _connect(stack):
        from duepost.access import keys

        found = _plain(keys.every(AWS_CALLER))
    else:
        found = list(Api().items("/v1/keys"))
    if as_json:
        print_json({"items": found, "cursor": None})
    else:
        print_table(("ID", "ROLE", "CREATED", "REVOKED", "NAME"), map(_row, found))


@key.command()
@click.argument("key_id", metavar="ID")
@_stack
@json_option
def revoke(key_id: str, stack: str | None, as_json: bool) -> None:
    """Revoke a key, by the id that `list` shows. It stops working at once."""
    if _connect(stack):
        from duepost.access import keys

        revoked = _plain(keys.revoke(key_id, AWS_CALLER))
    else:
        revoked = Api().call("DELETE", f"/v1/keys/{segment(key_id)}", repeatable=True)
    print_json(revoked) if as_json else say(f"Revoked {revoked['name']} ({revoked['id']}).")


def _connect(stack: str | None) -> str | None:
    """Gives the stack's URL if AWS credentials are to be used, and None for the API."""
    if not stack and os.environ.get("DUEPOST_URL") and os.environ.get("DUEPOST_API_KEY"):
        return None
    from duepost import connect

    return connect(stack or "duepost")["Url"]


def _plain(value: object) -> Any:
    import msgspec

    return msgspec.to_builtins(value)


def _row(found: Json) -> tuple[str, ...]:
    revoked = times.local(found["revoked_at"]) if found["revoked_at"] else "no"
    return found["id"], found["role"], times.local(found["created_at"]), revoked, found["name"]
