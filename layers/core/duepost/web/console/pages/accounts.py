"""Accounts: their tokens, quotas and slots, and connecting, pausing and removing them."""

from collections import defaultdict
from typing import Any
from urllib.parse import quote

from flask import Response, g, redirect, request
from flask.typing import ResponseReturnValue

from duepost.accounts import account_queries, connecting, invitations, managing, quota
from duepost.decoding import decode
from duepost.errors import Conflict, DuepostError, Invalid
from duepost.model.account_view import AccountView
from duepost.model.requests import AccountSettings, PageQuery
from duepost.scheduling import dead_token_failures
from duepost.scheduling.slots import allocation
from duepost.web import problems
from duepost.web.console import outlook, revisions
from duepost.web.console.pages.session import zone_names
from duepost.web.console.site import done, has_one_account, may, page, plain, render


@page("GET", "/accounts", "read")
def list_accounts() -> ResponseReturnValue:
    found = account_queries.page(PageQuery(cursor=request.args.get("cursor")), g.actor)
    if has_one_account() and found.items:
        return redirect(f"/accounts/{found.items[0].id}", 303)
    removed = account_queries.removed(g.actor) if may("erase_account") else []
    has_app = invitations.are_possible(g.actor)
    return render("accounts.html", found=found, removed=removed, has_app=has_app)


@page("GET", "/accounts/<name>", "read")
def show_account(name: str) -> ResponseReturnValue:
    account = account_queries.get(name, g.actor)
    # Finding them can take several reads, so it is done only where there can be any.
    has_new_token = any(each.event == "connected" for each in account.history[1:])
    is_due = has_new_token and not account.trouble
    failed = dead_token_failures.find(account.id, g.actor) if is_due else []
    return _account_page(
        account, failed_by_dead_token=failed, most_found=dead_token_failures.MAX_FOUND
    )


@page("POST", "/accounts", "connect_account")
def connect_account() -> ResponseReturnValue:
    account = connecting.connect(request.form.get("access_token", ""), g.actor)
    return done(f"@{account.username} is connected.", f"/accounts/{account.id}")


@page("POST", "/invitations", "connect_account")
def invite_account() -> ResponseReturnValue:
    return render("invitation.html", invitation=invitations.start(request.host_url, g.actor).url)


@page("POST", "/accounts/<name>/settings", "configure_account")
def configure_account(name: str) -> ResponseReturnValue:
    _require_as_seen(name)
    chosen = decode({"on_break": request.form.get("on_break")}, AccountSettings)
    managing.configure(name, chosen, g.actor)
    return done("Saved. It holds for new posts; the others keep their own.")


@page("POST", "/accounts/<name>/pause", "pause")
def pause_account(name: str) -> ResponseReturnValue:
    # A stale page may pause too: that loses nothing, and may be urgent.
    account = managing.pause(name, g.actor)
    return done(f"@{account.username} is paused. {outlook.pause_limit()}")


@page("POST", "/accounts/<name>/resume", "pause")
def resume_account(name: str) -> ResponseReturnValue:
    _require_as_seen(name)
    account = managing.resume(name, g.actor)
    return done(f"@{account.username} is resumed. Late posts go out oldest first, with a gap.")


@page("POST", "/accounts/<name>/remove", "remove_account")
def remove_account(name: str) -> ResponseReturnValue:
    _require_as_seen(name)
    account = managing.remove(name, g.actor)
    return done(f"@{account.username} is being removed.", "/accounts")


@page("POST", "/accounts/<name>/slots", "set_slots")
def set_slots(name: str) -> ResponseReturnValue:
    zone = request.form.get("timezone", "").strip() or None
    rules = [line for line in request.form.get("slots", "").splitlines() if line.strip()]
    try:
        _require_as_seen(name)
        allocation.set_schedule(name, zone, rules, g.actor)
    except (Invalid, Conflict) as error:
        account, problem = account_queries.get(name, g.actor), problems.describe(error)
        return _account_page(account, problem.status, error=plain(problem))
    return done("The slots are saved. Posts keep their times.", f"/accounts/{quote(name)}")


def _require_as_seen(name: str) -> None:
    revisions.require_account_as_seen(account_queries.get(name, g.actor))


def _account_page(account: AccountView, status: int = 200, **more: Any) -> Response:
    if account.outage:
        more["no_room"] = "Threads isn't asked for it while it is down."
    elif account.state == "connected" and account.status != "token_dead":
        try:
            more["room"] = quota.get(account.id, g.actor)
        except DuepostError as error:
            more["no_room"] = str(error)
            # The call may have found the token dead.
            account = account_queries.get(account.id, g.actor)
    slots_by_day: dict[str, list[str]] = defaultdict(list)
    for day, at in map(str.split, account.slots):
        slots_by_day[day].append(at)
    return render(
        "account.html",
        status,
        account=account,
        slots_by_day=slots_by_day,
        rules=_as_rules(slots_by_day),
        zones=zone_names(),
        has_app=invitations.are_possible(g.actor),
        **more,
    )


def _as_rules(slots_by_day: dict[str, list[str]]) -> str:
    days_with: dict[str, list[str]] = defaultdict(list)
    for day, hours in slots_by_day.items():
        days_with[" ".join(hours)].append(day)
    return "\n".join(f"{','.join(days)} {hours}" for hours, days in days_with.items())
