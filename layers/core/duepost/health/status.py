"""Health at a glance. It makes no call to Threads."""

from datetime import datetime

from duepost import settings
from duepost.access import policy
from duepost.accounts import account_queries
from duepost.health import attention, measurements
from duepost.model.actor import Actor
from duepost.scheduling.series import series_queries
from duepost.schemas.health import Status
from duepost.store import due, posts, queue


def read(actor: Actor) -> Status:
    policy.require(actor, "read")
    stack, next_due_at = settings.get(), _next_due_at(actor)
    # The queues and the alarms tell of every account.
    sees_all = policy.covers(actor, None)
    accounts = account_queries.every(actor)
    dead_letter_urls = stack.dead_letter_url, stack.notices.webhook_dead_letter_url
    return Status(
        paused=stack.paused,
        last_tick_at=measurements.last_tick_at(),
        next_due_at=next_due_at,
        overdue_seconds=measurements.seconds_since(next_due_at),
        queued=queue.length() if sees_all else None,
        dead_letters=sum(map(measurements.messages_in, dead_letter_urls)) if sees_all else None,
        alarms=measurements.firing_alarms() if sees_all else [],
        outage=attention.outage(accounts),
        posts=attention.post_counts(accounts, actor),
        accounts=accounts,
        series=series_queries.counts(actor),
    )


def _next_due_at(actor: Actor) -> datetime | None:
    if actor.accounts is None:
        return due.first_due_at()
    # The due index mixes all accounts, so the first page of their own posts stands in for it.
    waiting = posts.page(among=actor.accounts, state="pending").items
    return min((post.due_at for post in waiting if post.due_at), default=None)
