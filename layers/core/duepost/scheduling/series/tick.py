"""The dispatcher's second job, after it has sent the posts that are due."""

from datetime import datetime, timedelta

from duepost import clock, parallel, settings
from duepost.store import due

_AT_ONCE = 8
_MOST = 1000
_RESERVE = timedelta(seconds=10)


def run(deadline: datetime) -> None:
    """A paused stack may be in the middle of a restore, so no series moves on in it."""
    if settings.get().paused or not (ids := due.series_ids(clock.now(), _MOST)):
        return
    from duepost.scheduling.series import topping_up  # Kept out of most cold starts.

    for start in range(0, len(ids), _AT_ONCE):
        if clock.now() < deadline - _RESERVE:
            parallel.each(topping_up.on_tick, ids[start : start + _AT_ONCE])
