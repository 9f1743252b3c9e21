"""What only AWS enforces, and so no test on moto would notice."""

import pytest

from duepost.notices.webhooks import delivering, sending
from duepost.store import due
from duepost_tools.local.template import Template

TEMPLATE = Template.load()
RESOURCES = TEMPLATE.document["Resources"]
NEW_ACCOUNT_CONCURRENCY = 10


def of_type(kind):
    return [name for name, resource in RESOURCES.items() if resource["Type"] == kind]


def properties(name):
    """A reference reads `Table` or `Table.Arn`."""
    return TEMPLATE.resolve(
        TEMPLATE.properties(name),
        lambda resource, attribute: f"{resource}.{attribute}".removesuffix(".Ref"),
    )


def listed(value):
    return value if isinstance(value, list) else [value]


def statements(function):
    return [each for policy in properties(function)["Policies"] for each in policy["Statement"]]


def grants(function):
    by_resource = {}
    for statement in statements(function):
        for resource in listed(statement["Resource"]):
            actions = {action.partition(":")[2] for action in listed(statement["Action"])}
            by_resource.setdefault(resource, set()).update(actions)
    return by_resource


FUNCTIONS = of_type("AWS::Serverless::Function")
MAPPINGS = [properties(name) for name in of_type("AWS::Lambda::EventSourceMapping")]
QUEUE_MAPPINGS = [each for each in MAPPINGS if each["EventSourceArn"].endswith(".Arn")]
ITEM_ACTIONS = {"GetItem", "BatchGetItem", "PutItem", "UpdateItem"}


@pytest.mark.parametrize("mapping", QUEUE_MAPPINGS, ids=lambda each: each["FunctionName"])
def test_a_queue_outwaits_its_function_and_keeps_what_keeps_failing(mapping):
    queue = properties(mapping["EventSourceArn"].removesuffix(".Arn"))
    dead_letters = properties(queue["RedrivePolicy"]["deadLetterTargetArn"].removesuffix(".Arn"))
    assert queue["VisibilityTimeout"] >= 6 * properties(mapping["FunctionName"])["Timeout"]
    assert queue["RedrivePolicy"]["maxReceiveCount"] >= 5
    assert dead_letters["MessageRetentionPeriod"] > queue["MessageRetentionPeriod"]
    assert mapping["FunctionResponseTypes"] == ["ReportBatchItemFailures"]


def test_the_publisher_gets_a_message_without_a_batching_window():
    assert properties("PublisherTrigger")["MaximumBatchingWindowInSeconds"] == 0
    assert "FifoQueue" not in properties("Queue")


def test_the_stack_fits_a_new_accounts_concurrency_quota():
    assert not [name for name in FUNCTIONS if "ReservedConcurrentExecutions" in properties(name)]
    limits = (
        properties(name)["ScalingConfig"] for name in ("PublisherTrigger", "BackgroundTrigger")
    )
    publishers = sum(int(each["MaximumConcurrency"]) for each in limits)
    # Lambda tries a throttled call again, and the keeper and the webhook can wait for that.
    assert "EventInvokeConfig" not in properties("Keeper")
    one_of_each_other = len(set(FUNCTIONS) - {"Keeper", "Webhook", "Publisher"})
    assert publishers + one_of_each_other <= NEW_ACCOUNT_CONCURRENCY


def test_an_idle_stack_costs_at_most_a_dollar_and_a_half_a_month():
    # Lambda keeps five long polls of 20 s open on each queue. Prices are those of us-east-1.
    minutes = 31 * 24 * 60
    polls = len(QUEUE_MAPPINGS) * 5 * 3 * minutes
    reads = (due.SHARDS + 1) * minutes
    dollars = len(of_type("AWS::KMS::Key")) + max(polls - 1e6, 0) * 0.40e-6 + reads * 0.125e-6
    assert dollars <= 1.50


def test_the_notifier_has_a_filter_to_spare():
    assert len(properties("NotifierTrigger")["FilterCriteria"]["Filters"]) < 5


def test_the_webhook_function_outlasts_the_last_message_that_it_takes():
    needed = delivering.OPEN_FOR.total_seconds() + 2 * sending.TIMEOUT_SECONDS
    assert needed < properties("Webhook")["Timeout"]


def test_the_webhooks_queue_allows_every_planned_try():
    queue = properties("WebhookQueue")
    assert queue["RedrivePolicy"]["maxReceiveCount"] == len(delivering.BACKOFF_SECONDS) + 1
    assert sum(delivering.BACKOFF_SECONDS) < queue["MessageRetentionPeriod"]
    assert max(delivering.BACKOFF_SECONDS) < 12 * 3600


def test_lambda_drops_no_message_of_a_chain_that_the_publisher_bounds_itself():
    assert properties("Publisher")["RecursiveLoop"] == "Allow"


def test_a_tick_ends_before_the_next_and_is_not_retried():
    dispatcher = properties("Dispatcher")
    assert dispatcher["Events"]["Tick"]["Properties"]["Schedule"] == "rate(1 minute)"
    assert dispatcher["Timeout"] < 60
    assert dispatcher["EventInvokeConfig"]["MaximumRetryAttempts"] == 0


def test_the_api_is_throttled_and_answers_before_the_gateway_gives_up():
    assert properties("HttpApiStage")["DefaultRouteSettings"]["ThrottlingRateLimit"] > 0
    assert properties("HttpApiIntegration")["PayloadFormatVersion"] == "2.0"
    assert properties("Api")["Timeout"] < 30


