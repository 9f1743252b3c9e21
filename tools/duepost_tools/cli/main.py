"""The entry point. A command's module is imported only when it is needed."""

import os
import sys
from importlib import import_module
from typing import Any

import click

from duepost.errors import DuepostError

# httpx would load its own command line, with rich and pygments, a large part of its import time.
sys.modules.setdefault("httpx._main", None)  # type: ignore[arg-type]

UNEXPECTED = "Something unexpected went wrong"
_COMMANDS = {
    "post": "cli.posts:post",
    "series": "cli.series:series",
    "account": "cli.accounts:account",
    "import": "cli.sheets:import_posts",
    "imports": "cli.imports:imports",
    "export": "cli.export:export_posts",
    "insights": "cli.insights:insights",
    "report": "cli.report:report",
    "status": "cli.health:status",
    "doctor": "cli.health:doctor",
    "key": "cli.keys:key",
    "webhook": "cli.webhooks:webhook",
    "mcp": "assistant.command:mcp",
    "restore": "cli.restoring:restore",
    "local": "local.command:local",
    "demo": "demo.command:demo",
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        module, name = _COMMANDS[cmd_name].split(":")
        command: click.Command = getattr(import_module(f"duepost_tools.{module}"), name)
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except (click.ClickException, click.exceptions.Exit, click.Abort, BrokenPipeError):
            raise
        except DuepostError as error:
            from duepost_tools.cli.client import worded

            raise worded(error) from None
        except Exception as error:
            if os.environ.get("DUEPOST_DEBUG"):
                raise
            raise _worded(error) from None


def _worded(error: Exception) -> click.ClickException:
    if isinstance(error, UnicodeError):
        return click.UsageError("Some text is not valid UTF-8. Check how it is encoded.")
    if isinstance(error, OSError) and error.filename:
        name = click.format_filename(error.filename)[:200]
        return click.ClickException(f"{name!r}: {error.strerror}.")
    if isinstance(error, OSError):
        return click.ClickException(str(error))
    return click.ClickException(f"{UNEXPECTED} ({error}). Set DUEPOST_DEBUG=1 to see where.")


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="duepost")
def main() -> None:
    """Scheduled posts for Threads: never twice, never silently lost, on the second.

    Client commands call the API at DUEPOST_URL with DUEPOST_API_KEY. They exit with 0 when done,
    1 when refused or a post failed, 2 on a mistake in the command, and 3 without an answer.
    """
