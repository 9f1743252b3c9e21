"""Links to posts on Threads, as people copy them."""

import re
from typing import NamedTuple

# The host has changed over the years, a shared link has a query, and some end in the post's words.
_LINK = re.compile(
    r"(?:https?://)?(?:www\.)?threads\.(?:com|net)/"
    r"(?:@(?P<username>[\w.]+)/post|t)/(?P<shortcode>[\w-]+)(?:[/?#]\S*)?",
    re.IGNORECASE | re.ASCII,
)


class PostLink(NamedTuple):
    # It names the post in a link. The API's id can't be worked out from it.
    shortcode: str
    username: str | None


def parse(text: str | None) -> PostLink | None:
    found = _LINK.fullmatch((text or "").strip())
    return PostLink(found["shortcode"], found["username"]) if found else None


def shortcode(text: str | None) -> str | None:
    return link.shortcode if (link := parse(text)) else None


def tidy(given: str) -> str:
    """Spaces alone stay, to be refused: without them a reply would go out as a post."""
    return given.strip() or given


def problem(given: str) -> str | None:
    if re.fullmatch(r"[0-9]{1,30}", given) or parse(given):
        return None
    if re.search(r"threads\.(com|net)/share/", given, re.IGNORECASE):
        return "A share link doesn't name the post. Open it, and copy the address it leads to."
    return "Give the post's link, as in https://www.threads.com/@name/post/CODE, or its id."
