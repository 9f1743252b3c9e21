"""`duepost webhook`"""

from typing import cast

import click

from duepost.client.webhooks import WebhookFields, WebhookOptions
from duepost.schemas.webhooks import DeliveryView, WebhookView
from duepost_tools.cli import times
from duepost_tools.cli.client import connect
from duepost_tools.cli.options import together
from duepost_tools.cli.output import json_option, print_fields, print_json, print_table, say
from duepost_tools.cli.secrets_input import read_secret

_id = click.argument("webhook_id", metavar="ID")
_options = together(
    click.option("--name", help="By default, the URL's host."),
    click.option("--event", "events", multiple=True, help="Such as post.failed; or all."),
    click.option("--account", "-a", "accounts", multiple=True, help="Only this one. Repeat it."),
)


@click.group()
def webhook() -> None:
    """Send notices to your own receivers, or to Slack."""


@webhook.command()
@click.option("--slack", is_flag=True, help="It is a Slack incoming webhook.")
@_options
@json_option
def add(
    slack: bool, name: str | None, events: tuple[str, ...], accounts: tuple[str, ...], as_json: bool
) -> None:
    """Add a webhook, and print its signing secret this once.

    The URL may be a secret too, so it is read from a hidden prompt, or from standard input.
    """
    made = connect().webhooks.create(
        read_secret("URL"),
        format="slack" if slack else "standard",
        **_given(name, events, accounts),
    )
    if as_json:
        print_json(made)
        return
    say(f"Added {made.name}. To try it: duepost webhook test {made.id}", err=True)
    if made.secret:
        say("Its signing secret can't be shown again:", err=True)
        say(made.secret)


@webhook.command()
@_id
@_options
@click.option("--all-accounts", is_flag=True, help="For every account, later ones too.")
@click.option("--url", "new_url", is_flag=True, help="Read a new URL, as `add` does.")
@json_option
def edit(
    webhook_id: str,
    name: str | None,
    events: tuple[str, ...],
    accounts: tuple[str, ...],
    all_accounts: bool,
    new_url: bool,
    as_json: bool,
) -> None:
    """Change a webhook. What you don't name stays, and so does its secret."""
    if accounts and all_accounts:
        raise click.UsageError("Give either --account or --all-accounts.")
    client, fields = connect(), cast(WebhookFields, _given(name, events, accounts))
    if all_accounts:
        fields["accounts"] = None
    if new_url:
        fields["url"] = read_secret("URL")
    if not fields:
        raise click.UsageError("Say what to change, for example with --event.")
    edited = client.webhooks.edit(webhook_id, **fields)
    print_json(edited) if as_json else say(f"Edited {edited.name}.")


@webhook.command("list")
@json_option
def list_webhooks(as_json: bool) -> None:
    """List the webhooks."""
    found = list(connect().webhooks.list())
    if as_json:
        print_json({"items": found, "cursor": None})
    elif found:
        print_table(("ID", "FORMAT", "HOST", "LAST DELIVERY", "NAME"), map(_row, found))
    else:
        say("There is no webhook. Add one with `duepost webhook add`.")


@webhook.command()
@_id
@json_option
def show(webhook_id: str, as_json: bool) -> None:
    """Show a webhook and its last deliveries."""
    found = connect().webhooks.get(webhook_id)
    if as_json:
        print_json(found)
        return
    print_fields(
        {
            "Webhook": f"{found.name} ({found.id})",
            "Host": found.host,
            "Format": found.format,
            "Events": ", ".join(found.events or ["all"]),
            "Accounts": ", ".join(found.accounts or ["all"]),
        }
    )
    if found.deliveries:
        say()
        rows = (
            (times.local(it.at, seconds=True), it.event, str(it.try_number), _result(it))
            for it in found.deliveries
        )
        print_table(("WHEN", "EVENT", "TRY", "RESULT"), rows)


@webhook.command()
@_id
@json_option
def test(webhook_id: str, as_json: bool) -> None:
    """Send a test now. Exits with 1 unless the receiver takes it."""
    delivery = connect().webhooks.test(webhook_id)
    print_json(delivery) if as_json else say(f"The test was {_result(delivery)}")
    if not delivery.delivered:
        raise click.exceptions.Exit(1)


@webhook.command()
@_id
@json_option
def remove(webhook_id: str, as_json: bool) -> None:
    """Remove a webhook. The notices that wait for it are dropped."""
    removed = connect().webhooks.remove(webhook_id)
    print_json(removed) if as_json else say(f"Removed {removed.name}.")


def _given(name: str | None, events: tuple[str, ...], accounts: tuple[str, ...]) -> WebhookOptions:
    options: WebhookOptions = {} if name is None else {"name": name}
    if events:
        options["events"] = None if events == ("all",) else events
    if accounts:
        options["accounts"] = accounts
    return options


def _row(found: WebhookView) -> tuple[str, ...]:
    last = "none"
    if found.deliveries:
        last = "delivered" if found.deliveries[0].delivered else "failed"
    return found.id, found.format, found.host, last, found.name


def _result(delivery: DeliveryView) -> str:
    return "delivered." if delivery.delivered else f"not delivered: {delivery.error}"
