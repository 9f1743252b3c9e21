"""Decides what importing a file would schedule. It stores nothing."""

import re
from collections import Counter
from dataclasses import dataclass, field
from datetime import datetime, tzinfo
from typing import Any, NamedTuple

import msgspec

from duepost import wallclock
from duepost.decoding import decode
from duepost.errors import Invalid
from duepost.model import validation, warnings
from duepost.model.requests import NewPost
from duepost.model.timing import PAST_TOLERANCE
from duepost.sheets import dates, file_names, named_files, row_keys, tables
from duepost.sheets.layouts import Heading, UnknownColumns
from duepost.sheets.post_rows import PostRow
from duepost.sheets.reading import Reading
from duepost.sheets.rows import TOP_ROWS, BadFile, Row, RowError
from duepost.timetext.absolute import DateOrder
from duepost.timetext.errors import BadTime

PAST = "The time is past. Give a later one, or leave it blank for the next free slot."
_POST_ID = re.compile(r"[A-Z2-7]{26}")


class TargetAccount(NamedTuple):
    id: str
    username: str
    timezone: str | None = None


class SkippedRow(NamedTuple):
    row: int
    message: str


@dataclass(frozen=True)
class PlannedPost:
    row: int
    request: dict[str, Any]
    """The body for POST /v1/posts."""
    at: datetime | None
    key: str
    """The idempotency key: the same for the same row, whatever the layout of its file."""
    exported_id: str | None
    """The post that this row was exported from."""
    exported_revision: int | None
    warnings: list[str]


@dataclass
class Plan:
    """Each row below the header that is not empty is in `posts`, `past`, `skipped` or `errors`."""

    zone: tzinfo | None
    """The zone for a preview."""
    headings: list[Heading]
    unused_columns: list[str]
    warnings: list[str]
    date_order_note: str | None = None
    """Which row decided the order of day and month, if one had to."""
    posts: list[PlannedPost] = field(default_factory=list)
    past: list[PlannedPost] = field(default_factory=list)
    """Valid, but their time has passed. Each is the error PAST unless it was imported before."""
    skipped: list[SkippedRow] = field(default_factory=list)
    errors: list[RowError] = field(default_factory=list)
    files: dict[int, list[str]] = field(default_factory=dict)
    """By row, the names of its files. A bad row's are here too, so that all are reported."""


def plan(data: bytes, reading: Reading, *, account: TargetAccount, now: datetime) -> Plan:
    """Raises BadFile for a fault that skipping rows would not fix."""
    zone = _zone(reading.timezone or account.timezone)
    table = tables.read(data, reading)
    body = [row for row in table.rows if row.number > table.layout.header_row]
    unused = table.layout.unused(body)
    _refuse_unread_dates(table, body, unused)
    result = Plan(zone, table.layout.headings(table.rows), list(unused.values()), table.warnings)
    result.skipped += [
        SkippedRow(row.number, "It is above the table.")
        for row in table.rows
        if row.number <= table.layout.header_row and row.cells != table.layout.headers
    ]
    post_rows = _post_rows(table, body, result)
    to_import = _for_account([r for r in post_rows if not _is_skipped(r, result)], account, result)
    result.warnings += _comment_column_warnings(table, to_import)
    order = reading.date_order or _date_order(post_rows, to_import, result)
    row_by_key: dict[str, int] = {}
    for post_row in to_import:
        _plan_row(post_row, account, order, now, result, row_by_key)
    if table.layout.may_be_export:
        _refuse_shared_ids(result)
    result.skipped.sort()
    result.errors.sort(key=lambda error: error.row)
    return result


def _zone(name: str | None) -> tzinfo | None:
    try:
        return wallclock.zone(name) if name else None
    except wallclock.UnknownZone as error:
        raise BadFile(str(error), setting="timezone") from None


def _refuse_unread_dates(table: tables.Table, body: list[Row], unused: dict[int, str]) -> None:
    """Otherwise a header that isn't known would quietly send every post to the next slot."""
    if any(column.role in ("date", "time") for column in table.layout.columns):
        return
    for index, name in unused.items():
        examples = (cells[index] for _, cells in body[:TOP_ROWS] if index < len(cells))
        if index not in table.layout.dismissed and any(map(dates.has_date, examples)):
            raise UnknownColumns(
                f"{name!r} holds dates, and no column gives the posts' times. It can be the date, "
                "or be unused so that the posts take the next free slots.",
                table.layout.header_row or None,
                table.layout.headings(table.rows),
            )


def _post_rows(table: tables.Table, body: list[Row], result: Plan) -> list[PostRow]:
    post_rows = []
    for row in body:
        if row.number in table.ragged:
            result.errors.append(RowError(row.number, table.ragged[row.number]))
        elif row.cells == table.layout.headers:
            result.skipped.append(SkippedRow(row.number, "It repeats the header."))
        else:
            post_rows.append(PostRow(row, table.layout))
    return post_rows


def _is_skipped(post_row: PostRow, result: Plan) -> bool:
    if reason := post_row.reason_to_skip():
        result.skipped.append(SkippedRow(post_row.number, reason))
    return reason is not None


