import pytest
from playwright.sync_api import expect

from tests.browser.looks import examine

pytestmark = pytest.mark.browser
PHONE = {"width": 360, "height": 700}


def test_a_phone_reaches_every_page_of_the_menu_without_script(site, open_page):
    site.sign_in(page := open_page(java_script_enabled=False, viewport=PHONE))
    menu = page.get_by_role("navigation", name="Main")
    expect(menu.get_by_role("link")).to_have_text(["Attention", "Calendar", "Posts", "Drafts"])
    for name in ("Series", "Insights", "Import", "Accounts"):
        menu.get_by_role("button", name="More").click()
        menu.get_by_role("link", name=name).click()
        expect(page.locator("h1")).to_have_text(name)


def test_a_wide_screen_lists_them_all_and_the_open_menu_passes_axe(page):
    menu = page.get_by_role("navigation", name="Main")
    expect(menu.get_by_role("link")).to_have_count(8)
    expect(menu.get_by_role("button")).to_have_count(0)
    page.set_viewport_size(PHONE)
    menu.get_by_role("button", name="More").click()
    examine(page, "menu")


def test_a_draft_belongs_under_drafts(site, page):
    page.goto(f"/posts/{site.add('Bagels?', draft=True)}")
    expect(page.locator(".side [aria-current]")).to_have_text("Drafts")
