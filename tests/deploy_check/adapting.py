"""What has to change in the template before ministack can load and run it."""

import copy

import yaml

from duepost_tools.local.template import Template

# docs/development.md lists the same changes.
CHANGES = (
    "the layer is built for this computer, not for arm64",
    "ThreadsUrl defaults to the fake Threads",
    "saved log queries are left out; ministack lacks them",
    "alarms on a sum of metrics watch a placeholder; ministack lacks metric math",
    "the publisher's concurrency is a literal; ministack would pass it as text",
    "sqs:SendMessage also grants SendMessageBatch, as it does on AWS",
    "KMS grants lose their condition; ministack ignores the encryption context",
    "DescribeAlarms is granted on everything; ministack finds no ARN in a search by prefix",
    "the bucket's TLS-only policy is left out; ministack serves plain HTTP",
    "the bucket's lifecycle rules are left out; ministack says that they might replace it",
    "webhooks may use plain http on this computer, as under duepost local",
)
BUILD_VARIABLES = {"DUEPOST_LAYER_PLATFORM": "host"}


def adapt(path, threads_url):
    template = copy.deepcopy(Template.load(path=path).document)
    parameters, resources = template["Parameters"], template["Resources"]
    parameters["ThreadsUrl"]["Default"] = threads_url
    template["Globals"]["Function"]["Environment"]["Variables"]["DUEPOST_LOCAL_WEBHOOKS"] = "true"

    for name in [n for n, each in resources.items() if each["Type"].endswith("QueryDefinition")]:
        del resources[name]

    del resources["MediaBucketPolicy"]
    resources["MediaBucket"]["Properties"].pop("LifecycleConfiguration", None)

    scaling = resources["PublisherTrigger"]["Properties"]["ScalingConfig"]
    scaling["MaximumConcurrency"] = int(parameters["PublisherConcurrency"]["Default"])

    for resource in resources.values():
        properties = resource.get("Properties", {})
        if properties.pop("Metrics", None):
            properties.update(Namespace="none", MetricName="none", Period=300)
        for policy in properties.get("Policies", []):
            for statement in policy["Statement"]:
                _adapt_grant(statement)
    path.write_text(yaml.safe_dump(template, sort_keys=False))


def _adapt_grant(statement):
    actions = statement.get("Action", [])
    actions = [actions] if isinstance(actions, str) else actions
    if "sqs:SendMessage" in actions:
        statement["Action"] = [*actions, "sqs:SendMessageBatch"]
    if any(action.startswith("kms:") for action in actions):
        statement.pop("Condition", None)
    if "cloudwatch:DescribeAlarms" in actions:
        statement["Resource"] = "*"
