"""`client.series`"""

import secrets
from collections.abc import Iterator, Sequence
from typing import Unpack

from duepost.client import uploading
from duepost.client.connection import Connection, path
from duepost.client.fields import PartFields, PartOptions, Time
from duepost.model.post import OnBreak
from duepost.model.post_view import PostView
from duepost.schemas.series import SeriesPage, SeriesView


class TurnOptions(PartOptions, total=False):
    replies: Sequence[str | PartFields]
    split: bool
    from_post: str | None


class TurnFields(TurnOptions, total=False):
    text: str


class SeriesOptions(TurnOptions, total=False):
    timezone: str | None
    rotation: Sequence[str | TurnFields]
    on_break: OnBreak | None
    labels: Sequence[str]


class SeriesFields(SeriesOptions, total=False):
    text: str
    start: Time
    rule: str


class Series:
    """A method that takes a `revision` raises `RevisionMismatch` if the series is at another."""

    def __init__(self, connection: Connection) -> None:
        self._connection, self._call = connection, connection.call

    def create(
        self,
        account: str,
        text: str = "",
        *,
        start: Time,
        rule: str,
        draft: bool = False,
        idempotency_key: str | None = None,
        dry_run: bool = False,
        **options: Unpack[SeriesOptions],
    ) -> SeriesView:
        """`start` is a wall-clock time, without an offset. `rule` is an RFC 5545 RRULE."""
        body = {"account": account, "text": text, "start": start, "rule": rule, "draft": draft}
        return self._call(
            SeriesView,
            "POST",
            path("series"),
            uploading.with_references(self._connection, {**body, **options}, dry_run),
            query={"dry_run": dry_run or None},
            idempotency_key=idempotency_key or secrets.token_urlsafe(),
        )

    def list(self, account: str | None = None) -> Iterator[SeriesView]:
        return self._connection.items(SeriesPage, path("series"), {"account": account})

    def get(self, series_id: str) -> SeriesView:
        return self._call(SeriesView, "GET", path("series", series_id))

    def edit(
        self,
        series_id: str,
        *,
        revision: int | None = None,
        dry_run: bool = False,
        **fields: Unpack[SeriesFields],
    ) -> SeriesView:
        """Fields that are left out stay, and None clears one."""
        body = uploading.with_references(self._connection, fields, dry_run)
        where, query = path("series", series_id), {"dry_run": dry_run or None}
        return self._call(SeriesView, "PATCH", where, body, query=query, revision=revision)

    def approve(self, series_id: str, *, revision: int | None = None) -> SeriesView:
        return self._act(series_id, "approve", revision)

    def pause(self, series_id: str, *, revision: int | None = None) -> SeriesView:
        return self._act(series_id, "pause", revision)

    def resume(self, series_id: str, *, revision: int | None = None) -> SeriesView:
        return self._act(series_id, "resume", revision)

    def end(self, series_id: str, *, revision: int | None = None) -> SeriesView:
        return self._act(series_id, "end", revision)

    def post_for(self, series_id: str, at: Time) -> PostView:
        """The post of one coming date, to edit or move. It is made now if need be."""
        where = path("series", series_id, "dates")
        return self._call(PostView, "POST", where, {"at": at}, repeatable=True)

    def skip(self, series_id: str, at: Time) -> PostView:
        where = path("series", series_id, "dates")
        return self._call(PostView, "POST", where, {"at": at, "skip": True}, repeatable=True)

    def _act(self, series_id: str, verb: str, revision: int | None) -> SeriesView:
        return self._call(SeriesView, "POST", path("series", series_id, verb), revision=revision)
