"""Splits one part of the composer's form into ordinary parts, which can then be adjusted."""

import msgspec

from duepost import ids
from duepost.decoding import decode
from duepost.errors import Invalid
from duepost.model import splitting
from duepost.model.requests import MAX_PARTS, ContentInput
from duepost.web.console.fields import OPTION_FIELDS, Form, read_all, rows, text_of

_CARRIED = tuple(it for it in OPTION_FIELDS if it.name in ("spoilers", *splitting.SHARED_OPTIONS))
# Their links count towards the first part's limit.
_LINKED = tuple(it for it in OPTION_FIELDS if it.name in ("link_attachment", "text_attachment"))


def split(typed: Form, part: str) -> Form:
    """`part` is the prefix of the part's inputs. Its media and other options stay with it."""
    parts = rows(typed, "part")
    if part not in parts:
        raise Invalid.at("text", "The form has no such part.")
    fields = {"text": text_of(typed, f"{part}.text"), **read_all(_CARRIED + _LINKED, typed, part)}
    pieces = splitting.split([decode(fields, ContentInput)], MAX_PARTS - len(parts) + 1)
    if len(pieces) == 1:
        raise Invalid.at(
            "text", "There is nothing to split. Put a line of --- where you want a cut."
        )
    form, added = typed.copy(), [f"part.{ids.new()}" for _ in pieces[1:]]
    form.poplist(f"{part}.spoilers")
    for row, piece in zip([part, *added], msgspec.to_builtins(pieces), strict=True):
        form[f"{row}.text"] = piece["text"]
        for field in _CARRIED:
            field.fill(form, row, piece)
    after = parts.index(part) + 1
    parts[after:after] = added
    form.setlist("part", [row.removeprefix("part.") for row in parts])
    return form
