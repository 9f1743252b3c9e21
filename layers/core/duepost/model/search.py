"""What a search asks for, and which text of a post it looks at."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from duepost.errors import Invalid
from duepost.model.folding import fold
from duepost.model.post import Post

_TERM = re.compile(r'"([^"]+)"|(\S+)')


@dataclass(frozen=True)
class Search:
    """A post must hold every term, have the label, and be of the series. Words are folded."""

    terms: tuple[str, ...] = ()
    label: str | None = None
    series: str | None = None

    @classmethod
    def of(cls, q: str | None, label: str | None, series: str | None = None) -> "Search":
        """A term is a word, a piece of one, or a phrase in double quotes."""
        for field, given in (("q", q), ("label", label)):
            if given and given.strip() and not fold(given):
                raise Invalid.at(field, "Give more than accents and invisible characters.")
        terms = (phrase.strip() or word or '"' for phrase, word in _TERM.findall(fold(q or "")))
        return cls(tuple(terms), fold(label or "") or None, series)

    def __bool__(self) -> bool:
        return bool(self.terms or self.label or self.series)

    def finds(self, post: Post) -> bool:
        if self.series and not (post.series and post.series.id == self.series):
            return False
        if self.label and self.label not in map(fold, post.labels):
            return False
        text = text_of(post) if self.terms else ""
        return all(term in text for term in self.terms)


def text_of(post: Post) -> str:
    """Folded, with a line for each field, so that no phrase spans two."""
    return "\n".join(map(fold, filter(None, _fields(post))))


def _fields(post: Post) -> Iterator[str | None]:
    for content in post.contents:
        yield from (content.text, content.topic_tag, *(content.poll or ()))
        yield content.text_attachment.text if content.text_attachment else None
        yield from (item.alt_text for item in content.media)
