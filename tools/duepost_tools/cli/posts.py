"""`duepost post`"""

import sys
from typing import Any

import click

from duepost_tools.cli import (
    adding,
    changing,
    composing,
    filters,
    one_post,
    resolving,
    retrying,
    showing,
    times,
    waiting,
)
from duepost_tools.cli.client import connect
from duepost_tools.cli.output import json_option, print_json, say


@click.group()
def post() -> None:
    """Schedule, inspect and rescue posts."""


post.add_command(adding.add)
post.add_command(changing.shift)
post.add_command(changing.label)
post.add_command(changing.cancel)
post.add_command(changing.approve)
post.add_command(retrying.retry)
post.add_command(resolving.resolve)
post.add_command(waiting.wait)


@post.command("list")
@filters.options
@click.option("--limit", type=click.IntRange(1), help="At most this many.  [default: 50]")
@click.option("--all", "everything", is_flag=True, help="However many there are.")
@json_option
def list_posts(limit: int | None, everything: bool, as_json: bool, **given: Any) -> None:
    """List or search posts, latest first. With --since, or of waiting posts, earliest first."""
    most = None if everything else min(limit or 50, sys.maxsize - 1)
    earliest_first = given["since"] or given["state"] in ("draft", "pending")
    query = filters.fields(given)
    query["order"] = "asc" if earliest_first else "desc"
    found = list(connect().posts(limit=most and most + 1, **query))
    shown, more = found[:most], len(found[:most]) < len(found)
    if as_json:
        print_json({"items": shown, "more": more})
    elif not shown:
        say("No posts.")
    else:
        showing.table(shown, given["timezone"])
    if more:
        click.echo(f"Showing {len(shown)}; there are more. Use --all or --limit.", err=True)


@post.command()
@one_post.post_id
@times.timezone_option
@json_option
def show(post_id: str, timezone: str | None, as_json: bool) -> None:
    """Show a post, with its history."""
    found = connect().get(post_id)
    print_json(found) if as_json else showing.details(found, timezone)


@post.command()
@one_post.post_id
@click.option("--text", help="The new text; - is standard input.")
@composing.post_options
@one_post.revision
@json_option
def edit(
    post_id: str, text: str | None, revision: int | None, as_json: bool, **options: Any
) -> None:
    """Change a post. What you don't name stays; --media, --reply and --label replace all."""
    client = connect()
    if not (body := composing.fields(client, text, options, as_json)):
        raise click.UsageError("Say what to change, for example with --text or --at.")
    edited = client.edit(post_id, revision=revision, **body)
    showing.outcome("Edited", edited, options["timezone"], as_json)
    if edited.state in ("failed", "cancelled") and body.keys() != {"labels"} and not as_json:
        at = ' --at "TIME"' if options["at"] else ""
        say(f"It won't go out until you run: duepost post retry {edited.id}{at}")
    if edited.status == "rejected" and not as_json:
        say(f"It stays rejected until you run: duepost post resubmit {edited.id}")


@post.command()
@one_post.post_id
@click.option("--reason", required=True, help="Shown to the draft's author.")
@one_post.revision
@json_option
def reject(post_id: str, reason: str, revision: int | None, as_json: bool) -> None:
    """Reject a draft. It keeps its time, and its author can edit and resubmit it."""
    rejected = connect().reject(post_id, reason, revision=revision)
    showing.outcome("Rejected", rejected, None, as_json)


@post.command()
@one_post.post_id
@one_post.revision
@waiting.options
@json_option
def resubmit(post_id: str, revision: int | None, **given: Any) -> None:
    """Send a rejected draft for approval again."""
    waiting.check(given | {"dry_run": False})
    client = connect()
    resubmitted = client.resubmit(post_id, revision=revision)
    waiting.follow_one(client, "Resubmitted", resubmitted, None, given)


@post.command("take-back")
@one_post.post_id
@one_post.revision
@json_option
def take_back(post_id: str, revision: int | None, as_json: bool) -> None:
    """Make a scheduled, failed or cancelled post a draft. It keeps its time."""
    showing.outcome("Took back", connect().take_back(post_id, revision=revision), None, as_json)


@post.command()
@one_post.post_id
@click.confirmation_option(prompt="Delete it from Threads for good, with every earlier copy?")
@one_post.revision
@json_option
def delete(post_id: str, revision: int | None, as_json: bool) -> None:
    """Take a post down from Threads, with every copy from before a republish."""
    deleted = connect().delete(post_id, revision=revision)
    print_json(deleted) if as_json else say(f"Deleted {deleted.id} from Threads.")
