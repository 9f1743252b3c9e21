"""How the fake behaves wherever real Threads is slow, or its behaviour is unknown."""

from dataclasses import dataclass
from typing import Literal, get_args, get_origin

from .errors import ERRORS, GraphError


@dataclass(frozen=True, slots=True, kw_only=True)
class Profile:
    """Times are in seconds. An error is a name from `ERRORS` or a `GraphError`."""

    # A call takes effect when its latency has passed.
    latency: float = 0
    create_latency: float | None = None  # in place of `latency`
    publish_latency: float | None = None
    jitter: float = 0  # each latency varies evenly by up to this share, either way

    # From creation to FINISHED.
    text_ready: float = 0
    image_ready: float = 0
    video_ready: float = 0
    carousel_ready: float = 0

    publishable_lag: float = 0  # from FINISHED until publish stops answering 24/4279009
    item_lag: float = 0  # from an item's FINISHED until 100/4279004 stops
    status_lag: float = 0  # from going live to PUBLISHED
    list_lag: float = 0  # from going live to showing in lists
    status_while_lagging: Literal["FINISHED", "IN_PROGRESS"] = "FINISHED"
    status_retention: float | None = None  # how long PUBLISHED or EXPIRED stays readable
    video_reply_wait: float = 40  # a video reply published sooner after FINISHED loses its parent

    second_publish: Literal["second_post", "same_id", "error"] = "second_post"
    second_publish_error: str | GraphError = "code_100"
    dead_container_error: str | GraphError = "not_found"  # on publishing ERROR or EXPIRED
    reuse_items: bool = True  # an item may serve a second carousel parent

    post_quota: int = 250
    reply_quota: int = 1000
    delete_quota: int = 100
    location_search_quota: int = 500
    replies_use_post_quota: bool = False
    quota_lag: float = 0  # from a use until the counters show it
    over_quota_error: str | GraphError = "over_quota"

    text_count: Literal["emoji_as_bytes", "bytes", "characters"] = "emoji_as_bytes"
    code_100_under_500: bool = False  # every code 100 comes with HTTP 500
    translated: bool = False  # every error carries Spanish `error_user_*` texts

    drop_hash: bool = True  # the tag that becomes the topic is read back without its `#`
    omit_permalink: bool = False
    timestamp: Literal["publish", "create"] = "publish"
    reply_keeps_topic: bool = False
    longest_page: int = 100  # a list gives no more at once, whatever was asked for
    oldest_first: bool = False
    inclusive_bounds: bool = True  # of `since` and `until`

    post_total_value: bool = False  # a post's figures come as `total_value`, not `values`
    used_percent: int = 1  # the usage header's `total_time`, which runs ahead of `call_count`

    numeric_user_id: bool = True  # in the reply to the code exchange
    old_token_survives_refresh: bool = True
    early_refresh_error: str | GraphError = "code_100"

    def __post_init__(self) -> None:
        # A misspelt switch would quietly test the default behaviour instead.
        for name, kind in Profile.__annotations__.items():
            value = getattr(self, name)
            origin: object = get_origin(kind)
            if origin is Literal and value not in get_args(kind):
                raise ValueError(f"{name} must be one of {get_args(kind)}, not {value!r}")
            if name.endswith("_error") and isinstance(value, str) and value not in ERRORS:
                raise ValueError(f"{name} must be one of {sorted(ERRORS)}, not {value!r}")

    def latency_of(self, method: str, edge: str) -> float:
        """Before jitter."""
        own = {"threads": self.create_latency, "threads_publish": self.publish_latency}.get(edge)
        return own if method == "POST" and own is not None else self.latency

    def readiness(self, media_type: str) -> float:
        seconds: float = getattr(self, f"{media_type.lower()}_ready")
        return seconds


INSTANT = Profile()
# The call times are those of two recordings of real Threads. The processing times are assumed.
STANDARD = Profile(
    latency=0.12,
    create_latency=2.3,
    publish_latency=3.1,
    jitter=0.2,
    text_ready=1,
    image_ready=4,
    video_ready=25,
    carousel_ready=2,
)
PROFILES = {"instant": INSTANT, "standard": STANDARD}
