"""Tokens at rest: encrypted by KMS, and bound to their account."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from functools import lru_cache, partial

from botocore.exceptions import ClientError
from msgspec.structs import replace

from duepost import aws, clock, kms
from duepost.errors import Conflict, Unavailable
from duepost.model.account import Account
from duepost.model.failure import Failure, Reason
from duepost.store import accounts
from duepost.threads.client import Threads

WITHDRAWN = "The account's owner took the app's access away in Threads."

_PERMANENT_KMS_ERRORS = {
    "AccessDeniedException",
    "DisabledException",
    "IncorrectKeyException",
    "InvalidCiphertextException",
    "KMSInvalidStateException",
    "NotFoundException",
}


class NoToken(Conflict):
    """The account has no token that can be read, and waiting won't change that."""

    def __init__(self, message: str, reason: Reason = "dead_token") -> None:
        super().__init__(message)
        self.failure = Failure(kind="permanent", reason=reason, message=message)


def seal(account_id: str, token: str) -> str:
    return kms.seal(token, {"account": account_id})


@lru_cache(maxsize=1024)
def unseal(account_id: str, sealed: str) -> str:
    try:
        return kms.unseal(sealed, {"account": account_id})
    except ClientError as error:
        if (code := error.response["Error"]["Code"]) in _PERMANENT_KMS_ERRORS:
            message = f"The account's token can't be decrypted ({code})."
            raise NoToken(message, "unreadable_token") from error
        raise


def of(account: Account) -> str:
    if not account.sealed_token:
        raise NoToken(WITHDRAWN if account.state == "connected" else "The account was removed.")
    return unseal(account.id, account.sealed_token)


@contextmanager
def threads_for(account: Account, give_up_at: datetime | None = None) -> Iterator[Threads]:
    """A client for the account, which then keeps what Threads said of its token and its calls."""
    is_replaced = partial(_is_replaced, account)
    with Threads(of(account), give_up_at, is_replaced, account.no_calls_until) as threads:
        try:
            yield threads
        finally:
            refusal, named = threads.token_refusal, threads.no_calls_until
            with suppress(*aws.ERRORS, Unavailable):  # The next call finds the same.
                if refusal is not None and bool(refusal) != bool(account.token_dead):
                    set_dead(account, refusal or None)
                if named and named != account.no_calls_until:
                    hold_calls(account, named)


def hold_calls(account: Account, until: datetime) -> None:
    def held(current: Account) -> Account:
        return replace(current, no_calls_until=max(until, current.no_calls_until or until))

    accounts.repo.change(account.id, held)


def _is_replaced(account: Account) -> bool:
    """Whether a newer token than this one is stored, or is about to be."""
    try:
        current = accounts.repo.find(account.id)
    except aws.ERRORS:
        return True  # Calling a good token dead costs more than asking again.
    if not current or not current.sealed_token:
        return False
    is_refreshing = current.refreshing_until is not None and clock.now() < current.refreshing_until
    return is_refreshing or current.sealed_token != account.sealed_token


def set_dead(account: Account, refusal: str | None) -> None:
    def judged(current: Account) -> Account:
        is_news = bool(current.token_dead) != bool(refusal)
        return replace(current, token_dead=refusal) if is_news else current

    change_if_same_token(account, judged)


def change_if_same_token(account: Account, decide: Callable[[Account], Account]) -> Account:
    """Applies `decide`, unless the account's token was replaced or erased since it was read."""

    def guarded(current: Account) -> Account:
        return decide(current) if current.sealed_token == account.sealed_token else current

    return accounts.repo.change(account.id, guarded)
