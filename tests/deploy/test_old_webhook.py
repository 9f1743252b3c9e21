"""An upgrade from 0.1.0, whose webhook was two parameters."""

from types import SimpleNamespace

import boto3
import pytest

from duepost.notices.webhooks import managing, sealing
from duepost.store import webhooks
from duepost_tools.local.stack import provision
from duepost_tools.local.template import Template
from tests.deploy.cloudformation import refusal
from tests.world import ADMIN

URL, SECRET = "https://example.com/in-the-address?a=1&b=$2", "whsec_" + "a+b/" * 10 + "abc="
NAMED = "--parameter-overrides WebhookUrl=https://other.example.com WebhookSecret=hunter2"


@pytest.fixture
def released(aws, monkeypatch):
    """Its function shows the webhook for as long as the stack has the parameters."""
    stack, other_client = provision(Template.load()), boto3.Session.client
    aws.status, aws.keys = "CREATE_COMPLETE", ["dp_old"]
    aws.parameters = stack.template.parameters | {"WebhookUrl": "****", "WebhookSecret": "****"}
    aws.outputs |= {n: stack.outputs[n] for n in ("Table", "TokenKey", "WebhookDeadLetterQueueUrl")}
    variables = {"DUEPOST_WEBHOOK_URL": URL, "DUEPOST_WEBHOOK_SECRET": SECRET}

    def configuration(FunctionName):
        assert FunctionName == "duepost-Webhook"
        if old.refusal:
            raise refusal(old.refusal)
        return {"Environment": {"Variables": variables if "WebhookUrl" in aws.parameters else {}}}

    def client(session, service, **options):
        if service == "lambda":
            return SimpleNamespace(get_function_configuration=configuration)
        return other_client(session, service, **options)

    def stored():
        with stack.activated():
            return [
                (sealing.unseal(it.id, it.sealed_url), sealing.unseal(it.id, it.sealed_secret))
                for it in webhooks.every().values()
            ]

    monkeypatch.setattr(boto3.Session, "client", client)
    return (old := SimpleNamespace(stack=stack, variables=variables, stored=stored, refusal=None))


@pytest.mark.parametrize("arguments", ["", NAMED, "--parameter-overrides WebhookUrl="])
def test_the_webhook_goes_on_whatever_args_and_samconfig_say(
    deploy, aws, released, checkout, arguments
):
    with (checkout / "samconfig.toml").open("a") as config:
        config.write("""parameter_overrides = 'WebhookUrl="" WebhookSecret=""'\n""")
    said = deploy(arguments=arguments)
    assert released.stored() == [(URL, SECRET)] and "WebhookUrl" not in aws.parameters
    assert "Your webhook goes on" in said and ("Ignoring WebhookUrl" in said) == bool(arguments)
    assert not any(each in said for each in (SECRET, "in-the-address", "hunter2"))


def test_it_is_stored_before_the_update_and_outlasts_an_interruption(deploy, aws, released):
    aws.interrupt = True
    assert "Interrupted" in deploy(refused=True)
    assert released.stored() == [(URL, SECRET)]
    deploy()
    assert released.stored() == [(URL, SECRET)]


def test_after_a_rollback_the_next_run_takes_the_webhook_as_it_is_then(deploy, aws, released):
    aws.failure = "Any cause"
    deploy(refused=True)
    released.variables["DUEPOST_WEBHOOK_URL"] = "https://later.example.com"
    deploy()
    assert released.stored() == [("https://later.example.com", SECRET)]


def test_one_that_was_removed_after_a_rollback_is_not_carried_over(deploy, aws, released):
    aws.failure = "Any cause"
    deploy(refused=True)
    del aws.outputs["WebhookDeadLetterQueueUrl"]
    assert "Your webhook" not in deploy()
    assert released.stored() == []


def test_no_later_deployment_brings_it_back(deploy, released):
    deploy()
    with released.stack.activated():
        managing.remove(webhooks.ADOPTED_ID, ADMIN)
    deploy(arguments=NAMED)
    assert released.stored() == []


@pytest.mark.parametrize("cause", ["Not authorized", "doesn't show"])
def test_if_it_cannot_be_read_the_stack_is_not_changed(deploy, aws, released, cause):
    released.variables.clear()
    released.refusal = cause if cause == "Not authorized" else None
    said = deploy(refused=True)
    assert "can't be carried over" in said and cause in said
    assert aws.executed == 0 and not aws.change_set


def test_the_old_parameters_do_not_stand_in_for_an_email_address(deploy, aws):
    said = deploy(arguments=NAMED, refused=True)
    assert "at /webhooks" in said and "nobody would hear" in said and not aws.builds
