"""Every form that changes something, with a way to reach it and to send it."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from playwright.sync_api import expect

from duepost_tools.fake_threads import Fault

AHEAD = (datetime.now(UTC) + timedelta(days=3)).replace(microsecond=0)
# The script's own calls, the dry runs, and the way in and out. Other tests have these.
CHANGE_NO_POST_OR_ACCOUNT = {
    "/changes/preview",
    "/compose/check",
    "/compose/reopen",
    "/posts/<post_id>/time/check",
    "/uploads",
    "/uploads/check",
    "/import",
    "/retries/held",
    "/accounts/<name>/insights",
    "/accounts/<name>/retry",
    "/series/<series_id>/dates",
    "/sign-in",
    "/sign-out",
    "/webhooks",
    "/webhooks/<webhook_id>/change",
    "/webhooks/<webhook_id>/test",
    "/webhooks/<webhook_id>/remove",
    "/welcome",
}


@dataclass
class Scene:
    """One test's page and its own account."""

    site: object
    page: object
    account: object

    def press(self, label, page=None):
        (page or self.page).get_by_role("button", name=label, exact=True).last.click()

    def open_post(self, badge, text="Rye", suffix="", **fields):
        self.post_id = self.site.add(text, account=self.account.id, **fields)
        self.page.goto(f"/posts/{self.post_id}")
        expect(self.page.locator("h1 .badge")).to_have_text(badge)
        if suffix:
            self.page.goto(f"/posts/{self.post_id}{suffix}")

    def fail(self, call, error, **options):
        self.site.fake.fail(Fault(call, error, account=self.account, **options))

    def deeds(self):
        """Everything that people have done to the account and its posts."""
        api, name = self.site.api, self.account.id
        records = api.get(f"/v1/posts?account={name}").json()["items"]
        records += api.get(f"/v1/series?account={name}").json()["items"]
        records.append(api.get(f"/v1/accounts/{name}").json())
        return {
            (record["id"], event["at"], event["event"])
            for record in records
            for event in record.get("history", ())
            if event["key_id"]
        }


@dataclass
class Form:
    reach: Callable[[Scene], None]
    # Dialogs are opened, and inputs filled, in this order. The last is the button that sends it.
    steps: tuple
    # Sending it anew is a decision of its own, and loses nothing.
    may_repeat: bool = False
    # It shows in `Scene.deeds`.
    is_recorded: bool = True

    def send(self, scene):
        *steps, button = self.steps
        for step in steps:
            scene.press(step) if isinstance(step, str) else step(scene)
        with scene.page.expect_navigation():
            scene.press(button)

    def is_offered(self, page):
        label = next(step for step in self.steps if isinstance(step, str))
        return page.get_by_role("button", name=label, exact=True).count() > 0


def fill(name, value):
    return lambda scene: scene.page.locator(f"[name='{name}']:visible").fill(value)


def post(badge, suffix="", **fields):
    return lambda scene: scene.open_post(badge, suffix=suffix, **fields)


def path(address):
    return lambda scene: scene.page.goto(address.format(scene.account.id))


def failed(scene):
    scene.fail("create", "code_100")
    scene.open_post("Failed")


def unconfirmed(scene):
    scene.fail("publish", "timeout", goes_live=True)
    scene.fail("status", "code_100", skip=1, times=None)
    scene.open_post("Unconfirmed", suffix="/resolve")


def confirming_a_retry(scene):
    failed(scene)
    scene.fail("create", "code_100", matching="Spelt")
    scene.open_post("Failed", "Spelt")
    scene.page.goto("/")
    for case in scene.page.locator(".case", has_text=f"@{scene.account.username} ").all():
        case.get_by_role("checkbox").check()
    scene.press("Retry selected")


def paused(scene):
    scene.site.api.post(f"/v1/accounts/{scene.account.id}/pause").raise_for_status()
    scene.page.goto(f"/accounts/{scene.account.id}")


