"""Which URLs a webhook may have. No message repeats one, since it may be a secret."""

import re

import httpx

from duepost import settings
from duepost.model import hosts

_THIS_COMPUTER = ("127.0.0.1", "localhost")


def objection(url: str) -> str | None:
    """Why nothing may be sent there, if anything speaks against it."""
    if not re.fullmatch(r"[!-~]+", url):
        return "Use ASCII only, with no spaces. Percent-encode any other character."
    try:
        parsed = httpx.URL(url)
        host = parsed.host
    except (httpx.InvalidURL, ValueError):
        return "This is not a valid URL."
    if not 0 < (parsed.port if parsed.port is not None else 443) < 2**16:
        return "The port must be from 1 to 65535."
    is_local = settings.get().notices.is_local and host in _THIS_COMPUTER
    if parsed.scheme != "https" and not (is_local and parsed.scheme == "http"):
        return "The URL must begin with https://."
    if not is_local and not _is_public(parsed.raw_host):
        return "The URL must name a host on the public internet."
    return None


def host_of(url: str) -> str:
    try:
        return httpx.URL(url).raw_host.decode()
    except (httpx.InvalidURL, ValueError):
        return "unknown"  # 0.1.0 checked less.


def _is_public(host: bytes) -> bool:
    try:
        return hosts.is_public(host.decode().lower())
    except ValueError:
        return False
