"""Which files are taken, and how large. Each check raises `Invalid` with the fix."""

from pathlib import PurePath
from typing import Literal, NamedTuple

import filetype

from duepost.errors import Invalid
from duepost.model import fingerprints

MB = 2**20
# As much of a file as tells its type.
HEAD_BYTES = 8192
MAX_RATIO = 10
STAND_IN = fingerprints.STAND_IN
DAMAGED = "is damaged or cut short. Save or download it again."


class FileFormat(NamedTuple):
    content_type: str
    # Of the converted file, and so of the reference.
    ending: str
    type: Literal["image", "video"]
    # The endings that people's files have.
    named: tuple[str, ...]


FORMATS = (
    FileFormat("image/jpeg", "jpg", "image", (".jpg", ".jpeg", ".jfif")),
    FileFormat("image/png", "png", "image", (".png",)),
    FileFormat("image/heic", "jpg", "image", (".heic",)),
    FileFormat("image/heif", "jpg", "image", (".heif", ".hif")),
    FileFormat("image/webp", "jpg", "image", (".webp",)),
    FileFormat("image/avif", "jpg", "image", (".avif",)),
    FileFormat("image/tiff", "jpg", "image", (".tif", ".tiff")),
    FileFormat("video/mp4", "mp4", "video", (".mp4", ".m4v")),
    FileFormat("video/quicktime", "mov", "video", (".mov",)),
)
MAX_BYTES = {"image": 50 * MB, "video": 1024 * MB}

_UNTYPED = ("", "application/octet-stream")
_SAME_AS = {"image/apng": "image/png", "video/x-m4v": "video/mp4", "video/3gpp": "video/mp4"}
# filetype knows only some of the brands that these files begin with.
_BRANDS = dict.fromkeys((b"heic", b"heix", b"mif1"), "image/heic")
_BRANDS |= dict.fromkeys((b"avif", b"avis"), "image/avif")
_SHRINK = {
    "image": "Save it as a JPEG 1440 pixels wide, which is the most that Threads shows.",
    "video": "Shorten it, or export it at a lower bit rate.",
}
_CONVERT = {
    "image": "Convert it to JPEG or PNG.",
    "video": "Export it as MP4, with H.264 video and AAC audio.",
}


class Unfit(Exception):
    """What is wrong with a file and the fix, worded to follow its name."""


def check_declared(name: str, size: int, content_type: str) -> FileFormat:
    """What can be told without the file's bytes. Browsers give a HEIC photo no type."""
    if content_type in _UNTYPED:
        ending = PurePath(name).suffix.lower()
        content_type = next((each.content_type for each in FORMATS if ending in each.named), "")
    return _check(name, size, content_type)


def check_content(name: str, size: int, head: bytes) -> FileFormat:
    """`head` is the file's first `HEAD_BYTES`. They decide its type; its name does not."""
    content_type = (head and filetype.guess_mime(head)) or ""
    if not content_type and head[4:8] in (b"ftyp", b"moov", b"mdat", b"wide"):
        content_type = _BRANDS.get(head[8:12], "video/mp4")
    return _check(name, size, content_type)


def refusal(name: str, problem: str) -> Invalid:
    return Invalid.at("file", f"{name} {problem}")


def _check(name: str, size: int, content_type: str) -> FileFormat:
    if size < 1:
        raise refusal(name, "is empty. Save or download it again.")
    content_type = _SAME_AS.get(content_type, content_type)
    found = next((each for each in FORMATS if each.content_type == content_type), None)
    if not found:
        family, _, kind = content_type.partition("/")
        fix = _CONVERT.get(family, "Choose an image or a video.")
        if content_type == "image/gif":
            fix = "Convert it to MP4, or attach it from GIPHY with gif_id."
        what = kind.removeprefix("x-").upper()[:40] or "of an unknown type"
        taken = "JPEG, PNG, HEIC, WebP, AVIF, TIFF, MP4 and MOV"
        raise refusal(name, f"is {what}; duepost takes {taken}. {fix}")
    if size > (limit := MAX_BYTES[found.type]):
        raise refusal(
            name,
            f"has {size:,} bytes; duepost takes {found.type}s up to {limit // MB:,} MB "
            f"({limit:,} bytes). {_SHRINK[found.type]}",
        )
    return found
