"""/v1/accounts"""

from typing import Annotated

from flask import request
from msgspec import Meta
from msgspec.structs import asdict

from duepost import settings
from duepost.accounts import account_queries, connecting, invitations, managing, quota
from duepost.maintenance import erasing
from duepost.model.account_view import AccountView
from duepost.model.actor import Actor
from duepost.model.requests import AccountRetry, AccountSettings, PageQuery
from duepost.scheduling import dead_token_failures, post_files
from duepost.schemas.accounts import (
    AccountPage,
    ConnectedAccount,
    Erasure,
    FilePage,
    Invitation,
    NewAccount,
    PausedAccount,
    Room,
)
from duepost.schemas.posts import BulkRetried
from duepost.web.api.posts import bulk_reply
from duepost.web.api.routing import route


class AccountQuery(PageQuery, frozen=True, kw_only=True):
    removed: Annotated[bool, Meta(description="List the removed ones instead.")] = False


@route("POST", "/v1/accounts", "connect_account", status=201)
def connect_account(body: NewAccount, actor: Actor) -> ConnectedAccount:
    """Connect an account from a token, or give one a new token."""
    account = connecting.connect(body.access_token, actor)
    failed = dead_token_failures.find(account.id, actor)
    return ConnectedAccount(**asdict(account), failed_by_dead_token=failed)


@route("POST", "/v1/invitations", "connect_account", status=201)
def invite_account(actor: Actor) -> Invitation:
    """Get a link that connects an account through Threads' consent page.

    It works once, and needs the Meta app to be set.
    """
    return invitations.start(request.host_url, actor)


@route("GET", "/v1/accounts", "read")
def list_accounts(query: AccountQuery, actor: Actor) -> AccountPage:
    """List accounts."""
    return account_queries.page(query, actor, of_removed=query.removed)


@route("GET", "/v1/accounts/{account}", "read")
def get_account(account: str, actor: Actor) -> AccountView:
    """Show an account, by id or username."""
    return account_queries.get(account, actor)


@route("PATCH", "/v1/accounts/{account}", "configure_account")
def configure_account(account: str, body: AccountSettings, actor: Actor) -> AccountView:
    """Set an account's default for `on_break`.

    Posts that exist keep their own.
    """
    return managing.configure(account, body, actor)


@route("GET", "/v1/accounts/{account}/quota", "read")
def get_quota(account: str, actor: Actor) -> Room:
    """Ask Threads what is left of an account's 24-hour quotas."""
    return quota.get(account, actor)


@route("POST", "/v1/accounts/{account}/retry", "retry")
def retry_account(account: str, body: AccountRetry, actor: Actor) -> BulkRetried:
    """Retry the posts that a dead token failed.

    They go out as after `POST /v1/retries`. One request takes the oldest 100; repeat it with each
    reply's cursor until that is null.
    """
    done = dead_token_failures.retry(account, actor, dry_run=body.dry_run, cursor=body.cursor)
    return bulk_reply(done)


@route("POST", "/v1/accounts/{account}/pause", "pause")
def pause_account(account: str, actor: Actor) -> PausedAccount:
    """Hold an account's posts back."""
    limit = settings.rules().max_lateness.total_seconds()
    return PausedAccount(**asdict(managing.pause(account, actor)), max_lateness_seconds=limit)


@route("POST", "/v1/accounts/{account}/resume", "pause")
def resume_account(account: str, actor: Actor) -> AccountView:
    """Let a paused account's posts go out.

    The late ones go oldest first, `CatchUpSeconds` apart.
    """
    return managing.resume(account, actor)


@route("DELETE", "/v1/accounts/{account}", "remove_account")
def remove_account(account: str, actor: Actor) -> AccountView:
    """Remove an account: cancel its posts and erase its token."""
    return managing.remove(account, actor)


@route("GET", "/v1/accounts/{account}/files", "read")
def list_files(account: str, query: PageQuery, actor: Actor) -> FilePage:
    """List the uploads that an account's posts use, each with a link that downloads it.

    The account may be a removed one. `limit` counts posts.
    """
    return post_files.page(account, query, actor)


@route("POST", "/v1/accounts/{account}/erase", "erase_account", status=202)
def erase_account(account: str, body: Erasure, actor: Actor) -> AccountView:
    """Erase a removed account, its posts, and the uploads that only they use.

    It takes about two hours, and can't be undone. What is on Threads stays.
    """
    return erasing.erase(account, body, actor)
