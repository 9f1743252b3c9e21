"""Where a chart's marks go. Places are percentages, so it stretches and its text doesn't."""

from collections.abc import Sequence
from datetime import date
from itertools import count, groupby
from typing import NamedTuple

from duepost.insights import wording
from duepost.schemas.insights import Day, GridCell

_LINES = 4
# The least lift of each shade but the palest.
_SHADES = (0.7, 0.9, 1.15, 1.5)


class Mark(NamedTuple):
    day: date
    figure: int
    x: float
    y: float


class Chart(NamedTuple):
    # Runs of days that have a figure. A day without one is a gap, not a zero.
    runs: list[list[Mark]]
    day_width: float
    lines: list[tuple[float, str]]
    dates: list[tuple[float, str, str]]


def by_day(days: Sequence[Day], name: str, *, from_zero: bool = True) -> Chart | None:
    figures: list[int | None] = [getattr(day, name) for day in days]
    if not (known := [figure for figure in figures if figure is not None]):
        return None
    ticks = _ticks(0 if from_zero else min(known), max(known))
    width = 100 / len(days)

    def y(figure: int) -> float:
        return round(100 * (ticks[-1] - figure) / (ticks[-1] - ticks[0]), 2)

    marks = (
        None if figure is None else Mark(day.day, figure, round((at + 0.5) * width, 2), y(figure))
        for at, (day, figure) in enumerate(zip(days, figures, strict=True))
    )
    # Each is under the middle of its day, unless it would then stick out of the chart.
    last = len(days) - 1
    anchors = {0: "start", last: "end"} if width < 10 else {}
    dates = [
        (round((at + 0.5) * width, 2), anchors.get(at, "middle"), wording.day(days[at].day))
        for at in sorted({0, last // 2, last})
    ]
    return Chart(
        runs=[list(filter(None, run)) for is_known, run in groupby(marks, bool) if is_known],
        day_width=width,
        lines=[(y(tick), _short(tick, ticks.step)) for tick in ticks],
        dates=dates,
    )


def shade(cell: GridCell) -> int:
    return sum(cell.lift >= least for least in _SHADES)


def _ticks(low: int, high: int) -> range:
    """Round numbers that enclose both."""
    steps = (first * 10**power for power in count() for first in (1, 2, 5))
    step = next(it for it in steps if -(-high // it) - low // it <= _LINES)
    start = low // step * step
    return range(start, max(high, start + step) + step, step)


def _short(tick: int, step: int) -> str:
    for unit, letter in ((10**6, "M"), (10**3, "k")):
        if tick >= unit and step * 10 >= unit:
            return f"{tick / unit:g}{letter}"
    return f"{tick:,}"
