"""`--wait`, and `duepost post wait`: follow posts to their outcome."""

import time
from collections.abc import Sequence
from typing import Any

import click

from duepost.client import Client
from duepost.client.waiting import StillWaiting, is_over
from duepost.model.post_view import PostView
from duepost.timetext import relative
from duepost_tools.cli import showing
from duepost_tools.cli.client import connect
from duepost_tools.cli.options import together
from duepost_tools.cli.output import Unanswered, json_option, print_json, say


def _seconds(_context: object, _option: object, span: str | None) -> float | None:
    if span is None:
        return None
    if (duration := relative.parse_duration(span)) is None:
        raise click.BadParameter("Write it as 90s, 20m or 1h30m.")
    return duration.total_seconds()


_timeout = click.option(
    "--timeout", metavar="SPAN", callback=_seconds, help="Stop waiting after this long, as 20m."
)
options = together(
    click.option("--wait", is_flag=True, help="Follow it. Print its link, or exit with 1."),
    _timeout,
)


def check(given: dict[str, Any]) -> None:
    """Before the command acts."""
    if given["timeout"] is not None and not given["wait"]:
        raise click.UsageError("--timeout needs --wait.")
    if given["wait"] and given["dry_run"]:
        raise click.UsageError("A dry run leaves nothing to wait for. Leave out --wait.")


@click.command()
@click.argument("post_ids", metavar="ID...", nargs=-1, required=True)
@_timeout
@json_option
def wait(post_ids: tuple[str, ...], timeout: float | None, as_json: bool) -> None:
    """Follow posts to their outcome. Print each link, and exit with 1 if one didn't go out."""
    follow(connect(), post_ids, timeout, as_json, as_list=len(post_ids) > 1)


def follow_one(
    client: Client, verb: str, post: PostView, zone: str | None, given: dict[str, Any]
) -> None:
    """Reports what a command did to one post, and with --wait what then became of it."""
    if not given["wait"]:
        showing.outcome(verb, post, zone, given["as_json"])
        return
    showing.outcome(verb, post, zone, as_json=False, err=True)
    follow(client, [post.id], given["timeout"], given["as_json"], as_list=False)


def follow(
    client: Client,
    post_ids: Sequence[str],
    timeout: float | None,
    as_json: bool,
    *,
    as_list: bool = True,
    **more: object,
) -> None:
    """Standard output gets the links alone, for a script. `more` joins the list in JSON."""
    posts = _outcomes(client, post_ids, timeout, as_json)
    if as_json:
        print_json({"items": posts, **more} if as_list else posts[0])
    if any(post.status != "published" for post in posts):
        has_failed = any(map(is_over, (post for post in posts if post.status != "published")))
        raise click.exceptions.Exit(1 if has_failed else Unanswered.exit_code)


def _outcomes(
    client: Client, post_ids: Sequence[str], timeout: float | None, as_json: bool
) -> list[PostView]:
    posts, started = [], time.time()
    for post_id in post_ids:
        try:
            post = client.wait(post_id, timeout and max(started + timeout - time.time(), 0))
        except StillWaiting as waiting:
            post = waiting.post
        posts.append(post)
        if post.status != "published":
            say(_why_not(post), err=True)
        elif not as_json:
            say(post.parts[0].permalink or f"{post.id} is published. Threads gave no link yet.")
    return posts


def _why_not(post: PostView) -> str:
    lines = [f"{post.id} for @{post.username}: {showing.status(post)}.", post.error]
    if not is_over(post):
        lines.append(f"It may yet go out. To go on waiting: duepost post wait {post.id}")
    elif post.advice:
        lines += [post.advice.cause, showing.fix(post.advice, post.username, post.id)]
    return "\n".join(filter(None, lines))
