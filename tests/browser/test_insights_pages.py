import pytest
from playwright.sync_api import expect

from duepost_tools.demo import samples
from duepost_tools.fake_threads import SCOPES
from tests.browser.looks import examine
from tests.world import replies

pytestmark = pytest.mark.browser


def test_sample_insights_their_slots_a_post_and_the_reports_file(site, page, open_page, tmp_path):
    owner = site.connect("corner_bakery")
    zone = {"timezone": "Europe/London"}
    site.api.patch(f"/v1/accounts/{owner.id}/slots", json=zone).raise_for_status()
    post_id = site.add("Rye, still warm.", account=owner.id, replies=replies("Until noon."))
    page.goto(f"/posts/{post_id}")
    expect(page.locator("h1 .badge")).to_have_text("Published")
    samples.add(site.fake, owner)

    page.goto(f"/insights?account={owner.id}")
    expect(page.locator("h1 .badge")).to_have_text("Sample figures")
    expect(page.get_by_role("table", name="Followers, by day")).to_be_attached()
    examine(page, "insights")
    page.get_by_role("button", name="Add to slots").click()
    assert "mon 07:00" in site.api.get(f"/v1/accounts/{owner.id}/slots").json()["slots"]

    page.goto(f"/insights?account={owner.id}&days=7")
    page.get_by_role("button", name="Refresh").click()
    expect(page.get_by_role("status")).to_contain_text("Refreshed")
    with page.expect_download() as download:
        page.get_by_role("link", name="Download report").click()
    download.value.save_as(tmp_path / "report.html")
    page.goto(f"/posts/{post_id}")
    expect(page.get_by_role("row", name="Part 2")).to_be_visible()
    examine(page, "post-insights")

    file = open_page()
    file.set_content((tmp_path / "report.html").read_text())
    expect(file.get_by_text("These are sample figures")).to_be_visible()
    examine(file, "report-file")


def test_an_account_without_the_scope_is_asked_once_to_connect_again(site, page):
    owner = site.fake.add_account("mill", scopes=SCOPES - {"threads_manage_insights"})
    site.api.post("/v1/accounts", json={"access_token": owner.token}).raise_for_status()
    page.goto("/insights?account=mill")
    expect(page.get_by_text("Connect @mill again")).to_have_count(1)
    examine(page, "insights-no-scope")
