"""How a Threads option is declared. The declarations are the fields of `content.Content`."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

ContentKind = Literal["TEXT", "IMAGE", "VIDEO", "CAROUSEL"]

ANY_KIND: tuple[ContentKind, ...] = ("TEXT", "IMAGE", "VIDEO", "CAROUSEL")
TEXT_ONLY: tuple[ContentKind, ...] = ("TEXT",)
WITH_MEDIA: tuple[ContentKind, ...] = ("IMAGE", "VIDEO", "CAROUSEL")


@dataclass(frozen=True)
class Option:
    label: str
    # Threads' parameter; a function where the value picks it.
    parameter: str | Callable[[Any], str]
    # Gives the parameter's value. Text, booleans and JSON are told apart by type.
    encode: Callable[[Any], object] = lambda value: value
    # Gives what is wrong with a value, if anything, beyond what its type says.
    check: Callable[[Any], str | None] = lambda value: None
    kinds: tuple[ContentKind, ...] = ANY_KIND
    excludes: tuple[str, ...] = ()
    # When set, the only other options that may come with this one.
    only_with: tuple[str, ...] | None = None
    first_part_only: bool = False
    # Restates a value that points into the part's text, in the units that Threads counts.
    locate: Callable[[Any, str], Any] = lambda value, text: value
    # Gives the value that is stored for one that was typed, such as the id in a link.
    tidy: Callable[[Any], Any] = lambda value: value
    # The permission that the account's token needs for it.
    scope: str | None = None

    def wire(self, value: Any, text: str) -> tuple[str, str]:
        name = self.parameter if isinstance(self.parameter, str) else self.parameter(value)
        encoded = self.encode(self.locate(value, text))
        return name, encoded if isinstance(encoded, str) else json.dumps(encoded)
