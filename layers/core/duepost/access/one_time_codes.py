"""Secrets that let a browser without a key do one thing, once. Only their hashes are stored."""

import secrets
from datetime import timedelta
from typing import Literal

from duepost import clock, ids
from duepost.errors import Forbidden
from duepost.model.actor import Actor
from duepost.store import codes
from duepost.store.codes import OneTimeCode

Purpose = Literal["connect", "retry", "sign_in"]

LIFETIME = timedelta(hours=1)


def issue(purpose: Purpose, subject: str, actor: Actor, lifetime: timedelta = LIFETIME) -> str:
    secret = secrets.token_urlsafe(32)
    code = OneTimeCode(
        id=_id(purpose, secret),
        subject=subject,
        by=actor.name,
        key_id=actor.key_id,
        role=actor.role,
        accounts=None if actor.accounts is None else tuple(sorted(actor.accounts)),
        expires_at=clock.now() + lifetime,
    )
    codes.repo.put(code)
    return secret


def redeem(purpose: Purpose, secret: str) -> OneTimeCode:
    code = codes.repo.find(_id(purpose, secret))
    # DynamoDB removes expired items days late.
    if not code or code.expires_at <= clock.now() or not codes.repo.delete(code):
        raise Forbidden("This link has expired, or was used already.")
    return code


def _id(purpose: Purpose, secret: str) -> str:
    return ids.derived(f"{purpose}:{secret}")
