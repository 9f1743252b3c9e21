"""What an import sends, a batch at a time, what it is told of each row, and past imports."""

import unicodedata
from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct

from duepost import ids
from duepost.model import fingerprints, media_links
from duepost.model.content import UPLOAD_SCHEME, Content
from duepost.model.post import State
from duepost.model.requests import Moment, NewPost, PageQuery
from duepost.model.shapes import Strict
from duepost.model.text import MAX_LENGTH

MAX_ROWS = 20_000


# A row weighs 1, and 1 more for each upload that it refers to.
MAX_WEIGHT = 250


MAX_NAME = 200


# `ready` is a dry run's `created`. A row that `matches` a waiting post was not stored.
Result = Literal["ready", "created", "updated", "exists", "matches", "refused"]


Change = Literal["time", "text", "media", "replies", "options", "labels"]


ImportId = Annotated[str, Meta(pattern=r"^[A-Za-z0-9_-]{1,64}$(?!\n)")]


class Update(Strict, frozen=True):
    id: Annotated[str, Meta(max_length=64)]
    revision: int


class BatchRow(Strict, frozen=True):
    row: Annotated[int, Meta(description="Any number by which to report on this row.")]
    post: Annotated[dict[str, Any], Meta(description="As for POST /v1/posts; `account` is set.")]
    key: Annotated[str, Meta(min_length=1, max_length=255, description="Its idempotency key.")]
    exported_id: Annotated[
        str | None, Meta(description="If the account has this post, the row is compared with it.")
    ] = None
    exported_revision: Annotated[
        int | None, Meta(description="That post's revision at the export.")
    ] = None
    as_new: Annotated[bool, Meta(description="Look for no waiting post that is like it.")] = False
    update: Annotated[
        Update | None, Meta(description="Update the post that the row's `match` named.")
    ] = None

    @property
    def weight(self) -> int:
        return 1 + msgspec.json.encode(self.post).count(f'"{UPLOAD_SCHEME}'.encode())


class Batch(Strict, frozen=True):
    account: Annotated[str, Meta(min_length=1, max_length=64, description="An id or a username.")]
    rows: Annotated[tuple[BatchRow, ...], Meta(max_length=MAX_WEIGHT)]
    dry_run: Annotated[bool, Meta(description="Check the rows; store nothing.")] = False
    slots_after: Annotated[Moment | None, Meta(description="Take only later slots.")] = None
    reserved: Annotated[
        tuple[Moment, ...], Meta(max_length=MAX_ROWS, description="Slots to leave free.")
    ] = ()
    import_id: Annotated[
        ImportId | None, Meta(description="The same in every batch of one import.")
    ] = None
    name: Annotated[str, Meta(max_length=MAX_NAME, description="The file's name.")] = ""
    timezone: Annotated[
        Annotated[str, Meta(max_length=64)] | None,
        Meta(description="The zone that the file was read in. It is only recorded."),
    ] = None


class Match(Struct, frozen=True):
    """A waiting post that a row stands for, and how the row differs from it."""

    id: str
    revision: int
    text: str
    scheduled_at: datetime | None
    changes: tuple[Change, ...]
    stale: Annotated[
        bool, Meta(description="The post was edited after the export; an update would undo that.")
    ] = False


class Outcome(Struct, frozen=True):
    row: int
    result: Result
    id: str | None = None
    state: State | None = None
    scheduled_at: datetime | None = None
    warnings: tuple[str, ...] = ()
    errors: tuple[str, ...] = ()
    match: Match | None = None
    changed_files: Annotated[
        tuple[str, ...],
        Meta(description="The fingerprints of an existing row's files that its post lacks."),
    ] = ()


class Imported(Struct):
    items: list[Outcome]
    import_id: str


class Sketch(Struct, frozen=True):
    """As much of a post, or of a row, as matching needs."""

    id: str
    # None for one that has no time of its own.
    at: datetime | None
    text: str
    # A digest of the media's addresses, or of its files' fingerprints.
    media: str
    # How the further parts go on from `text`, until the two are as long as one part can be.
    rest: str = ""

    @classmethod
    def of(
        cls, id: str, at: datetime | None, first: Content | NewPost, further: Sequence[Content] = ()
    ) -> "Sketch":
        text = _plain(first.text)
        rest = _plain(" ".join(part.text for part in further))[: max(0, MAX_LENGTH - len(text))]
        # A post of an earlier release holds its links as they were typed.
        urls = " ".join(
            fingerprints.of_url(it.url) or media_links.tidy(it).url for it in first.media
        )
        return cls(id, at, text, urls and ids.derived(urls), rest)

    @classmethod
    def of_request(cls, row: int, request: Mapping[str, Any]) -> "Sketch":
        post = msgspec.convert(request, NewPost)
        return cls.of(str(row), post.scheduled_at, post, post.replies)


def _plain(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


class WaitingQuery(Strict, frozen=True):
    account: Annotated[str, Meta(description="An id or a username.")]
    state: Literal["pending", "draft"] = "pending"
    cursor: Annotated[str | None, Meta(description="From the page before.")] = None


class WaitingPage(Struct, frozen=True):
    items: list[Sketch]
    cursor: str | None


class ImportView(Struct, frozen=True):
    id: str
    account: str
    name: str
    timezone: str | None
    by: str
    created_at: datetime
    posts: Annotated[int, Meta(description="How many it made or updated.")]
    undone_at: datetime | None


class ImportQuery(PageQuery, frozen=True, kw_only=True):
    account: Annotated[str | None, Meta(description="An id or a username.")] = None


class ImportPage(Struct, frozen=True):
    items: list[ImportView]
    cursor: str | None


class Undo(Strict, frozen=True):
    dry_run: Annotated[bool, Meta(description="Say what would happen; change nothing.")] = False
    cursor: Annotated[str | None, Meta(description="From the reply before.")] = None


class UndonePost(Struct, frozen=True):
    id: str
    result: Literal["cancelled", "reverted", "kept"]
    text: str
    reason: Annotated[str | None, Meta(description="Why it was kept.")] = None


class Undone(Struct, frozen=True):
    items: list[UndonePost]
    cursor: str | None
