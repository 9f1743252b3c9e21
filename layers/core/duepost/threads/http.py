"""One request to Threads. Nothing here retries, and no secret leaves in an error or a log."""

import logging
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from datetime import datetime, timedelta
from typing import TypeVar
from urllib.parse import quote, unquote, urlsplit

import httpx
import msgspec
from msgspec import Struct

from duepost import clock, settings
from duepost.redaction import redact_urls
from duepost.threads.errors import ThreadsError

T = TypeVar("T")

TIMEOUT = timedelta(seconds=20)
_MAX_BACKOFF = timedelta(days=1)
_SECRET_PARAMETERS = ("access_token", "input_token", "client_secret", "code")
_MEDIA_PARAMETERS = ("image_url", "video_url")
# Shorter values of a query, such as a width, are no secret, and would match other words.
_SHORTEST_SIGNATURE = 8
_UNCONNECTED = (httpx.ConnectError, httpx.ConnectTimeout, httpx.PoolTimeout)
_TLS = httpx.create_ssl_context()

# httpx logs every URL, and the token endpoints take their secrets in the query.
logging.getLogger("httpx").disabled = True


class _Error(Struct):
    message: str | None = None
    code: int | None = None
    error_subcode: int | None = None
    is_transient: bool | None = None
    error_user_msg: str | None = None
    fbtrace_id: str | None = None


class _Envelope(Struct):
    error: _Error | None = None
    # The OAuth endpoints answer in two flat shapes instead.
    error_message: str | None = None
    error_code: int | None = None
    code: int | None = None


class _Usage(Struct):
    # Each is a percentage of its limit.
    call_count: float = 0
    total_cputime: float = 0
    total_time: float = 0
    estimated_time_to_regain_access: float = 0


def transport() -> httpx.BaseTransport:
    """Tests replace this, to reach the fake Threads without a socket."""
    # Lambda allows 1,024 sockets, and each of a publisher's 200 jobs may have made a carousel.
    limits = httpx.Limits(max_keepalive_connections=2, keepalive_expiry=30)
    return httpx.HTTPTransport(verify=_TLS, limits=limits)


class Connection:
    """Lives for one job: a socket kept across a frozen Lambda could break under a publish."""

    def __init__(
        self,
        token: str | None = None,
        give_up_at: datetime | None = None,
        is_replaced: Callable[[], bool] = lambda: False,
        no_calls_until: datetime | None = None,
    ) -> None:
        """`is_replaced` is asked when Threads refuses the token: a refresh may have ended it."""
        self._token, self._give_up_at, self._is_replaced = token, give_up_at, is_replaced
        # What Threads last said of the token: None before any answer, else its refusal or "".
        self.token_refusal: str | None = None
        # The latest time that Threads has named for the next call. None leaves before it.
        self.no_calls_until = no_calls_until
        # Those of the latest reply. Only a caller that wants their usage pays for parsing it.
        self.headers = httpx.Headers()
        self._client = httpx.Client(
            base_url=settings.get().threads_url,
            headers={"Authorization": f"Bearer {token}"} if token else None,
            transport=transport(),
            trust_env=False,
        )

    def close(self) -> None:
        self._client.close()

    def call(
        self,
        method: str,
        path: str,
        shape: type[T],
        fields: Mapping[str, str],
        give_up_at: datetime | None = None,
        hold: Callable[[], None] | None = None,
    ) -> T:
        """`hold` runs when the request is built, and it is sent the moment that returns."""
        give_up_at = give_up_at or self._give_up_at
        timeout = min(TIMEOUT, give_up_at - clock.now()) if give_up_at else TIMEOUT
        request = self._client.build_request(
            method,
            path,
            params=None if method == "POST" else fields,
            data=fields if method == "POST" else None,
            timeout=max(timeout.total_seconds(), 0.1),
        )
        if hold:
            hold()
        if (until := self.no_calls_until) and clock.now() < until:
            message = f"Threads asked for no calls before {until:%Y-%m-%d %H:%M:%S} UTC."
            raise ThreadsError(message, retry_at=until, known_reason="throttled", was_sent=False)
        try:
            response = self._client.send(request)
        except httpx.RequestError as error:
            message = f"Threads did not answer ({type(error).__name__})."
            # The cause holds the request, and so the token.
            raise ThreadsError(message, was_sent=not isinstance(error, _UNCONNECTED)) from None
        self.headers = response.headers
        if refusal := _error_in(response, filter(None, self._secrets(fields))):
            if refusal.retry_at:
                self.no_calls_until = max(refusal.retry_at, self.no_calls_until or refusal.retry_at)
            if refusal.reason == "dead_token":
                if self._is_replaced():
                    message = "The account's token was replaced during the call."
                    raise ThreadsError(message, known_reason="token_replaced")
                self.token_refusal = str(refusal)
            raise refusal
        self.token_refusal = ""
        try:
            return msgspec.json.decode(response.content, type=shape, strict=False)
        except (msgspec.DecodeError, UnicodeError):
            raise ThreadsError(
                "Threads gave an answer that can't be read.",
                is_transient=True,
                http_status=response.status_code,
            ) from None

    def _secrets(self, fields: Mapping[str, str]) -> Iterator[str | None]:
        """Threads' errors can quote what it was sent, in part or encoded."""
        yield self._token
        yield from map(fields.get, _SECRET_PARAMETERS)
        for link in filter(None, map(fields.get, _MEDIA_PARAMETERS)):
            url = urlsplit(link)
            values = (pair.split("=", 1)[-1] for pair in url.query.split("&"))
            signatures = (value for value in values if len(value) >= _SHORTEST_SIGNATURE)
            for secret in filter(None, (url.password, *signatures)):
                yield from (secret, unquote(secret), quote(secret, safe=""))