def rejected(scene):
    scene.open_post("Draft", draft=True, **_LATER)
    rejection = scene.site.api.post(f"/v1/posts/{scene.post_id}/reject", json={"reason": "Dry"})
    rejection.raise_for_status()
    scene.page.reload()


def removed(scene):
    scene.site.api.delete(f"/v1/accounts/{scene.account.id}").raise_for_status()
    for _ in range(100):
        if scene.page.goto(f"/accounts/{scene.account.id}/erase").ok:
            break
        scene.page.wait_for_timeout(200)


def type_username(scene):
    fill("username", scene.account.username)(scene)


def with_app(scene):
    app = {"app_id": scene.site.fake.app_id, "app_secret": scene.site.fake.app_secret}
    scene.site.api.put("/v1/app", json=app).raise_for_status()
    scene.page.goto("/accounts")


def previewed(scene):
    scene.page.goto(f"/import?account={scene.account.id}")
    rows = f"date,text\n{AHEAD:%Y-%m-%d} 09:00,Rye\n".encode()
    file = {"name": "plan.csv", "mimeType": "text/csv", "buffer": rows}
    scene.page.get_by_label("Choose a file").set_input_files(file)
    scene.press("Preview")
    expect(scene.page.locator("h1")).to_have_text("Import preview")


def undoing(scene):
    previewed(scene)
    FORMS["/import/store"].send(scene)
    scene.page.goto("/import")
    scene.page.get_by_role("link", name="Undo… plan.csv").first.click()
    expect(scene.page.locator("h1")).to_have_text("Undo an import")


def previewing(verb, *settings, path="/posts"):
    def reach(scene):
        scene.site.add("Rye", account=scene.account.id, draft=path == "/drafts", **_LATER)
        scene.page.goto(f"{path}?account={scene.account.id}")
        scene.page.get_by_label("All that match").check()
        scene.press(f"{verb} the selection…")
        for step in settings:
            scene.press(step) if isinstance(step, str) else step(scene)
        expect(scene.page.locator("h1")).to_contain_text(f"{verb} 1 ")

    return reach


def tick_own_account(scene):
    scene.page.locator(".also").evaluate("(details) => (details.open = true)")
    scene.page.locator(f"[name=also][value='{scene.account.id}']").check()


def paste_token(scene):
    scene.page.locator("[name=access_token]").fill(scene.site.fake.issue_token(scene.account))


def with_key(scene):
    key = {"name": scene.account.username, "role": "viewer", "accounts": [scene.account.id]}
    scene.site.api.post("/v1/keys", json=key).raise_for_status()
    scene.page.goto("/keys")


def open_revoking(scene):
    scene.press(f"Revoke… {scene.account.username}")


def tick_for_key(scene):
    scene.page.get_by_label(f"@{scene.account.username}", exact=True).check()


def choose_resume(scene):
    scene.page.get_by_role("radio", name="Retry from it").check()


def series(suffix="", then=None, **fields):
    def reach(scene):
        timing = {"start": f"{AHEAD:%Y-%m-%d}T09:00", "timezone": "UTC", "rule": "FREQ=DAILY"}
        body = {"account": scene.account.id, "text": "Rye", **timing, **fields}
        series_id = scene.site.api.post("/v1/series", json=body).json()["id"]
        if then:
            scene.site.api.post(f"/v1/series/{series_id}/{then}").raise_for_status()
        scene.page.goto(f"/series/{series_id}{suffix}")

    return reach


