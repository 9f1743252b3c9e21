"""The folder of a spreadsheet. That may be someone else's, so no name leads out of the folder."""

import os
from collections import defaultdict
from pathlib import Path

from duepost.errors import Invalid
from duepost.sheets import file_names


def readable(name: str) -> str:
    """A file's name is UTF-8 whatever the locale says, but it need not be valid."""
    return os.fsencode(name).decode(errors="replace")


class Folder:
    def __init__(self, path: Path) -> None:
        self._root = path.resolve()
        self._listings: dict[Path, dict[str, list[str]]] = {}

    def locate(self, name: str) -> Path:
        """Raises `Invalid` unless the name means one ordinary file within the folder."""
        place = self._root
        try:
            for step in file_names.steps(name):
                # Links are followed at each step, so that not even a listing is read outside.
                place = Path(os.path.realpath(place / self._entry(place, step, name)))
                if not place.is_relative_to(self._root):
                    problem = f"{name} leads out of the folder by a link. {file_names.OUTSIDE}"
                    raise Invalid.at("file", problem)
            if not place.is_file():
                raise Invalid.at("file", f"{name} is not a file.")
        except OSError as error:
            raise Invalid.at("file", f"{name} can't be read: {error.strerror}.") from None
        return place

    def _entry(self, folder: Path, step: str, name: str) -> str:
        if folder not in self._listings:
            listing = defaultdict(list)
            for entry in os.listdir(folder):
                listing[file_names.spelling(readable(entry))].append(entry)
            self._listings[folder] = listing
        found = file_names.closest(step, self._listings[folder].get(file_names.spelling(step), ()))
        if not found:
            problem = f"There is no file {name} in the spreadsheet's folder."
            raise Invalid.at("file", f"{problem} A URL starts with https://.")
        if len(found) > 1:
            raise Invalid.at("file", file_names.unclear(name, map(readable, found)))
        return found[0]
