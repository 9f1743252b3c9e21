import pytest
from playwright.sync_api import expect

from tests.browser.looks import examine
from tests.deploy_check import listeners

pytestmark = pytest.mark.browser


def test_an_admin_adds_tests_changes_and_removes_a_webhook(site, page):
    site.connect("a_rather_long_username.of_30ch")
    secret = None
    with listeners.webhook(lambda: secret) as (url, notices):
        page.goto("/webhooks")
        page.get_by_label("URL").first.fill(url)
        page.get_by_role("textbox", name="Name").fill("Shop")
        page.get_by_label("Only some accounts").check()
        page.get_by_role("button", name="Add the webhook").click()
        expect(page.get_by_role("alert")).to_contain_text("Choose at least one account")
        examine(page, "webhooks-refused")
        page.get_by_label("@bakery").check()
        page.get_by_role("button", name="Add the webhook").click()
        secret = page.locator(".secret").inner_text()
        examine(page, "webhook-secret")
        page.get_by_role("link", name="Go to the webhook").click()
        page.get_by_role("button", name="Send a test").click()
        expect(page.get_by_role("status")).to_contain_text("The receiver took the test")
        assert [each["type"] for each in notices] == ["webhook.test"]

    page.get_by_role("button", name="Send a test").click()
    expect(page.get_by_role("alert")).to_contain_text("No connection")
    page.get_by_label("Only some events").check()
    page.get_by_label("post.failed").check()
    page.get_by_role("button", name="Save the webhook").click()
    expect(page.get_by_role("status")).to_contain_text("saved")
    examine(page, "webhook")
    page.get_by_role("link", name="All webhooks").click()
    expect(page.get_by_text("1 event · 1 account")).to_be_visible()
    examine(page, "webhooks")
    page.get_by_role("link", name="Shop").click()
    page.get_by_role("button", name="Remove the webhook…").click()
    page.get_by_role("button", name="Remove the webhook", exact=True).click()
    expect(page.get_by_role("status")).to_contain_text("is removed")
    assert site.api.get("/v1/webhooks").json()["items"] == []
