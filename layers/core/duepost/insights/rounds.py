"""The keeper's task: a run of collection for each account, within a share of the hour's time."""

from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from math import ceil

from duepost import clock, parallel
from duepost.insights import collecting
from duepost.model.account import Account
from duepost.store import accounts, figures

# The rest is for the backfill and the sweep.
_LONGEST = timedelta(seconds=150)
_SHORTEST_RUN = timedelta(seconds=10)
_AT_ONCE = 4
_NEVER = datetime.min.replace(tzinfo=UTC)


def run(found: Sequence[Account], deadline: datetime) -> None:
    """If time runs out, the accounts that were left come first in the next round."""
    deadline = min(deadline, clock.now() + _LONGEST)
    ids = [account.id for account in found if account.state == "connected"]
    tried_at = {each.id: each.tried_at for each in figures.collections.find_many(ids)}
    ids.sort(key=lambda id: tried_at.get(id) or _NEVER)
    errors: list[Exception] = []
    waiting = list(reversed(ids))

    def work_off(_: int) -> None:
        while (now := clock.now()) < deadline:
            share = (deadline - now) / max(1, ceil(len(waiting) / _AT_ONCE))
            try:
                account_id = waiting.pop()
            except IndexError:
                return
            try:
                # Read again, since its token may have been refreshed, or the account removed.
                if account := accounts.repo.find(account_id):
                    collecting.collect(account, min(deadline, now + max(share, _SHORTEST_RUN)))
            except Exception as error:
                errors.append(error)

    parallel.each(work_off, range(min(_AT_ONCE, len(ids))))
    if errors:  # Never Threads' own, so the stack needs a look.
        raise ExceptionGroup("Figures could not be collected.", errors)
