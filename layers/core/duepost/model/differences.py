"""What an edit changed in a draft, in words, and how much of that is kept."""

from collections.abc import Iterator
from itertools import zip_longest

import msgspec
from msgspec.structs import replace

from duepost.model.content import OPTIONS, Content, Media, TextAttachment
from duepost.model.post import Post
from duepost.model.review import Difference, Edit, Review

MAX_EDITS = 20
# A draft has no containers and no failure, and these take less of its item than those would.
MAX_BYTES = 24_000
_MAX_WORDS = 600
# Shown ahead of the first difference in a value that is too long to keep whole.
_CONTEXT = 60


def between(old: Post, new: Post) -> tuple[Difference, ...]:
    found, size = [], 0
    for each in _all(old, new):
        size += _size(each)
        found.append(each if size <= MAX_BYTES / 2 else replace(each, before=None, after=None))
    return tuple(found)


def kept(review: Review, edit: Edit) -> Review:
    """The oldest edits make room, and are counted."""
    edits = [*review.edits, edit]
    while len(edits) > MAX_EDITS or (len(edits) > 1 and _size(edits) > MAX_BYTES):
        del edits[0]
    dropped = review.edits_dropped + len(review.edits) + 1 - len(edits)
    return replace(review, edits=tuple(edits), edits_dropped=dropped)


def _all(old: Post, new: Post) -> Iterator[Difference]:
    was, now = _of_whole(old), _of_whole(new)
    for field in was:
        if was[field] != now[field]:
            yield _difference(field, None, was[field], now[field])
    for number, (before, after) in enumerate(zip_longest(old.contents, new.contents), 1):
        if before is None or after is None:
            yield _difference("part", number, _in_words(before), _in_words(after))
            continue
        for field in ("text", "media", *OPTIONS):
            if (first := getattr(before, field)) != (second := getattr(after, field)):
                yield _difference(field, number, _in_words(first), _in_words(second))


def _of_whole(post: Post) -> dict[str, str]:
    return {
        "scheduled_at": "" if post.untimed else post.scheduled_at.isoformat(),
        "labels": ", ".join(post.labels),
        "on_break": post.on_break,
    }


def _in_words(value: object) -> str:
    match value:
        case None | False:
            return ""
        case True:
            return "yes"
        case str():
            return value
        case tuple():
            return "\n".join(map(_in_words, value))
        case Content():
            return _in_words((value.text, *value.media)).strip()
        case Media():
            return f"{value.url} ({value.alt_text})" if value.alt_text else value.url
        case TextAttachment():
            return _in_words((value.text, value.link, *value.styles)).strip()
    return msgspec.json.encode(value).decode()


def _difference(field: str, part: int | None, before: str, after: str) -> Difference:
    start = 0
    if max(len(before), len(after)) > _MAX_WORDS:
        pairs = enumerate(zip_longest(before, after))
        start = max(next((at for at, (old, new) in pairs if old != new), 0) - _CONTEXT, 0)
    return Difference(field=field, part=part, before=_cut(before, start), after=_cut(after, start))


def _cut(words: str, start: int) -> str:
    end = start + _MAX_WORDS
    return f"{'…' if start else ''}{words[start:end]}{'…' if words[end:] else ''}"


def _size(value: object) -> int:
    return len(msgspec.json.encode(value))
