"""A stored post: its parts, their progress and its history."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any, Literal

from msgspec.structs import replace

from duepost.model import link_cards
from duepost.model.actor import SYSTEM, Actor
from duepost.model.content import Content
from duepost.model.failure import HOLDS, Failure, Reason
from duepost.model.history import History, extended
from duepost.model.record import Record, Stored
from duepost.model.review import Review
from duepost.model.series_mark import SeriesMark

State = Literal["draft", "pending", "running", "published", "failed", "cancelled"]
# A post in one of these states takes up the slot at its time.
SLOT_HOLDING: tuple[State, ...] = ("draft", "pending", "running")
OnBreak = Literal["stop", "resume"]
# What a pending post with a gate waits for, when that isn't a retry.
Wait = Literal[
    "media",
    "threads",
    "confirmation",
    "quota",
    "rate_limit",
    "paused",
    "handover",
    "outage",
    "backlog",
    "turn",
]
# These are not the post's fault and end by themselves, so the post waits and uses no attempt.
WAIT_FOR: dict[Reason, Wait] = {
    "quota": "quota",
    "rate_limit": "rate_limit",
    "token_replaced": "handover",
}


class Container(Stored, frozen=True, kw_only=True):
    """Threads' unpublished form of a part or of a carousel item."""

    id: str
    created_at: datetime
    finished_at: datetime | None = None


class Part(Stored, frozen=True, kw_only=True):
    content: Content
    # Threads could not build the link card, so the part goes out without it.
    card_refused: bool = False
    # One entry for each carousel item, in order, once any of them exists.
    children: tuple[Container | None, ...] = ()
    # The children come from an earlier attempt, so Threads may no longer accept them.
    children_reused: bool = False
    container: Container | None = None
    # The "publish sent" mark. It is stored before the call, so a crash can't hide one.
    marked_at: datetime | None = None
    # When Threads first said that it can't find this container to publish.
    refused_at: datetime | None = None
    # A container that a person said is not live. Its status is read once more before a retry.
    dismissed: Container | None = None
    # Its last failure could not be probed, since Threads had asked for no calls.
    unprobed: bool = False
    live_at: datetime | None = None
    threads_id: str | None = None
    permalink: str | None = None
    deleted_at: datetime | None = None

    @property
    def outgoing(self) -> Content:
        """The content as it goes to Threads."""
        return link_cards.without_card(self.content) if self.card_refused else self.content

    @property
    def is_ready(self) -> bool:
        return bool(self.container and self.container.finished_at)

    @property
    def children_are_ready(self) -> bool:
        if self.content.kind != "CAROUSEL":
            return True
        return bool(self.children) and all(child and child.finished_at for child in self.children)

    def without_container(self) -> "Part":
        return replace(self, container=None, refused_at=None, children_reused=bool(self.children))

    def unstarted(self) -> "Part":
        """Without any container or mark."""
        return Part(content=self.content, card_refused=self.card_refused, dismissed=self.dismissed)


class LivePart(Stored, frozen=True, kw_only=True):
    """A part of a copy from before a republish."""

    # Format 1 kept only the id.
    live_at: datetime | None = None
    threads_id: str | None = None
    permalink: str | None = None
    deleted_at: datetime | None = None


class Copy(Stored, frozen=True, kw_only=True):
    parts: tuple[LivePart, ...]


class Doubt(Stored, frozen=True, kw_only=True):
    """The current part's publish gave no id, so it may be live."""

    failure: Failure
    # The last moment at which that publish can have been sent.
    sent_by: datetime
    # Once the doubt ends, begin a new attempt, even if the failure would get no automatic retry.
    start_again: bool = False
    # Rounds of reading the status that ended without an answer.
    misses: int = 0
    # When an unconfirmed post's status is next read.
    ask_at: datetime | None = None


class ImportMark(Stored, frozen=True, kw_only=True):
    """The import that last made, updated or cancelled a post, and the revision that it left."""

    id: str
    revision: int
    did: Literal["create", "update", "undo"] = "create"


