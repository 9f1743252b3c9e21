"""A stored series: a rule, the contents that take turns, and the posts that it has made."""

from datetime import datetime
from typing import Literal

from msgspec.structs import replace

from duepost import ids
from duepost.model.actor import Actor
from duepost.model.content import UPLOAD_SCHEME, Content
from duepost.model.history import History, extended
from duepost.model.post import OnBreak
from duepost.model.record import Record, Stored

SeriesState = Literal["draft", "active", "paused", "ended"]
# In a history, whatever a series does by itself.
BY_SERIES = Actor("series", "admin")


class MadeDate(Stored, frozen=True, kw_only=True):
    """A date that has a post."""

    # The post's id is derived from this.
    made_for: datetime
    # The date that it stands for, which is another once the series' time has been edited.
    at: datetime
    turn: int = 0


class Series(Record, frozen=True, kw_only=True):
    account: str
    state: SeriesState
    # Who may change it as a draft. See `Actor.holder`.
    holder: str | None = None
    created_at: datetime
    # A wall-clock time in `timezone`, such as 2027-03-14T09:00:00.
    start: str
    timezone: str
    rule: str
    # Where COUNT or UNTIL ends it, worked out once so that nothing counts from the start again.
    last_at: datetime | None = None
    # The parts of each content. The dates take them in turn.
    rotation: tuple[tuple[Content, ...], ...]
    on_break: OnBreak = "stop"
    labels: tuple[str, ...] = ()
    # No date up to this one is made or brought back.
    begins_after: datetime
    # Every date up to this one is dealt with, and the next takes the content of `turn`.
    made_until: datetime
    turn: int = 0
    # Every post of it that can still go out is among these, so one transaction can stop them all.
    made: tuple[MadeDate, ...] = ()
    # When the dispatcher next looks at it. None if nothing is left to do.
    top_up_at: datetime | None = None
    # Why it can't make its next post.
    trouble: str | None = None
    # When it was ended, or ran out of dates.
    finished_at: datetime | None = None
    warnings: tuple[str, ...] = ()
    request_digest: str | None = None
    history: History = ()
    revision: int = 0

    def post_id(self, made_for: datetime) -> str:
        return ids.derived(f"series {self.id} {made_for.timestamp():.0f}")

    @property
    def post_ids(self) -> list[str]:
        return [self.post_id(date.made_for) for date in self.made]

    def contents_of(self, turn: int) -> tuple[Content, ...]:
        return self.rotation[turn % len(self.rotation)]

    @property
    def uploads(self) -> set[str]:
        urls = (item.url for parts in self.rotation for part in parts for item in part.media)
        return {url for url in urls if url.startswith(UPLOAD_SCHEME)}

    @property
    def stopped_at(self) -> datetime | None:
        """When it was last paused or ended."""
        return max((it.at for it in self.history if it.event in ("paused", "ended")), default=None)

    def noting(self, at: datetime, event: str, by: Actor, detail: str | None = None) -> "Series":
        history = extended(self.history, at, event, detail, by)
        return replace(self, history=history, revision=self.revision + 1)

    def ended(self, now: datetime, by: Actor, detail: str | None = None) -> "Series":
        """The top-up that it is due for withdraws its posts."""
        if self.state == "ended":
            return self
        over = replace(self, state="ended", finished_at=now, top_up_at=now, trouble=None)
        return over.noting(now, "ended", by, detail)
