"""Changes many posts: the settings, a preview, then just what that showed, in steps if need be."""

from datetime import timedelta
from itertools import chain, islice

from flask import Response, g, redirect, request
from flask.typing import ResponseReturnValue
from msgspec.structs import replace

from duepost import ids
from duepost.accounts import account_queries
from duepost.errors import Invalid, Unavailable
from duepost.model.bulk_changes import PreviewRequest
from duepost.model.post_view import PostView
from duepost.scheduling import bulk_changing, post_queries
from duepost.schemas.bulk_changes import PlannedPost
from duepost.web import problems
from duepost.web.console.change_form import MAX_AMOUNT, UNITS, ChangeForm
from duepost.web.console.change_tally import Tally
from duepost.web.console.display import counted
from duepost.web.console.list_filter import ListFilter
from duepost.web.console.site import done, page, plain, render

# A request has 29 seconds, and the batch that is under way at this time must still end.
TIME_IN_A_STEP = timedelta(seconds=10)
POSTS_LISTED = 100
# The form holds each post's id and revision, and Lambda takes 6 MB each way.
MAX_POSTS, _MAX_FORM_BYTES = 50_000, 4_400_000


@page("GET", "/changes", "edit")
def choose_change() -> ResponseReturnValue:
    try:
        form = ChangeForm.asked()
    except Invalid as error:
        return _back_to_list(error)
    if not form.has_settings:
        return redirect(form.address("/changes/preview"), 303)
    return _show("change.html", form, units=UNITS, max_amount=MAX_AMOUNT)


@page("GET", "/changes/preview", "edit")
def preview_change() -> ResponseReturnValue:
    try:
        form = ChangeForm.asked()
    except Invalid as error:
        return _back_to_list(error)
    if not form.once:
        return redirect(form._replace(once=ids.new()).address("/changes/preview"), 303)
    try:
        asked = form.preview_request()
        return _preview(form, asked, Tally(asked.change, asked.idempotency_key or ""))
    except (Invalid, Unavailable) as error:
        if not form.has_settings:
            return _back_to_list(error)
        problem = problems.describe(error)
        shown = {"error": plain(problem), "units": UNITS, "max_amount": MAX_AMOUNT}
        return _show("change.html", form, problem.status, **shown)


@page("POST", "/changes/preview", "edit", max_bytes=_MAX_FORM_BYTES)
def continue_preview() -> ResponseReturnValue:
    form, tally = ChangeForm.asked(), Tally.read(request.form.get("tally", ""))
    # With the first step's change, in case the viewer's zone is another by now.
    asked = replace(form.preview_request(tally.cursor), change=tally.change)
    return _preview(form, asked, tally)


@page("POST", "/changes", "edit", max_bytes=_MAX_FORM_BYTES)
def apply_change() -> ResponseReturnValue:
    form, tally = ChangeForm.asked(), Tally.read(request.form.get("tally", ""))
    step = bulk_changing.apply(tally.change, tally.planned, tally.key, g.actor, TIME_IN_A_STEP)
    tally.add_step(step)
    if tally.planned:
        return _show("change_progress.html", form, tally=tally)
    summary = _summary(form, tally)
    if not tally.refused:
        return done(summary, form.listed.address())
    return _show("change_summary.html", form, tally=tally, summary=summary, named=_named(tally))


def _preview(form: ChangeForm, asked: PreviewRequest, tally: Tally) -> ResponseReturnValue:
    tally.add_preview(bulk_changing.preview_all(asked, g.actor, TIME_IN_A_STEP))
    if tally.total > MAX_POSTS:
        note = f"More than {MAX_POSTS:,} posts match. Narrow the filter."
        return done(note, form.listed.address(), bad=True)
    if tally.cursor:
        return _show("change_progress.html", form, tally=tally)
    return _show("change_preview.html", form, tally=tally, first=_first(tally), named=_named(tally))


def _first(tally: Tally) -> list[PlannedPost]:
    """The planned posts that the page lists. The tally holds no text, so they are read again."""
    if not (post_ids := tuple(islice(tally.planned, POSTS_LISTED))):
        return []
    asked = PreviewRequest(tally.change, ids=post_ids, idempotency_key=tally.key)
    planned = bulk_changing.preview(asked, g.actor).planned
    return [each for each in planned if each.post.revision == tally.planned[each.post.id]]


def _named(tally: Tally) -> dict[str, PostView]:
    """The refused posts that the page lists. A reason with few of them comes first."""
    groups = sorted(tally.refused.values(), key=len)
    found = post_queries.among(list(islice(chain(*groups), POSTS_LISTED)), g.actor)
    return {post.id: post for post in found}


def _summary(form: ChangeForm, tally: Tally) -> str:
    count = tally.changed + tally.changed_before
    what = f"{form.done.title()} {counted(count, 'post')} {form.distance}".strip()
    words = [f"{what}." if count else f"No post was {form.done}."]
    if tally.changed_before:
        before = f"{tally.changed_before:,} of them" if tally.changed else "that"
        words.append(f"This form had done {before} already; no post was {form.done} twice.")
    if tally.as_wanted:
        words.append(f"{counted(tally.as_wanted, 'post')} needed no change.")
    if tally.refused:
        words.append(f"Left {counted(tally.refused_count, 'post')} alone.")
    return " ".join(words)


def _show(template: str, form: ChangeForm, status: int = 200, **context: object) -> Response:
    name = form.listed.account
    owners = account_queries.every(g.actor) if name else []
    username = next((it.username for it in owners if it.id == name), name.removeprefix("@"))
    return render(template, status, form=form, username=username, **context)


def _back_to_list(error: Exception) -> ResponseReturnValue:
    address = ListFilter.asked().address()
    if "action" not in request.args:
        return redirect(address, 303)
    return done(plain(problems.describe(error)), address, bad=True)
