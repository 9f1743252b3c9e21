"""The options with which `post add` and `post edit` describe a post."""

import json
import os
import re
import sys
from collections.abc import Sequence
from itertools import zip_longest
from pathlib import Path
from typing import Any

import click

from duepost.client import Client
from duepost.errors import Invalid
from duepost_tools.cli import times, uploads
from duepost_tools.cli.options import together, yes
from duepost_tools.cli.output import Json, can_ask

# The client's methods would take these for their own arguments.
_NOT_FIELDS = {
    "self",
    "accounts",
    "post_id",
    "series_id",
    "revision",
    "dry_run",
    "idempotency_key",
    "typed_time",
}

options_without_slots = together(
    click.option("--at", metavar="TIME", help='"2027-03-14 09:00", "friday 9am", 2h or now.'),
    times.timezone_option,
    click.option("--media", multiple=True, metavar="URL|FILE", help="Repeat it for a carousel."),
    click.option("--alt", multiple=True, metavar="TEXT", help="One for each --media, in order."),
    click.option("--topic", help="The post's topic."),
    click.option("--reply", "replies", multiple=True, metavar="TEXT", help="A further part."),
    click.option("--split", is_flag=True, help="Split a long text into a bundle."),
    click.option("--link", metavar="URL", help="Show a link card."),
    click.option("--poll", multiple=True, metavar="ANSWER", help="Give two to four."),
    click.option("--label", "labels", multiple=True, help="Repeat it for more; '' for none."),
    click.option(
        "--set",
        "settings",
        multiple=True,
        metavar="FIELD=VALUE",
        help="Any field of the API, as in ghost=true, countries='[\"US\"]' or poll=null.",
    ),
    click.option(
        "--file",
        type=click.Path(exists=True, dir_okay=False, allow_dash=True),
        help="The post as the API's JSON; - is standard input. Other options override it.",
    ),
    yes,
)
post_options = together(
    click.option("--next-slot", is_flag=True, help="Take the account's next free slot."),
    options_without_slots,
)


def fields(
    client: Client, text: str | None, options: Json, as_json: bool, *, dry_run: bool = False
) -> Json:
    """The request's body. It holds only what was given, so it also serves as an edit."""
    if not options["yes"]:
        for typed in filter(None, (text, *options["replies"])):
            _question_file_name(typed, as_json)
    body = _from_file(options["file"]) if options["file"] else {}
    if text is not None:
        body["text"] = _standard_input() if text == "-" else text
    given = {
        "scheduled_at": options["at"] and times.parse(options["at"], options["timezone"], "--at"),
        "next_slot": options["next_slot"],
        "topic_tag": options["topic"],
        "replies": [{"text": reply} for reply in options["replies"]],
        "split": options["split"],
        "link_attachment": options["link"],
        "poll": list(options["poll"]),
    }
    body |= {name: value for name, value in given.items() if value}
    if options["labels"]:
        body["labels"] = list(filter(None, options["labels"]))
    body |= dict(map(_setting, options["settings"]))
    if arguments := body.keys() & _NOT_FIELDS:
        raise Invalid.at(min(arguments), "There is no such field.")
    if options["media"] or options["alt"]:
        body["media"] = _media(client, options["media"], options["alt"], dry_run)
    return body


def _question_file_name(text: str, as_json: bool) -> None:
    """Whoever types the name of a file most likely means what is in it."""
    if text == "-" or not os.path.isfile(text):  # Path would raise for a long text.
        return
    doubt = (
        f"{text!r} is the name of a file. For the text in it, give - and redirect the file to "
        "standard input. For a picture or a video, use --media."
    )
    if not can_ask(as_json):
        raise click.UsageError(f"{doubt} To post the name itself, add --yes.")
    click.confirm(f"{doubt}\nPost the name itself?", abort=True, err=True)


def _standard_input() -> str:
    try:
        return _read("-").decode("utf-8-sig").rstrip("\r\n")
    except UnicodeError:
        raise click.UsageError("Standard input is not UTF-8 text. Save it as UTF-8.") from None


def _read(path: str) -> bytes:
    return sys.stdin.buffer.read() if path == "-" else Path(path).read_bytes()


def _from_file(path: str) -> Json:
    try:
        body = json.loads(_read(path))
    except (ValueError, RecursionError) as error:
        raise click.BadParameter(f"This is not JSON: {error}.", param_hint="--file") from None
    if not isinstance(body, dict):
        raise click.BadParameter("Give one post, as a JSON object.", param_hint="--file")
    return body


def _media(
    client: Client, sources: Sequence[str], alt_texts: Sequence[str], dry_run: bool
) -> list[Json]:
    if alt_texts and len(alt_texts) != len(sources):
        message = f"Give one for each of the {len(sources)} --media; use '' for none."
        raise click.BadParameter(message, param_hint="--alt")
    urls = uploads.media_urls(client, sources, dry_run=dry_run)
    return [{"url": url, "alt_text": alt or None} for url, alt in zip_longest(urls, alt_texts)]


def _setting(pair: str) -> tuple[str, Any]:
    name, equals, value = pair.partition("=")
    if not equals:
        raise click.BadParameter(f"{pair!r} is not FIELD=VALUE.", param_hint="--set")
    # No field is a number, and ids are digits, so only these forms are read as JSON.
    if not re.fullmatch(r"true|false|null|[\[{\"].*", value, re.DOTALL):
        return name, value
    try:
        return name, json.loads(value)
    except (ValueError, RecursionError) as error:
        raise click.BadParameter(f"{name} is not JSON: {error}.", param_hint="--set") from None
