"""Finds a GIF's id in a link to GIPHY."""

import re

_ID = r"[A-Za-z0-9]{1,64}"
_LINK = re.compile(
    # The code for embedding has its link in quotes.
    r"(?:^|src=\")(?:https?://)?(?:"
    r"(?:www\.|m\.)?giphy\.com/(?:gifs|stickers|clips|embed)/(?:[^/?#\s\"]*-)?"
    r"|(?:media\d?|i)\.giphy\.com/(?:media/(?:v1\.[^/\s]+/)?)?"
    rf")(?!media/)({_ID})(?:\.(?:gif|webp|mp4))?(?:[/?#\"]|$)",
    re.IGNORECASE | re.ASCII,
)


def to_id(given: str) -> str:
    """What is no link to a GIF is left for `problem`."""
    found = _LINK.search(given.strip())
    return found[1] if found else given.strip() or given


def problem(gif_id: str) -> str | None:
    if re.fullmatch(_ID, gif_id):
        return None
    if re.search(r"\btenor\.(com|co)\b", gif_id, re.IGNORECASE):
        return "Threads takes GIFs from GIPHY only, not from Tenor. Find one on giphy.com."
    if re.search(r"\bgph\.is/", gif_id, re.IGNORECASE):
        return "A short link doesn't hold the GIF's id. Open it, and copy the address it leads to."
    return "Give the link of one GIF on giphy.com, or its id."
