"""An admin's erasure of a removed account. `withdrawal.carry_out` does the deleting."""

from msgspec.structs import replace

from duepost import clock, ids
from duepost.access import policy
from duepost.accounts import account_queries
from duepost.errors import Conflict, Invalid
from duepost.model.account import Account
from duepost.model.account_view import AccountView, view
from duepost.model.actor import Actor
from duepost.schemas.accounts import Erasure
from duepost.store import accounts, deletions
from duepost.store.deletions import Deletion
from duepost.telemetry import log


def erasable(name: str, actor: Actor) -> AccountView:
    """Raises what an erasure would, so that nobody confirms one in vain."""
    return view(_erasable(name, actor), clock.now())


def erase(name: str, confirmation: Erasure, actor: Actor) -> AccountView:
    """A repeat changes nothing."""
    account = _erasable(name, actor)
    if confirmation.username.strip().removeprefix("@").lower() != account.username.lower():
        raise Invalid.at(
            "username", f"To confirm, give the account's username, {account.username}."
        )
    if not account.deletion:
        # Stored first, so that no account is marked without it. Alone, it deletes nothing.
        deletion = Deletion(
            id=ids.new(), account=account.id, requested_at=clock.now(), by_admin=True
        )
        deletions.repo.put(deletion)
        account = accounts.repo.change(account.id, lambda old: _marked(old, deletion, actor))
        log.info("account erasure begun", account=account.id, by=actor.label)
    return view(account, clock.now())


def _erasable(name: str, actor: Actor) -> Account:
    policy.require(actor, "erase_account")
    account = account_queries.with_posts(name, actor)
    _require_removed(account)
    return account


def _marked(account: Account, deletion: Deletion, actor: Actor) -> Account:
    """From here on, it can't be connected again until it is gone."""
    _require_removed(account)
    if account.deletion:
        return account
    marked = replace(account, deletion=deletion.id, erased_by_admin=True)
    return marked.noting(clock.now(), "erased", actor)


def _require_removed(account: Account) -> None:
    if account.state == "connected":
        raise Conflict(f"@{account.username} is connected. Remove it first.", "wrong-state")
    if account.state == "removing":
        message = f"@{account.username} is still being removed. Erase it when that is done."
        raise Conflict(message, "wrong-state")
