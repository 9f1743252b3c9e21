"""What is kept of a live post for insights, and when its figures are read."""

from datetime import UTC, date, datetime, timedelta
from typing import Literal, get_args

from msgspec.structs import replace

from duepost.model.record import Stored

Metric = Literal["views", "likes", "replies", "reposts", "quotes", "shares"]
METRICS: tuple[Metric, ...] = get_args(Metric)
Age = Literal["hour", "day", "week", "month"]
# A reading is due at the first of each pair, and stands for that age until the second.
AGES: dict[Age, tuple[timedelta, timedelta]] = {
    "hour": (timedelta(hours=1), timedelta(hours=2, minutes=10)),
    "day": (timedelta(days=1), timedelta(hours=28)),
    "week": (timedelta(days=7), timedelta(days=8)),
    "month": (timedelta(days=30), timedelta(days=33)),
}
Kind = Literal["text", "image", "video", "carousel", "other"]

EXCERPT_LENGTH = 140
# Each failure waits four times as long as the one before, so these span three and a half days.
_MOST_FAILURES = 5


class Reading(Stored, frozen=True, kw_only=True):
    """A post's totals at one moment. None is a figure that Threads did not give."""

    at: datetime
    views: int | None = None
    likes: int | None = None
    replies: int | None = None
    reposts: int | None = None
    quotes: int | None = None
    shares: int | None = None


class LaterPart(Stored, frozen=True, kw_only=True):
    """A bundle's first part has none of its figures."""

    number: int
    threads_id: str
    latest: Reading | None = None


class Delivery(Stored, frozen=True, kw_only=True):
    late_seconds: int
    # Something failed on the way, and it went out without a person's help.
    rescued: bool = False


class Entry(Stored, frozen=True, kw_only=True):
    """One post on Threads, whoever published it."""

    threads_id: str
    published_at: datetime
    kind: Kind
    excerpt: str = ""
    permalink: str | None = None
    # These five are known only of a post that duepost published.
    post_id: str | None = None
    delivery: Delivery | None = None
    labels: tuple[str, ...] = ()
    later_parts: tuple[LaterPart, ...] = ()
    deleted: bool = False
    # The first at each age, and the latest; oldest first.
    readings: tuple[Reading, ...] = ()
    failures: int = 0
    failed_at: datetime | None = None

    @property
    def day(self) -> date:
        return self.published_at.astimezone(UTC).date()

    @property
    def latest(self) -> Reading | None:
        return self.readings[-1] if self.readings else None

    def age_of(self, reading: Reading) -> Age | None:
        age = reading.at - self.published_at
        return next((name for name, (start, end) in AGES.items() if start <= age < end), None)

    def at_age(self, age: Age) -> Reading | None:
        return next((each for each in self.readings if self.age_of(each) == age), None)

    @property
    def due_at(self) -> datetime | None:
        """When the next reading is due; None once there is nothing more to read."""
        if self.deleted or self.failures >= _MOST_FAILURES:
            return None
        moments = (self.published_at + start for start, _ in AGES.values())
        read_at = self.latest.at if self.latest else self.published_at
        due = next((at for at in moments if at > read_at), None)
        if due and self.failed_at:
            return max(due, self.failed_at + timedelta(minutes=50) * 4 ** (self.failures - 1))
        return due

    def with_reading(self, new: Reading) -> "Entry":
        *earlier, latest = sorted((*self.readings, new), key=lambda reading: reading.at)
        first_at_age: dict[Age, Reading] = {}
        for reading in earlier:
            if age := self.age_of(reading):
                first_at_age.setdefault(age, reading)
        return replace(self, readings=(*first_at_age.values(), latest), failures=0, failed_at=None)

    def with_part_reading(self, threads_id: str, new: Reading) -> "Entry":
        parts = (
            replace(part, latest=new) if part.threads_id == threads_id else part
            for part in self.later_parts
        )
        return replace(self, later_parts=tuple(parts))

    def with_failure(self, now: datetime) -> "Entry":
        """Only a reading that was due counts, or a few refreshes would use up the tries."""
        if not self.due_at or now < self.due_at:
            return self
        return replace(self, failures=self.failures + 1, failed_at=now)


def excerpt(text: str) -> str:
    words = " ".join(text.split())
    return words if len(words) <= EXCERPT_LENGTH else f"{words[: EXCERPT_LENGTH - 1].rstrip()}…"


def days(first: date, last: date) -> list[date]:
    """Both included."""
    return [first + timedelta(offset) for offset in range((last - first).days + 1)]
