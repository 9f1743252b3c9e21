"""Turns a problem document into the error that the stack raised."""

from typing import Any, cast

from duepost import errors
from duepost.errors import TYPE_URI_PREFIX, DuepostError, ErrorType, Problem

_BY_STATUS: dict[int, type[DuepostError]] = {
    401: errors.Unauthorized,
    403: errors.Forbidden,
    404: errors.NotFound,
    409: errors.Conflict,
}


class NoAnswer(errors.Unavailable):
    """The request may succeed later. `status` is 0 if it was never sent, and None if it broke."""

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status


def from_document(document: dict[str, Any]) -> DuepostError:
    error = _error(document["status"], document["detail"], document)
    if kind := document.get("type"):
        error.type = cast(ErrorType, kind.removeprefix(TYPE_URI_PREFIX))
    error.document = document
    return error


def _error(status: int, detail: str, document: dict[str, Any]) -> DuepostError:
    if status == 429 or status >= 500:
        return NoAnswer(detail, status)
    if fields := document.get("errors"):
        return errors.Invalid(*(Problem(each["field"], each["message"]) for each in fields))
    if "revision" in document:
        return errors.RevisionMismatch(document["revision"])
    return _BY_STATUS.get(status, DuepostError)(detail)
