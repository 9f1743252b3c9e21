"""The fake itself: what a test sets up, and the one path that every request takes."""

import random
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace

import httpx

from . import accounts, publishing, routes
from .accounts import SCOPES
from .errors import GraphError, Refusal
from .faults import Fault, Faults
from .profile import INSTANT, Profile
from .transport import FakeTransport
from .wire import Reply, Request, json_reply
from .world import Account, Audience, Call, LivePost, Params, Token, Visitor, World


class FakeThreads:
    def __init__(
        self,
        profile: Profile = INSTANT,
        # Looked up at each call, so that a patched `time` module is obeyed.
        now: Callable[[], float] = lambda: time.time(),
        sleep: Callable[[float], object] = lambda seconds: time.sleep(seconds),
        seed: int = 0,
        *,
        accept_any_token: bool = False,
        app_id: str = "1000000000000001",
        app_secret: str = "fake-app-secret",
    ) -> None:
        self._now, self._sleep = now, sleep
        self._world = World(profile, random.Random(seed), app_id, app_secret, accept_any_token)
        self._faults = Faults(seed)
        self._jitter = random.Random(f"jitter {seed}")
        self._lock = threading.Lock()
        self.app_id, self.app_secret = app_id, app_secret
        self.live: list[LivePost] = self._world.live
        self.calls: list[Call] = []

    @property
    def profile(self) -> Profile:
        return self._world.profile

    @profile.setter
    def profile(self, profile: Profile) -> None:
        with self._moment() as world:
            world.profile = profile

    def transport(self) -> httpx.BaseTransport:
        return FakeTransport(self.answer, self.arrive, self._sleep)

    def add_account(
        self,
        username: str,
        *,
        scopes: Iterable[str] = SCOPES,
        short_lived: bool = False,
        token_age: float = 0,
        user_id: str | None = None,
        geo_gating: bool = True,
        private: bool = False,
    ) -> Account:
        with self._moment() as world:
            value = world.new_secret("THAA")
            account = accounts.add_account(world, username, value, user_id, geo_gating, private)
            accounts.issue_token(
                world, account, scopes, short_lived=short_lived, age=token_age, value=value
            )
            return account

    def issue_token(
        self,
        account: Account,
        *,
        scopes: Iterable[str] = SCOPES,
        short_lived: bool = False,
        age: float = 0,
    ) -> str:
        with self._moment() as world:
            owner = world.accounts[account.id]
            return accounts.issue_token(
                world, owner, scopes, short_lived=short_lived, age=age
            ).value

    def tokens(self, account: Account) -> list[str]:
        """Every token that the account has had, oldest first."""
        with self._moment() as world:
            return [value for value, token in world.tokens.items() if token.account == account]

    def revoke(self, account: Account) -> None:
        """End the tokens issued so far, as removing the app in Threads does."""
        for value in self.tokens(account):
            self._world.tokens[value].revoked = True

    def sign_in(
        self, account: Account, *, denies: bool = False, withholds: Iterable[str] = ()
    ) -> None:
        """Choose who answers /oauth/authorize, and which scopes they leave unticked."""
        with self._moment() as world:
            world.visitor = Visitor(world.accounts[account.id], denies, frozenset(withholds))

    def signed_request(self, account: Account, *, secret: str | None = None) -> str:
        """The form field `signed_request` of a deauthorize or data-deletion callback."""
        return accounts.sign_request(account.id, self._now(), secret or self.app_secret)

    def use_quota(
        self, account: Account, *, posts: int = 0, replies: int = 0, deletes: int = 0
    ) -> None:
        """Spend quota now, as another app would."""
        with self._moment() as world:
            for quota, count in ("post", posts), ("reply", replies), ("delete", deletes):
                world.usage[account.id, quota].extend([world.now] * count)

    def add_post(
        self,
        account: Account,
        text: str,
        *,
        reply_to: str | None = None,
        at: float | None = None,
        kind: str = "TEXT",
    ) -> LivePost:
        """A post made in the Threads app, now or `at` a time: it shows in lists, not in `live`."""
        with self._moment() as world:
            world.now = at or world.now
            return publishing.add_post(world, account, {"media_type": kind, "text": text}, reply_to)

    def audience(self, account: Account) -> Audience:
        with self._moment() as world:
            return world.audiences[account.id]

    def break_link(self, url: str) -> None:
        """From now on, publishing a container with this link card is refused."""
        with self._moment() as world:
            world.broken_links.add(url)

    def fail(self, *faults: Fault) -> None:
        with self._lock:
            for fault in faults:
                self._faults.add(fault)

    def clear_faults(self) -> None:
        with self._lock:
            self._faults.clear()

    def arrive(self, request: Request) -> float:
        """Notes when a request came, and gives its latency."""
        with self._moment() as world:
            request.arrived_at, profile = world.now, world.profile
            spread = profile.jitter and profile.jitter * self._jitter.uniform(-1, 1)
            return profile.latency_of(request.method, request.edge) * (1 + spread)

    def answer(self, request: Request) -> Reply:
        """Carry out a request at this moment. The front ends wait out its latency first."""
        with self._moment() as world:
            name = routes.name_call(world, request)
            token = accounts.find_token(world, request.token)
            account = token.account if token else None
            fault = None
            if self._faults:
                fault = self._faults.strike(name, account, self._params_involved(request))
            if fault:
                reply, outcome = self._perform_with(fault, name, request, token)
            else:
                reply, outcome = self._perform(name, request, token)
            self.calls.append(
                Call(
                    at=world.now,
                    name=name,
                    account=account.id if account else None,
                    params=request.params,
                    outcome=outcome,
                    target=request.node,
                    token=request.token,
                    fault=fault.name if fault else None,
                    arrived_at=request.arrived_at or world.now,
                )
            )
            return reply

    @contextmanager
    def _moment(self) -> Iterator[World]:
        with self._lock:
            self._world.now = self._now()
            yield self._world

    def _params_involved(self, request: Request) -> list[Params]:
        named = request.params.get("creation_id", request.node)
        subject = self._world.containers.get(named) or self._world.posts.get(named)
        involved = [request.params, {"id": named}]
        return [*involved, subject.params, *subject.children] if subject else involved

    def _perform(self, name: str, request: Request, token: Token | None) -> tuple[Reply, str]:
        try:
            reply = routes.perform(self._world, name, request, token)
        except Refusal as refusal:
            return self._refuse(refusal.error)
        return reply, "ok" if reply.status < 400 else str(reply.status)

    def _perform_with(
        self, fault: Fault, name: str, request: Request, token: Token | None
    ) -> tuple[Reply, str]:
        world = self._world
        if fault.spoils_reply:
            if fault.goes_live and fault.error != "connect_error":
                self._perform(name, request, token)
            if breakdown := fault.breakdown():
                return breakdown, fault.name
            return self._refuse(Refusal(fault.error).error)
        if container := world.containers.get(request.params.get("creation_id", request.node)):
            fault.befall(container, world.now)
        reply, outcome = self._perform(name, request, token)
        if fault.error == "slow":
            reply.delay = fault.seconds
        elif outcome == "ok" and name == "create":
            fault.befall(next(reversed(world.containers.values())), world.now)
        elif outcome == "ok" and fault.error == "vanishes" and container and container.post:
            container.post.vanishes_at = world.now + fault.seconds
        return reply, outcome

    def _refuse(self, error: GraphError) -> tuple[Reply, str]:
        if self.profile.code_100_under_500 and error.code == 100:
            error = replace(error, status=500)
        if self.profile.translated:
            error = error.in_spanish()
        return json_reply(error.envelope(), error.status, error.headers), error.label
