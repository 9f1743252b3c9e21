"""Turns the bytes of a file into its rows and the layout of their columns."""

from itertools import islice
from typing import NamedTuple

from duepost.schemas.imports import MAX_ROWS
from duepost.sheets import dates, delimited, encodings, layouts, workbook
from duepost.sheets.layouts import Layout
from duepost.sheets.reading import Mapped, Reading
from duepost.sheets.rows import MAX_FILE_BYTES, TOP_ROWS, BadFile, Row, too_many_rows


class Table(NamedTuple):
    layout: Layout
    rows: list[Row]
    """Every row that is not empty, including the header and anything above it."""
    warnings: list[str]
    ragged: dict[int, str]
    """Why a row's cells can't be matched to the columns, by row number."""


def read(data: bytes, reading: Reading) -> Table:
    """Read CSV, TSV or xlsx, told apart by content. Raises BadFile."""
    if len(data) > MAX_FILE_BYTES:
        raise BadFile(
            f"The file is larger than {MAX_FILE_BYTES // 10**6} MB. Split it into smaller files."
        )
    if not data.strip():
        raise BadFile("The file is empty.")
    if workbook.is_workbook(data):
        table = _read_workbook(data, reading.columns)
    else:
        table = _read_delimited(encodings.decode(data, reading.encoding), reading.columns)
    if sum(row.number > table.layout.header_row for row in table.rows) > MAX_ROWS:
        raise too_many_rows()
    table.layout.check(table.rows, reading.columns)
    return table


def _read_workbook(data: bytes, mapped: Mapped) -> Table:
    every = [
        (name, rows, layouts.find(rows[:TOP_ROWS], mapped)) for name, rows in workbook.sheets(data)
    ]
    if not (every := [sheet for sheet in every if sheet[1]]):
        raise BadFile("The file is empty.")
    found = [sheet for sheet in every if sheet[2].has_content] or sorted(
        every, key=lambda sheet: not _date_length(sheet[1][:TOP_ROWS])
    )
    # A sheet of instructions may well have one cell that says "Text", but rarely a whole header.
    filled = [sheet for sheet in found if sheet[1][-1].number > sheet[2].header_row]
    name, rows, layout = max(filled or found, key=lambda sheet: len(sheet[2].columns) > 1)
    warnings = [
        f"Only the sheet {name!r} was read. To import {other!r}, save it as a file of its own."
        for other, _, _ in filled
        if other != name
    ]
    return Table(layouts.with_mapped(layout, mapped), rows, warnings, {})


def _read_delimited(text: str, mapped: Mapped) -> Table:
    found = {}
    for separator in delimited.separators(text):
        top = list(islice(delimited.rows(text, separator, strict=False), TOP_ROWS))
        found[separator] = (layouts.find(top, mapped), top)
    # Posts are full of commas, so the header decides the separator, and not a count of them.
    separator = max(found, key=lambda each: _separator_score(*found[each]))
    layout, top = found[separator]
    layout = layouts.with_mapped(layout, mapped)
    if not layout.has_content:
        return Table(layout, top, [], {})
    rows, warnings = delimited.all_rows(text, separator)
    body = [row for row in rows if row.number > layout.header_row]
    return Table(layout, rows, warnings, _ragged(body, layout, separator))


def _separator_score(layout: Layout, top: list[Row]) -> tuple[int, ...]:
    width = len(layout.headers)
    if not layout.has_content:
        as_wide = sum(len(row.cells) == width for row in top)
        return 0, width > 1, _date_length(top), as_wide, width
    return (1, len(layout.columns), width) if layout.has_header else (1, 1, _date_length(top))


def _date_length(top: list[Row]) -> int:
    """The right separator leaves whole dates, with their times, in cells of their own."""
    return sum(len(cell) for row in top for cell in row.cells if dates.has_date(cell))


def _ragged(body: list[Row], layout: Layout, separator: str) -> dict[int, str]:
    """An unquoted separator makes a row long, and an unquoted line break makes it short."""
    width, essential = len(layout.headers), layout.essential_width
    # Some programs end every row but the header with a separator.
    padded_width = max(width, min((len(row.cells) for row in body), default=0))
    return {
        number: f"The row has {len(cells)} cell(s) where {width} are expected. Put quotes around "
        f"text that holds {separator!r} or a line break, and keep the separators of empty cells."
        for number, cells in body
        if not essential <= len(cells) <= padded_width or any(cells[width:])
    }
