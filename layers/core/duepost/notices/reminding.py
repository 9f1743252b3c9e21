"""Reminds of the drafts that near or pass their time. No write marks that, so a tick must look.

Each tick goes on from where the last one that found anything had come to, so a late or lost one
loses nothing, and an idle one writes nothing. The progress is stored after the notices are: a
crash repeats them, with the same ids.
"""

from datetime import UTC, datetime, timedelta

from msgspec.structs import replace

from duepost import clock
from duepost.model import reviewing
from duepost.notices import notice, telling
from duepost.notices.notice import Notice
from duepost.store import accounts, listing, posts, reminders
from duepost.store.reminders import Progress

MAX_A_TICK = 500
# Time for a draft to show in the index, before the reminders move past its moment.
_INDEX_LAG = timedelta(seconds=15)
_BEGINNING = datetime(1970, 1, 1, tzinfo=UTC)


def tick() -> bool:
    """Says whether anything was added to the digest."""
    now = clock.now()
    first = Progress(id=reminders.ID, began_at=now, until=_BEGINNING)
    progress = reminders.repo.find(reminders.ID) or first
    horizon = max(now - _INDEX_LAG, progress.until)
    due = _candidates(progress, horizon)
    if not due and progress.version:
        return False
    emailed = telling.tell(_notices(due[:MAX_A_TICK], progress, now))
    until, post_id = due[MAX_A_TICK - 1] if due[MAX_A_TICK:] else (horizon, listing.LAST)
    reminders.repo.put(replace(progress, until=until, post_id=post_id))
    return emailed


def _candidates(progress: Progress, horizon: datetime) -> list[tuple[datetime, str]]:
    """Each moment that has come at which a draft may need a reminder, with the draft's id."""
    return sorted(
        (at - lead, post_id)
        for at, post_id in reminders.drafts_between(progress.until, horizon + reviewing.NEAR)
        for lead in (*reviewing.LEADS, timedelta())
        if (at - lead, post_id) > (progress.until, progress.post_id) and at - lead <= horizon
    )


def _notices(due: list[tuple[datetime, str]], progress: Progress, now: datetime) -> list[Notice]:
    drafts, wanted = posts.repo.find_many(list(dict.fromkeys(id for _, id in due))), set(due)
    owners = accounts.by_id(draft.account for draft in drafts)
    found = (
        notice.of_reminder(draft, urgency, owners.get(draft.account), moment, now)
        for draft in drafts
        for moment, urgency in reviewing.reminders(draft, progress.began_at).items()
        if (moment, draft.id) in wanted
    )
    return [each for each in found if each]
