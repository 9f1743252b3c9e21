"""What a post remembers of the series that made it."""

from datetime import datetime

from duepost.model.record import Stored


class SeriesMark(Stored, frozen=True, kw_only=True):
    id: str
    # The time and the digest of the content that the series gave it. A post that has others by now
    # was changed by a person.
    at: datetime | None = None
    digest: str | None = None
    # If it is held up until then, it is missed. This is all that a publisher reads.
    not_after: datetime | None = None
    # The series cancelled it, and may bring it back. A person's cancel is final.
    withdrawn: bool = False
