"""Whether Threads could reach a host, judged by its name alone. Nothing is looked up."""

import ipaddress
import re
import socket

_LOCAL_ENDINGS = (
    *(".localhost", ".local", ".localdomain", ".internal", ".intranet"),
    *(".lan", ".home", ".home.arpa", ".corp", ".onion"),
)
_NAME = re.compile(r"[\w-]{1,63}(?:\.[\w-]{1,63})*", re.ASCII)
# As in a browser, a name that ends in a number is an IPv4 address.
_NUMBER = re.compile(r"[0-9]+|0x[0-9a-f]*")


def is_public(host: str) -> bool:
    """`host` is in lower-case ASCII. Raises ValueError if it is no host."""
    host = host.removesuffix(".")
    if ":" in host:
        return _is_public_address(ipaddress.IPv6Address(host))
    if not _NAME.fullmatch(host):
        raise ValueError(host)
    if not _NUMBER.fullmatch(host.rpartition(".")[2]):
        return "." in host and not host.endswith(_LOCAL_ENDINGS)
    try:
        # It reads every spelling, such as 127.1, 0x7f000001 and 0177.0.0.1.
        return _is_public_address(ipaddress.IPv4Address(socket.inet_aton(host)))
    except OSError:
        raise ValueError(host) from None


def _is_public_address(address: ipaddress.IPv4Address | ipaddress.IPv6Address) -> bool:
    if isinstance(address, ipaddress.IPv6Address):
        if inner := address.ipv4_mapped or address.sixtofour:
            return _is_public_address(inner)
        if address.is_site_local:
            return False
    return address.is_global and not (address.is_multicast or address.is_reserved)
