"""duepost from Python, with AWS credentials in place of an API key."""

import os
import re
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path
from typing import Any

import boto3
from botocore.exceptions import BotoCoreError, ClientError
from pynamodb.transactions import TransactWrite

from duepost import aws, settings
from duepost.decoding import decode
from duepost.errors import DuepostError, Invalid, Unavailable
from duepost.media import uploads
from duepost.model.actor import Actor
from duepost.model.bulk_changes import PreviewRequest
from duepost.model.post_view import PostView
from duepost.model.record import MAX_PAGE
from duepost.model.requests import Approval, BulkRetry, PostQuery, Rejection, Retry
from duepost.scheduling import (
    bulk_changing,
    bulk_retry,
    changing,
    creating,
    crossposting,
    post_queries,
    retrying,
)

# IAM has already decided what this caller may do.
_CALLER = Actor("python", "admin")

# The setting that each of the stack's outputs and parameters gives.
_SETTINGS = {
    "Table": "TABLE",
    "QueueUrl": "QUEUE_URL",
    "BackgroundQueueUrl": "BACKGROUND_QUEUE_URL",
    "PublisherConcurrency": "PUBLISHER_CONCURRENCY",
    "TokenKey": "TOKEN_KEY",
    "MediaBucket": "MEDIA_BUCKET",
    "ThreadsUrl": "THREADS_URL",
    "Paused": "PAUSED",
    "MaxAttempts": "MAX_ATTEMPTS",
    "RetryDelaySeconds": "RETRY_DELAY_SECONDS",
    "SettleSeconds": "SETTLE_SECONDS",
    "PrepareAheadSeconds": "PREPARE_AHEAD_SECONDS",
    "MaxLatenessSeconds": "MAX_LATENESS_SECONDS",
    "CatchUpSeconds": "CATCH_UP_SECONDS",
}


def connect(stack: str = "duepost", session: boto3.Session | None = None) -> dict[str, str]:
    """Points this process at a deployed stack, and gives the stack's outputs and parameters."""
    if not re.fullmatch(r"[A-Za-z][-\w:/]{0,255}", stack, re.ASCII):
        raise Unavailable(f"{stack[:128]!r} is not the name or the ARN of a stack.")
    aws.reset(session)
    try:
        found = aws.client("cloudformation").describe_stacks(StackName=stack)["Stacks"][0]
    except (BotoCoreError, ClientError) as error:
        cause = error.response["Error"].get("Message") if isinstance(error, ClientError) else error
        raise Unavailable(f"The stack {stack} can't be read: {cause}") from error
    values = {each["ParameterKey"]: each["ParameterValue"] for each in found.get("Parameters", [])}
    values |= {each["OutputKey"]: each["OutputValue"] for each in found.get("Outputs", [])}
    if missing := _SETTINGS.keys() - values.keys():
        raise Unavailable(f"The stack {stack} is not a finished duepost: it has no {min(missing)}.")
    settings.load({f"DUEPOST_{setting}": values[name] for name, setting in _SETTINGS.items()})
    return values


def schedule(
    account: str,
    text: str = "",
    *,
    idempotency_key: str | None = None,
    dry_run: bool = False,
    transaction: TransactWrite | None = None,
    **fields: Any,
) -> PostView:
    """Takes the fields of `POST /v1/posts`. In a transaction, its commit stores the post."""
    data = {"account": account, "text": text, **fields}
    return creating.schedule(
        data, _CALLER, idempotency_key=idempotency_key, dry_run=dry_run, transaction=transaction
    )


def crosspost(
    accounts: Sequence[str],
    text: str = "",
    *,
    idempotency_key: str | None = None,
    dry_run: bool = False,
    **fields: Any,
) -> list[PostView]:
    """Schedules a post for each account. All are checked before any is stored."""
    data = {"accounts": accounts, "text": text, **fields}
    return crossposting.schedule(data, _CALLER, idempotency_key=idempotency_key, dry_run=dry_run)


def upload(path: str | os.PathLike[str]) -> str:
    """Uploads and converts a photo or a video, and gives the `url` for a media item."""
    # A name on disk need not be valid Unicode.
    name = os.fsencode(Path(path).name).decode(errors="replace")
    try:
        file = Path(os.path.expanduser(path)).open("rb")  # noqa: SIM115
    except OSError as error:
        raise Invalid.at("file", f"{name} can't be read: {error.strerror}.") from None
    with file:
        return uploads.store_file(name, file, _CALLER)


def get(post_id: str) -> PostView:
    return post_queries.get(post_id, _CALLER)


