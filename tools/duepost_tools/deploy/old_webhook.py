"""Carries the webhook of 0.1.0, which was two template parameters, into the table.

CloudFormation never shows their values, and the update takes them out of the function's
environment. So they are copied before it, on each run for as long as the stack has them.
"""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import click

from duepost import aws, settings
from duepost.errors import DuepostError
from duepost.notices.webhooks import upkeep
from duepost_tools.deploy.errors import DeployError
from duepost_tools.deploy.stack import Stack, State
from duepost_tools.deploy.target import Target
from duepost_tools.local.template import Template, as_text

_PARAMETERS = ("WebhookUrl", "WebhookSecret")


def without_its_parameters(overrides: Mapping[str, str]) -> dict[str, str]:
    if named := [name for name in _PARAMETERS if name in overrides]:
        click.echo(
            f"Ignoring {' and '.join(named)} in ARGS. A webhook that the stack has stays as it is. "
            "Add, change or remove one in the console, at /webhooks. See docs/webhooks.md."
        )
    return {name: value for name, value in overrides.items() if name not in _PARAMETERS}


def carry_over(stack: Stack, state: State, where: Target, template: Path) -> None:
    if "WebhookUrl" not in state.parameters:
        return
    try:
        with _connected(state, where, template):
            # 0.1.0 has this output only with a webhook.
            if "WebhookDeadLetterQueueUrl" in state.outputs:
                upkeep.adopt(*_url_and_secret(stack.physical_id("Webhook")))
                click.echo("Your webhook goes on with the same URL and secret. See /webhooks.")
            else:
                upkeep.drop_adopted()  # It may have been removed since an upgrade that failed.
    except (*aws.ERRORS, DuepostError) as error:
        raise DeployError(
            f"The stack's webhook can't be carried over, so the stack was not changed: {error}\n"
            "Your credentials must read the Webhook function's configuration, encrypt with "
            "TokenKey, and read and write the table. Then run the same command again."
        ) from None


def _url_and_secret(function: str) -> tuple[str, str]:
    found = aws.client("lambda").get_function_configuration(FunctionName=function)
    variables = found.get("Environment", {}).get("Variables", {})
    url, secret = variables.get("DUEPOST_WEBHOOK_URL"), variables.get("DUEPOST_WEBHOOK_SECRET")
    if not url or not secret:
        raise DuepostError("Lambda doesn't show its URL and secret.")
    return url, secret


@contextmanager
def _connected(state: State, where: Target, path: Path) -> Iterator[None]:
    """`duepost.connect` needs outputs that 0.1.0 lacks. Only the table and the key matter here."""
    template = Template.load(path=path)
    declared = template.properties("Webhook")["Environment"]["Variables"]
    variables = template.resolve(declared, lambda name, _: state.outputs.get(name, ""))
    aws.reset(where.session)
    settings.load({name: as_text(value) for name, value in variables.items()})
    try:
        yield
    finally:
        settings.reset()
