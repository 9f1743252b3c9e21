"""Pairs rows with the waiting posts that they would repeat, in time that grows with their sum."""

import re
from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterable
from heapq import nsmallest
from typing import NamedTuple

from msgspec.structs import replace
from rapidfuzz import fuzz

from duepost.schemas.imports import Sketch

# How alike two texts must be, of 100. The less else they share, the more.
_AT_SAME_TIME, _WITHOUT_TIME, _AT_OTHER_TIME = 60, 80, 85
# A row is compared only with a few posts for each of its rarest words.
_WORDS_TRIED, _POSTS_A_WORD = 4, 8
# Scripts that are written without spaces are cut into pairs of characters.
_WORD = re.compile(r"[^\W\u0e00-\u0eff\u2e80-\ud7ff]+|\w\w?")


class _Rule(NamedTuple):
    """Only a row and a post with the same `scope` are compared."""

    scope: Callable[[Sketch], Hashable]
    least: int = 100
    is_for: Callable[[Sketch], bool] = lambda row: True


# From the surest to the least sure.
_RULES = (
    _Rule(lambda it: (it.text, it.media, it.at)),
    _Rule(lambda it: (it.text, it.media)),
    _Rule(lambda it: it.at, _AT_SAME_TIME, lambda row: row.at is not None),
    _Rule(lambda it: None, _WITHOUT_TIME, lambda row: row.at is None and bool(row.text)),
    # "Tip 12" at a new time follows "Tip 11"; it doesn't correct it.
    _Rule(lambda it: (it.media, *re.findall(r"\d+", it.text)), _AT_OTHER_TIME),
)


def pair(rows: Iterable[Sketch], posts: Iterable[Sketch]) -> dict[int, str]:
    """The id of the post for each row that has one, by row number. No post is given twice."""
    by_row, by_id = {row.id: row for row in rows}, {post.id: post for post in posts}
    pairs = _pair_all(by_row.values(), by_id.values())
    taken = set(pairs.values())
    rows_left = [row for row in by_row.values() if row.id not in pairs]
    posts_left = [post for post in by_id.values() if post.id not in taken]
    # One text may have been cut in other places, by hand or by an earlier release.
    if any(it.rest for it in rows_left + posts_left):
        uncut = _pair_all(map(_uncut, rows_left), map(_uncut, posts_left))
        pairs |= {row: id for row, id in uncut.items() if _begin_alike(by_row[row], by_id[id])}
    return {int(row): post_id for row, post_id in pairs.items()}


def _uncut(sketch: Sketch) -> Sketch:
    return replace(sketch, text=f"{sketch.text} {sketch.rest}".strip())


def _begin_alike(one: Sketch, other: Sketch) -> bool:
    """Otherwise a long reply that many posts share would make them all alike."""
    shorter, longer = sorted((one.text, other.text), key=len)
    return bool(shorter) and fuzz.ratio(shorter, longer[: len(shorter)]) >= _AT_OTHER_TIME


def _pair_all(rows: Iterable[Sketch], posts: Iterable[Sketch]) -> dict[str, str]:
    pairs: dict[str, str] = {}
    # In order of time, so that a text which recurs keeps its order when all its rows have moved.
    rows_left, posts_left = sorted(rows, key=_time), sorted(posts, key=_time)
    for rule in _RULES:
        if posts_left and (its_rows := list(filter(rule.is_for, rows_left))):
            pairs |= _pair_by(rule, its_rows, posts_left)
            taken = set(pairs.values())
            rows_left = [row for row in rows_left if row.id not in pairs]
            posts_left = [post for post in posts_left if post.id not in taken]
    return pairs


def _pair_by(rule: _Rule, rows: list[Sketch], posts: list[Sketch]) -> dict[str, str]:
    scopes = [rule.scope(row) for row in rows]
    same: dict[Hashable, dict[str, deque[Sketch]]] = {scope: {} for scope in scopes}
    for post in posts:
        if (by_text := same.get(rule.scope(post))) is not None:
            by_text.setdefault(post.text, deque()).append(post)
    indexes = {scope: _texts_by_word(by_text) for scope, by_text in same.items()}
    scored = [
        (-score, number, text)
        for number, (row, scope) in enumerate(zip(rows, scopes, strict=True))
        for text in (_likely_texts(row, indexes[scope]) if indexes[scope] else same[scope])
        if (score := _likeness(row.text, text)) >= rule.least
    ]
    pairs: dict[str, str] = {}
    for _, number, text in sorted(scored):
        if rows[number].id not in pairs and (free := same[scopes[number]][text]):
            pairs[rows[number].id] = free.popleft().id
    return pairs


def _texts_by_word(posts_by_text: dict[str, deque[Sketch]]) -> dict[str, list[str]]:
    """Empty if there are so few that a row can be compared with each."""
    index = defaultdict(list)
    if len(posts_by_text) > _POSTS_A_WORD:
        for text, posts in posts_by_text.items():
            for word in _words(posts[0]):
                index[word].append(text)
    return index


def _likely_texts(row: Sketch, index: dict[str, list[str]]) -> set[str]:
    known = ((len(index[word]), word) for word in _words(row) if word in index)
    rarest = nsmallest(_WORDS_TRIED, known)
    return {text for _, word in rarest for text in index[word][:_POSTS_A_WORD]}


def _likeness(one: str, other: str) -> float:
    score = fuzz.ratio(one, other)
    # Words added at the end are a small change, however short the text was.
    is_extended = one and other and (one.startswith(other) or other.startswith(one))
    return max(score, _AT_SAME_TIME) if is_extended else score


def _words(sketch: Sketch) -> set[str]:
    # Every text has the empty word, so that a short one finds posts with no word in common.
    return {"", sketch.text[:4], sketch.text[-4:], *_WORD.findall(sketch.text)}


def _time(sketch: Sketch) -> float:
    return sketch.at.timestamp() if sketch.at else 0
