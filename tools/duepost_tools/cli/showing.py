"""Posts, for people to read."""

from collections.abc import Iterable, Sequence
from datetime import datetime

import click
import msgspec

from duepost.model.account_view import AccountView, OutageView
from duepost.model.advice import Advice
from duepost.model.content import OPTIONS, Media
from duepost.model.post_view import ContentView, PostView
from duepost.model.review_view import DifferenceView, ReviewView
from duepost.model.waits import IN_LINE
from duepost.notices import commands
from duepost.schemas.health import OutageSummary
from duepost.schemas.posts import RetriedPost
from duepost_tools.cli import times
from duepost_tools.cli.output import print_fields, print_json, print_table, say, warn

# By `blocked_by`. `{}` is the account's username.
_BLOCKS = {
    "pause": "@{0} is paused, so nothing goes out until you run: duepost account resume {0}",
    "stack_pause": "The whole stack is paused, so nothing goes out until it is resumed.",
    "trouble": "Nothing goes out for @{0} until it is connected again: duepost account show {0}",
}


def status(shown: PostView | AccountView) -> str:
    """The status of a post or an account. A scheduled post is `pending`, as `--state` has it."""
    if isinstance(shown, PostView) and shown.status == "waiting" and _is_in_line(shown):
        return f"waiting ({shown.waiting_for})"
    return "pending" if shown.status == "scheduled" else shown.status.replace("_", " ")


def _is_in_line(post: PostView) -> bool:
    return post.state == "pending" and post.waiting_for in IN_LINE


def blocks(posts: Iterable[PostView | RetriedPost]) -> list[str]:
    """What keeps these posts from going out, each cause once."""
    causes = (_BLOCKS.get(post.blocked_by or "", "").format(post.username) for post in posts)
    return list(dict.fromkeys(filter(None, causes)))


def warn_of_blocks(posts: Iterable[PostView | RetriedPost]) -> None:
    for block in blocks(posts):
        warn(block)


def untimed(post: PostView) -> str:
    """When a post goes out that has no time to wait for."""
    return "to go out once it can" if post.blocked_by else "to go out now"


def time_of(post: PostView, at: datetime, zone: str | None, *, seconds: bool = False) -> str:
    """With the account's own time, where its clocks show another."""
    shown, own_zone = times.local(at, zone, seconds=seconds), post.account_timezone
    if not own_zone or times.same_clocks(at, zone, own_zone):
        return shown
    return f"{shown} ({times.local(at, own_zone)} for @{post.username}, in {own_zone})"


def outage(found: OutageView | OutageSummary) -> str:
    return (
        f"Threads has been down since {times.local(found.since)}. "
        "Posts go out by themselves once it is back.\n"
        f"Next check: {times.local(found.next_probe_at, seconds=True)}\n"
        f"Last error: {' '.join(found.error.split())}"
    )


def fix(advice: Advice | None, username: str, post_id: str | None = None) -> str | None:
    steps = commands.worded(advice.steps, username, post_id) if advice else ()
    return "\n".join(commands.line(*step) for step in steps)


def summary(post: PostView) -> str:
    notes = [f"{len(post.media)} media"] if post.media else []
    notes += [f"{len(post.parts)} parts"] if post.replies else []
    notes += [f"label {label}" for label in post.labels]
    return (f"[{', '.join(notes)}] " if notes else "") + post.text


def table(posts: Sequence[PostView], zone: str | None) -> None:
    rows = (
        (
            post.id,
            times.local(post.next_due_at or post.scheduled_at, zone),
            f"@{post.username}",
            status(post),
            summary(post),
        )
        for post in posts
    )
    print_table(("ID", "DUE", "ACCOUNT", "STATE", "POST"), rows)
    for wait in dict.fromkeys(it.waiting_for for it in posts if it.waiting_for and _is_in_line(it)):
        click.echo(f"({wait}) {IN_LINE[wait]} DUE is the earliest that it can go.", err=True)


def outcome(
    verb: str, post: PostView, zone: str | None, as_json: bool, *, err: bool = False
) -> None:
    """What a command that changed one post prints."""
    if as_json:
        print_json(post)
        return
    due = time_of(post, post.next_due_at or post.scheduled_at, zone)
    when = f", due {due}" if post.state in ("pending", "draft") else ""
    when += " at the earliest" if _is_in_line(post) else ""
    when += ", but it can't go out yet" if post.blocked_by else ""
    say(f"{verb} {post.id} for @{post.username}: {status(post)}{when}.", err=err)
    if post.state in ("pending", "draft"):
        for warning in filter(None, (post.at_risk, *post.warnings)):
            warn(warning)
    warn_of_blocks([post])


