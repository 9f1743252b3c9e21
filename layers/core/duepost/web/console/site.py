"""What every page shares: the session, the role check, notes after an action, and errors."""

import re
from collections.abc import Callable
from datetime import datetime, timedelta
from functools import wraps
from typing import Any, TypeVar
from urllib.parse import quote, unquote, urlencode

import msgspec
from flask import (
    Blueprint,
    Response,
    current_app,
    g,
    make_response,
    redirect,
    render_template,
    request,
)
from flask.blueprints import BlueprintSetupState
from flask.typing import ResponseReturnValue

from duepost import clock, ids, settings
from duepost.access import policy, sessions
from duepost.access.policy import Action
from duepost.errors import Conflict, Invalid, NotFound, RevisionMismatch, Unauthorized, Unavailable
from duepost.health import attention
from duepost.web import problems
from duepost.web.console import (
    assets,
    cookies,
    display,
    fields,
    outlook,
    protection,
    revisions,
    times,
    word_changes,
)
from duepost.web.replies import MAX_BODY_BYTES, json_reply

View = TypeVar("View", bound=Callable[..., ResponseReturnValue])

# A cookie holds 4 KB, and quoting can make 12 bytes of one character.
_LONGEST_NOTE = 300
_ENDED = "Your session has ended. Sign in again."

blueprint = Blueprint("console", __name__, template_folder="templates")
blueprint.add_url_rule("/assets/<version>.<ending>", "asset", assets.serve)
blueprint.after_request(protection.add_headers)


def page(
    method: str,
    rule: str,
    action: Action | None,
    *,
    max_bytes: int = MAX_BODY_BYTES,
    reopen: Callable[[fields.Form], Response] | None = None,
) -> Callable[[View], View]:
    """Declares a view. `action` is what its user must be allowed; None needs no session.

    With `reopen`, a form that outlasts its session is shown again as typed, after signing in.
    """

    def declare(view: View) -> View:
        @wraps(view)
        def guarded(**arguments: str) -> ResponseReturnValue:
            request.max_content_length = request.max_form_memory_size = max_bytes
            keeps_form = reopen and protection.is_same_origin()
            if action:
                if not resume_session(cookies.read("session")):
                    if keeps_form:
                        return sign_in_page(401, f"{_ENDED} What you typed is kept.", request.form)
                    raise Unauthorized(_ENDED)
                policy.require(g.actor, action, draft=True)
            if reopen and keeps_form and not protection.has_token():
                return reopen(request.form)
            if method == "POST":
                protection.require_own_form()
            return view(**arguments)

        blueprint.add_url_rule(rule, view.__name__, guarded, methods=[method])
        return view

    return declare


def resume_session(secret: str) -> bool:
    if found := sessions.find(secret):
        g.session_secret = secret
        g.session, g.key = found
        g.actor, g.zone = g.key.actor, times.zone_named(g.session.zone)
    return bool(found)


def render(template: str, status: int = 200, **context: Any) -> Response:
    """A page for someone who is signed in."""
    tone, _, note = unquote(cookies.read("note")).partition(":")
    if note:
        cookies.clear("note")
    shell = {
        "note": note,
        "note_is_bad": tone == "bad",
        "has_failures": attention.has_failures(g.actor),
        "stack_paused": settings.get().paused,
    }
    return make_response(render_template(template, **shell, **context), status)


def done(note: str, to: str | None = None, *, bad: bool = False) -> ResponseReturnValue:
    """Ends an action: goes back to the page that its form was on, and says what happened."""
    value = quote(f"{'bad' if bad else 'good'}:{note[:_LONGEST_NOTE]}")
    cookies.write("note", value, timedelta(minutes=1))
    return redirect(to or back(), 303)


def back() -> str:
    """The form's `back` field, if it is a path on this site."""
    path = request.form.get("back", "")
    return path if re.fullmatch(r"/(?!/)[!-\[\]-~]*", path) else "/"


def form_key(form: fields.Form) -> str:
    """The idempotency key that the form was rendered with, so that it acts once."""
    if key := form.get("once"):
        return f"console:{key}"
    raise Invalid.at("once", "This form is incomplete. Reload the page.")


