"""Writing and editing a post. The form is checked as it is typed, by a dry run of the service."""

from contextlib import suppress
from typing import Any
from urllib.parse import urlencode

import msgspec
from flask import Response, g, get_template_attribute, request
from flask.typing import ResponseReturnValue

from duepost import aws, clock
from duepost.accounts import account_queries
from duepost.errors import Conflict, DuepostError, Invalid, KeyReused, NotFound, RevisionMismatch
from duepost.model.post_view import PostView
from duepost.model.requests import MAX_ACCOUNTS, ContentInput, Retry
from duepost.scheduling import changing, creating, crossposting, post_queries, retrying
from duepost.schemas.series import SeriesView
from duepost.web import problems
from duepost.web.console import (
    composer_page,
    outlook,
    part_splitting,
    post_form,
    revisions,
    series_form,
    times,
)
from duepost.web.console.display import counted
from duepost.web.console.fields import Form
from duepost.web.console.site import done, form_key, page
from duepost.web.replies import json_reply

_NO_SECOND = "This form had made this post already, so there is no second one."


def reopen(form: Form) -> Response:
    """Shows a form again that was typed in an earlier session. It acts on nothing."""
    return composer_page.show(post_form.received(form), unsent=True)


@page("GET", "/compose", "create")
def compose() -> ResponseReturnValue:
    original = None
    if copied := request.args.get("copy"):
        form = post_form.duplicated(original := post_queries.get(copied, g.actor))
    else:
        at = times.linked(request.args.get("at", "")) or times.next_hour()
        form = post_form.blank(request.args.get("account", ""), at)
    # With the key in its address, a filled form is the same one after Back, even without script.
    form["once"] = request.args.get("once", "")
    form["repeat"] = request.args.get("repeat", "")
    return composer_page.show(form, original=original)


@page("POST", "/compose", "create", reopen=reopen)
def create_post() -> ResponseReturnValue:
    form = post_form.received(request.form)
    key, made = form_key(form), composer_page.made_by(form)
    # One form makes either posts or a series, however it is changed and sent again.
    if made if series_form.is_series(form) else composer_page.series_made_by(form):
        return composer_page.show(form, 409, resent=True)
    if series_form.is_series(form):
        return _start_series(form, key)
    chosen = set(post_form.accounts(form))
    # Other accounts in place of the first ones are an edit, not the rest of a crosspost.
    if not all(chosen & {post.account, post.username} for post in made):
        return composer_page.show(form, 409, resent=True)
    try:
        timing, warnings = post_form.timing(form)
        posts = _schedule(form, timing | {"draft": form.get("intent") != "schedule"}, key)
    except (DuepostError, *aws.ERRORS) as error:
        if made and (isinstance(error, KeyReused) or len(made) == len(chosen)):
            return composer_page.show(form, 409, resent=True)
        return _refused(form, error)
    if len(posts) > 1:
        address = f"/crossposts?{urlencode([('post', post.id) for post in posts])}"
        return done(" ".join([_made_words(posts, made), *warnings]), address)
    words = [_NO_SECOND] if made else []
    return done(" ".join([*words, outlook.of(posts[0]), *warnings]), f"/posts/{posts[0].id}")


def _start_series(form: Form, key: str) -> ResponseReturnValue:
    try:
        series = series_form.create(form, key, draft=form.get("intent") != "schedule")
    except (DuepostError, *aws.ERRORS) as error:
        if isinstance(error, Conflict) and error.type == "idempotency-key-reused":
            return composer_page.show(form, 409, resent=True)
        return _refused(form, error)
    return done(composer_page.series_outlook(series), f"/series/{series.id}")


def _schedule(
    form: Form, fields: dict[str, Any], key: str | None = None, *, dry_run: bool = False
) -> list[PostView]:
    names, data = post_form.accounts(form), post_form.body(form) | fields
    if len(names) > MAX_ACCOUNTS:
        raise Invalid.at("accounts", f"Choose at most {MAX_ACCOUNTS} accounts.")
    if len(names) > 1:
        data |= {"accounts": names}
        return crossposting.schedule(data, g.actor, idempotency_key=key, dry_run=dry_run)
    data |= {"account": names[0]}
    return [creating.schedule(data, g.actor, idempotency_key=key, dry_run=dry_run)]


def _made_words(posts: list[PostView], before: list[PostView]) -> str:
    new = len(posts) - len(before)
    words = [f"Made {counted(new, 'post')}."] if new else []
    if before:
        words.append(f"This form had made {len(before)} already, so no account has a second one.")
    return " ".join(words)


