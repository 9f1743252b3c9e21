"""Shows and lists accounts."""

from duepost import clock
from duepost.access import policy
from duepost.access.policy import Action
from duepost.model.account import Account
from duepost.model.account_view import AccountView, view
from duepost.model.actor import Actor
from duepost.model.requests import PageQuery
from duepost.schemas.accounts import AccountPage
from duepost.store import accounts


def authorized(name: str, actor: Actor, action: Action) -> Account:
    """The account with this id or username, for a service that is about to act on it."""
    account = accounts.get(name)
    policy.require(actor, action, account.id)
    return account


def readable(actor: Actor) -> list[Account]:
    return [each for each in accounts.every() if policy.allows(actor, "read", each.id)]


def get(name: str, actor: Actor) -> AccountView:
    return view(authorized(name, actor, "read"), clock.now())


def every(actor: Actor) -> list[AccountView]:
    return [view(each, clock.now()) for each in readable(actor)]


def connected(actor: Actor) -> list[AccountView]:
    """Those that can be given new posts."""
    return [each for each in every(actor) if each.state == "connected"]


def page(query: PageQuery, actor: Actor) -> AccountPage:
    found = accounts.page(query.cursor, query.limit)
    items = [view(it, clock.now()) for it in found.items if policy.allows(actor, "read", it.id)]
    return AccountPage(items, found.cursor)
