"""Checks a video by its index, and lays it out anew: index first, and without its location."""

import struct
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import accumulate

from duepost.media import boxes, video_limits
from duepost.media.boxes import Box, Place, Read
from duepost.media.layout import Layout, Patch
from duepost.media.limits import DAMAGED, MB, Unfit
from duepost.media.tracks import Track

# Five minutes at 60 frames a second have an index of under 1 MB.
MAX_INDEX_BYTES = 8 * MB
# A location track lies all through the file, so erasing it passes the whole through the function.
MAX_BYTES_WITH_ROUTE = 400 * MB
# Each read is a request to S3, and they come one after another.
MAX_READS, _BLOCK = 400, MB // 2
_MAX_BOXES, _MAX_TRACKS, _MAX_MEDIA_BOXES, _MAX_LEFTOVERS = 50_000, 64, 64, 32

_EXPORT = "Export it from a video editor as an ordinary MP4."
_SCATTERED = f"is stored in too many pieces to check. {_EXPORT}"
# Cameras invent boxes of their own at these levels, so only the known ones stay.
_KEPT_IN = {
    b"moov": (b"mvhd", b"trak", b"mvex"),
    b"trak": (b"tkhd", b"tapt", b"edts", b"mdia"),
    b"mdia": (b"mdhd", b"hdlr", b"minf"),
    b"moof": (b"mfhd", b"traf"),
}
_METADATA = (b"udta", b"meta", b"uuid", b"free", b"skip")
_DATED = (b"mvhd", b"tkhd", b"mdhd")


def convert(read: Read, size: int) -> Layout:
    """Reads only the headers and the index. Raises `Unfit`."""
    try:
        return _convert(_in_blocks(read, size), size)
    except (ValueError, IndexError, ZeroDivisionError, struct.error):
        raise Unfit(DAMAGED) from None


def _convert(read: Read, size: int) -> Layout:
    places, parsed = _survey(read, size)
    [index] = [box for box in parsed.values() if box.kind == b"moov"]
    fragments = [box for box in parsed.values() if box.kind == b"moof"]
    tracks = [Track(box) for box in index.all(b"trak")]
    if len(tracks) > _MAX_TRACKS:
        raise Unfit(_SCATTERED)
    shown = _checked(index, tracks, fragments, size)
    # A dashcam lists its positions in a box of its own, in place of a track.
    has_route = bool(index.all(b"gps ")) or any(track.may_hold_location for track in tracks)
    if has_route and (fragments or size > MAX_BYTES_WITH_ROUTE):
        raise Unfit(
            "has a data or subtitle track that may hold its location. duepost can't erase that "
            f"from a fragmented file, or one over {MAX_BYTES_WITH_ROUTE // MB} MB. {_EXPORT}"
        )
    if index.all(b"mvex") and size - places[-1].end >= 8:
        raise Unfit(DAMAGED)  # Nothing lists the fragments, so these bytes may be part of one.
    if fragments:
        return Layout(b"", [(0, places[-1].end)], list(_in_place(places, parsed)))
    media = [place for place in places if place.kind == b"mdat"]
    if len(media) > _MAX_MEDIA_BOXES:
        raise Unfit(_SCATTERED)
    erased = _gaps(media, [track for track in tracks if not track.may_hold_location])
    if size > MAX_BYTES_WITH_ROUTE:
        # There is no time for all. Small gaps are mostly padding; a large one may be an old index.
        erased = sorted(erased, key=lambda gap: gap.start - gap.end)[:_MAX_LEFTOVERS]
    index.children = [index.one(b"mvhd"), *(track.box for track in shown)]
    _strip(index)
    brands = b"".join(box.encode() for box in parsed.values() if box.kind == b"ftyp")
    _move_offsets(shown, media, len(brands + index.encode()))
    return Layout(brands + index.encode(), [(place.start, place.end) for place in media], erased)