def list_posts(*, limit: int | None = None, **query: Any) -> list[PostView]:
    """All the posts that match, or the first `limit`.

    The filters are `account`, `state`, `since`, `until`, `q` and `label`.
    """
    found: list[PostView] = []
    while True:
        size = MAX_PAGE if limit is None else min(limit - len(found), MAX_PAGE)
        page = post_queries.page(decode(query | {"limit": size}, PostQuery), _CALLER)
        found += page.items
        if not page.cursor or len(found) == limit:
            return found
        query["cursor"] = page.cursor


def edit(post_id: str, *, revision: int | None = None, **fields: Any) -> PostView:
    """Here and below, a post that isn't at `revision` raises `RevisionMismatch`."""
    return changing.edit(post_id, fields, _CALLER, revision)


def cancel(post_id: str, *, revision: int | None = None) -> PostView:
    return changing.cancel(post_id, _CALLER, revision)


def approve(
    post_id: str, *, scheduled_at: datetime | None = None, revision: int | None = None
) -> PostView:
    approval = decode({"scheduled_at": scheduled_at}, Approval)
    return changing.approve(post_id, approval, _CALLER, revision)


def reject(post_id: str, reason: str, *, revision: int | None = None) -> PostView:
    return changing.reject(post_id, decode({"reason": reason}, Rejection), _CALLER, revision)


def resubmit(post_id: str, *, revision: int | None = None) -> PostView:
    """Sends a rejected draft for approval again."""
    return changing.resubmit(post_id, _CALLER, revision)


def take_back(post_id: str, *, revision: int | None = None) -> PostView:
    """Makes a scheduled, failed or cancelled post a draft."""
    return changing.take_back(post_id, _CALLER, revision)


def retry(
    post_id: str,
    *,
    republish: bool = False,
    scheduled_at: datetime | None = None,
    revision: int | None = None,
    idempotency_key: str | None = None,
    transaction: TransactWrite | None = None,
) -> PostView:
    """Makes any post that isn't running due now. A published one needs `republish`.

    In a transaction, the retry commits or rolls back with the caller's own writes. If the post
    changes before the commit, the whole transaction is cancelled.
    """
    request = decode({"republish": republish, "scheduled_at": scheduled_at}, Retry)
    return retrying.retry(
        post_id,
        request,
        _CALLER,
        revision,
        idempotency_key=idempotency_key,
        transaction=transaction,
    )


class RetriedPosts(list[PostView]):
    """The posts that were retried. `refused` has the error of each that wasn't, by id."""

    def __init__(self, done: bulk_retry.Retried) -> None:
        super().__init__(done.posts)
        self.refused: dict[str, DuepostError] = done.refused
        # How many, how old and over how long, in sentences.
        self.summary = " ".join(done.summary.lines)


def retry_failed(
    *,
    since: datetime | None = None,
    account: str | None = None,
    held: bool = False,
    dry_run: bool = False,
) -> RetriedPosts:
    """Retries every post that failed at or after `since`, or with `held` that a restore held.

    A time that is still ahead stays. The other posts go out oldest first, `CatchUpSeconds` apart
    in each account. A dry run gives the posts as they would be, and changes nothing.
    """
    chosen = {"failed": not held, "held": held, "since": since, "account": account}
    request = decode(chosen | {"dry_run": dry_run}, BulkRetry)
    return RetriedPosts(bulk_retry.retry_all(request, _CALLER))


class ChangePreview:
    """What a bulk change would do: `planned`, `unchanged` ids, and `refused` errors by id."""

    def __init__(self, request: PreviewRequest) -> None:
        self._change, self._preview = request.change, bulk_changing.preview_all(request, _CALLER)
        self.planned, self.unchanged, self.refused, self.idempotency_key, *_ = self._preview

    def apply(self) -> bulk_changing.Changed:
        """Changes the planned posts that are still as they were. It is safe to call again."""
        revisions = self._preview.revisions
        return bulk_changing.apply(self._change, revisions, self.idempotency_key, _CALLER)


def preview_change(
    action: str,
    *,
    ids: Sequence[str] = (),
    filter: dict[str, Any] | None = None,
    idempotency_key: str | None = None,
    **how: Any,
) -> ChangePreview:
    """`action` is shift, cancel, label or approve. `filter` has the filters of `list_posts`.

    A shift takes `days` and `seconds`; labelling takes `add` and `remove`.
    """
    chosen = {"ids": ids, "filter": filter, "idempotency_key": idempotency_key}
    return ChangePreview(decode({"change": {"action": action, **how}, **chosen}, PreviewRequest))
