"""Decides whether collection may make one more call to Threads."""

import threading
from datetime import datetime, timedelta

from duepost import clock
from duepost.insights import obstacles
from duepost.store import accounts
from duepost.threads.errors import ThreadsError
from duepost.threads.figures import Reader

# Of Threads' own count, which includes publishing. The other half is left to that.
_MOST_USED_PERCENT = 50
_REST = timedelta(hours=1)
_ACCOUNT_READ_EVERY = timedelta(seconds=2)


class Stop(Exception):
    """The run may make no further call. The next one goes on from here."""


class Meter:
    """Counts the calls of one run. Threads may share it."""

    def __init__(self, account_id: str, allowance: int, stop_at: datetime) -> None:
        self.left, self.stop_at = allowance, stop_at
        self.rests_until: datetime | None = None
        # One post may fail for good, so that is told only if no other could be read.
        self.post_error: ThreadsError | None = None
        self.has_read_a_post = False
        self._account_id, self._account_read_at = account_id, clock.now()
        self._lock = threading.Lock()

    def before_call(self, reader: Reader) -> None:
        with self._lock:
            self.note_usage(reader)
            if self.rests_until or not self.left or self.is_late or self._meets_obstacle():
                raise Stop
            self.left -= 1

    @property
    def is_late(self) -> bool:
        return clock.now() >= self.stop_at

    def note_usage(self, reader: Reader) -> None:
        if reader.used_percent >= _MOST_USED_PERCENT:
            self._rest(clock.now() + _REST)

    def note_error(self, error: ThreadsError) -> None:
        if error.retry_at or error.reason in ("throttled", "rate_limit"):
            self._rest(error.retry_at or clock.now() + _REST)

    def _rest(self, until: datetime) -> None:
        self.rests_until = max(until, self.rests_until or until)

    def _meets_obstacle(self) -> bool:
        """A publisher may find an outage, or be told a time, while a run is under way."""
        now = clock.now()
        if now < self._account_read_at + _ACCOUNT_READ_EVERY:
            return False
        account = accounts.repo.find(self._account_id)
        if not account or obstacles.of_account(account, now):
            return True
        self._account_read_at = now
        return False
