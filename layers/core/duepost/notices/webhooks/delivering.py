"""Takes notices from the queue to their receivers.

Only two of these functions run, so two batches for a receiver that hangs would hold up all others.
Instead each message is a job on a thread, and while any job runs, the function polls for more.
"""

import random
from collections import defaultdict
from concurrent.futures import Future
from contextlib import suppress
from datetime import timedelta
from functools import partial
from typing import Any, NamedTuple

import httpx

from duepost import aws, clock, parallel, sqs_batch
from duepost.errors import DuepostError
from duepost.notices.webhooks import sending
from duepost.sqs_batch import SqsRecord
from duepost.store import webhook_deliveries, webhook_queue, webhooks
from duepost.store.repository import Unreadable
from duepost.store.webhook_deliveries import Delivery
from duepost.store.webhooks import Webhook
from duepost.telemetry import log

# Seconds before each retry, 19 hours in all. The queue's `maxReceiveCount` is one more.
BACKOFF_SECONDS = (5, 30, 120, 600, 1800, 3600, 7200, 18000, 36000)
# How long it takes more messages. The rest of the function's timeout is for the last of them.
OPEN_FOR = timedelta(seconds=90)
# Each has two threads and a socket, and Lambda allows 1,024 of either.
_MAX_JOBS = 200


class _Result(NamedTuple):
    comes_again: bool
    webhook_id: str = ""
    delivery: Delivery | None = None


def deliver(event: dict[str, Any]) -> dict[str, Any]:
    closes_at = clock.now() + OPEN_FOR
    with sending.client() as http:
        running = batch = _start(http, event["Records"], polled=False)
        parallel.wait(running, 1)
        while running := _note_finished(running):
            if clock.now() >= closes_at or len(running) >= _MAX_JOBS:
                parallel.wait(running, 1)
                continue
            try:
                running += _start(http, webhook_queue.receive(), polled=True)
            except aws.ERRORS:
                log.exception("webhook queue can't be polled")
                closes_at = clock.now()
    jobs = zip(event["Records"], batch, strict=True)
    return sqs_batch.reply(each["messageId"] for each, job in jobs if job.result().comes_again)


def _start(http: httpx.Client, records: list[SqsRecord], *, polled: bool) -> list[Future[_Result]]:
    # Read anew each time, so that a change or a removal holds for what was queued before it.
    known = webhooks.every() if records else {}
    return [parallel.start(partial(_job, http, known, each, polled)) for each in records]


def _job(http: httpx.Client, known: dict[str, Webhook], record: SqsRecord, polled: bool) -> _Result:
    try:
        result = _try(http, known, record)
    except Exception:
        log.exception("webhook message failed")
        return _Result(comes_again=True)
    if polled and not result.comes_again:  # Lambda deletes only those that it brought.
        with suppress(*aws.ERRORS):  # It is then repeated, with the same id.
            webhook_queue.delete(record)
    return result


def _try(http: httpx.Client, known: dict[str, Webhook], record: SqsRecord) -> _Result:
    message = webhook_queue.read(record["body"])
    tries = int(record["attributes"]["ApproximateReceiveCount"])
    details = {
        "webhook": message.webhook,
        "notice_id": message.notice_id,
        "post_id": message.post_id,
        "try": tries,
    }
    webhook = known.get(message.webhook)
    if not webhook or not webhook.hears_of(message.account) or not webhook.wants(message.event):
        log.info("webhook no longer wants the notice", extra=details)
        return _Result(comes_again=False)
    status, error = sending.send(http, webhook, message.notice_id, message.body)
    seconds = _backoff(tries, status) if error else 0
    if error:
        log.warning("webhook refused", extra=details | {"error": error})
        with suppress(*aws.ERRORS):  # The queue's own timeout then brings it back.
            webhook_queue.put_back(record, seconds)
    else:
        log.info("webhook delivered", extra=details)
    delivery = Delivery(
        at=clock.now(),
        notice_id=message.notice_id,
        event=message.event,
        account=message.account,
        post_id=message.post_id,
        try_number=tries,
        http_status=status,
        error=error,
        next_try_at=clock.now() + timedelta(seconds=seconds) if seconds else None,
    )
    return _Result(bool(error), webhook.id, delivery)


def _backoff(tries: int, status: int | None) -> int:
    """0 after the last try, which sends the message to the dead-letter queue."""
    seconds = BACKOFF_SECONDS[tries - 1] if tries <= len(BACKOFF_SECONDS) else 0
    # A burst that met a rate limit, such as Slack's, would meet it again if it came back as one.
    return seconds + random.randint(0, min(seconds, 3600)) if status == 429 else seconds


def _note_finished(jobs: list[Future[_Result]]) -> list[Future[_Result]]:
    """Stores their deliveries, with one write for each webhook. Gives the jobs that still run."""
    running, by_webhook = [], defaultdict(list)
    for job in jobs:
        if not job.done():
            running.append(job)
        elif delivery := job.result().delivery:
            by_webhook[job.result().webhook_id].append(delivery)
    for webhook_id, deliveries in by_webhook.items():
        try:
            webhook_deliveries.add(webhook_id, deliveries)
        except (*aws.ERRORS, DuepostError, Unreadable):  # No reason to send them again.
            log.exception("deliveries not stored", webhook=webhook_id)
    return running
