"""An account's figures as charts, and its report as a file."""

from collections.abc import Mapping
from datetime import timedelta
from io import BytesIO

from flask import g, request, send_file
from flask.typing import ResponseReturnValue

from duepost import clock, wallclock
from duepost.accounts import account_queries
from duepost.decoding import decode
from duepost.errors import Invalid
from duepost.insights import reporting
from duepost.scheduling.slots import slot_rules
from duepost.schemas.insights import PostInsights, ReportQuery
from duepost.sheets import figures
from duepost.web.console import report_file
from duepost.web.console.site import blueprint, done, page, render

_FILES = {"html": ("text/html", report_file.to_html), "csv": ("text/csv", figures.to_csv)}
_MOST_LISTED = 50
# A reply can hold 6 MB.
_MOST_IN_A_FILE = 3000

for _name, _helper in report_file.HELPERS.items():
    blueprint.add_app_template_global(_helper, _name)


@blueprint.app_template_global()
def insights_of(post_id: str) -> PostInsights:
    return reporting.of_post(post_id, g.actor)


@page("GET", "/insights", "read")
def show_insights() -> ResponseReturnValue:
    accounts = account_queries.every(g.actor)
    if not (name := request.args.get("account") or next((it.id for it in accounts), None)):
        return render("insights.html", report=None)
    account, period = account_queries.get(name, g.actor), _period(request.args)
    report = reporting.report(account.id, _query(period), g.actor, most=_MOST_LISTED)
    today = clock.now().astimezone(wallclock.zone(report.timezone)).date()
    last_month = today.replace(day=1) - timedelta(1)
    choices = {f"{days} days": {"days": str(days)} for days in (7, 30, 90)}
    choices |= {f"{it:%b}": {"month": f"{it:%Y-%m}"} for it in (last_month, today)}
    suggested = slot_rules.parse(each.slot for each in report.best_times.suggestions)
    return render(
        "insights.html",
        report=report,
        account=account,
        accounts=accounts,
        period=period,
        choices=choices,
        new_slots=[slot for slot in suggested if slot not in account.slots],
    )


@page("POST", "/accounts/<name>/insights", "refresh_insights")
def refresh_insights(name: str) -> ResponseReturnValue:
    collection = reporting.refresh(name, _query(_period(request.form)), g.actor).collection
    if collection.obstacle:  # The page says which.
        return done("Not everything could be refreshed.", bad=True)
    return done("Refreshed. More is on its way." if collection.behind else "Refreshed.")


@page("GET", "/accounts/<name>/report", "read")
def download_report(name: str) -> ResponseReturnValue:
    if (ending := request.args.get("format", "html")) not in _FILES:
        raise Invalid.at("format", "A report's format is html or csv.")
    report = reporting.report(name, _query(_period(request.args)), g.actor, most=_MOST_IN_A_FILE)
    if report.cursor:
        message = f"A download holds at most {_MOST_IN_A_FILE:,} posts. Choose fewer days."
        raise Invalid.at("days", message)
    mimetype, write = _FILES[ending]
    reply = send_file(BytesIO(write(report)), mimetype, True, report_file.name(report, ending))
    reply.headers["Cache-Control"] = "no-store"
    return reply


def _period(given: Mapping[str, str]) -> dict[str, str]:
    names = ("month", "days", "since", "until")
    return {name: given[name] for name in names if given.get(name)} or {"days": "30"}


def _query(period: Mapping[str, str]) -> ReportQuery:
    return decode(period, ReportQuery, strict=False)
