"""Turns the composer's form into a request for the services, and a post back into that form."""

import csv
from collections.abc import Sequence
from datetime import datetime
from typing import Any

import msgspec
from flask import g

from duepost import clock
from duepost.errors import Invalid
from duepost.media import uploads
from duepost.model import media_links, text
from duepost.model.content import MAX_URL, Media
from duepost.model.post_view import ContentView, PostView
from duepost.model.requests import MAX_PARTS
from duepost.web.console import times
from duepost.web.console.fields import OPTION_FIELDS, Form, add_row, read_all, rows, text_of

# A refused form is sent back, so these bound the page.
_MAX_VALUES = 8000


def blank(account: str, at: datetime) -> Form:
    form = Form({"account": account, "when": "at"})
    _set_time(form, at)
    add_row(form, "part")
    return form


def filled(post: PostView) -> Form:
    form = Form({"account": post.account, "on_break": post.on_break})
    form["when"], form["labels"] = "at" if post.timed else "now", ", ".join(post.labels)
    _set_time(form, post.scheduled_at if post.timed else times.next_hour())
    fill_contents(form, post.contents)
    return form


def fill_contents(form: Form, contents: Sequence[ContentView]) -> None:
    urls = {item.url for content in contents for item in content.media}
    names = uploads.names(urls, g.actor)
    for content in msgspec.to_builtins(contents or [ContentView()]):
        part = add_row(form, "part")
        form[f"{part}.text"] = content.get("text", "")
        for item in content.get("media", ()):
            row = add_row(form, f"{part}.media")
            form.update({f"{row}.{name}": value for name, value in item.items()})
            form[f"{row}.name"] = names.get(item["url"], "")
        for field in OPTION_FIELDS:
            field.fill(form, part, content)


def duplicated(post: PostView) -> Form:
    form = filled(post)
    if not post.replies:  # Nobody chose it for a post of one part.
        form["on_break"] = ""
    if post.scheduled_at <= clock.now():
        form["when"] = "at"
        _set_time(form, times.next_hour())
    return form


def _set_time(form: Form, at: datetime) -> None:
    form["at"], form["instant"] = times.for_input(at), times.for_link(at)


def received(sent: Form) -> Form:
    if not 0 < len(rows(sent, "part")) <= MAX_PARTS:
        raise Invalid.at("replies", f"A post has from 1 to {MAX_PARTS} parts.")
    if sum(map(len, sent.listvalues())) > _MAX_VALUES:
        raise Invalid.at("body", f"The form has more than {_MAX_VALUES:,} values.")
    form = sent.copy()
    # A used form gets a new key only when someone ticks that they want a second post.
    if key := form.pop("second", None):
        form["once"] = key
    return form


def body(form: Form) -> dict[str, Any]:
    """The content and its settings as the API takes them, without the account or the time."""
    first, *replies = (_content(form, part) for part in rows(form, "part"))
    settings = {"on_break": form.get("on_break") or None}
    labels = {"labels": _split(form["labels"])} if "labels" in form else {}
    return {**first, "replies": replies, **settings, **labels}


def accounts(form: Form) -> list[str]:
    """The chosen account, then the others that get a post too."""
    return list(dict.fromkeys([form.get("account", ""), *form.getlist("also")]))


def timing(form: Form, edited: PostView | None = None) -> tuple[dict[str, Any], list[str]]:
    """The request's fields for the time, and any warning. With none, `edited` keeps its time."""
    if form.get("when") == "slot":
        return {"next_slot": True}, []
    if form.get("when") == "now":
        return {} if edited and not edited.timed else {"scheduled_at": None}, []
    kept = edited.scheduled_at if edited else None
    at = times.typed(form, kept)
    return {} if at.utc == kept else {"scheduled_at": at.utc}, [at.warning] if at.warning else []


def lengths(form: Form) -> dict[str, int]:
    return {part: text.length(text_of(form, f"{part}.text")) for part in rows(form, "part")}


def addresses(form: Form) -> dict[str, str]:
    """For each media link as it is typed, the address that the preview shows."""
    items = (item for part in rows(form, "part") for item in _media(form, part))
    return {
        item["url"]: media_links.tidy(Media(item["url"], item.get("type"))).url
        for item in items
        if len(item["url"]) <= MAX_URL
    }


def _split(typed: str) -> list[str]:
    line = " ".join(typed[: csv.field_size_limit()].splitlines())
    return [label for label in map(str.strip, line.split(",")) if label]


def sketch(form: Form) -> list[dict[str, Any]]:
    """As much of each part as can be read, for the preview of a form that is refused."""

    def readable(part: str) -> dict[str, Any]:
        try:
            return _content(form, part)
        except Invalid:
            return {"text": text_of(form, f"{part}.text"), "media": _media(form, part)}

    return [readable(part) for part in rows(form, "part")]


def _content(form: Form, part: str) -> dict[str, Any]:
    options = read_all(OPTION_FIELDS, form, part)
    return {"text": text_of(form, f"{part}.text"), "media": _media(form, part), **options}


def _media(form: Form, part: str) -> list[dict[str, str]]:
    items = (
        {
            "url": form.get(f"{row}.url", "").strip(),
            "type": form.get(f"{row}.type", ""),
            "alt_text": text_of(form, f"{row}.alt_text"),
        }
        for row in rows(form, f"{part}.media")
    )
    return [{name: value for name, value in item.items() if value} for item in items if item["url"]]
