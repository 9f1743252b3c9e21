"""An account's rehearsal. It has its own page, so that polling it makes no call to Threads."""

from flask import g, redirect
from flask.typing import ResponseReturnValue

from duepost.accounts import account_queries
from duepost.errors import NotFound
from duepost.health import rehearsing
from duepost.model.rehearsal import StepName, StepReason
from duepost.schemas.health import StepView
from duepost.web.console.site import page, render

LABELS: dict[StepName, str] = {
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
_OPERATOR = "Ask whoever deployed duepost"
_RECONNECT = "An admin can give it a new token on the account's page."
FIXES: dict[StepReason, str] = {
    "upload_failed": f"duepost could not store a file. {_OPERATOR} to check the media bucket.",
    "no_publisher": (
        "The publisher did not start within two minutes, so posts would be late too. "
        f"{_OPERATOR} to check its queue trigger and its log."
    ),
    "interrupted": (
        f"The publisher stopped partway, so rehearse again. {_OPERATOR} to read its log if it "
        "happens twice."
    ),
    "account_removed": "The account was removed meanwhile. An admin can connect it again.",
    "token_unreadable": (
        f"The publisher can't decrypt the token. {_OPERATOR} to check the stack's KMS key."
    ),
    "dead_token": f"Threads no longer accepts this account's token. {_RECONNECT}",
    "missing_scope": (
        f"The account has not granted the permission {{scope}}. {_RECONNECT} Grant every "
        "permission that Threads asks about."
    ),
    "restricted": (
        "Meta has restricted the account or the app, and a new token won't help. Look at the "
        "account's status in Threads, and at the alerts in Meta's developer dashboard."
    ),
    "throttled": "Threads is limiting calls. Wait some minutes, then rehearse again.",
    "quota_full": "The 24-hour quota is used up. Room comes back as posts turn a day old.",
    "media_not_fetched": (
        f"Threads could not fetch or read an uploaded image. {_OPERATOR} to check the media "
        "bucket's policy. Until then, add media with Media link."
    ),
    "text_too_long": (
        "Threads allows less of this text than the composer counts. Keep a post to about 160 "
        "Chinese characters."
    ),
    "slow": (
        "Threads had not finished after five minutes. Rehearse again later. If it stays slow, "
        "such posts may go out late."
    ),
    "unavailable": "Threads had an error or did not answer. Rehearse again in a few minutes.",
    "refused": (
        f"Threads refused this, and would do so for a real post. {_OPERATOR} to read Threads' "
        "words below."
    ),
}


@page("POST", "/accounts/<name>/rehearsal", "diagnose")
def rehearse_account(name: str) -> ResponseReturnValue:
    return redirect(f"/accounts/{rehearsing.start(name, g.actor).account}/rehearsal", 303)


@page("GET", "/accounts/<name>/rehearsal", "diagnose")
def show_rehearsal(name: str) -> ResponseReturnValue:
    account = account_queries.get(name, g.actor)
    try:
        report = rehearsing.latest(account.id, g.actor)
    except NotFound:
        report = None
    # One cause often fails many steps, so each fix is given once.
    fixes: dict[str, list[StepView]] = {}
    for step in report.steps if report else ():
        if step.reason:
            fixes.setdefault(FIXES[step.reason].format(scope=step.scope), []).append(step)
    return render("rehearsal.html", account=account, report=report, fixes=fixes, labels=LABELS)
