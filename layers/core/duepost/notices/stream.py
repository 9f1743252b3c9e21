"""Turns the table's changes into notices. A change is stored with its write, so none is lost."""

import json

from duepost import aws, settings
from duepost.model.account import Account
from duepost.model.post import Post
from duepost.model.series import Series
from duepost.notices import notice, telling
from duepost.notices.notice import EVENTS, Notice
from duepost.store import accounts, changes, webhooks
from duepost.store.changes import RecordChange, StreamRecord
from duepost.telemetry import log


def handle(records: list[StreamRecord]) -> bool:
    """Says whether anything was added to the digest.

    Raises if AWS does. The batch then comes again, and gives notices with the same ids.
    """
    published = [each for each in records if changes.is_of_published_post(each)]
    found = _notices([each for each in records if not changes.is_of_published_post(each)])
    emailed = telling.by_email(found)
    listening = webhooks.every().values() if found or published else ()
    # Only a webhook hears of a published post, so without one it costs no more than that read.
    if any(each.wants(EVENTS["published"]) for each in listening):
        found += _notices(published)
    telling.by_webhook(found, listening)
    return emailed


def _notices(records: list[StreamRecord]) -> list[Notice]:
    changed = [change for record in records if (change := _read(record))]
    # As they are now, so that a notice has the current username.
    owners = accounts.by_id(new.account for _, new, _ in changed if isinstance(new, Post | Series))
    return [each for change in changed if (each := _notice_of(change, owners))]


def _notice_of(change: RecordChange, owners: dict[str, Account]) -> Notice | None:
    match change:
        case RecordChange(Post() | None as old, Post() as new, at):
            return notice.of_post(old, new, owners.get(new.account), at)
        case RecordChange(Series() | None as old, Series() as new, at):
            return notice.of_series(old, new, owners.get(new.account), at)
        case RecordChange(Account() as old, Account() as new, at):
            return notice.of_account(old, new, at)
    return None


def _read(record: StreamRecord) -> RecordChange | None:
    try:
        return changes.read(record)
    except Exception:
        # Reading depends on nothing but the record, so another try would only hold up the rest.
        _dead_letter(record)
        return None


def _dead_letter(record: StreamRecord) -> None:
    """Only the key goes along: an account's image holds its sealed token."""
    key = changes.key_of(record)
    post_id = key.record_id if key.record_kind == "post" else None
    log.exception("unreadable change", key=key.pk, post_id=post_id)
    report = {"unreadable_change": key.pk, "sequence_number": record["dynamodb"]["SequenceNumber"]}
    aws.client("sqs").send_message(
        QueueUrl=settings.get().dead_letter_url, MessageBody=json.dumps(report)
    )
