"""Links that sign one browser in to the console with a key, for someone who never sees that key."""

from datetime import timedelta

from duepost import clock
from duepost.access import keys, one_time_codes
from duepost.errors import Conflict, Forbidden
from duepost.model.actor import Actor
from duepost.schemas.keys import SignInLink
from duepost.store.api_keys import Key
from duepost.telemetry import log

PATH = "/welcome"
# A link that is sent on Friday still works on Monday.
LIFETIME = timedelta(days=4)


def issue(key_id: str, base_url: str, actor: Actor) -> SignInLink:
    key = keys.managed(key_id, actor)
    if key.revoked_at:
        raise Conflict("This key is revoked, so nobody can sign in with it.")
    expires_at = clock.now() + LIFETIME
    code = one_time_codes.issue("sign_in", key.id, actor, LIFETIME)
    log.info("sign-in link made", key=key.id, by=actor.label)
    # A browser sends the fragment to no server, so the code is in no log and no Referer.
    return SignInLink(f"{base_url.rstrip('/')}{PATH}#{code}", expires_at)


def redeem(link: str) -> Key:
    """Takes the whole link, or its code."""
    code = one_time_codes.redeem("sign_in", link.strip().rpartition("#")[2])
    key = keys.working(code.subject)
    # Or an admin who is about to be shut out could keep a way back in.
    if not key or (code.key_id and not keys.working(code.key_id)):
        raise Forbidden("This link no longer works, because a key was revoked.")
    log.info("sign-in link used", key=key.id, made_by=code.actor.label)
    return key
