"""How far the reminders of drafts have come, and the drafts that may be next."""

from collections.abc import Iterator
from datetime import datetime

from duepost import clock
from duepost.model.record import Record
from duepost.store import listing, table
from duepost.store.repository import Repository
from duepost.store.table import Item

ID = "drafts"


class Progress(Record, frozen=True, kw_only=True):
    # The first tick of a release that reminds.
    began_at: datetime
    # Reminders go in the order of their moment, then of their post's id. Up to here they have.
    until: datetime
    post_id: str = listing.LAST


repo = Repository("reminder", Progress)


def drafts_between(start: datetime, end: datetime) -> Iterator[tuple[datetime, str]]:
    """The time and the id of each, from the index alone."""
    within = Item.position.between(clock.stamp(start), clock.stamp(end) + listing.LAST)
    for row in table.query("by_stage", "draft", within):
        yield datetime.fromisoformat(row.position.partition("#")[0]), row.record_id
