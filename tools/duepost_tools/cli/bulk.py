"""A retry of many posts: its dry run, its question and its pages."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

import click

from duepost.errors import DuepostError
from duepost.model import retry_summary
from duepost.schemas.posts import BulkRetried
from duepost_tools.cli import showing, times
from duepost_tools.cli.output import print_json, print_table, printable, say

dry_run_option = click.option(
    "--dry-run", is_flag=True, help="Say what would go out, and when; change nothing."
)


def summary(done: BulkRetried) -> list[str]:
    gap, limit = (
        timedelta(seconds=it) for it in (done.catch_up_seconds, done.max_lateness_seconds)
    )
    lines = retry_summary.of(done.items, gap, limit, datetime.now(UTC)).lines
    return [*lines, *showing.blocks(done.items)]


@dataclass(frozen=True)
class BulkRetry:
    # One of the client's bulk retries, with its choice of posts.
    send: Callable[..., BulkRetried]

    def run(self, *, dry_run: bool = False) -> BulkRetried:
        counts = [0]
        try:
            return self.send(dry_run=dry_run, progress=counts.append)
        except DuepostError:
            if counts[-1] and not dry_run:
                click.echo(f"Stopped after retrying {counts[-1]}. Run it again.", err=True)
            raise

    def is_wanted(self) -> bool:
        """Says what it would do, and asks. Where it would retry nothing, there is no question."""
        trial = self.run(dry_run=True)
        if not trial.items:
            return True
        left = [f"{len(trial.errors)} can't be retried."] if trial.errors else []
        click.echo(printable("\n".join([*summary(trial), *left])), err=True)
        count = len(trial.items)
        return click.confirm(f"Retry {count} post{'' if count == 1 else 's'}?", err=True)

    def show_dry_run(self, zone: str | None, as_json: bool) -> BulkRetried:
        trial = self.run(dry_run=True)
        if as_json:
            print_json({"items": trial.items, "errors": trial.errors, "summary": summary(trial)})
            return trial
        if trial.items:
            rows = (
                (
                    each.id,
                    times.local(each.scheduled_at, zone),
                    times.local(each.next_due_at or each.scheduled_at, zone),
                )
                for each in trial.items
            )
            print_table(("ID", "SCHEDULED", "GOES OUT AT THE EARLIEST"), rows)
        for each in trial.errors:
            say(f"{each.id}  can't be retried: {each.message}")
        say("\n".join(summary(trial)) or "There is no post to retry.")
        say("This was a dry run: nothing is retried.")
        return trial
