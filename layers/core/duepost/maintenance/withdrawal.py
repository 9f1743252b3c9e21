"""What Meta asks for on a user's behalf: an end to the app's access, or deletion of their data."""

import base64
import hmac
from contextlib import suppress
from datetime import datetime, timedelta
from functools import partial

import msgspec
from msgspec.structs import replace

from duepost import clock, ids, parallel
from duepost.accounts import meta_app, tokens
from duepost.errors import Forbidden, Invalid, NotFound
from duepost.model.account import Account
from duepost.model.actor import Actor
from duepost.model.content import UPLOAD_SCHEME
from duepost.notices import digest
from duepost.notices.webhooks import upkeep
from duepost.store import (
    accounts,
    deletions,
    figures,
    import_records,
    listing,
    posts,
    queue,
    rehearsals,
    reservations,
    series,
    slot_changes,
)
from duepost.store.deletions import Deletion
from duepost.store.upload_records import uploads
from duepost.telemetry import log

# Time for a post that was being written at the request to show in the listing index.
_INDEX_LAG = timedelta(minutes=1)
# The signature of its request is what authorizes it.
_META = Actor("Meta", "admin")


class _Claims(msgspec.Struct):
    user_id: str | int
    issued_at: float | None = None


def deauthorize(signed_request: str) -> None:
    """Erases the token and keeps the posts, which then fail with a notice unless it is replaced."""
    claims = _verified(signed_request)

    def withdrawn(account: Account) -> Account:
        given_at = int((account.authorized_at or account.connected_at).timestamp())
        is_stale = claims.issued_at is not None and claims.issued_at < given_at
        if is_stale or account.state != "connected":
            return account
        erased = replace(account, sealed_token=None, token_dead=tokens.WITHDRAWN)
        return account if erased == account else erased.noting(clock.now(), "deauthorized", _META)

    if account := accounts.repo.find(str(claims.user_id)):
        accounts.repo.change(account.id, withdrawn)
        log.info("deauthorized", account=account.id)


def request_deletion(signed_request: str) -> Deletion:
    """Erases the token and stops the posts now. The keeper deletes the rest."""
    account = accounts.repo.find(str(_verified(signed_request).user_id))
    # The same request gets the same code, so a replay can't delete a reconnected account.
    code, now = ids.derived(signed_request.partition(".")[2]), clock.now()
    new = Deletion(
        id=code,
        account=account.id if account else None,
        requested_at=now,
        finished_at=None if account else now,
    )
    deletion = deletions.repo.put(new) or deletions.repo.get(code)
    if account and deletion.account:
        _stop(account, deletion)
    return deletion


def progress(code: str) -> Deletion:
    """Whoever has the confirmation code may see how far the deletion is."""
    return deletions.repo.get(code)


def carry_out(deletion: Deletion, deadline: datetime) -> None:
    """Goes as far as it can. The next run takes it from there."""
    account = accounts.repo.find(deletion.account) if deletion.account else None
    if account and deletion.by_admin and account.deletion != deletion.id:
        if clock.now() <= deletion.requested_at + _INDEX_LAG:
            return  # The request may be about to mark the account.
        account = None  # It never did, so it was refused or failed.
    # A newer account means that another request has done the work, and the user has come back.
    if account and account.connected_at <= deletion.requested_at:
        try:
            account = _stop(account, deletion)
        except NotFound:
            return  # Another request's deletion has just ended. The next run finishes this one.
        is_quiet = account.state == "removed" and clock.now() > deletion.requested_at + _INDEX_LAG
        if not is_quiet or not _delete_series(account) & _delete_posts(account, deadline):
            return
        for kept_by_account in (slot_changes, reservations, rehearsals):
            kept_by_account.repo.discard(account.id)
        digest.forget(account.username)
        upkeep.forget(account.id)
        import_records.forget(account.id)
        figures.forget(account.id)
        accounts.release_username(account)
        if not accounts.repo.delete(account):
            return
    now = clock.now()
    deletions.repo.change(
        deletion.id, lambda old: replace(old, account=None, finished_at=old.finished_at or now)
    )
    log.info("data deleted", deletion=deletion.id)


def _stop(account: Account, deletion: Deletion) -> Account:
    def stopped(old: Account) -> Account:
        if old.state == "connected":
            old = replace(old, state="removing").noting(clock.now(), "removed", _META)
        return replace(old, sealed_token=None, deletion=old.deletion or deletion.id)

    account = accounts.repo.change(account.id, stopped)
    if account.state == "removing":
        queue.send_account_change(account.id)
    return account


def _delete_series(account: Account) -> bool:
    """Like `_delete_posts`."""
    found = [it for page in listing.pages(partial(series.page, [account.id])) for it in page]
    parallel.each(_release_upload, [url for each in found for url in each.uploads])
    parallel.each(series.repo.delete, found)
    return not found


def _delete_posts(account: Account, deadline: datetime) -> bool:
    """True only on a run that finds no post left. By then the sweep has reviewed their files."""
    none_found, cursor = True, None
    while clock.now() < deadline:
        page = posts.page(account=account.id, cursor=cursor)
        none_found &= not page.items
        urls = {item.url for post in page.items for part in post.contents for item in part.media}
        parallel.each(_release_upload, [url for url in urls if url.startswith(UPLOAD_SCHEME)])
        parallel.each(posts.repo.delete, page.items)
        if not (cursor := page.cursor):
            return none_found
    return False


def _release_upload(url: str) -> None:
    """Brings the sweep's review forward. It keeps a file that another account's post needs."""
    soon = clock.now() + _INDEX_LAG
    with suppress(NotFound):
        uploads.change(
            url.removeprefix(UPLOAD_SCHEME), lambda old: replace(old, used_at=None, review_at=soon)
        )


def _verified(signed_request: str) -> _Claims:
    """Meta sends SIGNATURE.PAYLOAD in base64url, with the HMAC of the payload as it is written."""
    signature, _, payload = signed_request.encode().partition(b".")
    app = meta_app.find()
    expected = app and base64.urlsafe_b64encode(hmac.digest(app.secret.encode(), payload, "sha256"))
    if not expected or not hmac.compare_digest(expected.rstrip(b"="), signature.rstrip(b"=")):
        raise Forbidden("This request is not signed with the secret of the Meta app.")
    try:
        return msgspec.json.decode(base64.urlsafe_b64decode(payload + b"=="), type=_Claims)
    except (ValueError, msgspec.DecodeError):
        raise Invalid.at("signed_request", "It names no user.") from None
