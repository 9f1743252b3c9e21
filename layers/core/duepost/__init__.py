"""Scheduled posts for Threads: never twice, never silently lost, on the second."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from duepost.interface import (
        cancel,
        connect,
        crosspost,
        edit,
        get,
        list_posts,
        preview_change,
        retry,
        retry_failed,
        schedule,
        upload,
    )

__all__ = [
    "cancel",
    "connect",
    "crosspost",
    "edit",
    "get",
    "list_posts",
    "preview_change",
    "retry",
    "retry_failed",
    "schedule",
    "upload",
]


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that the CLI and each function import only what they need.
    if name in __all__:
        return getattr(import_module("duepost.interface"), name)
    raise AttributeError(f"module 'duepost' has no attribute {name!r}")