@page("POST", "/compose/reopen", "create", reopen=reopen)
def reopen_form() -> ResponseReturnValue:
    """For Back, a reload, a split, and turning a used form into an edit. It acts on nothing."""
    form = post_form.received(request.form)
    if not (part := form.pop("split_part", None)):
        return composer_page.show(form)
    try:
        return composer_page.show(part_splitting.split(form, part), focused=part)
    except Invalid as error:
        return _refused(form, error)


@page("GET", "/posts/<post_id>/edit", "edit")
def edit_post(post_id: str) -> ResponseReturnValue:
    try:
        post = changing.open_for_editing(post_id, g.actor)
    except Conflict as error:
        return done(str(error), f"/posts/{post_id}", bad=True)
    form = post_form.filled(post)
    form["post"], form["revision"] = post.id, str(post.revision)
    return composer_page.show(form)


@page("POST", "/posts/<post_id>/edit", "edit", reopen=reopen)
def save_post(post_id: str) -> ResponseReturnValue:
    form, post = post_form.received(request.form), post_queries.get(post_id, g.actor)
    form["post"] = post_id
    try:
        timing, warnings = post_form.timing(form, post)
        patch = dict.fromkeys(ContentInput.__struct_fields__) | post_form.body(form) | timing
        post = changing.edit(post_id, patch, g.actor, revisions.seen())
        form["revision"] = str(post.revision)
        if form.get("intent") == "retry":
            retry = Retry(scheduled_at=post.scheduled_at if _is_ahead(post) else None)
            key = form_key(form)
            post = retrying.retry(post_id, retry, g.actor, post.revision, idempotency_key=key)
    except RevisionMismatch:
        return composer_page.show(form, 409)
    except (DuepostError, *aws.ERRORS) as error:
        return _refused(form, error)
    return done(" ".join(["Edited.", outlook.of(post), *warnings]), f"/posts/{post_id}")


@page("POST", "/compose/check", "create")
def check_post() -> ResponseReturnValue:
    form, account = post_form.received(request.form), None
    with suppress(NotFound):
        account = account_queries.get(form.get("account", ""), g.actor)
    contents, errors, warnings = post_form.sketch(form), list[str](), list[str]()
    coming = ""
    try:
        if series_form.is_series(form):
            series = _try_series(form)
            coming = get_template_attribute("parts/series.html", "coming")(series)
            warnings = list(series.warnings)
        else:
            contents, warnings = _try_posts(form)
    except (Invalid, Conflict) as error:
        errors = composer_page.in_words(error)
    thread = get_template_attribute("parts/preview.html", "thread")
    remarks = get_template_attribute("parts/composing.html", "remarks")
    return json_reply(
        {
            "preview": str(thread(contents, account.username if account else "you")),
            "remarks": f"{coming}{remarks(errors, warnings)}",
            "lengths": post_form.lengths(form),
            "addresses": post_form.addresses(form),
        }
    )


def _try_series(form: Form) -> SeriesView:
    if edited := series_form.edited_by(form):
        return series_form.save(form, edited, dry_run=True)
    return series_form.create(form, None, draft=True, dry_run=True)


def _try_posts(form: Form) -> tuple[list[dict[str, Any]], list[str]]:
    """The content as it would be stored, and the warnings."""
    edited = composer_page.edited_by(form)
    timing, warnings = post_form.timing(form, edited)
    posts = _schedule(form, timing | {"draft": True}, dry_run=True)
    own = {it.account: it for it in ([edited] if edited else composer_page.made_by(form))}
    if len(posts) > 1:
        warnings.append(f"Each of {len(posts)} accounts gets a post of its own.")
    for post in posts:
        warnings += post.warnings
        if form.get("when") == "slot":
            whose = f" of @{post.username}" if len(posts) > 1 else ""
            slot = times.in_sentence(post.scheduled_at)
            warnings.append(f"The next free slot{whose} is {slot}.")
        warnings += _expectations(post if timing else edited or post, own.get(post.account))
    return msgspec.to_builtins(posts[0].contents), list(dict.fromkeys(warnings))


def _expectations(post: PostView, own: PostView | None) -> list[str]:
    """`own` is the stored post that the form stands for, which is no other post at that time."""
    account = account_queries.get(post.account, g.actor)
    said = [hindered] if (hindered := outlook.hindrance(account)) else []
    if _is_ahead(post):
        said += outlook.about_time(account, post.scheduled_at, own.id if own else None)
    return said


def _is_ahead(post: PostView) -> bool:
    return post.scheduled_at > clock.now()


def _refused(form: Form, error: Exception) -> Response:
    """The form comes back as it was typed, key included: a write in doubt can't be doubled."""
    status = problems.describe(error).status if isinstance(error, DuepostError) else 503
    return composer_page.show(form, status, error)
