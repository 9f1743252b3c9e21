"""A change to many posts: its preview, its question and its requests."""

from typing import Unpack

import click

from duepost.client import Client
from duepost.client.bulk import Preview
from duepost.client.fields import ChangeOptions
from duepost.errors import DuepostError
from duepost.model.bulk_changes import ChangeAction
from duepost.schemas.bulk_changes import ChangedPosts, PlannedPost
from duepost.schemas.posts import RefusedPost
from duepost_tools.cli import filters, showing, times, waiting
from duepost_tools.cli.client import connect
from duepost_tools.cli.options import together, yes
from duepost_tools.cli.output import Json, can_ask, print_json, print_table, say, warn

_DONE = {"shift": "shifted", "cancel": "cancelled", "label": "labelled", "approve": "approved"}

options = together(
    click.argument("post_ids", metavar="[ID]...", nargs=-1),
    filters.options,
    click.option("--all", "everything", is_flag=True, help="Of every account, with no filter."),
    click.option("--dry-run", is_flag=True, help="Show what would change; change nothing."),
    yes,
    click.option(
        "--idempotency-key", metavar="KEY", help="Running it again changes no post twice."
    ),
)


def only_post(given: Json) -> str | None:
    """The id, if the command is about just one post and needs no preview."""
    post_ids = _selection(given).get("ids", ())
    return post_ids[0] if len(post_ids) == 1 and not given["dry_run"] else None


def run(action: ChangeAction, given: Json, **how: Unpack[ChangeOptions]) -> None:
    """`given` holds the values of `options`, and `as_json`."""
    chosen, key, as_json = _selection(given), given["idempotency_key"] or None, given["as_json"]
    client = connect()
    preview = client.bulk.preview(action, idempotency_key=key, **chosen, **how)
    errors = preview.errors
    if given["dry_run"] and as_json:
        print_json(preview)
    elif given["dry_run"]:
        _show(preview, action, given["timezone"])
        say(f"This was a dry run: nothing is {_DONE[action]}.")
    else:
        if preview.items and can_ask(as_json) and not given["yes"]:
            _show(preview, action, given["timezone"])
            click.confirm(f"{action.title()} {_posts(len(preview.items))}?", abort=True, err=True)
        done = _apply(client, preview)
        errors, left = done.errors, {"unchanged": preview.unchanged, "errors": done.errors}
        if given.get("wait"):
            _report(done, preview, err=True)
            post_ids = [each.id for each in done.items]
            waiting.follow(client, post_ids, given["timeout"], as_json, as_list=True, **left)
        elif as_json:
            print_json({"items": done.items, **left})
        else:
            _report(done, preview, err=False)
    if errors:
        raise click.exceptions.Exit(1)


def _selection(given: Json) -> Json:
    fields = filters.fields(given)
    if bool(given["post_ids"]) == bool(fields or given["everything"]):
        raise click.UsageError("Give either ids, or filters such as --account, or --all.")
    if "" in fields.values():
        raise click.UsageError("A filter can't be empty.")
    return {"ids": given["post_ids"]} if given["post_ids"] else {"filter": fields}


def _apply(client: Client, preview: Preview) -> ChangedPosts:
    counts = [0]
    try:
        return client.bulk.apply(preview, progress=counts.append)
    except (DuepostError, KeyboardInterrupt):
        warn(
            f"Stopped after at least {counts[-1]:,} of {len(preview.items):,}. To change only the "
            f"rest, run it again with --idempotency-key {preview.idempotency_key}"
        )
        raise


def _show(preview: Preview, action: str, zone: str | None) -> None:
    if action == "approve":
        for each in preview.items:  # Whole, since nobody may approve what they haven't read.
            showing.details(each.post, zone, stored=False)
            say()
    if preview.items:
        rows = (
            (
                each.post.id,
                f"@{each.post.username}",
                times.local(each.post.scheduled_at, zone) if each.post.timed else "",
                _result(each, action, zone),
                showing.summary(each.post),
            )
            for each in preview.items
        )
        print_table(("ID", "ACCOUNT", "SCHEDULED", "BECOMES", "POST"), rows)
    for each in preview.items:
        if each.warning:
            warn(f"{each.post.id}: {each.warning}")
    _say_what_is_left(preview.errors, preview.unchanged, f"can't be {_DONE[action]}")
    say(f"{_posts(len(preview.items))} would be {_DONE[action]}.")


def _result(planned: PlannedPost, action: str, zone: str | None) -> str:
    if action == "shift":
        return showing.time_of(planned.post, planned.scheduled_at, zone)
    if action == "label":
        return ", ".join(planned.labels) or "(no labels)"
    when = f", {showing.untimed(planned.post)}" if planned.due_now else ""
    return f"{planned.state}{when}"


def _report(done: ChangedPosts, preview: Preview, *, err: bool) -> None:
    action, count = preview.change.action, len(done.items)
    _say_what_is_left(done.errors, preview.unchanged, f"not {_DONE[action]}", err=err)
    say(f"{_DONE[action].title()} {count:,} of {count + len(done.errors):,}.", err=err)
    if action in ("shift", "approve"):
        showing.warn_of_blocks(each.post for each in preview.items)


def _say_what_is_left(
    errors: list[RefusedPost], unchanged: list[str], refused: str, *, err: bool = False
) -> None:
    for each in errors:
        say(f"{each.id}  {refused}: {each.message}", err=err)
    if unchanged:
        say(f"Nothing to do for {_posts(len(unchanged))}.", err=err)


def _posts(count: int) -> str:
    return "1 post" if count == 1 else f"{count:,} posts"
