"""What is left of an account's 24-hour quotas. Threads is asked, since other apps use them too."""

from duepost import clock
from duepost.accounts import tokens
from duepost.accounts.account_queries import authorized
from duepost.errors import Conflict, Unavailable
from duepost.model.account import Account
from duepost.model.actor import Actor
from duepost.schemas.accounts import Room
from duepost.threads.errors import ThreadsError
from duepost.threads.oauth import SHORT_TIMEOUT


def get(name: str, actor: Actor) -> Room:
    return room(authorized(name, actor, "read"))


def room(account: Account) -> Room:
    try:
        with tokens.threads_for(account, clock.now() + SHORT_TIMEOUT) as threads:
            return threads.room()
    except ThreadsError as error:
        problem = Unavailable if error.kind == "transient" else Conflict
        raise problem(f"Threads did not give the quota of @{account.username}. {error}") from None
