"""Health at a glance. It makes no call to Threads."""

from duepost import settings
from duepost.access import policy
from duepost.accounts import account_queries
from duepost.health import attention, measurements
from duepost.model.actor import Actor
from duepost.schemas.health import Status
from duepost.store import due, queue


def read(actor: Actor) -> Status:
    policy.require(actor, "read")
    stack, next_due_at = settings.get(), due.first_due_at()
    accounts = account_queries.every(actor)
    dead_letter_urls = stack.dead_letter_url, stack.notices.webhook_dead_letter_url
    return Status(
        paused=stack.paused,
        last_tick_at=measurements.last_tick_at(),
        next_due_at=next_due_at,
        overdue_seconds=measurements.seconds_since(next_due_at),
        queued=queue.length(),
        dead_letters=sum(map(measurements.messages_in, dead_letter_urls)),
        alarms=measurements.firing_alarms(),
        outage=attention.outage(accounts),
        posts=attention.post_counts(accounts, actor),
        accounts=accounts,
    )
