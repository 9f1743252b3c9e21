"""A new user follows the guide: from an empty account to a post, then some changes of settings."""

import json
import os
import re

import boto3
from PIL import Image

from duepost_tools.fake_threads import INSTANT, FakeThreads, serve
from tests.deploy_check import checks, guide, listeners, ministack
from tests.deploy_check.origin import Origin
from tests.deploy_check.processes import ROOT, TOOLS, expect, run, wait_for
from tests.deploy_check.stack import Stack
from tests.deploy_check.terminal import Terminal


def check(work):
    fake = FakeThreads(profile=INSTANT)
    with ministack.running(work), serve(fake) as threads_url:
        origin = Origin(work, threads_url)
        origin.publish_working_tree()
        terminal = Terminal(origin.clone())
        stack = Stack("duepost", terminal.checkout)
        make_python3_old(terminal)
        with stack.reached_with(deploy(terminal, stack)):
            publish(terminal, stack, fake)
            checks.a_link_connects_an_account(terminal, stack, fake)
            checks.the_key_signs_in_to_the_console(stack)
            checks.iam_is_enforced(stack)
            reply = stack.invoke("Keeper")
            expect(reply == {"accounts": 2}, "the deployed keeper visits the accounts", reply)
            added = {}
            with listeners.webhook(lambda: added["secret"]) as (hook, notices):
                added |= stack.api("POST", "/v1/webhooks", {"url": hook})
                checks.a_test_arrives(stack, added["id"], notices)
                waiting = change_settings(terminal, stack, fake)
                mailbox = listeners.Mailbox(stack.outputs["Topic"])
                checks.sample_events(stack, fake, notices, mailbox, waiting)
                checks.outcomes_are_told(stack, fake, notices, mailbox)
                rehearse(terminal, stack, fake)


def make_python3_old(terminal):
    old = run(ROOT / "layers/core/find-python", "3.9", "3.9", UV=str(TOOLS / "uv/bin/uv"))
    folder = terminal.checkout.parent / "old-python"
    folder.mkdir()
    (folder / "python3").symlink_to(old.strip())
    terminal.variables["PATH"] = f"{folder}{os.pathsep}{os.environ['PATH']}"
    version = terminal.run("python3 --version")
    expect(version.startswith("Python 3.9."), "python3 is 3.9", version)


def deploy(terminal, stack):
    said = terminal.follow(guide.commands("1. Deploy the stack"))
    ending = re.search(r"^Console: (\S+)\nAdmin key: (\S+)\n.*^Next, ", said, re.M | re.S)
    printed = ending and ending[1] == stack.outputs["Url"]
    expect(printed, "it ends with the console's address, a key and the next step", said)
    expect(stack.email_subscribers() == ["you@example.com"], "notices go to EMAIL")
    return ending[2]


def publish(terminal, stack, fake):
    image = terminal.checkout.parent / "loaf.jpg"
    Image.effect_noise((400, 400), 64).save(image)
    terminal.certificate = stack.certificate
    terminal.blanks |= {
        "CONSOLE_ADDRESS": stack.url,
        "ADMIN_KEY": stack.key,
        "YOUR_USERNAME": "bakery",
        "YOUR_PHOTO.jpg": image,
    }
    token = fake.add_account("bakery").token
    terminal.follow(guide.commands("2. Publish a first post"), {"duepost account add": token})
    wait_for("the guide's two posts", lambda: len(fake.live) == 2)
    checks.the_image_went_out(fake, image)


def change_settings(terminal, stack, fake):
    """Pauses, deploys twice more and resumes. Gives the posts that fell due meanwhile."""
    said = terminal.follow(guide.commands("Change a setting"))
    expect("CoreLayer" not in said, "a change of settings leaves the code alone", said)
    texts = ("By the emulated publisher", "By the emulated dispatcher")
    waiting = {text: stack.add_post(text) for text in texts}

    terminal.run("export EMAIL=git@example.com")
    said = terminal.follow(guide.commands("Upgrade"))
    expect("nothing to change" in said, "the same code again changes nothing", said)
    checks.it_is_paused(stack, fake, waiting.values())

    # The waiting posts are for the sample events. The other scenario waits for the schedule.
    boto3.client("events").disable_rule(Name=stack.ids["DispatcherTick"].rsplit("/", 1)[-1])
    terminal.run(
        'make deploy ARGS="--parameter-overrides Paused=false DigestSeconds=0 CatchUpSeconds=1"'
    )
    expect(stack.email_subscribers() == ["you@example.com"], "an exported EMAIL changed nothing")
    keys = stack.api("GET", "/v1/keys")["items"]
    expect([key["role"] for key in keys] == ["admin"], "no later deployment made a key", keys)
    policy = stack.formation.get_stack_policy(StackName=stack.name).get("StackPolicyBody")
    expect(json.loads(policy or "{}").get("Statement"), "the stack has a policy")
    terminal.expect_a_clean_checkout()
    return waiting


def rehearse(terminal, stack, fake):
    ministack.extract_metrics(stack.ids["DispatcherLogs"])
    terminal.follow(guide.commands("3. Check and rehearse"))
    texts = checks.live(fake)
    expect(len(texts) == len(set(texts)) == 5, "five posts went out, each once, and no more", texts)
