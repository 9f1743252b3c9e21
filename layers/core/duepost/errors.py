"""What a caller can get wrong. The API turns each into a problem document.

A message suits every interface, so it names no command, option or button. An interface that has
more to say goes by the error's `type`.
"""

from typing import Any, Literal, NamedTuple

TYPE_URI_PREFIX = "urn:duepost:problem:"
ErrorType = Literal[
    "invalid",
    "no-slots",
    "short-lived-token",
    "unauthorized",
    "forbidden",
    "not-found",
    "conflict",
    "already-published",
    "running",
    "in-doubt",
    "wrong-state",
    "rejected",
    "time-passed",
    "account-removed",
    "idempotency-key-reused",
    "no-meta-app",
    "revision-mismatch",
    "unavailable",
]


class DuepostError(Exception):
    """Base of the errors whose text is written for the user."""

    type: ErrorType = "invalid"
    # The API's problem document, if the error came through the client.
    document: dict[str, Any] | None = None

    def __init__(self, message: str, type: ErrorType | None = None) -> None:
        super().__init__(message)
        self.type = type or self.type


class Problem(NamedTuple):
    field: str
    text: str
    # Which part of a bundle it is in, counted from 1.
    part: int | None = None

    @classmethod
    def in_part(cls, index: int, total: int, field: str, text: str) -> "Problem":
        path = f"replies[{index - 1}].{field}" if index else field
        return cls(path, text, index + 1 if total > 1 else None)

    @property
    def message(self) -> str:
        return f"Part {self.part}: {self.text}" if self.part else self.text

    def __str__(self) -> str:
        return f"{self.field}: {self.message}"


class Invalid(DuepostError):
    """Bad input. Nothing was stored."""

    def __init__(self, *problems: Problem, type: ErrorType | None = None) -> None:
        super().__init__(" ".join(map(str, problems)), type)
        self.problems = problems

    @classmethod
    def at(cls, field: str, message: str, type: ErrorType | None = None) -> "Invalid":
        return cls(Problem(field, message), type=type)


class Unauthorized(DuepostError):
    """No valid key was given."""

    type: ErrorType = "unauthorized"


class Forbidden(DuepostError):
    """The key's role doesn't allow this, the draft is another's, or it needs a key for all."""

    type: ErrorType = "forbidden"


class NotFound(DuepostError):
    type: ErrorType = "not-found"


class Conflict(DuepostError):
    """The request is well formed, but the present state doesn't allow it."""

    type: ErrorType = "conflict"


class RevisionMismatch(Conflict):
    type: ErrorType = "revision-mismatch"

    def __init__(self, revision: int, noun: str = "post") -> None:
        super().__init__(f"This {noun} was changed after you opened it. Read it again first.")
        self.revision = revision


class KeyReused(Conflict):
    type: ErrorType = "idempotency-key-reused"

    def __init__(self, post_id: str) -> None:
        super().__init__(f"This Idempotency-Key was used for the post {post_id} with another body.")
        self.post_id = post_id


class Unavailable(DuepostError):
    """Something that duepost depends on didn't answer."""

    type: ErrorType = "unavailable"
