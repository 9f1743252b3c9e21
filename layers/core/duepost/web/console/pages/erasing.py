"""A removed account: the export of its posts and files, and then its erasure."""

import msgspec
from flask import Response, g, request
from flask.typing import ResponseReturnValue
from msgspec.structs import replace

from duepost import clock
from duepost.decoding import decode
from duepost.errors import Conflict
from duepost.maintenance import erasing
from duepost.model.requests import PageQuery, PostQuery
from duepost.scheduling import bulk_retry, post_files, post_queries
from duepost.schemas.accounts import Erasure
from duepost.sheets import export
from duepost.web.console import revisions
from duepost.web.console.site import done, page, render

# Lambda's replies hold 6 MB, and escaping can treble a text that isn't ASCII.
MAX_EXPORT_BYTES = 2_000_000


@page("GET", "/accounts/<name>/erase", "erase_account")
def ask_to_erase(name: str) -> ResponseReturnValue:
    account = erasing.erasable(name, g.actor)
    query = PageQuery(cursor=request.args.get("cursor") or None)
    return render("erase.html", account=account, files=post_files.page(account.id, query, g.actor))


@page("GET", "/accounts/<name>/export", "erase_account")
def export_posts(name: str) -> ResponseReturnValue:
    """All of them or none: an export that lacked some would be trusted, and they would be lost."""
    account = erasing.erasable(name, g.actor)
    query, stop_at = PostQuery(account=account.id), clock.now() + bulk_retry.TIME_IN_A_REQUEST
    found = post_queries.page(query, g.actor)
    posts = found.items
    while found.cursor and clock.now() < stop_at:
        found = post_queries.page(replace(query, cursor=found.cursor), g.actor)
        posts = posts + found.items
    data = export.to_csv(msgspec.json.decode(msgspec.json.encode(posts)))
    if found.cursor or len(data) > MAX_EXPORT_BYTES:
        raise Conflict(
            "This account has too many posts to download here. At a terminal, run: "
            f"duepost export posts.csv --account {account.id} --files files"
        )
    reply = Response(data, mimetype="text/csv")
    reply.headers.set("Content-Disposition", "attachment", filename=f"posts-{account.id}.csv")
    return reply


@page("POST", "/accounts/<name>/erase", "erase_account")
def erase_account(name: str) -> ResponseReturnValue:
    revisions.require_account_as_seen(erasing.erasable(name, g.actor))
    confirmation = decode({"username": request.form.get("username", "")}, Erasure)
    account = erasing.erase(name, confirmation, g.actor)
    return done(f"@{account.username} is being erased. It takes about two hours.", "/accounts")
