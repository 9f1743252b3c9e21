"""API keys. Only a key's hash is stored, and there is no default key."""

import hashlib
import hmac
import secrets

from msgspec.structs import asdict, replace

from duepost import clock, ids
from duepost.access import policy
from duepost.errors import Conflict, Invalid, Unauthorized
from duepost.model.actor import Actor, Role
from duepost.model.requests import PageQuery
from duepost.schemas.keys import IssuedKey, KeyPage, KeyView, NewKey
from duepost.store import api_keys, listing
from duepost.store.api_keys import Key
from duepost.telemetry import log


def create(name: str, role: Role, secret: str | None = None) -> tuple[Key, str]:
    """Gives the key and its secret, which can't be learned again."""
    secret = secret or f"dp_{secrets.token_urlsafe(32)}"
    digest = _digest(secret)
    key = Key(id=_id(digest), name=name, role=role, digest=digest, created_at=clock.now())
    if stored := api_keys.repo.put(key):
        return stored, secret
    raise Conflict("There is already a key with this secret.")


def issue(request: NewKey, actor: Actor) -> IssuedKey:
    policy.require(actor, "manage_keys")
    if not request.name.isprintable() or not request.name.strip():
        raise Invalid.at("name", "Use visible characters, on one line.")
    key, secret = create(request.name.strip(), request.role)
    log.info("key created", key=key.id, role=key.role, by=actor.label)
    return IssuedKey(**asdict(view(key)), secret=secret)


def view(key: Key) -> KeyView:
    return KeyView(key.id, key.name, key.role, key.created_at, key.revoked_at)


def authenticate(secret: str) -> Key:
    """Reads the table each time, so a revoked key stops at once."""
    digest = _digest(secret)
    key = api_keys.repo.find(_id(digest)) if secret else None
    if not key or key.revoked_at or not hmac.compare_digest(key.digest, digest):
        raise Unauthorized("Send a valid API key as `Authorization: Bearer KEY`.")
    return key


def page(query: PageQuery, actor: Actor) -> KeyPage:
    """The revoked keys too."""
    policy.require(actor, "manage_keys")
    found = api_keys.page(query.cursor, query.limit)
    return KeyPage([view(key) for key in found.items], found.cursor)


def every(actor: Actor) -> list[KeyView]:
    policy.require(actor, "manage_keys")
    return [view(key) for key in listing.every(api_keys.repo)]


def revoke(key_id: str, actor: Actor) -> KeyView:
    policy.require(actor, "manage_keys")
    key = api_keys.repo.change(
        key_id, lambda key: replace(key, revoked_at=key.revoked_at or clock.now())
    )
    log.info("key revoked", key=key.id, by=actor.label)
    return view(key)


def _digest(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def _id(digest: str) -> str:
    return ids.derived(digest)[:12]
