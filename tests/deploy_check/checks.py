"""What the deployed stack must do. The fake's record says what went live."""

import json

import boto3
import httpx

from duepost_tools.fake_threads import Fault
from tests.console.visitor import Page
from tests.deploy_check.processes import ROOT, expect, wait_for


def live(fake):
    return [post.text for post in fake.live]


def the_image_went_out(fake, image):
    [link] = [post.params["image_url"] for post in fake.live if "image_url" in post.params]
    expect("X-Amz-Signature=" in link, "Threads was given a signed link", link)
    expect(httpx.get(link).content == image.read_bytes(), "the link gives the uploaded image")


def a_link_connects_an_account(terminal, stack, fake):
    terminal.run(f"duepost account app {fake.app_id}", typed=fake.app_secret)
    fake.sign_in(fake.add_account("florist"))
    link = terminal.run("duepost account connect").split()[-1]
    with stack.browser() as browser:
        landed = browser.get(link)
    back = str(landed.url).startswith(f"{stack.url}/meta/callback")
    expect(back and landed.is_success, "the OAuth link leads back to the API", landed.text)
    names = {each["username"] for each in stack.api("GET", "/v1/accounts")["items"]}
    expect(names == {"bakery", "florist"}, "it connected the account", names)


def the_key_signs_in_to_the_console(stack):
    cookies = []
    with stack.browser() as browser:
        browser.headers["Accept"] = "text/html"
        browser.event_hooks["response"] = [
            lambda r: cookies.extend(r.headers.get_list("set-cookie"))
        ]
        form = Page(browser.get("/")).form_with("Sign in")
        browser.post(form.action, data=form.values | {"key": stack.key})
        page = Page(browser.get("/settings"))
    expect("Sign out" in page.buttons, "the first key signs in to the console", page.text)
    secure = all(c.startswith("__Host-") and "; Secure" in c and "; HttpOnly" in c for c in cookies)
    expect(cookies and secure, "its cookies are Secure and HttpOnly", cookies)


def it_is_paused(stack, fake, waiting):
    before = live(fake)
    sent = stack.invoke("Dispatcher")
    paused = stack.parameters["Paused"] == "true" and stack.api("GET", "/v1/status")["paused"]
    held = sent == {"sent": 0} and set(stack.states(*waiting)) == {"pending"}
    expect(paused and held and live(fake) == before, "it is still paused, and due posts wait", sent)


def iam_is_enforced(stack):
    """The same tick must work, then fail once its role is denied the table."""
    expect(stack.invoke("Dispatcher") == {"sent": 0}, "the dispatcher runs under its role")
    iam = boto3.client("iam")
    role = stack.configuration("Dispatcher")["Role"].rsplit("/", 1)[-1]
    deny = {"Effect": "Deny", "Action": "dynamodb:Query", "Resource": "*"}
    policy = json.dumps({"Version": "2012-10-17", "Statement": [deny]})
    iam.put_role_policy(RoleName=role, PolicyName="deny", PolicyDocument=policy)
    reply = stack.invoke("Dispatcher")
    iam.delete_role_policy(RoleName=role, PolicyName="deny")
    expect("AccessDenied" in str(reply), "IAM refuses it once the role is denied the index", reply)


def a_test_arrives(stack, webhook_id, notices):
    sent = stack.api("POST", f"/v1/webhooks/{webhook_id}/test")
    arrived = sent["delivered"] and sent["notice_id"] in [each["id"] for each in notices]
    expect(arrived, "the webhook's test arrived, signed", sent)


def sample_events(stack, fake, notices, mailbox, waiting):
    """`waiting` holds two due posts that nothing has queued, by their texts."""
    first, second = waiting
    events = {p.stem.title(): json.loads(p.read_text()) for p in ROOT.glob("events/*.json")}
    expect(events.keys() == stack.functions(), "each function has a sample event", events.keys())

    def answers(function, wanted):
        reply = stack.emulate(function, events.pop(function))
        expect(reply == wanted, f"emulator: {function} answers {wanted}", reply)

    reply = stack.emulate("Api", events.pop("Api"))
    expect(reply.get("statusCode") == 200, "emulator: Api answers 200", reply)
    answers("Keeper", {"accounts": 2})

    events["Publisher"]["Records"][0]["body"] = json.dumps({"id": waiting[first]})
    answers("Publisher", {"batchItemFailures": []})
    expect(first in live(fake) and second not in live(fake), "its post is live", live(fake))

    answers("Dispatcher", {"sent": 1})
    wait_for("the dispatched post", lambda: second in live(fake))

    [webhook], [record] = stack.api("GET", "/v1/webhooks")["items"], events["Webhook"]["Records"]
    message = json.loads(record["body"]) | {"webhook": webhook["id"]}
    record["body"], notice = json.dumps(message), json.loads(message["body"])
    answers("Webhook", {"batchItemFailures": []})
    expect(notice in notices, "its notice arrived, signed", notices)

    post_id = events["Notifier"]["Records"][0]["dynamodb"]["Keys"]["pk"]["S"].split("#")[1]
    answers("Notifier", None)
    wait_for("the sample's email", lambda: mailbox.mentions(post_id))
    expect(not events, "every sample event has run", events.keys())


def told(notices):
    return {(each["type"], each["data"]["post"]["id"]) for each in notices if each["data"]["post"]}


def outcomes_are_told(stack, fake, notices, mailbox):
    fake.fail(Fault("create", "code_100", matching="Refused", times=100))
    good, bad = stack.add_post("Taken by Threads"), stack.add_post("Refused by Threads")
    wait_for("both posts to end", lambda: stack.states(good, bad) == ["published", "failed"])

    wait_for(
        "the webhook", lambda: {("post.published", good), ("post.failed", bad)} <= told(notices)
    )
    wait_for("the failure's email", lambda: mailbox.mentions(bad))
    expect(not mailbox.mentions(good), "the webhook heard of both, and the topic of the failure")
