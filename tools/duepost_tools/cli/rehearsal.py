"""`duepost doctor --rehearse`: starts a rehearsal, polls it and words its result."""

import time

import click

from duepost.schemas.health import RehearsalReport
from duepost_tools.cli.client import connect
from duepost_tools.cli.output import print_json, say
from duepost_tools.cli.progress import progress

_POLL_SECONDS = 1
_COLOURS = {"ok": "green", "warning": "yellow", "failed": "red"}
_LABELS = {
    "upload": "Upload two images",
    "publisher": "Reach the publisher",
    "token": "Use the token",
    "text": "Text",
    "chinese_text": "400 Chinese characters",
    "image": "Uploaded image",
    "carousel": "Carousel",
    "poll": "Poll",
    "link_card": "Link card",
    "quota": "Read the post quota",
    "reply_quota": "Read the reply quota",
    "posts_list": "List posts",
    "replies_list": "List replies",
    "ghost_list": "List ghost posts",
}
_RECONNECT = "`duepost account connect`, or `duepost account add` with a new token"
FIXES = {
    "upload_failed": (
        "The API could not store a file in the media bucket. Its log has the cause; "
        "check the bucket's policy."
    ),
    "no_publisher": (
        "No publisher took the message within two minutes. Run `duepost doctor`, check that the "
        "publisher's queue trigger is enabled, and read its log."
    ),
    "interrupted": "The publisher stopped partway. Read its log, then rehearse again.",
    "account_removed": f"The account was removed meanwhile. Run {_RECONNECT}.",
    "token_unreadable": (
        "The publisher can't decrypt the token. Check that the stack's KMS key is enabled and "
        f"that its policy admits the publisher. If the key is gone, run {_RECONNECT}."
    ),
    "dead_token": f"Threads no longer accepts the token. Run {_RECONNECT}.",
    "missing_scope": (
        "The token needs {scope}. Add it to your Meta app, check that the account has accepted "
        f"the Threads Tester role, then run {_RECONNECT}."
    ),
    "restricted": (
        "Meta has restricted the account or the app, and a new token won't help. Look at the "
        "account's status in Threads, and at the alerts in Meta's developer dashboard."
    ),
    "throttled": "Threads is limiting calls. Wait some minutes, then rehearse again.",
    "quota_full": "The 24-hour quota is used up. Room comes back as posts turn a day old.",
    "media_not_fetched": (
        "Threads could not fetch or read the image behind a signed link. Check that no bucket or "
        "organization policy blocks reads from outside AWS. Until then, give --media a public URL."
    ),
    "text_too_long": (
        "Threads seems to count this text in bytes. Keep text that isn't ASCII under 500 bytes, "
        "about 160 Chinese characters."
    ),
    "slow": (
        "Threads had not finished after five minutes. Rehearse again later; if it stays slow, "
        "schedule such posts at least 15 minutes ahead and raise PrepareAheadSeconds."
    ),
    "unavailable": (
        "Threads gave a transient error or no answer. Rehearse again in a few minutes; "
        "if it lasts, check the stack's ThreadsUrl."
    ),
    "refused": (
        "Threads refused this, and would refuse a real post or read like it. If its words don't "
        "name the fix, report a bug with the output of --json."
    ),
}


def rehearse(account: str, as_json: bool) -> bool:
    """Says whether it passed. The stack ends every rehearsal, so the polling ends too."""
    accounts = connect().accounts
    report = accounts.rehearse(account)
    with progress() as bar:
        task = bar.add_task("Rehearsing", total=len(report.steps))
        while report.state == "running":
            bar.update(task, completed=sum(s.outcome != "pending" for s in report.steps))
            time.sleep(_POLL_SECONDS)
            report = accounts.rehearsal(account)
    print_json(report) if as_json else _print(report)
    return report.state == "passed"


def _print(report: RehearsalReport) -> None:
    width = max(map(len, _LABELS.values()))
    # One cause often fails many steps, so each fix is given once.
    labels_by_fix: dict[str, list[str]] = {}
    for step in report.steps:
        label = _LABELS.get(step.step, step.step)
        outcome = click.style(f"{step.outcome:<7}", fg=_COLOURS.get(step.outcome))
        seconds = "" if step.seconds is None else f"{step.seconds:6.1f} s"
        click.echo(f"{outcome}  {label:<{width}}  {seconds}".rstrip())
        if step.detail:
            numbers = "/".join(str(number) for number in (step.code, step.subcode) if number)
            say(f"{'':<9}{step.detail}" + (f" (Threads error {numbers})" if numbers else ""))
        if reason := step.reason:
            fix = FIXES.get(reason, reason).format(scope=step.scope)
            labels_by_fix.setdefault(fix, []).append(label)
    for fix, labels in labels_by_fix.items():
        say(f"\n{', '.join(labels)}:\n  {fix}")
    say(f"\nThe rehearsal for @{report.username} {report.state}. Nothing was published.")
