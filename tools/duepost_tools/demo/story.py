"""What the demo does. Every line that it prints is read from the API or from the fake's record."""

import time
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Self

import click
import httpx

from duepost import clock, ids, wallclock
from duepost.client import Client
from duepost.model.actor import Actor
from duepost.model.validation import parse_new_post
from duepost.publishing.outages import PROBE
from duepost.scheduling import creating
from duepost.store import accounts, posts
from duepost_tools.cli.output import Json, printable
from duepost_tools.demo import pictures, samples
from duepost_tools.fake_threads import FakeThreads, Fault, LivePost, Profile
from duepost_tools.local.resources import backend
from duepost_tools.local.server import LocalStack

PROFILE = Profile(latency=0.05, text_ready=0.1, image_ready=0.2, carousel_ready=0.1)
PARAMETERS = {"RetryDelaySeconds": 2, "SettleSeconds": 1, "CatchUpSeconds": 1}
INTRODUCTION = (
    "duepost's real handlers, on an in-memory AWS and a fake Threads.\n"
    "To keep it short, Threads answers at once, a retry waits 2 seconds instead of 10 minutes,\n"
    "and late posts go 1 second apart instead of 60."
)
_TIMEOUT = 30
_ZONE = "Europe/London"
# The account, in how many days, the time, a label and the text.
_PLANS = (
    ("bakery", 1, "07:00", "Fresh today", "Seeded rye, still warm. Follow your nose."),
    ("cafe", 1, "12:00", "Offers", "Soup and a roll for five pounds, until two."),
    ("bakery", 2, "16:00", "Behind the scenes", "Why our sourdough takes two days."),
    ("cafe", 3, "10:00", "Offers", "We stay open late for the night market."),
    ("bakery", 4, "07:00", "Recipes", "Our class on shaping has two places left."),
)


def _photos(*names: str) -> list[Json]:
    return [{"url": f"https://cdn.example.com/{name}.jpg", "alt_text": name} for name in names]


