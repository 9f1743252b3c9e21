"""`duepost series`"""

from contextlib import suppress
from datetime import date, datetime
from typing import Any

import click

from duepost.client import Client
from duepost.schemas.series import SeriesView
from duepost.timetext import absolute, repeats, rules
from duepost.timetext.errors import BadTime
from duepost_tools.cli import adding, composing, one_post, showing, times
from duepost_tools.cli.client import connect
from duepost_tools.cli.options import together
from duepost_tools.cli.output import (
    Json,
    can_ask,
    json_option,
    print_fields,
    print_json,
    print_table,
    say,
    warn,
)

_series_id = click.argument("series_id", metavar="ID")
_options = together(
    click.option("--repeat", type=click.Choice(list(repeats.CHOICES)), help="From the first date."),
    click.option("--rule", metavar="RRULE", help="Any RFC 5545 rule, in place of --repeat."),
    click.option("--until", type=click.DateTime(["%Y-%m-%d"]), help="The last day."),
    click.option("--count", type=int, help="How many dates in all."),
    click.option("--then", multiple=True, metavar="TEXT", help="A further content; '' for none."),
    click.option("--from-post", multiple=True, metavar="ID", help="A post's content; repeatable."),
    composing.options_without_slots,
    click.option("--dry-run", is_flag=True, help="Check and show the dates; store nothing."),
    json_option,
)


@click.group()
def series() -> None:
    """Repeat a post by a rule."""


