"""Small decisions about how a post is shown, for the templates."""

import zlib
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from duepost.media import signed_urls
from duepost.model import waits
from duepost.model.account_view import AccountStatus, AccountView
from duepost.model.advice import FixStep
from duepost.model.content import OPTIONS, UPLOAD_SCHEME, url_problem
from duepost.model.post import Wait
from duepost.model.post_view import PostStatus, PostView

_HUES = 8
_WAITS: dict[Wait | None, str] = {
    "media": "Processing media",
    "confirmation": "Confirming",
    "quota": "Waiting for quota",
    "rate_limit": "Rate limited",
    "paused": "Paused",
    "outage": "Waiting for Threads",
    "backlog": "Catching up",
    "turn": "Waiting its turn",
}
_EVENT_TONES = {"failed": "bad", "rejected": "bad", "published": "good"} | dict.fromkeys(
    ("at risk", "in doubt", "held", "outage", "rescued", "retrying", "waiting"), "warn"
)
_DRAWN = ("topic_tag", "link_attachment", "poll", "text_attachment", "spoilers")


# What a person in the console can do first, where no button says it.
_FIXES: dict[FixStep, str] = {
    "edit": "Correct it, then retry.",
    "replace_item": "Replace that item, or make it reachable, then retry.",
    "reconnect": "Connect the account again, then retry.",
    "check_restriction": "Check the account's status in the Threads app, then retry.",
    "check_key": "Ask whoever deployed duepost to check the stack's KMS key, then retry.",
    "wait": "Wait a while, then retry.",
}


class Badge(NamedTuple):
    label: str
    # Picks the colour and the icon.
    tone: str


_POST_BADGES: dict[PostStatus, Badge] = {
    "draft": Badge("Draft", "draft"),
    "rejected": Badge("Rejected", "bad"),
    "scheduled": Badge("Scheduled", "planned"),
    "at_risk": Badge("At risk", "warn"),
    "overdue": Badge("Overdue", "warn"),
    "waiting": Badge("Waiting", "busy"),
    "retrying": Badge("Retrying", "warn"),
    "running": Badge("Going out", "busy"),
    "published": Badge("Published", "good"),
    "deleted": Badge("Deleted", "off"),
    "failed": Badge("Failed", "bad"),
    "missed": Badge("Missed", "bad"),
    "unconfirmed": Badge("Unconfirmed", "bad"),
    "held": Badge("Held", "bad"),
    "cancelled": Badge("Cancelled", "off"),
}
_ACCOUNT_BADGES: dict[AccountStatus, Badge] = {
    "connected": Badge("Connected", "good"),
    "paused": Badge("Paused", "off"),
    "outage": Badge("Threads is down", "warn"),
    "token_at_risk": Badge("Token at risk", "warn"),
    "token_dead": Badge("Disconnected", "bad"),
    "missing_scope": Badge("Can't publish", "bad"),
    "removing": Badge("Being removed", "off"),
    "erasing": Badge("Being erased", "off"),
    "removed": Badge("Removed", "off"),
}


def status(post: PostView) -> Badge:
    if post.status == "waiting" and post.waiting_for in _WAITS:
        return Badge(_WAITS[post.waiting_for], "warn" if post.advice else "busy")
    if post.status == "draft" and post.review and post.review.urgency == "late":
        return Badge("Late draft", "warn")
    return _POST_BADGES[post.status]


def health(account: AccountView) -> Badge:
    return _ACCOUNT_BADGES[account.status]


def event_tone(event: str) -> str:
    return _EVENT_TONES.get(event, "")


def why_in_line(post: PostView) -> str | None:
    return waits.IN_LINE.get(post.waiting_for) if post.state == "pending" else None


def open_part(post: PostView) -> int:
    """The index of the part that a person would resolve."""
    return next((at for at, part in enumerate(post.parts) if not part.threads_id), 0)


def has_step(post: PostView, step: FixStep) -> bool:
    return post.advice is not None and step in post.advice.steps


def is_selectable(post: PostView) -> bool:
    """Select all must not send a post that a restore found may be live."""
    return "retry" in post.actions and (post.status != "held" or has_step(post, "release"))


def outlived_dead_token(post: PostView) -> bool:
    """It failed on a dead token, and its account has been connected again."""
    by_token = post.failure is not None and post.failure.reason == "dead_token"
    return by_token and first_step(post) == "retry"


def broken_item(post: PostView | None) -> str | None:
    """The address of the carousel item that Threads could not use."""
    return post.failure.child.url if post and post.failure and post.failure.child else None


def can_move(post: PostView) -> bool:
    return post.state in ("draft", "pending") and "edit" in post.actions


def first_step(post: PostView) -> FixStep | None:
    return post.advice.steps[0] if post.advice and post.advice.steps else None


def fix(post: PostView) -> str | None:
    step = first_step(post)
    if step == "check_stack":
        return "Ask whoever deployed duepost to check what holds the stack up."
    return _FIXES.get(step) if step and post.status == "failed" else None


def other_options(content: Mapping[str, Any]) -> list[str]:
    """The options that the preview doesn't draw, in words."""

    def described(label: str, value: Any) -> str:
        words = value if isinstance(value, str | bool) else ", ".join(map(str, value))
        return label if isinstance(words, bool) else f"{label}: {words.replace('_', ' ')}"

    return [
        described(option.label, content[name])
        for name, option in OPTIONS.items()
        if content.get(name) and name not in _DRAWN
    ]


def headline(post: PostView, length: int = 140) -> str:
    words = " ".join(post.text.split()) or post.link_attachment or post.kind.title()
    return words if len(words) <= length else f"{words[: length - 1].rstrip()}…"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def hue(username: str) -> int:
    return zlib.crc32(username.encode()) % _HUES


def web_link(url: str | None) -> str | None:
    """Only a web address may become a link: another scheme could run script."""
    return url if url and not url_problem(url) else None


def media_source(url: str) -> str | None:
    if url.startswith(UPLOAD_SCHEME):
        return signed_urls.fetchable(url) if url != UPLOAD_SCHEME else None
    return web_link(url) if url.startswith("https://") else None


def stretches(text: str, spans: Sequence[Mapping[str, Any]]) -> Iterator[tuple[str, Sequence[str]]]:
    """Cuts a text at its spans, giving each piece with its styles."""
    end = 0
    for span in sorted(spans, key=lambda span: span["offset"]):
        start, stop = max(end, span["offset"]), max(end, span["offset"] + span["length"])
        yield text[end:start], ()
        yield text[start:stop], span.get("styles", ("spoiler",))
        end = stop
    yield text[end:], ()


def problem_title(status: int) -> str:
    """In place of HTTP's own phrase, such as "Unprocessable Entity"."""
    titles = {403: "Not allowed", 404: "Not found"}
    return titles.get(status, "That can't be done" if status < 500 else "Something went wrong")
