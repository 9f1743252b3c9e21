from datetime import UTC, datetime, timedelta

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from duepost_tools.fake_threads import Fault
from tests.world import images, replies

pytestmark = pytest.mark.browser


@pytest.fixture(scope="module")
def paths(site):
    """An address for each kind of page, with posts in each state."""
    soon = (datetime.now(UTC) + timedelta(hours=1)).isoformat()
    schedule = {"timezone": "UTC", "slots": ["daily 09:00"]}
    site.api.patch("/v1/accounts/bakery/slots", json=schedule).raise_for_status()
    app = {"app_id": site.fake.app_id, "app_secret": site.fake.app_secret}
    site.api.put("/v1/app", json=app).raise_for_status()
    site.fake.revoke(site.connect("a_rather_long_username.of_30ch"))
    site.api.get("/v1/accounts/a_rather_long_username.of_30ch/quota")
    site.fake.fail(
        Fault("create", "code_100", matching="loaf-2", times=None),
        Fault("create", "code_100", matching="Broken", times=None),
        Fault("create", "code_2", matching="Retrying", times=None),
    )
    site.api.post("/v1/accounts/a_rather_long_username.of_30ch/rehearsal").raise_for_status()
    long_text = {"text": "More", "styles": [{"offset": 0, "length": 4, "styles": ["highlight"]}]}
    made = [
        site.add("A carousel", media=images(3)),
        site.add("A bundle", replies=replies("Broken")),
        site.add("Published"),
        site.add("Retrying"),
        site.add("x" * 400, scheduled_at=soon, poll=["Rye", "Spelt"], countries=["GB"]),
        site.add("A draft", scheduled_at=soon, draft=True, text_attachment=long_text),
    ]
    return [
        *(f"/posts/{post_id}" for post_id in made),
        *(f"/posts/{made[index]}/edit" for index in (0, 1, 5)),
        *(f"/calendar?view={view}" for view in ("week", "month", "agenda")),
        *("/", "/posts", "/posts?state=cancelled", "/drafts", "/compose", "/settings", "/nowhere"),
        *(f"/accounts/{name}/rehearsal" for name in ("bakery", "a_rather_long_username.of_30ch")),
        *("/keys", "/webhooks"),
        *("/accounts", "/accounts/bakery", "/accounts/a_rather_long_username.of_30ch", "/import"),
    ]


@pytest.mark.parametrize(("scheme", "width"), [("light", 1360), ("dark", 1360), ("light", 360)])
def test_every_page_passes_axe_and_fits_the_screen(site, open_page, paths, scheme, width):
    size = {"width": width, "height": 800}
    page, faults = open_page(color_scheme=scheme, viewport=size, reduced_motion="reduce"), []

    def examine():
        expect(page.locator("h1")).to_be_visible()
        for fault in Axe().run(page).response["violations"]:
            faults.append((page.url, fault["id"], fault["nodes"][0]["html"]))
        if page.evaluate("document.documentElement.scrollWidth") > width:
            faults.append((page.url, "wider than the screen"))

    page.goto("/")
    examine()
    site.sign_in(page)
    page.goto(paths[0])
    expect(page.locator("h1 .badge")).to_have_text("Failed")
    for path in paths:
        page.goto(path)
        if path == "/compose":
            page.evaluate("document.querySelectorAll('details').forEach((d) => (d.open = true))")
        examine()

    rows = b"date,text\n,Rye\nsoon,Bad\n"
    page.get_by_label("Choose a file").set_input_files(
        {"name": "plan.csv", "mimeType": "text/csv", "buffer": rows}
    )
    page.get_by_role("button", name="Preview").click()
    expect(page.locator("h1")).to_have_text("Import preview")
    examine()
    for path, label, sign in (
        ("/accounts", "Connect through Threads", "Your link is ready"),
        ("/compose", "Schedule", "Give some text"),
        ("/drafts", "Reject…", "Reject this draft"),
    ):
        page.goto(path)
        page.get_by_role("button", name=label).click()
        expect(page.get_by_text(sign)).to_be_visible()
        examine()
    assert not faults, "\n".join(map(str, faults))
