"""Which faults strike, and when. All stay within the two assumptions in docs/guarantees.md."""

from collections import Counter
from dataclasses import dataclass, field, replace

from duepost_tools.fake_threads import ERRORS, INSTANT, STANDARD, Fault
from duepost_tools.fake_threads.faults import BREAKDOWNS
from tests.world import START

# Each fault with the highest chance that it gets, for each occasion on which it could strike.
HARMLESS = {
    "lost reply": 0.1,
    "throttling": 0.1,
    "overlapping tick": 0.5,
    "repeated message": 0.3,
    "early message": 0.3,
    "unreadable message": 0.02,
    "unprocessed keys": 0.3,
    "cold start": 0.5,
}
HARMFUL = {
    "crash before": 0.02,
    "crash after": 0.02,
    "stall before": 0.04,
    "stall after": 0.04,
    "crash at publish": 0.3,
    "stall at publish": 0.3,
    "every try throttled": 0.04,
    "every reply lost": 0.04,
    "partial batch failure": 0.3,
    "stale index": 0.7,
    "missed tick": 0.3,
    "lost message": 0.2,
    "reordered message": 0.3,
    "Threads error": 0.2,
    "publish error": 0.5,
    "publish error, yet live": 0.5,
    "publish lands late": 0.3,
    "card refused": 0.8,
    "container fate": 0.15,
    "slow reply": 0.1,
    "post vanishes": 0.05,
}
FAULTS = HARMLESS | HARMFUL

TRANSIENT = ("code_1", "code_2", "timeout", "broken_connection", "non_json_5xx", "throttled")
_ANY_ERROR = (*ERRORS, *BREAKDOWNS)
# The second assumption: a publish that is refused with 24/4279009 did not go live.
_AMBIGUOUS = tuple(name for name in _ANY_ERROR if name not in ("not_found", "translated"))
_MEDIA_ERRORS = ("UNKNOWN", "FAILED_DOWNLOADING_VIDEO", "INVALID_DURATION")

# The other values of every switch of the fake. Lags stay under the shortest `RetryDelaySeconds`.
SWITCHES = {
    "latency": (0.05, 0.3, 2),
    "create_latency": (2.3, 8),
    "publish_latency": (3.1, 8),
    "jitter": (0.2, 0.5),
    "text_ready": (1, 5),
    "image_ready": (4, 20),
    "video_ready": (25, 90, 400),
    "carousel_ready": (2, 15),
    "publishable_lag": (2, 30, 100),
    "item_lag": (3, 30),
    "status_lag": (0.1, 0.5, 1),  # As a share of the longest lag that the first assumption allows.
    "list_lag": (3, 40, 900),
    "status_while_lagging": ("IN_PROGRESS",),
    "status_retention": (5, 300, 3600),
    "video_reply_wait": (0,),
    "second_publish": ("same_id", "error"),
    "second_publish_error": ("code_1", "code_10"),
    "dead_container_error": ("code_100", "code_1"),
    "reuse_items": (False,),
    "post_quota": (2, 4),
    "reply_quota": (1, 3),
    "delete_quota": (1,),
    "location_search_quota": (1,),
    "replies_use_post_quota": (True,),
    "quota_lag": (60,),
    "over_quota_error": ("throttled", "code_100", "code_1"),
    "text_count": ("bytes", "characters"),
    "code_100_under_500": (True,),
    "translated": (True,),
    "drop_hash": (False,),
    "omit_permalink": (True,),
    "post_total_value": (True,),
    "used_percent": (60,),
    "timestamp": ("create",),
    "reply_keeps_topic": (True,),
    "longest_page": (1, 3),
    "oldest_first": (True,),
    "inclusive_bounds": (False,),
    "numeric_user_id": (False,),
    "old_token_survives_refresh": (False,),
    "early_refresh_error": ("code_1",),
}
SLOWNESS = ("text_ready", "image_ready", "video_ready", "carousel_ready")
# A publish takes effect at most this many seconds after it was sent.
LATEST_LANDING = 25


