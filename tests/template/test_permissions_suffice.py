"""moto lets every call through, so the handlers' calls are held against the template's policies."""

from contextvars import ContextVar
from fnmatch import fnmatch

from botocore.client import BaseClient

from duepost.accounts import meta_app
from duepost.schemas.accounts import NewApp
from duepost_tools.local.functions import Function
from tests.notices.inbox import WEBHOOK, Receiver
from tests.series.steps import Started, wall
from tests.world import ADMIN, images, replies

# Where IAM's name for an action is not the call's.
ACTIONS = {
    "sqs:SendMessageBatch": "sqs:SendMessage",
    "s3:HeadObject": "s3:GetObject",
    # It holds only puts.
    "dynamodb:TransactWriteItems": "dynamodb:PutItem",
}


def resource_of(world, service, parameters):
    arn = world.stack.resources.attribute
    if service == "dynamodb":
        index = parameters.get("IndexName")
        return arn("Table", "Arn") + (f"/index/{index}" if index else "")
    if service == "sqs":
        return arn(world.stack.resources.named_by(parameters["QueueUrl"]), "Arn")
    if service == "s3":
        return f"{arn('MediaBucket', 'Arn')}/{parameters['Key']}"
    if service == "kms":
        return arn("TokenKey", "Arn")
    if service == "sns":
        return parameters["TopicArn"]
    return "arn:aws:cloudwatch:us-east-1:123456789012:alarm:*"


def is_allowed(world, function, action, resource):
    policies = world.stack.resources.of_type("AWS::Serverless::Function")[function]["Policies"]

    def matches(value, patterns):
        return any(
            fnmatch(value, each) for each in ([patterns] if isinstance(patterns, str) else patterns)
        )

    return any(
        matches(action, statement["Action"]) and matches(resource, statement["Resource"])
        for policy in policies
        for statement in policy["Statement"]
    )


def live_a_little(world):
    for path in ("/v1/status", "/v1/doctor", "/v1/posts"):
        world.ok(world.api.get(path))
    added = world.ok(world.api.post("/v1/webhooks", json={"url": "https://example.com/hook"}))
    world.ok(world.api.post(f"/v1/webhooks/{added['id']}/test"))
    world.fail("publish", "timeout", goes_live=True, matching="in doubt")
    world.fail("create", "code_100", times=None, matching="fails")
    for text in ("in doubt", "fails"):
        world.add(text, due_in=200, media=images(2), replies=replies("More"))
    Started(world, start=wall(world, 400))
    world.run(300)
    cafe = world.connect("cafe")
    world.add(account="cafe", due_in=86400)
    world.skip(10 * 86400)
    world.stack.fire("Keeper")
    meta_app.store(NewApp(world.fake.app_id, world.fake.app_secret), "https://duepost.test", ADMIN)
    form = {"signed_request": world.fake.signed_request(cafe)}
    world.ok(world.api.post(meta_app.DELETION_PATH, data=form))
    world.ok(world.api.delete("/v1/accounts/bakery"))
    world.run(120)
    world.stack.fire("Keeper")


def test_each_function_is_allowed_every_call_that_it_makes(make_world, monkeypatch):
    world, running, made = make_world(**WEBHOOK), ContextVar("function", default=None), set()
    Receiver(monkeypatch, 500)
    invoke, call = Function.invoke, BaseClient._make_api_call

    def invoked(function, event):
        before = running.set(function.name)
        try:
            return invoke(function, event)
        finally:
            running.reset(before)

    def called(client, operation, parameters):
        if function := running.get():
            service = client.meta.service_model.service_name
            action = ACTIONS.get(f"{service}:{operation}", f"{service}:{operation}")
            made.add((function, action, resource_of(world, service, parameters)))
        return call(client, operation, parameters)

    monkeypatch.setattr(Function, "invoke", invoked)
    monkeypatch.setattr(BaseClient, "_make_api_call", called)
    live_a_little(world)
    assert {function for function, _, _ in made} == set(world.stack.functions)
    assert [each for each in sorted(made) if not is_allowed(world, *each)] == []
