"""The hourly run. Its tasks are independent, and the next run does whatever this one left."""

from collections.abc import Callable
from datetime import datetime, timedelta
from functools import partial

from duepost import clock, parallel
from duepost.insights import rounds
from duepost.maintenance import backfill, sweep, token_refresh, withdrawal
from duepost.store import accounts, deletions
from duepost.telemetry import log

# Enough for a refresh and a check that both time out. A refreshed token must get stored.
_RESERVE = timedelta(seconds=60)


class TasksFailed(Exception):
    """Ends the run as an error, for the alarm, once all the other tasks are done."""


def run(deadline: datetime) -> int:
    """Gives the number of accounts."""
    last_start = deadline - _RESERVE
    found = accounts.every()
    # If time runs out, those that were left come first in the next run.
    found.sort(key=lambda account: account.token_checked_at or account.connected_at)
    tasks = {f"account {account.id}": partial(token_refresh.maintain, account) for account in found}
    for deletion in deletions.unfinished():
        tasks[f"deletion {deletion.id}"] = partial(withdrawal.carry_out, deletion, last_start)
    done = parallel.each(lambda name: _try(name, tasks[name], last_start), list(tasks))
    # After the deletions, so that it writes nothing for an account that one has just erased.
    done.append(_try("insights", partial(rounds.run, found, last_start), last_start))
    # Last, since each may use all the time that is left.
    done.append(_try("backfill", partial(backfill.run, last_start), last_start))
    done.append(_try("media sweep", partial(sweep.run, last_start), last_start))
    if not all(done):
        raise TasksFailed(f"{done.count(False)} of {len(done)} tasks failed. The log has each.")
    return len(found)


def _try(name: str, task: Callable[[], object], last_start: datetime) -> bool:
    try:
        if clock.now() < last_start:
            task()
    except Exception:
        log.exception("task failed", task=name)  # Users' log queries may name this field.
        return False
    return True
