"""`duepost status` and `duepost doctor`."""

import sys
from datetime import datetime

import click

from duepost.model.account_view import AccountView
from duepost.schemas.health import DraftCounts, Finding, OutageSummary, SeriesCounts
from duepost_tools.cli import rehearsal, showing, times
from duepost_tools.cli.client import connect
from duepost_tools.cli.output import (
    json_option,
    print_fields,
    print_json,
    print_table,
    printable,
    say,
)

_COLOURS = {"ok": "green", "warning": "yellow", "fault": "red"}


@click.command()
@json_option
def status(as_json: bool) -> None:
    """Show the deployment's health at a glance."""
    found = connect().status()
    if as_json:
        print_json(found)
        return
    posts, series, overdue = found.posts, found.series, found.overdue_seconds
    kinds = f"{posts.failed} failed, {posts.at_risk} at risk"
    if late := posts.need_attention - posts.failed - posts.at_risk - posts.pressing_drafts:
        kinds += f", {late} held up"
    if posts.pressing_drafts:
        kinds += f", {posts.pressing_drafts} in draft"
    if series.stuck:
        kinds += f", {series.stuck} series stuck"
    needing = posts.need_attention + series.stuck
    sees_stack = found.queued is not None  # A key for some accounts doesn't.
    messages = f"{found.queued} waiting, {found.dead_letters} dead"
    print_fields(
        {
            "Stack": "paused" if found.paused else "running",
            "Outage": _outage(found.outage) if found.outage else None,
            "Last tick": _time(found.last_tick_at) or "none in the last day",
            "Next due": _time(found.next_due_at),
            "Overdue by": f"{overdue // 60} min" if overdue >= 60 else None,
            "Posts": f"{posts.pending} pending, {posts.drafts} in draft",
            "Drafts": _drafts(posts.review) if posts.drafts else None,
            "Series": _series(series) if series.stuck or series.waiting else None,
            "Need attention": f"{needing} ({kinds})" if needing else "none",
            "Messages": messages if sees_stack else None,
            "Alarms": (", ".join(found.alarms) or "none firing") if sees_stack else None,
        }
    )
    if found.accounts:
        say()
        print_table(("Account", "State", "Token"), map(_account_row, found.accounts))


def _drafts(counts: DraftCounts) -> str:
    words = f"{counts.waiting} waiting for approval, {counts.rejected} rejected"
    if counts.near or counts.late:
        words += f"; {counts.near} due within a day, {counts.late} overdue"
    more = " (of those nearest to now)" if counts.more else ""
    return f"{words}{more}\nTo see them: duepost post list --state draft"


def _series(counts: SeriesCounts) -> str:
    words = f"{counts.waiting} waiting for approval, {counts.stuck} stuck"
    return f"{words}\nTo see them: duepost series list"


def _outage(outage: OutageSummary) -> str:
    names = ", ".join(f"@{name}" for name in outage.usernames)
    return f"{showing.outage(outage)}\nPosts waiting: {outage.waiting}, of {names}"


def _time(at: datetime | None) -> str | None:
    return times.local(at) if at else None


def _account_row(account: AccountView) -> tuple[str, str, str]:
    expiry = _time(account.token_expires_at)
    token = account.trouble or " ".join(account.warnings) or f"Lasts until {expiry or '?'}"
    return f"@{account.username}", showing.status(account), token


@click.command()
@click.option(
    "--rehearse",
    metavar="ACCOUNT",
    help="Instead, try each kind of post on Threads, without publishing any.",
)
@json_option
def doctor(rehearse: str | None, as_json: bool) -> None:
    """Check the deployment, and say how to fix what is wrong.

    Exits with 1 if anything is a fault: something that stops posts or notices.
    A rehearsal exits with 1 if a step failed.
    """
    if rehearse is not None:
        sys.exit(0 if rehearsal.rehearse(rehearse, as_json) else 1)
    report = connect().doctor()
    if as_json:
        print_json(report)
    else:
        _print_findings(report.findings)
    sys.exit(0 if report.healthy else 1)


def _print_findings(findings: list[Finding]) -> None:
    width = max(len(each.check) for each in findings)
    for each in findings:
        level = click.style(f"{each.level:<7}", fg=_COLOURS[each.level])
        click.echo(f"{level}  {each.check:<{width}}  {printable(each.detail)}")
        if each.fix:
            say(f"{'':<7}  {'':<{width}}  {each.fix}")