def draw_profile(random, retry_delay):
    chosen = {name: random.choice(each) for name, each in SWITCHES.items() if random.random() < 0.2}
    if "status_lag" in chosen:
        chosen["status_lag"] *= retry_delay - LATEST_LANDING - 1
    return replace(random.choice((INSTANT, STANDARD)), **chosen)


def draw_chances(random, faults):
    """Each world gets only some of the faults, since a frequent one would hide the others."""
    share = random.choice((0.25, 0.5, 0.9))
    return {name: top * random.random() for name, top in faults.items() if random.random() < share}


@dataclass(frozen=True)
class Outage:
    """Times are seconds from the start of the run."""

    begins: float
    ends: float
    error: str = "code_2"
    writes_only: bool = False
    # The number of the one account that it strikes.
    account: int | None = None

    @property
    def kind(self):
        if self.account is not None:
            return "one account"
        return "writes only" if self.writes_only else "all calls"


def draw_outage(random, longest):
    begins = random.uniform(0, 600)
    scope = random.choice(({}, {"writes_only": True}, {"account": 0}))
    error = random.choice((*TRANSIENT, "connect_error", "throttled_429"))
    return Outage(begins, begins + random.uniform(0.1, 1) * longest, error, **scope)


@dataclass
class Weather:
    random: object
    note: object
    outages: tuple = ()
    chances: dict = field(default_factory=dict)
    # A fault, and the number of the one call that it strikes.
    aim: tuple[str, int] | None = None
    calls: int = 0
    struck: Counter = field(default_factory=Counter)

    def next_call(self):
        self.calls += 1
        return self.calls

    def strikes(self, fault, call=None):
        chance = self.chances.get(fault)
        if (chance and self.random.random() < chance) or (fault, call) == self.aim:
            self.struck[fault] += 1
            self.note(f"FAULT {fault}")
            return True
        return False

    def outage(self, now, kind, account):
        """The fault, if an outage strikes this call. A publish may take effect all the same."""
        seconds = (now - START).total_seconds()
        for each in self.outages:
            strikes = each.account in (None, account) and not (each.writes_only and kind == "any")
            if strikes and each.begins <= seconds < each.ends:
                self.struck[f"outage of {each.kind}"] += 1
                return Fault(kind, each.error, goes_live=self.random.random() < 0.3)
        return None

    def for_threads(self, kind, call, has_card=False):
        """The fault, if any, for a "publish", a "create" or "any" other call."""
        pick = self.random.choice
        if kind == "publish":
            if self.strikes("publish error, yet live", call):
                return Fault(kind, pick(pick((_AMBIGUOUS, TRANSIENT))), goes_live=True)
            if has_card and self.strikes("card refused"):
                return Fault(kind, "link_attachment")
            if self.strikes("publish error"):
                return Fault(kind, pick(pick((_ANY_ERROR, TRANSIENT, ("not_found",)))))
            if self.strikes("post vanishes"):
                return Fault(kind, "vanishes", seconds=pick((0, 5, 300)))
        elif self.strikes("Threads error"):
            error = pick(pick((_ANY_ERROR, TRANSIENT, TRANSIENT)))
            return Fault(kind, error, goes_live=pick((False, True)))
        if self.strikes("transient Threads error"):
            return Fault(kind, pick(TRANSIENT))
        if self.strikes("container fate"):
            fate = pick(("container_error", "lost", "expired", "in_progress"))
            # Processing takes long from the start, or not at all.
            kind = "create" if fate == "in_progress" else kind
            seconds, message = pick((8, 90, 1000)), pick(_MEDIA_ERRORS)
            return Fault(kind, fate, seconds=seconds, error_message=message)
        if self.strikes("slow reply"):
            return Fault(kind, "slow", seconds=pick((2, 15, 30)))
        return None
