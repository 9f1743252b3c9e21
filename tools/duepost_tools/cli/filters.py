"""The options that pick posts, for a list or a bulk change."""

import click

from duepost_tools.cli import one_post, times
from duepost_tools.cli.options import together
from duepost_tools.cli.output import Json

_STATES = ("draft", "pending", "running", "published", "failed", "cancelled")

options = together(
    one_post.account_filter,
    click.option("--state", type=click.Choice(_STATES)),
    click.option(
        "--since", metavar="TIME", help="Scheduled at or after this; 2h is two hours ago."
    ),
    click.option("--until", metavar="TIME", help="Scheduled before this; 2h is two hours ahead."),
    click.option("--search", "-q", metavar="WORDS", help="Holding these words, in any part."),
    click.option("--label", help="With this label."),
    click.option("--series", metavar="ID", help="Made by this series."),
    times.timezone_option,
)


def fields(given: Json) -> Json:
    """Those that were given, as the API names them."""
    since, until, zone = given["since"], given["until"], given["timezone"]
    found = {
        "account": given["account"],
        "state": given["state"],
        "since": since and times.parse(since, zone, "--since", backwards=True),
        "until": until and times.parse(until, zone, "--until"),
        "q": given["search"],
        "label": given["label"],
        "series": given["series"],
    }
    return {name: value for name, value in found.items() if value is not None}