class Story:
    def __init__(self, stack: LocalStack, fake: FakeThreads) -> None:
        self._stack, self._fake = stack, fake
        self._api = httpx.Client(
            base_url=stack.url, headers={"Authorization": f"Bearer {stack.api_key}"}, timeout=30
        )

    def __enter__(self) -> Self:
        self._owners = [self._fake.add_account(name) for name in ("bakery", "cafe")]
        for owner in self._owners:
            self._call("POST", "/v1/accounts", access_token=owner.token)
        return self

    def __exit__(self, *_: object) -> None:
        self._api.close()

    def tell(self) -> None:
        self._on_the_second()
        self._carousel_retries()
        self._error_yet_live()
        self._permanent_failure_and_manual_retry()
        self._outage()
        texts = [live.text for live in self._fake.live]
        _require(len(texts) == len(set(texts)) == 9, f"expected 9 different posts, saw {texts}")
        click.secho(f"\n{len(texts)} posts are live, each exactly once.", fg="green", bold=True)

    def _on_the_second(self) -> None:
        _heading("1. The dispatcher finds due posts, and they go out on the second")
        at = datetime.now(UTC).replace(microsecond=0) + timedelta(seconds=4)
        feeding = [{"text": "Equal weights of flour and water, twice a day."}]
        made = [
            _scheduled_long_ago("cafe", "Doors open at seven.", scheduled_at=at),
            _scheduled_long_ago(
                "bakery", "How we feed a starter.", scheduled_at=at, replies=feeding
            ),
        ]
        _line(f"Two accounts' posts are due at {at.astimezone():%H:%M:%S}; one has a reply.")
        sent = self._stack.fire("Dispatcher")["sent"]
        _require(sent == len(made), f"the tick queued {sent} posts")
        _line(f"A tick found {sent} in the due index, and queued them.")
        for post_id in made:
            live = self._live(self._until(post_id, "published"))
            calls = (it for it in self._fake.calls if it.name == "publish")
            call = next(it for it in calls if it.params["creation_id"] == live.container_id)
            late = call.arrived_at - at.timestamp()
            _require(late >= 0, f"{live.text!r} went out early")
            _line(f'Sent {late:.3f} s after its time: "{live.text}"')
        reply = next(each for each in self._fake.live if each.parent_id)
        _require(reply.parent_id == live.id, "the reply is under another post")
        _line(f'Its reply is under it: "{reply.text}"')

    def _carousel_retries(self) -> None:
        _heading("2. A carousel item fails, and the retry succeeds")
        self._break_item("spelt", "UNKNOWN")
        made_before = self._creates()
        post_id = self._add("Three loaves, one starter.", media=_photos("rye", "spelt", "seeded"))
        failing = self._until(post_id, "retrying", lambda post: post["failure"])
        _require(failing["failure"]["child"]["index"] == 2, "the wrong item was blamed")
        _line(failing["error"], "yellow")
        post = self._until(post_id, "published")
        names = [child["alt_text"] for child in self._live(post).children]
        _require(names == ["rye", "spelt", "seeded"], f"the carousel holds {names}")
        _line(f"Published on attempt {post['attempt_count']}, in order: {', '.join(names)}.")
        _require(self._creates() - made_before == 5, "good items were made again")
        _line("Only the failed item was made again.")

    def _error_yet_live(self) -> None:
        _heading("3. Threads answers with an error, but the post goes live")
        self._fake.fail(Fault("publish", "code_10", goes_live=True))
        post = self._until(self._add("Cardamom buns are back."), "published")
        self._live(post)
        doubt = next(event for event in post["history"] if event["event"] == "in doubt")
        _line(doubt["detail"], "yellow")
        _line("duepost read the status instead of publishing again, and found it live.")

    def _permanent_failure_and_manual_retry(self) -> None:
        _heading("4. A permanent failure is not retried")
        self._fake.fail(Fault("create", "code_100", times=None))
        post = self._until(self._add("Closed on Monday."), "failed")
        kind, attempts = post["failure"]["kind"], post["attempt_count"]
        _require((kind, attempts) == ("permanent", 1), f"it was {kind} after {attempts} attempts")
        _line(f"Failed after {attempts} attempt: {post['error']}", "yellow")
        _line("Its notice comes by email, which is this terminal here:")
        self._await_email()

        _heading("5. Once the cause is gone, a manual retry sends it")
        self._fake.clear_faults()
        _line(f"$ duepost post retry {post['id']}")
        self._call("POST", f"/v1/posts/{post['id']}/retry")
        post = self._until(post["id"], "published")
        _line(f'Published on attempt {post["attempt_count"]}: "{self._live(post).text}"')
        again = self._api.post(f"/v1/posts/{post['id']}/retry")
        _require(again.status_code == 409, f"a second retry got {again.status_code}")
        _line(f"A second retry is refused: {again.json()['detail']}")

    def _outage(self) -> None:
        _heading("6. Threads goes down, and comes back")
        self._fake.fail(Fault("any", "code_2", times=None))
        texts = [f"Tray {number} is out of the oven." for number in ("one", "two", "three")]
        made = [self._add(text) for text in texts]
        for post_id in made:
            self._until(post_id, "waiting", lambda post: post["waiting_for"] == "outage")
        _line("A probe fails too, so three posts wait, and use no attempt.", "yellow")
        self._fake.clear_faults()
        lives = [self._live(self._until(post_id, "published")) for post_id in made]
        gaps = [later.at - earlier.at for earlier, later in pairwise(lives)]
        _require(min(gaps) >= PARAMETERS["CatchUpSeconds"], f"they went live {gaps} s apart")
        _line(f"They go out by themselves, in order, {gaps[0]:.1f} and {gaps[1]:.1f} s apart.")

    def leave_things_to_see(self) -> None:
        """Gives the console something to fix, to approve and to look forward to."""
        for owner in self._owners:
            self._call("PATCH", f"/v1/accounts/{owner.id}/slots", timezone=_ZONE)
        self._leave_plans()
        self._leave_drafts()
        self._leave_a_failure()
        for owner in self._owners:
            samples.add(self._fake, owner)

    def _leave_plans(self) -> None:
        zone = wallclock.zone(_ZONE)
        today = clock.now().astimezone(zone).date()
        for account, days, hour, label, text in _PLANS:
            at = datetime.fromisoformat(f"{today + timedelta(days)}T{hour}").replace(tzinfo=zone)
            self._add(text, account, scheduled_at=at.isoformat(), labels=[label])
        self._call(
            "POST",
            "/v1/series",
            account="bakery",
            text="Rye Monday: the dark loaves are out at nine.",
            rotation=["Spelt week begins. Ask for a taste.", "The starter is a week older."],
            start=f"{today + timedelta(7 - today.weekday())}T09:00",
            timezone=_ZONE,
            rule="FREQ=WEEKLY",
        )

    def _leave_drafts(self) -> None:
        edited = self._add("Should we bake bagels?", poll=["Yes", "Obviously"], draft=True)
        self._call("PATCH", f"/v1/posts/{edited}", text="Should we bake bagels on Sundays?")
        rejected = self._add("Half price on everything after three.", draft=True)
        key = self._call("POST", "/v1/keys", name="Front desk", role="editor")["secret"]
        with Client(self._stack.url, key) as editor:
            editor.reject(rejected, "Only bread, and after four.")

    def _leave_a_failure(self) -> None:
        with TemporaryDirectory() as folder, Client(self._stack.url, self._stack.api_key) as client:
            files = pictures.draw(Path(folder))
            media = [
                {"url": reference, "alt_text": f"A {file.stem} loaf"}
                for file, reference in zip(files, client.upload_all(files), strict=True)
            ]
        self._break_item("A rye loaf", "INVALID_ASPEC_RATIO")
        text = "Five loaves, one starter. Which are you taking home?"
        self._until(self._add(text, media=media), "failed")

    def _await_email(self) -> None:
        topic = backend("sns").get_topic(self._stack.stack.outputs["Topic"])
        give_up_at = time.monotonic() + _TIMEOUT
        while not topic.sent_notifications:
            _require(time.monotonic() < give_up_at, "no notice was sent")
            time.sleep(0.1)

    def _break_item(self, name: str, word: str) -> None:
        self._fake.fail(Fault("create", "container_error", matching=name, error_message=word))

    def _add(self, text: str, account: str = "bakery", **fields: Any) -> str:
        return str(self._call("POST", "/v1/posts", account=account, text=text, **fields)["id"])

    def _call(self, method: str, path: str, **body: Any) -> Json:
        response = self._api.request(method, path, json=body or None)
        _require(response.is_success, f"{method} {path} answered {response.text}")
        return dict(response.json())

    def _until(self, post_id: str, goal: str, test: Callable[[Json], object] | None = None) -> Json:
        """Waits for the post to pass `test`; by default, to be in the state `goal`."""
        give_up_at = time.monotonic() + _TIMEOUT
        while True:
            post = self._call("GET", f"/v1/posts/{post_id}")
            if test(post) if test else post["state"] == goal:
                return post
            hopeless = post["finished_at"] or time.monotonic() > give_up_at
            _require(not hopeless, f"a post is {post['state']}, not {goal}: {post['error']}")
            time.sleep(0.1)

    def _live(self, post: Json) -> LivePost:
        copies = [live for live in self._fake.live if live.text == post["text"]]
        live_ids = [live.id for live in copies]
        _require(
            live_ids == [post["parts"][0]["threads_id"]], f"{post['text']!r} is live as {live_ids}"
        )
        return copies[0]

    def _creates(self) -> int:
        return sum(call.name == "create" and call.params != PROBE for call in self._fake.calls)


def _scheduled_long_ago(account: str, text: str, **fields: Any) -> str:
    """Stores a post with no message for it. The API would queue one this near by itself."""
    request = parse_new_post({"account": account, "text": text, **fields}, clock.now())
    post = creating.new_post(
        ids.new(), None, request, accounts.get(account), Actor("demo", "editor")
    )
    posts.repo.put(post)
    return post.id


def _heading(text: str) -> None:
    click.secho(f"\n{text}", bold=True)


def _line(text: str, colour: str | None = None) -> None:
    click.secho(f"   {printable(text)}", fg=colour)


def _require(holds: bool, otherwise: str) -> None:
    if not holds:
        raise click.ClickException(f"The demo went wrong: {otherwise}")
