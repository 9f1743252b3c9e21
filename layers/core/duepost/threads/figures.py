"""The calls that read an account's earlier posts and their figures."""

from collections.abc import Callable, Mapping
from datetime import UTC, date, datetime, timedelta
from typing import Annotated, TypeVar

from msgspec import Meta, Struct

from duepost.threads import http
from duepost.threads.client import Listed, Paging
from duepost.threads.errors import ThreadsError

T = TypeVar("T")

SCOPE = "threads_manage_insights"
# Without `clicks`, which has been seen to fail the whole call.
_SETTLED = "likes,replies,reposts,quotes"
# Meta calls `views` and `shares` unfinished, and one that it rejects fails the whole call.
_POST_METRICS = (f"views,{_SETTLED},shares", f"views,{_SETTLED}", f"{_SETTLED},shares")
_NO_SUCH_POST = 33
_EARLIEST_LISTED = datetime.fromtimestamp(1688540400, UTC)


class _Value(Struct):
    value: Annotated[int, Meta(ge=0)] | None = None
    end_time: Annotated[datetime, Meta(tz=True)] | None = None


class _Metric(Struct):
    name: str
    values: list[_Value] = []
    total_value: _Value | None = None

    @property
    def figure(self) -> int | None:
        """Threads may give either shape, or neither, which is not zero."""
        found = self.total_value or next(iter(self.values), None)
        return found.value if found else None


class _Metrics(Struct):
    data: list[_Metric] = []


class _Page(Struct):
    data: list[Listed]
    paging: Paging | None = None


class Reader:
    """Every method raises `ThreadsError`. `before_call` may raise, and then no call leaves."""

    def __init__(
        self, token: str, give_up_at: datetime, before_call: Callable[["Reader"], None]
    ) -> None:
        self._connection, self._before_call = http.Connection(token, give_up_at), before_call

    def close(self) -> None:
        self._connection.close()

    @property
    def used_percent(self) -> float:
        return http.used_percent(self._connection.headers)

    def posts(self, since: datetime, after: str | None) -> tuple[list[Listed], str | None]:
        """One page of the account's own posts, and the cursor of the next if there is one."""
        query = {
            "fields": "id,text,media_type,permalink,timestamp",
            "since": _seconds(max(since, _EARLIEST_LISTED)),
            "limit": "100",
        }
        page = self._get("me/threads", _Page, query | ({"after": after} if after else {}))
        # A last page has cursors too, and a short one need not be the last.
        if not page.paging or not page.paging.next:
            return page.data, None
        if "after" not in page.paging.cursors:
            raise ThreadsError("Threads gave a part of a list, and no way to read the rest.")
        return page.data, page.paging.cursors["after"]

    def of_post(self, threads_id: str) -> dict[str, int | None]:
        """Totals over the post's life, by metric."""
        refusals = []
        for metrics in _POST_METRICS:
            try:
                found = self._get(f"{threads_id}/insights", _Metrics, {"metric": metrics})
            except ThreadsError as error:
                if error.reason != "invalid" or is_gone(error):
                    raise
                refusals.append(error)
            else:
                return {metric.name: metric.figure for metric in found.data}
        raise refusals[0]

    def followers(self) -> int | None:
        """In a call of its own, since it takes no range."""
        found = self._get("me/threads_insights", _Metrics, {"metric": "followers_count"})
        return next((it.figure for it in found.data if it.name == "followers_count"), None)

    def profile_views(self, since: datetime, until: datetime) -> dict[date, int]:
        """By Pacific day, for the days that ended within the range."""
        query = {"metric": "views", "since": _seconds(since), "until": _seconds(until)}
        found = self._get("me/threads_insights", _Metrics, query)
        return {
            # `end_time` is the midnight that closes the day.
            (day.end_time - timedelta(hours=12)).date(): day.value
            for metric in found.data
            for day in metric.values
            if day.end_time and day.end_time <= until and day.value is not None
        }

    def _get(self, path: str, shape: type[T], query: Mapping[str, str]) -> T:
        self._before_call(self)
        return self._connection.call("GET", f"/v1.0/{path}", shape, query)


def is_gone(error: ThreadsError) -> bool:
    """As for a post that was deleted in the app."""
    return error.subcode == _NO_SUCH_POST


def _seconds(moment: datetime) -> str:
    return str(int(moment.timestamp()))
