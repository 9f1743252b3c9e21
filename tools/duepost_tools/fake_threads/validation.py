"""The documented form of each parameter of a new container."""

import json
from collections.abc import Callable
from functools import cache
from importlib.resources import files
from itertools import pairwise
from typing import Any

import regex

from .errors import Refusal, invalid
from .profile import Profile
from .world import Params

_URL = regex.compile(r"https?://[^\s/?#]+\S*", regex.IGNORECASE)
# Where Threads ends a link is unknown. This ends it at a space, or at CJK punctuation.
_LINK_IN_TEXT = regex.compile(
    r"(?:https?://|\bwww\.)[^\s、。\uff0c]*[^\s、。\uff0c.,;:!?)]", regex.IGNORECASE
)
_EMOJI = regex.compile(r"[\p{Emoji_Presentation}\uFE0F\u20E3]")
_STYLES = ("bold", "italic", "highlight", "underline", "strikethrough")
_REPLY_CONTROLS = (
    "everyone",
    "accounts_you_follow",
    "mentioned_only",
    "parent_post_author_only",
    "followers_only",
)


def _need(condition: object, rule: str) -> None:
    if not condition:
        raise ValueError(rule)


def _object(value: Any, required: set[str], optional: tuple[str, ...] = ()) -> dict[str, Any]:
    _need(
        isinstance(value, dict) and required <= value.keys() <= required.union(optional),
        f"needs an object with {sorted(required)} and at most {list(optional)} besides",
    )
    return dict(value)


def _string(value: Any, longest: int) -> None:
    fits = isinstance(value, str) and 1 <= len(value) <= longest
    _need(fits, f"needs a text of 1 to {longest} characters")


def _span(entry: dict[str, Any], size: int) -> tuple[int, int]:
    offset, length = entry["offset"], entry["length"]
    _need(type(offset) is int and type(length) is int, "needs whole numbers as offset and length")
    _need(0 <= offset < offset + length <= size, "has a range outside its text")
    return offset, offset + length


def _boolean(value: str) -> None:
    _need(value in ("true", "false"), "must be true or false")


def _url(value: Any) -> None:
    _need(isinstance(value, str) and _URL.fullmatch(value), "is not a valid URI")


def _id(value: str) -> None:
    _need(value.isascii() and value.isdigit(), "must be an id")


def _children(value: str) -> None:
    ids = value.split(",")
    _need(2 <= len(ids) == len(set(ids)) <= 20, "needs 2 to 20 distinct ids, joined by commas")
    for item_id in ids:
        _id(item_id)


def _topic(value: str) -> None:
    if not 1 <= len(value) <= 50 or "." in value or "&" in value:
        raise Refusal("topic_not_permitted")


def _poll(value: str) -> None:
    poll = _object(json.loads(value), {"option_a", "option_b"}, ("option_c", "option_d"))
    _need("option_c" in poll or "option_d" not in poll, "has option_d without option_c")
    for option in poll.values():
        _string(option, 25)


def _gif(value: str) -> None:
    gif = _object(json.loads(value), {"gif_id", "provider"})
    _string(gif["gif_id"], 100)
    _need(gif["provider"] == "GIPHY", "needs the provider GIPHY")


def _text_attachment(value: str) -> None:
    extras = ("link_attachment_url", "text_with_styling_info")
    attachment = _object(json.loads(value), {"plaintext"}, extras)
    _string(attachment["plaintext"], 10_000)
    if "link_attachment_url" in attachment:
        _url(attachment["link_attachment_url"])
    entries = attachment.get("text_with_styling_info", [])
    _need(isinstance(entries, list), "needs a list as text_with_styling_info")
    for entry in entries:
        styles = _object(entry, {"offset", "length", "styling_info"})["styling_info"]
        known = isinstance(styles, list) and styles and all(style in _STYLES for style in styles)
        _need(known, f"needs a list of styles from {_STYLES}")
    # The unit is unknown, so the bound is the widest: bytes.
    spans = sorted(_span(entry, len(attachment["plaintext"].encode())) for entry in entries)
    _need(all(left[1] <= right[0] for left, right in pairwise(spans)), "has overlapping styles")


