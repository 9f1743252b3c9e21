"""Turns untrusted data into typed values, or into an error that names the field."""

import re
from typing import Any, TypeVar

import msgspec

from duepost.errors import Invalid

T = TypeVar("T")

_PLACED = re.compile(r"(?P<message>.*?)(?: - at `\$\.?(?P<path>[^`]*)`)?", re.DOTALL)
_NAMED = re.compile(r"Object (?P<problem>contains unknown|missing required) field `(?P<name>.*)`")
# The console shows these to people who don't program.
_PLAINER = {
    r"Expected `datetime` with a timezone component": (
        "The time needs a zone, as in 2027-03-14T09:00:00-04:00 or 2027-03-14T13:00:00Z"
    ),
    r"Invalid RFC3339 encoded datetime": "Write the time as in 2027-03-14T09:00:00-04:00",
    r"Expected `str` of length >= 1$": "This can't be empty",
    r"Expected `str` of length <= (\d+)": r"Use at most \1 characters",
    r"Expected `array` of length <= (\d+)": r"Give at most \1",
    r"Expected `array` of length >= (\d+)": r"Give at least \1",
    r"Expected `str` matching regex '\^\[0-9\].*": "An id is made of digits only",
    r"Expected `str` matching regex '\^\[A-Z\]\{2.*": "Use two capital letters, as in US",
    r"Expected `str` matching regex.*": "This holds a character that it can't have",
}


def decode(data: Any, shape: type[T], *, strict: bool = True) -> T:
    """With `strict` off, text is accepted for numbers and booleans, as a query string needs.

    A shape that has shorthands expands them in its `spelled_out`.
    """
    if spelled_out := getattr(shape, "spelled_out", None):
        data = spelled_out(data)
    try:
        return msgspec.convert(data, shape, strict=strict, from_attributes=True)
    except msgspec.ValidationError as error:
        raise _explained(str(error)) from None
    except UnicodeError:
        raise Invalid.at("body", "Some text is not valid Unicode.") from None


def _explained(complaint: str) -> Invalid:
    placed = _PLACED.fullmatch(complaint)
    assert placed
    message, path = placed["message"], placed["path"] or ""
    if named := _NAMED.fullmatch(message):
        field = f"{path}.{named['name'][:100]}".lstrip(".")
        unknown = named["problem"] == "contains unknown"
        return Invalid.at(field, "There is no such field." if unknown else "This is required.")
    for pattern, plainer in _PLAINER.items():
        message = re.sub(f"^{pattern}", plainer, message)
    return Invalid.at(path or "body", f"{message[:300]}.")
