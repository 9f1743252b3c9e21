"""`duepost mcp`. The SDK is imported only when it runs, to keep the other commands quick."""

import click

from duepost_tools.cli.client import connect


@click.command()
@click.option(
    "--publish", is_flag=True, help="Let it schedule, edit and retry posts without approval."
)
def mcp(publish: bool) -> None:
    """Serve an assistant over MCP, on standard input and output.

    What it writes is a draft, and it can't make a post go live. It can never delete one.
    """
    try:
        from duepost_tools.assistant import server
    except ModuleNotFoundError as error:
        raise click.ClickException(
            f'This needs {error.name}. Install duepost with its extra: pip install ".[mcp]"'
        ) from None
    from duepost_tools.assistant.tools import Tools

    with connect() as client:
        server.serve(Tools(client, may_publish=publish))
