"""Folds a burst of notices into one email.

The stream's shards are read in parallel, so no batch holds a whole burst. Notices gather in one
item, and the first poll after the burst is over sends them. They leave the item only after SNS
has taken the email: a crash can repeat one, but not lose one.
"""

from collections import Counter
from collections.abc import Sequence
from datetime import datetime, timedelta

from msgspec.structs import replace

from duepost import aws, clock, settings
from duepost.notices import emails
from duepost.notices.notice import DRAFT_KINDS, Notice
from duepost.store import digests
from duepost.store.digests import Digest, EmailEntry
from duepost.telemetry import log

# SNS takes 256 KiB and an item 400 KB, in which JSON's escapes can double the text.
MAX_BYTES = 100_000
# Of each kind. Drafts come by the hundred, and must leave room for what has failed.
MAX_DRAFTS = 10
# A burst that doesn't end still gets its email, after this many times `DigestSeconds`.
_MAX_QUIET_PERIODS = 8
# The notifier's timeout.
_SENDING_TIME = timedelta(seconds=55)
_IDS_KEPT = 500


def add(notices: Sequence[Notice]) -> None:
    if not notices:
        return
    entries = [emails.entry(notice) for notice in notices]
    since, now = min(notice.at for notice in notices), clock.now()

    def joined(held: Digest) -> Digest:
        if not _is_waiting(held):
            held = replace(held, since=since, first_at=now)
        return _with(replace(held, since=min(held.since, since), last_at=now), entries)

    digests.repo.upsert(Digest(id=digests.ID, since=since, first_at=now, last_at=now), joined)


def send_if_due() -> None:
    held, now = digests.repo.find(digests.ID), clock.now()
    if not held or not _is_waiting(held) or now < max(_due_at(held), held.sending_until or now):
        return
    if digests.repo.put(replace(held, sending_until=now + _SENDING_TIME)):
        _send(held)
        digests.repo.change(digests.ID, lambda current: _without(current, held))


def forget(username: str) -> None:
    """Drops an erased account's waiting notices, which quote its posts. The erasure's own stays."""

    def without_them(held: Digest) -> Digest:
        kept = (it for it in held.entries if it.username != username or it.kind == "erased")
        return replace(held, entries=tuple(kept))

    if digests.repo.find(digests.ID):
        digests.repo.change(digests.ID, without_them)


def overdue_by() -> timedelta:
    """How long an email has been ready to go."""
    held = digests.repo.find(digests.ID)
    if not held or not _is_waiting(held):
        return timedelta()
    return clock.now() - _due_at(held)


def _is_waiting(digest: Digest) -> bool:
    return bool(digest.entries or digest.unlisted)


def _due_at(digest: Digest) -> datetime:
    quiet = settings.get().notices.digest_quiet
    return min(digest.last_at + quiet, digest.first_at + _MAX_QUIET_PERIODS * quiet)


def _with(digest: Digest, new: Sequence[EmailEntry]) -> Digest:
    entries, unlisted = {each.id: each for each in digest.entries}, Counter(digest.unlisted)
    size = sum(len(each.text.encode()) for each in digest.entries)
    listed, told = Counter(each.kind for each in digest.entries), list(digest.told)
    for entry in new:
        if entry.id in entries or entry.id in told:
            continue
        listed[entry.kind] += 1
        if entry.kind in DRAFT_KINDS and listed[entry.kind] > MAX_DRAFTS:
            unlisted[entry.kind] += 1
            told.append(entry.id)
            continue
        size += len(entry.text.encode())
        if size <= MAX_BYTES:
            entries[entry.id] = entry
        else:
            unlisted[entry.kind] += 1
    return replace(
        digest,
        entries=tuple(entries.values()),
        unlisted=dict(unlisted),
        told=tuple(told[-_IDS_KEPT:]),
    )


def _without(digest: Digest, sent: Digest) -> Digest:
    told = {entry.id for entry in sent.entries}
    return replace(
        digest,
        entries=tuple(entry for entry in digest.entries if entry.id not in told),
        unlisted=dict(Counter(digest.unlisted) - Counter(sent.unlisted)),
        first_at=sent.last_at,
        sending_until=None,
        told=(*digest.told, *told)[-_IDS_KEPT:],
    )


def _send(digest: Digest) -> None:
    stack = settings.get()
    email = emails.compose(digest.entries, digest.unlisted, digest.since, clock.now(), stack.stack)
    aws.client("sns").publish(
        TopicArn=stack.notices.topic, Subject=email.subject, Message=email.body
    )
    log.info("email sent", notices=len(digest.entries) + sum(digest.unlisted.values()))
