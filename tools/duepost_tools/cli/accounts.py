"""`duepost account`"""

import shlex
import sys
from datetime import timedelta
from functools import partial

import click
import msgspec

from duepost.client import Client
from duepost.errors import DuepostError
from duepost.model.account_view import AccountView
from duepost.model.post import OnBreak
from duepost.model.retry_summary import in_words
from duepost.schemas.accounts import Room
from duepost_tools.cli import bulk, options, showing, times
from duepost_tools.cli.client import connect, worded
from duepost_tools.cli.meta_app import app
from duepost_tools.cli.output import (
    can_ask,
    json_option,
    print_fields,
    print_json,
    print_table,
    say,
    warn,
)
from duepost_tools.cli.secrets_input import read_secret
from duepost_tools.cli.slots import slots

_name = click.argument("name", metavar="ACCOUNT")


@click.group()
def account() -> None:
    """Connect and manage Threads accounts. ACCOUNT is a username or an id."""


account.add_command(app)
account.add_command(slots)


@account.command()
@click.option(
    "--retry/--no-retry",
    default=None,
    help="Whether to publish the posts that a dead token failed. By default, ask.",
)
@json_option
def add(retry: bool | None, as_json: bool) -> None:
    """Connect an account from a token, or give one a new token.

    The token is read from a hidden prompt, or from standard input.
    """
    client = connect()
    added = client.accounts.connect(read_secret("Access token"))
    shown = msgspec.to_builtins(added)
    if not as_json:
        say(f"Connected @{added.username} ({added.id}).")
    _warn_about(added)
    if added.failed_by_dead_token and not added.trouble:
        failed, many = "Posts failed while its token was dead.", _bulk_retry(client, added.id)
        asks = retry is None and can_ask(as_json)
        if asks:
            click.echo(failed, err=True)
        if many.is_wanted() if asks else retry:
            shown["retried"] = _retry(many, as_json, with_summary=not asks)
        else:
            warn(f"{failed} To publish them: duepost account retry {added.username}")
    if as_json:
        print_json(shown)


@account.command("connect")
@json_option
def invite(as_json: bool) -> None:
    """Print a link that connects an account through Threads' consent page."""
    invitation = connect().accounts.invite()
    if as_json:
        print_json(invitation)
        return
    until = times.local(invitation.expires_at)
    click.echo(f"Open this while signed in to Threads. It works once, until {until}.", err=True)
    say(invitation.url)


@account.command("list")
@click.option("--removed", is_flag=True, help="Those that were removed, and still have a record.")
@json_option
def list_accounts(removed: bool, as_json: bool) -> None:
    """List the accounts."""
    found = list(connect().accounts.list(removed=removed))
    if as_json:
        print_json({"items": found, "cursor": None})
    elif removed:
        gone = ((each.username, each.id, showing.status(each)) for each in found)
        print_table(("ACCOUNT", "ID", "STATE"), gone) if found else say("No account is removed.")
    elif not found:
        say("No account is connected. Connect one with `duepost account add`.")
    else:
        rows = (
            (
                each.username,
                each.id,
                showing.status(each),
                _expiry(each),
                " ".join(_concerns(each)),
            )
            for each in found
        )
        print_table(("ACCOUNT", "ID", "STATE", "TOKEN EXPIRES", "NOTE"), rows)


@account.command()
@_name
@json_option
def show(name: str, as_json: bool) -> None:
    """Show an account, its token and what is left of its quotas."""
    client = connect()
    found, room, quota = client.accounts.get(name), None, "unknown while Threads is down"
    if not found.outage:
        room, quota = _quota(client, name)
        # Asking for the quota may have found the token dead.
        found = client.accounts.get(name)
    if as_json:
        print_json(msgspec.to_builtins(found) | {"quota": room})
        return
    print_fields(
        {
            "Account": f"@{found.username}",
            "Id": found.id,
            "State": showing.status(found),
            "Note": "\n".join(_concerns(found)),
            "Outage": showing.outage(found.outage) if found.outage else None,
            "Fix": showing.fix(found.advice, found.username),
            "Last change": _last_change(found),
            "Connected": times.local(found.connected_at),
            "Token expires": _expiry(found),
            "Scopes": ", ".join(found.scopes) or "unknown",
            "Quota left": quota,
            "On break": found.on_break,
            "Time zone": found.timezone,
            "Slots": ", ".join(found.slots),
        }
    )


@account.command()
@_name
@json_option
def pause(name: str, as_json: bool) -> None:
    """Hold an account's posts back. One that waits past the lateness limit is missed."""
    paused = connect().accounts.pause(name)
    _report(paused, "Paused", as_json)
    limit = in_words(timedelta(seconds=paused.max_lateness_seconds))
    warn(f"A post that waits more than {limit} past its time is missed, and needs a retry.")