def changes_link(post_id: str, seen: int) -> str:
    """The post's page, with what has happened since that revision."""
    return f"/posts/{quote(post_id)}?seen={seen}"


def may(action: Action, *, draft: bool = False) -> bool:
    return policy.allows(g.actor, action, draft=draft)


def has_one_account() -> bool:
    """Whether the key is for a single account. Its holder needs no list of accounts."""
    return len(g.actor.accounts or ()) == 1


def here() -> str:
    if request.method != "GET":
        return back()
    return link(quote(request.path), **request.args.to_dict() | {"seen": ""})


def link(path: str, /, **query: object) -> str:
    given = urlencode({name: value for name, value in query.items() if value})
    return f"{path}?{given}" if given else path


def plain(problem: problems.ProblemDocument) -> str:
    """Leaves out the API's field names, which mean nothing on a page."""
    return " ".join(error.message for error in problem.errors) or problem.detail


def sign_in_page(
    status: int, error: str | None = None, unsent: fields.Form | None = None
) -> Response:
    """`unsent` is the composer's form, carried along so that nothing typed is lost."""
    carried = unsent.items(multi=True) if unsent else ()
    return make_response(render_template("sign_in.html", error=error, unsent=carried), status)


@blueprint.errorhandler(Exception)
def _explain(error: Exception) -> ResponseReturnValue:
    problem = problems.describe(error)
    if request.accept_mimetypes.best == "application/json":
        return json_reply({"detail": plain(problem)}, problem.status)
    if isinstance(error, Unauthorized):
        if request.method == "POST":
            nothing = "Nothing more" if "begun" in request.form else "Nothing"
            return sign_in_page(401, f"{problem.detail} {nothing} was done.")
        return sign_in_page(200 if request.path == "/" else 401)
    if isinstance(error, RevisionMismatch) and "post_id" in (arguments := request.view_args or {}):
        return redirect(changes_link(arguments["post_id"], revisions.seen()), 303)
    if isinstance(error, Invalid | Conflict | Unavailable) and "back" in request.form:
        return done(plain(problem), bad=True)
    if isinstance(error, NotFound) and "back" in request.form:  # Its page is most likely gone too.
        return done(f"{problem.detail} Nothing was done.", "/", bad=True)
    # This page reads nothing, since the table may be what failed.
    return render_template("error.html", problem=problem, detail=plain(problem)), problem.status


@blueprint.before_app_request
def _explain_unknown_address() -> ResponseReturnValue | None:
    """An address that matches no route belongs to no blueprint, so its handlers don't run."""
    error, from_browser = (
        request.routing_exception,
        "text/html" in request.accept_mimetypes.values(),
    )
    if not error or not from_browser or request.path.split("/")[1] == "v1":
        return None
    if request.method == "GET" and _takes_a_form(request.path):
        # A form's address stays in the browser after a refusal. Its page is the one above it.
        return redirect(quote(request.path.rpartition("/")[0]) or "/", 303)
    shown = NotFound("No page has this address.") if getattr(error, "code", 0) == 404 else error
    return protection.add_headers(make_response(_explain(shown)))


def _takes_a_form(path: str) -> bool:
    addresses = current_app.url_map.bind("")
    return addresses.test(path, "POST") and addresses.match(path, "POST")[0].startswith("console.")


@blueprint.record_once
def _equip_templates(state: BlueprintSetupState) -> None:
    jinja = state.app.jinja_env
    jinja.trim_blocks = jinja.lstrip_blocks = True
    jinja.tests.update(
        selectable=display.is_selectable, releasable=lambda post: display.has_step(post, "release")
    )
    jinja.globals.update(
        asset=assets.url,
        clock=clock,
        display=display,
        form_token=protection.form_token,
        has_one_account=has_one_account,
        here=here,
        link=link,
        may=may,
        moment_of=datetime.fromisoformat,
        new_key=ids.new,
        outlook=outlook,
        plain_data=msgspec.to_builtins,
        revisions=revisions,
        rows=fields.rows,
        times=times,
        word_changes=word_changes.between,
    )
