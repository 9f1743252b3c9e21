"""The composer's form when its post repeats: as a request for the services, and back."""

from datetime import datetime
from typing import Any

import msgspec
from flask import g

from duepost.errors import Invalid, NotFound
from duepost.model.requests import ContentInput
from duepost.scheduling.series import managing, series_queries
from duepost.schemas.series import SeriesView, TurnView
from duepost.timetext import absolute, repeats, rules
from duepost.timetext.errors import BadTime
from duepost.web.console import post_form, times
from duepost.web.console.fields import Form

_TURN_FIELDS = (*ContentInput.__struct_fields__, "replies")


def is_series(form: Form) -> bool:
    return bool(form.get("series") or (form.get("repeat") and not form.get("post")))


def edited_by(form: Form) -> SeriesView | None:
    return series_queries.get(form["series"], g.actor) if form.get("series") else None


def create(form: Form, key: str | None, *, draft: bool, dry_run: bool = False) -> SeriesView:
    if form.get("when", "at") != "at":
        raise Invalid.at("start", "A post that repeats needs a first date. Choose At a time.")
    account, *others = post_form.accounts(form)
    if others:
        raise Invalid.at("accounts", "A series is for one account. Start one for each.")
    if not (key and series_queries.made_with(key, account, g.actor)):
        times.typed(form)  # It refuses a time that has passed.
    data = post_form.body(form) | _timing(form) | {"account": account, "draft": draft}
    return managing.create(data, g.actor, idempotency_key=key, dry_run=dry_run)


def save(form: Form, series: SeriesView, *, dry_run: bool = False) -> SeriesView:
    """The form holds one of the contents, or a new one to follow them."""
    body, turn = post_form.body(form), turn_of(form.get("turn", "0"), series)
    turns = [fields_of(each) for each in series.turns]
    turns[turn : turn + 1] = [{name: body.pop(name, None) for name in _TURN_FIELDS}]
    patch = body | with_turns(turns) | _timing(form, series)
    revision = None if dry_run else form.get("revision", -1, type=int)
    return managing.edit(series.id, patch, g.actor, revision, dry_run=dry_run)


def turn_of(typed: str, series: SeriesView) -> int:
    if typed not in map(str, range(len(series.turns) + 1)):
        raise NotFound("This series has no such content.")
    return int(typed)


def fields_of(turn: TurnView) -> dict[str, Any]:
    first, *replies = msgspec.to_builtins(turn.contents)
    return {**first, "replies": replies}


def with_turns(turns: list[dict[str, Any]]) -> dict[str, Any]:
    """The edit that gives a series these contents."""
    first, *rest = ({name: it for name, it in each.items() if it is not None} for each in turns)
    return dict.fromkeys(_TURN_FIELDS) | first | {"rotation": rest}


def filled(series: SeriesView, turn: int) -> Form:
    start, rule = datetime.fromisoformat(series.start), rules.parse(series.rule)
    form = Form({"series": series.id, "turn": str(turn), "revision": str(series.revision)})
    form.update({"account": series.account, "on_break": series.on_break, "when": "at"})
    form.update({"labels": ", ".join(series.labels), "zone": series.timezone})
    form.update({"at": series.start[:16], "repeat": "rule", "rule": series.rule})
    until, choice = rule.until.date() if rule.until else None, repeats.choice_of(series.rule, start)
    plain = choice and repeats.with_end(repeats.rule_for(choice, start), until, rule.count)
    if choice and plain == series.rule:
        form["repeat"] = choice
        form.update({"until": str(until or ""), "count": str(rule.count or "")})
    post_form.fill_contents(form, series.turns[turn].contents if turn < len(series.turns) else ())
    return form


def _timing(form: Form, edited: SeriesView | None = None) -> dict[str, str]:
    typed = form.get("at", "")
    try:
        # The input has no seconds.
        start = absolute.parse_iso(edited.start if edited and typed == edited.start[:16] else typed)
    except BadTime:
        raise Invalid.at("start", "Choose a date and a time.") from None
    choice, count = form.get("repeat", ""), form.get("count", type=int)
    if form.get("count") and count is None:
        raise Invalid.at("count", "Give the number of dates in digits.")
    rule = form.get("rule", "") if choice == "rule" else repeats.rule_for(choice, start)
    until = times.typed_day(form["until"]) if form.get("until") else None
    return {
        "start": start.isoformat(),
        "timezone": form.get("zone") or times.zone().key,
        "rule": repeats.with_end(rule, until, count),
    }
