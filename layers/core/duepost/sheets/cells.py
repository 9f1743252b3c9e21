"""How a request's fields are written in cells: plainly where that is exact, else as JSON."""

import json
import re
from typing import Any

import msgspec
from msgspec import inspect

from duepost.model.requests import NewPost
from duepost.model.shapes import bare

_FLAGS = dict.fromkeys(("true", "yes", "y", "1", "x", "wahr", "vrai", "verdadero"), True) | (
    dict.fromkeys(("false", "no", "n", "0", "", "falsch", "faux", "falso"), False)
)
_JSON = re.compile(r'\[\s*[{"\]]|\{\s*"')
# A URL may hold a comma, so one splits only where another URL starts or a space follows.
_BETWEEN_URLS = re.compile(r"[,;|\s]\s*(?=https?://|upload:)|(?<=[,;|])\s+|\n", re.I)
_ENDING = (
    r"\.(?:jpe?g|jfif|png|hei[cf]|hif|webp|avif|tiff?|mp4|m4v|mov"
    r"|gif|bmp|svg|pdf|webm|avi|mkv)"  # These are refused, but still end a name.
)
_SCHEME = r"(?:https?://|upload:)"
_LAST = rf"(?=[,;|\s]{_SCHEME}|\n|\Z)"
# A URL ends as above, or at a space after its file's name. A file's name may hold spaces and
# commas, so it goes on to its ending.
_MEDIA_ITEM = re.compile(
    rf"{_SCHEME}.*?(?:{_ENDING}(?:\?\S{{0,2048}})?(?= )|(?=[,;|]\s|\s\s)|{_LAST})"
    rf"|[^,;|\s].*?(?:{_ENDING}(?=[,;|\s])|(?=\|)|{_LAST})",
    re.I,
)
_NAME_IN_URL = re.compile(rf"{_SCHEME}.*?{_ENDING}[,;|]", re.I)
_LIST_SEPARATOR = "||"
# The time of a draft that has none. A blank would ask for a slot.
ON_APPROVAL = "on approval"


_FIELD_TYPES = {
    field.name: bare(inspect.type_info(field.type)) for field in msgspec.structs.fields(NewPost)
}


def read(field: str, cell: str) -> Any:
    """The field's value, for the request's validation to judge. Raises ValueError."""
    match _FIELD_TYPES[field]:
        case inspect.BoolType():
            return flag(cell)
        case inspect.LiteralType():
            return re.sub(r"[ -]", "_", cell.lower())
        case inspect.StrType():
            return cell
        case _ if is_json(cell):
            value = _from_json(cell)
            if field == "media" and isinstance(value, list):
                return [{"url": item} if isinstance(item, str) else item for item in value]
            return value
        case inspect.StructType(fields=fields):
            return {fields[0].name: cell}
    if field == "media":
        return [{"url": item.strip().rstrip(",;| \t")} for item in _MEDIA_ITEM.findall(cell)]
    if field == "replies":
        return [{"text": text} for text in items(cell) if text]
    separator = next((mark for mark in (_LIST_SEPARATOR, "\n", "|") if mark in cell), ",")
    return [item.strip() for item in cell.split(separator)]


def write(field: str, value: Any) -> str:
    """The cell that `read` turns back into this value."""
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, str):
        return value
    entries = value if isinstance(value, list) else [value]
    plain = f" {_LIST_SEPARATOR} ".join(
        str(next(iter(entry.values()), "")) if isinstance(entry, dict) else entry
        for entry in entries
    )
    if plain and not is_json(plain) and read(field, plain) == value:
        return plain
    return json.dumps(value, ensure_ascii=False)


def flag(cell: str) -> bool:
    try:
        return _FLAGS[cell.lower()]
    except KeyError:
        raise ValueError(f"Write TRUE or FALSE, not {cell[:40]!r}.") from None


def is_json(cell: str) -> bool:
    return _JSON.match(cell) is not None


def items(cell: str) -> list[str]:
    return [item.strip() for item in cell.split(_LIST_SEPARATOR)]


def urls(cell: str) -> list[str]:
    pieces = _BETWEEN_URLS.split(re.sub(r"\s{2,}", "\n", cell))
    return [url for piece in pieces if (url := piece.strip(",;| \t"))]


def may_hold_name(url: str) -> bool:
    """Whether a file's name seems to follow the URL with no space between."""
    return _NAME_IN_URL.match(url) is not None


def _from_json(cell: str) -> Any:
    try:
        return msgspec.json.decode(cell)
    except (msgspec.DecodeError, RecursionError) as error:
        raise ValueError(f"The cell starts as JSON but can't be read: {error}.") from None
