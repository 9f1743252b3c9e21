"""Lets a file go straight to the bucket, and checks what arrived."""

from collections.abc import Iterable
from datetime import timedelta
from typing import Any

from botocore.exceptions import ClientError
from msgspec.structs import replace

from duepost import aws, clock, ids, settings
from duepost.access import policy
from duepost.errors import Invalid
from duepost.media import limits
from duepost.model.actor import Actor
from duepost.model.content import UPLOAD_SCHEME
from duepost.schemas.uploads import MAX_NAME, CheckedUpload, UploadForm
from duepost.store import upload_records
from duepost.store.upload_records import Upload

# Short, because the form can replace the file for as long as it lasts.
FORM_LIFE = timedelta(minutes=10)


def start(name: str, size: int, content_type: str, actor: Actor) -> UploadForm:
    """The form takes only a file of exactly this size and type."""
    key = _register(name, size, content_type, actor)
    form = aws.client("s3").generate_presigned_post(
        settings.get().media_bucket,
        key,
        Fields={"Content-Type": content_type},
        Conditions=[{"Content-Type": content_type}, ["content-length-range", size, size]],
        ExpiresIn=int(FORM_LIFE.total_seconds()),
    )
    return UploadForm(UPLOAD_SCHEME + key, form["url"], form["fields"], clock.now() + FORM_LIFE)


def store(name: str, data: bytes, actor: Actor) -> str:
    """Uploads and checks a small file that is already in memory, and gives its reference."""
    content_type = limits.check_content(name, len(data), data).content_type
    key = _register(name, len(data), content_type, actor)
    aws.client("s3").put_object(
        Bucket=settings.get().media_bucket, Key=key, Body=data, ContentType=content_type
    )
    return check(UPLOAD_SCHEME + key, actor).reference


def _register(name: str, size: int, content_type: str, actor: Actor) -> str:
    """Gives the file's key. The record comes first, so that the sweep knows of every file."""
    policy.require(actor, "upload")
    name, now = name[:MAX_NAME], clock.now()
    key = f"{ids.new()}.{limits.check_declared(name, size, content_type).ending}"
    upload_records.uploads.put(
        Upload(
            id=key,
            name=name,
            size=size,
            content_type=content_type,
            by=actor.label,
            review_at=now + upload_records.KEEP_UNUSED,
        )
    )
    return key


def check(reference: str, actor: Actor) -> CheckedUpload:
    """Raises `Invalid` unless the file has arrived, is still kept, and suits Threads."""
    policy.require(actor, "upload")
    upload = usable(reference)
    if upload.state == "started":
        upload_records.uploads.put(replace(upload, state="checked"))  # It only saves reading again.
    return CheckedUpload(reference, upload.name, upload.size, upload.content_type)


def usable(reference: str) -> Upload:
    """The same check, which writes nothing."""
    upload = upload_records.uploads.find(reference.removeprefix(UPLOAD_SCHEME))
    if not upload or upload.state == "removing":
        raise gone(reference)
    if upload.state == "started":
        head = _fetch(upload, limits.HEAD_BYTES)["Body"].read()
        found = limits.check_content(upload.name, upload.size, head)
        if found.content_type != upload.content_type:
            raise Invalid.at(
                "file",
                f"{upload.name} was sent as {upload.content_type} but is {found.content_type}. "
                f"Give it the ending .{found.ending} and upload it again.",
            )
    return upload


def names(urls: Iterable[str], actor: Actor) -> dict[str, str]:
    """The file's name for each of these that is an upload, and is still on record."""
    policy.require(actor, "read")
    keys = [url.removeprefix(UPLOAD_SCHEME) for url in urls if url.startswith(UPLOAD_SCHEME)]
    return {UPLOAD_SCHEME + each.id: each.name for each in upload_records.uploads.find_many(keys)}


def are_alike(*references: str) -> bool:
    """Whether the uploads hold the same bytes: S3 tags a file with its checksum."""
    try:
        return len({_fetch(usable(each), 1)["ETag"] for each in references}) == 1
    except Invalid:
        return False


def gone(reference: str) -> Invalid:
    return Invalid.at(
        "file", f"{reference[:100]} was never uploaded, or is no longer kept. Upload it again."
    )


def _fetch(upload: Upload, first_bytes: int) -> Any:
    try:
        return aws.client("s3").get_object(
            Bucket=settings.get().media_bucket,
            Key=upload.id,
            Range=f"bytes=0-{first_bytes - 1}",
        )
    except ClientError as error:
        # S3 says AccessDenied of a missing key to a caller who may not list the bucket.
        if error.response["Error"]["Code"] not in ("NoSuchKey", "AccessDenied"):
            raise
        message = f"The upload of {upload.name} did not finish. Upload it again."
        raise Invalid.at("file", message) from None
