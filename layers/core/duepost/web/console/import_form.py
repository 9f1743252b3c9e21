"""The import's form. It carries the file from step to step, so nothing is kept until confirmed."""

from base64 import b64encode
from collections import Counter
from typing import Annotated, Any

import msgspec
from flask import request
from msgspec import Meta, Struct
from msgspec.structs import replace

from duepost.decoding import decode
from duepost.errors import Invalid
from duepost.scheduling.chosen_files import Chosen
from duepost.schemas.imports import ImportId
from duepost.sheets.dates import DateOrder
from duepost.sheets.layouts import UNUSED
from duepost.sheets.reading import Reading
from duepost.sheets.reports import Choice, Choices
from duepost.web.console.site import link

Count = Annotated[int, Meta(ge=0)]

ROLES = {
    "text": "Text",
    "date": "Date and time",
    "time": "Time of day",
    "timezone": "Time zone",
    "media": "Media URLs or files",
    "images": "Image URLs or files",
    "videos": "Video URLs or files",
    "alt_texts": "Alt texts",
    "replies": "Replies",
    "link": "Link",
    "labels": "Labels",
    "topic_tag": "Topic",
    "draft": "Draft (TRUE or FALSE)",
    "state": "Status",
    UNUSED: "Not used",
}
ENCODINGS = {
    "cp1252": "Western European (Windows)",
    "mac-roman": "Western European (Mac)",
    "cp1250": "Central European",
    "cp1251": "Cyrillic",
    "cp1253": "Greek",
    "cp1254": "Turkish",
    "cp1255": "Hebrew",
    "cp1256": "Arabic",
    "cp1257": "Baltic",
    "cp1258": "Vietnamese",
    "cp874": "Thai",
    "cp932": "Japanese (Shift JIS)",
    "euc_jp": "Japanese (EUC)",
    "cp949": "Korean",
    "cp950": "Chinese, traditional (Big5)",
    "gb18030": "Chinese, simplified (GB)",
    "utf-8": "UTF-8",
}


class ImportForm(Struct, frozen=True):
    account: str = ""
    # As typed. A blank follows the account, whichever is chosen.
    timezone: str | None = None
    date_order: DateOrder | None = None
    encoding: str | None = None
    name: str = ""
    data: bytes = b""
    # The files that were chosen beside it, as JSON, and the references of those that have arrived.
    chosen: str = ""
    uploaded: str = ""
    import_id: ImportId | None = None
    # The receipt of the preview that was shown.
    shown: str = ""
    on_match: Choice = "skip"
    # How far the preview, or the storing, has come.
    start: Count = 0
    # Each of these is sent as fields such as `column.2`.
    column: dict[int, str] = {}
    choice: dict[int, Choice] = {}
    total: dict[str, Count] = {}

    def reading(self, default_zone: str) -> Reading:
        columns = tuple((str(number), role) for number, role in sorted(self.column.items()))
        return Reading(self.timezone or default_zone, self.date_order, self.encoding, columns)

    @property
    def files(self) -> tuple[Chosen, ...]:
        try:
            return msgspec.json.decode(self.chosen or "[]", type=tuple[Chosen, ...])
        except (msgspec.DecodeError, RecursionError):
            raise Invalid.at("chosen", "The list of files is damaged. Choose them again.") from None

    @property
    def choices(self) -> Choices:
        return Choices(self.on_match, self.choice)

    @property
    def back(self) -> str:
        """Where to start again, such as after signing in. A file is too large to be kept."""
        typed = {"timezone": self.timezone, "date_order": self.date_order}
        return link("/import", account=self.account, **typed)

    def adding(self, counts: Counter[Any]) -> "ImportForm":
        return replace(self, total=dict(Counter(self.total) + counts))

    def fields(self, *names: str) -> dict[str, Any]:
        """For hidden inputs. Without names, all of them."""
        fields: dict[str, Any] = {"back": self.back}
        for name in names or self.__struct_fields__:
            if isinstance(value := getattr(self, name), dict):
                fields |= {f"{name}.{key}": each for key, each in value.items()}
            else:
                fields[name] = b64encode(value).decode() if isinstance(value, bytes) else value
        return fields


def sent() -> ImportForm:
    given: dict[str, Any] = {}
    groups: dict[str, dict[str, str]] = {}
    for name, value in (request.form or request.args).items():
        group, _, key = name.partition(".")
        if value and key:
            groups.setdefault(group, {})[key] = value
        elif value:
            given[name] = value.strip()
    form = decode(given | groups, ImportForm, strict=False)
    if file := request.files.get("file"):
        # What was said of another file's letters and columns doesn't hold for this one.
        return replace(form, name=file.filename or "", data=file.read(), encoding=None, column={})
    return form
