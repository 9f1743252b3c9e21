"""Copies a backup of the table into the stack's own table, so that nothing goes out twice.

DynamoDB restores only into a new table, which the stack knows nothing of. So the items are copied
from there, with the caller's AWS credentials. An item that the stack still has is newer than the
backup's and is kept, which also makes a second run harmless.

A backup doesn't know what was published after it was taken. Every post that may have been is
*held*: `restore_holds` decides which.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from typing import TypeVar

from msgspec.structs import replace

from duepost import aws, clock, settings
from duepost.access import policy
from duepost.accounts import tokens
from duepost.errors import Conflict, Invalid, Unavailable
from duepost.maintenance import restore_holds
from duepost.model import timing
from duepost.model.account import Account
from duepost.model.actor import Actor
from duepost.model.post import Post
from duepost.model.record import Record
from duepost.model.series import Series
from duepost.notices.webhooks import upkeep
from duepost.publishing import lookup
from duepost.scheduling.series import planning
from duepost.scheduling.series.recurrence import Recurrence
from duepost.store import accounts, all_items, posts, webhooks
from duepost.store import series as series_store
from duepost.store.kinds import REPOSITORIES
from duepost.store.repository import LaterFormat, Repository, Unreadable
from duepost.store.webhooks import Webhooks
from duepost.threads.client import Edge, Listed
from duepost.threads.errors import ThreadsError

R = TypeVar("R", bound=Record)

# Keys and sessions may have been revoked since, and the rest of these are of no use later.
# "ticket" is the stored kind of one-time codes.
_LEFT_BEHIND = {
    "key",
    "session",
    "ticket",
    "meta",
    "digest",
    "backfill",
    "rehearsal",
    "reminder",
    "outage_notice",
    "webhook_deliveries",
}


@dataclass
class RestoreSummary:
    restored: int = 0
    kept: int = 0
    # Why each post was held, by id.
    held: dict[str, str] = field(default_factory=dict)
    # Those of them that may well be live, and so are not released with the rest.
    to_look_for: list[str] = field(default_factory=list)
    # The posts of accounts that have been removed since.
    cancelled: list[str] = field(default_factory=list)
    # Posts on Threads, made since the backup, that match none of its posts.
    unknown: list[str] = field(default_factory=list)
    # What was left out, and why.
    problems: list[str] = field(default_factory=list)

    def count(self, was_restored: bool) -> None:
        self.restored += was_restored
        self.kept += not was_restored

    def note(self, stopped: Post) -> None:
        if not stopped.failure or not stopped.is_held:
            self.cancelled.append(stopped.id)
            return
        self.held[stopped.id] = stopped.failure.message
        if stopped.failure.reason == "may_be_live":
            self.to_look_for.append(stopped.id)


def restore(backup_table: str, taken_at: datetime, actor: Actor) -> RestoreSummary:
    policy.require(actor, "restore")
    if not settings.get().paused:
        raise Conflict("Deploy the stack with Paused=true first, so that nothing goes out unseen.")
    if backup_table == settings.get().table:
        raise Invalid.at("table", "This is the stack's own table. Name the restored copy.")
    if taken_at > clock.now():
        raise Invalid.at("taken_at", "A backup can't have been taken in the future.")
    summary = RestoreSummary()
    posts_of: dict[str, list[Post]] = defaultdict(list)
    for kind, record in _records_in(backup_table):
        if kind in _LEFT_BEHIND:
            continue
        if isinstance(record, Unreadable):
            summary.problems.append(f"The backup's {record}")
        elif isinstance(record, Post):
            posts_of[record.account].append(record)
        elif isinstance(record, Account):
            _restore_account(record, summary)
        elif isinstance(record, Series):
            _restore_series(record, summary)
        elif isinstance(record, Webhooks):
            _restore_webhooks(record, summary)
        else:
            summary.count(bool(REPOSITORIES[kind].put(replace(record, version=0))))
    for account_id, its_posts in posts_of.items():
        _restore_posts(account_id, its_posts, taken_at, summary)
    return summary


def _records_in(table: str) -> Iterator[tuple[str, Record | Unreadable]]:
    try:
        yield from all_items.records_in(table)
    except aws.ERRORS as error:
        raise Unavailable(f"The table {table} can't be read: {error}") from error


def _present(repo: Repository[R], record: R) -> R | None:
    """The stack's own copy. A damaged one is deleted, to make way for the backup's."""
    try:
        return repo.find(record.id)
    except LaterFormat:
        key = repo.key(record.id)
        raise Conflict(f"{key} comes from a later release. Restore with that one.") from None
    except Unreadable:
        repo.discard(record.id)
        return None


def _restore_account(account: Account, summary: RestoreSummary) -> None:
    if _present(accounts.repo, account):
        summary.count(False)
        return
    if account.sealed_token:
        try:
            # A new stack has a new key.
            account = replace(account, sealed_token=tokens.seal(account.id, tokens.of(account)))
        except tokens.NoToken as error:
            account = replace(account, sealed_token=None, token_dead=str(error))
    summary.count(bool(accounts.repo.put(replace(account, version=0))))


def _restore_series(series: Series, summary: RestoreSummary) -> None:
    """Its dates since the backup may have gone out as posts that the backup doesn't have."""
    if _present(series_store.repo, series):
        summary.count(False)
        return
    now = clock.now()
    if series.state in ("active", "paused"):
        why = "They came after the backup that was restored."
        series = planning.skipping(series, Recurrence.of(series), now + timing.CLAIM_AHEAD, why=why)
        series = replace(series, begins_after=now + timing.CLAIM_AHEAD, top_up_at=now)
    summary.count(bool(series_store.repo.put(replace(series, version=0))))


