"""/v1/imports"""

from duepost.model.actor import Actor
from duepost.scheduling import import_history, import_matches, import_undoing, importing
from duepost.schemas.imports import (
    Batch,
    Imported,
    ImportPage,
    ImportQuery,
    Undo,
    Undone,
    WaitingPage,
    WaitingQuery,
)
from duepost.web.api.routing import route


@route("POST", "/v1/imports", "import")
def import_posts(body: Batch, actor: Actor) -> Imported:
    """Schedule many posts for one account, or check them.

    Each row is created, is refused, exists already, or matches a waiting post. A row that matches
    is not stored: send it again with `update` or `as_new`. Rows that ask for the next slot get
    them in order. An author may only import drafts.
    """
    return importing.run(body, actor)


@route("GET", "/v1/imports", "read")
def list_imports(query: ImportQuery, actor: Actor) -> ImportPage:
    """List the imports of the last 30 days, the newest first."""
    return import_history.page(query, actor)


@route("GET", "/v1/imports/waiting", "read")
def list_waiting_posts(query: WaitingQuery, actor: Actor) -> WaitingPage:
    """List an account's waiting posts in short, for a client that matches a whole file itself."""
    return import_matches.waiting_page(query, actor)


@route("POST", "/v1/imports/{import_id}/undo", "import")
def undo_import(import_id: str, body: Undo, actor: Actor) -> Undone:
    """Cancel the posts that an import made, and revert those that it updated.

    A post that has gone out, or was changed since, is kept. Repeat with `cursor` until it is null.
    """
    return import_undoing.undo(import_id, body, actor)