def details(post: PostView, zone: str | None, *, stored: bool = True) -> None:
    def local(at: datetime | None) -> str | None:
        return times.local(at, zone, seconds=True) if at else None

    waiting = post.waiting_for and f" ({post.waiting_for})"
    gate = local(post.next_due_at)
    in_line = _is_in_line(post)
    print_fields(
        {
            "Post": post.id if stored else None,
            "Account": f"@{post.username}",
            "State": status(post) if stored else None,
            "Scheduled": time_of(post, post.scheduled_at, zone, seconds=True)
            if post.timed
            else "when it is approved",
            "Author": post.review.author if post.review else None,
            "Rejected": _rejection(post.review, zone) if post.review else None,
            "Series": post.series,
            "Labels": ", ".join(post.labels),
            "Blocked": "\n".join(blocks([post])),
            "Waits": IN_LINE[post.waiting_for] if in_line and post.waiting_for else None,
            "Expected": f"{gate} at the earliest" if in_line else None,
            "Next try": f"{gate}{waiting or ''}" if gate and not in_line else None,
            "Attempts": f"{post.attempt_count} of {post.max_attempts}" if stored else None,
            "Error": None if post.review else post.error,
            "At risk": post.at_risk,
            "Warnings": "\n".join(post.warnings),
            "Cause": post.advice.cause if post.advice else None,
            "Fix": fix(post.advice, post.username, post.id),
            "Revision": str(post.revision) if stored else None,
        }
    )
    contents = post.contents
    for number, (content, part) in enumerate(zip(contents, post.parts, strict=True), 1):
        click.echo()
        print_fields(
            {
                "Part": f"{number} of {len(contents)}, {part.state}" if post.replies else "",
                **content_fields(content),
                "Live at": part.permalink or part.threads_id,
            }
        )
    if post.review:
        _edits(post.review, zone)
    if post.earlier_copies:
        click.echo()
        print_table(("EARLIER COPY", "PART", "STATE", "PUBLISHED", "LINK"), _copy_rows(post, zone))
    if stored:
        click.echo()
        events = (
            (local(event.at) or "", event.event, event.by, event.detail or "")
            for event in post.history
        )
        print_table(("WHEN", "EVENT", "BY", "DETAIL"), events)


def content_fields(content: ContentView) -> dict[str, str]:
    media = "\n".join(map(_media_line, content.media))
    return {"Text": content.text, "Media": media, "Options": _options(content)}


def _rejection(review: ReviewView, zone: str | None) -> str | None:
    if not (event := review.rejection):
        return None
    return f"{times.local(event.at, zone)}, by {event.by}\n{event.detail}"


def _edits(review: ReviewView, zone: str | None) -> None:
    if review.edits_dropped:
        say(f"\nEarlier edits that are not kept: {review.edits_dropped}")
    for edit in review.edits:
        say(f"\nEdited by {edit.by}, {times.local(edit.at, zone)}")
        print_fields({f"  {each.title}": _was_and_now(each, zone) for each in edit.differences})


def _was_and_now(difference: DifferenceView, zone: str | None) -> str:
    def worded(value: str) -> str:
        if value and difference.field == "scheduled_at":
            return times.local(datetime.fromisoformat(value), zone)
        return value.replace("\n", "\n     ") or "(none)"

    if difference.before is None or difference.after is None:
        return "changed"
    return f"was: {worded(difference.before)}\nnow: {worded(difference.after)}"


def _media_line(item: Media) -> str:
    return f"{item.url}  ({item.alt_text})" if item.alt_text else item.url


def _copy_rows(post: PostView, zone: str | None) -> list[tuple[str, ...]]:
    return [
        (
            str(number),
            str(place),
            part.state,
            times.local(part.published_at, zone) if part.published_at else "unknown",
            part.permalink or part.threads_id or "unknown",
        )
        for number, copy in enumerate(post.earlier_copies, 1)
        for place, part in enumerate(copy.parts, 1)
    ]


def _options(content: ContentView) -> str:
    chosen = msgspec.json.decode(msgspec.json.encode(content.options))
    return "\n".join(f"{OPTIONS[name].label}: {value}" for name, value in chosen.items())
