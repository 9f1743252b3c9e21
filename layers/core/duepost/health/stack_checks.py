"""The doctor's checks of the stack itself."""

import math
from collections import Counter
from collections.abc import Collection
from datetime import timedelta
from itertools import islice

from duepost import clock, settings
from duepost.health import attention, measurements
from duepost.notices import digest
from duepost.publishing import intake
from duepost.schemas.health import Finding
from duepost.store import due, posts, queue, webhooks

# Ticks, metrics and indexes can each be a minute or two behind.
_LATE = timedelta(minutes=5)


def _runbook(alarm: str) -> str:
    return f"See {alarm} in docs/operations.md."


def paused() -> Finding:
    if settings.get().paused:
        fix = "Deploy with Paused=false."
        return Finding("paused", "fault", "The stack is paused, and publishes nothing.", fix)
    return Finding("paused", "ok", "The stack is not paused.")


def tick() -> Finding:
    last = measurements.last_tick_at()
    age = measurements.seconds_since(last)
    if last and age <= _LATE.total_seconds():
        return Finding("tick", "ok", f"The dispatcher ran at {last:%H:%M} UTC.")
    since = f"for {age // 60} minutes" if last else "in the last day"
    fix = (
        "On a new stack, wait three minutes. Otherwise check that the dispatcher's schedule is "
        f"enabled, and read its log. {_runbook('DispatcherSilent')}"
    )
    return Finding("tick", "fault", f"The dispatcher has not run {since}.", fix)


def backlog() -> Finding:
    overdue, waiting = measurements.seconds_since(due.first_due_at()), queue.length()
    if overdue <= _LATE.total_seconds() or settings.get().paused:
        return Finding("queue", "ok", f"Messages waiting for a publisher: {waiting}.")
    detail = f"A post is {overdue // 60} minutes overdue. Messages waiting: {waiting}."
    fix = f"Read the publisher's log, or raise PublisherConcurrency. {_runbook('OverdueBacklog')}"
    return Finding("queue", "fault", detail, fix)


def dead_letters() -> Finding:
    stack = settings.get()
    if count := measurements.messages_in(stack.dead_letter_url):
        fix = f"Read them, then purge {stack.dead_letter_url}. {_runbook('DeadLetters')}"
        return Finding("dead letters", "fault", f"Messages that kept failing: {count}.", fix)
    if count := measurements.messages_in(stack.notices.webhook_dead_letter_url):
        fix = f"Fix the receiver, then redrive them. {_runbook('DeadLetters')}"
        return Finding("dead letters", "fault", f"Notices that a webhook refused: {count}.", fix)
    return Finding("dead letters", "ok", "There are none.")


def email() -> Finding:
    subscribers = measurements.subscribers()
    if digest.overdue_by() > _LATE:
        fix = f"Read the notifier's log. {_runbook('NotifierLagging')}"
        return Finding("email", "fault", "Notices are waiting, and no email is going out.", fix)
    if confirmed := [name for name, has_confirmed in subscribers.items() if has_confirmed]:
        return Finding("email", "ok", f"Notices and alarms go to {', '.join(confirmed)}.")
    subscribe = (
        f"aws sns subscribe --topic-arn {settings.get().notices.topic} "
        "--protocol email --notification-endpoint ADDRESS"
    )
    if subscribers:
        detail = f"The subscription of {', '.join(subscribers)} is not confirmed."
        fix = f"Open the link in the email from AWS Notifications. For a new one: {subscribe}"
        return Finding("email", "fault", detail, fix)
    fix = f"Run `make deploy EMAIL=ADDRESS`. If it is set, its link has lapsed: {subscribe}"
    if webhooks.every():
        return Finding("email", "warning", "A webhook gets notices, but nobody gets alarms.", fix)
    return Finding("email", "fault", "Nobody gets notices or alarms.", fix)


def alarms() -> Finding:
    if firing := ", ".join(measurements.firing_alarms()):
        return Finding("alarms", "fault", f"Firing: {firing}.", _runbook(firing))
    return Finding("alarms", "ok", "None is firing.")


def bursts() -> Finding:
    """Reads the times of the waiting posts, and nothing else of them."""
    times = islice(posts.times_after(None, "pending", clock.now()), attention.MAX_COUNT)
    counts = Counter(at.replace(microsecond=0) for at, _ in times)
    capacity = settings.get().publishers * intake.ON_TIME_EACH
    over = sorted(at for at, count in counts.items() if count > capacity)
    if not over:
        return Finding("bursts", "ok", f"No second has over the {capacity} posts that fit in one.")
    largest = max(counts.values())
    detail = (
        f"{counts[over[0]]:,} posts are due at {over[0]:%Y-%m-%d %H:%M:%S} UTC, and about "
        f"{capacity} can leave within half a second. The others will be a few seconds late."
    )
    needed = math.ceil(largest / intake.ON_TIME_EACH)
    fix = f"Spread them out, or deploy with PublisherConcurrency={needed}. See docs/performance.md."
    return Finding("bursts", "warning", detail, fix)


def failed_posts(among: Collection[str] | None = None) -> Finding:
    if count := attention.count("failed", among):
        fix = "List them with `duepost post list --state failed`, then retry or cancel each."
        return Finding("posts", "warning", f"Posts that have failed: {count}.", fix)
    return Finding("posts", "ok", "None has failed.")


ALL = {
    "paused": paused,
    "tick": tick,
    "queue": backlog,
    "bursts": bursts,
    "dead letters": dead_letters,
    "email": email,
    "alarms": alarms,
    "posts": failed_posts,
}
