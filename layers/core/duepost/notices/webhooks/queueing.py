"""Queues each notice for the webhooks that want it, so that no receiver can delay an email."""

from collections.abc import Collection, Sequence

from duepost.notices.notice import EVENTS, Notice
from duepost.notices.webhooks import payloads
from duepost.store import webhook_queue
from duepost.store.webhook_queue import Message
from duepost.store.webhooks import Webhook


def enqueue(notices: Sequence[Notice], webhooks: Collection[Webhook]) -> None:
    webhook_queue.send([_message(it, to) for it in notices for to in webhooks if _is_for(it, to)])


def _is_for(notice: Notice, webhook: Webhook) -> bool:
    is_news = notice.for_stack if webhook.accounts is None else notice.for_account
    return is_news and webhook.hears_of(notice.account) and webhook.wants(EVENTS[notice.kind])


def _message(notice: Notice, webhook: Webhook) -> Message:
    post_id = notice.post.id if notice.post else None
    body = payloads.of_notice(webhook.format, notice)
    return Message(webhook.id, notice.id, EVENTS[notice.kind], notice.account, post_id, body)
