"""What keeps an account's figures from being collected, and how that is told."""

from datetime import datetime, timedelta

from duepost import settings
from duepost.model.account import Account
from duepost.model.collection import Collection
from duepost.schemas.insights import CollectionView, Obstacle
from duepost.threads.figures import SCOPE

_MESSAGES: dict[Obstacle, str] = {
    "missing_scope": (
        "Connect @{name} again and allow insights ({scope}) to see its figures. "
        "Its posts go out as usual meanwhile."
    ),
    "no_token": "No figures are collected until @{name} is connected again.",
    "removed": "@{name} was removed, so no more figures are collected.",
    "paused": "No figures are collected while the stack is paused.",
    "outage": "No figures are collected while Threads is down for @{name}.",
    "throttled": "Threads is limiting calls for @{name}, so collection rests for a while.",
    "budget": "Refreshes have used their calls for 24 hours. The hourly collection goes on.",
    "error": "The last collection was cut short, and goes on within an hour. {error}",
}
# A run is hourly, so whatever has been due for longer was left over.
_LEFT_AFTER = timedelta(minutes=70)


def of_account(account: Account, now: datetime) -> Obstacle | None:
    if account.state != "connected":
        return "removed"
    if settings.get().paused:  # A restore may be under way, and keeps the items that it finds.
        return "paused"
    if account.token_dead or not account.sealed_token:
        return "no_token"
    if account.scopes and SCOPE not in account.scopes:
        return "missing_scope"
    if account.outage_at(now):
        return "outage"
    return "throttled" if account.named_time_after(now) else None


def is_resting(collection: Collection, now: datetime) -> bool:
    return collection.rests_until is not None and now < collection.rests_until


def was_refused(account: Account, collection: Collection) -> bool:
    """Whether Threads refused the figures to the token that the account has now."""
    given_at = account.authorized_at or account.connected_at
    return collection.refused_at is not None and collection.refused_at >= given_at


def view(account: Account, collection: Collection, now: datetime) -> CollectionView:
    holds: dict[Obstacle, object] = {
        "missing_scope": was_refused(account, collection),
        "throttled": is_resting(collection, now),
        "error": collection.error,
        "budget": not collection.allowance("refresh", now),
    }
    obstacle = of_account(account, now) or next((name for name in holds if holds[name]), None)
    words = {"name": account.username, "scope": SCOPE, "error": collection.error}
    named = [at for at in (account.no_calls_until, collection.rests_until) if at and at > now]
    left_before = max(collection.tried_at or now, now - _LEFT_AFTER)
    is_behind = any(at < left_before for at in collection.due.values())
    return CollectionView(
        collected_at=collection.collected_at,
        behind=is_behind or bool(collection.unlisted or collection.unmatched),
        obstacle=obstacle,
        message=_MESSAGES[obstacle].format(**words) if obstacle else None,
        resumes_at=max(named) if named and obstacle == "throttled" else None,
    )
