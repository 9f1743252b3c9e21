"""The files that rows name. A stand-in holds each one's place in a request until it is uploaded."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from copy import deepcopy
from typing import Any, NamedTuple, Protocol

from duepost import ids
from duepost.model import fingerprints
from duepost.sheets import file_names

Request = dict[str, Any]


class Found(NamedTuple):
    fingerprint: str
    # Those of its reference, and of its media item.
    ending: str
    type: str

    @property
    def stand_in(self) -> str:
        return fingerprints.marked(f"{fingerprints.STAND_IN}file", self.fingerprint, self.ending)


class Source(Protocol):
    """Where the files are: in a folder, or among those that were chosen in a browser."""

    def find(self, names: Collection[str]) -> Mapping[str, Found]:
        """Is given every name in the spreadsheet, and gives those that it can read."""

    def problems(self, names: Collection[str]) -> Mapping[str, str]:
        """What is wrong with each that can't be used. It is slow, so only needed files come."""


def names_in(request: Request) -> list[str]:
    """`request` has yet to be validated."""
    return list(dict.fromkeys(item["url"] for item in _named(request)))


def for_key(request: Request) -> Request:
    """A row is known by its files' names. Their content may change, or not be at hand."""
    return _with(request, lambda name: {"url": f"file:{file_names.spelling(name)}"})


def with_unread(request: Request) -> Request:
    return _with(request, lambda name: {"url": _unread(name)})


def with_found(request: Request, found: Mapping[str, Found]) -> Request:
    """`request` is from `with_unread`."""
    changes = {_unread(name): {"url": it.stand_in, "type": it.type} for name, it in found.items()}
    return _changed(request, lambda url: changes.get(url, {}))


def with_uploads(request: Request, references: Mapping[str, str]) -> Request:
    """`references` are by fingerprint."""

    def change(url: str) -> Request:
        fingerprint = fingerprints.of_url(url) if url.startswith(fingerprints.STAND_IN) else None
        return {"url": references.get(fingerprint or "", url)}

    return _changed(request, change) if references else request


def by_fingerprint(references: Iterable[str]) -> dict[str, str]:
    return {found: each for each in references if (found := fingerprints.of_url(each))}


def _unread(name: str) -> str:
    return f"{fingerprints.STAND_IN}{ids.derived(name)}.jpg"


def _with(request: Request, change: Callable[[str], Request]) -> Request:
    return _changed(request, lambda url: change(url) if file_names.is_name(url) else {})


def _changed(request: Request, change: Callable[[str], Request]) -> Request:
    request = deepcopy(request)
    for item in _items(request):
        item |= change(item["url"])
    return request


def _named(request: Request) -> Iterator[Request]:
    return (item for item in _items(request) if file_names.is_name(item["url"]))


def _items(request: Request) -> Iterator[Request]:
    """What has the wrong shape is left for validation to refuse."""
    for part in (request, *request.get("replies", ())):
        media = part.get("media") if isinstance(part, dict) else None
        for item in media if isinstance(media, list) else ():
            if isinstance(item, dict) and isinstance(item.get("url"), str):
                yield item
