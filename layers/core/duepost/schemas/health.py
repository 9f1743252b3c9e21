"""The stack's status, the doctor's report and rehearsals."""

from datetime import datetime
from typing import Annotated, Literal

from msgspec import Meta, Struct, field

from duepost.model.account_view import AccountView
from duepost.model.rehearsal import StepName, StepOutcome, StepReason

# A fault stops posts or notices now. A warning may later, or is the owner's own choice.
Level = Literal["ok", "warning", "fault"]


class OutageSummary(Struct, frozen=True):
    """All accounts for which Threads is down, as one event."""

    since: datetime
    next_probe_at: datetime
    error: str
    usernames: list[str]
    # The posts whose time has come. It stops at 10,000.
    waiting: int


class DraftCounts(Struct, frozen=True):
    """A draft either waits or is rejected. Either kind may be near its time, or late."""

    waiting: int = 0
    rejected: int = 0
    near: int = 0
    late: int = 0
    more: Annotated[bool, Meta(description="Only the 500 on each side of now were read.")] = False


class PostCounts(Struct, frozen=True):
    """Each count stops at 10,000."""

    pending: int
    drafts: int
    failed: int
    at_risk: int
    # Every post that has advice. One that waits out an outage has none.
    need_attention: int
    review: DraftCounts
    # Those of `need_attention` that are drafts: rejected, near their time or late.
    pressing_drafts: int


class SeriesCounts(Struct, frozen=True):
    stuck: Annotated[int, Meta(description="Those that can't make their next post.")] = 0
    waiting: Annotated[int, Meta(description="Those that wait for approval.")] = 0


class Status(Struct, frozen=True):
    paused: bool
    last_tick_at: datetime | None
    next_due_at: datetime | None
    overdue_seconds: int
    queued: Annotated[int | None, Meta(description="Null for a key for some accounts.")]
    dead_letters: Annotated[int | None, Meta(description="Null for a key for some accounts.")]
    alarms: Annotated[list[str], Meta(description="Empty for a key for some accounts.")]
    outage: OutageSummary | None
    posts: PostCounts
    accounts: list[AccountView]
    series: SeriesCounts = SeriesCounts()


class Finding(Struct, frozen=True):
    check: str
    level: Level
    detail: str
    # The JSON keeps its released name, which installed CLIs read.
    fix: str | None = field(default=None, name="mend")


class Report(Struct, frozen=True):
    """`healthy` means that no finding is a fault."""

    healthy: bool
    findings: list[Finding]


class StepView(Struct, frozen=True):
    step: StepName
    outcome: StepOutcome
    seconds: float | None
    reason: StepReason | None
    scope: str | None
    detail: str | None
    code: int | None
    subcode: int | None


class RehearsalReport(Struct, frozen=True):
    account: str
    username: str
    # A warning doesn't fail it.
    state: Literal["running", "passed", "failed"]
    started_at: datetime
    finished_at: datetime | None
    steps: tuple[StepView, ...]
