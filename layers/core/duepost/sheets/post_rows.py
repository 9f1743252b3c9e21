"""What one row says, whatever the layout of its file."""

import re
from collections.abc import Iterator
from typing import Any

import msgspec

from duepost.model.requests import MAX_LABEL_LENGTH, MAX_LABELS
from duepost.sheets import cells, dates, escaping
from duepost.sheets.layouts import MEDIA_ROLES, SETTINGS, Column, Layout
from duepost.sheets.rows import Row, RowError, Setting
from duepost.timetext.absolute import ParsedTime
from duepost.timetext.errors import BadTime
from duepost.timetext.time_of_day import parse_zone

_FINISHED_STATES = ("published", "posted", "sent", "cancelled", "canceled", "rejected")
_READY_STATES = ("pending", "scheduled", "approved", "ready")
_DRAFT_STATES = ("draft", "needs approval", "in review")
_POST_ROLES = ("text", "date", "time", "link", "link_attachment", "replies", *MEDIA_ROLES)
# Threads never sees these, so nothing in them holds a post back.
_NEVER_BAD = ("labels", "revision")
_TYPE_BY_ROLE = {"images": "image", "videos": "video"}
_DATED_CELL = r"\d{1,4}[-/.]\d\d?[-/.]\d{2,4}[ T,;\t]\d\d?:\d\d[^,;\t\n]{0,12}"
# Two stray quotes on different rows are valid CSV: one cell with the rows between them inside.
_ROW_INSIDE_CELL = re.compile(rf"[,;\t]{_DATED_CELL}[,;\t\n]|\n{_DATED_CELL}[,;\t]")
_REVISION = re.compile(r"[0-9]{1,9}")
_HAS_EXTENSION = re.compile(r"[^?#]*\.[A-Za-z]\w{1,3}(?:[?#]|$)")


