"""How good each place in a text is for a cut."""

from collections.abc import Iterator
from enum import IntEnum, auto

import regex

from duepost.model import text


class Rank(IntEnum):
    """From the worst place to the best."""

    NEVER = auto()
    IN_GLYPH = auto()
    # Between glyphs that belong together, such as a digit and the next one.
    TIGHT = auto()
    GLYPH = auto()
    # At a space, but one that leaves a number, an abbreviation or a quotation mark on its own.
    STRANDING = auto()
    # Where a word probably starts, in a script without spaces.
    LIKELY_WORD = auto()
    WORD = auto()
    # After a full stop that follows a number, or that no capital follows.
    LIKELY_SENTENCE = auto()
    SENTENCE = auto()
    LINE = auto()
    PARAGRAPH = auto()


# English, German, Spanish, Portuguese and French. Unicode's rules leave these to each language.
_ABBREVIATIONS = (
    "Mr|Mrs|Ms|Mx|Dr|Prof|St|Mt|Ft|Jr|Sr|Rev|Gen|Gov|Sen|Capt|Lt|Sgt|Ave|Rd|Inc|Ltd|Co|Dept|No|"
    "Jan|Feb|Mar|Apr|Jun|Jul|Aug|Sep|Sept|Oct|Okt|Nov|Dec|Dez|Hr|Fr|Nr|Str|Abb|Abs|Bd|Mio|Mrd|"
    "Sra|Srta|Sres|Dra|Dña|Ud|Uds|Lic|Ing|Av|Avda|Sta|Sto|EE|UU|Profa|Mme|Mlle|"
    "[Vv]s|[Vv]ol|[Ff]ig|[Aa]pprox|[Aa]prox|[Tt]el|[Cc]a|cf|pp|bzw|bspw|ggf|evtl|[Ii]nkl|zzgl|"
    "[Vv]gl|sog|[Pp]ág|[Nn]úm|ej"
)
_BEFORE_ORDINALS = "am|im|vom|zum|zur|beim|der|die|das|dem|den|des|bis|ab|seit"
_WORD_START = r"(?<![\p{LC}\p{N}'\u2019.])"
_CLOSING = r"[\p{Pe}\p{Pf}\p{Terminal_Punctuation}…%]"
_SPACE = r"[^\S\u00a0\u2007\u202f]"

# Each pattern ends where the next part would start. One that repeats a class matches only from
# the start of a run, or a long run would take quadratic time.
_TIGHT = regex.compile(
    r"[!-~\p{Latin}](?=[!-~\p{Latin}])|[\p{N}\p{Sc}\p{Ps}\p{Pi}¿¡#@\p{Logical_Order_Exception}\s]"
    rf"|.(?={_CLOSING}|[\p{{LB=NS}}\p{{LB=CJ}}\u0e2f\u0e30\u0e32\u0e45\u0e46])"
)
_LIKELY_WORD = regex.compile(
    r"\p{Hiragana}(?=[\p{Han}\p{Katakana}\p{Latin}])"
    r"|[\p{L}\p{M}](?=[\p{Logical_Order_Exception}「『\uff08])"
)
_WORD = regex.compile(rf"(?<!\s)\s*?{_SPACE}\s*+|[、\uff0c\uff1b\uff1a](?!{_CLOSING}|(?<=\d.)\d)")
# Unicode's sentence rules (UAX 29). Two things differ: an opening bracket goes with the next
# sentence, and emoji after the mark stay with this one.
_END = r"[\p{SB=ATerm}\p{SB=STerm}…]"
_SENTENCE_END = regex.compile(
    rf"(?<!{_END})(?P<mark>{_END}++)"
    r"(?:\p{SB=Close}++(?=\s)|[\p{Pe}\p{Pf}]++|\")?+(?:\p{Zs}»(?=\s))?+"
    rf"(?:\p{{Zs}}?(?:{text.EMOJI}[\p{{GCB=Extend}}\u200d]*+)++)?+(?P<gap>\s*+)"
)
_GOES_ON = regex.compile(rf"\p{{SB=SContinue}}|{_END}|[\p{{Pe}}]|(?<=[」』])(?:と|って)")
_LOWER_CASE = regex.compile(r"\P{L}{0,20}+\p{SB=Lower}")
_UNSPACED = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}「『]")
_BOUND_TO_NEXT = regex.compile(
    # An abbreviation, an initial, or a German ordinal.
    rf"{_WORD_START}(?:{_ABBREVIATIONS}|\p{{LC}}(?:\.\p{{LC}}){{0,5}}|Ph\.D)\.\s++"
    rf"|{_WORD_START}(?i:{_BEFORE_ORDINALS}) \d{{1,3}}\.\s++"
    rf"|{_WORD_START}\d\d?\.\s++(?=Jan|Feb|Mär|Apr|Mai\b|Ju[nl]|Aug|Sep|Okt|Nov|Dez)"
    # A date in Korean, a number before what it counts, a bullet, or a mark that opens.
    r"|(?<!\S)\d{4}\. (?=\d\d?\. \d)|(?<=\d{4}\. )\d\d?\. (?=\d)"
    r"|(?<!\S)(?:\p{Sc}?\d(?:[\d.,:/]{0,20}\d)?|\(?\w\w?\)|[-*•\p{Sc}\p{Ps}\p{Pi}¿¡]{1,3})\s++"
)
_BEFORE_CLOSING = regex.compile(rf"(?<!\s)\s++(?=(?:{_CLOSING}|\p{{Sc}}){{1,5}}(?!\S))")
_LIST_NUMBER = regex.compile(
    r"(?P<opens>(?<=^[ \t]{0,8}|[:\uff1a。!?] ?|\D\. ))?(?<![\p{LC}\d.])"
    r"(?P<number>\d{1,3})(?:\.\s++|[\uff0e、]\s*+)",
    regex.MULTILINE,
)
_TAG = regex.compile(r"[#\uff03]\w++")
_LINE_END = regex.compile(r"(?<!\s)[^\S\n\u2029]*+[\n\u2029]\s*+")


