"""One run of collection for one account. Runs may overlap: every write merges with what is there.

A run changes nothing on the account, so whatever it meets can't hold up a post or send a notice.
"""

from collections.abc import Callable
from contextlib import closing, suppress
from datetime import date, datetime, timedelta
from functools import partial

from msgspec.structs import replace

from duepost import clock
from duepost.accounts import tokens
from duepost.insights import finding, obstacles, reading
from duepost.insights.calls import Meter, Stop
from duepost.insights.ledger import Ledger
from duepost.insights.periods import Period
from duepost.model.account import Account
from duepost.model.collection import Collection, Collector
from duepost.model.figures import AGES, Entry
from duepost.store import figures
from duepost.telemetry import log
from duepost.threads.errors import ThreadsError
from duepost.threads.figures import Reader

# For the calls that are under way when the time is up.
_GRACE = timedelta(seconds=3)
# Threads has been seen to refuse by mistake, so the keeper asks again after this long.
_REFUSAL_LASTS = timedelta(hours=23)
# A refresh reads other posts before those that were read this recently.
_JUST_READ = timedelta(minutes=10)


def collect(account: Account, stop_at: datetime, refreshed: Period | None = None) -> None:
    """Reads what is due. With `refreshed`, it reads that period's posts too, due or not."""
    if obstacles.of_account(account, clock.now()) not in ("removed", "paused"):
        _Run(account, stop_at, refreshed).carry_out()


class _Run:
    def __init__(self, account: Account, stop_at: datetime, refreshed: Period | None) -> None:
        self._account, self._refreshed, self._began_at = account, refreshed, clock.now()
        self._collector: Collector = "refresh" if refreshed else "keeper"
        self._ledger, self._meter = Ledger(account.id), Meter(account.id, 0, stop_at)
        self._before = self._state = figures.change_collection(account.id, self._begun)

    def carry_out(self) -> None:
        try:
            self._match()
            if self._meter.left:
                self._ask_threads()
        finally:
            figures.change_collection(self._account.id, self._ended)

    def _begun(self, state: Collection) -> Collection:
        now = self._began_at
        self._meter.left = state.allowance(self._collector, now) if self._may_call(state) else 0
        return replace(state.charged(self._collector, now, self._meter.left), tried_at=now)

    def _may_call(self, state: Collection) -> bool:
        now = self._began_at
        if obstacles.of_account(self._account, now) or obstacles.is_resting(state, now):
            return False
        if state.refused_at and obstacles.was_refused(self._account, state):
            return bool(self._refreshed) or now >= state.refused_at + _REFUSAL_LASTS
        return True

    def _ended(self, current: Collection) -> Collection:
        """Keeps what another run has stored meanwhile, wherever this one changed nothing."""
        own = {
            name: value
            for name in Collection.__struct_fields__
            if (value := getattr(self._state, name)) != getattr(self._before, name)
        }
        rests = filter(None, (current.rests_until, self._meter.rests_until))
        return replace(
            replace(current, **own).charged(self._collector, self._began_at, -self._meter.left),
            due=self._ledger.applied_to(current.due),
            rests_until=max(rests, default=None),
        )

    def _share(self, part: float) -> datetime:
        """When that part of the time that is left will have passed."""
        return clock.now() + (self._meter.stop_at - clock.now()) * part

    def _match(self) -> None:
        until = self._share(0.25)
        self._state = finding.match_new(self._state, self._ledger)
        if period := self._refreshed:
            finding.match_between(self._account.id, self._ledger, period.start, period.end, until)
        while self._state.unmatched and clock.now() < until:
            self._state = finding.match_more(self._state, self._ledger)

    def _ask_threads(self) -> None:
        try:
            token = tokens.of(self._account)
        except tokens.NoToken as error:
            self._state = replace(self._state, error=str(error))
            return
        self._state = replace(self._state, error=None)
        reader = Reader(token, self._meter.stop_at + _GRACE, self._meter.before_call)
        with closing(reader), suppress(Stop):
            for step in (self._followers, self._list, self._profile_views, self._posts):
                self._try(step, reader)
        self._meter.note_usage(reader)

    def _try(self, step: Callable[[Reader], None], reader: Reader) -> None:
        """One kind of figure may fail for good, which must not cost the others."""
        try:
            step(reader)
        except ThreadsError as error:
            log.warning("figures not collected", account=self._account.id, error=str(error))
            self._meter.note_error(error)
            if not self._meter.rests_until:
                self._state = replace(self._state, error=str(error))
            if error.reason == "dead_token" or not error.http_status:
                raise Stop from None

    @property
    def _audience_is_due(self) -> bool:
        read_at = self._state.audience_read_at
        return not read_at or read_at.date() < self._began_at.date()

    def _followers(self, reader: Reader) -> None:
        """It depends on no post, so a refusal shows that the token lacks the scope."""
        has_failed = self._before.error or self._before.refused_at
        if not (self._audience_is_due or self._refreshed or has_failed):
            return
        try:
            reading.read_followers(self._account.id, reader)
        except ThreadsError as error:
            if error.reason != "permission":
                raise
            self._state = replace(self._state, refused_at=clock.now())
            raise Stop from None
        self._state = replace(self._state, refused_at=None)

    def _list(self, reader: Reader) -> None:
        until, calls_kept = self._share(0.3), self._meter.left // 2
        self._state = finding.list_new(self._state, reader, self._ledger)
        self._state = replace(self._state, collected_at=clock.now())
        while self._state.unlisted and clock.now() < until and self._meter.left > calls_kept:
            self._state = finding.list_more(self._state, reader, self._ledger)
        if self._refreshed and self._before.listed_at:
            finding.list_again(reader, self._ledger, self._refreshed.start, until)

    def _profile_views(self, reader: Reader) -> None:
        if self._audience_is_due or self._refreshed:
            self._state = reading.read_profile_views(self._state, reader)

    def _posts(self, reader: Reader) -> None:
        def read(days: list[date], is_wanted: Callable[[Entry], bool]) -> None:
            reading.read_posts(reader, self._meter, self._ledger, days, is_wanted)

        now = clock.now()
        asked: set[str] = set()

        def is_stale(entry: Entry, period: Period, within: timedelta) -> bool:
            is_new = entry.threads_id not in asked and period.holds(entry.published_at)
            if is_wanted := is_new and _may_have_changed(entry, now, within):
                asked.add(entry.threads_id)
            return is_wanted

        if period := self._refreshed:
            for within in (_JUST_READ, timedelta(0)):
                read(period.utc_days, partial(is_stale, period=period, within=within))
        due = self._ledger.applied_to(self._state.due)
        days = [date.fromisoformat(day) for day, at in due.items() if at <= now]
        read(days, lambda it: it.due_at is not None and it.due_at <= now)
        if self._meter.post_error and not self._meter.has_read_a_post:
            raise self._meter.post_error


def _may_have_changed(entry: Entry, now: datetime, within: timedelta) -> bool:
    """Whether it was not read within that span. After a month, once a day is enough."""
    if not entry.latest:
        return not entry.deleted
    if entry.latest.at >= entry.published_at + AGES["month"][0]:
        within = timedelta(days=1)
    return not entry.deleted and entry.latest.at <= now - within
