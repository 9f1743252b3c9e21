"""`client.insights`"""

from datetime import date
from typing import TypedDict, Unpack

from msgspec.structs import replace

from duepost.client.connection import Connection, path
from duepost.schemas.insights import AccountReport, PostInsights


class Period(TypedDict, total=False):
    """Days in the account's zone. `month` is as in "2027-03". Without any, the last 90 days."""

    month: str | None
    days: int | None
    since: date | str | None
    until: date | str | None


class Insights:
    """An `account` is a username or an id."""

    def __init__(self, connection: Connection) -> None:
        self._call = connection.call

    def post(self, post_id: str) -> PostInsights:
        return self._call(PostInsights, "GET", path("posts", post_id, "insights"))

    def report(self, account: str, **period: Unpack[Period]) -> AccountReport:
        """With all the period's posts."""
        where = path("accounts", account, "insights")
        return self._whole(self._call(AccountReport, "GET", where, query=period))

    def refresh(self, account: str, **period: Unpack[Period]) -> AccountReport:
        """Collects now. The report's `collection` says if anything stood in the way."""
        where = path("accounts", account, "insights", "refresh")
        return self._whole(self._call(AccountReport, "POST", where, query=period))

    def _whole(self, report: AccountReport) -> AccountReport:
        where = path("accounts", report.account, "insights")
        while report.cursor:
            query = {"since": report.since, "until": report.until, "cursor": report.cursor}
            more = self._call(AccountReport, "GET", where, query=query)
            report = replace(report, posts=report.posts + more.posts, cursor=more.cursor)
        return report
