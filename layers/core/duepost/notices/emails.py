"""The words of an email, for one notice or for many. Pure."""

import math
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import NamedTuple

from duepost.model.post_view import PostView
from duepost.notices import commands
from duepost.notices.notice import DRAFT_KINDS, Notice
from duepost.redaction import redact_urls
from duepost.store.digests import EmailEntry

# SNS takes a subject of under 100 characters, with no line breaks or control characters.
_MAX_SUBJECT = 99
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")

# For one and for several, the most pressing first.
_HEADLINES: dict[str, tuple[str, str]] = {
    "erased": ("{account} is being erased", "{n} accounts are being erased"),
    "token_dead": ("{account} must be connected again", "{n} accounts must be connected again"),
    "refresh_failed": ("{account} has a token in danger", "{n} tokens are in danger"),
    "grant_ending": ("{account} must grant access again", "{n} accounts must grant access again"),
    "outage": ("Threads is down, and posts are waiting",) * 2,
    "series_stuck": ("a series for {account} is stuck", "{n} series are stuck"),
    "held": ("a restore held a post for {account}", "a restore held {n} posts"),
    "unconfirmed": ("a post for {account} is unconfirmed", "{n} posts are unconfirmed"),
    "at_risk": ("a post for {account} is at risk", "{n} posts are at risk"),
    "failed": ("a post for {account} failed", "{n} posts failed"),
    "missed": ("a post for {account} was missed", "{n} posts were missed"),
    "cancelled": ("a post for {account} was cancelled", "{n} posts were cancelled"),
    "draft_late": (
        "a draft for {account} has missed its time",
        "{n} drafts have missed their time",
    ),
    "draft_near": ("a draft for {account} nears its time", "{n} drafts near their time"),
    "draft_rejected": ("a draft for {account} was rejected", "{n} drafts were rejected"),
    "draft_waiting": ("a draft for {account} waits for approval", "{n} drafts wait for approval"),
    "series_waiting": ("a series for {account} waits for approval", "{n} series wait for approval"),
    "published": ("a post for {account} is published", "{n} posts are published"),
}


class Email(NamedTuple):
    subject: str
    body: str


def entry(notice: Notice) -> EmailEntry:
    assert notice.advice
    lines = [sentence(notice.kind, f"@{notice.username}")]
    if post := notice.post:
        lines += [f"{reference(post)}: {_excerpt(post)}"]
    if notice.kind == "outage":
        lines += [f"It holds @{notice.username}. To see all that it holds: duepost status"]
    lines += [notice.advice.cause]
    if notice.advice.detail:
        lines += [f"Details: {one_line(redact_urls(notice.advice.detail), 1000)}"]
    for step in notice.advice.steps:
        lines += [f"  {commands.line(step.text, step.command)}"]
    return EmailEntry(notice.id, notice.kind, notice.username, "\n".join(lines))


def compose(
    entries: Sequence[EmailEntry],
    unlisted: Mapping[str, int],
    since: datetime,
    now: datetime,
    stack: str,
) -> Email:
    """`unlisted` counts the notices that there was no room for."""
    counts = Counter(each.kind for each in entries) + Counter(unlisted)
    names = {each.kind: f"@{each.username}" for each in entries}
    order = list(dict.fromkeys([*_HEADLINES, *counts]))
    summary = ", ".join(
        _headline(kind, counts[kind], names.get(kind, "an account"))
        for kind in order
        if counts[kind]
    )
    paragraphs = [f"{summary[0].upper()}{summary[1:]}."] if counts.total() > 1 else []
    if counts["failed"] + counts["missed"] > 1:
        # The spare hour is for the time that the email lies unread.
        hours = math.ceil((now - since).total_seconds() / 3600) + 1
        command = f"duepost post retry --failed --since {hours}h"
        paragraphs += [f"To publish all that failed or were missed: {command}"]
    paragraphs += [each.text for each in sorted(entries, key=lambda each: order.index(each.kind))]
    if drafts := sum(unlisted.get(kind, 0) for kind in DRAFT_KINDS):
        command = "duepost post list --state draft"
        paragraphs += [f"Drafts that aren't listed here: {drafts}.\n  To see them all: {command}"]
    if others := sum(unlisted.values()) - drafts:
        paragraphs += [
            f"{others} more don't fit in this email.\n"
            "  To see the posts: duepost post list --state failed\n"
            "  To check the accounts: duepost doctor"
        ]
    subject = f"{stack}: {summary}".encode("ascii", "replace").decode()
    return Email(one_line(subject, _MAX_SUBJECT), "\n\n".join(paragraphs))


def reference(post: PostView) -> str:
    due = f"{post.scheduled_at:%Y-%m-%d %H:%M} UTC" if post.timed else "on approval"
    return f"Post {post.id}, due {due}"


def sentence(kind: str, account: str) -> str:
    headline = _headline(kind, 1, account)
    return f"{headline[0].upper()}{headline[1:]}."


def _headline(kind: str, count: int, account: str) -> str:
    words = kind.replace("_", " ")
    plain = (f"news of {{account}}: {words}", f"{{n}} notices: {words}")
    return _HEADLINES.get(kind, plain)[count > 1].format(n=count, account=account)


def _excerpt(post: PostView) -> str:
    return f'"{one_line(redact_urls(post.text), 80)}"' if post.text else "(no text)"


def one_line(text: str, limit: int) -> str:
    """Flattens users' and Threads' text, so that it can't be mistaken for a line of advice."""
    text = " ".join(_CONTROL.sub(" ", text).split())
    return text if len(text) <= limit else f"{text[: limit - 3]}..."
