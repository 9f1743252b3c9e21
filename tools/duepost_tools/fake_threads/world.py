"""Everything that the fake remembers."""

import base64
import random
from collections import defaultdict, deque
from dataclasses import dataclass, field
from datetime import date

from .errors import Refusal
from .profile import Profile

HOUR = 3600
DAY = 24 * HOUR

Params = dict[str, str]


@dataclass(frozen=True, slots=True)
class Account:
    id: str
    username: str
    token: str  # the first one issued; a refresh leaves this field alone
    geo_gating: bool = True
    private: bool = False  # a refresh doesn't extend its grant


@dataclass(slots=True)
class Token:
    value: str
    account: Account
    scopes: frozenset[str]
    issued_at: float
    expires_at: float
    long_lived: bool
    grant_expires_at: float
    revoked: bool = False

    def require(self, scope: str) -> None:
        if scope not in self.scopes:
            raise Refusal("no_basic_scope" if scope == "threads_basic" else "code_10")


@dataclass(slots=True, kw_only=True)
class LivePost:
    id: str
    account: str  # the account's id
    username: str
    container_id: str | None
    at: float  # the moment it went live
    text: str  # as sent
    params: Params  # of its container
    parent_id: str | None  # the post that it really hangs under
    children: list[Params]  # the parameters of a carousel's items, in order
    spoilers: list[str]  # the stretches of the text that are hidden
    deleted: bool = False

    root_id: str | None = None
    child_ids: list[str] = field(default_factory=list)
    timestamp: int = 0  # as lists show it
    listed_at: float = 0
    vanishes_at: float | None = None  # when Threads itself removes it; `deleted` stays false
    # Set these to have them served. None is a metric that comes without a value.
    insights: dict[str, int | None] = field(default_factory=dict)

    @property
    def shortcode(self) -> str:
        return base64.urlsafe_b64encode(int(self.id).to_bytes(8)).decode().rstrip("=")

    @property
    def permalink(self) -> str:
        return f"https://www.threads.net/@{self.username}/post/{self.shortcode}"

    def exists(self, now: float) -> bool:
        return not self.deleted and (self.vanishes_at is None or now < self.vanishes_at)

    def list_order(self) -> tuple[int, str]:
        return self.timestamp, self.id


@dataclass(slots=True)
class Audience:
    """Set these to have them served."""

    followers: int = 0
    profile_views: dict[date, int] = field(default_factory=dict)  # by Pacific day


@dataclass(slots=True)
class Container:
    id: str
    account: Account
    params: Params
    created_at: float
    ready_at: float
    expires_at: float
    children: list[Params]
    error_message: str | None = None
    lost: bool = False
    has_parent: bool = False
    post: LivePost | None = None  # the first one made from it

    @property
    def is_item(self) -> bool:
        return self.params.get("is_carousel_item") == "true"


@dataclass(slots=True)
class Call:
    at: float
    name: str
    account: str | None  # the account's id, if the token is known
    params: Params  # without the token
    outcome: str  # "ok", a code such as "24/4279009" or "100", or a fault such as "timeout"
    target: str = ""  # the first step of the path: "me", or the id of a user, container or post
    token: str = field(default="", repr=False)
    fault: str | None = None  # the injected fault, if one struck
    arrived_at: float = 0  # `at` is when it took effect


@dataclass(slots=True)
class Grant:
    """An authorization code."""

    account: Account
    scopes: frozenset[str]
    redirect_uri: str
    expires_at: float
    used: bool = False


@dataclass(frozen=True, slots=True)
class Visitor:
    """Whoever is signed in to Threads in the browser, and how they answer the consent page."""

    account: Account
    denies: bool = False
    withholds: frozenset[str] = frozenset()


@dataclass
class World:
    profile: Profile
    random: random.Random
    app_id: str
    app_secret: str
    accept_any_token: bool
    now: float = 0  # read once for each call, so that a call happens at a single moment
    last_id: int = 17_800_000_000_000_001
    visitor: Visitor | None = None
    accounts: dict[str, Account] = field(default_factory=dict)  # by id
    usernames: dict[str, Account] = field(default_factory=dict)
    tokens: dict[str, Token] = field(default_factory=dict)
    grants: dict[str, Grant] = field(default_factory=dict)
    containers: dict[str, Container] = field(default_factory=dict)
    posts: dict[str, LivePost] = field(default_factory=dict)
    live: list[LivePost] = field(default_factory=list)
    broken_links: set[str] = field(default_factory=set)  # no card can be built for these
    audiences: defaultdict[str, Audience] = field(default_factory=lambda: defaultdict(Audience))
    # By (account or post id, edge), in `list_order`.
    lists: defaultdict[tuple[str, str], list[LivePost]] = field(
        default_factory=lambda: defaultdict(list)
    )
    # By (account id, quota): the moments of use.
    usage: defaultdict[tuple[str, str], deque[float]] = field(
        default_factory=lambda: defaultdict(deque)
    )

    def new_id(self) -> str:
        # Odd and above 2**53, so that a trip through a float always spoils it.
        self.last_id += 2 + 2 * self.random.getrandbits(16)
        return str(self.last_id)

    def new_secret(self, prefix: str) -> str:
        return f"{prefix}{self.random.getrandbits(192):048x}"

    def find_post(self, media_id: str) -> LivePost | None:
        post = self.posts.get(media_id)
        return post if post and post.exists(self.now) else None
