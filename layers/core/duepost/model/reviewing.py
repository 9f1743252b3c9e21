"""A draft's review: whose draft it is, where it stands, and when its time calls for a reminder."""

from datetime import datetime, timedelta
from typing import Any, Literal

from msgspec.structs import replace

from duepost.model import differences
from duepost.model.actor import Actor
from duepost.model.post import Post
from duepost.model.review import Author, Edit, Review

Urgency = Literal["near", "late"]
NEAR = timedelta(days=1)
# A draft is reminded of once before its time: at the first of these that it was in time for.
LEADS = (NEAR, timedelta(hours=1))


def begun(by: Actor, now: datetime) -> Review:
    return Review(author=Author(name=by.name, holder=by.holder), since=now)


def of(post: Post) -> Review:
    """A post without one is its maker's. The history never drops the event that names them."""
    if post.review:
        return post.review
    makers = (Author(name=event.by, holder=event.key_id) for event in post.history)
    review = Review(author=next(makers, Author(name="")))
    # 0.1.0 cancelled the drafts that it rejected.
    decisions = [it for it in post.history if it.event not in ("edited", "labelled")]
    if decisions and decisions[-1].event == "rejected":
        return replace(review, standing="rejected", rejection=decisions[-1])
    return review


def changed(post: Post, **fields: Any) -> Post:
    return replace(post, review=replace(of(post), **fields))


def ended(post: Post) -> Post:
    """Only the author stays, who gets the draft again if the post is taken back."""
    return replace(post, review=post.review and Review(author=post.review.author))


def with_edit(old: Post, new: Post, now: datetime, by: Actor) -> Post:
    """Records what was changed in a draft, for its approver."""
    if old.state != "draft" or not (found := differences.between(old, new)):
        return new
    edit = Edit(at=now, by=by.name, key_id=by.key_id, differences=found)
    review = differences.kept(of(old), edit)
    if new.scheduled_at != old.scheduled_at:
        review = replace(review, since=now)
    if review.standing == "rejected" and new.contents != old.contents:
        review = replace(review, standing="revised")
    return replace(new, review=review)


def urgency(post: Post, now: datetime) -> Urgency | None:
    if post.state != "draft" or post.untimed or post.scheduled_at > now + NEAR:
        return None
    return "near" if post.scheduled_at > now else "late"


def reminders(post: Post, watched_since: datetime) -> dict[datetime, Urgency]:
    """When to remind of a draft. Whoever sent or moved it knew how near its time was then."""
    if post.state != "draft" or post.untimed:
        return {}
    since = of(post).since or watched_since
    ahead = [post.scheduled_at - lead for lead in LEADS if post.scheduled_at - lead > since]
    found: dict[datetime, Urgency] = dict.fromkeys(ahead[:1], "near")
    if post.scheduled_at > since:
        found[post.scheduled_at] = "late"
    return found
