"""Saying whether an unconfirmed or a held post is live. Its page calls Threads."""

from typing import Any

from flask import g, redirect, request
from flask.typing import ResponseReturnValue

from duepost.decoding import decode
from duepost.errors import Conflict, Unavailable
from duepost.model.requests import Resolution
from duepost.scheduling import post_queries, resolving
from duepost.schemas.posts import ResolvedPost
from duepost.web.console import revisions
from duepost.web.console.site import done, page, render

CANDIDATES_SHOWN = 20


@page("GET", "/posts/<post_id>/resolve", "resolve")
def ask_if_live(post_id: str) -> ResponseReturnValue:
    post = post_queries.get(post_id, g.actor)
    if "resolve" not in post.actions:  # Threads or someone else has settled it meanwhile.
        return redirect(f"/posts/{post.id}", 303)
    try:
        candidates = resolving.candidates(post_id, g.actor)
    except (Conflict, Unavailable) as error:
        return render("resolve.html", post=post, candidates=[], no_list=str(error))
    return render("resolve.html", post=post, candidates=candidates[:CANDIDATES_SHOWN])


@page("POST", "/posts/<post_id>/resolve", "resolve")
def resolve_post(post_id: str) -> ResponseReturnValue:
    answer: dict[str, Any] = {"live": request.form.get("live") == "yes"}
    if answer["live"]:
        pasted = request.form.get("link", "").strip()
        answer["threads_id"] = pasted or request.form.get("threads_id") or None
    try:
        post = resolving.resolve(post_id, decode(answer, Resolution), g.actor, revisions.seen())
    except Unavailable as error:
        return done(f"Nothing is recorded, since that can't be checked. {error}", bad=True)
    return done(_recorded(post, answer["live"]), f"/posts/{post.id}", bad=post.overruled)


def _recorded(post: ResolvedPost, live: bool) -> str:
    if post.overruled:
        return "Threads now shows it as live, so that is what duepost has recorded."
    if not live:
        return (
            f"Recorded as not live. You can {'release' if post.status == 'held' else 'retry'} it."
        )
    return "Recorded as live." + (" The next part stays held." if post.status == "held" else "")
