"""The calls that duepost makes for one account."""

from collections.abc import Callable, Iterator, Mapping
from datetime import datetime
from typing import Annotated, Literal, Self, TypeVar

from msgspec import Meta, Struct

from duepost.schemas.accounts import Room
from duepost.threads.errors import ThreadsError
from duepost.threads.http import Connection

T = TypeVar("T")
Edge = Literal["threads", "replies", "ghost_posts"]

MAX_LISTED = 500
# Pages can be short, or empty.
_MAX_LIST_PAGES = 25


class Node(Struct):
    # Ids are too large for a double, and some replies give them as numbers.
    id: Annotated[str, Meta(pattern=r"^\w{1,64}$")] | int


class Profile(Node):
    username: str


class ContainerStatus(Struct):
    status: str
    error_message: str | None = None


class Listed(Node):
    """A live post, as the account's lists show it."""

    text: str = ""
    media_type: str | None = None
    replied_to: Node | None = None
    permalink: Annotated[str, Meta(max_length=500)] | None = None
    timestamp: datetime | None = None


class Origin(Struct):
    """Who wrote a post, and for a reply, the post that its conversation began with."""

    username: str | None = None
    root_post: Node | None = None


class _Link(Struct):
    permalink: Annotated[str, Meta(pattern=r"^https?://", max_length=500)] | None = None


class _Deleted(Struct):
    success: Literal[True]


class Paging(Struct):
    cursors: dict[str, str] = {}
    # Present while more follow. It holds the token, so it is never followed or shown.
    next: str | None = None


class _Listing(Struct):
    data: list[Listed]
    paging: Paging | None = None


class _Allowance(Struct):
    quota_total: int


class _Quota(Struct):
    quota_usage: int = 0
    config: _Allowance | None = None
    reply_quota_usage: int = 0
    reply_config: _Allowance | None = None


class _Quotas(Struct):
    data: Annotated[list[_Quota], Meta(min_length=1)]


class Threads:
    """Every method raises `ThreadsError`. Paths say `me`: a stored id has been seen to fail.

    `give_up_at` cuts one call short, or all of them, where a slow answer costs more than none.
    """

    def __init__(
        self,
        token: str,
        give_up_at: datetime | None = None,
        is_replaced: Callable[[], bool] = lambda: False,
        no_calls_until: datetime | None = None,
    ) -> None:
        self._connection = Connection(token, give_up_at, is_replaced, no_calls_until)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._connection.close()

    @property
    def token_refusal(self) -> str | None:
        return self._connection.token_refusal

    @property
    def no_calls_until(self) -> datetime | None:
        return self._connection.no_calls_until

    def profile(self) -> Profile:
        return self._get("me", Profile, fields="id,username")

    def create(self, parameters: Mapping[str, str], give_up_at: datetime | None = None) -> str:
        """Makes a container, which shows nothing to the public."""
        return str(
            self._connection.call("POST", "/v1.0/me/threads", Node, parameters, give_up_at).id
        )

    def status(self, container_id: str, give_up_at: datetime | None = None) -> ContainerStatus:
        status = self._get(container_id, ContainerStatus, give_up_at, fields="status,error_message")
        return ContainerStatus(status.status, status.error_message and status.error_message[:200])

    def publish(self, container_id: str, hold: Callable[[], None] | None = None) -> str:
        """Gives the live post's id. After an error, the post may be live all the same."""
        path, fields = "/v1.0/me/threads_publish", {"creation_id": container_id}
        return str(self._connection.call("POST", path, Node, fields, hold=hold).id)

    def permalink(self, threads_id: str, give_up_at: datetime | None = None) -> str | None:
        return self._get(threads_id, _Link, give_up_at, fields="permalink").permalink

    def delete(self, threads_id: str) -> None:
        self._connection.call("DELETE", f"/v1.0/{threads_id}", _Deleted, {})

    def origin(self, threads_id: str) -> Origin:
        return self._get(threads_id, Origin, fields="username,root_post")

    def room(self, give_up_at: datetime | None = None, *, replies: bool = True) -> Room:
        """The replies' quota needs an optional scope. Without it, the posts' is still given."""
        fields = "quota_usage,config" + (",reply_quota_usage,reply_config" if replies else "")
        try:
            reply = self._get("me/threads_publishing_limit", _Quotas, give_up_at, fields=fields)
        except ThreadsError as error:
            if replies and error.kind == "permanent" and error.reason != "dead_token":
                return self.room(give_up_at, replies=False)
            raise
        quota = reply.data[0]
        return Room(
            _left(quota.config, 250, quota.quota_usage),
            _left(quota.reply_config, 1000, quota.reply_quota_usage) if replies else None,
        )

    def live_since(self, edge: Edge, since: datetime) -> list[Listed]:
        """All of a list since a moment; never a part of it, which could hide a lookalike."""
        fields = "id,text,media_type,permalink,timestamp" + (",replied_to" * (edge == "replies"))
        found: list[Listed] = []
        for page, has_more in self.pages(edge, fields=fields, since=str(int(since.timestamp()))):
            found += page
            if not has_more:
                return found
            if len(found) >= MAX_LISTED:
                break
        raise ThreadsError("The account has too many recent posts to search.", is_transient=False)

    def pages(self, edge: Edge, **query: str) -> Iterator[tuple[list[Listed], bool]]:
        """The first pages of a list, newest first, each with whether more follow."""
        for _ in range(_MAX_LIST_PAGES):
            page = self._get(f"me/{edge}", _Listing, None, limit="100", **query)
            yield page.data, bool(page.paging and page.paging.next)
            if not page.paging or not page.paging.next:
                return
            if "after" not in page.paging.cursors:
                raise ThreadsError("Threads gave a part of a list, and no way to read the rest.")
            query["after"] = page.paging.cursors["after"]

    def _get(
        self, path: str, shape: type[T], give_up_at: datetime | None = None, **query: str
    ) -> T:
        return self._connection.call("GET", f"/v1.0/{path}", shape, query, give_up_at)


def _left(allowance: _Allowance | None, documented: int, used: int) -> int:
    return max((allowance.quota_total if allowance else documented) - used, 0)
