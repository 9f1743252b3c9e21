"""Keys: making and revoking them, and the links that sign someone in with one."""

from flask import Response, g, request
from flask.typing import ResponseReturnValue

from duepost.access import keys, sessions, sign_in_links
from duepost.accounts import account_queries
from duepost.decoding import decode
from duepost.errors import Invalid
from duepost.model.actor import Role
from duepost.schemas.keys import MAX_KEY_ACCOUNTS, KeyView, NewKey
from duepost.web import problems
from duepost.web.console.site import done, form_key, page, plain, render

ROLE_HINTS: dict[Role, str] = {
    "viewer": "Reads posts and accounts.",
    "author": "Also writes drafts, which wait for approval.",
    "editor": "Also approves, schedules and retries. Right for a client who signs off posts.",
    "admin": "Also connects and removes accounts, and manages keys.",
}


@page("GET", "/keys", "manage_keys")
def list_keys() -> ResponseReturnValue:
    return _keys_page()


@page("POST", "/keys", "manage_keys")
def make_key() -> ResponseReturnValue:
    try:
        key = keys.issue(_asked(), g.actor, form_key(request.form))
    except Invalid as error:
        return _keys_page(422, plain(problems.describe(error)))
    return _hand_over(key, secret=key.secret)


@page("POST", "/keys/<key_id>/link", "manage_keys")
def make_sign_in_link(key_id: str) -> ResponseReturnValue:
    made = sign_in_links.issue(key_id, request.host_url, g.actor)
    key = keys.view(keys.managed(key_id, g.actor))
    return _hand_over(key, sign_in=made, session_days=sessions.LIFETIME.days)


@page("POST", "/keys/<key_id>/revoke", "manage_keys")
def revoke_key(key_id: str) -> ResponseReturnValue:
    key = keys.revoke(key_id, g.actor)
    return done(f"{key.name} is revoked. Its sessions and sign-in links have ended.", "/keys")


def _asked() -> NewKey:
    form = request.form
    fields: dict[str, object] = {"name": form.get("name") or " ", "role": form.get("role")}
    fields["replaces"] = form.get("replaces") or None
    chosen = form.getlist("accounts")
    if form.get("reach") != "all":
        if not 1 <= len(chosen) <= MAX_KEY_ACCOUNTS:
            raise Invalid.at("accounts", f"Tick from 1 to {MAX_KEY_ACCOUNTS} accounts.")
        fields["accounts"] = chosen
    elif chosen:
        raise Invalid.at("accounts", "Choose all accounts or tick some, but not both.")
    return decode(fields, NewKey)


def _keys_page(status: int = 200, error: str | None = None) -> Response:
    found = keys.every(g.actor)[::-1]
    return render(
        "keys.html",
        status,
        working=[key for key in found if not key.revoked_at],
        revoked=[key for key in found if key.revoked_at],
        usernames=_usernames(),
        roles=ROLE_HINTS,
        error=error,
    )


def _hand_over(key: KeyView, **secrets: object) -> Response:
    return render("key_handover.html", 200, key=key, usernames=_usernames(), **secrets)


def _usernames() -> dict[str, str]:
    return {account.id: account.username for account in account_queries.every(g.actor)}
