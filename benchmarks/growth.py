"""Whether a tick, an API request and a console page do more work in a fuller table."""

import statistics
from collections.abc import Callable, Iterator
from datetime import timedelta
from functools import partial

from benchmarks import backlog
from benchmarks.meter import Usage, metered
from benchmarks.report import Line
from benchmarks.worlds import TEXT, fill, spread, virtual
from duepost.health import drafts
from duepost.model.record import MAX_PAGE
from duepost.web.console.pages.calendar import MOST_POSTS
from tests.console.visitor import Visitor
from tests.world import World

SIZES = 100, 10_000
_DAY, _MONTH = timedelta(days=1), timedelta(days=30)
_PAGES = {
    "Needs attention": "/",
    "Calendar, week": "/calendar?view=week",
    "Calendar, month": "/calendar?view=month",
    "Calendar, agenda": "/calendar?view=agenda",
    "Posts": "/posts",
    "Drafts": "/drafts",
    "A post": "/posts/{id}",
    "Composer": "/compose",
    "Accounts": "/accounts",
    "An account": "/accounts/bakery",
    "Import": "/import",
}


def run() -> Iterator[Line]:
    few, many = _tick(1_000), _tick(100_000)
    figure = "; ".join(f"{len(u.operations)} requests, {sum(u.reads)} items" for u in (few, many))
    met = sorted(few.operations) == sorted(many.operations) and sum(few.reads) == sum(many.reads)
    yield Line("A tick with 20 due, at 1,000; 100,000 future posts", figure, "the same", met)
    yield from backlog.run()
    small, large = (_requests(size) for size in SIZES)
    for name in small:
        subject = f"`{name}`, table calls at {SIZES[0]}; {SIZES[1]:,} posts"
        few, many = small[name], large[name]
        items = f"{sum(few.reads):,}; {sum(many.reads):,} items"
        figure = f"{few.table_calls}; {many.table_calls} ({items})"
        if name == "GET /v1/status":
            yield _with_drafts(subject, figure, few.table_calls, many.table_calls)
        else:
            yield Line(subject, figure, "the same", few.table_calls == many.table_calls)


def _with_drafts(subject: str, figure: str, few: int, many: int) -> Line:
    """It reads the coming drafts, up to a limit, a page of them in each call."""
    most = few + drafts.MAX_READ // MAX_PAGE - 1
    return Line(subject, figure, f"at most {most} calls", many <= most)


def console() -> Iterator[Line]:
    small, large = (_pages(size) for size in SIZES)
    for name in _PAGES:
        calls = [usages[name][0].table_calls for usages in (small, large)]
        ms = [
            statistics.median(u.own_seconds for u in each[name]) * 1000 for each in (small, large)
        ]
        figure = f"{calls[0]}; {calls[1]} table calls, {ms[0]:.0f}; {ms[1]:.0f} ms"
        if name.startswith("Calendar"):
            # It shows every post of its days, up to a limit, and a page of them takes two calls.
            most = calls[0] + 2 * max(MOST_POSTS.values()) // MAX_PAGE
            yield Line(name, figure, f"at most {most} calls", calls[1] <= most)
        elif name == "Needs attention":
            yield _with_drafts(name, figure, *calls)
        else:
            yield Line(name, figure, "the same calls", calls[0] == calls[1])


def _tick(future: int) -> Usage:
    with virtual() as world:
        fill("bakery", "pending", spread(future, world.now + _DAY, 12 * _MONTH))
        fill("bakery", "pending", spread(20, world.now, timedelta(minutes=1)))
        with metered() as usage:
            world.tick()
    if len(usage.messages) != 20:
        raise RuntimeError(f"The tick sent {len(usage.messages)} of 20 posts.")
    return usage


def furnish(world: World, size: int) -> str:
    """Every list has something in it. Gives the id of one post that is waiting."""
    slots = {"timezone": "UTC", "slots": ["mon-sun 09:00 17:00"]}
    world.ok(world.api.patch("/v1/accounts/bakery/slots", json=slots))
    soon, earlier = world.now + timedelta(hours=1), world.now - _MONTH
    fill("bakery", "pending", spread(size * 4 // 10, soon, _MONTH))
    fill("bakery", "draft", spread(size // 10, soon, _MONTH))
    fill("bakery", "published", spread(size * 4 // 10, earlier, _MONTH))
    fill("bakery", "failed", spread(size // 10, earlier, _MONTH))
    return str(world.add(TEXT, due_in=7200))


def _requests(size: int) -> dict[str, Usage]:
    with virtual() as world:
        post_id, usages = furnish(world, size), {}
        post = {"account": "bakery", "text": TEXT}
        for name, body in {
            "POST /v1/posts": post | {"scheduled_at": world.at(7300)},
            "POST /v1/posts (next slot)": post | {"next_slot": True},
            "GET /v1/posts?order=desc": None,
            "GET /v1/posts?account=bakery&state=failed": None,
            "GET /v1/posts/{id}": None,
            "PATCH /v1/posts/{id}": {"text": "Rye"},
            "POST /v1/posts/{id}/cancel": {},
            "POST /v1/posts/{id}/retry": {},
            "GET /v1/accounts": None,
            "GET /v1/status": None,
        }.items():
            method, path, *_ = name.format(id=post_id).split()
            with metered() as usage:
                world.ok(world.api.request(method, path, json=body))
            usages[name] = usage
    return usages


def _pages(size: int) -> dict[str, list[Usage]]:
    with virtual() as world:
        post_id, browser = furnish(world, size), Visitor(world).sign_in().http

        def show(path: str) -> None:
            browser.get(path.format(id=post_id), follow_redirects=False).raise_for_status()

        return {name: repeated(partial(show, path)) for name, path in _PAGES.items()}


def repeated(work: Callable[[], None]) -> list[Usage]:
    work()  # The first call compiles the templates.
    usages = []
    for _ in range(3):
        with metered() as usage:
            work()
        usages.append(usage)
    return usages
