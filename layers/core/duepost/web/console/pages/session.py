"""Signing in and out, and the viewer's own settings."""

from datetime import timedelta
from functools import cache
from zoneinfo import available_timezones

from flask import g, redirect, render_template, request
from flask.typing import ResponseReturnValue

from duepost.access import keys, policy, sessions, sign_in_links
from duepost.accounts import account_queries
from duepost.errors import Forbidden, Invalid, Unauthorized
from duepost.health import attention
from duepost.model.actor import Actor
from duepost.telemetry import log
from duepost.web.console import cookies, times
from duepost.web.console.fields import Form
from duepost.web.console.pages import composer
from duepost.web.console.site import back, done, page, render, resume_session, sign_in_page

# A chosen zone outlasts the session, for as long as browsers keep a cookie.
_ZONE_KEPT = timedelta(days=400)


@page("POST", "/sign-in", None)
def sign_in() -> ResponseReturnValue:
    unsent = Form(
        (name.removeprefix("unsent."), value)
        for name, value in request.form.items(multi=True)
        if name.startswith("unsent.")
    )
    try:
        key = keys.authenticate(request.form.get("key", "").strip())
    except Unauthorized:
        return sign_in_page(401, "This key is not valid, or has been revoked.", unsent)
    if unsent and not policy.allows(key.actor, "create", draft=True):
        return sign_in_page(403, "This key can only read. Your post needs another.", unsent)
    secret = _start_session(key.actor)
    if unsent and resume_session(secret):
        return composer.reopen(unsent)
    return redirect(back(), 303)


@page("GET", sign_in_links.PATH, None)
def show_welcome() -> ResponseReturnValue:
    """Mail and chat scanners open links, so only this page's button uses one up."""
    return render_template("welcome.html")


@page("POST", sign_in_links.PATH, None)
def sign_in_by_link() -> ResponseReturnValue:
    try:
        actor = sign_in_links.redeem(request.form.get("link", "")).actor
    except Forbidden as error:
        return render_template("welcome.html", error=str(error)), 403
    _start_session(actor)
    return redirect("/drafts" if attention.has_drafts(actor) else "/", 303)


def _start_session(actor: Actor) -> str:
    try:
        zone = times.zone_named(cookies.read("zone") or request.form.get("zone") or "UTC").key
    except Invalid:
        zone = "UTC"  # The browser's guess is no reason to keep anyone out.
    secret = sessions.start(actor, zone)
    cookies.write("session", secret, sessions.LIFETIME)
    log.info("signed in", by=actor.label)
    return secret


@page("POST", "/sign-out", "read")
def sign_out() -> ResponseReturnValue:
    sessions.end(g.session)
    cookies.clear("session")
    return redirect("/", 303)


@page("GET", "/settings", "read")
def show_settings() -> ResponseReturnValue:
    own = None if g.actor.accounts is None else account_queries.every(g.actor)
    return render("settings.html", zones=zone_names(), accounts=own)


@page("POST", "/settings", "read")
def save_settings() -> ResponseReturnValue:
    zone = times.zone_named(request.form.get("timezone", "").strip()).key
    sessions.set_zone(g.session, zone)
    cookies.write("zone", zone, _ZONE_KEPT)
    return done(f"Times are now shown in {zone}.")


@cache
def zone_names() -> list[str]:
    places = (name for name in available_timezones() if "/" in name and "Etc/" not in name)
    return ["UTC", *sorted(places)]