def spoilers(value: str, text: str) -> list[str]:
    """The stretches that `text_entities` hides. Its offsets count UTF-16 units."""
    entities, units, hidden = json.loads(value), text.encode("utf-16-le"), []
    _need(isinstance(entities, list) and len(entities) <= 10, "needs a list of at most 10")
    for entity in entities:
        _object(entity, {"entity_type", "offset", "length"})
        _need(entity["entity_type"] in ("SPOILER", "spoiler"), "needs the entity_type SPOILER")
        start, end = _span(entity, len(units) // 2)
        hidden.append(units[2 * start : 2 * end].decode("utf-16-le", "replace"))
    return hidden


@cache
def _country_codes() -> frozenset[str]:
    table = files("tzdata").joinpath("zoneinfo/iso3166.tab").read_text(encoding="utf-8")
    return frozenset(line[:2] for line in table.splitlines() if not line.startswith("#"))


def _countries(value: str) -> None:
    known = _country_codes().issuperset(value.split(","))
    _need(known, "is refused: THREADS_API__GEO_GATING_INVALID_COUNTRY_CODES")


def _text_length(text: str, count: str) -> int:
    if count == "bytes":
        return len(text.encode())
    if count == "characters" or text.isascii():
        return len(text)
    graphemes = regex.findall(r"\X", text)
    return sum(len(each.encode() if _EMOJI.search(each) else each) for each in graphemes)


_POST = ("TEXT", "IMAGE", "VIDEO", "CAROUSEL")
_MEDIA = ("IMAGE", "VIDEO", "IMAGE item", "VIDEO item")
_TEXT = ("TEXT",)

# Each parameter: the containers that take it, and the check of its form if it stands alone.
_PARAMETERS: dict[str, tuple[tuple[str, ...], Callable[[str], None] | None]] = {
    "media_type": (_POST + _MEDIA, None),
    "text": (_POST, None),
    "text_entities": (_POST, None),
    "image_url": (("IMAGE", "IMAGE item"), _url),
    "video_url": (("VIDEO", "VIDEO item"), _url),
    "is_carousel_item": (_MEDIA, _boolean),
    "children": (("CAROUSEL",), _children),
    "alt_text": (_MEDIA, lambda value: _need(len(value) <= 1000, "is over 1000 characters")),
    "reply_to_id": (_POST, None),
    "reply_control": (_POST, lambda value: _need(value in _REPLY_CONTROLS, "is not a choice")),
    "link_attachment": (_TEXT, _url),
    "topic_tag": (_POST, _topic),
    "location_id": (_POST, _id),
    "quote_post_id": (_POST, _id),
    "poll_attachment": (_TEXT, _poll),
    "gif_attachment": (_TEXT, _gif),
    "text_attachment": (_TEXT, _text_attachment),
    "is_spoiler_media": (("IMAGE", "VIDEO", "CAROUSEL"), _boolean),
    "is_ghost_post": (_TEXT, _boolean),
    "allowlisted_country_codes": (_POST, _countries),
    "auto_publish_text": (_TEXT, _boolean),
    "enable_reply_approvals": (_POST, _boolean),
    "crossreshare_to_ig": (_POST, _boolean),
    "crossreshare_to_ig_dark_mode": (_POST, _boolean),
}
_REQUIRED = {"TEXT": "text", "IMAGE": "image_url", "VIDEO": "video_url", "CAROUSEL": "children"}
_ON_A_GHOST = {"media_type", "text", "text_entities", "is_ghost_post", "auto_publish_text"}


def check_container(sent: Params, profile: Profile) -> None:
    """Refuse, with code 100, whatever departs from the documentation."""
    if unknown := sent.keys() - _PARAMETERS.keys():
        raise invalid(f"Unknown parameter {min(unknown)}")
    # A flag that is off is as good as absent.
    params = {n: v for n, v in sent.items() if v != "false" or _PARAMETERS[n][1] is not _boolean}
    media_type = params.get("media_type", "")
    if media_type not in _POST:
        raise invalid(f"Param media_type must be one of {_POST}")
    kind = f"{media_type} item" if "is_carousel_item" in params else media_type
    text = params.get("text", "")
    for name, value in params.items():
        kinds, check = _PARAMETERS[name]
        try:
            _need(kind in kinds, f"is not allowed on a container of type {kind}")
            if check:
                check(value)
            elif name == "text_entities":
                spoilers(value, text)
        except json.JSONDecodeError:
            raise invalid(f"Param {name} must be JSON.") from None
        except ValueError as rule:
            raise invalid(f"Param {name} {rule}.") from None
    if not params.get(_REQUIRED[media_type], "").strip() and "link_attachment" not in params:
        raise invalid(f"The parameter {_REQUIRED[media_type]} is required")
    if _text_length(text, profile.text_count) > 500:
        raise invalid("Param text must be at most 500 characters long.")
    _check_combination(params)


def _check_combination(params: Params) -> None:
    if "is_ghost_post" in params and (extras := params.keys() - _ON_A_GHOST):
        raise invalid(f"Param {min(extras)} is not allowed on a ghost post.")
    if "poll_attachment" in params and params.keys() & {"link_attachment", "text_attachment"}:
        raise invalid("Param poll_attachment is not allowed with a link or text attachment.")
    card = params.get("link_attachment")
    inner_link = json.loads(params.get("text_attachment", "{}")).get("link_attachment_url")
    if card and inner_link:
        raise invalid("Param text_attachment may not have a link beside link_attachment.")
    if len({*_LINK_IN_TEXT.findall(params.get("text", "")), card, inner_link} - {None}) > 5:
        raise invalid("THREADS_API__LINK_LIMIT_EXCEEDED")
