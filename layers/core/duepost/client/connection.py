"""Sends requests to one stack, and retries those that are safe to repeat."""

import random
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, BinaryIO, Protocol, TypeVar
from urllib.parse import quote

import httpx
import msgspec

from duepost.client import errors, replies
from duepost.client.errors import NoAnswer
from duepost.errors import DuepostError, Invalid

T = TypeVar("T")
Item = TypeVar("Item", covariant=True)
# Is told how much is done so far: posts, or bytes.
Progress = Callable[[int], object]

# The longest wait before each retry, in seconds.
_BACKOFF = (0.5, 1, 2, 4, 8)
_MAX_PORT = 65_535


class Paged(Protocol):
    @property
    def cursor(self) -> str | None: ...


class Page(Paged, Protocol[Item]):
    @property
    def items(self) -> Sequence[Item]: ...


PagedT = TypeVar("PagedT", bound=Paged)


class Unsendable(Invalid):
    """No request can be made of this, so the stack was never asked."""


def with_retries(send: Callable[[], T], *, repeatable: bool) -> T:
    """Retries a request that got no answer, but only where a repeat can't act twice.

    Only API Gateway answers 429, before the function runs. A 5xx can be a function that Lambda
    throttled, but also one that acted and then died or timed out, and they look alike.
    """
    for longest in _BACKOFF:
        try:
            return send()
        except NoAnswer as error:
            # A connection that was never made mostly means a wrong address.
            if not (error.status == 429 or (repeatable and error.status != 0)):
                raise
        time.sleep(random.uniform(longest / 2, longest))
    return send()


def path(*segments: str) -> str:
    """Keeps an id or a name from being read as part of the path."""
    return "/v1/" + "/".join(quote(it, safe="").replace(".", "%2E") or "%20" for it in segments)


def broken_by(error: httpx.RequestError) -> str:
    return "it timed out" if isinstance(error, httpx.TimeoutException) else "the connection broke"


class Connection:
    def __init__(self, url: str, key: str, transport: httpx.BaseTransport | None) -> None:
        base, authorization = _checked_url(url), b"Bearer " + _header_value(key, "key")
        self._http = httpx.Client(
            base_url=base,
            headers={b"Authorization": authorization},
            timeout=httpx.Timeout(35, connect=5),
            transport=transport or _direct(base),
        )
        self._transport = transport

    def close(self) -> None:
        self._http.close()

    def post_form(self, url: str, fields: Mapping[str, str], file: BinaryIO) -> httpx.Response:
        """With a client of its own, so that the key goes nowhere but to the API."""
        http = httpx.Client(transport=self._transport or _direct(httpx.URL(url)), timeout=60)
        try:
            return http.post(url, data=fields, files={"file": ("file", file)})
        finally:
            if not self._transport:  # The caller's is still needed.
                http.close()

    def call(
        self,
        shape: type[T],
        method: str,
        path: str,
        body: object = None,
        *,
        query: Mapping[str, object] | None = None,
        idempotency_key: str | None = None,
        repeatable: bool | None = None,
        revision: int | None = None,
    ) -> T:
        """Unless `repeatable` says otherwise, reads and requests with a key are repeated."""
        headers = {} if revision is None else {b"If-Match": f'"{revision}"'.encode()}
        if idempotency_key:
            headers[b"Idempotency-Key"] = _header_value(idempotency_key, "idempotency_key")
        request = self._request(method, path, body, query or {}, headers)
        if repeatable is None:
            repeatable = method == "GET" or bool(idempotency_key)
        return with_retries(lambda: self._send(request, shape), repeatable=repeatable)

    def items(
        self, shape: type[Page[T]], path: str, query: Mapping[str, object] | None = None
    ) -> Iterator[T]:
        """Every item of a list. A page is read when it is needed."""
        query = query or {}
        for page in _pages(lambda cursor: self.call(shape, "GET", path, query={**query, **cursor})):
            yield from page.items

    def pages(self, shape: type[PagedT], path: str, body: Mapping[str, object]) -> Iterator[PagedT]:
        """The replies of a change that goes on with each reply's cursor, and is safe to repeat."""
        return _pages(
            lambda cursor: self.call(shape, "POST", path, {**body, **cursor}, repeatable=True)
        )

    def _request(
        self,
        method: str,
        path: str,
        body: object,
        query: Mapping[str, object],
        headers: dict[bytes, bytes],
    ) -> httpx.Request:
        params = {name: value for name, value in query.items() if value is not None}
        try:
            json, params = msgspec.to_builtins((body, params))
            return self._http.build_request(method, path, json=json, params=params, headers=headers)
        except httpx.InvalidURL:
            raise Unsendable.at("path", "An id, a name or a filter is too long.") from None
        except UnicodeError:
            message = "Some text is not valid UTF-8. Check how it is encoded."
            raise Unsendable.at("body", message) from None
        except TypeError as error:
            raise Unsendable.at("body", f"{error}. Give several values as a list.") from None
        except (ValueError, RecursionError):
            message = "The JSON has a number such as NaN, or is nested too deep."
            raise Unsendable.at("body", message) from None

    def _send(self, request: httpx.Request, shape: type[T]) -> T:
        where = self._http.base_url
        doubt = "" if request.method == "GET" else " It may have acted."
        try:
            response = self._http.send(request)
        except (httpx.ConnectError, httpx.ConnectTimeout) as error:
            raise NoAnswer(f"Can't reach {where}: {error}", 0) from None
        except httpx.RequestError as error:
            raise NoAnswer(f"No answer from {where}: {broken_by(error)}.{doubt}") from None
        status, media_type = response.status_code, response.headers.get("Content-Type", "")
        if response.is_success and media_type.startswith("application/json"):
            try:
                return replies.read(response.content, shape)
            except msgspec.DecodeError as error:
                cause = f"The reply of {where} can't be read ({error}).{doubt}"
                raise DuepostError(f"{cause} If the stack is older, deploy it again.") from None
        if media_type.startswith("application/problem+json"):
            raise errors.from_document(response.json())
        detail = f"{where} answered HTTP {status}.{doubt if status >= 500 else ''}"
        raise errors.from_document({"status": status, "detail": detail})


def _pages(read: Callable[[dict[str, Any]], PagedT]) -> Iterator[PagedT]:
    yield (page := read({}))
    while page.cursor:
        yield (page := read({"cursor": page.cursor}))


def _direct(url: httpx.URL) -> httpx.BaseTransport | None:
    """Plain HTTP means a local stack: it needs no proxy or certificates."""
    return httpx.HTTPTransport(verify=False) if url.scheme == "http" else None


def _checked_url(text: str) -> httpx.URL:
    try:
        url = httpx.URL(text)
    except (httpx.InvalidURL, UnicodeError) as error:
        raise Unsendable.at("url", f"This is not a valid URL: {error}") from None
    if url.scheme not in ("http", "https") or not url.host:
        raise Unsendable.at("url", "It must start with https:// or http:// and a host.")
    if (url.port or 0) > _MAX_PORT:
        raise Unsendable.at("url", f"Its port is over {_MAX_PORT}.")
    return url


def _header_value(text: str, name: str) -> bytes:
    if not text.isprintable() or text != text.strip():
        raise Unsendable.at(name, "It can't hold control characters, or spaces at its ends.")
    return text.encode()
