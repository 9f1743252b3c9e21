"""`make simulate`. Each command exits with 1 if a promise is broken."""

import math
import sys
import time
from contextlib import nullcontext

import click

from tests.simulation import contents, experiments, series
from tests.simulation.run import stage

TARGET = 0.985


@click.group(invoke_without_command=True)
@click.option("--posts", default=20_000, show_default=True, help="Stop after this many posts.")
@click.option("--first-seed", default=0, show_default=True)
@click.option("--seeds", type=int, help="Play this many seeds, whatever the number of posts.")
@click.pass_context
def main(context, posts, first_seed, seeds):
    """Play random mixes of faults. Even seeds prepare posts ahead; odd ones don't."""
    context.obj = stack = context.with_resource(stage())
    if context.invoked_subcommand:
        return

    def runs():
        seed, played = first_seed, 0
        while seed < first_seed + seeds if seeds else played < posts:
            run = experiments.play_mixed(stack, seed)
            seed, played = seed + 1, played + run.tally["posts"]
            for rule, _ in run.judge.violations[:1]:
                click.echo(f"seed {run.plan.seed}: {rule}", err=True)
            yield run

    tally, violations = experiments.total(runs())
    _show(tally)
    _finish(violations + [f"never met: {name}" for name in experiments.never_met(tally)])


@main.command()
@click.argument("seed", type=int)
@click.option("--without", type=click.Choice(list(experiments.SAFEGUARDS)))
@click.pass_obj
def replay(stack, seed, without):
    """Play one seed, and print every call, fault and write."""
    with experiments.SAFEGUARDS[without][0]() if without else nullcontext():
        run = experiments.play_mixed(stack, seed)
    click.echo(f"{run.plan.settings}\n{run.plan.profile}\n" + "\n".join(run.lines()))
    sys.exit(bool(run.judge.violations))


@main.command()
@click.pass_obj
def sweep(stack):
    """Aim a crash, a stall and each AWS failure at every call of each kind of post."""
    violations = []
    for kind in contents.KINDS:
        for prepared in (True, False):
            runs = experiments.sweep(stack, kind, prepared, experiments.AIMED_FAULTS)
            tally, found = experiments.total(runs)
            name = f"{kind}, preparation {'on' if prepared else 'off'}"
            struck = sum(count for key, count in tally.items() if key.startswith("fault"))
            click.echo(f"{name}: {tally['runs']} runs, {struck} faults")
            violations += [f"{name}, {each}" for each in found]
    _finish(violations)


@main.command()
@click.pass_obj
def safeguards(stack):
    """Remove each safeguard in turn, and find a seed that shows the harm."""
    missed = []
    for name, (_, harm) in experiments.SAFEGUARDS.items():
        seed = experiments.first_catch(stack, name, range(1000))
        click.echo(f"without the {name}: '{harm}' at seed {seed}")
        missed += [f"removing the {name} went unnoticed"] * (seed is None)
    _finish(missed)


@main.command()
@click.option("--posts", default=5000, show_default=True)
@click.pass_obj
def flaky(stack, posts):
    """Fail 20% of Threads calls, and count the single posts that go out with no help."""
    violations = []
    for name, retries in ("duepost", True), ("one attempt, no call repeated", False):
        tally, found = experiments.total(experiments.flaky(stack, posts, retries=retries))
        done, count = tally["outcome published"], tally["posts"]
        share = done / count
        margin = 1.96 * math.sqrt(share * (1 - share) / count)
        click.echo(f"{name}: {done} of {count}, {share:.2%} ± {margin:.2%}")
        violations += found + [f"under {TARGET:.1%}"] * (retries and share < TARGET)
    _finish(violations)


@main.command()
@click.option("--seeds", default=5, show_default=True, help="For each length and kind.")
@click.pass_obj
def outages(stack, seeds):
    """Ride out outages of 1, 3 and 12 hours, with a post every 15 minutes and then every 3."""
    violations = []
    for hours, every in (1, 900), (3, 900), (12, 900), (3, 180):
        runs = (
            experiments.long_outage(stack, hours, kind, seed, every)
            for kind in experiments.OUTAGE_KINDS
            for seed in range(seeds)
        )
        tally, found = experiments.total(runs)
        calls = tally["calls in an outage"] / tally["runs"]
        click.echo(
            f"{hours} h, a post every {every} s: {tally['outcome published']} of {tally['posts']} "
            f"published with no help; {calls:.0f} failed calls in each outage"
        )
        violations += found
    _finish(violations)


@main.command("series")
@click.option("--seeds", default=300, show_default=True)
@click.option("--replay", "seed", type=int, help="Print this seed's every call.")
@click.pass_obj
def play_series(stack, seeds, seed):
    """Edit, pause and end series under random faults. Then remove each of their safeguards."""
    if seed is not None:
        click.echo("\n".join(series.SeriesRun(stack, seed).play().lines()))
        return
    tally, violations = experiments.total(series.SeriesRun(stack, n).play() for n in range(seeds))
    _show(tally)
    for name, (_, harm) in series.SAFEGUARDS.items():
        caught = series.first_catch(stack, name, range(1000))
        click.echo(f"without the {name}: '{harm}' at seed {caught}")
        violations += [f"removing the {name} went unnoticed"] * (caught is None)
    _finish(violations)


def _show(tally):
    for name, count in sorted(tally.items()):
        click.echo(f"{count:9,} {name}")


def _finish(violations):
    for violation in violations:
        click.echo(violation)
    click.echo(f"{len(violations)} violations, in {time.process_time():.0f} s of processor time")
    sys.exit(bool(violations))


main()
