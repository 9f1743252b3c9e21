import json

import pytest
from botocore.exceptions import ClientError
from msgspec.structs import replace

from duepost import aws
from duepost.accounts import managing
from duepost.publishing import intake
from duepost.store import accounts
from duepost.threads.oauth import SCOPES
from duepost_tools.local.resources import backend
from duepost_tools.local.telemetry import telemetry
from tests.notices.inbox import WEBHOOK
from tests.world import ADMIN, images


@pytest.fixture
def parameters():
    return {"NotifyEmail": "owner@example.com"}


@pytest.fixture
def world(make_world, parameters):
    world = make_world(**parameters)
    tick(world)
    return world


def tick(world):
    with telemetry(world.stack):
        world.tick()


def complaints(cli):
    """The level of each check that isn't content, and all that it said."""
    result = cli("doctor", "--json")
    found = [each for each in json.loads(result.stdout)["findings"] if each["level"] != "ok"]
    assert all(each["mend"] for each in found)
    assert result.exit_code == any(each["level"] == "fault" for each in found)
    return {each["check"]: each["level"] for each in found}, json.dumps(found)


def test_a_healthy_stack_passes_and_the_check_writes_nothing(world, cli):
    with world.aws_calls() as calls:
        result = cli("doctor")
    assert result.exit_code == 0
    assert {line.split()[0] for line in result.stdout.splitlines()} == {"ok"}
    assert "owner@example.com" in result.stdout
    assert "Room for 250 posts" in result.stdout
    assert not {"PutItem", "UpdateItem", "Scan", "SendMessage"} & set(calls)


def test_a_silent_dispatcher_and_the_post_that_it_leaves_are_faults(world, cli):
    world.add(due_in=600)
    world.skip(1800)
    levels, text = complaints(cli)
    assert levels == {"tick": "fault", "queue": "fault"}
    assert "not run for 30 minutes" in text and "20 minutes overdue" in text


@pytest.mark.parametrize("parameters", [{"NotifyEmail": "owner@example.com", "Paused": True}])
def test_a_paused_stack_is_one_fault_and_not_a_backlog(world, cli):
    world.add()
    world.skip(1800)
    tick(world)
    assert complaints(cli)[0] == {"paused": "fault"}


@pytest.mark.parametrize("parameters", [{"NotifyEmail": "owner@example.com", **WEBHOOK}])
@pytest.mark.parametrize("queue", ["DeadLetterQueueUrl", "WebhookDeadLetterQueueUrl"])
def test_a_dead_letter_is_a_fault(world, cli, queue):
    aws.client("sqs").send_message(QueueUrl=world.stack.outputs[queue], MessageBody="{}")
    assert complaints(cli)[0] == {"dead letters": "fault"}
    assert json.loads(cli("status", "--json").stdout)["dead_letters"] == 1


@pytest.mark.parametrize(("parameters", "level"), [({}, "fault"), (WEBHOOK, "warning")])
def test_a_stack_that_emails_nobody_is_told_so(world, cli, level):
    levels, text = complaints(cli)
    assert levels == {"email": level}
    assert "make deploy EMAIL=" in text


def test_an_unconfirmed_subscription_is_a_fault(world, cli):
    [subscription] = backend("sns").subscriptions.values()
    subscription.arn = "PendingConfirmation"
    levels, text = complaints(cli)
    assert levels == {"email": "fault"}
    assert "owner@example.com is not confirmed" in text


def test_notices_that_no_email_takes_are_a_fault(world, cli):
    world.fail("create", "code_100")
    world.add()
    world.stack.drain()
    world.skip(600)
    tick(world)
    assert complaints(cli)[0] == {"email": "fault", "posts": "warning"}


def test_only_this_stacks_alarms_count(world, cli):
    cloudwatch = aws.client("cloudwatch")
    for name in ("duepost.FunctionErrors", "duepost-staging.DeadLetters"):
        cloudwatch.put_metric_alarm(
            AlarmName=name,
            EvaluationPeriods=1,
            ComparisonOperator="LessThanThreshold",
            Namespace="n",
            MetricName="m",
            Period=60,
            Statistic="Sum",
            Threshold=1,
        )
        cloudwatch.set_alarm_state(AlarmName=name, StateValue="ALARM", StateReason="Set")
    levels, text = complaints(cli)
    assert levels == {"alarms": "fault"}
    assert "Firing: FunctionErrors." in text


