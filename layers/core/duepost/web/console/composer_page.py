"""Shows the composer's form, with whatever has become of its post since the form was opened."""

import re
from contextlib import suppress
from typing import Any

from flask import Response, g

from duepost import ids
from duepost.accounts import account_queries
from duepost.errors import DuepostError, Invalid, NotFound, Problem
from duepost.model import text
from duepost.model.content import OPTIONS
from duepost.model.post_view import PostView
from duepost.model.requests import MAX_PARTS
from duepost.scheduling import crossposting, post_queries
from duepost.scheduling.series import series_queries
from duepost.schemas.series import SeriesView
from duepost.timetext import repeats
from duepost.web import problems
from duepost.web.console import fields, post_form, revisions, series_form, times
from duepost.web.console.fields import Form
from duepost.web.console.site import form_key, render

_PLACE = re.compile(r"(?:replies\[(?P<reply>\d+)\]\.)?(?P<name>\w*)(?:\[(?P<item>\d+)\])?")


def show(form: Form, status: int = 200, error: Exception | None = None, **more: Any) -> Response:
    """Every way to the form ends here: a link, a refusal, Back, and signing in again."""
    post, made = edited_by(form), []
    if series := series_form.edited_by(form):
        more["series_changed"] = form.get("revision") != str(series.revision)
        form["revision"] = str(series.revision)
    elif post and "edit" not in post.actions:
        # What was typed is kept, as the form of a new post.
        more["gone"], post, error = post, None, None
        form.poplist("post")
        form["once"] = ids.new()
    elif post:
        more["changes"] = revisions.events_since(post, form.get("revision", 0, type=int))
        form["revision"] = str(post.revision)
    else:
        made, more["made_series"] = made_by(form), series_made_by(form)
    connected = account_queries.connected(g.actor)
    wanted = form.get("account")
    # An account that was asked for is never swapped for another.
    matching = (each for each in connected if not wanted or wanted in (each.id, each.username))
    return render(
        "composer.html",
        status,
        form=form,
        post=post,
        made=made,
        series=series,
        repeat_choices=repeats.CHOICES,
        errors=in_words(error) if error else [],
        accounts=connected,
        account=next(matching, None),
        contents=post_form.sketch(form),
        lengths=post_form.lengths(form),
        max_length=text.MAX_LENGTH,
        max_parts=MAX_PARTS,
        options=fields.OPTION_FIELDS,
        **more,
    )


def edited_by(form: Form) -> PostView | None:
    return _find(form["post"]) if form.get("post") else None


def made_by(form: Form) -> list[PostView]:
    """The posts that this form made when it was sent before, one for each account."""
    return crossposting.made_with(form_key(form), g.actor) if form.get("once") else []


def series_made_by(form: Form) -> SeriesView | None:
    if not form.get("once"):
        return None
    return series_queries.made_with(form_key(form), form.get("account", ""), g.actor)


def series_outlook(series: SeriesView) -> str:
    if series.state == "draft":
        return "The series waits for approval."
    if not series.next:
        return "No further date of it goes out."
    return f"Its next date is {times.in_sentence(series.next[0])}."


def _find(post_id: str) -> PostView | None:
    with suppress(NotFound):
        return post_queries.get(post_id, g.actor)
    return None


def in_words(error: Exception) -> list[str]:
    if isinstance(error, Invalid):
        return [_placed(each) for each in error.problems[: problems.MAX_ERRORS]]
    return [str(error) if isinstance(error, DuepostError) else problems.describe(error).detail]


def _placed(problem: Problem) -> str:
    """Says where on the form a problem is."""
    place = _PLACE.match(re.sub(r"^rotation\[\d+\]\.", "", problem.field))
    assert place
    number = int(place["reply"]) + 2 if place["reply"] else problem.part
    part = f"Part {number}: " if number else ""
    label = OPTIONS[place["name"]].label if place["name"] in OPTIONS else ""
    if place["name"] == "media":
        label = f"Media item {int(place['item']) + 1}" if place["item"] else "Media"
    elif place["name"] == "labels":
        label = "Labels"
    # A text that begins with the option's label needs it only once.
    return part + (problem.text if problem.text.startswith(label) else f"{label}: {problem.text}")
