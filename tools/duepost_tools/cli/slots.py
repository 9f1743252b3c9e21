"""duepost account slots"""

import click

from duepost_tools.cli import times
from duepost_tools.cli.client import connect
from duepost_tools.cli.output import json_option, print_fields, print_json


@click.command()
@click.argument("account")
@click.option("--timezone", metavar="ZONE", help="The account's zone, such as Europe/Paris.")
@click.option(
    "--set",
    "rules",
    metavar="RULE",
    multiple=True,
    help='Replace the slots, as in "mon-fri 09:00 17:30". Repeat it for other days.',
)
@click.option("--clear", is_flag=True, help="Remove all the slots.")
@json_option
def slots(
    account: str, timezone: str | None, rules: tuple[str, ...], clear: bool, as_json: bool
) -> None:
    """Show or set an account's time zone and weekly slots."""
    if rules and clear:
        raise click.UsageError("Give either --set or --clear.")
    accounts, weekly = connect().accounts, rules if rules or clear else None
    if weekly is None and timezone is None:
        schedule = accounts.slots(account)
    else:
        schedule = accounts.set_slots(account, weekly, timezone=timezone)
    if as_json:
        print_json(schedule)
        return
    zone = schedule.timezone
    print_fields(
        {
            "Time zone": zone or "Not set",
            "Slots": _by_day(schedule.slots) or 'None. Add some with --set "mon-fri 09:00".',
            "Next free": "\n".join(times.local(at, zone) for at in schedule.next_free),
        }
    )


def _by_day(weekly: tuple[str, ...]) -> str:
    days: dict[str, list[str]] = {}
    for day, at in map(str.split, weekly):
        days.setdefault(day, []).append(at)
    return "\n".join(" ".join((day, *ats)) for day, ats in days.items())
