"""Warnings about a post that Threads will probably accept. They are returned with it."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from urllib.parse import parse_qsl, urlsplit

from duepost.model import share_links
from duepost.model.content import OPTIONS, UPLOAD_SCHEME, Content

# They are stored with the post, whose item has a size limit.
MAX_WARNINGS = 20


def about(contents: Sequence[Content], due: datetime, scopes: Sequence[str] = ()) -> list[str]:
    """`scopes` are the token's permissions; empty means that they are unknown."""
    found = [
        f"Part {index + 1}: {warning}" if len(contents) > 1 else warning
        for index, content in enumerate(contents)
        for warning in _about_part(content, index, due)
    ]
    needed = {OPTIONS[name].scope for content in contents for name in content.options}
    if len(contents) > 1:
        needed.add("threads_manage_replies")
    return found[:MAX_WARNINGS] + [
        f"The account's token lacks {scope}, which this post needs. Connect the account again."
        for scope in sorted(filter(None, needed))
        if scopes and scope not in scopes
    ]


def _about_part(content: Content, index: int, due: datetime) -> Iterator[str]:
    long = content.text_attachment
    if long and any(not long.text[: span.offset + span.length].isascii() for span in long.styles):
        yield (
            "Threads doesn't say how it counts offsets in a long text that isn't ASCII, "
            "so a style may shift."
        )
    if content.topic_tag and (index or content.reply_to_id):
        yield "Threads is reported to drop the topic of a reply. It keeps that of a first post."
    if any(item.type == "image" and share_links.is_on_drive(item.url) for item in content.media):
        yield (
            "A file on Google Drive is sent as an image unless its type says video. "
            "Threads can fetch it only if it is shared with anyone who has the link."
        )
    for position, item in enumerate(content.media, 1):
        expiry = None if item.url.startswith(UPLOAD_SCHEME) else _expiry(item.url)
        if expiry and expiry < due:
            yield (
                f"The link of media item {position} expires at {expiry:%Y-%m-%d %H:%M} UTC, "
                "before the post is due. Upload the file instead."
            )


def _expiry(url: str) -> datetime | None:
    """When a signed link ends, for the schemes of S3, Google Cloud, CloudFront and Azure."""
    query = {name.lower(): value for name, value in parse_qsl(urlsplit(url).query)}
    with suppress(ValueError, KeyError, OverflowError, OSError):
        for vendor in ("x-amz", "x-goog"):
            if f"{vendor}-expires" in query:
                signed = datetime.fromisoformat(query[f"{vendor}-date"]).timestamp()
                return datetime.fromtimestamp(signed + int(query[f"{vendor}-expires"]), UTC)
        if "expires" in query:
            return datetime.fromtimestamp(int(query["expires"]), UTC)
        if "sig" in query:
            return datetime.fromisoformat(query["se"]).replace(tzinfo=UTC)
    return None
