"""A deployment from start to end. Whatever can be refused quickly is refused before the build."""

import sys
from pathlib import Path

import click
from botocore.config import Config

from duepost_tools.deploy import old_webhook, programs, protection, samconfig, summary, target
from duepost_tools.deploy.errors import DeployError
from duepost_tools.deploy.parameters import Parameters
from duepost_tools.deploy.request import Request
from duepost_tools.deploy.stack import ChangeSet, Stack, State

_TEMPLATE = Path("template.yaml")
# A throttled poll must not end a deployment that is going well.
_MANY_RETRIES = Config(retries={"mode": "standard", "total_max_attempts": 10})


def deploy(request: Request) -> None:
    overrides = old_webhook.without_its_parameters(request.overrides)
    parameters = Parameters(_TEMPLATE, overrides)
    saved = samconfig.read(Path("samconfig.toml"))
    if saved.has_parameters:
        click.echo(
            "Ignoring parameter_overrides in samconfig.toml. Delete that line: `sam deploy` "
            "would send it, and undo later changes."
        )
    where = target.find(request, saved)
    stack = Stack(where.session.client("cloudformation", config=_MANY_RETRIES), where.stack_name)
    found = _at_rest(stack)
    before = found.parameters if found and not found.rolled_back else {}
    if not before:
        parameters.check_first_deployment(str(where))
    click.echo(f"{'Updating' if before else 'Creating'} the stack {where}.")
    if overrides:
        click.echo(f"Setting {parameters}")

    click.echo("Building and uploading. The first time, this also installs the SAM CLI.")
    template = programs.build_and_upload(where)
    if found and found.rolled_back:
        click.echo("Deleting what is left of the first deployment, which rolled back.")
        stack.delete()
    if found and before:
        stack.set_policy_unless_it_has_one(protection.STACK_POLICY)
        # Before there is a change set, which someone could execute.
        old_webhook.carry_over(stack, found, where, _TEMPLATE)
    if change_set := stack.plan(template, parameters.for_change_set(before), first=not before):
        _review(stack, change_set, confirm=request.confirm)
        click.echo("Waiting for CloudFormation. This can take some minutes.")
        found = stack.execute(change_set)
    else:
        click.echo("There is nothing to change.")
    assert found
    if not before:
        stack.set_policy_unless_it_has_one(protection.STACK_POLICY)

    new_email = found.parameters["NotifyEmail"] != before.get("NotifyEmail")
    key = programs.first_key(where)
    click.echo(f"\n{summary.text(where.stack_name, found, key, new_email=new_email)}")


def _at_rest(stack: Stack) -> State | None:
    state = stack.state()
    if state and state.busy:
        click.echo(f"The stack is {state.status}. Waiting for that to end.")
        state = stack.wait()
    if not state:
        return None
    if not {"NotifyEmail", "ThreadsUrl"} <= state.parameters.keys():
        raise DeployError(
            "A stack of this name exists and isn't duepost. Use --stack-name in ARGS."
        )
    if state.status.endswith("_FAILED") and not state.rolled_back:
        way_out = "finish its rollback" if state.status.startswith("UPDATE") else "delete it"
        raise DeployError(
            f"The stack is {state.status}, and can't be updated. In the CloudFormation console, "
            f"read its events and {way_out}. Then run the same command again."
        )
    return state


def _review(stack: Stack, change_set: ChangeSet, *, confirm: bool) -> None:
    """Leaves no refused change set behind, where someone could execute it."""
    click.echo(f"Resources to change: {len(change_set.changes)}.")
    for change in change_set.changes:
        if confirm or change["Action"] != "Add":
            replaced = " (replaced)" if change.get("Replacement") == "True" else ""
            click.echo(f"  {change['Action']} {change['LogicalResourceId']}{replaced}")
    try:
        protection.check(change_set.changes)
        if confirm and not _confirmed():
            raise DeployError("The change set was not confirmed. Nothing was changed.")
    except DeployError:
        stack.discard(change_set)
        raise


def _confirmed() -> bool:
    try:
        return sys.stdin is not None and click.confirm("Deploy this change set?")
    except click.Abort:
        return False
