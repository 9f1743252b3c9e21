"""Compares the files of a row with those of the post that it stands for."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, repeat
from typing import TypeVar

from msgspec.structs import replace

from duepost.model import fingerprints
from duepost.model.content import UPLOAD_SCHEME, Content, Media
from duepost.model.requests import ContentInput, NewPost

ContentT = TypeVar("ContentT", bound=ContentInput)


def with_uploads_of(contents: Sequence[Content], request: NewPost, *, by_key: bool) -> NewPost:
    """The request, with the post's own upload for each file that the post has already.

    If this very row made the post, a file that is not at hand is the one that it named then.
    """
    own = list(_media(contents))
    urls = {item.url for item in own}
    by_fingerprint = {found: it for it in own if (found := fingerprints.of_url(it.url))}
    in_its_place = chain(own if by_key else (), repeat(None))

    def kept(item: Media) -> Media:
        there = next(in_its_place)
        if fingerprints.is_unread(item.url):
            same = there if there and there.url.startswith(UPLOAD_SCHEME) else None
        else:
            same = by_fingerprint.get(fingerprints.of_url(item.url) or "")
        return (
            replace(item, url=same.url, type=same.type) if same and item.url not in urls else item
        )

    def with_kept(part: ContentT) -> ContentT:
        return replace(part, media=tuple(map(kept, part.media)))

    return replace(with_kept(request), replies=tuple(map(with_kept, request.replies)))


def not_in(contents: Sequence[Content], request: NewPost) -> tuple[str, ...]:
    """The fingerprints of the request's files that the post was not made from."""
    own = {fingerprints.of_url(item.url) for item in _media(contents)}
    given = (fingerprints.of_url(item.url) for item in _media(request.contents))
    return tuple(each for each in given if each and each not in own)


def _media(contents: Iterable[Content]) -> Iterator[Media]:
    return (item for content in contents for item in content.media)
