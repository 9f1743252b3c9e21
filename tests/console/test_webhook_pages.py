import re

from duepost.store import webhooks

URL = "https://one.example.com/in-the-address"


def test_a_form_that_is_sent_twice_adds_one_webhook_and_shows_the_secret_once(admin):
    form = admin.open("/webhooks")
    secret = re.search(r"whsec_\S+", admin.press(form, "Add the webhook", {"url": URL}).text)[0]
    again = admin.press(form, "Add the webhook", {"url": URL})
    [stored] = webhooks.every().values()
    assert (again.path, stored.events, stored.accounts) == (f"/webhooks/{stored.id}", None, None)
    assert secret not in again.html and "in-the-address" not in again.html


def test_a_refused_form_keeps_what_was_typed_and_ticking_nothing_is_not_all(admin):
    typed = {"url": URL, "format": "slack", "which_accounts": "some"}
    page = admin.press(admin.open("/webhooks"), "Add the webhook", typed)
    assert page.status == 422 and "Choose at least one account" in page.text
    kept = page.form_with("Add the webhook").values
    assert {name: kept[name][0] for name in typed} == typed and not webhooks.every()


def test_a_stale_page_changes_and_removes_nothing(world, admin, hooks):
    added = hooks.add("one")
    page = admin.open(f"/webhooks/{added['id']}")
    world.skip(1)
    hooks.change(added, accounts=["bakery"])
    for label in ("Save the webhook", "Remove the webhook"):
        assert "changed after you opened it" in admin.press(page, label).text
    assert hooks.show(added)["accounts"] == [world.bakery.id]


def test_saving_keeps_the_url_and_an_account_that_has_been_removed(world, admin, hooks):
    added = hooks.add("one", accounts=["bakery"])
    world.ok(world.api.delete("/v1/accounts/bakery"))
    world.run(60)
    page = admin.press(admin.open(f"/webhooks/{added['id']}"), "Save the webhook", {"name": "New"})
    assert "The receiver took the test" in admin.press(page, "Send a test").text
    shown = hooks.show(added)
    assert (shown["name"], shown["accounts"]) == ("New", [world.bakery.id])
