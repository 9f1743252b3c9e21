"""A post's figures, and an account's report. A figure that is not known is null, never 0."""

from datetime import date, datetime
from typing import Annotated, Literal

from msgspec import Meta, Struct

from duepost.model.figures import Age, Kind
from duepost.model.shapes import Strict

MAX_DAYS = 186
DEFAULT_DAYS = 90

# Why nothing is being collected.
Obstacle = Literal[
    "missing_scope", "no_token", "removed", "paused", "outage", "throttled", "budget", "error"
]
# The age at which posts are compared: at a day, or at their latest reading after a week or more.
Basis = Literal["day", "settled"]
Verdict = Literal["found", "too_few", "too_alike", "no_difference"]


class PeriodQuery(Strict, frozen=True):
    """Days in the account's zone. Without any of these, the last 90."""

    month: Annotated[str, Meta(max_length=20, description="Such as 2027-03.")] | None = None
    days: Annotated[int, Meta(description="The last so many, with today.")] | None = None
    since: Annotated[str, Meta(max_length=20, description="Such as 2027-03-01.")] | None = None
    until: Annotated[str, Meta(max_length=20, description="The last day, included.")] | None = None


class ReportQuery(PeriodQuery, frozen=True):
    cursor: Annotated[str, Meta(max_length=200)] | None = None


class Figures(Struct, frozen=True, kw_only=True):
    views: int | None = None
    likes: int | None = None
    replies: int | None = None
    reposts: int | None = None
    quotes: int | None = None
    shares: int | None = None


class AgedFigures(Figures, frozen=True, kw_only=True):
    read_at: datetime | None = None
    age_seconds: Annotated[int | None, Meta(description="The post's age at `read_at`.")] = None


class ReadingView(AgedFigures, frozen=True, kw_only=True):
    age: Annotated[Age | None, Meta(description="The age that it stands for, if any.")]


class PartFigures(AgedFigures, frozen=True, kw_only=True):
    part: int
    threads_id: str


class CollectionView(Struct, frozen=True, kw_only=True):
    collected_at: datetime | None
    behind: Annotated[bool, Meta(description="Posts or figures wait for a later run.")]
    obstacle: Obstacle | None
    message: Annotated[str | None, Meta(description="The obstacle, and what to do about it.")]
    resumes_at: datetime | None


class PostInsights(AgedFigures, frozen=True, kw_only=True):
    """The latest figures of the post's first part."""

    post_id: str
    threads_id: str | None
    readings: list[ReadingView]
    later_parts: list[PartFigures]
    collection: CollectionView
    sample: bool


class ReportedPost(AgedFigures, frozen=True, kw_only=True):
    threads_id: str
    post_id: Annotated[str | None, Meta(description="Null if it was made outside duepost.")]
    published_at: datetime
    kind: Kind
    excerpt: str
    labels: tuple[str, ...]
    permalink: str | None
    deleted: bool
    views_at_one_day: int | None
    late_seconds: int | None
    on_time: bool | None
    rescued: bool | None


class Totals(Figures, frozen=True, kw_only=True):
    """Sums of the latest figures of the period's posts."""

    posts: int
    posts_with_figures: int
    engagement_rate: Annotated[
        float | None, Meta(description="The other five figures over views, where all are known.")
    ]
    profile_views: int | None
    followers: int | None
    follower_change: int | None
    followers_since: Annotated[date | None, Meta(description="Where the change is counted from.")]


class Typical(Struct, frozen=True, kw_only=True):
    """The median post, among those that have a reading at the report's `basis`."""

    posts: int
    compared: int
    median_views: float | None
    median_likes: float | None


class Group(Typical, frozen=True, kw_only=True):
    name: str


class Day(Struct, frozen=True, kw_only=True):
    day: date
    posts: int
    views: Annotated[int | None, Meta(description="So far, of the posts published that day.")]
    profile_views: Annotated[int | None, Meta(description="Threads counts Pacific days.")]
    followers: int | None


class DeliverySummary(Struct, frozen=True, kw_only=True):
    published: int
    on_time: Annotated[int, Meta(description="Live within a minute of their time.")]
    rescued: Annotated[int, Meta(description="Published by duepost alone after a failure.")]
    failed: int


class GridCell(Struct, frozen=True, kw_only=True):
    weekday: Annotated[int, Meta(description="Monday is 0.")]
    hour: int
    posts: int
    lift: Annotated[float, Meta(description="Median views, as a multiple of the usual.")]


class Suggestion(Struct, frozen=True, kw_only=True):
    slot: Annotated[str, Meta(description='A rule for slots, such as "weekdays 18:00".')]
    posts: int
    lift: Annotated[float, Meta(description="Median views, as a multiple of other times'.")]


class BestTimes(Struct, frozen=True, kw_only=True):
    verdict: Verdict
    message: str
    since: date
    posts: int
    posts_at_one_day: Annotated[int, Meta(description="The others were a week old or more.")]
    suggestions: list[Suggestion]
    grid: list[GridCell]


class AccountReport(Struct, frozen=True, kw_only=True):
    account: str
    username: str
    timezone: str
    since: date
    until: date
    sample: Annotated[bool, Meta(description="The figures are made up, for the demo.")]
    collection: CollectionView
    totals: Totals
    delivery: DeliverySummary
    basis: Basis
    typical: Typical
    typical_before: Annotated[
        Typical | None, Meta(description="Of as many days before, if both have one-day readings.")
    ]
    days: list[Day]
    kinds: list[Group]
    labels: list[Group]
    best_posts: list[ReportedPost]
    best_times: BestTimes
    posts: Annotated[list[ReportedPost], Meta(description="Newest first. `cursor` gives more.")]
    cursor: str | None
