"""The first page: whatever needs a person, each with its cause and what fixes it."""

from flask import g, request
from flask.typing import ResponseReturnValue
from msgspec.structs import replace

from duepost.health import attention
from duepost.web.console import display, file_names
from duepost.web.console.site import page, render


@page("GET", "/", "read")
def show_attention() -> ResponseReturnValue:
    found = attention.read(g.actor, request.args.get("failed"), request.args.get("waiting"))
    failed = file_names.in_errors(found.failed.items)
    reconnected = {post.account for post in failed if display.outlived_dead_token(post)}
    return render(
        "attention.html",
        outage=found.outage,
        failed=replace(found.failed, items=failed),
        waiting=file_names.in_errors(found.pending.items),
        waiting_cursor=found.pending.cursor,
        accounts=found.accounts,
        accounts_to_fix=[each for each in found.accounts if each.advice],
        reconnected=[each for each in found.accounts if each.id in reconnected],
        paused=[each for each in found.accounts if each.paused],
        drafts=found.drafts,
        pressing_drafts=found.pressing_drafts,
        waiting_drafts=found.waiting_drafts,
        series=found.series,
        up_next=found.up_next,
    )
