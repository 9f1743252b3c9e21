"""Tells an outage from a post's own failure, by a probe that doesn't depend on the post."""

from datetime import datetime, timedelta

from msgspec.structs import replace

from duepost import clock, settings, telemetry
from duepost.accounts import tokens
from duepost.model import timing
from duepost.model.account import Account, Outage
from duepost.model.post import Post
from duepost.publishing.pacing import PROBE_TIMEOUT, Suspended
from duepost.store import accounts, outage_notices, queue
from duepost.store.outage_notices import OutageNotice
from duepost.store.queue import DelayedMessage, Message
from duepost.telemetry import log
from duepost.threads.client import Threads
from duepost.threads.errors import ThreadsError

# An outage that has held a post for this long gets its notice.
TELL_AFTER = timedelta(minutes=15)
# An account that goes down this long after another's notice gets one of its own.
_NOTICE_COVERS = timedelta(hours=6)
# The container is never published, and Threads drops it after a day.
PROBE = {"media_type": "TEXT", "text": "duepost probe"}
# A wait that Threads names is slept through if it is this short, so that the probe can follow.
_SHORT_WAIT = timedelta(seconds=5)


def after_failure(threads: Threads, post: Post) -> None:
    """Returns if the transient failure that was just met is the post's own."""
    outage = accounts.repo.get(post.account).outage_at(clock.now())
    if not outage:
        if threads.no_calls_until and can_probe(threads):
            clock.sleep_until(threads.no_calls_until)
        outage = _probe(threads, post.account)
    if outage:
        raise _wait(post, outage)


def can_probe(threads: Threads) -> bool:
    return not threads.no_calls_until or threads.no_calls_until <= clock.now() + _SHORT_WAIT


def require_none(account: Account, post: Post) -> None:
    """Returns unless the account is in an outage. If its probe is due, this makes it."""
    outage = account.outage_at(clock.now())
    if outage and _probe_is_due(outage, post):
        now = clock.now()
        # Of the posts that wake together, one probes. The others look again when it must be over.
        over_at = now + min(settings.rules().probe_interval, PROBE_TIMEOUT)
        outage = replace(outage, probed_at=now, next_probe_at=over_at)
        if accounts.repo.put(replace(account, outage=outage)):
            with tokens.threads_for(account) as threads:
                outage = _probe(threads, account.id)
            # Only after a probe, since no notice should tell of an outage that is over.
            if outage and clock.now() >= _tell_at(post, outage):
                _tell(account.id, outage)
    if outage:
        raise _wait(post, outage)


def tell_of_named_wait(account_id: str) -> None:
    account = accounts.repo.get(account_id)
    outage = account.outage_at(clock.now())
    if outage and account.named_time_after(clock.now()):
        _tell(account.id, outage)


def _wait(post: Post, outage: Outage) -> Suspended:
    """If Threads has named a time so late that no probe can bring the notice, a message does."""
    tell_at, now = _tell_at(post, outage), clock.now()
    next_chance = max(tell_at, now) + settings.rules().probe_interval
    if not outage.told and tell_at <= now + queue.MAX_DELAY and outage.next_probe_at > next_chance:
        queue.send(DelayedMessage(Message(post.account, "outage"), post.account, tell_at))
    return Suspended("outage", outage.next_probe_at)


def _tell_at(post: Post, outage: Outage) -> datetime:
    return max(outage.since, timing.meant_at(post)) + TELL_AFTER


def _probe_is_due(outage: Outage, post: Post) -> bool:
    # Whoever retries one post by hand thinks that Threads is back.
    is_asked_for = not post.backlog and outage.probed_at < (post.restarted_at or outage.probed_at)
    return is_asked_for or clock.now() >= outage.next_probe_at


def _probe(threads: Threads, account_id: str) -> Outage | None:
    """Stores what it finds. Any answer but a transient error shows that Threads is up."""
    started, error = clock.now(), None
    try:
        threads.create(PROBE, started + PROBE_TIMEOUT)
    except ThreadsError as met:
        if met.failure().may_be_outage:
            error = met
    before: Outage | None = None

    def decide(account: Account) -> Account:
        nonlocal before
        before = account.outage_at(started)
        return replace(account, outage=error and _went_on(before, error, started))

    after = accounts.repo.change(account_id, decide).outage
    if after and not before:
        log.warning("outage began", account=account_id, error=after.error)
        telemetry.measure({"Outages": 1})
    elif before and not after:
        seconds = round((started - before.since).total_seconds())
        log.info("outage ended", account=account_id, seconds=seconds)
    return after


def _went_on(outage: Outage | None, error: ThreadsError, now: datetime) -> Outage:
    next_at = now + settings.rules().probe_interval
    if error.retry_at:
        next_at = max(next_at, error.retry_at) if error.was_sent else error.retry_at
    new = Outage(since=now, probed_at=now, next_probe_at=next_at, error=str(error))
    if not outage:
        return new
    return replace(new, since=outage.since, lasting=outage.lasting, told=outage.told)


def _tell(account_id: str, outage: Outage) -> None:
    """Marks the account, which sends the notice."""
    if outage.told:
        return
    is_first = _takes_stacks_notice(account_id, outage)

    def marked(account: Account) -> Account:
        if not account.outage:
            return account
        told = account.outage.told or is_first
        return replace(account, outage=replace(account.outage, lasting=True, told=told))

    if is_first or not outage.lasting:
        accounts.repo.change(account_id, marked)


def _takes_stacks_notice(account_id: str, outage: Outage) -> bool:
    """False if another account's notice already tells the whole stack of this outage."""
    latest = outage_notices.repo.find(outage_notices.ID)
    if latest and latest.account != account_id and _covers(latest, outage):
        return False
    mine = OutageNotice(id=outage_notices.ID, account=account_id, at=clock.now())
    return bool(outage_notices.repo.put(replace(mine, version=latest.version if latest else 0)))


def _covers(notice: OutageNotice, outage: Outage) -> bool:
    """An account learns of an outage only at its next post, which can be long after the notice."""
    if outage.since <= notice.at:
        return True
    other = accounts.repo.find(notice.account)
    theirs = other.outage_at(clock.now()) if other else None
    return bool(theirs and theirs.since <= notice.at and outage.since < notice.at + _NOTICE_COVERS)