@account.command()
@_name
@json_option
def resume(name: str, as_json: bool) -> None:
    """Let a paused account's posts go out. The late ones go oldest first, with a gap."""
    _report(connect().accounts.resume(name), "Resumed", as_json)


@account.command()
@_name
@click.option(
    "--on-break",
    type=click.Choice(("stop", "resume")),
    required=True,
    help="Whether a bundle stops at a part that fails, or retries from it by itself.",
)
@json_option
def configure(name: str, on_break: OnBreak, as_json: bool) -> None:
    """Set the default for an account's new posts. Those that exist keep their own."""
    found = connect().accounts.configure(name, on_break=on_break)
    _report(found, "Configured", as_json)


@account.command("retry")
@_name
@bulk.dry_run_option
@options.yes
@json_option
def retry_account(name: str, dry_run: bool, yes: bool, as_json: bool) -> None:
    """Publish the posts that failed while an account's token was dead.

    They go out oldest first, with a gap between them. At a terminal, it asks first.
    """
    many = _bulk_retry(connect(), name)
    if dry_run:
        many.show_dry_run(None, as_json)
        return
    asks = can_ask(as_json) and not yes
    if asks and not many.is_wanted():
        raise click.Abort
    retried = _retry(many, as_json, with_summary=not asks)
    if as_json:
        print_json({"retried": retried})


@account.command()
@_name
@options.yes
@json_option
def remove(name: str, yes: bool, as_json: bool) -> None:
    """Cancel an account's drafts and scheduled posts, and erase its token."""
    client = connect()
    if not yes and sys.stdin.isatty():
        click.confirm(f"Remove {name} and cancel all its scheduled posts?", abort=True, err=True)
    _report(client.accounts.remove(name), "Removed", as_json)


@account.command()
@_name
@options.yes
@json_option
def erase(name: str, yes: bool, as_json: bool) -> None:
    """Erase a removed account, its posts, and the uploads that only they use, for good.

    To keep a copy, first run: duepost export posts.csv --account ACCOUNT --files FOLDER
    """
    client = connect()
    # Anything but a removed account is for the API to refuse.
    by_id = {each.id: each.username for each in client.accounts.list(removed=True)}
    username = by_id.get(name, name.removeprefix("@"))
    if not yes:
        if not can_ask(as_json):
            raise click.UsageError("An erasure can't be undone. To confirm it, pass --yes.")
        export = f"duepost export posts.csv --account {shlex.quote(name)} --files files"
        say(f"This erases every post and file of @{username}, for good.", err=True)
        say(f"To keep a copy, first run: {export}", err=True)
        username = click.prompt("To confirm, type the username", err=True)
    erased = client.accounts.erase(name, username=username)
    words = f"Erasing @{erased.username}. It takes about two hours."
    print_json(erased) if as_json else say(words)


def _quota(client: Client, name: str) -> tuple[Room | None, str]:
    """As data and in words. It isn't worth retries, since the rest can be shown without it."""
    try:
        room = client.accounts.quota(name)
    except DuepostError as error:
        return None, f"unknown. {worded(error).message}"
    replies = "" if room.replies is None else f" and {room.replies} replies"
    return room, f"{room.posts} posts{replies}"


def _bulk_retry(client: Client, name: str) -> bulk.BulkRetry:
    return bulk.BulkRetry(partial(client.bulk.retry_account, name))


def _retry(many: bulk.BulkRetry, as_json: bool, *, with_summary: bool) -> list[str]:
    done = many.run()
    for refused in done.errors:
        warn(f"{refused.id}: {refused.message}")
    if not as_json:
        say(
            " ".join(
                [
                    f"Posts retried: {len(done.items)}.",
                    *(bulk.summary(done) if with_summary else ()),
                ]
            )
        )
    return [post.id for post in done.items]


def _report(found: AccountView, verb: str, as_json: bool) -> None:
    print_json(found) if as_json else say(f"{verb} @{found.username}.")


def _concerns(found: AccountView) -> list[str]:
    return [text for text in (found.trouble, *found.warnings) if text]


def _warn_about(found: AccountView) -> None:
    for concern in _concerns(found):
        warn(concern)


def _expiry(found: AccountView) -> str:
    return times.local(found.token_expires_at) if found.token_expires_at else "unknown"


def _last_change(found: AccountView) -> str | None:
    last = found.history[-1] if found.history else None
    return f"{last.event} by {last.by}, {times.local(last.at)}" if last else None
