"""A converted file, told as new bytes and stretches of the original, so that S3 can copy those."""

from collections.abc import Sequence
from typing import NamedTuple

from duepost.media.boxes import Read


class Patch(NamedTuple):
    """A stretch of the original that becomes `data`, and zeros after that."""

    start: int
    end: int
    data: bytes = b""


class Layout(NamedTuple):
    head: bytes
    # The stretches of the original that follow the head.
    kept: Sequence[tuple[int, int]] = ()
    patches: Sequence[Patch] = ()

    @property
    def size(self) -> int:
        return len(self.head) + sum(end - start for start, end in self.kept)

    def cut(self, start: int, end: int) -> "Layout":
        """The layout of these bytes of the converted file."""
        kept, at = [], len(self.head)
        for first, last in self.kept:
            low, high = max(first, first + start - at), min(last, first + end - at)
            if low < high:
                kept.append((low, high))
            at += last - first
        patches = [
            patch
            for patch in self.patches
            if any(patch.start < high and low < patch.end for low, high in kept)
        ]
        return Layout(self.head[start:end], kept, patches)

    @property
    def is_plain_copy(self) -> bool:
        return not self.head and len(self.kept) == 1 and not self.patches

    def build(self, read: Read) -> bytearray:
        built = bytearray(self.head)
        for first, last in self.kept:
            shift = len(built) - first
            built += read(first, last)
            for start, end, data in self.patches:
                if (low := max(start, first)) < (high := min(end, last)):
                    new = data[low - start : high - start].ljust(high - low, b"\0")
                    built[low + shift : high + shift] = new
        return built
