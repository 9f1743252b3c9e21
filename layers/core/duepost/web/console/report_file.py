"""A report as one HTML file that needs nothing else: it has no script, and makes no request."""

from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader

from duepost import wallclock
from duepost.insights import wording
from duepost.model.figures import METRICS
from duepost.schemas.insights import AccountReport
from duepost.timetext import weekdays
from duepost.web.console import charts

_FOLDER = Path(__file__).parent
_STYLES = ("1-base.css", "2-layout.css", "9-insights.css")
# What `parts/insights.html` needs, here and in the console.
HELPERS: dict[str, Any] = {
    "charts": charts,
    "figure_names": METRICS,
    "figure_words": wording,
    "weekday_names": weekdays.NAMES,
    "zone_of": wallclock.zone,
}


def to_html(report: AccountReport) -> bytes:
    styles = "\n".join((_FOLDER / "static" / name).read_text("utf-8") for name in _STYLES)
    return (
        _templates().get_template("report_file.html").render(report=report, styles=styles).encode()
    )


def name(report: AccountReport, ending: str) -> str:
    return f"{report.username}-{report.since}-to-{report.until}.{ending}"


@cache
def _templates() -> Environment:
    loader = FileSystemLoader(_FOLDER / "templates")
    templates = Environment(loader=loader, autoescape=True, trim_blocks=True, lstrip_blocks=True)
    templates.globals.update(HELPERS)
    return templates
