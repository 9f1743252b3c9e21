"""What tests of insights do to a `World`."""

import random
from datetime import UTC, datetime, timedelta

from duepost.model.figures import Entry, Reading
from tests.accounts.steps import DAY

COLLECTING = ("list", "insights", "user_insights")


def report(world, account="bakery", **query):
    return world.ok(world.api.get(f"/v1/accounts/{account}/insights", params=query))


def refresh(world, account="bakery", **query):
    return world.ok(world.api.post(f"/v1/accounts/{account}/insights/refresh", params=query))


def of_post(world, post_id):
    return world.ok(world.api.get(f"/v1/posts/{post_id}/insights"))


def published(world, text="Fresh bread", figures=None, **fields):
    """Gives the post's id, and its first part in the fake."""
    post_id = world.add(text, **fields)
    world.run(5)
    live = next(each for each in world.fake.live if each.text == text)
    live.insights.update(figures or {})
    return post_id, live


def outside(world, text="From the app", *, days_ago=0.0, account=None, kind="TEXT", **figures):
    at = world.now.timestamp() - days_ago * DAY
    live = world.fake.add_post(account or world.bakery, text, at=at, kind=kind)
    live.insights.update(figures)
    return live


def calls(world, account=None):
    wanted = (account or world.bakery).id
    return [it for it in world.fake.calls if it.name in COLLECTING and it.account == wanted]


def plant_best_hour(world, hour=18):
    """Posts at three hours of each day, of which one gets three times the views."""
    chance = random.Random(1)
    midnight = world.now.replace(hour=0, minute=0, second=0)
    for days_ago in range(8, 28):
        for each in (9, 13, hour):
            at = (midnight + timedelta(-days_ago, hours=each)).timestamp()
            live = world.fake.add_post(world.bakery, f"Loaf {days_ago} {each}", at=at)
            views = 500 * chance.lognormvariate(0, 0.3) * (3 if each == hour else 1)
            live.insights.update(views=round(views), likes=round(views / 20))


def entry(at, views, age=timedelta(days=1)):
    readings = (Reading(at=at + age, views=round(views)),)
    return Entry(
        threads_id=str(at), published_at=at.astimezone(UTC), kind="text", readings=readings
    )


def moment(day, hour):
    return datetime(2026, 9, 7, hour, tzinfo=UTC) + timedelta(day)  # Day 0 is a Monday.
