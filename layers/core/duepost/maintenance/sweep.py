"""Deletes the files that no post needs any more. It reads only uploads whose review is due."""

from datetime import datetime

from msgspec.structs import replace

from duepost import aws, clock, parallel
from duepost.media import bucket
from duepost.media.retention import SERIES_USE
from duepost.model.content import UPLOAD_SCHEME
from duepost.model.post import Post
from duepost.store import posts, series, upload_records
from duepost.store.repository import Unreadable
from duepost.store.upload_records import KEEP_AFTER_USE, Upload, Use
from duepost.telemetry import log


def run(deadline: datetime) -> int:
    """Gives the number of files deleted. What is left at the deadline waits for the next run."""
    removed = 0
    for uploads in upload_records.due_for_review():
        for upload in uploads:
            if clock.now() >= deadline:
                return removed
            try:
                removed += _review(upload, deadline)
            except (*aws.ERRORS, Unreadable):
                log.exception("an upload could not be swept", upload=upload.id)
    return removed


def _review(upload: Upload, deadline: datetime) -> bool:
    now = clock.now()
    if upload.review_at > now:
        return False  # The index is behind: a post has just begun to use the file.
    if upload.state != "removing":
        if until := _needed_until(upload, now):
            upload_records.uploads.put(replace(upload, review_at=until))
            return False
        # This fails if a post has begun to use the file since the record was read.
        if not (removing := upload_records.uploads.put(replace(upload, state="removing"))):
            return False
        upload = removing
    bucket.delete(upload.id)
    bucket.delete(bucket.ORIGINALS + upload.id)
    for uses in upload_records.uses_of(upload):
        if clock.now() >= deadline:
            return False
        parallel.each(upload_records.uses.delete, uses)
    log.info("upload removed", upload=upload.id)
    return upload_records.uploads.delete(upload)


def _needed_until(upload: Upload, now: datetime) -> datetime | None:
    """The time until which the file must be kept, or None if it can be deleted now."""
    for uses in upload_records.uses_of(upload):
        # One by one, since a post that can't be read must stop the removal, not be skipped.
        ends = parallel.each(lambda use: _end_of_use(use, upload, now), uses)
        if (until := max(ends, default=now)) > now:
            return until
    return None


def _end_of_use(use: Use, upload: Upload, now: datetime) -> datetime:
    if not use.post.startswith(SERIES_USE):
        return _end_of_need(posts.repo.find(use.post), upload, now)
    if not (found := series.repo.find(use.post.removeprefix(SERIES_USE))):
        return now
    # A date that was moved can still have a file that the series has dropped since.
    ends = [_end_of_need(posts.repo.find(post_id), upload, now) for post_id in found.post_ids]
    if UPLOAD_SCHEME + upload.id in found.uploads:
        ends.append((found.finished_at or now) + KEEP_AFTER_USE)
    return max(ends, default=now)


def _end_of_need(post: Post | None, upload: Upload, now: datetime) -> datetime:
    urls = {item.url for content in post.contents for item in content.media} if post else set()
    if not post or UPLOAD_SCHEME + upload.id not in urls:
        return now
    # An unconfirmed bundle goes on as soon as its owner resolves it.
    is_final = post.state in ("published", "failed", "cancelled") and not post.doubt
    return (post.finished_at if is_final and post.finished_at else now) + KEEP_AFTER_USE
