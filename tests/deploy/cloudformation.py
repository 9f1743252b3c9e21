"""One stack of CloudFormation's, which fails and stalls on request."""

from types import SimpleNamespace

from botocore.exceptions import ClientError

from duepost_tools.local.template import Template


def change(name, action="Modify", replacement="False", **recreation):
    details = [{"Target": {"Name": n, "RequiresRecreation": r}} for n, r in recreation.items()]
    found = {"LogicalResourceId": name, "Action": action, "Details": details}
    return found | ({"Replacement": replacement} if action == "Modify" else {})


def refusal(message):
    return ClientError({"Error": {"Code": "ValidationError", "Message": message}}, "Any")


class CloudFormation:
    def __init__(self):
        self.status, self.parameters, self.policy = None, {}, None
        self.change_set, self.executed, self.events = None, 0, []
        # The statuses that the next polls will find.
        self.coming = []
        # What the next change set holds, and why it is refused or fails.
        self.changes, self.refusal, self.failure = [change("Api")], None, None
        self.interrupt = False
        self.outputs = {"Url": "https://duepost.test"}

    def describe_stacks(self, StackName):
        if self.coming and self.interrupt:
            self.interrupt = False
            raise KeyboardInterrupt
        self.status = self.coming.pop(0) if self.coming else self.status
        if not self.status:
            raise refusal(f"Stack with id {StackName} does not exist")
        listed = [{"ParameterKey": k, "ParameterValue": v} for k, v in self.parameters.items()]
        outputs = [{"OutputKey": k, "OutputValue": v} for k, v in self.outputs.items()]
        return {"Stacks": [{"StackStatus": self.status, "Parameters": listed, "Outputs": outputs}]}

    def describe_stack_resource(self, StackName, LogicalResourceId):
        return {"StackResourceDetail": {"PhysicalResourceId": f"{StackName}-{LogicalResourceId}"}}

    def delete_stack(self, StackName):
        self.coming, self.parameters = ["DELETE_IN_PROGRESS", None], {}

    def get_stack_policy(self, StackName):
        return {"StackPolicyBody": self.policy} if self.policy else {}

    def set_stack_policy(self, StackName, StackPolicyBody):
        self.policy = StackPolicyBody

    def create_change_set(self, ChangeSetType, Parameters, **_):
        allowed = {
            "CREATE": (None, "REVIEW_IN_PROGRESS"),
            "UPDATE": ("CREATE_COMPLETE", "UPDATE_COMPLETE", "UPDATE_ROLLBACK_COMPLETE"),
        }
        if self.status not in allowed[ChangeSetType]:
            raise refusal(f"No {ChangeSetType} in the state {self.status}")
        values = dict(Template.load().parameters)
        for each in Parameters:
            name = each["ParameterKey"]
            keep = each.get("UsePreviousValue")
            values[name] = self.parameters[name] if keep else each["ParameterValue"]
        self.status = self.status or "REVIEW_IN_PROGRESS"
        self.change_set = ChangeSetType, values
        return {"Id": "change-set"}

    def describe_change_set(self, ChangeSetName):
        if self.refusal or not self.changes:
            reason = self.refusal or "The submitted information didn't contain changes."
            return {"Status": "FAILED", "StatusReason": reason}
        return {"Status": "CREATE_COMPLETE"}

    def delete_change_set(self, ChangeSetName):
        self.change_set = None

    def execute_change_set(self, ChangeSetName):
        (kind, values), self.change_set = self.change_set, None
        self.executed += 1
        end = f"{kind}_COMPLETE"
        if self.failure:
            self._failed("Queue", "Resource creation cancelled")
            self._failed("Api", self.failure)
            end = "ROLLBACK_COMPLETE" if kind == "CREATE" else "UPDATE_ROLLBACK_COMPLETE"
        if kind == "CREATE" or not self.failure:
            self.parameters = values
        self.coming, self.failure = [f"{kind}_IN_PROGRESS", f"{kind}_IN_PROGRESS", end], None

    def get_paginator(self, name):
        """One item to a page."""
        if name == "describe_change_set":
            pages = [{"Changes": [{"ResourceChange": each}]} for each in self.changes]
        else:
            pages = [{"StackEvents": [each]} for each in reversed(self.events)]
        return SimpleNamespace(paginate=lambda **_: pages)

    def _failed(self, name, reason):
        event = {"EventId": str(len(self.events)), "ResourceStatus": "CREATE_FAILED"}
        self.events.append(event | {"LogicalResourceId": name, "ResourceStatusReason": reason})
