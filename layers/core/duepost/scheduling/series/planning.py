"""Which dates need a post, and which posts must change to agree with their series. Pure.

`topping_up` stores the outcome in one transaction, so a series and its posts never disagree.
"""

from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import islice, takewhile

import msgspec
from msgspec.structs import replace

from duepost.model import reviewing, timing
from duepost.model.actor import Actor
from duepost.model.post import Post
from duepost.model.series import BY_SERIES, MadeDate, Series
from duepost.scheduling.series import date_posts
from duepost.scheduling.series.recurrence import SECOND, Recurrence

Posts = Mapping[str, Post]

# Every date within the horizon has its post, and so have this many beyond it. The horizon outlasts
# two ticks, so those are there even just after a date has gone out.
DATES_AHEAD, HORIZON = 3, timedelta(minutes=5)
# A transaction holds 100 items and 4 MB, and a post grows as it is published.
_MOST_WAITING, _MOST_BYTES = 90, 1_500_000
# Of the dates that passed without a post, the latest few get one, which shows them as missed.
_LATE_POSTS = 20
# Finished dates are remembered for as long as a new time could fall on their day.
_REMEMBERED_FOR, _MOST_REMEMBERED = timedelta(days=2), 24
# Further ahead than this, the calendar only guesses whose turn it is.
_MOST_COUNTED = 5000
_LOOK_AGAIN = timedelta(seconds=10)
_WHY = {"paused": "Its series is paused.", "ended": "Its series has ended."}


