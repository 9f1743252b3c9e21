"""Which account's notice tells of the present outage, so that the others send no email."""

from datetime import datetime

from duepost.model.record import Record
from duepost.store.repository import Repository

ID = "latest"


class OutageNotice(Record, frozen=True, kw_only=True):
    account: str
    at: datetime


repo = Repository("outage_notice", OutageNotice)
