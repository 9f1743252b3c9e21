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


# Files of one spelling, each with the part of its path that has it.
_Alike = list[tuple[str, Chosen]]


class ChosenFiles:
    """A `named_files.Source`."""

    def __init__(self, chosen: Sequence[Chosen]) -> None:
        self._chosen = chosen
        self._problems: dict[str, str] = {}
        self.by_name: dict[str, Chosen] = {}
        # The names for which nothing was chosen, of the files that the import needs.
        self.missing: dict[str, None] = {}

    def find(self, names: Collection[str]) -> Mapping[str, Found]:
        spellings = set(map(file_names.spelling, names))
        last_steps = Counter(map(_last_step, spellings))
        # The chosen folder may be the spreadsheet's, or one that the names begin with.
        whole = _by_spelling(self._chosen, 0)
        unnamed = [it for it in self._chosen if file_names.spelling(it.path) not in spellings]
        within = _by_spelling(unnamed, 1)
        found = {}
        for name in names:
            spelling = file_names.spelling(name)
            places = [within[spelling], whole[spelling]]
            # A file that is chosen by itself comes without its folder.
            if last_steps[_last_step(spelling)] == 1:
                places.append(whole[_last_step(spelling)])
            try:
                if file := _one_of(places, name):
                    self.by_name[name] = file
                    declared = limits.check_declared(name, file.size, file.type)
                    found[name] = Found(file.fingerprint, declared.ending, declared.type)
                    if file.problem:
                        self._problems[name] = file.problem
            except Invalid as invalid:
                self._problems[name] = invalid.problems[0].text
        return found

    def problems(self, names: Collection[str]) -> Mapping[str, str]:
        missing = [it for it in names if it not in self.by_name and it not in self._problems]
        self.missing |= dict.fromkeys(missing)
        return self._problems | {name: f"{name} is not among the chosen files." for name in missing}


def _by_spelling(files: Sequence[Chosen], folders_left_out: int) -> dict[str, _Alike]:
    index: dict[str, _Alike] = defaultdict(list)
    for file in files:
        path = "/".join(file_names.steps(file.path)[folders_left_out:])
        index[file_names.spelling(path)].append((path, file))
    return index


def _one_of(places: Sequence[_Alike], name: str) -> Chosen | None:
    """A file that was chosen in place of a refused one comes before that."""
    usable = [[it for it in alike if not it[1].problem] for alike in places]
    alike = next(filter(None, [*usable, *places]), [])
    paths = file_names.closest(name, (path for path, _ in alike))
    files = [file for path, file in alike if path in paths]
    if len({file.fingerprint for file in files}) > 1:
        raise Invalid.at("file", file_names.unclear(name, (file.path for file in files)))
    return files[0] if files else None


def _last_step(spelling: str) -> str:
    return spelling.rpartition("/")[2]
