"""Lets a file go straight to the bucket, and has what arrived converted for Threads."""

import io
import re
import threading
from collections.abc import Iterable, Iterator, Set
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from datetime import datetime, timedelta
from typing import BinaryIO

from msgspec.structs import replace

from duepost import aws, clock, ids, settings
from duepost.access import policy
from duepost.errors import Invalid, NotFound, Unavailable
from duepost.media import bucket, conversion, limits
from duepost.model import fingerprints
from duepost.model.actor import Actor
from duepost.model.content import UPLOAD_SCHEME
from duepost.schemas.uploads import MAX_NAME, CheckedUpload, UploadForm
from duepost.store import posts, upload_records
from duepost.store.upload_records import Upload

FORM_LIFE = timedelta(minutes=10)
# No conversion begins later than this, which leaves the slowest one time to end within a request.
TIME_TO_BEGIN = timedelta(seconds=8)

# The largest photo takes most of the function's memory.
_converting = threading.Lock()
_shared_begin_by: ContextVar[datetime | None] = ContextVar("begin_by", default=None)


class NotConverted(Unavailable):
    """The request has no time left to begin a conversion."""


@contextmanager
def sharing_time() -> Iterator[None]:
    """For a request with many posts: `TIME_TO_BEGIN` counts once for them all."""
    token = _shared_begin_by.set(clock.now() + TIME_TO_BEGIN)
    try:
        yield
    finally:
        _shared_begin_by.reset(token)


def start(
    name: str, size: int, content_type: str, actor: Actor, fingerprint: str | None = None
) -> UploadForm:
    """The form takes only a file of exactly this size and type."""
    upload = _register(name, size, content_type, actor, fingerprint)
    key, typed = upload.id, {"Content-Type": upload.content_type}
    form = aws.client("s3").generate_presigned_post(
        settings.get().media_bucket,
        bucket.ORIGINALS + key,
        Fields=dict(typed),
        Conditions=[typed, ["content-length-range", size, size]],
        ExpiresIn=int(FORM_LIFE.total_seconds()),
    )
    return UploadForm(UPLOAD_SCHEME + key, form["url"], form["fields"], clock.now() + FORM_LIFE)


def store(name: str, data: bytes, actor: Actor) -> str:
    """The same as `store_file`, for a file in memory."""
    return store_file(name, io.BytesIO(data), actor)


def store_file(name: str, file: BinaryIO, actor: Actor) -> str:
    """Uploads and checks a file, and gives its reference."""
    size = file.seek(0, io.SEEK_END)
    file.seek(0)
    found = limits.check_content(name, size, file.read(limits.HEAD_BYTES))
    if found.type == "video":
        conversion.check_file(name, size, file)  # It is quick, and the upload may not be.
    key = _register(name, size, found.content_type, actor, fingerprints.of_file(file, size)).id
    file.seek(0)
    bucket.put_original(key, file)
    # The caller has no reference to try again with, so this waits for its turn however long.
    return UPLOAD_SCHEME + usable(UPLOAD_SCHEME + key, begin_by=None).id


def _register(
    name: str, size: int, content_type: str, actor: Actor, fingerprint: str | None
) -> Upload:
    """The record comes first, so that the sweep knows of every file."""
    policy.require(actor, "upload")
    declared = limits.check_declared(name := name[:MAX_NAME], size, content_type)
    if fingerprint and not re.fullmatch(fingerprints.PATTERN, fingerprint):
        raise Invalid.at("fingerprint", f"Give {fingerprints.LENGTH} hexadecimal digits.")
    upload = Upload(
        id=fingerprints.marked(ids.new(), fingerprint, declared.ending),
        name=name,
        size=size,
        content_type=declared.content_type,
        by=actor.label,
        accounts=None if actor.accounts is None else tuple(sorted(actor.accounts)),
        review_at=clock.now() + upload_records.KEEP_UNUSED,
    )
    upload_records.uploads.put(upload)
    return upload


