"""Schedules the same post for several accounts. Each gets a post of its own."""

from typing import Any

from duepost.access import policy
from duepost.accounts import account_queries
from duepost.decoding import decode
from duepost.errors import Invalid
from duepost.model.actor import Actor
from duepost.model.post_view import PostView
from duepost.model.requests import NewCrosspost
from duepost.scheduling import creating, idempotency, post_queries
from duepost.store import posts


def schedule(
    data: Any,
    actor: Actor,
    *,
    idempotency_key: str | None = None,
    typed_time: str | None = None,
    dry_run: bool = False,
) -> list[PostView]:
    """`data` is a `NewCrosspost` as plain data. Every post is checked before any is stored.

    The idempotency key holds for each account, so a repeat makes only the posts that are missing.
    """
    request = decode(data, NewCrosspost)
    policy.require(actor, "create", draft=request.draft)
    fields = {name: value for name, value in data.items() if name != "accounts"}
    targets = _targets(request, idempotency_key, actor)

    def each(*, dry_run: bool) -> list[PostView]:
        return [
            creating.schedule(
                fields | {"account": account},
                actor,
                idempotency_key=key,
                typed_time=typed_time,
                dry_run=dry_run,
            )
            for account, key in targets
        ]

    trial = each(dry_run=True)
    return trial if dry_run else each(dry_run=False)


def made_with(idempotency_key: str, actor: Actor) -> list[PostView]:
    """The posts that this idempotency key has made, for one account or for several."""
    owners = account_queries.readable(actor)
    keys = [
        idempotency_key,
        *(idempotency.key_for_account(idempotency_key, it.id) for it in owners),
    ]
    return post_queries.among([idempotency.id_for_key(key) for key in keys], actor)


def _targets(request: NewCrosspost, key: str | None, actor: Actor) -> list[tuple[str, str | None]]:
    """Each account once, however it was named, with the idempotency key of its post."""
    # The key may have been used for one of the accounts alone.
    single = posts.repo.find(idempotency.id_for_key(key)) if key else None
    targets: dict[str, tuple[str, str | None]] = {}
    for name in request.accounts:
        try:
            account = creating.connected_account(name, actor)
        except Invalid as invalid:
            raise Invalid.at("accounts", invalid.problems[0].message) from None
        policy.require(actor, "create", account.id, draft=request.draft)
        if single and single.account == account.id:
            targets.setdefault(account.id, (name, key))
        else:
            targets[account.id] = (account.id, key and idempotency.key_for_account(key, account.id))
    return list(targets.values())
