"""Requests to delete a user's data: their own, made through Meta, or an admin's."""

from datetime import datetime

from duepost.model.record import Record
from duepost.store import listing
from duepost.store.repository import Attributes, Repository


class Deletion(Record, frozen=True, kw_only=True):
    """Its id is the confirmation code. Once finished, it says nothing about the user."""

    account: str | None
    requested_at: datetime
    by_admin: bool = False
    finished_at: datetime | None = None


def _attributes(deletion: Deletion) -> Attributes:
    return {"kind": "deletion", "position": deletion.id} if deletion.account else {}


repo = Repository("deletion", Deletion, _attributes)


def unfinished() -> list[Deletion]:
    return listing.every(repo)
