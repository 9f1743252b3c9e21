"""Each command on small and large input, as a process of its own against a served stack."""

import csv
import random
import subprocess
import tempfile
import time
import tracemalloc
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any
from unittest.mock import patch

import openpyxl
from PIL import Image

import duepost
from benchmarks.meter import Usage, metered
from benchmarks.report import Line, at_most
from benchmarks.served import DUEPOST
from benchmarks.worlds import TEXT, captured, fill, spread
from duepost import clock
from duepost.schemas.imports import Sketch
from duepost.sheets import matching, planning
from duepost.sheets.reading import Reading
from duepost_tools.fake_threads import spawn
from duepost_tools.local.server import LocalStack

ROWS = 500, 5_000
_YEAR = timedelta(days=365)


def run() -> Iterator[Line]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for rows in ROWS:
            _write_sheets(folder, rows)
        yield from _parsing(folder)
        yield _matching()
        with _stack():
            yield from _adding(folder)
            yield from _retrying()
        for rows in ROWS:
            with _stack():
                yield from _with_rows(folder, rows)


def _parsing(folder: Path) -> Iterator[Line]:
    def parse(rows: int, kind: str) -> float:
        data, started = (folder / f"{rows}.{kind}").read_bytes(), time.perf_counter()
        account = planning.TargetAccount("1", "bakery", "UTC")
        plan = planning.plan(data, Reading(), account=account, now=clock.now())
        _require(len(plan.posts), rows)
        return time.perf_counter() - started

    def peak(rows: int, kind: str) -> str:
        tracemalloc.start()
        parse(rows, kind)
        size = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return f"{size / 2**20:.1f} MiB"

    few, many = ROWS
    for kind in "csv", "xlsx":
        small, large = (median(parse(rows, kind) for _ in range(3)) for rows in ROWS)
        note = f"{peak(many, kind)}; {few} rows: {small:.2f} s, {peak(few, kind)}"
        yield at_most(f"Parse and validate {many:,} rows of {kind}", large, 2, "{:.2f} s", note)


def _matching() -> Line:
    def seconds(rows: int) -> float:
        """The slowest way: each row has another time, and a small change too."""
        times = list(spread(2 * rows, clock.now(), _YEAR))
        posts = [Sketch(str(n), at, f"no. {n} {TEXT}", "") for n, at in enumerate(times)]
        hour = timedelta(hours=1, microseconds=1)
        moved = [Sketch(str(n), times[n] + hour, f"no. {n}, {TEXT}", "") for n in range(rows)]
        started = time.process_time()
        _require(len(matching.pair(moved, posts)), rows)
        return time.process_time() - started

    few, many = ROWS
    subject = f"Match {many:,} rows with {2 * many:,} waiting posts"
    note = f"{few} with {2 * few:,}: {seconds(few):.2f} s"
    return at_most(subject, seconds(many), 2, "{:.2f} s", note)


def _adding(folder: Path) -> Iterator[Line]:
    add = "post", "add", "--at=2d"
    yield _command("`post add`", *add, TEXT)
    for sentences in 5, 70:
        text = " ".join([TEXT] * sentences)
        yield _command(f"`post add --split`, {len(text):,} characters", *add, "--split", text)
    for count, side in (1, 400), (10, 1440):
        files = [folder / f"{side}-{number}.png" for number in range(count)]
        for file in files:
            noise = random.randbytes(3 * side * side)
            Image.frombytes("RGB", (side, side), noise).save(file, compress_level=0)
        subject = f"`post add --media`, {count} of {files[0].stat().st_size / 1e6:.1f} MB"
        yield _command(subject, *add, TEXT, *(f"--media={file}" for file in files))
    at = clock.now() + timedelta(days=2)
    schedule = partial(duepost.schedule, "bakery", TEXT, scheduled_at=at)
    yield _timed("`duepost.schedule`, 1 post", schedule)
    yield _timed("`duepost.schedule`, 200 posts", lambda: [schedule() for _ in range(200)])


def _retrying() -> Iterator[Line]:
    for count in 10, 500:
        fill(
            "bakery", "failed", spread(count, clock.now() - timedelta(hours=1), timedelta(hours=1))
        )
        yield _command(f"`post retry --failed`, {count} posts", "post", "retry", "--failed")
        _require(len(duepost.list_posts(state="failed")), 0)


def _with_rows(folder: Path, rows: int) -> Iterator[Line]:
    sheet, exported = str(folder / f"{rows}.csv"), folder / f"exported-{rows}.csv"
    yield _command(f"`import`, {rows:,} rows", "import", sheet, "--account=bakery")
    yield _command(f"`export`, {rows:,} posts", "export", str(exported))
    with exported.open(newline="", encoding="utf-8") as file:
        _require(len(list(csv.reader(file))) - 1, rows)
    yield _command(f"`post list`, 50 of {rows:,}", "post", "list")
    yield _command(f"`post list --all`, {rows:,} posts", "post", "list", "--all")
    yield _command(f"`post add --next-slot`, {rows:,} waiting", "post", "add", "--next-slot", TEXT)
    moved = "import", sheet, "--account=bakery", "--timezone=Etc/GMT+1", "--on-match=update"
    yield _command(f"`import --on-match update --dry-run`, {rows:,} rows", *moved, "--dry-run")


@contextmanager
def _stack() -> Iterator[None]:
    """Paused, so that publishing the retried posts takes no time from the commands."""
    with (
        captured(),
        spawn() as fake,
        LocalStack(threads_url=fake.url, parameters={"Paused": "true"}) as local,
        patch.dict("os.environ", DUEPOST_URL=local.url, DUEPOST_API_KEY=local.api_key),
    ):
        _duepost("account", "add", typed=fake.add_account("bakery").token)
        _duepost("account", "slots", "bakery", "--timezone=UTC", "--set=mon-sun 09:00 17:00")
        yield


def _command(subject: str, *arguments: str) -> Line:
    return _timed(subject, partial(_duepost, *arguments))


def _timed(subject: str, work: Callable[[], Any]) -> Line:
    with metered() as usage:
        work()
    return Line(subject, f"{usage.seconds:.2f} s ({_shares(usage)})")


def _shares(usage: Usage) -> str:
    cpu = f"core {usage.own_seconds:.2f} s, moto {usage.moto_seconds:.2f} s"
    return f"{cpu}, {usage.table_calls:,} table calls"


def _duepost(*arguments: str, typed: str = "") -> None:
    done = subprocess.run([DUEPOST, *arguments], input=typed, capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(f"duepost {arguments[0]} failed: {done.stderr}")


def _write_sheets(folder: Path, count: int) -> None:
    rows: list[list[Any]] = [["date", "text", "media"]]
    start = datetime.now(UTC).replace(tzinfo=None) + timedelta(days=1)
    for number, at in enumerate(spread(count, start, _YEAR)):
        media = "" if number % 3 else f"https://cdn.example.com/{number}.jpg"
        rows.append([at.replace(second=0, microsecond=0), f"No. {number} 🥖 {TEXT}", media])
    with (folder / f"{count}.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.save(folder / f"{count}.xlsx")


def _require(count: int, expected: int) -> None:
    if count != expected:
        raise RuntimeError(f"Expected {expected} posts, and found {count}.")
