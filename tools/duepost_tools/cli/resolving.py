"""`duepost post resolve`"""

import click

from duepost.client import Client
from duepost.client.errors import NoAnswer
from duepost.errors import DuepostError
from duepost.schemas.posts import Candidate
from duepost_tools.cli import one_post, showing, times
from duepost_tools.cli.client import connect
from duepost_tools.cli.output import can_ask, json_option, print_table, say, warn

# What `--live` holds when it is given no value.
_UNNAMED = "unnamed"
_MOST_OFFERED = 20


@click.command()
@one_post.post_id
@click.option(
    "--live",
    is_flag=False,
    flag_value=_UNNAMED,
    metavar="[LINK_OR_ID]",
    help="It is live. A part that another replies to needs its link or its Threads id.",
)
@click.option("--not-live", is_flag=True, help="It is not on the account.")
@one_post.revision
@json_option
def resolve(
    post_id: str, live: str | None, not_live: bool, revision: int | None, as_json: bool
) -> None:
    """Say what became of an unconfirmed or a held post, after looking at the account.

    At a terminal, --live alone offers the account's recent posts to choose from.
    """
    if bool(live) == not_live:
        raise click.UsageError("Give either --live, with or without a link, or --not-live.")
    client, named = connect(), live
    if live == _UNNAMED:
        named = _choose(client, post_id) if can_ask(as_json) else None
    resolved = client.resolve(post_id, live=bool(live), threads_id=named, revision=revision)
    if resolved.overruled:
        warn("Threads now shows it as live, so that is what duepost has recorded.")
    showing.outcome("Resolved", resolved, None, as_json)
    if as_json or not resolved.advice:
        return
    if not_live and not resolved.overruled and resolved.status != "held":
        say(f"To publish it, run: duepost post retry {resolved.id}")
    else:
        say(resolved.advice.cause)
        say(showing.fix(resolved.advice, resolved.username, resolved.id) or "")


def _choose(client: Client, post_id: str) -> str | None:
    offered = _candidates(client, post_id)[:_MOST_OFFERED]
    by_number = {str(number): each for number, each in enumerate(offered, 1)}
    if offered:
        rows = (
            (
                number,
                times.local(each.published_at) if each.published_at else "",
                "yes" if each.matches else "no",
                each.permalink or each.threads_id,
                each.text or "(no text)",
            )
            for number, each in by_number.items()
        )
        print_table(("NO.", "PUBLISHED", "MATCHES", "LINK", "TEXT"), rows)
    question = f"Its {'number or its ' if offered else ''}link (Enter goes on without one)"
    answer = str(click.prompt(question, default="", show_default=False, err=True)).strip()
    return by_number[answer].threads_id if answer in by_number else answer or None


def _candidates(client: Client, post_id: str) -> list[Candidate]:
    """That Threads can't list them is no reason to stop; a refusal of the post itself is."""
    try:
        found = client.candidates(post_id)
    except DuepostError as error:
        if not isinstance(error, NoAnswer) and error.type != "conflict":
            raise
        warn(str(error))
        return []
    if not found:
        warn("Threads lists no post of the account that this could be.")
    return found
