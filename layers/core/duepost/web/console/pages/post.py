"""One post, and everything that can be done to it."""

from contextlib import suppress
from datetime import datetime

from flask import g, request
from flask.typing import ResponseReturnValue

from duepost import clock
from duepost.accounts import account_queries
from duepost.decoding import decode
from duepost.errors import NotFound
from duepost.model.post_view import PostView
from duepost.model.requests import Approval, Rejection, Retry
from duepost.scheduling import changing, deleting, post_queries, retrying
from duepost.web.console import file_names, outlook, times
from duepost.web.console.revisions import events_since, seen
from duepost.web.console.site import done, form_key, page, render
from duepost.web.replies import json_reply

_FAST_SECONDS, _SLOW_SECONDS = 2, 30


@page("GET", "/posts/<post_id>", "read")
def show_post(post_id: str) -> ResponseReturnValue:
    [post] = file_names.in_errors([post_queries.get(post_id, g.actor)])
    account = None
    with suppress(NotFound):  # Its data may be half erased.
        account = account_queries.get(post.account, g.actor)
    return render(
        "post.html",
        post=post,
        parts=post.contents,
        account=account,
        changes=events_since(post, request.args.get("seen", post.revision, type=int)),
        refresh=_refresh_seconds(post),
    )


def _refresh_seconds(post: PostView) -> int | None:
    """How soon the page should refresh. Links to the live parts come a moment after the post."""
    moments = {"pending": post.next_due_at or post.scheduled_at, "running": clock.now()}
    moment = moments.get(post.state, post.finished_at)
    if moment and abs((moment - clock.now()).total_seconds()) <= _SLOW_SECONDS:
        return _FAST_SECONDS
    return _SLOW_SECONDS if post.state == "pending" else None


@page("POST", "/posts/<post_id>/retry", "retry")
def retry_post(post_id: str) -> ResponseReturnValue:
    at, warning = _time_if_given()
    retry, key = Retry("republish" in request.form, at), form_key(request.form)
    return _moved(retrying.retry(post_id, retry, g.actor, seen(), idempotency_key=key), warning)


@page("POST", "/posts/<post_id>/reschedule", "edit")
def reschedule_post(post_id: str) -> ResponseReturnValue:
    at = times.typed(request.form)
    post = changing.edit(post_id, {"scheduled_at": at.utc}, g.actor, seen())
    return done("The post keeps its time.") if post.revision == seen() else _moved(post, at.warning)


@page("POST", "/posts/<post_id>/time/check", "edit")
def check_time(post_id: str) -> ResponseReturnValue:
    """What a time dialog says as it is filled in. `day` is where the post was dropped."""
    post = post_queries.get(post_id, g.actor)
    account = account_queries.get(post.account, g.actor)
    # Another tab may have changed the session's zone since the dialog was shown.
    g.zone = times.zone_named(request.form.get("zone") or times.zone().key)
    if day := request.form.get("day"):
        at = times.moved_to(times.typed_day(day), post.scheduled_at, account)
    else:
        at = times.typed(request.form)
    remarks = [at.warning, *outlook.about_time(account, at.utc, post.id)]
    return json_reply(
        {
            "at": times.for_input(at.utc),
            "instant": times.for_link(at.utc),
            "remarks": " ".join(filter(None, remarks)),
        }
    )


@page("POST", "/posts/<post_id>/approve", "approve")
def approve_post(post_id: str) -> ResponseReturnValue:
    at, warning = _time_if_given()
    return _moved(changing.approve(post_id, Approval(at), g.actor, seen()), warning)


@page("POST", "/posts/<post_id>/reject", "reject")
def reject_post(post_id: str) -> ResponseReturnValue:
    rejection = decode({"reason": request.form.get("reason", "").strip()}, Rejection)
    changing.reject(post_id, rejection, g.actor, seen())
    return done("Rejected. It keeps its time, and its author can edit and resubmit it.")


@page("POST", "/posts/<post_id>/resubmit", "resubmit")
def resubmit_post(post_id: str) -> ResponseReturnValue:
    changing.resubmit(post_id, g.actor, seen())
    return done("Resubmitted. It waits for approval again.")


@page("POST", "/posts/<post_id>/take-back", "take_back")
def take_back_post(post_id: str) -> ResponseReturnValue:
    changing.take_back(post_id, g.actor, seen())
    return done("Taken back to draft. It won't go out until it is approved.")


@page("POST", "/posts/<post_id>/cancel", "cancel")
def cancel_post(post_id: str) -> ResponseReturnValue:
    changing.cancel(post_id, g.actor, seen())
    return done("Cancelled. It stays under Posts, where an editor can bring it back.")


@page("POST", "/posts/<post_id>/delete", "delete")
def delete_post(post_id: str) -> ResponseReturnValue:
    deleting.delete(post_id, g.actor, seen())
    return done("Deleted from Threads.")


def _time_if_given() -> tuple[datetime | None, str | None]:
    return times.typed(request.form) if "at" in request.form else (None, None)


def _moved(post: PostView, warning: str | None) -> ResponseReturnValue:
    return done(f"{outlook.of(post)} {warning or ''}".strip())
