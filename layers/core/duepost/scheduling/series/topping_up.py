"""Stores a series together with the posts that it needs, for a person's change and for a tick."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from datetime import datetime, timedelta

import msgspec
from msgspec.structs import replace

from duepost import aws, clock, settings
from duepost.errors import Conflict, Unavailable
from duepost.model import lifecycle
from duepost.model.actor import Actor
from duepost.model.content import UPLOAD_SCHEME
from duepost.model.post import Post
from duepost.model.series import BY_SERIES, Series
from duepost.publishing import enqueue
from duepost.scheduling.series import date_posts, planning
from duepost.scheduling.series.planning import Aligning, Posts
from duepost.scheduling.series.recurrence import Recurrence
from duepost.store import accounts, posts, upload_records
from duepost.store import series as series_store
from duepost.store.repository import MAX_RACES, TOKENS_KEPT
from duepost.telemetry import log

Decide = Callable[[Series, Posts], Series]
# Changes the posts that are about to be stored, given all the series' posts as they will be.
Amend = Callable[[Posts], list[Post]]

# A series in trouble is tried again this often. AWS may fail for this long before that is trouble.
_TROUBLE_DELAY = timedelta(minutes=5)
# A transaction holds 100 items and 4 MB, with the series and what the indexes need.
_MOST_POSTS, _MOST_BYTES = 99, 3_400_000


def with_posts(series: Series) -> tuple[Series, dict[str, Post]]:
    """A post that is gone may have been published, so its date is dropped, not made again."""
    found = {post.id: post for post in posts.repo.find_many(series.post_ids)}
    present = tuple(date for date in series.made if series.post_id(date.made_for) in found)
    return replace(series, made=present), found


def change(series_id: str, decide: Decide, by: Actor, amend: Amend | None = None) -> Series:
    """Reads, decides and writes, and decides again if the series or a post changed meanwhile."""
    series = series_store.repo.get(series_id)
    for _ in range(MAX_RACES):
        if stored := store(series, decide, by, amend):
            return stored
        read, series = series, series_store.repo.get(series_id)
        if series.version - read.version > TOKENS_KEPT:
            break  # Our write may have won and its token been dropped, so don't repeat it.
    raise Unavailable("This series is changing quickly. Read it, then try again.")


def store(read: Series, decide: Decide, by: Actor, amend: Amend | None = None) -> Series | None:
    """None if another write won. Then nothing is stored."""
    series, found = with_posts(read)
    series = decide(series, found)
    now, account = clock.now(), accounts.repo.find(series.account)
    if not account or account.state != "connected":
        series = series.ended(now, BY_SERIES, lifecycle.ACCOUNT_REMOVED)
    dates = Recurrence.of(series) if series.state == "active" else None
    trouble = _missing_file(series) if dates else None
    if dates and not trouble:
        series = planning.extended(series, dates, found, now)
    if unread := [post_id for post_id in series.post_ids if post_id not in found]:
        found |= {post.id: post for post in posts.repo.find_many(unread)}
    username, tries = account.username if account else "", settings.rules().max_attempts
    series, changed = Aligning(series, dates, username, tries, now, by).outcome(found)
    series = _with_trouble(series, trouble, now)
    if amend:
        latest = {post.id: post for post in changed}
        changed = list((latest | {post.id: post for post in amend(found | latest)}).values())
    if series == read and read.version and not changed:
        return read
    _require_fit(changed)
    return enqueue.save_with(series_store.repo, series, changed)


def _require_fit(changed: Sequence[Post]) -> None:
    """The series leaves room for its own posts, but people can enlarge and revive them."""
    if len(changed) > _MOST_POSTS or len(msgspec.json.encode(changed)) > _MOST_BYTES:
        raise Conflict(
            f"This would change {len(changed)} posts of the series at once, which are too many or "
            "too large. Cancel some that were edited or retried on their own, then try again."
        )


def top_up(series_id: str, revived: Sequence[Post] = ()) -> Series:
    return change(series_id, lambda it, _: planning.with_dates_of(it, revived), BY_SERIES)


def top_up_if_due(series: Series) -> Series:
    """For a request that has succeeded. If this fails, the next tick does it."""
    if series.top_up_at and series.top_up_at <= clock.now():
        with suppress(*aws.ERRORS, Unavailable):
            return top_up(series.id)
    return series


def after_changes(changes: Iterable[tuple[Post, Post]]) -> None:
    """Each is a post as it was and as it is. One that left its date no longer counts as ahead."""
    touched: dict[str, list[Post]] = {}
    for old, new in changes:
        if old.series and (old.state, old.scheduled_at) != (new.state, new.scheduled_at):
            touched.setdefault(old.series.id, []).append(new)
    for series_id in () if settings.get().paused else sorted(touched):
        try:
            top_up(series_id, list(filter(date_posts.is_unfinished, touched[series_id])))
        except Exception:  # The posts are stored, so their request has succeeded.
            log.warning("left to the next top-up", series=series_id, exc_info=True)


def on_tick(series_id: str) -> None:
    """Raises nothing, so that one series can't stop the others."""
    try:
        top_up(series_id)
    except Exception as error:
        log.exception("a series could not be topped up", series=series_id)
        may_pass = isinstance(error, (*aws.ERRORS, Unavailable))
        cause = f"duepost met an error ({type(error).__name__}), and keeps trying."

        def troubled(series: Series) -> Series:
            now = clock.now()
            if not series.top_up_at or (may_pass and now < series.top_up_at + _TROUBLE_DELAY):
                return series
            return _with_trouble(series, series.trouble or cause, now)

        with suppress(Exception):
            series_store.repo.change(series_id, troubled)


def _missing_file(series: Series) -> str | None:
    wanted = [url.removeprefix(UPLOAD_SCHEME) for url in series.uploads]
    there = sum(it.state != "removing" for it in upload_records.uploads.find_many(wanted))
    return "One of its files is gone. Upload it again." if there < len(wanted) else None


def _with_trouble(series: Series, trouble: str | None, now: datetime) -> Series:
    if trouble and not series.trouble:
        series = series.noting(now, "stuck", BY_SERIES, trouble)
    if trouble:
        return replace(series, trouble=trouble, top_up_at=now + _TROUBLE_DELAY, finished_at=None)
    return replace(series, trouble=None)
