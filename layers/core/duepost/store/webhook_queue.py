"""The queue that all webhooks share. A message is one notice for one webhook."""

import json
from collections.abc import Sequence
from typing import Any

import msgspec

from duepost import aws, parallel, settings
from duepost.errors import Unavailable
from duepost.sqs_batch import SqsRecord
from duepost.store.queue import MAX_BATCH
from duepost.store.webhooks import ADOPTED_ID

# SQS takes 1 MiB in one call.
_MAX_BATCH_BYTES = 1_000_000


class Message(msgspec.Struct, frozen=True):
    webhook: str
    notice_id: str
    event: str
    account: str
    post_id: str | None
    # What the receiver gets.
    body: str


def send(messages: Sequence[Message]) -> None:
    """Raises unless the queue took them all."""
    batches: list[list[dict[str, str]]] = []
    size = 0
    for number, message in enumerate(messages):
        # SQS refuses some characters that msgspec would leave unescaped.
        body = json.dumps(msgspec.to_builtins(message), separators=(",", ":"))
        size += len(body)
        if not batches or len(batches[-1]) == MAX_BATCH or size > _MAX_BATCH_BYTES:
            batches.append([])
            size = len(body)
        # SQS serves a group that floods the queue last.
        entry = {"Id": str(number), "MessageBody": body, "MessageGroupId": message.webhook}
        batches[-1].append(entry)
    parallel.each(_send_batch, batches)


def _send_batch(entries: list[dict[str, str]]) -> None:
    if failed := _call("send_message_batch", Entries=entries).get("Failed"):
        raise Unavailable(f"The webhook queue refused a message: {failed[0]['Code']}")


def read(body: str) -> Message:
    """0.1.0 queued the bare payload, for its one webhook."""
    data = json.loads(body)
    if "webhook" in data:
        return msgspec.convert(data, Message)
    account, post = data["data"]["account"], data["data"]["post"]
    return Message(ADOPTED_ID, data["id"], data["type"], account["id"], post and post["id"], body)


def receive() -> list[SqsRecord]:
    """Waits up to a second, and gives the messages as Lambda does."""
    reply = _call(
        "receive_message",
        MaxNumberOfMessages=MAX_BATCH,
        WaitTimeSeconds=1,
        MessageSystemAttributeNames=["ApproximateReceiveCount"],
    )
    return [
        {
            "messageId": each["MessageId"],
            "receiptHandle": each["ReceiptHandle"],
            "body": each["Body"],
            "attributes": each["Attributes"],
        }
        for each in reply.get("Messages", [])
    ]


def delete(record: SqsRecord) -> None:
    _call("delete_message", ReceiptHandle=record["receiptHandle"])


def put_back(record: SqsRecord, seconds: int) -> None:
    receipt = record["receiptHandle"]
    _call("change_message_visibility", ReceiptHandle=receipt, VisibilityTimeout=seconds)


def _call(operation: str, **arguments: Any) -> Any:
    url = settings.get().notices.webhook_queue_url
    return getattr(aws.client("sqs"), operation)(QueueUrl=url, **arguments)