def ranks(words: str) -> list[Rank]:
    """For each offset, the rank of a cut in front of it. A cut is never in front of a space."""
    found = [Rank.GLYPH] * (len(words) + 1)
    for offset, rank in _marks(words):
        found[offset] = rank
    for glyph in text.GLYPH.finditer(words):
        start, end = glyph.span()
        found[start + 1 : end] = [Rank.IN_GLYPH] * (end - start - 1)
    for start, link in text.placed_links(words):
        found[start + 1 : start + len(link)] = [Rank.NEVER] * (len(link) - 1)
    return [Rank.NEVER if it.isspace() else rank for it, rank in zip(words, found, strict=False)]


def _marks(words: str) -> Iterator[tuple[int, Rank]]:
    """A later mark overrules an earlier one."""

    def ends(pattern: regex.Pattern[str], rank: Rank) -> Iterator[tuple[int, Rank]]:
        return ((match.end(), rank) for match in pattern.finditer(words))

    yield from ends(_TIGHT, Rank.TIGHT)
    yield from ends(_LIKELY_WORD, Rank.LIKELY_WORD)
    yield from ends(_WORD, Rank.WORD)
    yield from _sentence_ends(words)
    yield from ends(_BOUND_TO_NEXT, Rank.STRANDING)
    yield from ends(_BEFORE_CLOSING, Rank.STRANDING)
    yield from _list_numbers(words)
    for tag in _TAG.finditer(words):
        yield from ((offset, Rank.TIGHT) for offset in range(tag.start() + 1, tag.end()))
    for gap in _LINE_END.finditer(words):
        is_paragraph = gap[0].count("\n") > 1 or "\u2029" in gap[0]
        yield gap.end(), Rank.PARAGRAPH if is_paragraph else Rank.LINE


def _sentence_ends(words: str) -> Iterator[tuple[int, Rank]]:
    for match in _SENTENCE_END.finditer(words):
        start, end = match.span()
        mark = match["mark"][-1]
        is_stop = mark in ".…\uff0e"
        # As in 3.5, example.com and Yahoo!Japan.
        is_inside = not match["gap"] and (is_stop or mark.isascii())
        if _GOES_ON.match(words, end) or (is_inside and not _UNSPACED.match(words, end)):
            continue
        is_unsure = is_stop and (
            words[start - 1 : start].isdigit() or _LOWER_CASE.match(words, end)
        )
        yield end, Rank.LIKELY_SENTENCE if is_unsure else Rank.SENTENCE


def _list_numbers(words: str) -> Iterator[tuple[int, Rank]]:
    """A number heads an item if it starts a line or a sentence, or is the next of its list."""
    expected = None
    for match in _LIST_NUMBER.finditer(words):
        if match["opens"] is not None or int(match["number"]) == expected:
            expected = int(match["number"]) + 1
            yield match.end(), Rank.STRANDING if match[0][-1].isspace() else Rank.TIGHT
            if match["opens"] is None:
                yield match.start(), Rank.SENTENCE