@series.command()
@click.argument("text", required=False)
@click.option("--account", "-a", help="A username or id. Not needed when there is only one.")
@_options
@click.option("--draft", is_flag=True, help="Make no post until it is approved.")
@click.option("--idempotency-key", metavar="KEY", help="Running it again gives the same series.")
def add(
    text: str | None,
    account: str | None,
    draft: bool,
    idempotency_key: str | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Start a series, as in: series add "Fresh rye" --at "monday 9am" --repeat weekly"""
    client = connect()
    body = _body(client, text, None, options, as_json)
    if not body.get("start") or not body.get("rule"):
        raise click.UsageError("Give the first date with --at, and --repeat or --rule.")
    account = account or body.pop("account", None)
    if not account and options["from_post"]:
        account = client.get(options["from_post"][0]).account
    body |= {"draft": True} if draft else {}
    account = account or adding.only_account(client)
    body.pop("account", None)
    _show(client.series.create(account, idempotency_key=idempotency_key, **body), as_json, options)


@series.command()
@_series_id
@click.argument("text", required=False)
@_options
def edit(series_id: str, text: str | None, as_json: bool, **options: Any) -> None:
    """Change the dates still to come. One that was edited, moved or skipped stays so."""
    client = connect()
    old = client.series.get(series_id)
    body = _body(client, text, old, options, as_json)
    if body.keys() == {"dry_run"}:
        raise click.UsageError("Say what to change.")
    _show(client.series.edit(series_id, revision=old.revision, **body), as_json, options)


def _body(
    client: Client, text: str | None, old: SeriesView | None, options: Json, as_json: bool
) -> Json:
    untimed = options | {"at": None, "next_slot": False}
    body = composing.fields(client, text, untimed, as_json, dry_run=options["dry_run"])
    turns = [{"from_post": post_id} for post_id in options["from_post"]]
    if turns and text is None:
        body |= turns.pop(0)
    if turns or options["then"]:
        body["rotation"] = [*turns, *filter(None, options["then"])]
    return body | _timing(old, options) | {"dry_run": options["dry_run"]}


def _timing(old: SeriesView | None, options: Json) -> Json:
    if options["repeat"] and options["rule"]:
        raise click.UsageError("Give either --repeat or --rule.")
    zone = options["timezone"] or (old.timezone if old else options["at"] and times.own_zone_name())
    start = _wall(options["at"], zone) if options["at"] else None
    old_start = datetime.fromisoformat(old.start) if old else None
    choice, rule = options["repeat"], options["rule"]
    if old and old_start and start and not (choice or rule):
        choice = repeats.choice_of(old.rule, old_start)  # It follows the new first date.
    if choice and (first := start or old_start):
        # A new way of repeating keeps the end that the series has.
        end = old.rule.split(";") if old else []
        ends = [part for part in end if part.startswith(("COUNT=", "UNTIL="))]
        rule = ";".join([repeats.rule_for(choice, first), *ends])
    until: date | None = options["until"] and options["until"].date()
    if (until or options["count"] is not None) and (base := rule or (old and old.rule)):
        rule = repeats.with_end(rules.tidy(base), until, options["count"])
    given = {"start": start and start.isoformat(timespec="seconds"), "rule": rule}
    given["timezone"] = options["timezone"] if old else zone
    return {name: value for name, value in given.items() if value}


def _wall(typed: str, zone: str | None) -> datetime:
    with suppress(BadTime):
        # A time that the clocks skip on the first day is still meant on the others.
        if not (wall := absolute.parse_iso(typed)).tzinfo and ":" in typed:
            return wall
    return times.parse(typed, zone, "--at").astimezone(times.zone(zone)).replace(tzinfo=None)


@series.command("list")
@one_post.account_filter
@json_option
def list_series(account: str | None, as_json: bool) -> None:
    """List series. Those that are over come last."""
    found = list(connect().series.list(account))
    if as_json:
        print_json({"items": found})
    elif not found:
        say("There is no series. `duepost series add` starts one.")
    else:
        print_table(
            ("ID", "STATUS", "ACCOUNT", "NEXT", "TEXT"),
            [(it.id, it.status, f"@{it.username}", _next(it), it.text) for it in found],
        )


def _next(found: SeriesView) -> str:
    return times.local(found.next[0], found.timezone) if found.next else "-"


@series.command()
@_series_id
@json_option
def show(series_id: str, as_json: bool) -> None:
    """Show a series and its coming dates."""
    _show(connect().series.get(series_id), as_json)


@series.command()
@_series_id
@click.option("--revision", type=int, help="Approve only this revision of it.")
@click.option("--yes", "-y", is_flag=True, help="Don't ask.")
@json_option
def approve(series_id: str, revision: int | None, yes: bool, as_json: bool) -> None:
    """Approve a draft series.

    At a terminal, it shows the series, asks, and approves only what it has shown.
    """
    client = connect()
    if revision is None and can_ask(as_json) and not yes:
        draft = client.series.get(series_id)
        revision = draft.revision
        if "approve" in draft.actions:  # Otherwise the API says why not.
            _show(draft, as_json)
            click.confirm("\nApprove it?", abort=True, err=True)
    _show(client.series.approve(series_id, revision=revision), as_json)


def _action(verb: str, summary: str) -> None:
    @series.command(verb, help=summary)
    @_series_id
    @json_option
    def act(series_id: str, as_json: bool) -> None:
        _show(getattr(connect().series, verb)(series_id), as_json)


_action("pause", "Pause a series, and withdraw its waiting posts.")
_action("resume", "Resume a series. Of the dates that passed, only the latest goes out.")
_action("end", "End a series for good, and withdraw its waiting posts.")


def _date_command(name: str, method: str, summary: str, outcome: str) -> None:
    @series.command(name, help=f"{summary} DATE is in the series' zone; a day alone will do.")
    @_series_id
    @click.argument("typed", metavar="DATE")
    @json_option
    def act(series_id: str, typed: str, as_json: bool) -> None:
        client = connect()
        found = client.series.get(series_id)
        post = getattr(client.series, method)(series_id, _date_of(found, typed))
        if as_json:
            print_json(post)
        else:
            say(outcome.format(id=post.id, at=times.local(post.scheduled_at, found.timezone)))


_date_command("skip", "skip", "Skip one date.", "Skipped {at}. Its post {id} is cancelled.")
_date_command(
    "date",
    "post_for",
    "Give one date's post, to edit or move.",
    "{at} is the post {id}. `duepost post edit {id}` changes it.",
)


def _date_of(found: SeriesView, typed: str) -> datetime:
    with suppress(BadTime):
        day, zone = absolute.parse_iso_date(typed), times.zone(found.timezone)
        on_day = [it.at for it in found.dates if it.at.astimezone(zone).date() == day]
        if len(on_day) > 1:
            raise click.UsageError("That day has several dates. Give the time too.")
        if on_day:
            return on_day[0]
        typed = f"{day} {datetime.fromisoformat(found.start).time()}"
    return times.parse(typed, found.timezone, "DATE")


def _show(found: SeriesView, as_json: bool, options: Json | None = None) -> None:
    if as_json:
        print_json(found)
        return
    is_trial = bool(options and options["dry_run"])
    print_fields(
        {
            "Series": None if is_trial else found.id,
            "Status": None if is_trial else found.status,
            "Account": f"@{found.username}",
            "Repeats": f"{found.summary} ({found.timezone})",
            "Rule": found.rule,
            "Labels": ", ".join(found.labels),
            "Trouble": found.trouble,
            "Revision": None if is_trial else str(found.revision),
        }
    )
    for number, turn in enumerate(found.turns, 1):
        for place, content in enumerate(turn.contents, 1):
            say()
            print_fields(
                {
                    "Content": str(number) if found.rotation else None,
                    "Part": f"{place} of {len(turn.contents)}" if turn.replies else None,
                    **showing.content_fields(content),
                }
            )
    if found.dates:
        say()
        seconds = any(it.at.second for it in found.dates)
        rows = [
            (times.local(it.at, found.timezone, seconds=seconds), it.status, it.content, it.post)
            for it in found.dates
        ]
        print_table(
            ("DATE", "STATUS", "CONTENT", "POST"),
            [(at, status, str(content), post or "-") for at, status, content, post in rows],
        )
    for warning in found.warnings:
        warn(warning)
    if is_trial:
        say("\nThis was a dry run: nothing is stored.")
