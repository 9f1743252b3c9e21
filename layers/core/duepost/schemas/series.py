"""What the routes of series take and give."""

from datetime import datetime
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from duepost.model.history import EventView
from duepost.model.post import OnBreak
from duepost.model.post_view import ContentView
from duepost.model.requests import (
    MAX_LABELS,
    MAX_PARTS,
    ContentInput,
    Label,
    Moment,
    PageQuery,
    PostBody,
)
from duepost.model.series import SeriesState
from duepost.model.shapes import Strict

MAX_ROTATION = 100

SeriesAction = Literal["edit", "approve", "pause", "resume", "end", "change_date"]
SeriesStatus = Literal[SeriesState, "stuck", "finished"]
DateStatus = Literal["planned", "scheduled", "changed", "draft", "skipped"]
_Name = Annotated[str, Meta(min_length=1, max_length=64)]


class Turn(ContentInput, frozen=True, kw_only=True):
    """One of the contents that a series' dates take in turn."""

    replies: Annotated[
        tuple[ContentInput, ...],
        Meta(max_length=MAX_PARTS - 1, description="Further parts; each replies to the last."),
    ] = ()
    split: Annotated[
        bool, Meta(description="Split each text that is long, or has a line of ---.")
    ] = False
    from_post: Annotated[
        _Name | None, Meta(description="Copy this post's content. Other fields override it.")
    ] = None


class SeriesBody(Turn, frozen=True, kw_only=True):
    """The fields of a series that an edit may change."""

    start: Annotated[
        Annotated[str, Meta(max_length=40)] | None,
        Meta(description="Needed. A wall-clock time, as in 2027-03-14T09:00."),
    ] = None
    timezone: Annotated[
        _Name | None, Meta(description="An IANA name. Left out, it is the account's.")
    ] = None
    rule: Annotated[
        Annotated[str, Meta(max_length=1000)] | None,
        Meta(description="Needed. An RFC 5545 RRULE, as in FREQ=WEEKLY;BYDAY=MO."),
    ] = None
    rotation: Annotated[
        tuple[Turn, ...],
        Meta(max_length=MAX_ROTATION - 1, description="Further contents, for the dates in turn."),
    ] = ()
    on_break: Annotated[
        OnBreak | None,
        Meta(description="Whether a bundle retries by itself. Left out, the account says."),
    ] = None
    labels: Annotated[
        tuple[Label, ...], Meta(max_length=MAX_LABELS, description="Each post gets these.")
    ] = ()

    @staticmethod
    def spelled_out(data: Any) -> Any:
        data = PostBody.spelled_out(data)
        if not isinstance(data, dict) or not isinstance(data.get("rotation"), list | tuple):
            return data
        turns = ({"text": it} if isinstance(it, str) else it for it in data["rotation"])
        return data | {"rotation": [PostBody.spelled_out(turn) for turn in turns]}


class NewSeries(SeriesBody, frozen=True, kw_only=True):
    account: Annotated[_Name, Meta(description="An id or a username.")]
    draft: Annotated[bool, Meta(description="Make no post until it is approved.")] = False


class DryRun(Strict, frozen=True):
    dry_run: Annotated[bool, Meta(description="Check and show the series; store nothing.")] = False


class SeriesQuery(PageQuery, frozen=True, kw_only=True):
    account: Annotated[str | None, Meta(description="An id or a username.")] = None


class DateRequest(Strict, frozen=True):
    at: Annotated[Moment, Meta(description="One of the series' coming dates.")]
    skip: Annotated[bool, Meta(description="Cancel its post.")] = False


class TurnView(ContentView, frozen=True, kw_only=True, omit_defaults=False):
    replies: tuple[ContentView, ...]

    @property
    def contents(self) -> tuple[ContentView, ...]:
        first = ContentView(**{name: getattr(self, name) for name in ContentView.__struct_fields__})
        return (first, *self.replies)


class DateView(Struct, frozen=True):
    at: datetime
    status: Annotated[DateStatus, Meta(description="A planned date has no post yet.")]
    post: str | None
    content: Annotated[int, Meta(description="1 is the series' own; 2 the first of `rotation`.")]


class SeriesView(TurnView, frozen=True, kw_only=True, omit_defaults=False):
    id: str
    revision: Annotated[int, Meta(description="Rises with each change. Send it as If-Match.")]
    account: str
    username: str
    state: SeriesState
    status: Annotated[SeriesStatus, Meta(description="The state, in the word that says most.")]
    start: str
    timezone: str
    rule: str
    summary: Annotated[str, Meta(description="The rule in words.")]
    rotation: tuple[TurnView, ...]
    on_break: OnBreak
    labels: tuple[str, ...]
    next: Annotated[tuple[datetime, ...], Meta(description="Up to ten coming times.")]
    dates: Annotated[tuple[DateView, ...], Meta(description="Also the skipped and the drafts.")]
    trouble: Annotated[str | None, Meta(description="Why it can't make its next post.")]
    warnings: tuple[str, ...]
    actions: Annotated[tuple[SeriesAction, ...], Meta(description="What this key may do with it.")]
    created_at: datetime
    finished_at: datetime | None
    history: tuple[EventView, ...]

    @property
    def turns(self) -> tuple[TurnView, ...]:
        return (self, *self.rotation)


class SeriesPage(Struct, frozen=True):
    """A page may be short, or empty. Only a null cursor ends the list."""

    items: list[SeriesView]
    cursor: str | None
