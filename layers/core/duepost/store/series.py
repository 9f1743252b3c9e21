"""Where series are kept, and how they are listed."""

from collections.abc import Collection, Iterator
from functools import partial
from itertools import chain

from duepost import clock
from duepost.errors import NotFound
from duepost.model.record import MAX_PAGE
from duepost.model.series import Series
from duepost.store import due, listing
from duepost.store.listing import Page
from duepost.store.repository import MAX_ID_LENGTH, Attributes, Repository


def _position(series: Series) -> str:
    # Those that are over come last, so that a reader of the others never meets them.
    return f"{int(bool(series.finished_at))}#{clock.stamp(series.created_at)}#{series.id}"


def _attributes(series: Series) -> Attributes:
    attributes: Attributes = {
        "kind": "series",
        "position": _position(series),
        "account_stage": f"{series.account}#series",
        # The stream's filters pass a draft, and an item that becomes at risk.
        "state": "draft" if series.state == "draft" else None,
        "at_risk": "yes" if series.trouble else None,
    }
    if series.top_up_at:
        attributes |= {"due_shard": due.SERIES_SHARD, "due_at": clock.stamp(series.top_up_at)}
    return attributes


repo = Repository("series", Series, _attributes)


def not_found(series_id: str) -> NotFound:
    """What `repo.get` raises for an id that no series has."""
    return NotFound(f"There is no series with the id {series_id[:MAX_ID_LENGTH]}.")


def cursor_after(series: Series) -> str:
    return listing.cursor_at(_position(series))


def page(
    among: Collection[str] | None,
    cursor: str | None = None,
    limit: int = MAX_PAGE,
    *,
    finished_too: bool = True,
) -> Page[Series]:
    """Of the accounts `among`, or of all. The unfinished come first, and then the oldest."""
    read = partial(listing.page, cursor=cursor, limit=limit, end="2" if finished_too else "1")
    if among is None:
        return read(repo, "by_kind", "series")
    return read(repo, "by_account_stage", *(f"{account}#series" for account in among))


def unfinished(among: Collection[str] | None) -> Iterator[Series]:
    return chain.from_iterable(listing.pages(partial(page, among, finished_too=False)))
