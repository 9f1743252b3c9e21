"""What a receiver gets, in each format. Pure."""

import html
import json
from datetime import datetime
from typing import Any

import msgspec

from duepost.notices import commands, emails
from duepost.notices.notice import EVENTS, Notice
from duepost.redaction import redact_urls
from duepost.schemas.webhooks import WebhookFormat

TEST_EVENT = "webhook.test"
# Slack takes 3,000 characters in a section, and escaping can make five of one.
_MAX_SECTION = 600


def of_notice(format: WebhookFormat, notice: Notice) -> str:
    if format == "slack":
        return _slack(emails.sentence(notice.kind, "an account"), _paragraphs(notice))
    account = {"id": notice.account, "username": notice.username}
    data: dict[str, Any] = {"account": account, "post": notice.post, "advice": notice.advice}
    data |= {"series": notice.series} if notice.series else {}
    return _standard(notice.id, EVENTS[notice.kind], notice.at, data)


def of_test(format: WebhookFormat, test_id: str, at: datetime) -> str:
    if format == "slack":
        words = "This is a test from duepost. Notices will arrive here."
        return _slack(words, [words])
    return _standard(test_id, TEST_EVENT, at, {"account": None, "post": None, "advice": None})


def _standard(id: str, event: str, at: datetime, data: dict[str, Any]) -> str:
    return _json({"id": id, "type": event, "timestamp": at, "data": data})


def _paragraphs(notice: Notice) -> list[str]:
    found = [emails.sentence(notice.kind, f"@{notice.username}")]
    if post := notice.post:
        found += [f'"{redact_urls(post.text)}"' if post.text else "(no text)"]
        found += [emails.reference(post)]
        found += [post.parts[0].permalink or ""]
    if notice.kind == "outage":
        found += [f"It holds @{notice.username}."]
    if advice := notice.advice:
        found += [advice.cause, f"Details: {redact_urls(advice.detail)}" if advice.detail else ""]
        found += [commands.line(step.text, step.command) for step in advice.steps]
    return [each for each in found if each]


def _slack(summary: str, paragraphs: list[str]) -> str:
    """Slack parses the summary, which it shows in notifications, so that holds nobody's text."""
    texts = (html.escape(emails.one_line(each, _MAX_SECTION), quote=False) for each in paragraphs)
    blocks = [
        {"type": "section", "text": {"type": "plain_text", "text": text, "emoji": False}}
        for text in texts
    ]
    off = dict.fromkeys(("mrkdwn", "unfurl_links", "unfurl_media"), False)
    return _json({"text": summary, "blocks": blocks, **off})


def _json(value: dict[str, Any]) -> str:
    return json.dumps(msgspec.to_builtins(value), separators=(",", ":"))
