"""Connects an account through Threads' consent page."""

from duepost import clock
from duepost.access import one_time_codes, policy
from duepost.accounts import connecting, meta_app
from duepost.errors import Conflict, Forbidden, Unavailable
from duepost.model.account_view import AccountView
from duepost.model.actor import Actor
from duepost.schemas.accounts import Invitation
from duepost.threads import oauth
from duepost.threads.errors import ThreadsError


def are_possible(actor: Actor) -> bool:
    return policy.allows(actor, "connect_account") and meta_app.is_set()


def start(base_url: str, actor: Actor) -> Invitation:
    """Gives a link that connects the account of whoever follows it, once, within an hour."""
    policy.require(actor, "connect_account")
    app, redirect_url = meta_app.get(), base_url.rstrip("/") + meta_app.REDIRECT_PATH
    expires_at = clock.now() + one_time_codes.LIFETIME
    state = one_time_codes.issue("connect", redirect_url, actor)
    return Invitation(oauth.authorize_link(app.id, redirect_url, state), expires_at)


def finish(state: str, code: str | None) -> tuple[AccountView, Actor]:
    """Gives the account, and who made the link. Threads sends no code after a refusal."""
    invitation = one_time_codes.redeem("connect", state)
    if not code:
        raise Forbidden("Access was not granted in Threads, so nothing was connected.")
    try:
        token = oauth.redeem(meta_app.get(), code.removesuffix("#_"), invitation.subject)
    except ThreadsError as error:
        problem = Unavailable if error.kind == "transient" else Conflict
        raise problem(f"Threads gave no token. {error}") from None
    return connecting.connect(token, invitation.actor, short_lived=True), invitation.actor
