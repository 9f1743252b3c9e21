from contextlib import ExitStack

import pytest
from click.testing import CliRunner
from msgspec.structs import replace

from duepost.notices.webhooks import upkeep
from duepost.publishing import intake
from duepost.scheduling import linked_posts
from duepost.store import posts
from duepost.threads import http
from duepost_tools.cli import client
from duepost_tools.cli.main import main
from duepost_tools.fake_threads import INSTANT, FakeThreads
from duepost_tools.local.aws import receiving
from duepost_tools.local.stack import in_memory
from tests.client.wiring import transport
from tests.notices.inbox import Inbox
from tests.virtual_clock import virtual_clock
from tests.webhooks.destinations import Destinations
from tests.world import START, World


@pytest.fixture
def make_world(monkeypatch):
    """Builds a `World` with a fake Threads profile and template parameters of the test's choice."""
    with ExitStack() as resources:

        def make(profile=INSTANT, webhook_url=None, webhook_secret=None, **parameters):
            time = resources.enter_context(virtual_clock(START))
            fake = FakeThreads(profile, sleep=time.sleep)
            monkeypatch.setattr(http, "transport", fake.transport)
            # What is left to chance on AWS is the same in each run. The simulation varies it.
            monkeypatch.setattr(intake, "OPEN_SECONDS", range(35, 36))
            monkeypatch.setattr(receiving, "short_batch", lambda most: min(most, 3))
            linked_posts._known.cache_clear()  # Each test's fake gives the same ids.
            stack = resources.enter_context(in_memory(parameters))
            if webhook_url:
                upkeep.adopt(webhook_url, webhook_secret)
            return World(stack, fake, time)

        yield make


@pytest.fixture
def world(make_world):
    return make_world()


@pytest.fixture
def cli(world, monkeypatch):
    """Runs the `duepost` command against `world`, as its admin."""
    monkeypatch.setattr(client, "transport", lambda: transport(world))
    monkeypatch.setenv("DUEPOST_URL", "https://duepost.test")
    monkeypatch.setenv("DUEPOST_API_KEY", world.api.headers["Authorization"].split()[1])

    def run(*arguments, input=None):
        return CliRunner().invoke(main, arguments, input=input, catch_exceptions=False)

    return run


@pytest.fixture
def post_in(world):
    """Gives the id of a post that has come to a state the way real ones do."""

    def make(state, text="Fresh bread", **fields):
        if state in ("draft", "pending", "cancelled"):
            post_id = world.add(text, due_in=7200, draft=state == "draft", **fields)
            if state == "cancelled":
                world.ok(world.act(post_id, "cancel"))
        else:
            if state == "failed":
                world.fail("create", "code_100")
            post_id = world.add(text, **fields)
            if state == "running":
                held = {"lease_until": world.now.replace(hour=13), "attempt_count": 1}
                posts.repo.put(replace(world.stored(post_id), state="running", **held))
            world.run(5)
        assert world.get(post_id)["state"] == state
        return post_id

    return make


@pytest.fixture
def hooks(world, monkeypatch):
    return Destinations(world, monkeypatch)


@pytest.fixture
def inbox(world):
    return Inbox(world)
