"""The boxes that MP4 and MOV files are made of (ISO/IEC 14496-12). Damage raises `ValueError`."""

import struct
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

# Gives the bytes from a start to an end.
Read = Callable[[int, int], bytes]

_CONTAINERS = {b"moov", b"trak", b"mdia", b"minf", b"stbl", b"mvex", b"moof", b"traf"}
_MAX_DEPTH, _MAX_CHILDREN = 6, 256


class Place(NamedTuple):
    kind: bytes
    start: int
    body: int
    end: int


@dataclass
class Box:
    kind: bytes
    # A box has either of these.
    data: bytes = b""
    children: list["Box"] = field(default_factory=list)

    def all(self, kind: bytes) -> list["Box"]:
        return [child for child in self.children if child.kind == kind]

    def one(self, *path: bytes) -> "Box":
        box = self
        for kind in path:
            box, *_ = box.all(kind)
        return box

    def number(self, at: int, length: int = 4) -> int:
        if at + length > len(self.data):
            raise ValueError("The box is too short.")
        return int.from_bytes(self.data[at : at + length])

    def table(self, row: str, at: int = 4) -> list[tuple[int, ...]]:
        """The rows that follow their count, which is at `at`."""
        end = at + 4 + self.number(at) * struct.calcsize(row)
        if end > len(self.data):
            raise ValueError("The table is too short.")
        return list(struct.iter_unpack(row, self.data[at + 4 : end]))

    @property
    def is_wide(self) -> bool:
        """Whether its times have 64 bits."""
        return self.number(0, 1) == 1

    def encode(self) -> bytes:
        body = self.data + b"".join(child.encode() for child in self.children)
        return (len(body) + 8).to_bytes(4) + self.kind + body


def places(read: Read, end: int) -> Iterator[Place]:
    """Reads only the headers."""
    start = 0
    while start + 8 <= end:  # QuickTime may close a list with four zeros.
        header = read(start, min(start + 16, end))
        size, body = int.from_bytes(header[:4]) or end - start, start + 8
        if header[:4] == b"\0\0\0\1":
            size, body = int.from_bytes(header[8:]), start + 16
        if not body <= start + size <= end:
            raise ValueError("The box doesn't fit.")
        yield Place(header[4:8], start, body, start + size)
        start += size


def parse(kind: bytes, data: bytes, depth: int = 0) -> Box:
    if kind not in _CONTAINERS:
        return Box(kind, data)
    box = Box(kind)
    for place in places(lambda start, end: data[start:end], len(data)):
        if depth > _MAX_DEPTH or len(box.children) > _MAX_CHILDREN:
            raise ValueError("There are too many boxes.")
        box.children.append(parse(place.kind, data[place.body : place.end], depth + 1))
    return box
