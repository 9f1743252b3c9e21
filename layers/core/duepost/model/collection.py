"""How far the collection of an account's figures has come, and how many calls it may make."""

from datetime import UTC, datetime, timedelta
from typing import Literal

from msgspec import field
from msgspec.structs import replace

from duepost.model.record import Record, Stored

# Who collects. Each has its own calls, so refreshes can't starve the readings at fixed ages.
Collector = Literal["keeper", "refresh"]
# In any 24 hours. Together they are under a tenth of the 48,000 that every account has.
DAILY_CALLS: dict[Collector, int] = {"keeper": 3700, "refresh": 1000}
# The keeper may use so many at once, and then so many a run, which leaves some for every hour.
_KEEPER_BURST, _KEEPER_STEADY = 1000, 110
_MOST_PER_REFRESH = 300


class Stretch(Stored, frozen=True):
    """What is left to read of a list."""

    since: datetime
    cursor: str | None = None


class Collection(Record, frozen=True, kw_only=True):
    """Its id is the account's."""

    tried_at: datetime | None = None
    collected_at: datetime | None = None
    # When Threads' list and duepost's own posts were last read, and what is left of each.
    listed_at: datetime | None = None
    unlisted: tuple[Stretch, ...] = ()
    matched_at: datetime | None = None
    unmatched: tuple[Stretch, ...] = ()
    # When the last month's posts were matched again, for their labels and deletions.
    rematched_at: datetime | None = None
    audience_read_at: datetime | None = None
    # For each UTC day that has readings to come, the time of the first.
    due: dict[str, datetime] = field(default_factory=dict)
    # By collector, then by hour.
    calls: dict[str, dict[str, int]] = field(default_factory=dict)
    # Threads asked for a rest. It is not the account's `no_calls_until`, which would hold up posts.
    rests_until: datetime | None = None
    # When Threads last refused the account's figures for want of permission.
    refused_at: datetime | None = None
    # What went wrong in the last run.
    error: str | None = None
    sample: bool = False

    def allowance(self, collector: Collector, now: datetime) -> int:
        """The most calls that a run may make."""
        made = sum(self._recent(collector, now).values())
        most = _MOST_PER_REFRESH
        if collector == "keeper":
            most = max(_KEEPER_BURST - made, _KEEPER_STEADY)
        return max(0, min(most, DAILY_CALLS[collector] - made))

    def charged(self, collector: Collector, at: datetime, calls: int) -> "Collection":
        """A run pays its allowance first, so a crash hides no call, and gets the rest back."""
        hours = self._recent(collector, at)
        hours[_hour(at)] = max(0, hours.get(_hour(at), 0) + calls)
        return replace(self, calls=self.calls | {collector: hours})

    def _recent(self, collector: Collector, now: datetime) -> dict[str, int]:
        # A run that began late in an hour makes calls in the next.
        first = _hour(now - timedelta(hours=24, minutes=5))
        return {hour: n for hour, n in self.calls.get(collector, {}).items() if hour >= first}


def _hour(moment: datetime) -> str:
    return f"{moment.astimezone(UTC):%Y-%m-%dT%H}"
