"""Scheduled posts for Threads: never twice, never silently lost, on the second."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from duepost.client import Client
    from duepost.interface import (
        approve,
        cancel,
        connect,
        crosspost,
        edit,
        get,
        list_posts,
        preview_change,
        reject,
        resubmit,
        retry,
        retry_failed,
        schedule,
        take_back,
        upload,
    )

__all__ = [
    "Client",
    "approve",
    "cancel",
    "connect",
    "crosspost",
    "edit",
    "get",
    "list_posts",
    "preview_change",
    "reject",
    "resubmit",
    "retry",
    "retry_failed",
    "schedule",
    "take_back",
    "upload",
]


if not TYPE_CHECKING:  # A type checker would otherwise accept any name.

    def __getattr__(name: str) -> object:
        # Loaded on first use, so that the CLI and each function import only what they need.
        if name not in __all__:
            raise AttributeError(f"module 'duepost' has no attribute {name!r}")
        home = "client" if name == "Client" else "interface"
        return getattr(import_module(f"duepost.{home}"), name)
