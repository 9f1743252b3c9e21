"""A post's row in the `by_words` index, and the filter that picks the rows of a search.

Every post has a row, but not every row has `words`: the backfill may not have come to it, or the
words may be too many. Such a row passes the filter, and the post itself decides.
"""

import operator
import re
from functools import reduce

from pynamodb.expressions.condition import Condition

from duepost import ids
from duepost.model import search
from duepost.model.folding import fold
from duepost.model.post import Post, State
from duepost.model.search import Search
from duepost.store.repository import Attributes
from duepost.store.table import Item

# What the largest post has room for in its item, beside its labels.
MAX_WORDS_BYTES = 8_000
# An expression's length is limited. The post itself is checked for every term.
_MAX_FILTERED_WORDS = 10
# A row doesn't tell the other states apart, so that publishing a post costs no write here.
SIDE_STAGES: tuple[State, ...] = ("draft", "failed", "cancelled")
_PUNCTUATION_AT_END = re.compile(r"(?<![.,:;!?])[.,:;!?]++(?!\S)")


def attributes(post: Post) -> Attributes:
    tokens = [_token(fold(label)) for label in post.labels]
    if post.series:
        tokens.append(_series_token(post.series.id))
    return {
        "words": _packed(_words(search.text_of(post))),
        "labels": " ".join(tokens) or None,
        "side_stage": post.state if post.state in SIDE_STAGES else None,
    }


def row_filter(wanted: Search, account: str | None, state: State | None) -> Condition | None:
    """It passes every post that matches, and few others."""
    conditions: list[Condition] = []
    if words := _words(" ".join(wanted.terms))[:_MAX_FILTERED_WORDS]:
        has_all = reduce(operator.and_, map(Item.words.contains, words))
        conditions.append(Item.words.does_not_exist() | has_all)
    if wanted.label:
        conditions.append(Item.labels.contains(_token(wanted.label)))
    if wanted.series:
        conditions.append(Item.labels.contains(_series_token(wanted.series)))
    if account:
        conditions.append(Item.account == account)
    if state in SIDE_STAGES:
        conditions.append(Item.words.does_not_exist() | (Item.side_stage == state))
    elif state:
        conditions.append(Item.side_stage.does_not_exist())
    return reduce(operator.and_, conditions) if conditions else None


def _words(text: str) -> list[str]:
    """Each once, the longest first."""
    words = dict.fromkeys(_PUNCTUATION_AT_END.sub("", text).split())
    return sorted(words, key=len, reverse=True)


def _packed(words: list[str]) -> str | None:
    """Each byte counts in every write and every search, so a word inside another is left out."""
    packed = ""
    for word in words:
        if word not in packed:
            packed += f" {word}"
            if len(packed.encode()) > MAX_WORDS_BYTES:
                return None
    return packed[1:] or " "


def _series_token(series_id: str) -> str:
    """It is filed among the labels, none of which holds a line break."""
    return _token(f"series\n{series_id}")


def _token(folded_label: str) -> str:
    """Of one length, so that it is short, and never found inside another."""
    return ids.derived(folded_label)[:8]