def _in_blocks(read: Read, size: int) -> Read:
    @lru_cache(maxsize=2)
    def block(number: int) -> bytes:
        if block.cache_info().misses > MAX_READS:
            raise Unfit(_SCATTERED)
        return read(number * _BLOCK, min((number + 1) * _BLOCK, size))

    def buffered(start: int, end: int) -> bytes:
        numbers = range(start // _BLOCK, (end - 1) // _BLOCK + 1)
        return b"".join(block(n)[max(0, start - n * _BLOCK) : end - n * _BLOCK] for n in numbers)

    return buffered


def _survey(read: Read, size: int) -> tuple[list[Place], dict[Place, Box]]:
    """The file's outermost boxes, and the content of those that describe it."""
    places: list[Place] = []
    parsed, room = {}, MAX_INDEX_BYTES
    for place in _outermost(read, size):
        places.append(place)
        is_index = place.kind in (b"ftyp", b"moov", b"moof")
        room -= is_index * (place.end - place.body)
        if room < 0 or len(places) > _MAX_BOXES:
            raise Unfit(f"has too large an index to check. Shorten it. {_EXPORT}")
        if is_index:
            parsed[place] = boxes.parse(place.kind, read(place.body, place.end))
    if places[-1].kind == b"moof":
        raise Unfit(DAMAGED)
    return places, parsed


def _outermost(read: Read, size: int) -> Iterator[Place]:
    """Some cameras append bytes that are no box. The index shows whether anything is missing."""
    with suppress(ValueError):
        yield from boxes.places(read, size)


def _checked(index: Box, tracks: list[Track], fragments: list[Box], size: int) -> list[Track]:
    """Gives the tracks that Threads plays. A phone may put spatial audio beside its AAC."""
    picture = next((track for track in tracks if track.kind == b"vide"), None)
    if not picture:
        raise Unfit("has no picture. Choose an image or a video.")
    sounds = [track for track in tracks if track.kind == b"soun"]
    sound = [track for track in sounds if track.aac][:1] or sounds[:1]
    header = index.one(b"mvhd")
    at, width = (20, 8) if header.is_wide else (12, 4)
    shown_for = 0 if fragments else header.number(at + 4, width) / header.number(at)
    frames = picture.frames(index, fragments)
    longest = max(track.seconds(track.frames(index, fragments)) for track in (picture, *sound))
    problems = [
        *video_limits.of_length(longest, shown_for),
        *video_limits.of_timing(picture, frames, size),
        *video_limits.of_picture(picture),
        *(problem for track in sound for problem in video_limits.of_sound(track)),
    ]
    if problems:
        raise Unfit(" It ".join(problems))
    return [picture, *sound]


def _strip(box: Box) -> None:
    if box.kind in _DATED:  # When it was made, and changed.
        end = 20 if box.is_wide else 12
        box.data = box.data[:4].ljust(end, b"\0") + box.data[end:]
    known = _KEPT_IN.get(box.kind)
    box.children = [
        child
        for child in box.children
        if (child.kind in known if known else child.kind not in _METADATA)
    ]
    for child in box.children:
        _strip(child)


def _in_place(places: Sequence[Place], parsed: dict[Place, Box]) -> Iterator[Patch]:
    """A fragmented file begins with its index, and has offsets throughout, so nothing moves."""
    for place in places:
        if box := parsed.get(place):
            before = box.encode()
            _strip(box)
            if (after := box.encode()) != before:
                spare = place.end - place.start - len(after)
                if 0 < spare < 8:
                    raise Unfit(f"is laid out in a way that duepost can't change. {_EXPORT}")
                yield Patch(place.start, place.end, after + _free(spare))
        elif place.kind not in (b"mdat", b"sidx", b"styp", b"mfra"):
            yield Patch(place.start, place.end, _free(place.end - place.start))


def _free(size: int) -> bytes:
    return size.to_bytes(4) + b"free" if size else b""


def _gaps(media: Sequence[Place], tracks: Sequence[Track]) -> list[Patch]:
    """The stretches of the media boxes that none of these tracks plays."""
    chunks = sorted((chunk for track in tracks for chunk in track.chunks()), reverse=True)
    gaps = []
    for place in media:
        at = place.body
        while chunks and place.body <= chunks[-1][0] and chunks[-1][1] <= place.end:
            start, end = chunks.pop()
            gaps.append(Patch(at, start))
            at = max(at, end)
        gaps.append(Patch(at, place.end))
    if chunks:
        raise Unfit(DAMAGED)
    return [gap for gap in gaps if gap.start < gap.end]


def _move_offsets(tracks: Sequence[Track], media: Sequence[Place], head_size: int) -> None:
    old = [place.start for place in media]
    new = list(accumulate((place.end - place.start for place in media), initial=head_size))

    def moved(offset: int) -> int:
        number = bisect_right(old, offset - 1) - 1
        return offset - old[number] + new[number]

    for track in tracks:
        box, row = track.offsets
        rows = [struct.pack(row, moved(offset)) for (offset,) in box.table(row)]
        box.data = b"".join([box.data[:8], *rows]).ljust(len(box.data), b"\0")
