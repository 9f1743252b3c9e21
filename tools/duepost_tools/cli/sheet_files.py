"""Reads, checks and uploads the files that a spreadsheet names, with progress bars."""

from collections import deque
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from duepost import parallel
from duepost.client import Client, uploading
from duepost.client.folder import Folder
from duepost.errors import Invalid
from duepost.model import fingerprints
from duepost.sheets.named_files import Found

if TYPE_CHECKING:
    from rich.progress import Progress

# A new AWS account runs 10 functions at once, and the publishers may need 7.
AT_ONCE = 2
_NO_FOLDER = (
    "can't be found, since a spreadsheet from standard input or a pipe has no folder. "
    "Give the spreadsheet's path instead."
)


class SheetFiles:
    """A `named_files.Source`. Names of the same content share one check and one upload."""

    def __init__(self, spreadsheet: BinaryIO, bar: "Progress") -> None:
        self._bar = bar
        path = Path(str(getattr(spreadsheet, "name", "")))
        # Standard input that is redirected from a file looks like one in /dev.
        has_folder = path.is_file() and path.parent != Path("/dev")
        self._folder = Folder(path.parent) if has_folder else None
        self._files: dict[str, uploading.File] = {}
        self._problems: dict[str, str] = {}
        self._fit: set[str] = set()

    def find(self, names: Collection[str]) -> Mapping[str, Found]:
        def read(name: str) -> None:
            if not self._folder:
                raise Invalid.at("file", f"{name} {_NO_FOLDER}")
            self._files[name] = uploading.identified(self._folder.locate(name), name)

        self._each("Reading files", read, names)
        return {
            name: Found(file.fingerprint, file.format.ending, file.format.type)
            for name, file in self._files.items()
        }

    def problems(self, names: Collection[str]) -> Mapping[str, str]:
        def check(name: str) -> None:
            if (file := self._files[name]).fingerprint not in self._fit:
                uploading.check(file)
                self._fit.add(file.fingerprint)

        # The largest photo takes several hundred MB to convert, so they go one at a time.
        self._each("Checking files", check, [it for it in names if it not in self._problems])
        return self._problems

    def upload(self, client: Client, names: Collection[str]) -> list[str]:
        """Gives the references. What the stack refuses joins the problems."""
        references: list[str] = []
        one_of_each = {self._files[name].fingerprint: name for name in names}

        def send(name: str) -> None:
            file = self._files[name]
            reference = client.upload(file.path)
            if fingerprints.of_url(reference) != file.fingerprint:
                raise Invalid.at("file", f"{name} changed during the import. Import it again.")
            references.append(reference)

        self._each("Uploading files", send, one_of_each.values(), AT_ONCE)
        for name in names:
            if problem := self._problems.get(one_of_each[self._files[name].fingerprint]):
                self._problems[name] = problem
        return references

    def _each(
        self, label: str, work: Callable[[str], None], names: Collection[str], lanes: int = 1
    ) -> None:
        if not (left := deque(names)):
            return
        task = self._bar.add_task(f"{label} ({len(left):,})", total=len(left))

        def take() -> str | None:
            with suppress(IndexError):
                return left.popleft()
            return None

        def work_off(_lane: int) -> None:
            try:
                for name in iter(take, None):
                    try:
                        work(name)
                    except Invalid as invalid:
                        self._problems[name] = " ".join(it.text for it in invalid.problems)
                    self._bar.advance(task)
            finally:
                left.clear()  # After Ctrl-C or an outage, the other lane stops too.

        parallel.each(work_off, range(lanes))
        self._bar.remove_task(task)
