"""API keys. Only a key's hash is stored, and there is no default key."""

import hashlib
import hmac
import secrets
from collections.abc import Iterable, Sequence

from msgspec.structs import asdict, replace

from duepost import clock, ids
from duepost.access import policy
from duepost.errors import Conflict, Forbidden, Invalid, NotFound, Unauthorized
from duepost.model.actor import Actor, Role
from duepost.model.requests import PageQuery
from duepost.schemas.keys import IssuedKey, KeyPage, KeyView, NewKey
from duepost.store import accounts as account_store
from duepost.store import api_keys, listing
from duepost.store.api_keys import Key
from duepost.telemetry import log


def create(
    name: str,
    role: Role,
    secret: str | None = None,
    *,
    accounts: Iterable[str] | None = None,
    request_id: str | None = None,
    replaces: Key | None = None,
) -> tuple[Key, str]:
    """Gives the key and its secret, which can't be learned again. `accounts` are ids."""
    secret = secret or f"dp_{secrets.token_urlsafe(32)}"
    digest = _digest(secret)
    key = Key(
        id=_id(digest),
        name=name,
        role=role,
        digest=digest,
        created_at=clock.now(),
        accounts=None if accounts is None else tuple(dict.fromkeys(accounts)),
        request_id=request_id,
        first_key_id=replaces.actor.holder if replaces else None,
    )
    if stored := api_keys.repo.put(key):
        return stored, secret
    raise Conflict("There is already a key with this secret.")


def issue(request: NewKey, actor: Actor, idempotency_key: str | None = None) -> IssuedKey:
    """A secret can't be shown again, so a repeat of the idempotency key is refused."""
    policy.require(actor, "manage_keys")
    if not request.name.isprintable() or not request.name.strip():
        raise Invalid.at("name", "Use visible characters, on one line.")
    reach = None if request.accounts is None else _account_ids(request.accounts, actor)
    if not policy.covers(actor, reach):
        raise Forbidden("This key is for some accounts, so name the new key's among those.")
    request_id = idempotency_key and ids.derived(f"{actor.key_id}:{idempotency_key}")
    if request_id and any(key.request_id == request_id for key in _within_reach(actor)):
        raise Conflict("This key was made already, and its secret can't be shown again.")
    replaced = _replaced(request.replaces, actor) if request.replaces else None
    key, secret = create(
        request.name.strip(), request.role, accounts=reach, request_id=request_id, replaces=replaced
    )
    log.info("key created", key=key.id, role=key.role, accounts=key.accounts, by=actor.label)
    return IssuedKey(**asdict(view(key)), secret=secret)


def _replaced(key_id: str, actor: Actor) -> Key:
    try:
        return managed(key_id, actor)
    except NotFound as error:
        raise Invalid.at("replaces", str(error)) from None


def _account_ids(names: Sequence[str], actor: Actor) -> list[str]:
    found = []
    for name in names:
        account = account_store.find(name)
        if not account or not policy.reaches(actor, account.id):
            raise Invalid.at("accounts", str(account_store.not_found(name)))
        found.append(account.id)
    return found


def view(key: Key) -> KeyView:
    return KeyView(key.id, key.name, key.role, key.created_at, key.revoked_at, key.accounts)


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
    if actor.accounts is None:
        found = listing.of_kind(api_keys.repo, query.cursor, query.limit)
    else:
        found = listing.of_records(api_keys.repo, _within_reach(actor), query.cursor, query.limit)
    return KeyPage([view(key) for key in found.items], found.cursor)


def every(actor: Actor) -> list[KeyView]:
    policy.require(actor, "manage_keys")
    return [view(key) for key in _within_reach(actor)]


def _within_reach(actor: Actor) -> list[Key]:
    return [key for key in listing.every(api_keys.repo) if policy.covers(actor, key.accounts)]


def managed(key_id: str, actor: Actor) -> Key:
    """A key that reaches further than the actor doesn't exist for them."""
    policy.require(actor, "manage_keys")
    key = api_keys.repo.find(key_id)
    if not key or not policy.covers(actor, key.accounts):
        raise NotFound(f"There is no key with the id {key_id[:64]}.")
    return key


def working(key_id: str) -> Key | None:
    key = api_keys.repo.find(key_id)
    return key if key and not key.revoked_at else None


def revoke(key_id: str, actor: Actor) -> KeyView:
    key = api_keys.repo.change(
        managed(key_id, actor).id,
        lambda key: replace(key, revoked_at=key.revoked_at or clock.now()),
    )
    log.info("key revoked", key=key.id, by=actor.label)
    return view(key)


def _digest(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def _id(digest: str) -> str:
    return ids.derived(digest)[:12]
