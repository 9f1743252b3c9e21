"""What one part of a post says and shows.

Each Threads option is declared here and nowhere else. Its validation, its API schema, its
spreadsheet column and its wire form all follow from the field.
"""

import re
from functools import cache
from importlib.resources import files
from typing import Annotated, get_type_hints
from urllib.parse import urlsplit

from msgspec import Meta

from duepost.model import gif_links, post_links
from duepost.model.options import TEXT_ONLY, WITH_MEDIA, ContentKind, Option
from duepost.model.record import Stored
from duepost.model.shapes import Choice, Limit

MAX_MEDIA = 20
MAX_URL = 2048
# A media URL with this prefix names a file in duepost's own bucket.
UPLOAD_SCHEME = "upload:"

THREADS_ID = r"^[0-9]{1,30}$(?!\n)"
Url = Annotated[str, Limit(min_length=1, max_length=MAX_URL)]
ThreadsId = Annotated[str, Limit(pattern=THREADS_ID)]
Style = Annotated[str, Choice("bold", "italic", "highlight", "underline", "strikethrough")]
ReplyControl = Annotated[
    str,
    Choice(
        "everyone",
        "accounts_you_follow",
        "mentioned_only",
        "parent_post_author_only",
        "followers_only",
    ),
]


class Media(Stored, frozen=True):
    url: Annotated[Url, Meta(description="A public URL, a share link or an upload's reference.")]
    type: Annotated[
        Annotated[str, Choice("image", "video")] | None,
        Meta(description="May be left out when the URL tells it, or for an image on Drive."),
    ] = None
    alt_text: Annotated[str, Limit(max_length=1000)] | None = None


class Span(Stored, frozen=True):
    """A stretch of text, counted in characters from 0."""

    offset: Annotated[int, Limit(ge=0)]
    length: Annotated[int, Limit(ge=1)]


class StyledSpan(Span, frozen=True):
    styles: Annotated[tuple[Style, ...], Limit(min_length=1, max_length=5)]


class TextAttachment(Stored, frozen=True):
    text: Annotated[str, Limit(min_length=1, max_length=10_000)]
    link: Url | None = None
    styles: Annotated[tuple[StyledSpan, ...], Limit(max_length=500)] = ()


def url_problem(url: str) -> str | None:
    try:
        parts = urlsplit(url)
    except ValueError:
        return "This is not a valid URL."
    if parts.scheme not in ("http", "https") or not parts.hostname:
        return "Give a full URL that starts with https:// or http://."
    if re.search(r"[\s\x00-\x1f\x7f]", url):
        return "A URL can't hold spaces or control characters; write a space as %20."
    return None


def _attachment_wire(attachment: TextAttachment) -> dict[str, object]:
    fields = {
        "plaintext": attachment.text,
        "link_attachment_url": attachment.link,
        "text_with_styling_info": [
            {"offset": span.offset, "length": span.length, "styling_info": span.styles}
            for span in attachment.styles
        ],
    }
    return {name: value for name, value in fields.items() if value}


def _attachment_problem(attachment: TextAttachment) -> str | None:
    end = 0
    for span in sorted(attachment.styles, key=lambda span: span.offset):
        if span.offset < end:
            return "Styled stretches may not overlap."
        end = span.offset + span.length
    if end > len(attachment.text):
        return "A styled stretch runs past the end of the text."
    return url_problem(attachment.link) if attachment.link else None


def _in_utf16(spans: tuple[Span, ...], text: str) -> list[Span]:
    def units(words: str) -> int:
        return len(words.encode("utf-16-le")) // 2

    return [
        Span(units(text[: span.offset]), units(text[span.offset : span.offset + span.length]))
        for span in spans
    ]


def _topic_problem(topic: str) -> str | None:
    if not topic.strip() or re.search(r"[.&\r\n]", topic):
        return "A topic can't be blank, or hold a full stop, an ampersand or a line break."
    return None


@cache
def _country_codes() -> frozenset[str]:
    table = files("tzdata").joinpath("zoneinfo/iso3166.tab").read_text(encoding="utf-8")
    return frozenset(re.findall(r"^[A-Z]{2}(?=\t)", table, re.MULTILINE))


def _countries_problem(codes: tuple[str, ...]) -> str | None:
    if unknown := sorted(set(codes) - _country_codes()):
        return f"{unknown[0]} is no ISO 3166 country code. The United Kingdom's, for one, is GB."
    return None