def _for_account(post_rows: list[PostRow], account: TargetAccount, result: Plan) -> list[PostRow]:
    """A file about one other account is being copied; of several accounts, only ours is meant."""
    others = [post_row for post_row in post_rows if not _is_for(post_row, account)]
    if len({post_row.account for post_row in post_rows} - {""}) > 1:
        result.skipped += [
            SkippedRow(post_row.number, f"It is meant for the account {post_row['account']}.")
            for post_row in others
        ]
        return [post_row for post_row in post_rows if _is_for(post_row, account)]
    if others:
        result.warnings.append(
            f"The file names the account {others[0]['account']}. "
            f"Its posts will go to {account.username}."
        )
    return post_rows


def _is_for(post_row: PostRow, account: TargetAccount) -> bool:
    return post_row.account in ("", account.id, account.username.lower())


def _comment_column_warnings(table: tables.Table, post_rows: list[PostRow]) -> list[str]:
    """In a scheduler's file, comments follow the post. In a team's own, they are remarks on it."""
    return [
        f"The column {column.header!r} is published, as replies. If it holds notes, rename it."
        for column in table.layout.columns
        if column.header.lower() in ("comment", "comments") and any(r["replies"] for r in post_rows)
    ]


def _date_order(
    post_rows: list[PostRow], to_import: list[PostRow], result: Plan
) -> DateOrder | None:
    """Rows that are skipped still show how the file writes its dates."""
    examples: dict[DateOrder, str] = {}
    for post_row in post_rows:
        if post_row.when and (order := post_row.when.implied_order):
            examples.setdefault(order, f"row {post_row.number} ({post_row.when.text})")
    if len(examples) > 1:
        raise BadFile(
            f"The day comes first in {examples['dmy']} but the month in {examples['mdy']}.",
            setting="date_order",
        )
    for order, example in examples.items():
        first = "day" if order == "dmy" else "month"
        result.date_order_note = f"Dates are read with the {first} first, as {example} shows."
        return order
    for post_row in to_import:
        if post_row.when and post_row.when.ambiguous:
            raise BadFile(
                f"The file doesn't show whether {post_row.when.text!r} has the day or the month "
                "first.",
                post_row.number,
                setting="date_order",
            )
    return None


def _plan_row(
    post_row: PostRow,
    account: TargetAccount,
    order: DateOrder | None,
    now: datetime,
    result: Plan,
    row_by_key: dict[str, int],
) -> None:
    at, dst_warning = _instant(post_row, order, result.zone) or (None, None)
    is_past = at is not None and at < now - PAST_TOLERANCE
    request = post_row.fields() | {"account": account.id}
    request |= {"scheduled_at": at} if at else {"next_slot": not post_row.is_untimed}
    request = NewPost.spelled_out(request)
    names = named_files.names_in(request)
    for name in names:
        if refused := file_names.problem(name):
            post_row.add_error(f"media: {refused}")
        else:
            result.files.setdefault(post_row.number, []).append(name)
    try:
        written = decode(named_files.for_key(request) if names else request, NewPost)
        to_send = decode(named_files.with_unread(request), NewPost) if names else written
        post = validation.checked(to_send, at if at and is_past else now)
    except Invalid as invalid:
        for problem in invalid.problems:
            post_row.add_error(str(problem))
    if post_row.errors:
        result.errors += post_row.errors
        return
    key = row_keys.key_of(written)
    if (first := row_by_key.setdefault(key, post_row.number)) != post_row.number:
        result.skipped.append(SkippedRow(post_row.number, f"It repeats row {first}."))
        return
    planned = PlannedPost(
        row=post_row.number,
        request=msgspec.json.decode(msgspec.json.encode(post)),
        at=at,
        key=key,
        exported_id=post_row["id"] or None,
        exported_revision=post_row.exported_revision,
        warnings=[
            *filter(None, [dst_warning]),
            *post_row.warnings(),
            *warnings.about(post.contents, at or now),
        ],
    )
    (result.past if is_past else result.posts).append(planned)


def _refuse_shared_ids(result: Plan) -> None:
    """A row that was copied to start a new post would otherwise update the old one."""
    counts = Counter(each.exported_id for each in result.posts + result.past)
    shared = {id for id, count in counts.items() if count > 1 and _POST_ID.fullmatch(id or "")}
    message = "Another row has the same id. Clear the id of each row that is a new post."
    for planned in result.posts, result.past:
        result.errors += [RowError(it.row, message) for it in planned if it.exported_id in shared]
        planned[:] = [it for it in planned if it.exported_id not in shared]


def _instant(
    post_row: PostRow, order: DateOrder | None, default_zone: tzinfo | None
) -> wallclock.Instant | None:
    if post_row.when is None:
        return None
    zone = post_row.when.zone or default_zone
    if zone is None:
        raise BadFile(
            f"{post_row.when.text!r} has no time zone, and neither has the account.",
            post_row.number,
            setting="timezone",
        )
    try:
        return wallclock.to_utc(post_row.when.wall_time(order), zone)
    except BadTime as error:
        post_row.add_error(str(error), "date_order")
        return None
