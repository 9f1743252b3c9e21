"""Sends files from disk straight to the stack's bucket."""

import os
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO, NamedTuple

import httpx

from duepost.client.connection import Connection, broken_by, path, with_retries
from duepost.client.errors import NoAnswer
from duepost.client.folder import readable
from duepost.errors import DuepostError, Invalid, Problem
from duepost.model import fingerprints
from duepost.schemas.uploads import CheckedUpload, NewUpload, UploadForm

if TYPE_CHECKING:
    from duepost.media.limits import FileFormat

FilePath = str | os.PathLike[str]
# Is given each open file, its name and its size, and gives what to read instead.
Watch = Callable[[BinaryIO, str, int], BinaryIO]


class File(NamedTuple):
    path: Path
    name: str
    size: int
    format: "FileFormat"
    fingerprint: str

    @property
    def stand_in(self) -> str:
        """Stands for the file in a dry run."""
        return fingerprints.STAND_IN + self.format.ending


def with_references(connection: Connection, body: Mapping[str, Any], dry_run: bool) -> Any:
    """The request, with an upload's reference in place of each path."""
    if not (paths := list(dict.fromkeys(_paths_in(body)))):
        return body
    return _replaced(body, dict(zip(paths, upload(connection, paths, dry_run), strict=True)))


def upload(
    connection: Connection, paths: Sequence[FilePath], dry_run: bool, watch: Watch | None = None
) -> list[str]:
    """Gives the references, or raises `Invalid` with every file that is refused."""
    files: list[File] = []
    references: list[str] = []
    problems: list[Problem] = []
    for each in paths:
        try:
            files.append(_inspected(Path(os.path.expanduser(each)), whole=dry_run))
        except Invalid as invalid:
            problems += invalid.problems
    for file in files:
        try:
            if problems and not dry_run:
                check(file)  # Nothing more is sent, but all are reported.
            else:
                references.append(file.stand_in if dry_run else _send(connection, file, watch))
        except Invalid as invalid:
            problems += invalid.problems
    if problems:
        raise Invalid(*problems)
    return references


def identified(where: Path, name: str) -> File:
    """Raises `Invalid` for what the file's size and first bytes show."""
    from duepost.media import limits  # Only a command that has files loads it.

    with _opened(where, name) as file:
        size = os.fstat(file.fileno()).st_size
        found = limits.check_content(name, size, file.read(limits.HEAD_BYTES))
        return File(where, name, size, found, fingerprints.of_file(file, size))


def check(file: File) -> None:
    """Raises `Invalid` if the stack would."""
    from duepost.media import conversion

    with _opened(file.path, file.name) as data:
        conversion.check_file(file.name, file.size, data)


@contextmanager
def _opened(where: Path, name: str) -> Iterator[BinaryIO]:
    try:
        with where.open("rb") as file:
            yield file
    except OSError as error:
        raise Invalid.at("file", f"{name} can't be read: {error.strerror}.") from None


def _inspected(where: Path, *, whole: bool) -> File:
    """A video is always judged here, since that is quick and its upload is not."""
    file = identified(where, readable(where.name))
    if whole or file.format.type == "video":
        check(file)
    return file


def _send(connection: Connection, file: File, watch: Watch | None) -> str:
    about = NewUpload(file.name, file.size, file.format.content_type, file.fingerprint)
    form = connection.call(UploadForm, "POST", path("uploads"), about, repeatable=True)

    def send() -> None:
        with file.path.open("rb") as data:
            _post(connection, form, file.name, watch(data, file.name, file.size) if watch else data)

    with_retries(send, repeatable=True)  # A repeat replaces the file with itself.
    # Each file is converted in a request of its own, so a carousel needn't fit into one.
    where = path("uploads", form.reference, "check")
    return connection.call(CheckedUpload, "POST", where, repeatable=True).reference


def _post(connection: Connection, form: UploadForm, name: str, data: BinaryIO) -> None:
    try:
        reply = connection.post_form(form.url, form.fields, data)
    except httpx.RequestError as error:
        raise NoAnswer(f"The upload of {name} broke off: {broken_by(error)}. Try again.") from None
    if not reply.is_success:
        # The rest of S3's answer can repeat the signed form.
        code = re.search(r"<Code>(\w+)</Code>", reply.text)
        detail = f"S3 refused {name} ({code[1] if code else reply.status_code}). Try again."
        raise NoAnswer(detail, reply.status_code) if reply.is_server_error else DuepostError(detail)


def _paths_in(body: Mapping[str, Any]) -> Iterator[os.PathLike[str]]:
    """In order. What has the wrong shape is left for the stack to refuse."""
    for part in (body, *_listed(body.get("replies"))):
        for item in _listed(part.get("media")) if isinstance(part, Mapping) else ():
            source = item.get("url") if isinstance(item, Mapping) else item
            if isinstance(source, os.PathLike):
                yield source


def _listed(value: object) -> Sequence[object]:
    return value if isinstance(value, list | tuple) else ()


def _replaced(value: Any, references: Mapping[os.PathLike[str], str]) -> Any:
    if isinstance(value, Mapping):
        return {name: _replaced(item, references) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return [_replaced(item, references) for item in value]
    return references.get(value, value) if isinstance(value, os.PathLike) else value
