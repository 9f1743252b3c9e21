"""/v1/series"""

from typing import Any

from duepost.model.actor import Actor
from duepost.model.post_view import PostView
from duepost.scheduling.series import managing, series_queries
from duepost.schemas.series import (
    DateRequest,
    DryRun,
    NewSeries,
    SeriesBody,
    SeriesPage,
    SeriesQuery,
    SeriesView,
)
from duepost.web.api.routing import route


@route("POST", "/v1/series", "create", status=201, accepts=NewSeries)
def create_series(
    data: Any, query: DryRun, actor: Actor, idempotency_key: str | None
) -> SeriesView:
    """Start a series: a post that repeats by a rule.

    An author may only save a draft, which makes no post until it is approved.
    """
    return managing.create(data, actor, idempotency_key=idempotency_key, dry_run=query.dry_run)


@route("GET", "/v1/series", "read")
def list_series(query: SeriesQuery, actor: Actor) -> SeriesPage:
    """List series, oldest first. Those that are over come last."""
    return series_queries.page(query, actor)


@route("GET", "/v1/series/{series_id}", "read")
def get_series(series_id: str, actor: Actor) -> SeriesView:
    """Show a series, with its coming dates."""
    return series_queries.get(series_id, actor)


@route("PATCH", "/v1/series/{series_id}", "edit", accepts=SeriesBody)
def edit_series(
    series_id: str, data: Any, query: DryRun, actor: Actor, revision: int | None
) -> SeriesView:
    """Edit the dates that are still to come.

    Fields that are left out stay, and null clears one. A date that someone edited, moved or
    skipped stays so. An author may only edit a draft.
    """
    return managing.edit(series_id, data, actor, revision, dry_run=query.dry_run)


@route("POST", "/v1/series/{series_id}/approve", "approve")
def approve_series(series_id: str, actor: Actor, revision: int | None) -> SeriesView:
    """Approve a draft series. It begins with its next date."""
    return managing.approve(series_id, actor, revision)


@route("POST", "/v1/series/{series_id}/pause", "pause")
def pause_series(series_id: str, actor: Actor, revision: int | None) -> SeriesView:
    """Pause a series, and withdraw its waiting posts."""
    return managing.pause(series_id, actor, revision)


@route("POST", "/v1/series/{series_id}/resume", "pause")
def resume_series(series_id: str, actor: Actor, revision: int | None) -> SeriesView:
    """Resume a series.

    Of the dates that passed meanwhile, the latest goes out now, if it is within the lateness limit.
    """
    return managing.resume(series_id, actor, revision)


@route("POST", "/v1/series/{series_id}/end", "cancel")
def end_series(series_id: str, actor: Actor, revision: int | None) -> SeriesView:
    """End a series for good, and withdraw its waiting posts.

    An author may only end a draft.
    """
    return managing.end(series_id, actor, revision)


@route("POST", "/v1/series/{series_id}/dates", "pause")
def open_series_date(series_id: str, body: DateRequest, actor: Actor) -> PostView:
    """Give the post of one coming date, to edit or move it; or skip that date.

    If the date has no post yet, it is made now.
    """
    return managing.post_for(series_id, body, actor)
