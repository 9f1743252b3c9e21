"""Copies only the parts of a JPEG or a PNG that make its picture, so no pixel changes."""

import re
from collections.abc import Collection

from duepost.media.limits import DAMAGED, Unfit

# Far above any real file. Each costs time to walk, and each scan is a pass over all the pixels.
_MAX_SEGMENTS, _MAX_SCANS, _MAX_CHUNKS = 10_000, 64, 200_000
# Within a scan, 0xFF is followed by 0, by a restart marker or by padding.
_MARKER = re.compile(rb"\xff[^\x00\xd0-\xd7\xff]")
_SCAN, _END, _JFIF, _ADOBE = 0xDA, 0xD9, 0xE0, 0xEE
_FRAMES_AND_TABLES = range(0xC0, 0xE0)
_PNG_PICTURE = {b"IHDR", b"PLTE", b"tRNS", b"IDAT", b"IEND", b"sRGB", b"gAMA", b"cHRM", b"cICP"}


def jpeg(data: bytes) -> bytes:
    """Ends with the first picture: what follows may be a second one, or a motion photo's video."""
    kept, at, scans = [data[:2]], 2, 0
    found = _MARKER.search(data, at)
    for _ in range(_MAX_SEGMENTS):
        if not found or scans > _MAX_SCANS:
            break
        start, marker = found.start(), found[0][1]
        if marker == _END:
            return b"".join([*kept, found[0]])
        at = start + 2 + int.from_bytes(data[start + 2 : start + 4])
        found, body = _MARKER.search(data, at), data[start + 4 : at]
        if marker == _SCAN and found:
            scans += 1
            kept.append(data[start : found.start()])
        elif marker in _FRAMES_AND_TABLES:
            kept.append(data[start:at])
        # These two say how the colours are coded. A JFIF header may go on with a thumbnail.
        elif marker == _JFIF and body.startswith(b"JFIF\0") and len(body) >= 12:
            kept.append(b"\xff\xe0\0\x10" + body[:12] + b"\0\0")
        elif marker == _ADOBE and body.startswith(b"Adobe") and len(body) >= 12:
            kept.append(b"\xff\xee\0\x0e" + body[:12])
    raise Unfit(DAMAGED)


def png(data: bytes, also: Collection[bytes] = ()) -> bytes:
    """`also` names more chunks to keep."""
    kept, at = [data[:8]], 8
    for _ in range(_MAX_CHUNKS):
        kind, end = data[at + 4 : at + 8], at + 12 + int.from_bytes(data[at : at + 4])
        if end > len(data):
            break
        if kind in _PNG_PICTURE or kind in also:
            kept.append(data[at:end])
        if kind == b"IEND":
            return b"".join(kept)
        at = end
    raise Unfit(DAMAGED)
