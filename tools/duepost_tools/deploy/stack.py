"""The CloudFormation stack and its change sets."""

import time
import uuid
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import takewhile
from typing import TYPE_CHECKING

from botocore.exceptions import ClientError

from duepost_tools.deploy.errors import DeployError

if TYPE_CHECKING:
    from mypy_boto3_cloudformation import CloudFormationClient
    from mypy_boto3_cloudformation.type_defs import (
        ParameterTypeDef,
        ResourceChangeTypeDef,
        StackEventTypeDef,
    )

_POLL_SECONDS = 2
_NO_CHANGES = ("didn't contain changes", "No updates are to be performed")
# A change set was made for a new stack, and never executed.
_ONLY_PLANNED = "REVIEW_IN_PROGRESS"


@dataclass(frozen=True)
class State:
    status: str
    parameters: dict[str, str]
    outputs: dict[str, str]

    @property
    def busy(self) -> bool:
        return self.status.endswith("_IN_PROGRESS")

    @property
    def rolled_back(self) -> bool:
        """Its first deployment failed. It never held data, and it can only be deleted."""
        return self.status in ("ROLLBACK_COMPLETE", "ROLLBACK_FAILED")


@dataclass(frozen=True)
class ChangeSet:
    id: str
    changes: "list[ResourceChangeTypeDef]"


class Stack:
    def __init__(self, client: "CloudFormationClient", name: str) -> None:
        self._client, self._name = client, name

    def state(self) -> State | None:
        try:
            found = self._client.describe_stacks(StackName=self._name)["Stacks"][0]
        except ClientError as error:
            if "does not exist" in str(error):
                return None
            raise
        if found["StackStatus"] in (_ONLY_PLANNED, "DELETE_COMPLETE"):
            return None
        return State(
            found["StackStatus"],
            {p["ParameterKey"]: p.get("ParameterValue", "") for p in found.get("Parameters", [])},
            {each["OutputKey"]: each["OutputValue"] for each in found.get("Outputs", [])},
        )

    def physical_id(self, resource: str) -> str:
        found = self._client.describe_stack_resource(
            StackName=self._name, LogicalResourceId=resource
        )
        return found["StackResourceDetail"]["PhysicalResourceId"]

    def wait(self) -> State | None:
        while (state := self.state()) and state.busy:
            time.sleep(_POLL_SECONDS)
        return state

    def delete(self) -> None:
        self._client.delete_stack(StackName=self._name)
        if state := self.wait():
            raise DeployError(
                f"The stack could not be deleted, and is {state.status}. Its events in the "
                "CloudFormation console say why."
            )

    def set_policy_unless_it_has_one(self, policy: str) -> None:
        if not self._client.get_stack_policy(StackName=self._name).get("StackPolicyBody"):
            self._client.set_stack_policy(StackName=self._name, StackPolicyBody=policy)

    def plan(
        self, template: str, parameters: "list[ParameterTypeDef]", *, first: bool
    ) -> ChangeSet | None:
        """Gives None if there is nothing to change. The stack keeps its tags and its role."""
        made = self._client.create_change_set(
            StackName=self._name,
            ChangeSetName=f"make-deploy-{uuid.uuid4()}",
            ChangeSetType="CREATE" if first else "UPDATE",
            TemplateBody=template,
            Parameters=parameters,
            Capabilities=["CAPABILITY_IAM"],
        )["Id"]
        found = self._client.describe_change_set(ChangeSetName=made)
        while found["Status"] in ("CREATE_PENDING", "CREATE_IN_PROGRESS"):
            time.sleep(_POLL_SECONDS)
            found = self._client.describe_change_set(ChangeSetName=made)
        if found["Status"] == "CREATE_COMPLETE":
            pages = self._client.get_paginator("describe_change_set").paginate(ChangeSetName=made)
            return ChangeSet(made, [c["ResourceChange"] for p in pages for c in p["Changes"]])
        reason = found.get("StatusReason", found["Status"])
        if not any(words in reason for words in _NO_CHANGES):
            raise DeployError(f"CloudFormation refused the deployment: {reason}")
        self.discard(ChangeSet(made, []))
        return None

    def discard(self, change_set: ChangeSet) -> None:
        self._client.delete_change_set(ChangeSetName=change_set.id)

    def execute(self, change_set: ChangeSet) -> State:
        earlier = next((event["EventId"] for event in self._events()), None)
        self._client.execute_change_set(ChangeSetName=change_set.id)
        state = self.wait()
        if state and state.status in ("CREATE_COMPLETE", "UPDATE_COMPLETE"):
            return state
        if not state:
            raise DeployError("The stack was deleted during the deployment.")
        events = list(takewhile(lambda event: event["EventId"] != earlier, self._events()))
        causes = "".join(
            f"\n  {event['LogicalResourceId']}: {event.get('ResourceStatusReason', 'failed')}"
            for event in reversed(events)
            # One failure cancels every resource that is under way.
            if event["ResourceStatus"].endswith("_FAILED")
            and not event.get("ResourceStatusReason", "").endswith(" cancelled")
        )
        raise DeployError(
            f"The deployment failed, and the stack is {state.status}.{causes}\n"
            "Fix the cause, then run the same command again."
        )

    def _events(self) -> "Iterator[StackEventTypeDef]":
        """Newest first."""
        paginator = self._client.get_paginator("describe_stack_events")
        for page in paginator.paginate(StackName=self._name):
            yield from page["StackEvents"]
