"""Rows of text, numbered as a spreadsheet shows them, and the limits on a file's size."""

from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from duepost.errors import DuepostError
from duepost.schemas.imports import MAX_ROWS

MAX_FILE_BYTES = 20_000_000
MAX_COLUMNS = 500
MAX_UNPACKED_BYTES = 100_000_000
MAX_CELLS = 2_500_000
MAX_CHARACTERS = 15_000_000
TOP_ROWS = 30
"""How many rows, not counting empty ones, are searched for the header."""

Setting = Literal["timezone", "date_order", "encoding", "columns"]
"""A field of `Reading`. Each interface has its own way to ask for one."""


class BadFile(DuepostError):
    """No row of the file can be imported.

    `row` is where the trouble starts, if anywhere. `setting` is what the reader must give or
    correct, if that would fix it.
    """

    def __init__(
        self, message: str, row: int | None = None, *, setting: Setting | None = None
    ) -> None:
        super().__init__(message)
        self.row = row
        self.setting = setting


class RowError(NamedTuple):
    """Why one row can't be imported. `setting` is as in BadFile."""

    row: int
    message: str
    setting: Setting | None = None


class Row(NamedTuple):
    number: int
    cells: list[str]


def filled_rows(records: Iterable[list[str]]) -> Iterator[Row]:
    return numbered_rows(enumerate(records, 1))


def numbered_rows(records: Iterable[tuple[int, list[str]]]) -> Iterator[Row]:
    """Trims the records' cells and drops the empty ones."""
    count = 0
    for number, record in records:
        if number > MAX_CELLS:
            raise too_many_rows()
        if not "".join(record).strip():
            continue
        count += 1
        if count > MAX_ROWS + TOP_ROWS:
            raise too_many_rows()
        if any(record[MAX_COLUMNS:]):
            raise BadFile(f"The row has more than {MAX_COLUMNS} columns.", number)
        yield Row(number, [cell.strip() for cell in record[:MAX_COLUMNS]])


def too_many_rows() -> BadFile:
    return BadFile(f"The file has more than {MAX_ROWS:,} rows. Split it into smaller files.")
