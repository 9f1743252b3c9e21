"""What a post and an idle stack cost, from counted requests at list prices in us-east-1."""

import json
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import pairwise
from typing import get_args

from benchmarks import processor
from benchmarks.meter import Partition, Usage, metered, write_units
from benchmarks.report import Line, at_most
from benchmarks.worlds import TEXT, virtual
from duepost.accounts import tokens
from duepost.store import due, queue
from duepost.telemetry import Metric
from duepost_tools.fake_threads import STANDARD
from duepost_tools.local.functions import Invocation
from tests.world import World, images

# Dollars for one, and how many are free each month.
PRICES: dict[str, tuple[float, float]] = {
    "Lambda GB-seconds": (0.0000133334, 400_000),
    "Lambda requests": (0.20e-6, 1e6),
    "write units": (0.625e-6, 0),
    "read units": (0.125e-6, 0),
    "queue requests": (0.40e-6, 1e6),
    "fair-queue requests": (0.10e-6, 0),
    "API requests": (1e-6, 0),
    "KMS requests": (0.03 / 10_000, 20_000),
    "log bytes": (0.50 / 2**30, 5 * 2**30),
    "KMS keys": (1, 0),
    "alarm metrics": (0.10, 10),
    "custom metrics": (0.30, 10),
    "dashboards": (3, 3),
}
# Assumed: one call to DynamoDB, SQS or KMS from a function.
AWS_CALL_SECONDS = 0.01
# Lambda gives a function this many MB for each whole CPU.
MB_PER_CPU = 1769
# START, END and REPORT, for each invocation.
_PLATFORM_LOG_BYTES = 350
_HOURS_A_MONTH = 730
# Five pollers, each of which waits 20 s.
_EMPTY_RECEIVES_AN_HOUR = 5 * 3600 / 20


@dataclass
class Bill:
    amounts: dict[str, float] = field(default_factory=dict)
    usage: Usage = field(default_factory=Usage)
    units: Counter[Partition] = field(default_factory=Counter)


def run() -> Iterator[Line]:
    processor.measure()  # In real time, before the clock is replaced.
    yield from _posts("each alone", accounts=1, rounds=20, limit=0.12)
    yield from _posts("in bursts of 200", accounts=200, rounds=1, limit=0.03)
    yield from _idle_stack()
    with virtual(STANDARD) as world:
        parts = [{"text": f"Part {n}", "media": images(20, f"part-{n}")} for n in range(25)]
        world.add(**parts[0], replies=parts[1:], due_in=700)
        world.run(1200)
        if len(world.fake.live) != len(parts):
            raise RuntimeError("The bundle was not published.")
        subject, others = (
            "25 parts of 20 images, status reads",
            f"{len(world.fake.calls):,} calls in all",
        )
        yield at_most(subject, len(world.calls("status")), 1070, "{:,}", others)


def _posts(how: str, accounts: int, rounds: int, limit: float) -> Iterator[Line]:
    with virtual(STANDARD) as world:
        names = [world.connect(f"shop{number}").username for number in range(accounts)]
        _publish(world, names[:1], Usage())  # Imports and clients belong to the cold start.
        with _billed(world) as bill:
            unseen = sum(_publish(world, names, bill.usage) for _ in range(rounds))
    count, operations = accounts * rounds, Counter(bill.usage.operations)
    messages = len(bill.usage.messages)
    own_requests = sum(n for name, n in operations.items() if "Message" in name)
    # Lambda's pollers receive and delete the others, at worst one by one.
    bill.amounts["queue requests"] = own_requests + 2 * (messages - bill.usage.received)
    # Half of the messages are on the fair queue.
    bill.amounts["fair-queue requests"] = bill.amounts["queue requests"] / 2
    bill.amounts["API requests"] = count
    bill.amounts["Lambda GB-seconds"] += unseen
    dollars = {name: PRICES[name][0] * n * 1000 / count for name, n in bill.amounts.items()}
    yield at_most(f"1,000 posts, {how}", sum(dollars.values()), limit, "${:.4f}", _largest(dollars))
    if accounts == 1:
        units = f"{bill.amounts['write units'] / count:g} write units with the indexes"
        yield Line("A post's table writes", f"{bill.usage.writes / count:g} ({units})")


