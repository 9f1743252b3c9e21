"""What a post remembers of the series that made it."""

from duepost.model.record import Stored


class SeriesMark(Stored, frozen=True, kw_only=True):
    id: str
