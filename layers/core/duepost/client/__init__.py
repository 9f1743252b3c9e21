"""duepost from Python, with an API key. It imports no AWS library."""

from duepost.client.client import Client

__all__ = ["Client"]
