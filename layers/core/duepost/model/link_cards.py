"""What a part says when Threads can't build its link card."""

import re

from msgspec.structs import replace

from duepost.model.content import Content


def without_card(content: Content) -> Content:
    """Moves the link to the end of the text if it fits there. Spoiler offsets stay valid."""
    # Few posts get here, and the module's Unicode tables would slow every publisher's cold start.
    from duepost.model import text

    link = content.link_attachment
    if not link:
        return content
    if has_link(content, link):
        return replace(content, link_attachment=None)
    for gap in ("\n\n", " ") if content.text else ("",):
        if text.length(words := content.text + gap + link) <= text.MAX_LENGTH:
            return replace(content, text=words, link_attachment=None)
    # A part that is nothing but its card has to keep it.
    return replace(content, link_attachment=None) if not text.is_blank(content.text) else content


def has_link(content: Content, link: str) -> bool:
    """Whether the text holds this very link, and not only a longer one that starts the same."""
    from duepost.model import text

    # The pattern is for a link that itself ends in punctuation.
    return link in text.links(content.text) or bool(
        re.search(rf"{re.escape(link)}[.,;:!?)]*(?!\S)", content.text)
    )