class Post(Record, frozen=True, kw_only=True):
    account: str
    # As it was when the post was made. A view has the account's present one.
    username: str
    state: State
    scheduled_at: datetime
    created_at: datetime
    parts: tuple[Part, ...]
    max_attempts: int
    on_break: OnBreak = "stop"
    # The owner's own words for finding it, such as a campaign's name. Threads never sees them.
    labels: tuple[str, ...] = ()
    attempt_count: int = 0
    # The gate. When set, it overrides `scheduled_at`.
    next_due_at: datetime | None = None
    waiting_for: Wait | None = None
    # It was held up, so it goes out in its turn, `CatchUpSeconds` after the one before.
    backlog: bool = False
    lease_until: datetime | None = None
    doubt: Doubt | None = None
    error: str | None = None
    failure: Failure | None = None
    finished_at: datetime | None = None
    # When a person last retried, approved or resolved it. The lateness limit runs from here.
    restarted_at: datetime | None = None
    # A draft that was given no time goes out when it is approved.
    untimed: bool = False
    prepare_after: datetime | None = None
    prepare_failures: int = 0
    at_risk: str | None = None
    warnings: tuple[str, ...] = ()
    # What went live before each republish, oldest first.
    earlier_copies: tuple[Copy, ...] = ()
    # Digests of the request that made the post, and of recent retries and bulk changes by key.
    request_digest: str | None = None
    retry_digests: tuple[tuple[str, str], ...] = ()
    imported: ImportMark | None = None
    series: SeriesMark | None = None
    review: Review | None = None
    # Deleting it from Threads has begun. This is stored before the first call.
    deletion_begun: bool = False
    history: History = ()
    # Counts the history's events, the dropped ones too, so it never comes back to an old value.
    revision: int = 0

    @property
    def due_at(self) -> datetime | None:
        """The effective due time; None for a post that is not in the due index."""
        if self.state == "running":
            return self.lease_until
        if self.state == "pending":
            return self.next_due_at or self.scheduled_at
        return self.doubt.ask_at if self.state == "failed" and self.doubt else None

    @property
    def contents(self) -> tuple[Content, ...]:
        return tuple(part.content for part in self.parts)

    @property
    def index(self) -> int:
        """The part to work on: the first that isn't known to be live, or else the last."""
        unfinished = (index for index, part in enumerate(self.parts) if not part.threads_id)
        return next(unfinished, len(self.parts) - 1)

    @property
    def part(self) -> Part:
        return self.parts[self.index]

    @property
    def is_bundle(self) -> bool:
        return len(self.parts) > 1

    @property
    def has_live_part(self) -> bool:
        return self.parts[0].live_at is not None

    @property
    def still_live(self) -> list[tuple[int, Part | LivePart]]:
        """Each part that is on Threads, of every copy, with its index in that copy."""
        current = [part for part in self.parts if part.live_at]
        copies: list[Sequence[Part | LivePart]] = [copy.parts for copy in self.earlier_copies]
        numbered = (pair for parts in (*copies, current) for pair in enumerate(parts))
        return [(index, part) for index, part in numbered if not part.deleted_at]

    @property
    def threads_ids(self) -> set[str]:
        """Every id that is on record for this post."""
        earlier = (part.threads_id for copy in self.earlier_copies for part in copy.parts)
        return set(filter(None, (*earlier, *(part.threads_id for part in self.parts))))

    @property
    def is_rejected(self) -> bool:
        return self.state == "draft" and bool(self.review and self.review.standing != "waiting")

    @property
    def is_held(self) -> bool:
        """A restore has stopped it, since it may have gone out after the backup."""
        return self.state == "failed" and self.failure is not None and self.failure.reason in HOLDS

    @property
    def is_taken_down(self) -> bool:
        """A part of the current copy has been deleted from Threads, or is about to be."""
        is_deleting = self.deletion_begun and self.has_live_part
        return is_deleting or any(part.deleted_at for part in self.parts)

    def parent_id(self, index: int) -> str | None:
        """What this part replies to, once that is live."""
        return self.parts[index - 1].threads_id if index else self.parts[0].content.reply_to_id

    def with_part(self, part: Part, index: int | None = None) -> "Post":
        """Replaces a part, by default the current one."""
        index = self.index if index is None else index
        return replace(self, parts=(*self.parts[:index], part, *self.parts[index + 1 :]))

    def changing_part(self, **changes: Any) -> "Post":
        return self.with_part(replace(self.part, **changes))

    def noting(
        self, at: datetime, event: str, detail: str | None = None, by: Actor = SYSTEM
    ) -> "Post":
        """Every change that a person would care about goes through here."""
        history = extended(self.history, at, event, detail, by)
        return replace(self, history=history, revision=self.revision + 1)
