"""The files in the bucket: originals as they were sent, and what they are converted to."""

from contextlib import suppress
from typing import Any, BinaryIO, NamedTuple

from botocore.exceptions import ClientError

from duepost import aws, parallel, settings
from duepost.media.layout import Layout

# The template's lifecycle rule names this prefix too.
ORIGINALS = "originals/"
# S3 wants 5 MB or more. Small parts are copied side by side, each within the client's timeout.
PART_BYTES = 8 * 2**20
# S3 says AccessDenied of a missing key to a caller who may not list the bucket.
_MISSING = ("404", "403", "NoSuchKey", "AccessDenied")
_OVERTAKEN = ("NoSuchKey", "PreconditionFailed", "ConditionalRequestConflict")


class Overtaken(Exception):
    """Someone else replaced or deleted the original, or wrote the converted file first."""


class File(NamedTuple):
    key: str
    size: int
    content_type: str
    etag: str
    # The ETag of its original, if it is a converted file. No upload form can set this.
    made_from: str | None

    def read(self, start: int, end: int) -> bytes:
        """Every read is of the same content, though the form can replace an original."""
        asked = {"Range": f"bytes={start}-{end - 1}", "IfMatch": self.etag}
        return bytes(_call("get_object", self.key, **asked)["Body"].read()) if start < end else b""


def find(key: str) -> File | None:
    try:
        found = _call("head_object", key)
    except ClientError as error:
        if error.response["Error"]["Code"] in _MISSING:
            return None
        raise
    made_from = found["Metadata"].get("original")
    etag = found["ETag"]
    return File(key, found["ContentLength"], found.get("ContentType", ""), etag, made_from)


def put_original(key: str, file: BinaryIO) -> None:
    """In one piece, so that its ETag is its checksum, as with a form."""
    _call("put_object", ORIGINALS + key, Body=file)


def delete(key: str) -> None:
    _call("delete_object", key)


def write(key: str, layout: Layout, content_type: str, original: File) -> None:
    """All or nothing, and never over a converted file."""
    about = {"ContentType": content_type, "Metadata": {"original": original.etag.strip('"')}}
    guard = {"IfMatch": original.etag} if original.key == key else {"IfNoneMatch": "*"}
    if layout.size <= PART_BYTES:
        _call("put_object", key, Body=bytes(layout.build(original.read)), **about, **guard)
        return
    # boto3 sends a checksum with each part, and S3 wants to be told of that beforehand.
    checksum = {"ChecksumAlgorithm": "CRC32"}
    upload_id = _call("create_multipart_upload", key, **about, **checksum)["UploadId"]

    def write_part(start: int) -> dict[str, Any]:
        part, number = layout.cut(start, start + PART_BYTES), start // PART_BYTES + 1
        which = {"UploadId": upload_id, "PartNumber": number}
        if part.is_plain_copy:
            [(first, end)] = part.kept
            written = _call(
                "upload_part_copy",
                key,
                CopySource={"Bucket": settings.get().media_bucket, "Key": original.key},
                CopySourceRange=f"bytes={first}-{end - 1}",
                CopySourceIfMatch=original.etag,
                **which,
            )["CopyPartResult"]
        else:
            body = bytes(part.build(original.read))
            written = _call("upload_part", key, Body=body, **which, **checksum)
        proofs = {name: written[name] for name in ("ETag", "ChecksumCRC32") if name in written}
        return {"PartNumber": number, **proofs}

    try:
        parts = {"Parts": parallel.each(write_part, range(0, layout.size, PART_BYTES))}
        _call("complete_multipart_upload", key, UploadId=upload_id, MultipartUpload=parts, **guard)
    except Exception:
        with suppress(*aws.ERRORS):  # A lifecycle rule is the fallback.
            _call("abort_multipart_upload", key, UploadId=upload_id)
        raise


def _call(operation: str, key: str, **parameters: Any) -> Any:
    call = getattr(aws.client("s3"), operation)
    try:
        return call(Bucket=settings.get().media_bucket, Key=key, **parameters)
    except ClientError as error:
        if operation != "head_object" and error.response["Error"]["Code"] in _OVERTAKEN:
            raise Overtaken from error
        raise
