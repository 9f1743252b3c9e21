"""Made-up insights for the demo. The account's report says that they are samples."""

import random
from collections.abc import Iterator
from datetime import UTC, datetime, time, timedelta
from itertools import cycle
from typing import Any

from msgspec.structs import replace

from duepost import clock, wallclock
from duepost.insights.ledger import Ledger
from duepost.model import figures as model
from duepost.model.figures import AGES, Delivery, Entry, Kind, Reading
from duepost.store import accounts, figures
from duepost.store.figures import FollowerCount
from duepost_tools.fake_threads import Account, FakeThreads

_DAYS = 120
# Each hour, with how well its posts do.
_HOURS = {7: 1.9, 10: 1.0, 13: 0.95, 16: 0.85, 19: 1.05}
_KINDS: dict[Kind, float] = {"text": 0.85, "image": 1.05, "carousel": 1.3, "video": 1.15}
_BAKES = (
    *("seeded rye", "cardamom buns", "country sourdough", "olive focaccia", "spelt rolls"),
    *("almond croissants", "walnut bread", "cinnamon knots", "brioche", "sesame bagels"),
)
_TEXTS = {
    "Fresh today": ("Out of the oven now: {}.", "First tray of {} is on the counter."),
    "Recipes": ("How to make {} at home, step by step.", "Three mistakes to avoid with {}."),
    "Behind the scenes": ("Four in the morning, shaping {}.", "Why we give {} two days."),
    "Offers": ("Two for one on {} until we close.", "Order {} by Friday for the weekend."),
}
_REACTIONS = {"likes": 0.045, "replies": 0.006, "reposts": 0.004, "quotes": 0.001, "shares": 0.003}


def add(fake: FakeThreads, owner: Account) -> None:
    """Gives a connected account four months of posts, in the fake and as if collected from it."""
    account, now, chance = accounts.get(owner.id), clock.now(), random.Random(owner.username)
    entries, texts = [], {label: _texts(label) for label in _TEXTS}
    for at in _times(now, account.timezone or "UTC", chance):
        entry = _entry(at, now, texts, chance)
        live = fake.add_post(owner, entry.excerpt, at=at.timestamp(), kind=entry.kind.upper())
        live.insights.update({name: getattr(entry.latest, name, 0) for name in model.METRICS})
        entries.append(replace(entry, threads_id=live.id, permalink=live.permalink))
    for live in fake.live:  # The demo's own, which went out a moment ago.
        if live.account == owner.id:
            live.insights.update(_figures(chance.uniform(20, 90), 1))
    ledger = Ledger(account.id)
    ledger.add(entries)
    audience, counts = fake.audience(owner), []
    audience.followers = 1800
    for day in model.days(now.date() - timedelta(_DAYS), now.date()):
        audience.followers += round(chance.gauss(7, 6))
        audience.profile_views[day] = round(
            audience.followers / 25 * chance.lognormvariate(0, 0.25)
        )
        counts.append(FollowerCount(datetime.combine(day, time(), UTC), audience.followers))
    figures.add_audience(account.id, counts, {})
    figures.change_collection(
        account.id,
        lambda old: replace(
            old, sample=True, tried_at=None, audience_read_at=None, due=ledger.applied_to(old.due)
        ),
    )


def _times(now: datetime, timezone: str, chance: random.Random) -> Iterator[datetime]:
    zone = wallclock.zone(timezone)
    for day in model.days(now.date() - timedelta(_DAYS), now.date()):
        for hour in chance.sample(sorted(_HOURS), chance.choice((1, 1, 2))):
            if (at := datetime.combine(day, time(hour), zone)) < now - timedelta(hours=2):
                yield at


def _texts(label: str) -> Iterator[str]:
    """Each comes once before any comes again, so a month's report shows none twice."""
    texts = [text.format(bake) for text in _TEXTS[label] for bake in _BAKES]
    random.Random(label).shuffle(texts)
    return cycle(texts)


def _entry(
    at: datetime, now: datetime, texts: dict[str, Iterator[str]], chance: random.Random
) -> Entry:
    kind, label = chance.choice(list(_KINDS)), chance.choice(list(_TEXTS))
    views = 900 * 1.004 ** -(now - at).days * _HOURS[at.hour] * _KINDS[kind]
    views *= chance.lognormvariate(0, 0.3) * (3.5 if chance.random() < 0.02 else 1)
    liked, is_rescued = chance.uniform(0.7, 1.3), chance.random() < 0.05
    entry = Entry(
        threads_id="",
        published_at=at.astimezone(UTC),
        kind=kind,
        excerpt=next(texts[label]),
        labels=(label,),
        delivery=Delivery(late_seconds=604 if is_rescued else 3, rescued=is_rescued),
    )
    for age, _ in AGES.values():
        if (read_at := entry.published_at + age) <= now:
            grown = age / (age + timedelta(hours=8))
            entry = entry.with_reading(Reading(at=read_at, **_figures(views * grown, liked)))
    return entry


def _figures(views: float, liked: float) -> dict[str, Any]:
    reactions = {name: round(views * share * liked) for name, share in _REACTIONS.items()}
    return {"views": round(views), **reactions}
