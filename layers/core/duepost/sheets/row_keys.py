"""The idempotency key of an imported row.

A key that changed would import its row again, and a row for the next slot would be posted twice.
So the key is made from the row as it is written, by rules that are fixed here and that share no
code with validation. They are those by which 0.1.0 tidied and split a post. They shape only the
key, never a post, and must not be improved.
"""

import hashlib
import re
from datetime import UTC
from typing import TypeVar

import msgspec
import regex
from msgspec.structs import replace

from duepost.model.requests import ContentInput, NewPost

_TYPES = {"jpg": "image", "jpeg": "image", "png": "image", "mp4": "video", "mov": "video"}
_MAX_BYTES, _MAX_LINKS = 500, 5
_LINK = regex.compile(r"(?:https?://|\bwww\.)[^\s<>\"]+", regex.IGNORECASE)
_SENTENCE_END = r"(?<![.!?…])[.!?…]++[\"')\]\u201d\u2019]*+\s+|[。\uff01\uff1f]+\s*|\n+|\Z"
_PIECES = (
    regex.compile(rf".+?(?:{_SENTENCE_END})", regex.S),
    regex.compile(r"\s*\S+\s*"),
    regex.compile(r"\p{Regional_Indicator}{2}|\X"),
    regex.compile(r".", regex.S),
)

ContentT = TypeVar("ContentT", bound=ContentInput)


def key_of(written: NewPost) -> str:
    """Sorted and without defaults, so that keys survive new options.

    Whether it is a draft, how it retries and its labels don't make it a different post.
    """
    post = replace(
        _tidy(written),
        replies=tuple(map(_tidy, written.replies)),
        scheduled_at=written.scheduled_at and written.scheduled_at.astimezone(UTC),
        draft=False,
        on_break=None,
        labels=(),
    )
    content = msgspec.json.encode(_split(post) if post.split else post, order="sorted")
    return f"import-{hashlib.sha256(content).hexdigest()[:40]}"


def _tidy(content: ContentT) -> ContentT:
    media = tuple(replace(item, type=item.type or _type(item.url)) for item in content.media)
    return replace(content, text=re.sub(r"\r\n?", "\n", content.text), media=media)


def _type(url: str) -> str | None:
    return _TYPES.get(re.split(r"[?#]", url, maxsplit=1)[0].rpartition(".")[2].lower())


def _split(post: NewPost) -> NewPost:
    parts = [""]
    for piece in _pieces(post.text, 0):
        if len(parts[-1]) > 2 * _MAX_BYTES or not _fits(parts[-1] + piece):
            parts.append("")
        parts[-1] += piece
    first, *rest = [part.strip() for part in parts if part.strip()] or [""]
    audience = ContentInput(
        countries=post.countries,
        reply_control=post.reply_control,
        reply_approvals=post.reply_approvals,
    )
    replies = (*(replace(audience, text=part) for part in rest), *post.replies)
    return replace(post, text=first, replies=replies, split=False)


def _pieces(text: str, level: int) -> list[str]:
    if level == len(_PIECES) or _fits(text):
        return [text]
    return [bit for piece in _PIECES[level].findall(text) for bit in _pieces(piece, level + 1)]


def _fits(text: str) -> bool:
    links = {link.rstrip(".,;:!?)") for link in _LINK.findall(text)}
    return len(text.strip().encode()) <= _MAX_BYTES and len(links) <= _MAX_LINKS
