"""Follows a post to its outcome."""

import time
from collections.abc import Callable
from datetime import timedelta

from duepost import clock
from duepost.client.errors import NoAnswer
from duepost.errors import DuepostError
from duepost.model.post_view import PostView

# Between two reads, in seconds.
_SHORTEST, _LONGEST = 0.25, 30
# A post is live before its link is known, and Threads may never give one.
_LINK_WAIT = timedelta(seconds=10)
# A long wait must outlast a network that drops for a moment.
_MAX_SILENCE = timedelta(minutes=5)


class StillWaiting(DuepostError, TimeoutError):
    """The timeout passed. The post is unchanged, and may yet go out."""

    def __init__(self, post: PostView) -> None:
        super().__init__(f"The post {post.id} is still {post.state}, and may yet go out.")
        self.post = post


def follow(post: PostView, read: Callable[[], PostView], timeout: float | None) -> PostView:
    started = heard_at = clock.now()
    while not is_over(post) or _awaits_link(post):
        pause = _pause(post)
        if timeout is not None:
            if (left := timeout - (clock.now() - started).total_seconds()) <= 0:
                if is_over(post):
                    break
                raise StillWaiting(post)
            pause = min(pause, left)
        time.sleep(pause)
        try:
            post, heard_at = read(), clock.now()
        except NoAnswer:
            if clock.now() - heard_at > _MAX_SILENCE:
                raise
    return post


def is_over(post: PostView) -> bool:
    """Nothing more will happen to it unless someone acts."""
    return post.state in ("published", "failed", "cancelled") or post.status == "rejected"


def _awaits_link(post: PostView) -> bool:
    if post.state != "published" or post.parts[0].permalink or not post.finished_at:
        return False
    return clock.now() - post.finished_at < _LINK_WAIT


def _pause(post: PostView) -> float:
    """The nearer the post is to its time, on either side, the more often it is read."""
    ahead = ((post.next_due_at or post.scheduled_at) - clock.now()).total_seconds()
    return min(max(ahead / 2, -ahead / 10, _SHORTEST), _LONGEST)
