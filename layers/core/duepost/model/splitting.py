"""Splits long texts into the parts of a bundle."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate

from msgspec.structs import replace

from duepost.errors import Invalid
from duepost.model import cuts, text
from duepost.model.cuts import Rank
from duepost.model.requests import MAX_PARTS, ContentInput

# The parts are one text, so a limit on who sees or answers it must cover them all.
SHARED_OPTIONS = ("countries", "reply_control", "reply_approvals")

# A phone's keyboard turns the first two of three hyphens into a dash.
_CUT_BY_HAND = re.compile(r"^[^\S\n]*(?:--|\u2014)-+[^\S\n]*$", re.MULTILINE)
# A shorter part is made only to keep whole what follows it.
_SHORT = text.MAX_LENGTH // 5
_MAX_CHARACTERS = 2 * MAX_PARTS * text.MAX_LENGTH


def split(contents: Sequence[ContentInput], room: int = MAX_PARTS) -> list[ContentInput]:
    """At most `room` parts. Media and options stay with the first part of each text."""
    if sum(len(content.text) for content in contents) <= _MAX_CHARACTERS:
        # Whole paragraphs leave parts half empty, which a text near the limit can't afford.
        for best in (Rank.PARAGRAPH, Rank.LIKELY_SENTENCE):
            parts = [part for content in contents for part in _parts(content, best)]
            if len(parts) <= room:
                return parts
    raise Invalid.at("text", f"This text needs more than the {MAX_PARTS} parts of a bundle.")


def _parts(content: ContentInput, best: Rank) -> Iterator[ContentInput]:
    if any(span.offset + span.length > len(content.text) for span in content.spoilers):
        yield content  # Validation says what is wrong.
        return
    shared = ContentInput(**{name: getattr(content, name) for name in SHARED_OPTIONS})
    for index, (start, end) in enumerate(_stretches(content, best) or [(0, 0)]):
        spoilers = tuple(
            replace(span, offset=first - start, length=last - first)
            for span in content.spoilers
            if (first := max(span.offset, start)) < (last := min(span.offset + span.length, end))
        )
        yield replace(shared if index else content, text=content.text[start:end], spoilers=spoilers)


def _stretches(content: ContentInput, best: Rank) -> list[tuple[int, int]]:
    """Where each part starts and ends in the text."""
    words, found = content.text, list[tuple[int, int]]()
    ruler = _Ruler(words, best)
    by_hand = [offset for line in _CUT_BY_HAND.finditer(words) for offset in line.span()]
    for start, end in zip([0, *by_hand[1::2]], [*by_hand[::2], len(words)], strict=True):
        start = end - len(words[start:end].lstrip())
        while start < end:
            cut = ruler.cut(start, end, set() if found else content.attached_links)
            if not text.is_blank(part := words[start:cut].rstrip()):
                found.append((start, start + len(part)))
            start = cut
    return found


class _Ruler:
    """Measures a text once, so that finding a cut takes no longer in a long text."""

    def __init__(self, words: str, best: Rank) -> None:
        self._words = words
        self._lengths = [0, *accumulate(text.costs(words))]
        self._links = text.placed_links(words)
        ranks = cuts.ranks(words)
        # For each rank from the best down, the offsets that are at least as good.
        self._places = [
            [offset for offset, rank in enumerate(ranks) if rank >= least]
            for least in range(best, Rank.NEVER, -1)
        ]

    def cut(self, start: int, end: int, other_links: set[str]) -> int:
        """Where the part that begins at `start` gives way to the next."""
        if (reach := self._reach(start, other_links)) >= end:
            return end
        for places in self._places:
            index = bisect_right(places, reach)
            cut = places[index - 1] if index else start
            following = min(places[index], end) if index < len(places) else end
            is_long = self._lengths[cut] - self._lengths[start] >= _SHORT
            if cut > start and (is_long or following <= self._reach(cut, set())):
                return cut
        # Only a link can be too long for any cut. It stays whole, for validation to refuse.
        return cut if cut > start else following

    def _reach(self, start: int, other_links: set[str]) -> int:
        """The furthest cut that leaves a part which fits."""
        reach = bisect_right(self._lengths, self._lengths[start] + text.MAX_LENGTH) - 1
        seen = set(other_links)
        within = slice(bisect_left(self._links, (start,)), bisect_left(self._links, (reach,)))
        for offset, link in self._links[within]:
            seen.add(link)
            if len(seen) > text.MAX_LINKS:
                return offset
        while self._words[reach : reach + 1].isspace():
            reach += 1
        return reach
