from datetime import UTC, datetime, timedelta

import pytest
from playwright.sync_api import expect

from tests.browser.looks import examine

pytestmark = pytest.mark.browser


def test_a_series_from_the_composer_to_its_end(site, page):
    page.get_by_role("link", name="Series").click()
    examine(page, "series-none")
    page.get_by_role("link", name="Start a series").click()
    page.get_by_role("textbox", name="Text").fill("Rye day: the dark loaves are out at nine.")
    page.get_by_label("Date and time").fill(f"{datetime.now(UTC) + timedelta(2):%Y-%m-%d}T09:00")
    page.get_by_label("Repeat").select_option("weekdays")
    expect(page.locator("[data-remarks]")).to_contain_text("from Monday to Friday at 09:00")
    expect(page.get_by_role("list", name="Coming dates").get_by_role("listitem")).to_have_count(6)
    examine(page, "series-composer")
    page.get_by_role("button", name="Schedule").click()

    page.get_by_role("link", name="Add a content").click()
    page.get_by_role("textbox", name="Text").fill("Spelt today. Ask for a taste.")
    expect(page.get_by_role("list", name="Coming dates")).to_be_visible()
    examine(page, "series-edit")
    page.get_by_role("button", name="Save").click()
    page.get_by_role("button", name="Skip").nth(4).click()
    expect(page.locator(".skipped-date")).to_have_count(1)
    examine(page, "series")
    address = page.url

    page.get_by_role("button", name="Change").nth(5).click()
    expect(page.locator("h1")).to_contain_text("Edit the post")
    for name, path in (("calendar", "/calendar?view=month"), ("list", "/series")):
        page.goto(path)
        expect(page.get_by_text("Rye day").first).to_be_visible()
        examine(page, f"series-{name}")

    page.goto(address)
    page.get_by_role("button", name="Pause").click()
    page.get_by_role("button", name="End…").click()
    page.get_by_role("button", name="End the series").click()
    expect(page.locator("h1 .badge")).to_have_text("Ended")
    assert site.api.get("/v1/posts?state=pending").json()["items"] == []
