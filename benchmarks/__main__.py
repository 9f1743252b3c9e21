import os
import platform
import sys
import time

import click

from benchmarks import (
    ceiling,
    commands,
    cost,
    finding,
    growth,
    insights,
    lateness,
    media,
    report,
    sheet_files,
    startup,
)

_SECTIONS = {
    "lateness": ("Lateness", lateness.run),
    "cost": ("Cost", cost.run),
    "growth": ("Growth", growth.run),
    "startup": ("Start-up", startup.run),
    "ceiling": ("Model of a burst on AWS", ceiling.run),
    "commands": ("Commands", commands.run),
    "media": ("Converting media", media.run),
    "sheet-files": ("Importing rows with files", sheet_files.run),
    "console": ("Console at {}; {:,} posts".format(*growth.SIZES), growth.console),
    "finding": ("Finding and changing at {}; {:,} posts".format(*growth.SIZES), finding.run),
    "insights": ("Insights at {}; {:,} posts".format(*insights.SIZES), insights.run),
}


@click.command()
@click.argument("sections", nargs=-1, type=click.Choice(list(_SECTIONS)))
def main(sections: tuple[str, ...]) -> None:
    """Measure duepost against its targets, and exit with 1 if it misses any."""
    click.echo(f"{os.cpu_count()} CPUs, {platform.machine()}, Python {platform.python_version()}\n")
    # Without cached bytecode, a start would be mostly compiling.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    missed = 0
    for name in sections or _SECTIONS:
        (title, run), started, load = _SECTIONS[name], time.monotonic(), os.getloadavg()[0]
        missed += report.show(title, run())
        click.echo(f"\n{time.monotonic() - started:.0f} s, from a load average of {load:.1f}.\n")
    click.echo(f"Targets missed: {missed}.")
    sys.exit(bool(missed))


if __name__ == "__main__":
    main()
