"""`duepost post retry`"""

from functools import partial
from typing import Any

import click

from duepost.schemas.posts import BulkRetried
from duepost_tools.cli import bulk, one_post, options, times, waiting
from duepost_tools.cli.client import connect
from duepost_tools.cli.output import can_ask, json_option, print_json, say


@click.command()
@click.argument("post_ids", metavar="[ID]...", nargs=-1)
@click.option("--failed", is_flag=True, help="Retry the failed posts instead of named ones.")
@click.option("--held", is_flag=True, help="Release the posts that a restore held, or named ones.")
@click.option("--since", metavar="TIME", help="With --failed: only those that failed since, as 2h.")
@one_post.account_filter
@bulk.dry_run_option
@options.yes
@click.option("--republish", is_flag=True, help="Post a published post a second time.")
@one_post.new_time
@times.timezone_option
@one_post.revision
@waiting.options
@json_option
def retry(
    post_ids: tuple[str, ...],
    failed: bool,
    held: bool,
    since: str | None,
    account: str | None,
    dry_run: bool,
    yes: bool,
    republish: bool,
    at: str | None,
    timezone: str | None,
    revision: int | None,
    as_json: bool,
    **given: Any,
) -> None:
    """Make one post due now, or retry many.

    Of many posts, each keeps a time that is still ahead. The others go out oldest first, with a
    gap between them. At a terminal, it says how many and over how long, and asks first.
    """
    if failed == bool(post_ids or held) or (post_ids and (since or account)):
        raise click.UsageError("Give either ids, or --failed or --held with --since and --account.")
    waiting.check(given := given | {"dry_run": dry_run, "as_json": as_json})
    if len(post_ids) == 1 and not held:
        if dry_run:
            raise click.UsageError("--dry-run is for a retry of many posts.")
        client, new_time = connect(), at and times.parse(at, timezone, "--at")
        retried = client.retry(
            post_ids[0], republish=republish, scheduled_at=new_time, revision=revision
        )
        verb = "Left" if retried.state == "running" else "Retried"
        waiting.follow_one(client, verb, retried, timezone, given)
        return
    if republish or at or revision is not None:
        raise click.UsageError("--republish, --at and --revision are for one post at a time.")
    start = times.parse(since, timezone, "--since", backwards=True) if since else None
    client = connect()
    many = bulk.BulkRetry(
        partial(client.bulk.retry, post_ids)
        if post_ids
        else partial(client.bulk.retry_failed, since=start, account=account, held=held)
    )
    if dry_run:
        done = many.show_dry_run(timezone, as_json)
    else:
        asks = can_ask(as_json) and not yes
        if asks and not many.is_wanted():
            raise click.Abort
        done = many.run()
        if given["wait"]:
            _report(done, with_summary=not asks, err=True)
            retried_ids = [each.id for each in done.items]
            waiting.follow(client, retried_ids, given["timeout"], as_json, errors=done.errors)
        elif as_json:
            print_json({"items": done.items, "errors": done.errors})
        else:
            _report(done, with_summary=not asks, err=False)
    if done.errors:
        raise click.exceptions.Exit(1)


def _report(done: BulkRetried, *, with_summary: bool, err: bool) -> None:
    for retried in done.items:
        say(f"{retried.id}  {retried.state}", err=err)
    for refused in done.errors:
        say(f"{refused.id}  not retried: {refused.message}", err=err)
    for line in bulk.summary(done) if with_summary else ():
        say(line, err=True)
    say(f"Retried {len(done.items)} of {len(done.items) + len(done.errors)}.", err=err)
