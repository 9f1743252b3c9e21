"""The client's methods for single posts."""

import secrets
import sys
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice
from typing import Literal, Unpack

from duepost.client import uploading, waiting
from duepost.client.connection import Connection, Unsendable, path
from duepost.client.fields import FilterFields, NewPostOptions, PostFields, Time
from duepost.model.post_view import PostView
from duepost.model.record import MAX_PAGE
from duepost.schemas.posts import Candidate, Candidates, Crossposted, PostPage, ResolvedPost


class Posts:
    """A method that takes a `revision` raises `RevisionMismatch` if the post is at another."""

    _connection: Connection

    def schedule(
        self,
        account: str,
        text: str = "",
        *,
        idempotency_key: str | None = None,
        typed_time: str | None = None,
        dry_run: bool = False,
        **fields: Unpack[NewPostOptions],
    ) -> PostView:
        """Without `scheduled_at` or `next_slot`, the post goes out now.

        The client's own retries make no second post. For yours, give an `idempotency_key`.
        """
        return self._connection.call(
            PostView,
            "POST",
            path("posts"),
            uploading.with_references(
                self._connection, {"account": account, "text": text, **fields}, dry_run
            ),
            query={"dry_run": dry_run or None, "typed_time": typed_time},
            idempotency_key=idempotency_key or secrets.token_urlsafe(),
        )

    def crosspost(
        self,
        accounts: Sequence[str],
        text: str = "",
        *,
        idempotency_key: str | None = None,
        typed_time: str | None = None,
        dry_run: bool = False,
        **fields: Unpack[NewPostOptions],
    ) -> list[PostView]:
        """Schedules a post for each account. All are checked before any is stored."""
        return self._connection.call(
            Crossposted,
            "POST",
            path("crossposts"),
            uploading.with_references(
                self._connection, {"accounts": accounts, "text": text, **fields}, dry_run
            ),
            query={"dry_run": dry_run or None, "typed_time": typed_time},
            idempotency_key=idempotency_key or secrets.token_urlsafe(),
        ).items

    def get(self, post_id: str) -> PostView:
        return self._connection.call(PostView, "GET", path("posts", post_id))

    def posts(
        self,
        *,
        order: Literal["asc", "desc"] = "asc",
        limit: int | None = None,
        **filter: Unpack[FilterFields],
    ) -> Iterator[PostView]:
        """Those that match, by scheduled time: all, or the first `limit`."""
        if limit is not None and limit < 0:
            raise Unsendable.at("limit", "It can't be negative.")
        query = {**filter, "order": order, "limit": limit and min(limit, MAX_PAGE)}
        found = self._connection.items(PostPage, path("posts"), query)
        return islice(found, limit and min(limit, sys.maxsize))

    def wait(self, post_id: str, timeout: float | None = None) -> PostView:
        """Gives the post once it is published, failed, cancelled or rejected: see its `status`.

        After `timeout` seconds it raises `StillWaiting`, a `TimeoutError`.
        """
        # The wait itself repeats a read, and so keeps to its timeout.
        where = path("posts", post_id)
        again = partial(self._connection.call, PostView, "GET", where, repeatable=False)
        return waiting.follow(self.get(post_id), again, timeout)

    def edit(
        self, post_id: str, *, revision: int | None = None, **fields: Unpack[PostFields]
    ) -> PostView:
        """Fields that are left out stay, and None clears one."""
        body = uploading.with_references(self._connection, fields, dry_run=False)
        where = path("posts", post_id)
        return self._connection.call(PostView, "PATCH", where, body, revision=revision)

    def cancel(self, post_id: str, *, revision: int | None = None) -> PostView:
        return self._act(post_id, "cancel", None, revision, repeatable=True)

    def retry(
        self,
        post_id: str,
        *,
        republish: bool = False,
        scheduled_at: Time | None = None,
        revision: int | None = None,
        idempotency_key: str | None = None,
    ) -> PostView:
        """Makes any post that isn't running due now. A published one needs `republish`."""
        return self._connection.call(
            PostView,
            "POST",
            path("posts", post_id, "retry"),
            {"republish": republish, "scheduled_at": scheduled_at},
            idempotency_key=idempotency_key or secrets.token_urlsafe(),
            revision=revision,
        )

    def approve(
        self, post_id: str, *, scheduled_at: Time | None = None, revision: int | None = None
    ) -> PostView:
        return self._act(post_id, "approve", {"scheduled_at": scheduled_at}, revision)

    def reject(self, post_id: str, reason: str, *, revision: int | None = None) -> PostView:
        return self._act(post_id, "reject", {"reason": reason}, revision)

    def resubmit(self, post_id: str, *, revision: int | None = None) -> PostView:
        """Sends a rejected draft for approval again."""
        return self._act(post_id, "resubmit", None, revision)

    def take_back(self, post_id: str, *, revision: int | None = None) -> PostView:
        """Makes a scheduled, failed or cancelled post a draft."""
        return self._act(post_id, "take-back", None, revision)

    def delete(self, post_id: str, *, revision: int | None = None) -> PostView:
        """Takes the post down from Threads, with every earlier copy."""
        return self._act(post_id, "delete", None, revision, repeatable=True)

    def candidates(self, post_id: str) -> list[Candidate]:
        """The posts on Threads that an unconfirmed or a held post could be."""
        where = path("posts", post_id, "candidates")
        return self._connection.call(Candidates, "GET", where, repeatable=False).items

    def resolve(
        self,
        post_id: str,
        *,
        live: bool,
        threads_id: str | None = None,
        revision: int | None = None,
    ) -> ResolvedPost:
        """Says whether an unconfirmed or a held post is live."""
        where, body = path("posts", post_id, "resolve"), {"live": live, "threads_id": threads_id}
        return self._connection.call(ResolvedPost, "POST", where, body, revision=revision)

    def _act(
        self, post_id: str, verb: str, body: object, revision: int | None, repeatable: bool = False
    ) -> PostView:
        where = path("posts", post_id, verb)
        return self._connection.call(
            PostView, "POST", where, body, revision=revision, repeatable=repeatable
        )