def check(reference: str, actor: Actor) -> CheckedUpload:
    """Raises `Invalid` unless the file has arrived, is still kept, and suits Threads."""
    policy.require(actor, "upload")
    if hidden_from(actor, {UPLOAD_SCHEME + reference.removeprefix(UPLOAD_SCHEME)}):
        raise gone(reference)
    upload = usable(reference, clock.now() + TIME_TO_BEGIN)
    return CheckedUpload(reference, upload.name, upload.size, upload.content_type)


def usable(reference: str, begin_by: datetime | None) -> Upload:
    """Converts the file if that is yet to be done. Too late to begin, it raises `Unavailable`.

    Each step can be repeated, so the next call finishes what a crash left.
    """
    upload = _kept(reference)
    if upload.state == "checked":
        return upload
    with _converting:
        if begin_by and clock.now() > (_shared_begin_by.get() or begin_by):
            raise NotConverted(
                f"{upload.name} is not converted yet. Send this again: converted files are kept."
            )
        file = _converted(upload)
    bucket.delete(bucket.ORIGINALS + upload.id)

    def checked(current: Upload) -> Upload:
        if current.state != "started":
            return current
        return replace(current, state="checked", size=file.size, content_type=file.content_type)

    with suppress(NotFound):
        if (stored := upload_records.uploads.change(upload.id, checked)).state == "checked":
            return stored
    bucket.delete(upload.id)  # The sweep came meanwhile, perhaps before this file was there.
    raise gone(reference)


def names(urls: Iterable[str], actor: Actor) -> dict[str, str]:
    """The file's name for each of these that is an upload, and is still on record."""
    policy.require(actor, "read")
    keys = [url.removeprefix(UPLOAD_SCHEME) for url in urls if url.startswith(UPLOAD_SCHEME)]
    found = upload_records.uploads.find_many(keys)
    return {UPLOAD_SCHEME + each.id: each.name for each in found if _exists_for(actor, each)}


def hidden_from(actor: Actor, urls: Set[str]) -> Set[str]:
    """The uploads among these that a key for some accounts can't know of, if they exist at all."""
    if actor.accounts is None:
        return set()
    named = {url for url in urls if url.startswith(UPLOAD_SCHEME)}
    real = {url for url in named if not url.startswith(limits.STAND_IN)}
    return real - names(real, actor).keys()


def _exists_for(actor: Actor, upload: Upload) -> bool:
    """It was made within the actor's reach, or a post within that reach has used it."""
    return policy.covers(actor, upload.accounts) or any(
        policy.reaches(actor, post.account)
        for uses in upload_records.uses_of(upload)
        for post in posts.repo.find_many([use.post for use in uses])
    )


def are_alike(*references: str) -> bool:
    """Whether the same bytes were uploaded: S3 tags a file with its checksum."""
    try:
        files = [_file(_kept(each)) for each in references]
    except Invalid:
        return False
    return len({file.made_from or file.etag.strip('"') for file in files}) == 1


def gone(reference: str) -> Invalid:
    return Invalid.at(
        "file", f"{reference[:100]} was never uploaded, or is no longer kept. Upload it again."
    )


def _kept(reference: str) -> Upload:
    upload = upload_records.uploads.find(reference.removeprefix(UPLOAD_SCHEME))
    if not upload or upload.state == "removing":
        raise gone(reference)
    return upload


def _file(upload: Upload) -> bucket.File:
    """The converted file, else the original, which 0.1.0 put at the upload's own key."""
    # Between the first two looks, another check may convert the original and delete it.
    for key in upload.id, bucket.ORIGINALS + upload.id, upload.id:
        if file := bucket.find(key):
            return file
    raise Invalid.at("file", f"The upload of {upload.name} did not finish. Upload it again.")


def _converted(upload: Upload) -> bucket.File:
    """Of several checks at once, the first to write decides what the file is."""
    if (original := _file(upload)).made_from:
        return original
    declared = limits.check_declared(upload.name, upload.size, upload.content_type)
    with suppress(bucket.Overtaken):
        converted = conversion.convert(upload.name, original.size, original.read, declared)
        bucket.write(upload.id, converted.layout, converted.content_type, original)
    if not (file := _file(upload)).made_from:
        raise Unavailable(f"{upload.name} changed while it was being checked. Try again.")
    return file