def _publish(world: World, accounts: list[str], usage: Usage) -> float:
    """Gives the GB-seconds that this one warm process doesn't show.

    On AWS each step starts cold, and as many publishers as may run share a burst, each of them
    for as long as it lasts. A job's CPU time is that of `processor`, since here the fake Threads
    and the clock run inside it.
    """
    live, at = len(world.fake.live), world.at(800)
    for account in accounts:
        world.add(TEXT, account=account, scheduled_at=at)
    world.skip(100)
    world.tick()
    memory, extra = world.stack.functions["Publisher"].memory, 0.0
    cpu = processor.measure()
    job = cpu.handshake + cpu.read + cpu.check + cpu.send + cpu.finish
    sources = [each for each in world.stack.sources if each.function.name == "Publisher"]
    while world.queued:
        source = min(sources, key=lambda each: each.next_at())
        world.clock.sleep(source.next_at() - world.now.timestamp())
        tokens.unseal.cache_clear()
        started, publishers = world.now, min(source.concurrency, len(accounts))
        cpu_before = time.process_time() - usage.moto_seconds
        is_due = queue.named_by(world.stack.deliver("Publisher")[0]["eventSourceARN"]) == "due"
        cpu_here = time.process_time() - usage.moto_seconds - cpu_before
        extra += (len(accounts) * job - cpu_here) * MB_PER_CPU
        extra += (publishers - 1) * (world.now - started).total_seconds() * memory
        if not is_due:  # A due post's cold start falls in the wait for its time.
            extra += publishers * cpu.cold_start * MB_PER_CPU
    if len(world.fake.live) != live + len(accounts):
        raise RuntimeError("The sample posts were not published.")
    return extra / 1024


def _idle_stack() -> Iterator[Line]:
    hours = 2
    with virtual(STANDARD) as world:
        world.run(60)
        with metered() as tick:
            world.tick()
        with _billed(world) as bill:
            world.run(hours * 3600)
        of_type = world.stack.resources.of_type
        mappings = of_type("AWS::Lambda::EventSourceMapping").values()
        queues = sum(":sqs:" in mapping["EventSourceArn"] for mapping in mappings)
        amounts = {name: n * _HOURS_A_MONTH / hours for name, n in bill.amounts.items()} | {
            "queue requests": queues * _EMPTY_RECEIVES_AN_HOUR * _HOURS_A_MONTH,
            "KMS keys": len(of_type("AWS::KMS::Key")),
            "dashboards": len(of_type("AWS::CloudWatch::Dashboard")),
            "custom metrics": len(get_args(Metric)),
            "alarm metrics": json.dumps(of_type("AWS::CloudWatch::Alarm")).count('"MetricName"'),
        }
    dollars = {name: PRICES[name][0] * max(0, n - PRICES[name][1]) for name, n in amounts.items()}
    total, subject = sum(dollars.values()), "An idle stack for a month"
    yield at_most(f"{subject}, after the free tier", total, 1.5, "${:.2f}", _largest(dollars))
    dollars = {name: PRICES[name][0] * n for name, n in amounts.items()}
    yield Line(
        f"{subject}, with no free tier", f"${sum(dollars.values()):.2f} ({_largest(dollars)})"
    )
    figure = f"{tick.operations.count('Query')} queries, {tick.writes} writes"
    met = tick.operations == ["Query"] * (due.SHARDS + 1)
    yield Line("An idle tick", figure, "a query for each shard and one for series, 0 writes", met)


@contextmanager
def _billed(world: World) -> Iterator[Bill]:
    """Billed time is waiting, calls to AWS, and CPU time at a function's share of a CPU."""
    invocations: list[Invocation] = []
    # Invocations run one at a time here, so each made the calls since the one before ended.
    calls_by_end = [0]

    def ended(invocation: Invocation) -> None:
        invocations.append(invocation)
        calls_by_end.append(len(usage.operations))

    logged = world.printed.tell()
    with metered() as usage, write_units() as units:
        world.stack.observers.append(ended)
        yield (bill := Bill(usage=usage, units=units))
        world.stack.observers.remove(ended)
    mb_seconds = usage.own_seconds * MB_PER_CPU + sum(
        (each.duration + (after - before) * AWS_CALL_SECONDS) * each.memory
        for each, (before, after) in zip(invocations, pairwise(calls_by_end), strict=True)
    )
    bill.amounts = {
        "Lambda GB-seconds": mb_seconds / 1024,
        "Lambda requests": len(invocations),
        "write units": units.total(),
        "read units": sum(usage.read_units),
        "KMS requests": usage.operations.count("Decrypt"),
        "log bytes": world.printed.tell() - logged + len(invocations) * _PLATFORM_LOG_BYTES,
    }


def _largest(dollars: dict[str, float]) -> str:
    ranked = sorted(dollars, key=dollars.__getitem__, reverse=True)
    return ", ".join(f"{name} ${dollars[name]:.3f}" for name in ranked[:2])