def capacity(series: Series) -> int:
    """How many of its posts one transaction can stop."""
    size = max(len(msgspec.json.encode(contents)) for contents in series.rotation)
    return min(_MOST_WAITING, _MOST_BYTES // size)


def room(series: Series, dates: Recurrence, posts: Posts, now: datetime) -> int:
    """How many more it can have. The posts that a resume is bringing back have their place."""
    unfinished = {post.id for post in posts.values() if date_posts.is_unfinished(post)}
    return capacity(series) - len(unfinished | posts_ahead(series, dates, posts, now))


def posts_ahead(series: Series, dates: Recurrence, posts: Posts, now: datetime) -> set[str]:
    """The ids of the posts that are to go out later, if the series is active or once it is."""
    return {
        post.id
        for date, post_id in zip(series.made, series.post_ids, strict=True)
        if (post := posts.get(post_id))
        and post.scheduled_at > now
        and (date_posts.is_waiting(post) or date_posts.is_withdrawn(post))
        and (date_posts.is_changed(post) or dates.has(date.at))
    }


def with_dates_of(series: Series, revived: Iterable[Post]) -> Series:
    """Remembers the posts that a person has revived, so that a pause or the end stops them."""
    for post in revived:
        at = post.series and post.series.at
        if at and series.post_id(at) == post.id and post.id not in series.post_ids:
            # It has no turn of its own, so it must not shift the rotation.
            later = (date.turn for date in series.made if date.at >= at)
            date = MadeDate(made_for=at, at=at, turn=min(later, default=series.turn))
            series = replace(series, made=(*series.made, date))
    return series


def unmade(series: Series, dates: Recurrence, after: datetime) -> Iterator[MadeDate]:
    """The dates after that time that have no post yet."""
    taken = {moment for date in series.made for moment in (date.at, date.made_for)}
    between = takewhile(lambda at: at <= after, dates.after(series.made_until))
    # A draft's rotation begins when it is approved.
    passed = 0 if series.state == "draft" else sum(1 for _ in islice(between, _MOST_COUNTED))
    for turn, at in enumerate(dates.after(max(after, series.made_until)), series.turn + passed):
        if at not in taken:
            yield MadeDate(made_for=at, at=at, turn=turn)


def is_unmade(series: Series, dates: Recurrence, at: datetime) -> bool:
    is_made = any(at in (date.at, date.made_for) for date in series.made)
    return at > series.made_until and not is_made and dates.has(at)


def skipping(
    series: Series, dates: Recurrence, now: datetime, *, but: int = 0, why: str = ""
) -> Series:
    """Leaves behind the dates that have passed without a post, but for the latest few."""
    passed = takewhile(lambda at: at <= now, dates.after(series.made_until))
    latest = deque(enumerate(passed, 1), maxlen=but + 1)
    if len(latest) <= but:
        return series
    count, last = latest[0]
    detail = f"{count:,} up to {last.astimezone(dates.zone):%Y-%m-%d %H:%M:%S}. {why}"
    series = replace(series, made_until=last, turn=series.turn + count)
    return series.noting(now, "skipped", BY_SERIES, detail.strip())


def extended(series: Series, dates: Recurrence, posts: Posts, now: datetime) -> Series:
    """Adds the dates that need a post by now."""
    series = skipping(series, dates, now, but=_LATE_POSTS, why="duepost could not make them.")
    made, left = {date.made_for: date for date in series.made}, room(series, dates, posts, now)
    standing = made | {date.at: date for date in series.made}
    until, turn = series.made_until, series.turn
    going = set(_going(series, posts))
    ahead = sum(now + HORIZON < at <= until for at in going)
    for at in dates.after(until):
        date = standing.get(at)
        if ahead >= DATES_AHEAD or (not date and left <= 0):
            break
        ahead += at > now + HORIZON and (not date or at in going)
        left -= not date
        date = replace(date or MadeDate(made_for=at, at=at), turn=turn)
        made[date.made_for], until, turn = date, at, turn + 1
    return replace(series, made=tuple(made.values()), made_until=until, turn=turn)


def _going(series: Series, posts: Posts) -> list[datetime]:
    """The dates whose posts are to go out at them, in order."""
    return sorted(
        date.at
        for date in series.made
        if (post := posts.get(series.post_id(date.made_for)))
        and (date_posts.is_waiting(post) or date_posts.is_withdrawn(post))
        and (post.scheduled_at == date.at or not date_posts.is_changed(post))
    )


@dataclass(frozen=True)
class Aligning:
    """Makes the posts agree with the series, whatever has happened to either."""

    series: Series
    # None unless the series is active.
    dates: Recurrence | None
    username: str
    max_attempts: int
    now: datetime
    by: Actor

    def outcome(self, posts: Posts) -> tuple[Series, list[Post]]:
        """The series, and the posts to store with it."""
        after, is_unfinished = dict(posts), False
        for date, post_id in zip(self.series.made, self.series.post_ids, strict=True):
            if not (post := posts.get(post_id)):
                after[post_id] = self._fresh(date).noting(self.now, "scheduled", by=self.by)
            elif date_posts.is_waiting(post) and not date_posts.can_stop(post):
                # It is going out. If that fails and it waits again, the next look deals with it.
                if not post.has_live_part and self._is_outdated(post, date):
                    after[post_id], is_unfinished = date_posts.barred(post, self.now), True
            else:
                after[post_id] = self._aligned(post, date)
        series = replace(self.series, made=self._remembered(after))
        look_at = self.now + _LOOK_AGAIN if is_unfinished else self._next_look(series, after)
        if series.state == "active":
            finished_at = None if look_at else series.finished_at or self.now
            series = replace(series, finished_at=finished_at)
        changed = [post for post in after.values() if post != posts.get(post.id)]
        return replace(series, top_up_at=look_at), changed

    def _aligned(self, post: Post, date: MadeDate) -> Post:
        if date_posts.is_withdrawn(post):
            return self._brought_back(post, date)
        if post.state == "failed":
            # The limit keeps a bulk retry from sending it.
            is_open = not timing.is_overtaken(post, self.now) and not post.doubt
            is_barred = is_open and self._is_outdated(post, date)
            return date_posts.limited(post, self.now) if is_barred else post
        if post.state == "draft" and self._was_draft_at_the_end(post):
            return date_posts.withdrawn(post, self.now, self.by, _WHY["ended"])
        if not date_posts.is_waiting(post):
            return post
        if not self._is_outdated(post, date):
            is_claimed = post.state == "running"
            return post if is_claimed else date_posts.limited(post, self._following(date))
        if self._is_date(date):
            return self._rewritten(post, date, "edited", "Its series was edited.")
        why = _WHY.get(self.series.state, "Its series no longer has this date.")
        return date_posts.withdrawn(post, self.now, self.by, why)

    def _was_draft_at_the_end(self, post: Post) -> bool:
        since, ended_at = reviewing.of(post).since, self.series.finished_at
        return bool(self.series.state == "ended" and since and ended_at and since < ended_at)

    def _brought_back(self, post: Post, date: MadeDate) -> Post:
        if not self.dates:
            return post
        if date_posts.is_changed(post):
            if post.scheduled_at > self.series.begins_after:
                return date_posts.brought_back(post, self._following(date), self.now, self.by)
        elif date.at > self.series.begins_after and self._is_date(date):
            return self._rewritten(post, date, "scheduled", "Its series has this date again.")
        return post

    def _is_outdated(self, post: Post, date: MadeDate) -> bool:
        if self.dates and date_posts.is_changed(post):
            return False
        if post.restarted_at and post.restarted_at > (self.series.stopped_at or self.now):
            return False  # A person sent it, though the series had stopped.
        return not (self._is_date(date) and date_posts.is_current(post, self.series, date))

    def _is_date(self, date: MadeDate) -> bool:
        return bool(self.dates and self.dates.has(date.at))

    def _following(self, date: MadeDate) -> datetime | None:
        return next(self.dates.after(date.at), None) if self.dates else None

    def _fresh(self, date: MadeDate) -> Post:
        return date_posts.new(
            self.series,
            date,
            self._following(date),
            username=self.username,
            max_attempts=self.max_attempts,
            now=self.now,
        )

    def _rewritten(self, post: Post, date: MadeDate, event: str, detail: str) -> Post:
        post = date_posts.in_place_of(post, self._fresh(date), self.series)
        return post.noting(self.now, event, detail, self.by)

    def _remembered(self, posts: Posts) -> tuple[MadeDate, ...]:
        kept, finished = [], []
        latest = max((date.at for date in self.series.made if date.at <= self.now), default=None)
        for date in sorted(self.series.made, key=lambda date: date.at):
            post = posts[self.series.post_id(date.made_for)]
            if self.dates and not date_posts.is_waiting(post) and not date_posts.is_settled(post):
                continue  # If the rule has this date again, its id finds the post.
            is_open = post.state == "failed" and not timing.is_overtaken(post, self.now)
            is_ahead = max(date.at, post.scheduled_at) > self.now
            # A resume goes back to the latest date, whose id wouldn't find a post made for another.
            stands_for_latest = date.at == latest != date.made_for
            if date_posts.is_unfinished(post) or is_ahead or (is_open and not post.doubt):
                kept.append(date)
            elif date.at > self.now - _REMEMBERED_FOR or stands_for_latest:
                finished.append(date)
        return (*finished[-_MOST_REMEMBERED:], *kept)

    def _next_look(self, series: Series, posts: Posts) -> datetime | None:
        if not self.dates:
            return None
        if next(self.dates.after(series.made_until), None):
            going = [at for at in _going(series, posts) if at <= series.made_until]
            return going[-DATES_AHEAD] - HORIZON if len(going) >= DATES_AHEAD else self.now
        # It is finished when its last post is.
        waiting = [it.due_at for it in posts.values() if date_posts.is_waiting(it) and it.due_at]
        return max(*waiting, self.now) + SECOND if waiting else None
