"""From a file as it was sent to the one that Threads gets. It is the same wherever the file is."""

import ctypes
import sys
from typing import BinaryIO, NamedTuple

from duepost.media import limits, videos
from duepost.media.boxes import Read
from duepost.media.layout import Layout
from duepost.media.limits import FileFormat


class Converted(NamedTuple):
    layout: Layout
    content_type: str


def convert(name: str, size: int, read: Read, declared: FileFormat) -> Converted:
    """Raises `Invalid`. A photo takes the format that `declared` ends in, whatever it holds."""
    found = limits.check_content(name, size, read(0, min(size, limits.HEAD_BYTES)))
    if found.type != declared.type:
        raise limits.refusal(
            name,
            f"was sent as {declared.content_type} but is {found.content_type}. "
            f"Give it the ending {found.named[0]} and upload it again.",
        )
    _give_back_memory()
    try:
        if found.type == "video":
            return Converted(videos.convert(read, size), found.content_type)
        from duepost.media import photos  # Only a request that converts pays for loading Pillow.

        content_type = "image/png" if declared.ending == "png" else "image/jpeg"
        return Converted(Layout(photos.convert(read(0, size), declared.ending)), content_type)
    except limits.Unfit as unfit:
        raise limits.refusal(name, str(unfit)) from None


def check_file(name: str, size: int, file: BinaryIO) -> FileFormat:
    """Tries the conversion on a local file, so that a bad one isn't uploaded."""

    def read(start: int, end: int) -> bytes:
        file.seek(start)
        return file.read(end - start)

    found = limits.check_content(name, size, read(0, limits.HEAD_BYTES))
    convert(name, size, read, found)
    return found


def _give_back_memory() -> None:
    """glibc keeps what a thread freed for that thread, so a carousel's photos would add up."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)
