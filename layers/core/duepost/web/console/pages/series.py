"""Series: their list, one with its coming dates, and what can be done to it."""

from flask import g, request
from flask.typing import ResponseReturnValue

from duepost import aws
from duepost.accounts import account_queries
from duepost.decoding import decode
from duepost.errors import Conflict, DuepostError, Invalid, RevisionMismatch
from duepost.scheduling.series import managing, series_queries
from duepost.schemas.series import DateRequest, SeriesQuery, SeriesView
from duepost.web import problems
from duepost.web.console import composer_page, post_form, revisions, series_form, times
from duepost.web.console.pages.composer import reopen
from duepost.web.console.site import done, page, render


@page("GET", "/series", "read")
def list_series() -> ResponseReturnValue:
    asked = {name: value for name in ("account", "cursor") if (value := request.args.get(name))}
    query = decode(asked, SeriesQuery)
    found = series_queries.page(query, g.actor)
    accounts = account_queries.every(g.actor)
    return render("series_list.html", found=found, query=query, accounts=accounts)


@page("GET", "/series/<series_id>", "read")
def show_series(series_id: str) -> ResponseReturnValue:
    return render("series.html", series=series_queries.get(series_id, g.actor))


@page("GET", "/series/<series_id>/edit", "edit")
def edit_series(series_id: str) -> ResponseReturnValue:
    series = series_queries.open_for_editing(series_id, g.actor)
    turn = series_form.turn_of(request.args.get("turn", "0"), series)
    return composer_page.show(series_form.filled(series, turn))


@page("POST", "/series/<series_id>/edit", "edit", reopen=reopen)
def save_series(series_id: str) -> ResponseReturnValue:
    series, form = series_queries.get(series_id, g.actor), post_form.received(request.form)
    form["series"] = series_id
    try:
        series = series_form.save(form, series)
    except RevisionMismatch:
        return composer_page.show(form, 409)
    except (DuepostError, *aws.ERRORS) as error:
        status = problems.describe(error).status if isinstance(error, DuepostError) else 503
        return composer_page.show(form, status, error)
    return _done("Edited.", series)


@page("POST", "/series/<series_id>/remove-content", "edit")
def remove_series_content(series_id: str) -> ResponseReturnValue:
    series = series_queries.get(series_id, g.actor)
    if series.revision != revisions.seen():
        raise Conflict("This series was changed after you opened it, so nothing was done.")
    gone = series_form.turn_of(request.form.get("turn", ""), series)
    turns = [series_form.fields_of(it) for turn, it in enumerate(series.turns) if turn != gone]
    if not turns:
        raise Invalid.at("turn", "A series needs one content. To stop it, end it.")
    patch = series_form.with_turns(turns)
    return _done("Removed.", managing.edit(series_id, patch, g.actor, revisions.seen()))


@page("POST", "/series/<series_id>/approve", "approve")
def approve_series(series_id: str) -> ResponseReturnValue:
    return _done("Approved.", managing.approve(series_id, g.actor, revisions.seen()))


@page("POST", "/series/<series_id>/pause", "pause")
def pause_series(series_id: str) -> ResponseReturnValue:
    return _done("Paused.", managing.pause(series_id, g.actor, revisions.seen()))


@page("POST", "/series/<series_id>/resume", "pause")
def resume_series(series_id: str) -> ResponseReturnValue:
    return _done("Resumed.", managing.resume(series_id, g.actor, revisions.seen()))


@page("POST", "/series/<series_id>/end", "cancel")
def end_series(series_id: str) -> ResponseReturnValue:
    return _done("Ended.", managing.end(series_id, g.actor, revisions.seen()))


@page("POST", "/series/<series_id>/dates", "pause")
def change_series_date(series_id: str) -> ResponseReturnValue:
    asked = {"at": request.form.get("at"), "skip": request.form.get("intent") == "skip"}
    post = managing.post_for(series_id, decode(asked, DateRequest), g.actor)
    if asked["skip"]:
        return done(f"Skipped {times.in_sentence(post.scheduled_at)}.", f"/series/{series_id}")
    return done("This is one date of a series. The others stay.", f"/posts/{post.id}/edit")


def _done(word: str, series: SeriesView) -> ResponseReturnValue:
    return done(f"{word} {composer_page.series_outlook(series)}", f"/series/{series.id}")
