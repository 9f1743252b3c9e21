"""Cuts an import into batches."""

from collections.abc import Iterable, Iterator

import msgspec

from duepost.schemas.imports import (
    MAX_WEIGHT,
    BatchRow,
)

# This leaves room in a request of 1 MB for a reserved time from every row of a file.
_MAX_BYTES = 400_000


def chunks(rows: Iterable[BatchRow]) -> Iterator[tuple[BatchRow, ...]]:
    """Each fits one request, in size and in time."""
    chunk: list[BatchRow] = []
    weight = size = 0
    for row in rows:
        row_weight, row_size = row.weight, len(msgspec.json.encode(row))
        if chunk and (weight + row_weight > MAX_WEIGHT or size + row_size > _MAX_BYTES):
            yield tuple(chunk)
            chunk, weight, size = [], 0, 0
        chunk.append(row)
        weight, size = weight + row_weight, size + row_size
    if chunk:
        yield tuple(chunk)
