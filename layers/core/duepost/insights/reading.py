"""Reads figures from Threads: those of posts, and the account's own."""

from collections.abc import Callable, Iterable, Sequence
from datetime import date, datetime, timedelta
from functools import partial, reduce
from math import ceil
from typing import Any

from msgspec.structs import replace

from duepost import clock, parallel
from duepost.insights.calls import Meter, Stop
from duepost.insights.ledger import Change, Ledger
from duepost.model.collection import Collection
from duepost.model.figures import METRICS, Entry, Reading
from duepost.schemas.insights import MAX_DAYS
from duepost.store import figures
from duepost.store.figures import FollowerCount
from duepost.threads.errors import ThreadsError
from duepost.threads.figures import Reader, is_gone

_AT_ONCE = 5
# So many days are in memory together.
_DAYS_A_STEP = 10
# The longest range that Threads takes is unknown.
_VIEWS_A_CALL = timedelta(days=30)
# Threads may still correct the last days' views.
_VIEWS_OVERLAP = timedelta(days=3)

Step = Callable[[Entry], Entry]


def read_posts(
    reader: Reader,
    meter: Meter,
    ledger: Ledger,
    days: Iterable[date],
    is_wanted: Callable[[Entry], bool],
) -> None:
    """Newest first. What was read is stored, however it ends."""
    left = sorted(days, reverse=True)
    for start in range(0, len(left), _DAYS_A_STEP):
        if meter.is_late:
            raise Stop
        wanted = filter(is_wanted, ledger.read(left[start : start + _DAYS_A_STEP]))
        changes: list[tuple[Entry, Change]] = []
        try:
            _read_each(reader, meter, sorted(wanted, key=lambda it: it.published_at)[::-1], changes)
        finally:
            ledger.change(changes)


def _read_each(
    reader: Reader, meter: Meter, wanted: Sequence[Entry], changes: list[tuple[Entry, Change]]
) -> None:
    def read(entry: Entry) -> ThreadsError | None:
        steps: list[Step] = []
        try:
            return _read_post(reader, meter, entry, steps)
        finally:
            changes.append((entry, lambda old: reduce(lambda it, do: do(it), steps, old or entry)))

    for start in range(0, len(wanted), _AT_ONCE):
        errors = parallel.each(read, wanted[start : start + _AT_ONCE])
        # One post may fail for good. When all do, it is Threads.
        if errors[0] and len(errors) > 1 and all(it and it.kind == "transient" for it in errors):
            raise errors[0]


def _read_post(
    reader: Reader, meter: Meter, entry: Entry, steps: list[Step]
) -> ThreadsError | None:
    first = _reading(reader, meter, entry.threads_id)
    if isinstance(first, ThreadsError):
        steps.append(partial(Entry.with_failure, now=clock.now()))
        return first
    steps.append(partial(Entry.with_reading, new=first))
    for part in entry.later_parts:
        if isinstance(found := _reading(reader, meter, part.threads_id), Reading):
            steps.append(partial(Entry.with_part_reading, threads_id=part.threads_id, new=found))
    return None


def _reading(reader: Reader, meter: Meter, threads_id: str) -> Reading | ThreadsError:
    """Gives an error that may be the post's own, and raises one that is the account's."""
    try:
        found = reader.of_post(threads_id)
    except ThreadsError as error:
        meter.note_error(error)
        if meter.rests_until or error.reason == "dead_token":
            raise
        if meter.is_late:
            raise Stop from None
        if not is_gone(error):
            meter.post_error = error
        return error
    meter.has_read_a_post = True
    known: dict[str, Any] = {name: found[name] for name in METRICS if found.get(name) is not None}
    if not known:
        return ThreadsError("Threads gave no figures for this post.", is_transient=False)
    return Reading(at=clock.now(), **known)


def read_followers(account_id: str, reader: Reader) -> None:
    if (followers := reader.followers()) is not None:
        figures.add_audience(account_id, [FollowerCount(clock.now(), followers)], {})


def read_profile_views(state: Collection, reader: Reader) -> Collection:
    """Since they were last read. The first time, as far back as one report can reach."""
    now, read_at = clock.now(), state.audience_read_at
    first = now - timedelta(MAX_DAYS)
    first = max(first, read_at - _VIEWS_OVERLAP) if read_at else first
    ends = [now - _VIEWS_A_CALL * number for number in range(ceil((now - first) / _VIEWS_A_CALL))]

    def read(until: datetime) -> None:
        views.update(reader.profile_views(max(first, until - _VIEWS_A_CALL), until))

    views: dict[date, int] = {}
    try:
        parallel.each(read, ends)
    finally:
        figures.add_audience(state.id, [], views)
    return replace(state, audience_read_at=now)