def _restore_webhooks(saved: Webhooks, summary: RestoreSummary) -> None:
    _present(webhooks.repo, saved)
    restored, problems = upkeep.restore(saved)
    summary.count(bool(restored))
    summary.problems += problems


def _restore_posts(
    account_id: str, saved: list[Post], taken_at: datetime, summary: RestoreSummary
) -> None:
    kept = {post.id: own for post in saved if (own := _present(posts.repo, post))}
    summary.kept += len(kept)
    missing = [post for post in saved if post.id not in kept]
    unpublished = [post for post in missing if post.state != "published"]
    account = accounts.repo.find(account_id)
    live: list[Listed] = []
    is_connected = account is not None and account.state == "connected"
    if account and is_connected and unpublished:
        try:
            live = _unrecorded(account, [*saved, *kept.values()], unpublished, taken_at)
        except (ThreadsError, tokens.NoToken) as error:
            summary.problems.append(
                f"The posts of @{account.username} were left out, since Threads didn't show what "
                f"it has published. Fix that, then restore again. {error}"
            )
            return
    if account and is_connected:
        stopped, unknown = restore_holds.held(unpublished, live, clock.now())
        summary.unknown += [f"@{account.username}: {text or '(no text)'}" for text in unknown]
    else:
        stopped = restore_holds.cancelled(unpublished, clock.now())
    for post in stopped.values():
        summary.note(post)
    for post in missing:
        summary.count(bool(posts.repo.put(replace(stopped.get(post.id, post), version=0))))


def _unrecorded(
    account: Account, known: list[Post], unpublished: list[Post], taken_at: datetime
) -> list[Listed]:
    """What went live since the backup, and is not on record as a part of a known post."""
    recorded = {threads_id for post in known for threads_id in post.threads_ids}
    edges: set[Edge] = {"threads", *map(lookup.edge_of, unpublished)}
    with tokens.threads_for(account) as threads:
        since = taken_at - timing.CLAIM_AHEAD
        live = [each for edge in edges for each in threads.live_since(edge, since)]
    return [each for each in live if str(each.id) not in recorded]
