"""`duepost restore`. It uses AWS credentials, since the API's keys may be among what was lost."""

import sys
from dataclasses import asdict

import click

from duepost_tools.cli import times
from duepost_tools.cli.output import json_option, print_json, print_table, say, warn


@click.command()
@click.argument("table")
@click.option("--taken-at", required=True, metavar="TIME", help="The time that the backup shows.")
@click.option("--stack", default="duepost", show_default=True, help="It must be paused.")
@times.timezone_option
@json_option
def restore(table: str, taken_at: str, stack: str, timezone: str | None, as_json: bool) -> None:
    """Copy what the stack has lost from TABLE, a restored backup.

    A post that may have been published since the backup is held: it is listed, needs attention,
    and doesn't go out until you release it with `duepost post retry --held`.

    Exits with 1 if anything was left out.
    """
    from duepost import connect
    from duepost.maintenance import restoring
    from duepost.model.actor import AWS_CALLER

    moment = times.parse(taken_at, timezone, option="--taken-at", backwards=True)
    connect(stack)
    summary = restoring.restore(table, moment, AWS_CALLER)
    if as_json:
        print_json(asdict(summary))
    else:
        if summary.held:
            rows = (
                (id, "look first" if id in summary.to_look_for else "release", why)
                for id, why in summary.held.items()
            )
            print_table(("HELD POST", "NEXT", "WHY"), rows)
        if summary.cancelled:
            say(f"Posts cancelled, since their account was removed: {len(summary.cancelled)}.")
        if summary.unknown:
            print_table(("UNKNOWN POST ON THREADS",), ((text,) for text in summary.unknown))
        say(f"Items restored: {summary.restored}. Still in the stack, and kept: {summary.kept}.")
        if summary.held:
            say(_next_steps(len(summary.held), len(summary.to_look_for)))
        for problem in summary.problems:
            warn(problem)
    sys.exit(1 if summary.problems else 0)


def _next_steps(held: int, to_look_for: int) -> str:
    lines = [f"Posts held: {held}. None goes out until you release it; a later time then stays."]
    if to_look_for:
        lines += [
            f"Look on Threads for each that is marked `look first` ({to_look_for}).",
            "  If it is there: duepost post resolve ID --live",
            "  If it isn't: duepost post retry --held ID",
        ]
    if held > to_look_for:
        lines += [
            f"Check that no unknown post is one of those marked `release` ({held - to_look_for}).",
            "  Then release them together: duepost post retry --held",
        ]
    return "\n".join(lines)
