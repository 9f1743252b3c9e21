"""What a video's index says about one of its tracks."""

import struct
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from duepost.media.boxes import Box

_AAC_RATES = (96000, 88200, 64000, 48000, 44100, 32000, 24000, 22050, 16000, 12000, 11025, 8000)
_AAC_OBJECT_TYPES = (0x40, 0x66, 0x67, 0x68)
# H.264's High 4:2:2 and High 4:4:4.
_RICH_PROFILES = (122, 244)


class Sound(NamedTuple):
    # 0 where the header leaves it to the stream.
    channels: int
    hertz: int


class Track:
    def __init__(self, box: Box) -> None:
        self.box, self.header = box, box.one(b"tkhd")
        self.tables = box.one(b"mdia", b"minf", b"stbl")
        self.id = self.header.number(20 if self.header.is_wide else 12)
        self.kind = box.one(b"mdia", b"hdlr").data[8:12]
        self._description = self.tables.one(b"stsd")
        self.codec = self._description.data[12:16]

    @property
    def may_hold_location(self) -> bool:
        """Action cameras and drones record their route as data or as subtitles."""
        if self.codec == b"mebx":  # Apple's data track, which lists its keys.
            return b"location" in self._description.data
        return self.kind not in (b"vide", b"soun", b"auxv", b"tmcd")

    @property
    def shape(self) -> tuple[int, int]:
        """Width and height, as it is shown."""
        width, height = self._description.number(40, 2), self._description.number(42, 2)
        is_sideways = self.header.number(52 if self.header.is_wide else 40) == 0
        return (height, width) if is_sideways else (width, height)

    @property
    def is_420(self) -> bool:
        if settings := self._settings(b"hvcC"):
            return settings[16] & 3 == 1
        return self._settings(b"avcC")[1] not in _RICH_PROFILES

    @property
    def aac(self) -> Sound | None:
        """From the codec's own settings, since MP4's fields often say stereo whatever it is."""
        if self.codec != b"mp4a" or not (settings := self._settings(b"esds")):
            return None
        stream = _descriptor(settings[4:])
        decoder = _descriptor(stream[3 + (2 if stream[2] & 0x80 else 0) :])
        if decoder[0] not in _AAC_OBJECT_TYPES:
            return None
        bits = int.from_bytes(_descriptor(decoder[13:])[:2])
        rate, layout = bits >> 7 & 15, bits >> 3 & 15
        return Sound(8 if layout == 7 else layout, dict(enumerate(_AAC_RATES)).get(rate, 0))

    @property
    def ticks_per_second(self) -> int:
        header = self.box.one(b"mdia", b"mdhd")
        return header.number(20 if header.is_wide else 12)

    def frames(self, index: Box, fragments: Sequence[Box]) -> Counter[int]:
        """How many frames last each number of ticks."""
        found: Counter[int] = Counter()
        for count, ticks in self.tables.one(b"stts").table(">II"):
            found[ticks] += count
        defaults = {
            box.number(4): box.number(12)
            for each in index.all(b"mvex")
            for box in each.all(b"trex")
        }
        for piece in (each for fragment in fragments for each in fragment.all(b"traf")):
            if piece.one(b"tfhd").number(4) == self.id:
                found.update(_frames_in(piece, defaults.get(self.id, 0)))
        return found

    def seconds(self, frames: Counter[int]) -> float:
        return sum(ticks * count for ticks, count in frames.items()) / self.ticks_per_second

    @property
    def offsets(self) -> tuple[Box, str]:
        """The table of where each chunk of samples starts, and the form of its rows."""
        wide = self.tables.all(b"co64")
        return (wide[0], ">Q") if wide else (self.tables.one(b"stco"), ">I")

    def chunks(self) -> Iterator[tuple[int, int]]:
        """Where each starts and ends in the file."""
        table, row = self.offsets
        starts, sizes = table.table(row), self.tables.one(b"stsz")
        same = sizes.number(4)
        each = [] if same else [size for (size,) in sizes.table(">I", 8)]
        runs = [*self.tables.one(b"stsc").table(">III"), (len(starts) + 1, 0, 0)]
        sample = 0
        for (first, count, _), (following, *_) in pairwise(runs):
            if not 0 < first <= following:
                raise ValueError("The chunks are out of order.")
            for (start,) in starts[first - 1 : following - 1]:
                yield start, start + (same * count or sum(each[sample : sample + count]))
                sample += count
        if sample < sizes.number(8):
            raise ValueError("Some samples are in no chunk.")

    def _settings(self, kind: bytes) -> bytes:
        """Found by name, since what comes before them differs between MP4 and each kind of MOV."""
        return self._description.data.partition(kind)[2]


def _descriptor(data: bytes) -> bytes:
    """Skips an MPEG-4 descriptor's tag, and its length of one to four bytes."""
    at = 1
    while data[at] & 0x80:
        at += 1
    return data[at + 1 :]


def _frames_in(piece: Box, default: int) -> Counter[int]:
    """Each flag says that an optional field is there."""
    header = piece.one(b"tfhd")
    if (flags := header.number(0)) & 0x8:
        default = header.number(8 + 8 * (flags & 0x1) + 4 * bool(flags & 0x2))
    found: Counter[int] = Counter()
    for run in piece.all(b"trun"):
        flags, count = run.number(0), run.number(4)
        if flags & 0x100:
            start, row = 8 + 4 * (flags & 0x5).bit_count(), 4 * (flags & 0xF00).bit_count()
            rows = run.data[start : start + count * row]
            found.update(ticks for (ticks,) in struct.iter_unpack(f">I{row - 4}x", rows))
        else:
            found[default] += count
    return found
