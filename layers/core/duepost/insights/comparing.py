"""Which of a post's readings may be set beside another's. Pure."""

from collections.abc import Sequence
from statistics import median

from duepost.model.figures import AGES, Entry, Reading
from duepost.schemas.insights import Basis, Typical


def reading(entry: Entry, basis: Basis) -> Reading | None:
    """A post that was found late has no reading at a day. After a week it gains little."""
    found = entry.at_age("day") if basis == "day" else entry.latest
    if not found or found.views is None:
        return None
    return found if basis == "day" or found.at >= entry.published_at + AGES["week"][0] else None


def basis_for(entries: Sequence[Entry]) -> Basis:
    """At one day, unless that leaves out most of what could be compared."""
    at_day = sum(reading(entry, "day") is not None for entry in entries)
    settled = sum(reading(entry, "settled") is not None for entry in entries)
    return "day" if 2 * at_day >= settled else "settled"


def typical(entries: Sequence[Entry], basis: Basis) -> Typical:
    readings = list(filter(None, (reading(entry, basis) for entry in entries)))
    views = [each.views for each in readings if each.views is not None]
    likes = [each.likes for each in readings if each.likes is not None]
    return Typical(
        posts=len(entries),
        compared=len(readings),
        median_views=median(views) if views else None,
        median_likes=median(likes) if likes else None,
    )
