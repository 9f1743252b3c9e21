"""Where accounts are kept, and how a username finds one."""

from collections.abc import Iterable
from functools import partial

from msgspec.structs import replace

from duepost.errors import NotFound
from duepost.model.account import Account
from duepost.model.record import MAX_PAGE, Record
from duepost.store import listing
from duepost.store.repository import Attributes, Repository


class Username(Record, frozen=True, kw_only=True):
    """Points from a username in lower case to the account that last had it."""

    account: str


_REMOVED = "removed_account"


def _attributes(account: Account) -> Attributes:
    kind = _REMOVED if account.state == "removed" else "account"
    position = f"{account.username.lower().encode('unicode_escape').decode()}#{account.id}"
    return {"kind": kind, "position": position, "state": account.state}


repo = Repository("account", Account, _attributes)
usernames = Repository("username", Username)


def page(cursor: str | None = None, limit: int = MAX_PAGE) -> listing.Page[Account]:
    """By username, without the removed ones."""
    found = listing.of_kind(repo, cursor, limit)
    return listing.Page([each for each in found.items if each.state != "removed"], found.cursor)


def every() -> list[Account]:
    return [account for found in listing.pages(page) for account in found]


def removed() -> list[Account]:
    """By username."""
    pages = listing.pages(partial(listing.page, repo, "by_kind", _REMOVED))
    return [account for found in pages for account in found if account.state == "removed"]


def among(ids: Iterable[str]) -> list[Account]:
    """Like `every`, for these accounts. It reads no other."""
    found = (each for each in by_id(ids).values() if each.state != "removed")
    return sorted(found, key=lambda account: str(_attributes(account)["position"]))


def by_id(ids: Iterable[str]) -> dict[str, Account]:
    """With one read, and the removed ones too."""
    return {account.id: account for account in repo.find_many(list(set(ids)))}


def find(name: str) -> Account | None:
    """Finds an account by its id or its username, with or without the @."""
    account = find_any(name)
    return account if account and account.state != "removed" else None


def find_any(name: str) -> Account | None:
    """Like `find`, but it may be a removed one."""
    name = name.removeprefix("@").lower()
    account = repo.find(name) if name.isdigit() else None
    if not account and (pointer := usernames.find(name)):
        account = repo.find(pointer.account)
        if account and account.username.lower() != name:
            return None  # The account has been renamed since.
    return account


def get(name: str) -> Account:
    if account := find(name):
        return account
    raise not_found(name)


def not_found(name: str) -> NotFound:
    return NotFound(f"No account {name[:64]} is connected.")


def claim_username(account: Account, earlier: Account | None) -> None:
    """Lets the account be found by its present name, and no longer by the one it had."""
    pointer = Username(id=account.username.lower(), account=account.id)
    usernames.upsert(pointer, lambda old: replace(old, account=account.id))
    if earlier and earlier.username.lower() != pointer.id:
        release_username(earlier)


def release_username(account: Account) -> None:
    pointer = usernames.find(account.username.lower())
    if pointer and pointer.account == account.id:
        usernames.delete(pointer)