@pytest.mark.parametrize("name", ["Table", "TokenKey", "MediaBucket"])
def test_data_outlives_the_stack(name):
    assert RESOURCES[name]["DeletionPolicy"] == "RetainExceptOnCreate"
    assert RESOURCES[name]["UpdateReplacePolicy"] == "Retain"


def test_the_table_can_be_restored_and_drops_expired_items():
    table = properties("Table")
    assert table["PointInTimeRecoverySpecification"]["PointInTimeRecoveryEnabled"]
    assert table["TimeToLiveSpecification"] == {"AttributeName": "expires", "Enabled": True}


def test_the_bucket_is_private_and_refuses_plain_http():
    assert list(properties("MediaBucket")["PublicAccessBlockConfiguration"].values()) == [True] * 4
    [rule] = properties("MediaBucketPolicy")["PolicyDocument"]["Statement"]
    assert (rule["Effect"], rule["Condition"]) == (
        "Deny",
        {"Bool": {"aws:SecureTransport": "false"}},
    )


@pytest.mark.parametrize("function", FUNCTIONS)
def test_logs_expire(function):
    assert properties(properties(function)["LoggingConfig"]["LogGroup"])["RetentionInDays"] > 0


@pytest.mark.parametrize("function", FUNCTIONS)
def test_permissions_name_their_actions_and_resources(function):
    for resource, actions in grants(function).items():
        assert resource != "*" or actions in ({"GetMetricStatistics"}, {"ListStreams"})
        assert "*" not in "".join(actions)
    # For these events SAM adds a policy on every queue or stream in the account.
    kinds = {event["Type"] for event in properties(function).get("Events", {}).values()}
    assert not kinds & {"SQS", "DynamoDB"}, "declare an AWS::Lambda::EventSourceMapping instead"


@pytest.mark.parametrize(
    ("function", "expected"),
    [
        (
            "Dispatcher",
            {
                "Table.Arn": {"GetItem", "BatchGetItem", "PutItem", "UpdateItem"},
                "Table.Arn/index/due": {"Query"},
                "Queue.Arn": {"SendMessage", "GetQueueAttributes"},
                "BackgroundQueue.Arn": {"SendMessage", "GetQueueAttributes"},
            },
        ),
        (
            "Publisher",
            {
                "Table.Arn": ITEM_ACTIONS,
                "Table.Arn/index/by_*": {"Query"},
                "Queue.Arn": {
                    "SendMessage",
                    "ReceiveMessage",
                    "DeleteMessage",
                    "GetQueueAttributes",
                },
                "BackgroundQueue.Arn": {
                    "SendMessage",
                    "ReceiveMessage",
                    "DeleteMessage",
                    "GetQueueAttributes",
                },
                "TokenKey.Arn": {"Decrypt"},
                "MediaBucket.Arn/*": {"GetObject"},
            },
        ),
        (
            "Api",
            {
                "Table.Arn": ITEM_ACTIONS | {"DeleteItem"},
                "Table.Arn/index/*": {"Query"},
                "Queue.Arn": {"SendMessage", "GetQueueAttributes"},
                "BackgroundQueue.Arn": {"SendMessage", "GetQueueAttributes"},
                "DeadLetterQueue.Arn": {"GetQueueAttributes"},
                "WebhookDeadLetterQueue.Arn": {"GetQueueAttributes"},
                "TokenKey.Arn": {"Encrypt", "Decrypt"},
                "MediaBucket.Arn/*": {
                    "PutObject",
                    "GetObject",
                    "DeleteObject",
                    "AbortMultipartUpload",
                },
                "MediaBucket.Arn": {"ListBucket"},
                "Topic": {"ListSubscriptionsByTopic"},
                "arn:aws:cloudwatch:us-east-1:123456789012:alarm:*": {"DescribeAlarms"},
                "*": {"GetMetricStatistics"},
            },
        ),
        (
            "Keeper",
            {
                "Table.Arn": ITEM_ACTIONS | {"DeleteItem", "Scan"},
                "Table.Arn/index/by_*": {"Query"},
                "BackgroundQueue.Arn": {"SendMessage"},
                "TokenKey.Arn": {"Encrypt", "Decrypt"},
                "MediaBucket.Arn/*": {"DeleteObject"},
            },
        ),
        (
            "Notifier",
            {
                "Table.StreamArn": {"DescribeStream", "GetRecords", "GetShardIterator"},
                "*": {"ListStreams"},
                "Table.Arn": {"GetItem", "BatchGetItem", "PutItem"},
                "Table.Arn/index/by_stage": {"Query"},
                "Topic": {"Publish"},
                "DeadLetterQueue.Arn": {"SendMessage"},
                "WebhookQueue.Arn": {"SendMessage"},
            },
        ),
        (
            "Webhook",
            {
                "Table.Arn": {"GetItem", "PutItem"},
                "TokenKey.Arn": {"Decrypt"},
                "WebhookQueue.Arn": {
                    "ReceiveMessage",
                    "DeleteMessage",
                    "ChangeMessageVisibility",
                    "GetQueueAttributes",
                },
            },
        ),
    ],
)
def test_a_function_may_do_only_its_job(function, expected):
    assert grants(function) == expected


@pytest.mark.parametrize("function", FUNCTIONS)
def test_the_kms_key_opens_only_the_secrets_that_a_function_needs(function):
    contexts = {
        "Api": ["account", "webhook"],
        "Publisher": ["account"],
        "Keeper": ["account"],
        "Webhook": ["webhook"],
    }
    uses = [each for each in statements(function) if "kms:" in str(each["Action"])]
    assert [each["Condition"] for each in uses] == [
        {"Null": {f"kms:EncryptionContext:{name}": "false"}} for name in contexts.get(function, [])
    ]
