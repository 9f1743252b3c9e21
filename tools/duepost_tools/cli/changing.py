"""The `duepost post` commands that change one post or many: shift, label, cancel and approve."""

from typing import Any

import click

from duepost.timetext import relative
from duepost_tools.cli import bulk_change, one_post, showing, times, waiting
from duepost_tools.cli.client import connect
from duepost_tools.cli.output import Json, can_ask, json_option


@click.command()
@click.option("--by", required=True, metavar="SPAN", help="Such as 1d, 2w or -1h30m.")
@bulk_change.options
@json_option
def shift(by: str, **given: Any) -> None:
    """Move posts by the same span: those named, or the waiting ones that match the filters.

    Days and weeks keep the wall-clock time in the account's zone. A post that would land in the
    past stays where it is. At a terminal, it shows what would change, and asks first.
    """
    days, seconds = relative.parse_shift(by) or (0, 0)
    if not (days or seconds):
        raise click.BadParameter("Write it as 1d, 2w or -1h30m.", param_hint="--by")
    zone = given["timezone"] or times.own_zone_name()
    bulk_change.run("shift", given, days=days, seconds=seconds, timezone=zone)


@click.command()
@click.option("--add", multiple=True, metavar="LABEL", help="Repeat it for more.")
@click.option("--remove", multiple=True, metavar="LABEL", help="Repeat it for more.")
@bulk_change.options
@json_option
def label(add: tuple[str, ...], remove: tuple[str, ...], **given: Any) -> None:
    """Add or remove labels: of the posts named, or of all that match the filters."""
    if not (add or remove):
        raise click.UsageError("Give a label with --add or --remove. --label only picks posts.")
    bulk_change.run("label", given, add=add, remove=remove)


@click.command()
@bulk_change.options
@one_post.revision
@json_option
def cancel(revision: int | None, **given: Any) -> None:
    """Cancel posts: those named, or the waiting ones that match the filters.

    For more than one, at a terminal, it shows them and asks first.
    """
    if post_id := bulk_change.only_post(given):
        cancelled = connect().cancel(post_id, revision=revision)
        showing.outcome("Cancelled", cancelled, None, given["as_json"])
    elif revision is not None:
        raise click.UsageError("--revision is for one post at a time, without --dry-run.")
    else:
        bulk_change.run("cancel", given)


@click.command()
@bulk_change.options
@one_post.new_time
@one_post.revision
@waiting.options
@json_option
def approve(at: str | None, revision: int | None, **given: Any) -> None:
    """Approve drafts: those named, or all that match the filters.

    At a terminal, it shows their text, asks, and approves only what it has shown.
    """
    waiting.check(given)
    if post_id := bulk_change.only_post(given):
        _approve_one(post_id, at, revision, given)
    elif at or revision is not None:
        raise click.UsageError("--at and --revision are for one post at a time, without --dry-run.")
    else:
        bulk_change.run("approve", given)


def _approve_one(post_id: str, at: str | None, revision: int | None, given: Json) -> None:
    client, zone = connect(), given["timezone"]
    new_time = times.parse(at, zone, "--at") if at else None
    if revision is None and can_ask(given["as_json"]) and not given["yes"]:
        draft = client.get(post_id)
        revision = draft.revision
        if "approve" in draft.actions:  # Otherwise the API says why not.
            showing.details(draft, zone, stored=False)
            time = new_time or (draft.scheduled_at if draft.timed else None)
            when = f"for {showing.time_of(draft, time, zone)}" if time else showing.untimed(draft)
            click.confirm(f"\nApprove it, {when}?", abort=True, err=True)
    approved = client.approve(post_id, scheduled_at=new_time, revision=revision)
    waiting.follow_one(client, "Approved", approved, zone, given)
