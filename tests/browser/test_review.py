"""An author and an editor take a draft round the whole loop, and an admin erases an account."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.browser.forms import AHEAD, Scene, removed

pytestmark = pytest.mark.browser


def press(page, label):
    page.get_by_role("button", name=label, exact=True).click()


def look(page):
    expect(page.locator("h1")).to_be_visible()
    faults = Axe().run(page).response["violations"]
    assert [(fault["id"], fault["nodes"][0]["html"]) for fault in faults] == []
    assert page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]


def test_a_draft_is_rejected_revised_approved_and_taken_back(site, page, open_page):
    key = site.api.post("/v1/keys", json={"name": "Writer", "role": "author"}).json()["secret"]
    body = {"account": "bakery", "text": "Rye is free on Sunday.", "draft": True}
    body["scheduled_at"] = AHEAD.isoformat()
    made = site.api.post("/v1/posts", json=body, headers={"Authorization": f"Bearer {key}"})
    site.add(
        "Buns", draft=True, scheduled_at=(datetime.now(UTC) - timedelta(minutes=1)).isoformat()
    )
    phone = {"width": 360, "height": 800}
    author = open_page(viewport=phone, color_scheme="dark", reduced_motion="reduce")
    replace(site, key=key).sign_in(author)

    page.goto("/")
    look(page)
    page.get_by_role("link", name="Rye is free").click()
    press(page, "Reject…")
    page.get_by_label("Reason").fill("It is half price, not free.")
    press(page, "Reject")
    expect(page.locator("h1 .badge")).to_have_text("Rejected")

    author.goto("/")
    expect(author.get_by_text("It is half price, not free.")).to_be_visible()
    author.get_by_role("link", name="Rye is free").click()
    author.get_by_role("link", name="Edit", exact=True).click()
    author.locator("[name='part.0.text']").fill("Rye is half price on Sunday.")
    press(author, "Save")
    expect(author.get_by_role("status")).to_contain_text("stays rejected")
    author.goto("/drafts?q=rye")
    author.get_by_text("Edited by Writer").click()
    look(author)
    press(author, "Resubmit")
    expect(author.get_by_role("status")).to_contain_text("Resubmitted")

    page.reload()
    expect(page.locator(".edits del")).to_contain_text("free")
    expect(page.locator(".edits ins")).to_contain_text("half price")
    look(page)
    press(page, "Approve")
    expect(page.locator("h1 .badge")).to_have_text("Scheduled")
    press(page, "Take back to draft")
    expect(page.locator("h1 .badge")).to_have_text("Draft")
    assert site.get(made.json()["id"])["review"]["author_name"] == "Writer"


def test_a_removed_account_is_exported_and_erased(site, page):
    mill = site.connect("mill")
    site.add("Flour, für alle", account="mill", scheduled_at=AHEAD.isoformat())
    removed(Scene(site, page, mill))
    look(page)
    with page.expect_download() as download:
        page.get_by_role("link", name="Download the posts").click()
    assert "Flour, für alle" in download.value.path().read_text("utf-8-sig")
    page.get_by_label("To confirm").fill("mill")
    press(page, "Erase the account")
    expect(page.get_by_text("Being erased", exact=True)).to_be_visible()
    look(page)
