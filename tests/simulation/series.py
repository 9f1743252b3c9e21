"""Worlds with a series, which people edit, pause and end while faults strike, and their judge.

The judge works out the dates itself, from what people asked for. The table's writes tell it only
when a request took effect, and which posts were under way then.
"""

from dataclasses import dataclass, replace
from datetime import timedelta
from random import Random
from types import SimpleNamespace
from unittest.mock import patch

import msgspec
from greenlet import getcurrent

from duepost.model import timing
from duepost.model.post import Post
from duepost.model.series import Series
from duepost.scheduling.series import transitions
from duepost.store import together
from duepost_tools.fake_threads import INSTANT, STANDARD
from tests.simulation import weather
from tests.simulation.judge import FINAL, Judge
from tests.simulation.people import Wish
from tests.simulation.run import Plan, Run
from tests.world import START

# A publisher may stall for its whole time between its last look at the clock and its mark.
_LONGEST_STALL = timedelta(seconds=125)
_HOURLY = 3600


@dataclass(frozen=True)
class Version:
    """The series as people left it."""

    text: str
    # Seconds from `START` to the first date, and between dates.
    first: int
    every: int
    count: int
    state: str = "active"

    @property
    def dates(self):
        return [START + timedelta(seconds=self.first + self.every * n) for n in range(self.count)]


def _wall(first):
    return f"{START + timedelta(seconds=first):%Y-%m-%dT%H:%M:%S}"


class SeriesJudge(Judge):
    def __init__(self, run):
        super().__init__(run)
        self.series, self.versions = None, []
        # By post: the versions that its publish may still carry, and a person's own text.
        self._under_way, self._own, self._skipped = {}, {}, set()
        self._live = set()

    def answered(self, wish, asked_at, status, answer):
        self.run.tally[f"{wish.verb} {'accepted' if status < 300 else 'refused or failed'}"] += 1
        self.require(status != 500, "error", f"{wish.verb} answered 500")
        if wish.verb == "skip" and status < 300:
            self._skipped.add(wish.post_id)

    def stored(self, key, body):
        wish = getcurrent().invocation.wish
        if key.startswith("series#"):
            self.series = msgspec.json.decode(body, type=Series)
            if wish and not wish.granted_at and not wish.post_id:
                wish.granted_at = self.loop.now
                self._changed(wish)
        elif key.startswith("post#"):
            post = msgspec.json.decode(body, type=Post)
            self.run.note(f"{post.id} at {post.scheduled_at:%X} is {post.state}: {post.error}")
            self.posts[post.id] = SimpleNamespace(stored=post)
            if wish and wish.verb == "edit date" and wish.post_id == post.id:
                self._own[post.id] = wish.body["text"]
            if wish and wish.verb == "skip" and wish.post_id == post.id:
                self._skipped.add(post.id)
            if post.state in FINAL and not post.doubt:
                self._under_way.pop(post.id, None)

    def _changed(self, wish):
        if wish.verb == "start":
            self.versions.append((self.loop.now, self.run.version))
            return
        old = self.versions[-1][1]
        for post in (each.stored for each in self.posts.values()):
            if post.part.marked_at or post.doubt:
                self._under_way.setdefault(post.id, []).append(old)
        state = {"pause": "paused", "resume": "active", "end": "ended"}.get(wish.verb, old.state)
        new = replace(old, state=state, text=wish.body.get("text", old.text))
        self.versions.append((self.loop.now, replace(new, first=getattr(wish, "first", old.first))))

    def publish_sent(self, post_id):
        pass

    def publish_arrived(self, post_id, sent_at, record, live, outage):
        for each in live:
            post = self.posts[post_id].stored
            at, own, now = post.scheduled_at, self._own.get(post_id), self.versions[-1][1]
            # An hourly series keeps each date within its hour, whatever its time is edited to.
            date = at.hour if now.every == _HOURLY else at
            self.require(not {date, post_id} & self._live, "twice", f"{at} went out again")
            self._live |= {date, post_id}
            self.require(sent_at >= at, "early", f"{post_id} went out before its time")
            self.require(post_id not in self._skipped, "unwanted", f"{post_id} was skipped")
            fitting = [
                version
                for version in (now, *self._under_way.get(post_id, ()))
                if version.state == "active"
                and each.text == (own or version.text)
                and (own or at in version.dates)
            ]
            self.require(fitting, "old version", f"{each.text} went out for {at}")
            if fitting and not own and (later := [it for it in fitting[0].dates if it > at]):
                marked_at = post.part.marked_at or sent_at
                self.require(marked_at < later[0] + _LONGEST_STALL, "not the latest", str(at))

    def conclude(self):
        posts = [each.stored for each in self.posts.values()]
        for post in posts:
            self.run.tally.update(["posts", f"outcome {post.state}"])
            self.require(post.state in FINAL, "lost", f"{post.id} is left {post.state}")
            is_live = post.id in self._live
            is_true = post.doubt or is_live == (post.state == "published")
            self.require(is_true, "misreported", f"{post.id} is {post.state}")
        ends = [at for at, _ in self.versions[1:]] + [self.loop.now]
        for (since, version), until in zip(self.versions, ends, strict=True):
            for at in version.dates:
                if version.state == "active" and since < at < until:
                    self._check_date(at, version, posts, is_last=until == self.loop.now)

    def _check_date(self, at, version, posts, *, is_last):
        near = timedelta(seconds=1500 if version.every == _HOURLY else 0)
        own = [post for post in posts if abs(post.scheduled_at - at) <= near]
        is_told = any(it.event == "skipped" and it.at >= at for it in self.series.history)
        self.run.tally["dates"] += 1
        self.require(own or is_told, "lost", f"nothing tells of {at}")
        if is_last and at > START + timedelta(seconds=self.run.plan.storm + 1500):
            self.run.tally["dates after the storm"] += 1
            is_done = any(post.id in self._live | self._skipped for post in own)
            self.require(is_done, "lost", f"{at} did not go out, though nothing stopped it")


