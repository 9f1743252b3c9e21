"""Makes entries of posts, from Threads' list and from duepost's own records. Pure."""

from datetime import UTC, datetime
from itertools import dropwhile

from msgspec.structs import replace

from duepost.model.figures import Delivery, Entry, Kind, LaterPart, excerpt
from duepost.model.history import History
from duepost.model.post import Post
from duepost.threads.client import Listed

_KINDS: dict[str | None, Kind] = {
    "TEXT_POST": "text",
    "TEXT": "text",
    "IMAGE": "image",
    "VIDEO": "video",
    "CAROUSEL_ALBUM": "carousel",
    "CAROUSEL": "carousel",
}
_SETBACKS = {"retrying", "rescued", "in doubt", "card dropped", "outage"}
# One of these after a setback shows that a person helped.
_HELP = {"retried", "edited", "resolved"}


def of_listed(listed: Listed) -> Entry | None:
    """A repost has no figures of its own."""
    if listed.media_type == "REPOST_FACADE" or not listed.timestamp:
        return None
    return Entry(
        threads_id=str(listed.id),
        published_at=listed.timestamp.replace(tzinfo=listed.timestamp.tzinfo or UTC),
        kind=_KINDS.get(listed.media_type, "other"),
        excerpt=excerpt(listed.text),
        permalink=listed.permalink,
    )


def of_post(post: Post) -> Entry | None:
    """For the post's present copy, once its first part is live with a known id."""
    first = post.parts[0]
    if not first.threads_id or not first.live_at:
        return None
    events = _of_present_copy(post.history)
    published_at = min(first.live_at, _doubted_at(events) or first.live_at)
    return Entry(
        threads_id=first.threads_id,
        published_at=published_at,
        kind=_KINDS[first.content.kind],
        excerpt=excerpt(first.content.text),
        permalink=first.permalink,
        post_id=post.id,
        delivery=_delivery(post, events, published_at) if post.state == "published" else None,
        labels=post.labels,
        later_parts=tuple(
            LaterPart(number=number, threads_id=part.threads_id)
            for number, part in enumerate(post.parts[1:], 2)
            if part.threads_id and not part.deleted_at
        ),
        deleted=first.deleted_at is not None,
    )


def merged(old: Entry | None, new: Entry) -> Entry:
    """Readings stay. What duepost knows of its own post counts for more than Threads' list."""
    if not old:
        return new
    if not new.post_id:
        return replace(old, permalink=new.permalink or old.permalink)
    read = {part.threads_id: part for part in old.later_parts}
    return replace(
        new,
        permalink=new.permalink or old.permalink,
        later_parts=tuple(read.get(part.threads_id, part) for part in new.later_parts),
        readings=old.readings,
        failures=old.failures,
        failed_at=old.failed_at,
        unknown_fields=old.unknown_fields,
    )


def _of_present_copy(history: History) -> History:
    ends = [index for index, each in enumerate(history) if each.event == "published"]
    start = ends[-2] + 1 if len(ends) > 1 else 0
    return history[start : ends[-1] if ends else None]


def _doubted_at(events: History) -> datetime | None:
    """A publish in doubt that needed no further attempt was live by then, before its verdict."""
    last = next((it for it in reversed(events) if it.event in ("attempt", "in doubt")), None)
    return last.at if last and last.event == "in doubt" else None


def _delivery(post: Post, events: History, published_at: datetime) -> Delivery:
    # A manual retry starts lateness afresh for the publisher, but not for the readers.
    asked_for = [each.at for each in events if each.event in ("approved", "republished")]
    due = max([post.scheduled_at, *asked_for])
    names = [each.event for each in events]
    since_setback = set(dropwhile(lambda name: name not in _SETBACKS, names))
    return Delivery(
        late_seconds=max(0, int((published_at - due).total_seconds())),
        rescued=bool(since_setback) and since_setback.isdisjoint(_HELP) and "failed" not in names,
    )
