"""What people do to a series. Each gives the next series, or raises `Conflict`. Pure."""

from datetime import date, datetime, time, timedelta
from itertools import takewhile

from msgspec.structs import replace

from duepost import wallclock
from duepost.errors import Conflict
from duepost.model.actor import Actor
from duepost.model.series import Series, SeriesState
from duepost.scheduling.series import date_posts, planning
from duepost.scheduling.series.planning import Posts
from duepost.scheduling.series.recurrence import SECOND, Recurrence
from duepost.schemas.series import SeriesAction

ALLOWED_IN: dict[SeriesAction, tuple[SeriesState, ...]] = {
    "edit": ("draft", "active", "paused"),
    "approve": ("draft",),
    "pause": ("active",),
    "resume": ("paused",),
    "end": ("draft", "active", "paused"),
    "change_date": ("active",),
}
_REFUSALS: dict[SeriesState, str] = {
    "draft": "This series is a draft, which has to be approved first.",
    "active": "This series is active, not a draft.",
    "paused": "This series is paused. Resume it first.",
    "ended": "This series has ended. Start a new one.",
}


def require(series: Series, action: SeriesAction) -> None:
    if series.state not in ALLOWED_IN[action]:
        raise Conflict(_REFUSALS[series.state], "wrong-state")


def approve(series: Series, now: datetime, by: Actor) -> Series:
    require(series, "approve")
    if not next(Recurrence.of(series).after(now), None):
        raise Conflict("Every date of this series has passed. Edit it first.", "time-passed")
    return replace(_beginning_after(series, now), state="active").noting(now, "approved", by)


def pause(series: Series, now: datetime, by: Actor) -> Series:
    if series.state == "paused":
        return series
    require(series, "pause")
    return replace(series, state="paused", trouble=None, finished_at=None).noting(now, "paused", by)


def resume(series: Series, now: datetime, by: Actor, max_lateness: timedelta) -> Series:
    """Of the dates that the pause held back, only the latest goes out, and only if not too late."""
    if series.state == "active":
        return series
    require(series, "resume")
    dates = Recurrence.of(series)
    recent = dates.after(max(series.begins_after, now - max_lateness))
    latest = max(takewhile(lambda at: at <= now, recent), default=None)
    begin = latest - SECOND if latest else now
    series = planning.skipping(series, dates, now, but=bool(latest), why="It was paused.")
    return replace(_beginning_after(series, begin), state="active").noting(now, "resumed", by)


def edit(old: Series, new: Series, posts: Posts, now: datetime, by: Actor) -> Series:
    """`new` is `old` with the fields that the edit gives it."""
    require(old, "edit")
    changes = []
    if (new.rotation, new.on_break, new.labels) != (old.rotation, old.on_break, old.labels):
        changes.append("content")
    if (new.start, new.timezone, new.rule) != (old.start, old.timezone, old.rule):
        changes.append("time")
        if old.state != "draft":
            passed = planning.skipping(old, Recurrence.of(old), now, why="It was edited.")
            new = replace(new, history=passed.history, revision=passed.revision, turn=passed.turn)
        new = _beginning_after(_carried_over(old, new, posts), now)
    if len(new.rotation) != len(old.rotation):
        new = _renumbered(new, len(old.rotation), now)
    if planning.capacity(new) < planning.capacity(old):
        _require_room(new, posts, now)
    return new.noting(now, "edited", by, f"New {' and '.join(changes)}.") if changes else old


def _require_room(series: Series, posts: Posts, now: datetime) -> None:
    ahead = len(planning.posts_ahead(series, Recurrence.of(series), posts, now))
    if ahead > (most := planning.capacity(series)):
        raise Conflict(
            f"This series has {ahead} posts ahead, and can have {most} with content this large. "
            "Use less content, wait for some of them to go, or start a new series."
        )


def _renumbered(series: Series, old_length: int, now: datetime) -> Series:
    """The next date keeps its place in the rotation when contents are added or removed."""
    coming = (date.turn for date in series.made if now < date.at <= series.made_until)
    rounds = min(coming, default=series.turn) // old_length * old_length
    made = tuple(replace(date, turn=date.turn - rounds) for date in series.made)
    return replace(series, made=made, turn=series.turn - rounds)


def _beginning_after(series: Series, moment: datetime) -> Series:
    """The later dates are gone through again, and the rotation goes on from the first of them."""
    again = (date for date in series.made if moment < date.at <= series.made_until)
    first = min(again, key=lambda date: date.at, default=None)
    turn = first.turn if first else series.turn
    return replace(series, begins_after=moment, made_until=moment, turn=turn)


def _carried_over(old: Series, new: Series, posts: Posts) -> Series:
    """A date that went out, or that a person changed, stands for the new time on its day.

    So moving a series from 09:00 to 10:00 neither repeats today's post nor undoes a skip.
    """
    before, after = Recurrence.of(old), Recurrence.of(new)
    settled = [it for it in old.made if date_posts.is_settled(posts[old.post_id(it.made_for)])]
    taken, moved = {date.at for date in settled}, {}
    for made in settled:
        if after.has(made.made_for):
            moved[made] = made.made_for
        elif not after.has(made.at) and after.rule.frequency not in ("SECONDLY", "MINUTELY"):
            same_day = _dates_on(made.at.astimezone(before.zone).date(), after)
            free = [at for at in same_day if at not in taken and not before.has(at)]
            if free:
                moved[made] = min((abs(at - made.at), at) for at in free)[1]
                taken.add(moved[made])
    # A withdrawn post must not come back for a date that another now stands for.
    kept = (it for it in old.made if it in settled or it.at not in moved.values())
    return replace(new, made=tuple(replace(it, at=moved.get(it, it.at)) for it in kept))


def _dates_on(day: date, dates: Recurrence) -> list[datetime]:
    midnight = wallclock.to_utc(datetime.combine(day, time()), dates.zone).utc
    later = dates.after(midnight - SECOND)
    return list(takewhile(lambda at: at.astimezone(dates.zone).date() == day, later))
