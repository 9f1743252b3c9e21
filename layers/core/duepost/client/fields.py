"""The fields of requests, for a type checker. The stack judges their values."""

import os
from collections.abc import Sequence
from datetime import datetime
from typing import Literal, Required, TypedDict

from duepost.model.post import OnBreak, State

# A path is a file to upload. A string is always a URL or an upload's reference, never a file.
MediaSource = str | os.PathLike[str]
# A string is RFC 3339. Either must have an offset.
Time = datetime | str


class MediaFields(TypedDict, total=False):
    url: Required[MediaSource]
    type: Literal["image", "video"] | None
    alt_text: str | None


class SpanFields(TypedDict):
    offset: int
    length: int


class StyledSpanFields(SpanFields):
    styles: Sequence[Literal["bold", "italic", "highlight", "underline", "strikethrough"]]


class TextAttachmentFields(TypedDict, total=False):
    text: Required[str]
    link: str | None
    styles: Sequence[StyledSpanFields]


ReplyControl = Literal[
    "everyone", "accounts_you_follow", "mentioned_only", "parent_post_author_only", "followers_only"
]


class PartOptions(TypedDict, total=False):
    media: Sequence[MediaSource | MediaFields]
    topic_tag: str | None
    link_attachment: str | None
    poll: Sequence[str] | None
    gif_id: str | None
    text_attachment: TextAttachmentFields | None
    spoilers: Sequence[SpanFields]
    spoiler_media: bool
    ghost: bool
    quote_post_id: str | None
    reply_to_id: str | None
    reply_control: ReplyControl | None
    reply_approvals: bool
    location_id: str | None
    countries: Sequence[str]
    share_to_instagram: Literal["light", "dark"] | None


class PartFields(PartOptions, total=False):
    text: str


class PostOptions(PartOptions, total=False):
    scheduled_at: Time | None
    next_slot: bool
    replies: Sequence[str | PartFields]
    split: bool
    on_break: OnBreak | None
    labels: Sequence[str]


class NewPostOptions(PostOptions, total=False):
    draft: bool


class PostFields(PostOptions, total=False):
    text: str


class FilterFields(TypedDict, total=False):
    account: str | None
    state: State | None
    since: Time | None
    until: Time | None
    q: str | None
    label: str | None
    series: str | None


class ChangeOptions(TypedDict, total=False):
    days: int
    seconds: int
    timezone: str | None
    add: Sequence[str]
    remove: Sequence[str]
