"""Hands notices to the digest and to the webhooks."""

from collections.abc import Collection, Sequence

from duepost.notices import digest
from duepost.notices.notice import Notice
from duepost.notices.webhooks import queueing
from duepost.store import webhooks
from duepost.store.webhooks import Webhook
from duepost.telemetry import log


def tell(found: Sequence[Notice]) -> bool:
    """Says whether anything was added to the digest."""
    emailed = by_email(found)
    by_webhook(found, webhooks.every().values() if found else ())
    return emailed


def by_email(found: Sequence[Notice]) -> bool:
    emailed = [each for each in found if each.advice and each.for_stack]
    digest.add(emailed)
    return bool(emailed)


def by_webhook(found: Sequence[Notice], listening: Collection[Webhook]) -> None:
    """The last step, so it also logs them."""
    queueing.enqueue(found, listening)
    for each in found:
        if each.advice:
            log.warning(
                "notice",
                kind=each.kind,
                post_id=each.post and each.post.id,
                account=each.account,
                cause=each.advice.cause,
                notice_id=each.id,
            )
