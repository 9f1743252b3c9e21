"""Reading a text the way Threads does: its length and its links."""

import re
from collections.abc import Iterator

import regex

MAX_LENGTH = 500
MAX_LINKS = 5

# Flags are matched apart, because \X takes quadratic time over a long row of them.
GLYPH = regex.compile(r"\p{Regional_Indicator}{2}|\X")
EMOJI = r"[\p{Extended_Pictographic}\p{Regional_Indicator}\p{EMod}\u20e3]"
_EMOJI = regex.compile(EMOJI)
_NOT_ASCII = re.compile(r"[^\x00-\x7f]+")
# U+2800, the Braille cell without dots, is what people paste for a blank.
_VISIBLE = regex.compile(r"[^\s\p{Default_Ignorable_Code_Point}\u2800]")

# A link may hold another, as in ?to=https://…, but not straight after a comma or the like.
_ASCII_IN_LINK = r"(?:(?![,;|]https?://)[!#-;=?-~])"
# Letters of any script, and the few marks that titles put into paths. Others end the link.
_OTHER_IN_LINK = (
    r"(?:[^\P{L}\x00-\x7f]|[^\P{N}\x00-\x7f]|\p{M}|[\u00b7\u2013\u2019\u200c\u30fb](?=\w))"
    r"(?!https?://)"
)
# Where words have no spaces, nothing shows where a link ends, so its other letters are limited.
_LINK = regex.compile(
    rf"(?:https?://|(?<![a-z0-9_])www\.)(?=[\w\[])"
    rf"{_ASCII_IN_LINK}*+(?:{_OTHER_IN_LINK}{_ASCII_IN_LINK}*+){{0,100}}+",
    regex.IGNORECASE,
)


def length(text: str) -> int:
    """Threads' documented count: an emoji costs its UTF-8 bytes, any other character 1."""
    # ASCII costs 1 either way, even as the digit of a keycap, so only the rest is scanned.
    return len(text) + sum(
        len(glyph.encode()) - len(glyph)
        for run in _NOT_ASCII.findall(text)
        if _EMOJI.search(run)
        for glyph in GLYPH.findall(run)
        if _EMOJI.search(glyph)
    )


def costs(text: str) -> Iterator[int]:
    """What each character adds to the length."""
    for glyph in GLYPH.findall(text):
        is_emoji = not glyph.isascii() and _EMOJI.search(glyph)
        yield from (len(character.encode()) if is_emoji else 1 for character in glyph)


def is_blank(text: str) -> bool:
    return not _VISIBLE.search(text)


def links(text: str) -> set[str]:
    return {link for _, link in placed_links(text)}


def placed_links(text: str) -> list[tuple[int, str]]:
    """Each link with its offset, and without the punctuation of the sentence around it."""
    return [(found.start(), _trimmed(found[0])) for found in _LINK.finditer(text)]


def _trimmed(link: str) -> str:
    bare = link.rstrip(".,;:!?)]'")
    closes_its_own = bare.count("(") > bare.count(")") and link.startswith(")", len(bare))
    return f"{bare})" if closes_its_own else bare
