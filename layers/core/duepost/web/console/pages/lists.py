"""Posts by state, and the drafts that wait for approval. Both can be searched."""

from flask import g, request
from flask.typing import ResponseReturnValue

from duepost.accounts import account_queries
from duepost.decoding import decode
from duepost.errors import Invalid, Unavailable
from duepost.model.requests import MAX_LABEL_LENGTH, MAX_SEARCH_LENGTH, PostQuery
from duepost.scheduling import post_queries
from duepost.schemas.posts import PostPage
from duepost.web import problems
from duepost.web.console import change_form
from duepost.web.console.list_filter import STATE_NAMES, ListFilter
from duepost.web.console.site import page, plain, render

POSTS_A_PAGE, DRAFTS_A_PAGE = 50, 20


@page("GET", "/posts", "read")
def list_posts() -> ResponseReturnValue:
    wanted = ListFilter.asked()
    order = "asc" if wanted.state == "pending" else "desc"
    return _list("posts.html", wanted, order, POSTS_A_PAGE)


@page("GET", "/drafts", "read")
def list_drafts() -> ResponseReturnValue:
    return _list("drafts.html", ListFilter.asked("draft"), "asc", DRAFTS_A_PAGE)


def _list(template: str, wanted: ListFilter, order: str, limit: int) -> ResponseReturnValue:
    paging = {"order": order, "limit": limit, "cursor": request.args.get("cursor") or None}
    found, status, error = PostPage([], None), 200, None
    try:
        found = post_queries.page(decode(wanted.given | paging, PostQuery), g.actor)
    except (Invalid, Unavailable) as refusal:
        if not wanted.is_search:
            raise
        # The page stays, so that what was typed can be corrected or tried again.
        problem = problems.describe(refusal)
        status, error = problem.status, plain(problem)
    return render(
        template,
        status,
        found=found,
        error=error,
        wanted=wanted,
        order=order,
        states=STATE_NAMES,
        accounts=account_queries.every(g.actor),
        offered=change_form.offered(wanted.state),
        longest={"q": MAX_SEARCH_LENGTH, "label": MAX_LABEL_LENGTH},
    )
