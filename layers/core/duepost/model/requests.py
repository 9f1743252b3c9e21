"""What callers send."""

from datetime import datetime
from typing import TYPE_CHECKING, Annotated, Any, Literal

import msgspec
from msgspec import Meta

from duepost.model.content import Content
from duepost.model.post import OnBreak, State
from duepost.model.record import MAX_PAGE
from duepost.model.shapes import Strict, request_type

MAX_PARTS = 25
MAX_LABELS, MAX_LABEL_LENGTH = 10, 50
MAX_SEARCH_LENGTH = 500
# Their posts must all be checked and stored within one request.
MAX_ACCOUNTS = 25
# In these lists, a plain string stands for an item with only this field.
SHORTHANDS = {"media": "url", "replies": "text"}

Moment = Annotated[datetime, Meta(tz=True)]
Label = Annotated[str, Meta(min_length=1, max_length=MAX_LABEL_LENGTH)]
_AccountName = Annotated[str, Meta(min_length=1, max_length=64, description="An id or a username.")]
_Draft = Annotated[bool, Meta(description="Hold the post until it is approved.")]
_Cursor = Annotated[str | None, Meta(description="From the page before.")]
_PageSize = Annotated[int, Meta(ge=1, le=MAX_PAGE)]

if TYPE_CHECKING:
    ContentInput = Content
else:
    ContentInput = request_type(Content)


def _with_objects(part: Any, name: str) -> Any:
    if not isinstance(part, dict) or not isinstance(part.get(name), list | tuple):
        return part
    items = [{SHORTHANDS[name]: it} if isinstance(it, str) else it for it in part[name]]
    return part | {name: items}


class PostBody(ContentInput, frozen=True, kw_only=True):
    """The fields of a post that an edit may change."""

    scheduled_at: Annotated[Moment | None, Meta(description="Left out, it means now.")] = None
    next_slot: Annotated[bool, Meta(description="Take the account's next free slot.")] = False
    replies: Annotated[
        tuple[ContentInput, ...],
        Meta(max_length=MAX_PARTS - 1, description="Further parts; each replies to the last."),
    ] = ()
    split: Annotated[
        bool, Meta(description="Split each text that is long, or has a line of ---.")
    ] = False
    on_break: Annotated[
        OnBreak | None,
        Meta(description="Whether a bundle retries by itself. Left out, the account says."),
    ] = None
    labels: Annotated[
        tuple[Label, ...], Meta(max_length=MAX_LABELS, description="For finding it. Never sent.")
    ] = ()

    @staticmethod
    def spelled_out(data: Any) -> Any:
        """`decode` calls this first, so no other code meets a shorthand."""
        data = _with_objects(_with_objects(data, "media"), "replies")
        if isinstance(data, dict) and isinstance(data.get("replies"), list):
            return data | {"replies": [_with_objects(it, "media") for it in data["replies"]]}
        return data

    @property
    def contents(self) -> tuple[Content, ...]:
        """Every part, in its stored type."""
        return msgspec.convert((self, *self.replies), tuple[Content, ...], from_attributes=True)


class NewPost(PostBody, frozen=True, kw_only=True):
    account: _AccountName
    draft: _Draft = False


class NewCrosspost(PostBody, frozen=True, kw_only=True):
    accounts: Annotated[tuple[_AccountName, ...], Meta(min_length=1, max_length=MAX_ACCOUNTS)]
    draft: _Draft = False


class Retry(Strict, frozen=True):
    republish: Annotated[bool, Meta(description="Post a published post once more.")] = False
    scheduled_at: Annotated[Moment | None, Meta(description="Go at this time, not now.")] = None


class BulkRetry(Strict, frozen=True):
    """One of `ids`, `failed` and `held`. The filters are for the last two."""

    ids: Annotated[tuple[Annotated[str, Meta(max_length=64)], ...], Meta(max_length=100)] = ()
    failed: Annotated[bool, Meta(description="Retry a page of the failed posts.")] = False
    held: Annotated[bool, Meta(description="Release a page of the posts a restore held.")] = False
    dry_run: Annotated[bool, Meta(description="Say what would happen; change nothing.")] = False
    since: Annotated[Moment | None, Meta(description="Only those that failed since.")] = None
    account: str | None = None
    cursor: Annotated[str | None, Meta(description="From the reply before.")] = None


class AccountRetry(Strict, frozen=True):
    dry_run: Annotated[bool, Meta(description="Say what would happen; change nothing.")] = False
    cursor: Annotated[str | None, Meta(description="From the reply before.")] = None


class Approval(Strict, frozen=True):
    scheduled_at: Annotated[Moment | None, Meta(description="A new time for the post.")] = None


class Rejection(Strict, frozen=True):
    reason: Annotated[str, Meta(min_length=1, max_length=300)]


class Resolution(Strict, frozen=True):
    """What the owner saw on Threads, for an unconfirmed or a held post."""

    live: bool
    threads_id: Annotated[
        Annotated[str, Meta(min_length=1, max_length=500)] | None,
        Meta(description="The live post's id or link. Needed if a later part replies to it."),
    ] = None


class AccountSettings(Strict, frozen=True):
    on_break: Annotated[OnBreak, Meta(description="For new posts that don't say.")]


class PageQuery(Strict, frozen=True, kw_only=True):
    cursor: _Cursor = None
    limit: _PageSize = MAX_PAGE


class PostFilter(Strict, frozen=True, kw_only=True):
    account: Annotated[str | None, Meta(description="An id or a username.")] = None
    state: State | None = None
    since: Annotated[Moment | None, Meta(description="Scheduled at or after this.")] = None
    until: Annotated[Moment | None, Meta(description="Scheduled before this.")] = None
    q: Annotated[
        Annotated[str, Meta(max_length=MAX_SEARCH_LENGTH)] | None,
        Meta(description='Holds all these words or "phrases", whatever their case and accents.'),
    ] = None
    label: Annotated[Label | None, Meta(description="Has this label.")] = None
    series: Annotated[
        Annotated[str, Meta(max_length=64)] | None, Meta(description="Made by this series.")
    ] = None


class PostQuery(PostFilter, frozen=True, kw_only=True):
    cursor: _Cursor = None
    limit: _PageSize = MAX_PAGE
    order: Annotated[Literal["asc", "desc"], Meta(description="By scheduled time.")] = "asc"