class SeriesRun(Run):
    def __init__(self, stack, seed):
        random = Random(f"series {seed}")
        every, count = random.choice(((20, 30), (300, 14), (300, 14), (_HOURLY, 3)))
        self.version = Version("v0", 600 if every == _HOURLY else 200, every, count)
        storm = min(every * count, 1800)
        plan = Plan(
            seed,
            lambda people: self._story(),
            random.choice((INSTANT, STANDARD)),
            {"PREPARE_AHEAD_SECONDS": 0 if seed % 2 else 600, "RETRY_DELAY_SECONDS": 120},
            chances=weather.draw_chances(random, weather.FAULTS),
            storm=storm,
            outages=(weather.Outage(begins=300, ends=storm),) if random.random() < 0.3 else (),
        )
        super().__init__(stack, plan)
        self.judge = SeriesJudge(self)

    def _story(self):
        version, random = self.version, self.random
        rule = f"FREQ=SECONDLY;INTERVAL={version.every}"
        body = {
            "account": self.accounts[0].username,
            "text": version.text,
            "start": _wall(version.first),
            "timezone": "UTC",
            "rule": f"{'FREQ=HOURLY' if version.every == _HOURLY else rule};COUNT={version.count}",
        }
        _, made = self.people.insist("POST", "series", Wish("start", body=body, key="series"))
        for number in range(1, random.randint(2, 8)):
            # Mostly when a publisher or a top-up is busy with a date.
            date = random.choice(version.dates[: self.plan.storm // version.every + 1])
            offset = random.uniform(*random.choice(((-6, 1), (-6, 1), (-300, -240), (-200, 200))))
            moment = date + timedelta(seconds=offset)
            self.loop.spawn(lambda n=number: self._meddle(f"series/{made['id']}", n), moment)

    def _meddle(self, path, number):
        people, random = self.people, self.random
        verb = random.choice(("text", "text", "time", "time", "pause", "pause", "date", "date", ""))
        if verb == "text":
            people.request("PATCH", path, Wish("edit", body={"text": f"v{number}"}))
        elif verb == "time":
            first = self.version.first + 7 + 60 * number
            wish = Wish("edit", body={"start": _wall(first)})
            wish.first = first
            people.request("PATCH", path, wish)
        elif verb == "pause":
            people.request("POST", f"{path}/pause", Wish("pause"))
            self.loop.sleep(random.choice((0.1, 30, 700)))
            people.insist("POST", f"{path}/resume", Wish("resume"))
        elif verb == "date":
            waiting = [id for id, it in self.judge.posts.items() if it.stored.state == "pending"]
            for post_id in random.sample(waiting, min(len(waiting), 1)):
                if random.random() < 0.5:
                    people.request("POST", f"posts/{post_id}/cancel", Wish("skip", post_id))
                else:
                    wish = Wish("edit date", post_id, {"text": f"own {number}"})
                    people.request("PATCH", f"posts/{post_id}", wish)
        elif random.random() < 0.5:
            people.request("POST", f"{path}/end", Wish("end"))

    def _conclude(self):
        self.judge.conclude()


def _without_transaction():
    def one_by_one(repo, record, other_repo, others):
        if not (stored := repo.put(record)):
            return None
        return stored, [other_repo.put(other, **more) or other for other, more in others]

    return patch.object(together, "put", one_by_one)


# Each safeguard, how to remove it, and the harm that must then be seen.
SAFEGUARDS = {
    "transaction": (_without_transaction, "old version"),
    "not-after limit": (
        lambda: patch.object(timing, "not_after", lambda _: None),
        "not the latest",
    ),
    "carry-over": (
        lambda: patch.object(transitions, "_carried_over", lambda old, new, posts: new),
        "twice",
    ),
}


def first_catch(stack, safeguard, seeds):
    remove, harm = SAFEGUARDS[safeguard]
    with remove():
        for seed in seeds:
            if harm in dict(SeriesRun(stack, seed).play().judge.violations):
                return seed
    return None