def test_a_token_that_was_revoked_a_moment_ago_is_found(world, cli):
    world.fake.revoke(world.bakery)
    levels, text = complaints(cli)
    assert levels == {"token": "fault"}
    assert "duepost account connect" in text and world.bakery.token not in text


@pytest.mark.parametrize(("days", "level"), [(2, "warning"), (55, "fault")])
def test_a_token_that_nothing_refreshes_is_found(world, cli, days, level):
    world.skip(days * 86400)
    tick(world)
    assert complaints(cli)[0] == {"token": level}


@pytest.mark.parametrize(
    ("scope", "level"), [("threads_delete", "warning"), ("threads_content_publish", "fault")]
)
def test_a_missing_scope_is_named(world, cli, scope, level):
    def narrowed(account):
        return replace(account, scopes=tuple(set(SCOPES) - {scope}))

    accounts.repo.change(world.bakery.id, narrowed)
    levels, text = complaints(cli)
    assert levels == {"scopes": level}
    assert scope in text


def test_a_full_quota_and_a_paused_account_are_warnings(world, cli):
    world.fake.use_quota(world.bakery, posts=250)
    managing.pause("bakery", ADMIN)
    assert complaints(cli)[0] == {"quota": "warning", "paused": "warning"}


def test_a_check_that_cannot_be_made_stops_no_other(world, cli, monkeypatch):
    def denied(**_):
        raise ClientError({"Error": {"Code": "AccessDenied"}}, "GetMetricStatistics")

    monkeypatch.setattr(aws.client("cloudwatch"), "get_metric_statistics", denied)
    world.fail("quota", "timeout")
    assert complaints(cli)[0] == {"tick": "fault", "quota": "warning"}


def test_status_counts_the_posts_that_need_attention_without_calling_threads(world, cli):
    cafe = world.connect("cafe")
    world.fail("create", "code_100", times=None, account="bakery")
    world.add("fails")
    world.add("at risk", due_in=500, media=images(1))
    world.add("fine", due_in=86400)
    for due_in in (500, 86400):
        world.add("on a dead token", account="cafe", due_in=due_in)
    world.fake.revoke(cafe)
    world.run(100)
    calls = len(world.fake.calls)
    status = json.loads(cli("status", "--json").stdout)
    assert status["posts"] == {
        "pending": 4,
        "drafts": 0,
        "failed": 1,
        "at_risk": 3,
        "need_attention": 4,
        "review": {"waiting": 0, "rejected": 0, "near": 0, "late": 0, "more": False},
        "pressing_drafts": 0,
    }
    assert (status["next_due_at"], status["overdue_seconds"]) == ("2027-03-01T12:08:20Z", 0)
    assert status["last_tick_at"] == "2027-03-01T12:00:00Z"
    shown = cli("status").stdout
    assert "4 (1 failed, 3 at risk)" in shown and "Connect it again" in shown
    assert len(world.fake.calls) == calls


def test_a_burst_that_the_publishers_cannot_send_on_time_is_a_warning(make_world, monkeypatch):
    world = make_world(PublisherConcurrency=2)
    monkeypatch.setattr(intake, "ON_TIME_EACH", 2)

    def bursts():
        findings = world.ok(world.api.get("/v1/doctor"))["findings"]
        return next(each for each in findings if each["check"] == "bursts")

    for due_in in (3600, 3600, 3600, 3600, 3601):
        world.add(due_in=due_in)
    assert bursts()["level"] == "ok"
    world.add(due_in=3600.5)
    assert (bursts()["level"], "PublisherConcurrency=3" in bursts()["mend"]) == ("warning", True)
    assert "5 posts are due at 2027-03-01 13:00:00" in bursts()["detail"]
