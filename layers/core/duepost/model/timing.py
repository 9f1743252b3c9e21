"""When a post needs a publisher, and how long it may wait."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from duepost.model.post import Post

# A publisher claims a post this early, checks it, and finishes the wait itself.
CLAIM_AHEAD = timedelta(seconds=5)
# Its message comes this early, or up to a second later, which leaves time for a cold start.
WAKE_AHEAD = timedelta(seconds=7)
# This near its time, a post must not wait behind slow work even to be prepared.
URGENT_WITHIN = timedelta(seconds=30)
# Two ticks can be two minutes apart; anything needed sooner than this can't wait for the next.
LOOK_AHEAD = timedelta(seconds=150)
# Threads expires a container after 24 hours.
CONTAINER_LIFE = timedelta(hours=23)
# A video reply that was published sooner after FINISHED has been seen to lose its parent.
VIDEO_REPLY_HOLD = timedelta(seconds=40)
PAST_TOLERANCE = timedelta(minutes=5)
MAX_YEARS_AHEAD = 10
# A pending post this far past its due time suggests that the stack isn't working.
OVERDUE = timedelta(minutes=5)
# With dates seconds apart, a post that is only slow outlasts its "not after" limit. It gets this
# long to be claimed, and this long to go out.
_GRACE_TO_BEGIN, _GRACE_TO_FINISH = timedelta(seconds=10), timedelta(minutes=1)


@dataclass(frozen=True)
class Rules:
    """The stack's parameters that decisions depend on."""

    max_attempts: int
    retry_delay: timedelta
    settle: timedelta
    prepare_ahead: timedelta
    max_lateness: timedelta
    catch_up: timedelta

    @property
    def probe_interval(self) -> timedelta:
        return min(self.retry_delay, timedelta(minutes=1))


def time_problem(moment: datetime, now: datetime) -> str | None:
    if moment - now < -PAST_TOLERANCE:
        return "This time is more than five minutes past. Leave it out to post now."
    if moment - now > timedelta(days=366 * MAX_YEARS_AHEAD):
        return f"This time is more than {MAX_YEARS_AHEAD} years away."
    return None


def claimable_at(post: Post) -> datetime | None:
    """A post can be claimed shortly before its scheduled time, but not before a gate or lease."""
    if post.state == "pending" and not post.next_due_at:
        return post.scheduled_at - CLAIM_AHEAD
    return post.due_at


def wake_at(post: Post, rules: Rules) -> datetime | None:
    """When a publisher next has something to do for this post."""
    earliest = earliest_wake_at(post)
    return earliest and post.due_at and wake_within(earliest, post.due_at, rules)


def earliest_wake_at(post: Post) -> datetime | None:
    """The wake time under the longest preparation. The index holds this, since settings change."""
    claim = claimable_at(post)
    if claim is None or not _needs_preparing(post):
        return claim
    start = post.scheduled_at - CONTAINER_LIFE / 2
    return min(claim, max(start, post.prepare_after or start))


def wake_within(earliest: datetime, due_at: datetime, rules: Rules) -> datetime:
    if earliest == due_at:  # A gate or a lease.
        return due_at
    return min(max(earliest, due_at - rules.prepare_ahead), due_at - WAKE_AHEAD)


def is_urgent(earliest: datetime, due_at: datetime, arrival: datetime) -> bool:
    """Whether a message that arrives then is for a post that is to go out on the second."""
    return earliest != due_at and arrival >= due_at - URGENT_WITHIN


def is_time_to_prepare(post: Post, now: datetime, rules: Rules) -> bool:
    earliest, claim = earliest_wake_at(post), claimable_at(post)
    if not earliest or not claim:
        return False
    return max(earliest, post.scheduled_at - rules.prepare_ahead) <= now < claim


def _needs_preparing(post: Post) -> bool:
    if post.state != "pending" or post.next_due_at or post.doubt:
        return False
    later = post.parts[post.index + 1 :]
    return not (post.part.is_ready and all(part.children_are_ready for part in later))


def publishable_at(post: Post) -> datetime | None:
    """The first moment at which the current part may go out; None while it isn't ready."""
    part = post.part
    if not part.container or not part.container.finished_at:
        return None
    has_video = any(item.type == "video" for item in part.content.media)
    if has_video and post.parent_id(post.index):
        return max(post.scheduled_at, part.container.finished_at + VIDEO_REPLY_HOLD)
    return post.scheduled_at


def meant_at(post: Post) -> datetime:
    """Where lateness is counted from. A manual retry starts it afresh."""
    return max(post.scheduled_at, post.restarted_at or post.scheduled_at)


def lateness_limit(post: Post, rules: Rules) -> datetime:
    return meant_at(post) + rules.max_lateness


def not_after(post: Post) -> datetime | None:
    """The post's own limit, when a later one takes its place. A later time or retry lifts it."""
    limit = post.series.not_after if post.series else None
    if not limit or post.has_live_part or post.doubt:
        return None
    if post.state == "failed":
        return limit
    if meant_at(post) >= limit:
        return None
    if post.backlog or post.failure:
        return limit
    has_begun = post.attempt_count or post.waiting_for
    return max(limit, meant_at(post) + (_GRACE_TO_FINISH if has_begun else _GRACE_TO_BEGIN))


def is_overtaken(post: Post, now: datetime) -> bool:
    limit = not_after(post)
    return limit is not None and now >= limit


def is_missed(post: Post, now: datetime, rules: Rules) -> bool:
    return is_overtaken(post, now) or (not post.has_live_part and now > lateness_limit(post, rules))


def is_overdue(post: Post, now: datetime) -> bool:
    return post.state == "pending" and now > (post.next_due_at or meant_at(post)) + OVERDUE
