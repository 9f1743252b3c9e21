"""The names by which a media cell means a file beside the spreadsheet."""

import re
import unicodedata
from collections.abc import Iterable

# One letter before a colon is a Windows drive.
_URL = re.compile(r"\s*(?:(?!file:)[a-z][a-z0-9+-]+:|www\.|$)", re.IGNORECASE)
_ABSOLUTE = re.compile(r"[/\\]|~[/\\]|[a-z]:|file:", re.IGNORECASE)
OUTSIDE = "A spreadsheet can name only files in its own folder, or in a folder within that."


def is_name(source: str) -> bool:
    return not _URL.match(source)


def problem(name: str) -> str | None:
    if _ABSOLUTE.match(name.strip()):
        return f"{name} is a full path. {OUTSIDE}"
    if ".." in steps(name):
        return f"{name} goes up a folder. {OUTSIDE}"
    return None if steps(name) else f"{name} names no file."


def steps(name: str) -> list[str]:
    """Its folders, and then the file."""
    return [step for step in re.split(r"[/\\]", name.strip()) if step not in ("", ".")]


def spelling(name: str) -> str:
    """The same however a system or a person writes the name.

    Rows' keys are made from this, so it must never change.
    """
    decomposed = unicodedata.normalize("NFD", "/".join(steps(name)))
    return unicodedata.normalize("NFC", decomposed.casefold())


def closest(name: str, alike: Iterable[str]) -> list[str]:
    """Of the names with its spelling, the one that is written just so, or else all."""
    found = sorted(alike)
    return [each for each in found if steps(each) == steps(name)] or found


def unclear(name: str, found: Iterable[str]) -> str:
    return f"{name} could be {' or '.join(found)}. Rename one of them."