class PostRow:
    """A row's filled cells by role. Whatever can't be read is added to `errors`."""

    def __init__(self, row: Row, layout: Layout) -> None:
        self.number = row.number
        self.errors: list[RowError] = []
        self._joined_urls = False
        self._filled: dict[str, list[tuple[Column, str]]] = {}
        for column in layout.columns:
            found = self._filled.setdefault(column.role, [])
            cell = row.cells[column.index] if column.index < len(row.cells) else ""
            if escaping.SPREADSHEET_ERROR.fullmatch(cell):
                if column.role not in _NEVER_BAD:
                    self.add_error(f"{column.header}: The cell's formula has no result ({cell}).")
            elif cell:
                found.append((column, escaping.unescape(cell) if layout.may_be_export else cell))
        self._cells = {
            role: found[0][1] for role, found in self._filled.items() if found and found[0][1]
        }
        self._labels = self._all_labels()
        self.account = self["account"].lstrip("@").lower()
        self.is_untimed = self["date"].lower() == cells.ON_APPROVAL
        self.when = None if self.is_untimed else self._when(layout.zone_hint)

    def __getitem__(self, role: str) -> str:
        return self._cells.get(role, "")

    def add_error(self, message: str, setting: Setting | None = None) -> None:
        self.errors.append(RowError(self.number, message, setting))

    def reason_to_skip(self) -> str | None:
        # A template's spare rows have their flags filled in, and nothing else.
        if not self.errors and not any(self[role] for role in _POST_ROLES):
            return "It holds no post."
        if not self._is_for_threads():
            return "It is meant for another network."
        if self["state"].lower() in _FINISHED_STATES:
            return f"It is marked as {self['state'].lower()}."
        return None

    def warnings(self) -> Iterator[str]:
        if _ROW_INSIDE_CELL.search(self["text"]):
            yield "The text seems to hold other rows of the file. Is a quote left open?"
        if self["state"].lower() not in ("", *_READY_STATES, *_DRAFT_STATES):
            yield f'The status {self["state"][:40]!r} does not hold the post back; "draft" would.'
        if self._joined_urls:
            yield "A media URL seems to run on into a file's name. If so, put a space between them."
        if lost := len(self._labels) - len(self.labels):
            yield (
                f"{lost} of its labels are left out. A post has up to {MAX_LABELS}, "
                f"of up to {MAX_LABEL_LENGTH} characters."
            )

    @property
    def labels(self) -> list[str]:
        return [label for label in self._labels if len(label) <= MAX_LABEL_LENGTH][:MAX_LABELS]

    @property
    def exported_revision(self) -> int | None:
        is_export = self["id"] and "labels" in self._filled
        return (
            int(self["revision"]) if is_export and _REVISION.fullmatch(self["revision"]) else None
        )

    def fields(self) -> dict[str, Any]:
        """The request, without its account and its time."""
        fields = {name: self._read(name, self[name]) for name in SETTINGS if name in self._cells}
        fields["text"] = self["text"]
        fields["labels"] = self.labels
        fields["media"] = self._media()
        fields["replies"] = [
            reply
            for _, cell in self._filled.get("replies", ())
            for reply in self._read("replies", cell) or ()
        ]
        if self.is_untimed or self["state"].lower() in _DRAFT_STATES:
            fields["draft"] = True
        self._add_links(fields)
        return {name: value for name, value in fields.items() if value}

    def _all_labels(self) -> list[str]:
        labels: list[str] = []
        for _, cell in self._filled.get("labels", ()):
            try:
                labels += msgspec.convert(cells.read("labels", cell), list[str])
            except ValueError:
                labels.append(cell)
        return list(dict.fromkeys(filter(None, labels)))

    def _is_for_threads(self) -> bool:
        if self["networks"] and not re.search(r"\b(threads|all)\b", self["networks"], re.I):
            return False
        try:
            return "threads" not in self._filled or cells.flag(self["threads"])
        except ValueError as error:
            self.add_error(f"Threads: {error}")
            return True

    def _read(self, field: str, cell: str) -> Any:
        try:
            return cells.read(field, cell)
        except ValueError as error:
            self.add_error(f"{field}: {error}")
            return None

    def _when(self, zone_hint: str) -> ParsedTime | None:
        if not (self["date"] or self["time"]):
            return None
        try:
            when = dates.parse(self["date"], self["time"])
            if when.zone is None and (zone := self["timezone"] or zone_hint):
                return when._replace(zone=parse_zone(zone))
        except BadTime as error:
            self.add_error(str(error))
            return None
        return when

    def _media(self) -> list[Any]:
        filled = [found for role in MEDIA_ROLES for found in self._filled.get(role, ())]
        media: list[Any] = []
        numbered: dict[int, Any] = {}
        for column, cell in sorted(filled, key=lambda found: (found[0].number, found[0].index)):
            for item in self._read("media", cell) or ():
                # The header tells the type of a link with no extension, such as a stock photo's.
                untyped = not cells.is_json(cell) and not _HAS_EXTENSION.match(item["url"])
                if untyped and column.role in _TYPE_BY_ROLE:
                    item["type"] = _TYPE_BY_ROLE[column.role]
                self._joined_urls |= not cells.is_json(cell) and cells.may_hold_name(item["url"])
                media.append(item)
                numbered.setdefault(column.number or len(media), item)
        for column, cell in self._filled.get("alt_texts", ()):
            alt_texts = (
                {column.number: cell} if column.number else dict(enumerate(cells.items(cell), 1))
            )
            for number, alt_text in alt_texts.items():
                if not alt_text:
                    continue
                if isinstance(item := numbered.get(number), dict):
                    item["alt_text"] = alt_text
                else:
                    self.add_error(f"Alt text {number} has no media to describe.")
        return media

    def _add_links(self, fields: dict[str, Any]) -> None:
        """The first link becomes the card where Threads allows one; others join the text."""
        for link in cells.urls(self["link"]):
            if not re.match(r"https?://|[\w-]+(\.[\w-]+)+(/|$)", link, re.I) or " " in link:
                self.add_error(f"link: {link[:60]!r} is not a URL.")
                continue
            url = link if "://" in link else f"https://{link}"
            if not any(map(fields.get, ("media", "link_attachment", "poll", "ghost"))):
                fields["link_attachment"] = url
            elif url not in fields["text"].split() and url != fields.get("link_attachment"):
                fields["text"] = f"{fields['text']}\n\n{url}".lstrip()
