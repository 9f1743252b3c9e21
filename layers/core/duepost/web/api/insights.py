"""The figures of posts and accounts."""

from duepost.insights import reporting
from duepost.model.actor import Actor
from duepost.schemas.insights import AccountReport, PeriodQuery, PostInsights, ReportQuery
from duepost.web.api.routing import route


@route("GET", "/v1/posts/{post_id}/insights", "read")
def get_post_insights(post_id: str, actor: Actor) -> PostInsights:
    """Show a post's latest figures, and those at each age.

    A figure that has not been read is null.
    """
    return reporting.of_post(post_id, actor)


@route("GET", "/v1/accounts/{account}/insights", "read")
def get_account_insights(account: str, query: ReportQuery, actor: Actor) -> AccountReport:
    """Report on an account's posts, its audience and its best times.

    The first request after connecting collects, and takes some seconds.
    """
    return reporting.report(account, query, actor)


@route("POST", "/v1/accounts/{account}/insights/refresh", "refresh_insights")
def refresh_account_insights(account: str, query: PeriodQuery, actor: Actor) -> AccountReport:
    """Collect a period's figures now, and give its report.

    The report's `collection` says if anything stood in the way, or is left for later.
    """
    return reporting.refresh(account, query, actor)