def _error_in(response: httpx.Response, secrets: Iterable[str]) -> ThreadsError | None:
    try:
        envelope = msgspec.json.decode(response.content, type=_Envelope, strict=False)
    except (msgspec.DecodeError, UnicodeError):
        envelope = _Envelope()
    if response.is_success and not envelope.error:
        return None
    error = envelope.error or _Error(envelope.error_message, envelope.error_code or envelope.code)
    message = redact_urls(": ".join(filter(None, (error.message, error.error_user_msg))))
    for secret in secrets:
        message = message.replace(secret, "[hidden]")
    return ThreadsError(
        message[:500] or f"Threads answered HTTP {response.status_code}.",
        code=error.code,
        subcode=error.error_subcode,
        is_transient=error.is_transient,
        http_status=response.status_code,
        fbtrace_id=error.fbtrace_id and error.fbtrace_id[:100],
        retry_at=_retry_at(response.headers),
    )


def _retry_at(headers: httpx.Headers) -> datetime | None:
    seconds = [0.0]
    with suppress(KeyError, ValueError):
        seconds.append(int(headers["Retry-After"]))
    seconds += [entry.estimated_time_to_regain_access * 60 for entry in _usages(headers)]
    wait = min(max(seconds), _MAX_BACKOFF.total_seconds())
    return clock.now() + timedelta(seconds=wait) if wait else None


def used_percent(headers: httpx.Headers) -> float:
    """How much of the tightest limit on calls is used, by a reply's headers."""
    shares = (max(it.call_count, it.total_cputime, it.total_time) for it in _usages(headers))
    return max(shares, default=0)


def _usages(headers: httpx.Headers) -> Iterator[_Usage]:
    with suppress(KeyError, msgspec.DecodeError):
        usage = headers["X-Business-Use-Case-Usage"]
        for entries in msgspec.json.decode(usage, type=dict[str, list[_Usage]]).values():
            yield from entries
    with suppress(KeyError, msgspec.DecodeError):
        app = msgspec.json.decode(headers["X-App-Usage"], type=_Usage)
        yield _Usage(app.call_count, app.total_cputime, app.total_time)
