"""A user of the release upgrades. Their guided deployment saved its answers in samconfig.toml."""

import json
import os

import boto3

from duepost_tools.fake_threads import INSTANT, FakeThreads, serve
from tests.deploy_check import building, checks, guide, listeners, ministack
from tests.deploy_check.origin import RELEASED, Origin
from tests.deploy_check.processes import ROOT, expect, report, wait_for
from tests.deploy_check.stack import Stack
from tests.deploy_check.terminal import Terminal

NAME, REGION, PROFILE = "posts", "eu-west-1", "bakery"
GUIDED = f"""\
stack_name = "{NAME}"
s3_prefix = "{NAME}"
region = "{REGION}"
profile = "{PROFILE}"
parameter_overrides = "MaxAttempts=\\"3\\" Paused=\\"false\\" WebhookUrl=\\"\\""
image_repositories = []
"""
LATER = "MaxAttempts=5 Paused=true NotifyEmail=later@example.com"
SECRET = "whsec_" + "a+b/" * 10 + "abc="
DATA = ("Table", "TokenKey", "MediaBucket", "WebhookQueue", "WebhookDeadLetterQueue")


def check(work):
    fake = FakeThreads(profile=INSTANT)
    with (
        ministack.running(work),
        serve(fake) as threads_url,
        listeners.webhook(lambda: SECRET) as (hook, notices),
    ):
        origin = Origin(work, threads_url)
        origin.publish_release()
        terminal = Terminal(origin.clone())
        save_guided_answers(terminal)
        os.environ["AWS_DEFAULT_REGION"] = REGION
        stack = Stack(NAME, terminal.checkout)
        webhook = f"WebhookUrl={hook} WebhookSecret={SECRET}"
        with stack.reached_with(deploy_the_release(terminal, webhook)):
            stack.api("POST", "/v1/accounts", {"access_token": fake.add_account("bakery").token})
            posts = [
                stack.add_post("Stored before the upgrade"),
                stack.add_post("A stored thread", replies=[{"text": "Its reply"}]),
            ]
            origin.publish_working_tree()
            queued = queue_as_the_release_does(stack)
            upgrade(terminal, stack)
            checks.it_is_paused(stack, fake, posts)
            said = terminal.run(f'make deploy ARGS="--parameter-overrides Paused=false {webhook}"')
            expect("Ignoring WebhookUrl" in said, "the old parameters were pointed out", said)
            # These fill the wait for the schedule.
            a_replacement_is_refused(terminal, stack)
            building.check_template(terminal)
            building.check_arm64_layer(terminal)
            stored_posts_go_out_once(stack, fake, posts)
            the_webhook_goes_on(stack, notices, posts, queued)


def save_guided_answers(terminal):
    """Leaves the terminal with no region and no credentials but those of the saved profile."""
    with (terminal.checkout / "samconfig.toml").open("a") as config:
        config.write(GUIDED)
    credentials = terminal.checkout.parent / "credentials"
    credentials.write_text(f"[{PROFILE}]\naws_access_key_id=test\naws_secret_access_key=test\n")
    terminal.variables["AWS_SHARED_CREDENTIALS_FILE"] = str(credentials)
    for name in ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_DEFAULT_REGION"):
        del terminal.variables[name]


def deploy_the_release(terminal, webhook):
    """With its own Makefile, and with settings that differ from the saved ones. Gives a key."""
    arguments = f"--no-confirm-changeset --parameter-overrides {LATER} {webhook}"
    terminal.run(f'make deploy ARGS="{arguments}"')
    where = f"AWS_PROFILE={PROFILE} AWS_DEFAULT_REGION={REGION}"
    made = terminal.run(f"{where} .venv/bin/duepost key create --stack {NAME} --json")
    return json.loads(made)["secret"]


def queue_as_the_release_does(stack):
    """A bare payload, which the release's function won't get. Gives the payload."""
    sample = json.loads((ROOT / "events/webhook.json").read_text())["Records"][0]
    payload = json.loads(sample["body"])["body"]
    sqs, url = boto3.client("sqs"), stack.ids["WebhookQueue"]
    switch_webhook_trigger(stack, on=False)
    sqs.send_message(QueueUrl=url, MessageBody=payload)
    return json.loads(payload)


def switch_webhook_trigger(stack, *, on):
    boto3.client("lambda").update_event_source_mapping(UUID=stack.ids["WebhookTrigger"], Enabled=on)


def the_webhook_goes_on(stack, notices, posts, queued):
    switch_webhook_trigger(stack, on=True)
    published = {("post.published", each) for each in posts}
    wait_for("the webhook", lambda: queued in notices and published <= checks.told(notices))
    [webhook] = stack.api("GET", "/v1/webhooks")["items"]
    checks.a_test_arrives(stack, webhook["id"], notices)
    deliveries = stack.api("GET", f"/v1/webhooks/{webhook['id']}")["deliveries"]
    by_new_code = queued["id"] in [each["notice_id"] for each in deliveries]
    expect(by_new_code, "the notice that the release had queued arrived after it", deliveries)
    expect(SECRET not in str(stack.configuration("Webhook")), "no setting shows the secret")


def upgrade(terminal, stack):
    config = terminal.checkout / "samconfig.toml"
    parameters, ids, saved = stack.parameters, stack.ids, config.read_text()
    del parameters["WebhookUrl"], parameters["WebhookSecret"]
    said = terminal.follow(guide.commands("Upgrade"))
    source = terminal.checkout / "layers/core"
    new = {str(path.relative_to(source)): path.read_bytes() for path in source.rglob("*.py")}
    expect(new and stack.deployed_code() == new, f"the stack of {RELEASED} runs today's code", said)
    expect(parameters.items() <= stack.parameters.items(), "it kept its settings", stack.parameters)
    expect(stack.email_subscribers() == ["later@example.com"], "it kept its email subscription")
    expect("Ignoring parameter_overrides" in said, "the saved parameters were pointed out", said)
    expect(config.read_text() == saved, "samconfig.toml is as the user left it")
    expect(all(stack.ids[name] == ids[name] for name in DATA), "it kept its data and queues")
    keys = stack.api("GET", "/v1/keys")["items"]
    expect(len(keys) == 1, "the old API key works, and is the only one", keys)


def a_replacement_is_refused(terminal, stack):
    path, table = terminal.checkout / "template.yaml", stack.ids["Table"]
    billing = "      BillingMode: PAY_PER_REQUEST\n"
    path.write_text(path.read_text().replace(billing, f"{billing}      TableName: renamed\n"))
    said = terminal.run("make deploy", refused=True)
    refused = "would replace Table" in said and stack.ids["Table"] == table
    expect(refused, "an update that would replace the table is refused", said)
    terminal.run("git checkout template.yaml")


def stored_posts_go_out_once(stack, fake, posts):
    # A paused stack queues nothing, so only a scheduled tick can have found them.
    report("Waiting up to a minute for the schedule")
    wait_for("the stored posts", lambda: set(stack.states(*posts)) == {"published"})
    again = stack.invoke("Dispatcher")
    once = sorted(checks.live(fake)) == [
        "A stored thread",
        "Its reply",
        "Stored before the upgrade",
    ]
    expect(once and again == {"sent": 0}, "the schedule published them, once", checks.live(fake))
