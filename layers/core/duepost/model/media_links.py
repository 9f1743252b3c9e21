"""Turns the link that a person has into the address that Threads fetches, without fetching it."""

import re
from collections.abc import Iterator
from contextlib import suppress
from urllib.parse import quote, unquote, urlsplit

import idna
from msgspec.structs import replace

from duepost.model import hosts, share_links
from duepost.model.content import MAX_URL, UPLOAD_SCHEME, Media, url_problem

_TYPE_BY_ENDING = {"jpg": "image", "jpeg": "image", "png": "image", "mp4": "video", "mov": "video"}
_FIX_BY_ENDING = {
    **dict.fromkeys(
        ("heic", "heif", "webp", "avif", "tif", "tiff"),
        "Upload the file instead, and duepost converts it.",
    ),
    **dict.fromkeys(("svg", "bmp", "webm", "avi", "mkv"), "Convert it."),
    "gif": "Convert it to MP4, or give a link to GIPHY as the post's GIF, which is gif_id.",
}
_UPLOAD = re.compile(re.escape(UPLOAD_SCHEME) + r"[A-Za-z0-9][\w./-]*", re.ASCII)
_URL = re.compile(
    r"(?P<scheme>https?://)(?P<user>[^/?#]*@)?(?P<host>[^/?#:]*)(?P<port>[^/?#]*)"
    r"(?P<path>[^?#]*)(?P<rest>.*)",
    re.IGNORECASE | re.DOTALL,
)
# Only what no request can carry. Any other change could break a signature.
_UNSENDABLE = re.compile(r'[ "<>\x80-\ud7ff\ue000-\U0010ffff]+')
_LONE_PERCENT = re.compile(r"%(?![0-9A-Fa-f]{2})")
_SECOND_URL = re.compile(r"\shttps?://", re.IGNORECASE)


def tidy(item: Media) -> Media:
    """Doing it again changes nothing. What it can't fix is left for `problems`."""
    url, told = item.url.strip(), None
    if (parts := _URL.fullmatch(url)) and not _SECOND_URL.search(url):
        url, told = share_links.file_behind(_encoded(parts), item.type)
    # Most files are images, and a warning says that this one was taken for one.
    guess = "image" if share_links.is_on_drive(url) else None
    told = told or _TYPE_BY_ENDING.get(_ending(url), guess)
    return replace(item, url=url, type=item.type or told)


def problems(item: Media) -> Iterator[tuple[str, str]]:
    """Each with its field. `item` is tidy."""
    if not _UPLOAD.fullmatch(item.url) and (problem := _address_problem(item.url)):
        yield "url", problem
    elif item.type is None and (ending := _ending(item.url)) in _FIX_BY_ENDING:
        takes = f"Threads takes JPEG, PNG, MP4 and MOV, not {ending.upper()}."
        yield "url", f"{takes} {_FIX_BY_ENDING[ending]}"
    elif item.type is None:
        yield "type", "The URL's ending doesn't tell the type. Say image or video."


def _encoded(parts: re.Match[str]) -> str:
    def sendable(piece: str) -> str:
        return _UNSENDABLE.sub(lambda run: quote(run[0]), piece)

    path = _LONE_PERCENT.sub("%25", parts["path"])
    origin = parts["scheme"] + sendable(parts["user"] or "") + _in_ascii(parts["host"])
    return origin + parts["port"] + sendable(path + parts["rest"])


def _in_ascii(host: str) -> str:
    if not host.isascii() or "%" in host:
        # Python's own codec follows the old standard, which makes straße.de another host.
        with suppress(UnicodeError):
            return idna.encode(unquote(host), uts46=True).decode()
    return host


def _ending(url: str) -> str:
    return re.split(r"[?#]", url, maxsplit=1)[0].rpartition(".")[2].lower()


def _address_problem(url: str) -> str | None:
    if _SECOND_URL.search(url):
        return "This holds several URLs. Give each as a media item of its own."
    if problem := url_problem(url):
        return problem
    if len(url) > MAX_URL:
        return f"Once encoded, the URL has {len(url):,} characters; the limit is {MAX_URL:,}."
    parts = urlsplit(url)
    try:
        # Programs disagree on which host a backslash leaves.
        if parts.port == 0 or "\\" in parts.netloc or not url.isascii():
            raise ValueError(url)
        is_public = hosts.is_public(parts.hostname or "")
    except ValueError:
        return "This is not a valid URL."
    if not is_public:
        return (
            f"Threads fetches media over the internet, so it can't reach {parts.hostname}. "
            "Upload the file instead."
        )
    return share_links.page_problem(url)
