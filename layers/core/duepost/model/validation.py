"""Refuses, when a post is scheduled, what Threads would refuse when it is due."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any, TypeVar, cast

import msgspec
from msgspec.structs import replace

from duepost.decoding import decode
from duepost.errors import Invalid, Problem
from duepost.model import labels, media_links, splitting, text
from duepost.model.content import OPTIONS, Content
from duepost.model.requests import MAX_PARTS, ContentInput, NewPost, PostBody
from duepost.model.timing import time_problem

# An item holds 400 KB. Containers, history and errors can add over 200 KB to the content.
MAX_CONTENT_BYTES = 150_000

_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f]")

BodyT = TypeVar("BodyT", bound=PostBody)


def parse_new_post(data: Any, now: datetime) -> NewPost:
    """Gives the request in its tidy form, or raises `Invalid` with all that is wrong."""
    return checked(decode(data, NewPost), now)


def checked(body: BodyT, now: datetime, live: int = 0) -> BodyT:
    """The first `live` parts are on Threads, so they are neither tidied nor judged."""
    parts: list[ContentInput] = [body, *body.replies]
    rest = [_tidy(part) for part in parts[live:]]
    if body.split:
        rest = splitting.split(rest, MAX_PARTS - live)
    first, *replies = parts[:live] + rest
    body = replace(
        cast(BodyT, first), replies=tuple(replies), split=False, labels=labels.tidy(body.labels)
    )
    problems = list(_timing_problems(body, now))
    contents = body.contents
    for index, content in enumerate(contents[live:], live):
        problems += [
            Problem.in_part(index, len(contents), field, message)
            for field, message in _content_problems(content, index, len(contents))
        ]
    if not problems and (size := len(msgspec.json.encode(contents))) > MAX_CONTENT_BYTES:
        message = f"The post takes {size:,} bytes; the limit is {MAX_CONTENT_BYTES:,}."
        problems.append(Problem("replies", f"{message} Schedule it as two posts."))
    if problems:
        raise Invalid(*problems)
    return with_checked_time(body, now)


def with_checked_time(body: BodyT, now: datetime) -> BodyT:
    if problems := list(_timing_problems(body, now)):
        raise Invalid(*problems)
    return replace(body, scheduled_at=body.scheduled_at and body.scheduled_at.astimezone(UTC))


def _timing_problems(body: PostBody, now: datetime) -> Iterator[Problem]:
    if body.scheduled_at and body.next_slot:
        yield Problem("next_slot", "Give either a time or the next slot, not both.")
    if body.scheduled_at and (problem := time_problem(body.scheduled_at, now)):
        yield Problem("scheduled_at", problem)


def _tidy(content: ContentInput) -> ContentInput:
    if content.spoilers and "\r\n" in content.text:
        raise Invalid.at("text", "With spoilers, end lines with LF alone, so that offsets hold.")
    return replace(
        content,
        text=content.text.replace("\r\n", "\n").replace("\r", "\n"),
        media=tuple(map(media_links.tidy, content.media)),
        **{name: OPTIONS[name].tidy(value) for name, value in content.options.items()},
    )


def _content_problems(content: Content, index: int, total: int) -> Iterator[tuple[str, str]]:
    if text.is_blank(content.text) and not (content.media or content.link_attachment):
        note = "The text has only invisible characters. " if content.text.strip() else ""
        yield "text", f"{note}Give some text, media or a link card."
    if any(answer.strip() and text.is_blank(answer) for answer in content.poll or ()):
        yield "poll", "An answer has only invisible characters."
    if content.ghost and index == 0 and total > 1:
        yield "ghost", "A ghost post can't start a bundle."
    yield from _text_problems(content)
    for field, words in _text_fields(content):
        if words and (control := _CONTROL.search(words)):
            yield field, f"The text holds the control character U+{ord(control[0]):04X}."
    for position, item in enumerate(content.media):
        for field, message in media_links.problems(item):
            yield f"media[{position}].{field}", message
    yield from _option_problems(content, is_first=index == 0)


def _text_fields(content: Content) -> Iterator[tuple[str, str | None]]:
    yield "text", content.text
    yield "topic_tag", content.topic_tag
    yield "poll", "".join(content.poll or ())
    yield "text_attachment.text", content.text_attachment.text if content.text_attachment else None
    for position, item in enumerate(content.media):
        yield f"media[{position}].alt_text", item.alt_text


def _text_problems(content: Content) -> Iterator[tuple[str, str]]:
    if len(content.text) > 20 * text.MAX_LENGTH:
        yield "text", f"The text has {len(content.text):,} characters; the limit is 500."
        return
    if (length := text.length(content.text)) > text.MAX_LENGTH:
        note = " (an emoji counts its UTF-8 bytes)" if length > len(content.text) else ""
        fix = "Shorten or split it."
        if any(len(link) > text.MAX_LENGTH for link in text.links(content.text)):
            fix = "One of its links is longer than that. Make it the link card, or shorten it."
        yield "text", f"The text counts {length}{note}; the limit is 500. {fix}"
    if any(span.offset + span.length > len(content.text) for span in content.spoilers):
        yield "spoilers", "A spoiler runs past the end of the text."
    attached = content.text_attachment.link if content.text_attachment else None
    if attached and content.link_attachment:
        yield "text_attachment.link", "A long text can't have a link when the post has a link card."
    links = text.links(content.text) | content.attached_links
    if len(links) > text.MAX_LINKS:
        yield "text", f"There are {len(links)} different links; Threads allows {text.MAX_LINKS}."


def _option_problems(content: Content, *, is_first: bool) -> Iterator[tuple[str, str]]:
    chosen = content.options
    for name, value in chosen.items():
        option = OPTIONS[name]
        if problem := option.check(value):
            yield name, problem
        if content.kind not in option.kinds:
            needs = "can't go with media" if content.media else "needs media"
            yield name, f"{option.label} {needs}."
        if option.first_part_only and not is_first:
            yield name, f"{option.label} is only for the first part."
        for other in chosen:
            barred = option.only_with is not None and other not in (name, *option.only_with)
            if barred or other in option.excludes:
                yield name, f"{option.label} can't be combined with {other}."