class Content(Stored, frozen=True, kw_only=True):
    text: Annotated[str, Meta(description="At most 500; an emoji counts its UTF-8 bytes.")] = ""
    media: Annotated[
        tuple[Media, ...],
        Limit(max_length=MAX_MEDIA),
        Meta(description="Two or more items make a carousel."),
    ] = ()
    topic_tag: Annotated[
        Annotated[str, Limit(min_length=1, max_length=50)] | None,
        Meta(description="The post's topic."),
        Option("Topic", "topic_tag", check=_topic_problem),
    ] = None
    link_attachment: Annotated[
        Url | None,
        Meta(description="A URL shown as a card."),
        Option("Link card", "link_attachment", check=url_problem, kinds=TEXT_ONLY),
    ] = None
    poll: Annotated[
        Annotated[
            tuple[Annotated[str, Limit(min_length=1, max_length=25)], ...],
            Limit(min_length=2, max_length=4),
        ]
        | None,
        Meta(description="Two to four answers, each of up to 25 characters."),
        Option(
            "Poll",
            "poll_attachment",
            lambda answers: {f"option_{k}": a for k, a in zip("abcd", answers, strict=False)},
            check=lambda answers: None if all(map(str.strip, answers)) else "An answer is blank.",
            kinds=TEXT_ONLY,
            excludes=("link_attachment", "text_attachment"),
        ),
    ] = None
    gif_id: Annotated[
        Url | None,
        Meta(description="The link or the id of a GIF on GIPHY."),
        Option(
            "GIF",
            "gif_attachment",
            lambda gif_id: {"gif_id": gif_id, "provider": "GIPHY"},
            gif_links.problem,
            tidy=gif_links.to_id,
            kinds=TEXT_ONLY,
        ),
    ] = None
    text_attachment: Annotated[
        TextAttachment | None,
        Meta(description="A long text of up to 10,000 characters."),
        Option(
            "Long text", "text_attachment", _attachment_wire, _attachment_problem, kinds=TEXT_ONLY
        ),
    ] = None
    spoilers: Annotated[
        tuple[Span, ...],
        Limit(max_length=10),
        Meta(description="Stretches of the text to hide."),
        Option(
            "Text spoilers",
            "text_entities",
            lambda spans: [
                {"entity_type": "SPOILER", "offset": span.offset, "length": span.length}
                for span in spans
            ],
            locate=_in_utf16,
        ),
    ] = ()
    spoiler_media: Annotated[
        bool,
        Meta(description="Hide all the media behind a spoiler."),
        Option("Media spoiler", "is_spoiler_media", kinds=WITH_MEDIA),
    ] = False
    ghost: Annotated[
        bool,
        Meta(description="Threads archives the post after 24 hours."),
        Option(
            "Ghost post",
            "is_ghost_post",
            kinds=TEXT_ONLY,
            only_with=("spoilers",),
            first_part_only=True,
        ),
    ] = False
    quote_post_id: Annotated[
        Url | None,
        Meta(description="A post to quote: its id, or a link if it is the account's own."),
        Option("Quote", "quote_post_id", check=post_links.problem, tidy=post_links.tidy),
    ] = None
    reply_to_id: Annotated[
        Url | None,
        Meta(description="A post to reply to: its id, or a link if it is the account's own."),
        Option(
            "Reply to",
            "reply_to_id",
            check=post_links.problem,
            tidy=post_links.tidy,
            first_part_only=True,
            scope="threads_manage_replies",
        ),
    ] = None
    reply_control: Annotated[
        ReplyControl | None,
        Meta(description="Who may reply."),
        Option("Who can reply", "reply_control"),
    ] = None
    reply_approvals: Annotated[
        bool,
        Meta(description="Replies show only once approved."),
        Option("Approve replies", "enable_reply_approvals"),
    ] = False
    location_id: Annotated[
        ThreadsId | None,
        Meta(description="The Threads id of a place."),
        Option("Location", "location_id", scope="threads_location_tagging"),
    ] = None
    countries: Annotated[
        tuple[Annotated[str, Limit(pattern=r"^[A-Z]{2}$(?!\n)")], ...],
        Limit(max_length=250),
        Meta(description="Show the post only in these countries, such as US."),
        Option("Countries", "allowlisted_country_codes", ",".join, _countries_problem),
    ] = ()
    share_to_instagram: Annotated[
        Annotated[str, Choice("light", "dark")] | None,
        Meta(description="Also share the post as an Instagram Story, in this look."),
        Option(
            "Share to Instagram",
            lambda look: "crossreshare_to_ig_dark_mode" if look == "dark" else "crossreshare_to_ig",
            lambda look: True,
            scope="threads_share_to_instagram",
        ),
    ] = None

    @property
    def kind(self) -> ContentKind:
        if len(self.media) == 1:
            return "VIDEO" if self.media[0].type == "video" else "IMAGE"
        return "CAROUSEL" if self.media else "TEXT"

    @property
    def attached_links(self) -> set[str]:
        """The links outside the text, which count towards its limit too."""
        long = self.text_attachment
        return {url for url in (self.link_attachment, long.link if long else None) if url}

    @property
    def options(self) -> dict[str, object]:
        """The options that are set, by field name."""
        return {name: value for name in OPTIONS if (value := getattr(self, name))}


OPTIONS: dict[str, Option] = {
    name: note
    for name, hint in get_type_hints(Content, include_extras=True).items()
    for note in getattr(hint, "__metadata__", ())
    if isinstance(note, Option)
}