_LATER = {"scheduled_at": AHEAD.isoformat()}
_ACCOUNT = path("/accounts/{}")
_TIME = fill("at", f"{AHEAD + timedelta(2):%Y-%m-%d}T09:00")
# By the address that each is sent to. A `#` tells apart forms that share one.
FORMS = {
    "/compose#crosspost": Form(
        path("/compose?account=bakery"), (tick_own_account, fill("part.0.text", "Rye"), "Schedule")
    ),
    "/compose": Form(path("/compose?account={}"), (fill("part.0.text", "Rye"), "Schedule")),
    "/posts/<post_id>/edit": Form(
        post("Scheduled", "/edit", **_LATER), (fill("part.0.text", "Spelt"), "Save")
    ),
    "/posts/<post_id>/retry": Form(post("Scheduled", **_LATER), ("Publish now…", "Publish now")),
    "/posts/<post_id>/reschedule": Form(
        post("Scheduled", **_LATER), ("Reschedule", _TIME, "Reschedule")
    ),
    "/posts/<post_id>/approve": Form(post("Draft", draft=True, **_LATER), ("Approve",)),
    "/posts/<post_id>/reject": Form(
        post("Draft", draft=True), ("Reject…", fill("reason", "Dry"), "Reject")
    ),
    "/posts/<post_id>/resubmit": Form(rejected, ("Resubmit",)),
    "/posts/<post_id>/take-back": Form(post("Scheduled", **_LATER), ("Take back to draft",)),
    "/posts/<post_id>/cancel": Form(failed, ("Dismiss",)),
    "/posts/<post_id>/delete": Form(
        post("Published"), ("Delete from Threads…", "Delete from Threads")
    ),
    "/posts/<post_id>/resolve": Form(unconfirmed, ("It is live",)),
    "/compose#series": Form(
        path("/compose?account={}&repeat=weekly"), (fill("part.0.text", "Rye"), "Schedule")
    ),
    "/series/<series_id>/edit": Form(series("/edit"), (fill("part.0.text", "Spelt"), "Save")),
    "/series/<series_id>/remove-content": Form(series(rotation=["Oat"]), ("Remove content 2",)),
    "/series/<series_id>/approve": Form(series(draft=True), ("Approve",)),
    "/series/<series_id>/pause": Form(series(), ("Pause",)),
    "/series/<series_id>/resume": Form(series(then="pause"), ("Resume",)),
    "/series/<series_id>/end": Form(series(), ("End…", "End the series")),
    "/retries": Form(confirming_a_retry, ("Retry 2 posts",)),
    "/changes#shift": Form(previewing("Shift", "Preview"), ("Shift 1 post",)),
    "/changes#label": Form(
        previewing("Label", fill("add", "Easter"), "Preview"), ("Label 1 post",)
    ),
    "/changes#cancel": Form(previewing("Cancel"), ("Cancel 1 post",)),
    "/changes#approve": Form(previewing("Approve", path="/drafts"), ("Approve 1 draft",)),
    "/accounts": Form(_ACCOUNT, (paste_token, "Connect"), may_repeat=True),
    "/accounts/<name>/pause": Form(_ACCOUNT, ("Pause",)),
    "/accounts/<name>/resume": Form(paused, ("Resume",)),
    "/accounts/<name>/settings": Form(_ACCOUNT, (choose_resume, "Save the default")),
    "/accounts/<name>/slots": Form(_ACCOUNT, (fill("slots", "mon 09:00"), "Save the slots")),
    "/accounts/<name>/remove": Form(_ACCOUNT, ("Remove the account…", "Remove the account")),
    "/accounts/<name>/erase": Form(
        removed, (type_username, "Erase the account"), is_recorded=False
    ),
    "/accounts/<name>/rehearsal": Form(_ACCOUNT, ("Rehearse",), True, is_recorded=False),
    "/invitations": Form(with_app, ("Connect through Threads",), True, is_recorded=False),
    "/settings": Form(
        path("/settings"), (fill("timezone", "UTC"), "Save"), True, is_recorded=False
    ),
    "/keys": Form(
        path("/keys"), (fill("name", "Client"), tick_for_key, "Make the key"), True, False
    ),
    "/keys/<key_id>/link": Form(with_key, ("Sign-in link for local",), True, False),
    "/keys/<key_id>/revoke": Form(with_key, (open_revoking, "Revoke the key"), True, False),
    "/import/store": Form(previewed, ("Import 1 post",)),
    "/import/<import_id>/undo": Form(undoing, ("Undo the import",)),
}
