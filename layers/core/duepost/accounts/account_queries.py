"""Shows and lists accounts."""

from duepost import clock
from duepost.access import policy
from duepost.access.policy import Action
from duepost.model.account import Account
from duepost.model.account_view import AccountView, view
from duepost.model.actor import Actor
from duepost.model.requests import PageQuery
from duepost.schemas.accounts import AccountPage
from duepost.store import accounts, listing


def find(name: str, actor: Actor) -> Account | None:
    """By id or username. An account beyond the actor's reach is like one that doesn't exist."""
    account = accounts.find(name)
    return account if account and policy.reaches(actor, account.id) else None


def authorized(name: str, actor: Actor, action: Action) -> Account:
    """The account with this id or username, for a service that is about to act on it."""
    if not (account := find(name, actor)):
        raise accounts.not_found(name)
    policy.require(actor, action, account.id)
    return account


def with_posts(name: str, actor: Actor) -> Account:
    """It may be a removed one. A username means the account that had it last."""
    policy.require(actor, "read")
    account = accounts.find_any(name)
    if account and policy.reaches(actor, account.id):
        return account
    # An account beyond the actor's reach may have taken the name, or one that has dropped it again.
    wanted = name.removeprefix("@").lower()
    namesakes = [each for each in _removed(actor) if each.username.lower() == wanted]
    if len(namesakes) != 1:
        raise accounts.not_found(name)
    return namesakes[0]


def removed(actor: Actor) -> list[AccountView]:
    """Those whose posts are still on record."""
    policy.require(actor, "read")
    return [view(each, clock.now()) for each in _removed(actor)]


def _removed(actor: Actor) -> list[Account]:
    if actor.accounts is None:
        return accounts.removed()
    found = (each for each in accounts.by_id(actor.accounts).values() if each.state == "removed")
    return sorted(found, key=lambda account: (account.username.lower(), account.id))


def readable(actor: Actor) -> list[Account]:
    policy.require(actor, "read")
    return accounts.every() if actor.accounts is None else accounts.among(actor.accounts)


def get(name: str, actor: Actor) -> AccountView:
    return view(authorized(name, actor, "read"), clock.now())


def every(actor: Actor) -> list[AccountView]:
    return [view(each, clock.now()) for each in readable(actor)]


def connected(actor: Actor) -> list[AccountView]:
    """Those that can be given new posts."""
    return [each for each in every(actor) if each.state == "connected"]


def page(query: PageQuery, actor: Actor, *, of_removed: bool = False) -> AccountPage:
    policy.require(actor, "read")
    if of_removed:
        found = listing.of_records(accounts.repo, _removed(actor), query.cursor, query.limit)
    elif actor.accounts is None:
        found = accounts.page(query.cursor, query.limit)
    else:
        found = listing.of_records(accounts.repo, readable(actor), query.cursor, query.limit)
    return AccountPage([view(each, clock.now()) for each in found.items], found.cursor)
