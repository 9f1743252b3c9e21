"""Connects an account from a token. Doing it again updates the account in place."""

import re
from contextlib import suppress
from datetime import timedelta

from msgspec.structs import replace

from duepost import clock
from duepost.access import policy
from duepost.accounts import meta_app, tokens
from duepost.errors import Conflict, Forbidden, Invalid, Unavailable
from duepost.model.account import Account
from duepost.model.account_view import AccountView, view
from duepost.model.actor import Actor
from duepost.schemas.accounts import MAX_TOKEN_LENGTH
from duepost.store import accounts
from duepost.telemetry import log
from duepost.threads import oauth
from duepost.threads.client import Profile, Threads
from duepost.threads.errors import ThreadsError
from duepost.threads.oauth import App, Token

# Threads refreshes no token in its first day, so one that expires sooner can't be saved.
_LEAST_LIFE = timedelta(days=1)


def connect(token: str, actor: Actor, *, short_lived: bool = False) -> AccountView:
    """Takes a token of either kind and any age. `short_lived` says that its kind is known."""
    policy.require(actor, "connect_account")
    token = token.strip()
    if len(token) > MAX_TOKEN_LENGTH or not re.fullmatch(r"[!-~]+", token):
        raise Invalid.at("access_token", "This is not a token. Paste it whole, and nothing else.")
    profile = _owner(token)
    # The same words whether or not that account is connected.
    if not policy.reaches(actor, str(profile.id)):
        raise Forbidden(
            f"@{profile.username} is not one of this key's accounts. "
            "Connecting another needs a key for all accounts."
        )
    earlier = accounts.repo.find(str(profile.id))
    if earlier:
        _require_not_being_deleted(earlier)
    given = Token(token, clock.now() + timedelta(hours=1) if short_lived else None)
    account = _store(profile, _long_lived(given), actor)
    accounts.claim_username(account, earlier)
    log.info("account connected", account=account.id, by=actor.label)
    return view(account, clock.now())


def _owner(token: str) -> Profile:
    try:
        with Threads(token, clock.now() + oauth.SHORT_TIMEOUT) as threads:
            return threads.profile()
    except ThreadsError as error:
        if error.kind == "transient":
            raise Unavailable(f"Threads could not check the token. Try again. {error}") from None
        raise Invalid.at("access_token", f"Threads refused the token. {error}") from None


def _long_lived(token: Token) -> Token:
    """Makes the token as long-lived as it can be, and refuses one that is known to die soon.

    Any of these calls may be refused for a good token: a long-lived one can't be exchanged, only
    a tester's describes itself, and a new one can't be refreshed.
    """
    app, refusals = meta_app.find(), []
    if app:
        try:
            token = oauth.exchange(app, token)
        except ThreadsError as error:
            refusals.append(error)
    token = described(token, app)
    if not token.expires_at or _dies_soon(token):
        try:
            token = oauth.refresh(token, oauth.SHORT_TIMEOUT)
        except ThreadsError as error:
            refusals.append(error)
    if not _dies_soon(token):
        return token
    if transient := [error for error in refusals if error.kind == "transient"]:
        raise Unavailable(f"Threads could not extend the token. Try again. {transient[0]}")
    if app and refusals:
        advice = f"Check that it comes from the app {app.id}, and the app's secret. {refusals[0]}"
    else:
        advice = "Give a long-lived one, or first set your Meta app."
    message = f"This token is short-lived and can't be extended. {advice}"
    raise Invalid.at("access_token", message, "short-lived-token")


def described(token: Token, app: App | None) -> Token:
    """Adds the token's expiry and scopes, if Threads gives them."""
    try:
        return oauth.described(token, token.value)
    except ThreadsError as error:
        if app and error.kind == "permanent":
            with suppress(ThreadsError):
                return oauth.described(token, oauth.app_token(app))
    return token


def _dies_soon(token: Token) -> bool:
    return token.expires_at is not None and token.expires_at < clock.now() + _LEAST_LIFE


def _store(profile: Profile, token: Token, actor: Actor) -> Account:
    account_id, now = str(profile.id), clock.now()
    sealed = tokens.seal(account_id, token.value)

    def connected(account: Account) -> Account:
        _require_not_being_deleted(account)
        return replace(
            account,
            username=profile.username,
            state="connected",
            paused=account.paused and account.state == "connected",
            sealed_token=sealed,
            authorized_at=now,
            token_expires_at=token.expires_at,
            token_refreshed_at=None,
            token_checked_at=now,
            grant_expires_at=token.grant_expires_at,
            grant_ending=False,
            refreshing_until=None,
            scopes=token.scopes,
            token_dead=None,
            refresh_failure=None,
        ).noting(now, "connected", actor)

    new = Account(id=account_id, username=profile.username, connected_at=now)
    return accounts.repo.upsert(new, connected)


def _require_not_being_deleted(account: Account) -> None:
    if account.deletion:
        why = "an admin asked" if account.erased_by_admin else "they asked Meta"
        raise Conflict(
            f"The data of @{account.username} is being deleted, as {why}. "
            "The account can be connected again when that is done, in about two hours."
        )
