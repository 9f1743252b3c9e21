"""The doctor's checks of one account. They ask Threads, so they show the token as it is now."""

import shlex
from collections.abc import Iterator
from datetime import datetime, timedelta

from duepost import clock
from duepost.accounts import quota
from duepost.errors import Conflict, Unavailable
from duepost.model import advice
from duepost.model.account import DANGER_WITHIN, Account, Outage
from duepost.schemas.health import Finding
from duepost.store import accounts
from duepost.threads.oauth import SCOPES

_RECONNECT = "Run `duepost account connect`, or `duepost account add` with a new token."
_NEEDED_SCOPES = {"threads_basic", "threads_content_publish"}
# The keeper checks each token several times a day.
_CHECK_OVERDUE_AFTER = timedelta(days=1)


def findings(account: Account, ask_until: datetime) -> list[Finding]:
    # In an outage the publisher's probe is the only call.
    outage = account.outage_at(clock.now())
    room = _outage(outage) if outage else _quota(account, ask_until)
    # Asking Threads may have shown that the token is dead.
    account = accounts.repo.find(account.id) or account
    if account.token_dead:
        detail = f"@{account.username}: Threads refuses the token. {account.token_dead}"
        return [Finding("token", "fault", detail, _RECONNECT)]
    return [
        Finding(each.check, each.level, f"@{account.username}: {each.detail}", each.fix)
        for each in (_token(account), _scopes(account), room, *_pause(account))
    ]


def _token(account: Account) -> Finding:
    now, expiry = clock.now(), account.token_expires_at
    if account.refresh_failure:
        detail = f"The token can't be refreshed. {account.refresh_failure}"
        return Finding("token", "fault", detail, _RECONNECT)
    if expiry and expiry - now < DANGER_WITHIN:
        detail = f"The token expires at {expiry:%Y-%m-%d %H:%M} UTC."
        return Finding("token", "fault", detail, _RECONNECT)
    if account.grant_ending:
        return Finding("token", "fault", account.warnings[0], _RECONNECT)
    if now - (account.token_checked_at or account.connected_at) > _CHECK_OVERDUE_AFTER:
        fix = "Check that the keeper's schedule is enabled, and read its log."
        return Finding("token", "warning", "The token has not been checked for a day.", fix)
    if not expiry:
        fix = "Run this again tomorrow: the first refresh tells it."
        return Finding("token", "warning", "The token's expiry is not known yet.", fix)
    return Finding("token", "ok", f"The token lasts until {expiry:%Y-%m-%d}, and is kept fresh.")


def _scopes(account: Account) -> Finding:
    if not account.scopes:
        return Finding("scopes", "ok", "Threads did not list the token's scopes.")
    if missing := [scope for scope in SCOPES if scope not in account.scopes]:
        detail, fix = f"The token lacks {', '.join(missing)}.", f"{_RECONNECT} Grant every scope."
        return Finding("scopes", "fault" if _NEEDED_SCOPES & {*missing} else "warning", detail, fix)
    return Finding("scopes", "ok", "The token has every scope that duepost uses.")


def _quota(account: Account, ask_until: datetime) -> Finding:
    again = "Run this again in a while."
    if clock.now() > ask_until:
        return Finding("quota", "warning", "There was no time left to ask Threads.", again)
    try:
        room = quota.room(account)
    except Unavailable as error:
        return Finding("quota", "warning", str(error), again)
    except Conflict as error:
        return Finding("quota", "fault", str(error), _RECONNECT)
    replies = "" if room.replies is None else f" and {room.replies} replies"
    detail = f"Room for {room.posts} posts{replies}."
    if room.posts and room.replies != 0:
        return Finding("quota", "ok", detail)
    fix = "Room comes back as posts turn 24 hours old. Move any post that can't wait that long."
    return Finding("quota", "warning", detail, fix)


def _outage(outage: Outage) -> Finding:
    detail = f"{advice.for_outage(outage).cause} {outage.error}"
    return Finding("outage", "warning", detail, "Nothing to do. `duepost status` shows what waits.")


def _pause(account: Account) -> Iterator[Finding]:
    if account.paused:
        fix = f"Run `duepost account resume {shlex.quote(account.username)}`."
        yield Finding("paused", "warning", "The account is paused, so its posts wait.", fix)
