"""/v1/posts"""

from typing import Any

import msgspec
from msgspec.structs import asdict

from duepost import settings
from duepost.errors import TYPE_URI_PREFIX, DuepostError
from duepost.model.actor import Actor
from duepost.model.post_view import PostView
from duepost.model.requests import (
    Approval,
    BulkRetry,
    NewCrosspost,
    NewPost,
    PostBody,
    PostQuery,
    Rejection,
    Resolution,
    Retry,
)
from duepost.scheduling import (
    bulk_retry,
    changing,
    creating,
    crossposting,
    deleting,
    post_queries,
    resolving,
    retrying,
)
from duepost.schemas.posts import (
    BulkRetried,
    Candidates,
    CreateQuery,
    Crossposted,
    PostPage,
    RefusedPost,
    ResolvedPost,
    RetriedPost,
)
from duepost.web.api.routing import route


def refusals(refused: dict[str, DuepostError]) -> list[RefusedPost]:
    return [RefusedPost(id, TYPE_URI_PREFIX + it.type, str(it)) for id, it in refused.items()]


def bulk_reply(done: bulk_retry.Retried) -> BulkRetried:
    rules = settings.rules()
    return BulkRetried(
        msgspec.convert(done.posts, list[RetriedPost], from_attributes=True),
        refusals(done.refused),
        done.cursor,
        rules.catch_up.total_seconds(),
        rules.max_lateness.total_seconds(),
    )


@route("POST", "/v1/posts", "create", status=201, accepts=NewPost)
def create_post(
    data: Any, query: CreateQuery, actor: Actor, idempotency_key: str | None
) -> PostView:
    """Schedule a post.

    An author may only save drafts.
    """
    return creating.schedule(data, actor, idempotency_key=idempotency_key, **asdict(query))


@route("POST", "/v1/crossposts", "create", status=201, accepts=NewCrosspost)
def create_crosspost(
    data: Any, query: CreateQuery, actor: Actor, idempotency_key: str | None
) -> Crossposted:
    """Schedule the same post for each of several accounts.

    All are checked before any is stored. The idempotency key holds for each account.
    """
    made = crossposting.schedule(data, actor, idempotency_key=idempotency_key, **asdict(query))
    return Crossposted(made)


@route("GET", "/v1/posts", "read")
def list_posts(query: PostQuery, actor: Actor) -> PostPage:
    """List or search posts."""
    return post_queries.page(query, actor)


@route("GET", "/v1/posts/{post_id}", "read")
def get_post(post_id: str, actor: Actor) -> PostView:
    """Show a post, with its history."""
    return post_queries.get(post_id, actor)


@route("PATCH", "/v1/posts/{post_id}", "edit", accepts=PostBody)
def edit_post(post_id: str, data: Any, actor: Actor, revision: int | None) -> PostView:
    """Edit a post.

    Fields that are left out stay, and null clears one. An author may only edit their drafts.
    `labels` alone can be changed in any state but running.
    """
    return changing.edit(post_id, data, actor, revision)


@route("POST", "/v1/posts/{post_id}/cancel", "cancel")
def cancel_post(post_id: str, actor: Actor, revision: int | None) -> PostView:
    """Cancel a post.

    An author may only cancel their own drafts.
    """
    return changing.cancel(post_id, actor, revision)


@route("POST", "/v1/posts/{post_id}/retry", "retry")
def retry_post(
    post_id: str, body: Retry, actor: Actor, revision: int | None, idempotency_key: str | None
) -> PostView:
    """Make a post due now.

    A running post is returned unchanged. A published one needs `republish`.
    """
    return retrying.retry(post_id, body, actor, revision, idempotency_key=idempotency_key)


@route("POST", "/v1/retries", "retry")
def retry_posts(body: BulkRetry, actor: Actor) -> BulkRetried:
    """Retry many posts.

    A time that is still ahead stays. The other posts go out oldest first, `catch_up_seconds`
    apart in each account. With `failed` or `held`, repeat the request with each reply's cursor
    until that is null. Each page of a dry run gives times as if it were the only one.
    """
    return bulk_reply(bulk_retry.retry(body, actor))


@route("POST", "/v1/posts/{post_id}/approve", "approve")
def approve_post(post_id: str, body: Approval, actor: Actor, revision: int | None) -> PostView:
    """Approve a draft.

    A rejected one must have new content, or have been resubmitted.
    """
    return changing.approve(post_id, body, actor, revision)


@route("POST", "/v1/posts/{post_id}/reject", "reject")
def reject_post(post_id: str, body: Rejection, actor: Actor, revision: int | None) -> PostView:
    """Reject a draft, with a reason.

    It stays a draft with the status `rejected`, and keeps its time.
    """
    return changing.reject(post_id, body, actor, revision)


@route("POST", "/v1/posts/{post_id}/resubmit", "resubmit")
def resubmit_post(post_id: str, actor: Actor, revision: int | None) -> PostView:
    """Send a rejected draft for approval again.

    An author may only resubmit their own.
    """
    return changing.resubmit(post_id, actor, revision)


@route("POST", "/v1/posts/{post_id}/take-back", "take_back")
def take_back_post(post_id: str, actor: Actor, revision: int | None) -> PostView:
    """Make a scheduled, failed or cancelled post a draft.

    It keeps its time. One that is going out, is partly live or may be live is refused.
    """
    return changing.take_back(post_id, actor, revision)


@route("GET", "/v1/posts/{post_id}/candidates", "resolve")
def list_candidates(post_id: str, actor: Actor) -> Candidates:
    """Ask Threads which of the account's posts an unconfirmed or a held post could be.

    Those that match it come first. Any that duepost has on record are left out.
    """
    return Candidates(resolving.candidates(post_id, actor))


@route("POST", "/v1/posts/{post_id}/resolve", "resolve")
def resolve_post(
    post_id: str, body: Resolution, actor: Actor, revision: int | None
) -> ResolvedPost:
    """Say whether an unconfirmed or a held post is live.

    If you say that it isn't and Threads shows that it is, it is recorded as live.
    """
    return resolving.resolve(post_id, body, actor, revision)


@route("POST", "/v1/posts/{post_id}/delete", "delete")
def delete_post(post_id: str, actor: Actor, revision: int | None) -> PostView:
    """Delete a post's live parts from Threads, those of its earlier copies too.

    The post and its history stay in duepost. A repeat goes on with what is left.
    """
    return deleting.delete(post_id, actor, revision)
