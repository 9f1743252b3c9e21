"""An edit of a text, word by word."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import Literal

_WORD = re.compile(r"\s+|\w+|.")


def between(before: str, after: str) -> Iterator[tuple[Literal["same", "gone", "new"], str]]:
    old, new = _WORD.findall(before), _WORD.findall(after)
    matcher = SequenceMatcher(str.isspace, old, new, autojunk=False)
    for step, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        if was := "".join(old[old_start:old_end]):
            yield "same" if step == "equal" else "gone", was
        if step != "equal" and new_start < new_end:
            yield "new", "".join(new[new_start:new_end])
