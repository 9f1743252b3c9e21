"""The calls that get, renew and describe tokens. Each raises `ThreadsError`."""

from contextlib import closing
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta
from typing import Annotated, TypeVar

import httpx
from msgspec import Meta, Struct

from duepost import clock, settings
from duepost.threads.http import TIMEOUT, Connection

T = TypeVar("T")

# Short, because connecting makes up to five calls within one request to the API.
SHORT_TIMEOUT = timedelta(seconds=5)
SCOPES = (
    "threads_basic",
    "threads_content_publish",
    "threads_manage_replies",
    "threads_read_replies",
    "threads_manage_insights",
    "threads_delete",
    "threads_location_tagging",
    "threads_share_to_instagram",
)
_META_HOSTS = ("graph.threads.net", "graph.threads.com")

_Seconds = Annotated[int, Meta(ge=0, le=10**10)]


@dataclass(frozen=True)
class App:
    """The Threads id and secret of a Meta app."""

    id: str
    secret: str = field(repr=False)


@dataclass(frozen=True)
class Token:
    value: str = field(repr=False)
    # None and empty until Threads has told them.
    expires_at: datetime | None = None
    scopes: tuple[str, ...] = ()
    grant_expires_at: datetime | None = None


class _Issued(Struct):
    access_token: Annotated[str, Meta(pattern=r"\A[!-~]+\Z")]
    expires_in: _Seconds = 60 * 86400


class _Facts(Struct):
    expires_at: _Seconds = 0
    data_access_expires_at: _Seconds = 0
    scopes: tuple[str, ...] = ()


class _Described(Struct):
    data: _Facts


def authorize_link(app_id: str, redirect_url: str, state: str) -> str:
    api = settings.get().threads_url
    site = "https://threads.com" if httpx.URL(api).host in _META_HOSTS else api
    query = {
        "client_id": app_id,
        "redirect_uri": redirect_url,
        "scope": ",".join(SCOPES),
        "response_type": "code",
        "state": state,
    }
    return str(httpx.URL(f"{site}/oauth/authorize", params=query))


def redeem(app: App, code: str, redirect_url: str) -> str:
    """Gives a short-lived token for the code that the authorize page sent back."""
    grant = {"grant_type": "authorization_code", "code": code, "redirect_uri": redirect_url}
    return _call("POST", "/oauth/access_token", _Issued, _credentials(app) | grant).access_token


def app_token(app: App) -> str:
    fields = _credentials(app) | {"grant_type": "client_credentials"}
    return _call("GET", "/oauth/access_token", _Issued, fields).access_token


def exchange(app: App, token: Token) -> Token:
    """Gives a long-lived token for a short-lived one of this app."""
    fields = {"grant_type": "th_exchange_token", "client_secret": app.secret}
    return _successor(token, "/access_token", fields, SHORT_TIMEOUT)


def refresh(token: Token, timeout: timedelta = TIMEOUT) -> Token:
    """Threads refuses this for a token that is less than a day old."""
    return _successor(token, "/refresh_access_token", {"grant_type": "th_refresh_token"}, timeout)


def described(token: Token, asker: str) -> Token:
    """Adds the expiry and scopes. Threads tells them to an app's own token and to its testers'."""
    fields = {"input_token": token.value, "access_token": asker}
    facts = _call("GET", "/v1.0/debug_token", _Described, fields).data
    return Token(
        token.value,
        token.expires_at or _moment(facts.expires_at),
        tuple(sorted(facts.scopes)),
        _moment(facts.data_access_expires_at),
    )


def _moment(seconds: int) -> datetime | None:
    return datetime.fromtimestamp(seconds, UTC) if seconds else None


def _successor(token: Token, path: str, fields: dict[str, str], timeout: timedelta) -> Token:
    asked_at = clock.now()
    issued = _call("GET", path, _Issued, fields | {"access_token": token.value}, timeout)
    expires_at = asked_at + timedelta(seconds=issued.expires_in)
    return replace(token, value=issued.access_token, expires_at=expires_at)


def _credentials(app: App) -> dict[str, str]:
    return {"client_id": app.id, "client_secret": app.secret}


def _call(
    method: str,
    path: str,
    shape: type[T],
    fields: dict[str, str],
    timeout: timedelta = SHORT_TIMEOUT,
) -> T:
    with closing(Connection()) as connection:
        return connection.call(method, path, shape, fields, clock.now() + timeout)
