"""An agency with twelve accounts lets one client in."""

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.browser.forms import AHEAD

pytestmark = pytest.mark.browser

OTHERS = [f"neighbour{number}" for number in range(11)]


@pytest.fixture(scope="module")
def drafts(site):
    for name in OTHERS:
        site.connect(name)
    draft = {"draft": True, "scheduled_at": AHEAD.isoformat()}
    return {
        name: site.add(f"News of {name}", account=name, **draft) for name in ["bakery", *OTHERS]
    }


def press(page, label):
    page.get_by_role("button", name=label, exact=True).click()


def make_link(page, look=lambda: None):
    page.goto("/settings")
    look()
    page.get_by_role("link", name="Keys").click()
    page.get_by_label("Name").fill("The bakery's owner")
    page.get_by_label("@bakery").check()
    look()
    press(page, "Make the key")
    expect(page.get_by_text("It is shown only this once.")).to_be_visible()
    look()
    press(page, "Make a sign-in link")
    expect(page.get_by_text("The sign-in link is ready")).to_be_visible()
    look()
    return page.locator(".secret").inner_text()


def test_a_client_approves_their_own_draft_among_twelve_accounts_and_sees_no_other(
    site, page, open_page, drafts
):
    link = make_link(page)
    open_page().goto(link)  # A mail scanner, which runs the page's script too.
    client, sent = open_page(), []
    client.on("request", lambda request: sent.append(f"{request.url} {request.headers}"))
    client.goto(link)
    expect(client.get_by_label("Paste your sign-in link")).to_be_hidden()
    press(client, "Sign in")

    expect(client.get_by_role("article")).to_have_count(1)
    expect(client.get_by_role("article")).to_contain_text("News of bakery")
    assert "neighbour" not in client.content()
    press(client, "Approve")
    expect(client.get_by_text("No drafts are waiting")).to_be_visible()
    states = {name: site.get(post_id)["state"] for name, post_id in drafts.items()}
    assert states == dict.fromkeys(OTHERS, "draft") | {"bakery": "pending"}
    assert site.get(drafts["bakery"])["history"][-1]["by_name"] == "The bakery's owner"

    menu = [it.get_attribute("href") for it in client.locator("header.side a").all()]
    for path in [*menu, "/calendar?view=agenda", "/drafts?q=news"]:
        assert client.goto(path).ok
        assert "neighbour" not in client.content(), path
    for path in (f"/posts/{drafts[OTHERS[0]]}", f"/accounts/{OTHERS[0]}"):
        assert client.goto(path).status == 404
    assert link.partition("#")[2] not in "".join(sent)

    late = open_page()
    late.goto(link)
    press(late, "Sign in")
    expect(late.get_by_role("alert")).to_contain_text("used already")


@pytest.mark.parametrize(("scheme", "width"), [("light", 1360), ("dark", 1360), ("light", 360)])
def test_the_pages_of_keys_pass_axe_and_fit_the_screen(site, open_page, drafts, scheme, width):
    size = {"width": width, "height": 800}
    page, faults = open_page(color_scheme=scheme, viewport=size, reduced_motion="reduce"), []

    def look():
        expect(page.locator("h1")).to_be_visible()
        for fault in Axe().run(page).response["violations"]:
            faults.append((page.url, fault["id"], fault["nodes"][0]["html"]))
        if page.evaluate("document.documentElement.scrollWidth") > width:
            faults.append((page.url, "wider than the screen"))

    site.sign_in(page)
    link = make_link(page, look)
    page.goto("/keys")
    page.get_by_role("button", name="Revoke… The bakery").first.click()
    look()
    press(page, "Revoke the key")
    expect(page.get_by_role("heading", name="Revoked")).to_be_visible()
    look()
    page.goto(link)
    look()
    press(page, "Sign in")
    expect(page.get_by_role("alert")).to_contain_text("revoked")
    look()
    assert not faults, "\n".join(map(str, faults))
