"""Brings an account's posts in line with the account, after a resume or a removal.

An account can have any number of posts, so this runs on the queue, not in the request.
"""

from datetime import datetime, timedelta
from functools import partial

from msgspec.structs import replace

from duepost import clock, parallel, settings
from duepost.model import lifecycle, timing
from duepost.model.account import Account
from duepost.model.actor import SYSTEM
from duepost.model.post import Post, State
from duepost.publishing import enqueue
from duepost.store import accounts, listing, posts, queue
from duepost.store import series as series_store
from duepost.store.queue import Message

_RESERVE = timedelta(seconds=20)
# The keeper starts a removal again each hour.
_MAX_ROUNDS = 10


def run(message: Message, deadline: datetime) -> None:
    account = accounts.repo.find(message.id)
    if not account or account.state == "removed":
        return
    if account.state == "connected":
        done = account.paused or _visit(account, "pending", message, deadline)
    else:
        _end_series(account)  # First, so that none makes another post.
        done = _visit(account, "draft", message, deadline)
        done &= _visit(account, "pending", message, deadline)
        if done:
            accounts.repo.change(account.id, _erased)
    if not done and message.hops < _MAX_ROUNDS:
        delay = timedelta(seconds=2 * 2**message.hops)
        queue.send_account_change(account.id, hops=message.hops + 1, delay=delay)


def _end_series(account: Account) -> None:
    for series in series_store.unfinished([account.id]):
        series_store.repo.change(
            series.id, lambda it: it.ended(clock.now(), SYSTEM, lifecycle.ACCOUNT_REMOVED)
        )


def _visit(account: Account, state: State, message: Message, deadline: datetime) -> bool:
    """Changes each post that needs it; False if one has to be read again later."""
    removing = account.state == "removing"
    change = partial(
        posts.repo.change,
        decide=_cancelled if removing else _woken,
        put=partial(enqueue.save, hops=message.hops + 1),
    )
    # Only a post whose time has come can be waiting on a pause.
    until = None if removing else clock.now() + timing.CLAIM_AHEAD
    settled = True
    for page in listing.pages(partial(posts.page, account=account.id, state=state, until=until)):
        changed = parallel.each(change, [post.id for post in page])
        settled = settled and not (removing and any(post.due_at for post in changed))
        if clock.now() >= deadline - _RESERVE:
            return False
    return settled


def _woken(post: Post) -> Post:
    """It wakes at once, and finds its place in the backlog."""
    if post.state != "pending" or post.waiting_for != "paused":
        return post
    return lifecycle.held(post, "backlog", clock.now(), clock.now(), settings.rules())


def _cancelled(post: Post) -> Post:
    """A running post or a doubt needs the token, so the removal waits for it."""
    if post.state not in ("draft", "pending") or post.doubt:
        return post
    return lifecycle.cancelled(post, clock.now(), SYSTEM, lifecycle.ACCOUNT_REMOVED)


def _erased(account: Account) -> Account:
    if account.state != "removing":
        return account  # It was connected again meanwhile.
    return replace(account, state="removed", sealed_token=None, token_dead=None)
