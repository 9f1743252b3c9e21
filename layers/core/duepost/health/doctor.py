"""Runs every check. One that can't be made is a finding too, and stops no other."""

from collections.abc import Callable
from datetime import timedelta
from functools import partial

from duepost import aws, clock, parallel
from duepost.access import policy
from duepost.accounts import account_queries
from duepost.health import account_checks, stack_checks
from duepost.model.actor import Actor
from duepost.scheduling.series import series_queries
from duepost.schemas.health import Finding, Report

# The API must answer within 29 s, however many accounts there are and however slow Threads is.
_TIME_FOR_THREADS = timedelta(seconds=15)
_Check = tuple[str, Callable[[], Finding | list[Finding]]]


def examine(actor: Actor) -> Report:
    policy.require(actor, "diagnose")
    checks: list[_Check] = [*_of_stack(actor), ("accounts", partial(_of_accounts, actor))]
    checks.append(("series", partial(_of_series, actor)))
    findings = [each for found in parallel.each(_attempted, checks) for each in found]
    return Report(all(each.level != "fault" for each in findings), findings)


def _of_stack(actor: Actor) -> list[_Check]:
    if policy.covers(actor, None):
        return list(stack_checks.ALL.items())
    # The other checks tell of every account's posts, or of who runs the stack.
    own_posts = partial(stack_checks.failed_posts, actor.accounts)
    return [("paused", stack_checks.paused), ("tick", stack_checks.tick), ("posts", own_posts)]


def _of_series(actor: Actor) -> list[Finding]:
    return [
        Finding(
            "series",
            "fault",
            f"A series of @{each.username} can't make its next post. {each.trouble}",
            f"See it with `duepost series show {each.id}`.",
        )
        for each in series_queries.needing_a_person(actor)
        if each.trouble
    ]


def _attempted(named: _Check) -> list[Finding]:
    name, check = named
    try:
        found = check()
    except aws.ERRORS as error:
        fix = "Run this again. If it lasts, look for drift in the stack and deploy it again."
        return [Finding(name, "fault", f"AWS refused this check: {error}", fix)]
    return found if isinstance(found, list) else [found]


def _of_accounts(actor: Actor) -> list[Finding]:
    connected = [each for each in account_queries.readable(actor) if each.state == "connected"]
    if not connected:
        fix = "Run `duepost account connect`, or `duepost account add` with a token."
        return [Finding("accounts", "warning", "No account is connected.", fix)]
    check = partial(account_checks.findings, ask_until=clock.now() + _TIME_FOR_THREADS)
    return [finding for found in parallel.each(check, connected) for finding in found]
