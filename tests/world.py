"""A whole duepost on moto and the fake Threads, under a clock that only the test moves."""

import time
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from unittest.mock import patch

import httpx
from botocore.client import BaseClient

from duepost.access import keys
from duepost.model.actor import Actor
from duepost.publishing.outages import PROBE
from duepost.store import posts
from duepost_tools.fake_threads import Fault

START = datetime(2027, 3, 1, 12, tzinfo=UTC)
ADMIN = Actor("test", "admin")


def images(count, name="loaf"):
    return [{"url": f"https://cdn.example.com/{name}-{n}.jpg"} for n in range(1, count + 1)]


def replies(*texts):
    return [{"text": text} for text in texts]


def moment(text):
    return datetime.fromisoformat(text)


class Crash(BaseException):
    """Ends a handler on the spot, as a killed process would: nothing catches it."""


class World:
    """The account `bakery` is connected, and `api` holds an admin key."""

    def __init__(self, stack, fake, clock):
        self.stack, self.fake, self.clock = stack, fake, clock
        self.api = self.client("admin")
        self.bakery = self.connect("bakery")
        self._next_firing = {schedule.function.name: time.time() for schedule in stack.schedules}

    @property
    def now(self):
        return datetime.now(UTC)

    def at(self, seconds):
        """A time this many seconds from now, as the API takes it."""
        return (self.now + timedelta(seconds=seconds)).isoformat()

    def client(self, role, *accounts):
        """With a new key: for these accounts, or else for all."""
        _, secret = keys.create(role, role, accounts=[it.id for it in accounts] or None)
        return httpx.Client(
            transport=self.stack.transport(),
            base_url="https://duepost.test",
            headers={"Authorization": f"Bearer {secret}"},
        )

    def connect(self, username):
        account = self.fake.add_account(username)
        self.ok(self.api.post("/v1/accounts", json={"access_token": account.token}))
        return account

    def ok(self, response):
        assert response.is_success, response.text
        return response.json()

    def add(self, text="Fresh bread", *, due_in=None, **fields):
        """Schedules a post and gives its id."""
        if due_in is not None:
            fields["scheduled_at"] = self.at(due_in)
        body = {"account": "bakery", "text": text, **fields}
        return self.ok(self.api.post("/v1/posts", json=body))["id"]

    def get(self, post_id):
        return self.ok(self.api.get(f"/v1/posts/{post_id}"))

    def stored(self, post_id):
        return posts.repo.get(post_id)

    def act(self, post_id, verb, headers=None, **body):
        return self.api.post(f"/v1/posts/{post_id}/{verb}", json=body, headers=headers)

    def edit(self, post_id, **fields):
        return self.api.patch(f"/v1/posts/{post_id}", json=fields)

    def fail(self, call, error, **options):
        """A failure of a post's own: the probe for an outage is spared."""
        self.fake.fail(Fault(call, error, unless=PROBE["text"], **options))

    def go_down(self, *calls, error="code_2", **options):
        """An outage of these calls, or of all, until `fake.clear_faults()`."""
        self.fake.fail(*(Fault(call, error, times=None, **options) for call in calls or ["any"]))

    def calls(self, name):
        """Without the probes."""
        return [call for call in self.fake.calls if call.name == name and call.params != PROBE]

    @property
    def probes(self):
        return [call for call in self.fake.calls if call.params == PROBE]

    def lateness(self, post_id):
        """When the first publish call for the post left, less its time."""
        post = self.get(post_id)
        [live] = [each for each in self.fake.live if each.id == post["parts"][0]["threads_id"]]
        calls = (
            it for it in self.calls("publish") if it.params["creation_id"] == live.container_id
        )
        return next(calls).arrived_at - moment(post["scheduled_at"]).timestamp()

    def meanwhile(self, seconds, action):
        """Has a person act after so long, also while a handler runs. Gives a future."""
        return self.clock.start(lambda: (self.clock.sleep(seconds), action())[1])

    @property
    def queued(self):
        """The messages for a publisher, also those that are delayed or in flight."""
        return self.stack.messages("Queue") + self.stack.messages("BackgroundQueue")

    @property
    def live_texts(self):
        return [post.text for post in self.fake.live]

    @contextmanager
    def aws_calls(self):
        """Collects the names of the AWS operations made meanwhile."""
        names, call = [], BaseClient._make_api_call

        def counted(client, operation, parameters):
            names.append(operation)
            return call(client, operation, parameters)

        with patch.object(BaseClient, "_make_api_call", counted):
            yield names

    def tick(self):
        return self.stack.fire("Dispatcher")["sent"]

    def disable_schedule(self, function):
        self._next_firing[function] = float("inf")

    def run(self, seconds):
        """Lets time pass, firing every schedule and delivering every message when it is due."""
        end = time.time() + seconds
        while True:
            schedule = min(self.stack.schedules, key=lambda s: self._next_firing[s.function.name])
            name, delivery = schedule.function.name, self.stack.next_delivery_at()
            when = min(delivery, self._next_firing[name])
            if when > end:
                break
            self.clock.sleep(when - time.time())
            try:
                if when == delivery:
                    if not self.stack.deliver():
                        self.clock.sleep(0.001)
                else:
                    self._next_firing[name] = time.time() + schedule.interval
                    self.stack.fire(name)
            except Crash:
                pass
        self.clock.sleep(end - time.time())

    def skip(self, seconds):
        """Lets time pass with nothing running, as in an outage."""
        self.clock.sleep(seconds)
