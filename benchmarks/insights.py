"""What collecting figures and reporting on them take, and how often best times are right."""

from collections.abc import Iterator
from datetime import timedelta
from functools import partial
from statistics import median

from benchmarks.cost import PRICES
from benchmarks.growth import repeated
from benchmarks.meter import Usage, metered, write_units
from benchmarks.report import Line, at_most
from benchmarks.worlds import TEXT, spread, virtual
from duepost.accounts import tokens
from duepost.insights import rounds
from duepost.store import accounts, figures
from tests.insights import histories
from tests.insights.steps import calls, report
from tests.world import World

SIZES = (100, 10_000)
_SEEDS = 1500


def run() -> Iterator[Line]:
    """Times are CPU time outside moto, with the fake Threads' own."""
    small, large = map(_measure, SIZES)
    for name in small[0]:
        yield Line(name, f"{small[0][name]}; {large[0][name]}")
    counts = small[1], large[1]
    yield Line("A report's table calls", "{}; {}".format(*counts), "equal", len(set(counts)) == 1)
    yield at_most("Most calls to Threads in 24 hours", large[2], 4800, "{:,}")
    for posts in (0, 3):
        yield _cost(posts)
    yield from _best_times()


def _measure(size: int) -> tuple[dict[str, str], int, int]:
    """The posts were made outside duepost, evenly over 700 days."""
    with virtual() as world:
        span = timedelta(days=700)
        for number, at in enumerate(spread(size, world.now - span, span)):
            world.fake.add_post(world.bakery, TEXT, at=at.timestamp()).insights["views"] = number
        rounds_made, found = 0, {}
        with metered() as history:
            while not rounds_made or _is_behind(world):
                _round(world)
                rounds_made += 1
        made = [call.at for call in calls(world)]
        found["Reading the history: hourly rounds"] = str(rounds_made)
        found["Reading the history: calls to Threads"] = f"{len(made):,}"
        found["Reading the history"] = _told([history])
        found["A later round"] = _told(repeated(partial(_round, world)))
        reports = repeated(lambda: report(world, days=30))
        found["The report of 30 days"] = _told(reports)
        busiest = max(sum(start <= at < start + 86400 for at in made) for start in set(made))
        return found, reports[0].table_calls, busiest


def _round(world: World) -> None:
    world.skip(3600)
    rounds.run([accounts.get("bakery")], world.now + timedelta(seconds=240))


def _is_behind(world: World) -> bool:
    state = figures.collection(world.bakery.id)
    return bool(state.unlisted) or any(at <= world.now for at in state.due.values())


def _told(usages: list[Usage]) -> str:
    ms = median(usage.own_seconds for usage in usages) * 1000
    return f"{usages[0].table_calls:,} table calls and {ms:,.0f} ms"


def _cost(posts_a_day: int) -> Line:
    """One day of an account with a month behind it, at list prices, without the free tier."""
    with virtual() as world:
        month = timedelta(days=32)
        for at in spread(posts_a_day * 32, world.now - month, month):
            world.fake.add_post(world.bakery, TEXT, at=at.timestamp())

        def day() -> None:
            for hour in range(24):
                if posts_a_day and hour % (24 // posts_a_day) == 0:
                    world.fake.add_post(world.bakery, TEXT)
                tokens.unseal.cache_clear()
                _round(world)

        day()
        with metered() as usage, write_units() as units:
            day()
    amounts = {
        "write units": units.total(),
        "read units": sum(usage.read_units),
        "KMS requests": usage.operations.count("Decrypt"),
    }
    dollars = sum(PRICES[name][0] * amount for name, amount in amounts.items()) * 730 / 24
    return Line(
        f"Table and KMS for a month, one account, {posts_a_day} posts a day", f"${dollars:.4f}"
    )


def _best_times() -> Iterator[Line]:
    sizes = (30, 60, 120, 400)
    noise = [(seed, posts) for posts in sizes for seed in range(_SEEDS)]
    false = sum(bool(histories.suggested(histories.history(*it))) for it in noise) / len(noise)
    yield at_most(
        f"Best times suggested in {len(noise):,} histories of noise", false, 0.01, "{:.2%}"
    )
    for lift in (1.5, 2, 3):
        rates = [histories.rates(_SEEDS // 6, posts=posts, lift=lift) for posts in sizes]
        right = "; ".join(f"{found:.0%}" for found, _ in rates)
        wrong = f"another hour in at most {max(other for _, other in rates):.1%}"
        yield Line(
            f"An hour with {lift} times the views found in 30; 60; 120; 400 posts",
            f"{right} ({wrong})",
        )
