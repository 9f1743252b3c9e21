"""The files chosen in a browser for an import. They stay there until it is confirmed."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import Annotated

from msgspec import Meta, Struct

from duepost.errors import Invalid
from duepost.media import limits
from duepost.schemas.uploads import Fingerprint
from duepost.sheets import file_names
from duepost.sheets.named_files import Found


class Chosen(Struct, frozen=True):
    # The file's name. If a folder was chosen, it starts with that folder's.
    path: Annotated[str, Meta(pattern=r"[^./\\\s]")]
    size: int
    type: str
    fingerprint: Fingerprint
    # Why its upload failed.
    problem: str | None = None


class ChosenFiles:
    """A `named_files.Source`."""

    def __init__(self, chosen: Sequence[Chosen]) -> None:
        self._chosen = chosen
        self._problems: dict[str, str] = {}
        self.by_name: dict[str, Chosen] = {}
        # The names for which nothing was chosen, of the files that the import needs.
        self.missing: dict[str, None] = {}

    def find(self, names: Collection[str]) -> Mapping[str, Found]:
        # The chosen folder may be the spreadsheet's, or one in it.
        within, whole = self._by_spelling(1), self._by_spelling(0)
        last_steps = Counter(map(_last_step, set(map(file_names.spelling, names))))
        found = {}
        for name in names:
            spelling = file_names.spelling(name)
            alike = within.get(spelling) or whole.get(spelling)
            # A file that is chosen by itself comes without its folder.
            if not alike and last_steps[_last_step(spelling)] == 1:
                alike = whole.get(_last_step(spelling))
            if not alike:
                continue
            if len(paths := file_names.closest(name, alike)) > 1:
                self._problems[name] = file_names.unclear(name, paths)
                continue
            self.by_name[name] = file = alike[paths[0]]
            try:
                declared = limits.check_declared(name, file.size, file.type)
                found[name] = Found(file.fingerprint, declared.ending, declared.type)
            except Invalid as invalid:
                self._problems[name] = invalid.problems[0].text
            if file.problem:
                self._problems[name] = file.problem
        return found

    def problems(self, names: Collection[str]) -> Mapping[str, str]:
        missing = [it for it in names if it not in self.by_name and it not in self._problems]
        self.missing |= dict.fromkeys(missing)
        return self._problems | {name: f"{name} is not among the chosen files." for name in missing}

    def _by_spelling(self, folders_left_out: int) -> dict[str, dict[str, Chosen]]:
        index: dict[str, dict[str, Chosen]] = defaultdict(dict)
        for file in self._chosen:
            path = "/".join(file_names.steps(file.path)[folders_left_out:])
            index[file_names.spelling(path)][path] = file
        return index


def _last_step(spelling: str) -> str:
    return spelling.rpartition("/")[2]
