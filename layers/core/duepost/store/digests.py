"""The notices that wait to be sent in one email."""

from datetime import datetime

from msgspec import field

from duepost.model.record import Record, Stored
from duepost.store.repository import Repository

ID = "email"


class EmailEntry(Stored, frozen=True):
    """What an email says of one notice."""

    id: str
    kind: str
    username: str
    text: str


class Digest(Record, frozen=True, kw_only=True):
    # When the earliest of these things happened. The stream can bring it much later.
    since: datetime
    # When the first and the last notice arrived.
    first_at: datetime
    last_at: datetime
    entries: tuple[EmailEntry, ...] = ()
    # How many of each kind there was no room for.
    unlisted: dict[str, int] = field(default_factory=dict)
    # A lock: runs of the notifier can overlap, and only one may send.
    sending_until: datetime | None = None
    # The ids of the latest notices that were sent or counted: their batch can come again.
    told: tuple[str, ...] = ()


repo = Repository("digest", Digest)
