"""duepost insights"""

from typing import Unpack

import click

from duepost import wallclock
from duepost.client.insights import Period
from duepost.insights import wording
from duepost.model.figures import METRICS
from duepost.schemas.insights import AccountReport, BestTimes, CollectionView, Figures
from duepost_tools.cli import options
from duepost_tools.cli.client import connect
from duepost_tools.cli.output import json_option, print_fields, print_json, print_table, say, warn

period_options = options.together(
    click.option("--month", metavar="YYYY-MM", help="A month in the account's zone."),
    click.option("--days", type=int, help="The last so many days."),
    click.option("--since", metavar="YYYY-MM-DD", help="The first day."),
    click.option("--until", metavar="YYYY-MM-DD", help="The last day."),
)
_HEADERS = [name.upper() for name in METRICS]


@click.group()
def insights() -> None:
    """See how posts did, and when to post."""


@insights.command()
@click.argument("account")
@period_options
@json_option
def show(account: str, as_json: bool, **period: Unpack[Period]) -> None:
    """Show an account's figures and best posts; by default, of the last 90 days."""
    _print_report(connect().insights.report(account, **period), as_json)


@insights.command()
@click.argument("account")
@period_options
@json_option
def refresh(account: str, as_json: bool, **period: Unpack[Period]) -> None:
    """Collect an account's figures now. It exits with 1 if something stood in the way."""
    report = connect().insights.refresh(account, **period)
    _print_report(report, as_json)
    if report.collection.obstacle:
        raise click.exceptions.Exit(1)


@insights.command()
@click.argument("post_id")
@json_option
def post(post_id: str, as_json: bool) -> None:
    """Show a post's figures at each age."""
    found = connect().insights.post(post_id)
    tell_of(found.collection, found.sample)
    if as_json:
        print_json(found)
    elif not found.readings:
        say(
            "No figures yet." if found.threads_id else "This post isn't live, so it has no figures."
        )
    else:
        rows = [(1, it) for it in found.readings], [(it.part, it) for it in found.later_parts]
        print_table(
            ["PART", "AGE", *_HEADERS],
            (
                [str(part), wording.age(it.age_seconds), *_cells(it)]
                for part, it in (*rows[0], *rows[1])
                if it.age_seconds is not None
            ),
        )


@insights.command("best-times")
@click.argument("account")
@click.option("--add-slots", is_flag=True, help="Add the suggested times to the account's slots.")
@json_option
def best_times(account: str, add_slots: bool, as_json: bool) -> None:
    """Suggest when to post, from the last 180 days."""
    client = connect()
    report = client.insights.report(account, days=1)
    tell_of(report.collection, report.sample)
    rules = [each.slot for each in report.best_times.suggestions]
    if as_json:
        print_json(report.best_times)
    else:
        say(_best_times(report.best_times, report.timezone))
    if add_slots and rules:
        schedule = client.accounts.slots(account)
        if not schedule.timezone:
            fix = f"duepost account slots {report.username} --timezone ZONE"
            raise click.ClickException(f"Slots need a time zone. Run `{fix}`, then this again.")
        client.accounts.set_slots(account, [*schedule.slots, *rules])
    if add_slots:
        say(f"Added to the slots: {', '.join(rules) or 'nothing'}.", err=True)


def tell_of(collection: CollectionView, is_sample: bool) -> None:
    if is_sample:
        warn(wording.SAMPLE)
    if collection.message:
        warn(collection.message)
    elif collection.behind:
        warn("Some posts or figures are still to be collected. More come each hour.")


def _print_report(report: AccountReport, as_json: bool) -> None:
    tell_of(report.collection, report.sample)
    if as_json:
        print_json(report)
        return
    totals, zone = report.totals, wallclock.zone(report.timezone)
    typical = f"{wording.number(report.typical.median_views)} views {wording.BASES[report.basis]}"
    followers = wording.number(totals.followers)
    if totals.followers_since:
        followers += f" ({totals.follower_change:+,} since {wording.day(totals.followers_since)})"
    print_fields(
        {
            "Account": f"@{report.username}, {wording.period(report)}",
            "Posts": f"{totals.posts:,}, of which {totals.posts_with_figures:,} have figures",
            **dict(zip(map(str.title, METRICS), _cells(totals), strict=True)),
            "Typical post": ", ".join(filter(None, (typical, wording.trend(report)))),
            "Followers": followers,
            "Delivery": wording.delivery(report.delivery),
            "Best times": _best_times(report.best_times, report.timezone),
        }
    )
    if report.best_posts:
        say()
        print_table(
            ["PUBLISHED", *_HEADERS[:3], "BEST POSTS"],
            (
                [f"{it.published_at.astimezone(zone):%Y-%m-%d %H:%M}", *_cells(it)[:3], it.excerpt]
                for it in report.best_posts
            ),
        )


def _cells(figures: Figures) -> list[str]:
    return [wording.number(getattr(figures, name)) for name in METRICS]


def _best_times(found: BestTimes, timezone: str) -> str:
    lines = (
        f"{wording.slot(it.slot)} ({timezone}): {wording.lift(it.lift)} the views of other times, "
        f"from {wording.counted(it.posts, 'post')}"
        for it in found.suggestions
    )
    return "\n".join((found.message, *lines))
