"""Console sessions. Only a hash of the cookie is stored, and a session dies with its key."""

import hashlib
import secrets
from datetime import timedelta

from msgspec.structs import replace

from duepost import clock
from duepost.access import keys
from duepost.model.actor import Actor
from duepost.store import console_sessions
from duepost.store.api_keys import Key
from duepost.store.console_sessions import Session

LIFETIME = timedelta(days=14)


def start(actor: Actor, zone: str) -> str:
    """Gives the cookie's value. The actor is that of a key."""
    assert actor.key_id
    secret = secrets.token_urlsafe(32)
    console_sessions.repo.put(
        Session(id=_digest(secret), key=actor.key_id, zone=zone, expires_at=clock.now() + LIFETIME)
    )
    return secret


def find(secret: str) -> tuple[Session, Key] | None:
    session = console_sessions.repo.find(_digest(secret)) if secret else None
    # DynamoDB can take days to remove an expired item.
    if not session or session.expires_at <= clock.now():
        return None
    key = keys.working(session.key)
    return (session, key) if key else None


def set_zone(session: Session, zone: str) -> None:
    console_sessions.repo.change(session.id, lambda current: replace(current, zone=zone))


def end(session: Session) -> None:
    console_sessions.repo.discard(session.id)


def _digest(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()
