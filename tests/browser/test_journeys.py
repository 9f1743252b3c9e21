import re
from datetime import date, timedelta

import pytest
from playwright.sync_api import expect

from duepost_tools.fake_threads import Fault

pytestmark = pytest.mark.browser

MONDAY = date.today() + timedelta(days=21 - date.today().weekday())


def button(within, name):
    return within.get_by_role("button", name=name, exact=True)


def status(page):
    return page.locator("h1 .badge")


def test_a_carousel_with_an_upload_fails_is_retried_and_is_published(site, page, picture):
    site.fake.fail(Fault("create", "code_100", matching="crumb.jpg", times=None))
    page.get_by_role("link", name="New post").click()
    page.get_by_placeholder("What's new?").fill("Two loaves 🍞")
    expect(page.locator(".length")).to_have_text("15 / 500")
    button(page, "Media link").click()
    page.keyboard.type("https://cdn.example.com/crumb.jpg")
    file = {"name": "rye.png", "mimeType": "image/png", "buffer": picture}
    page.get_by_label("Upload").set_input_files(file)
    page.get_by_label("Alt text").last.fill("A rye loaf")
    button(page, "Move this item up").last.click()
    first = page.locator("[data-preview] img").first
    expect(first).to_have_attribute("alt", "A rye loaf")
    expect(first).to_have_js_property("naturalWidth", 80)
    page.get_by_label("Now", exact=True).check()
    button(page, "Publish now").click()

    expect(status(page)).to_have_text("Failed")
    expect(page.locator(".strip .broken")).to_have_text("Item 2 failed")
    site.fake.clear_faults()
    address = page.url
    page.get_by_role("link", name="Attention").click()
    button(page, "Retry").click()
    expect(page.get_by_role("status")).to_be_visible()
    page.goto(address)
    expect(status(page)).to_have_text("Published")
    expect(page.get_by_role("link", name="View on Threads")).to_be_visible()
    [live] = [post for post in site.fake.live if post.text == "Two loaves 🍞"]
    post = site.get(page.url.rpartition("/")[2])
    assert len(live.children) == 2 and post["media"][0]["url"].startswith("upload:")


def test_a_post_is_rescheduled_by_keyboard_and_by_dragging_to_a_slot(site, page):
    schedule = {"timezone": "Asia/Tokyo", "slots": ["fri 17:30"]}
    site.api.patch("/v1/accounts/bakery/slots", json=schedule).raise_for_status()
    post_id = site.add("Move me", scheduled_at=f"{MONDAY}T09:00:00+09:00")
    page.goto(f"/calendar?date={MONDAY}")
    page.get_by_role("link", name="Move me").focus()
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    page.locator(":focus").fill(f"{MONDAY + timedelta(1)}T10:15")
    page.keyboard.press("Enter")
    expect(page.get_by_role("status")).to_contain_text("at 10:15")
    assert site.get(post_id)["scheduled_at"] == f"{MONDAY + timedelta(1)}T01:15:00Z"

    page.locator(".entry", has_text="Move me").drag_to(page.locator(".slot"))
    button(page, "Reschedule").click()
    expect(page.locator(".slot")).to_have_count(0)
    assert site.get(post_id)["scheduled_at"] == f"{MONDAY + timedelta(4)}T08:30:00Z"


def test_a_file_of_several_batches_is_previewed_and_imported(site, page):
    cafe = site.connect("cafe")
    rows = "".join(f"{MONDAY + timedelta(30)} 09:00,Coffee {n}\n" for n in range(260))
    page.get_by_role("link", name="Import", exact=True).click()
    page.get_by_label("Account").select_option(cafe.id)
    file = {"name": "plan.csv", "mimeType": "text/csv", "buffer": f"date,text\n{rows}".encode()}
    page.get_by_label("Choose a file").set_input_files(file)
    button(page, "Preview").click()
    button(page, "Import 260 posts").click()
    expect(page.get_by_role("status")).to_have_text("Imported 260 posts.")
    expect(page.locator(".row-time").first).to_contain_text("09:00")


def test_a_bundle_is_built_with_a_spoiler_and_a_poll(site, page):
    page.goto("/compose")
    texts = page.get_by_placeholder("What's new?")
    texts.fill("🍞 salt and salt")
    page.keyboard.press("Control+Shift+ArrowLeft")
    page.get_by_text("Text spoilers").first.click()
    button(page, "Hide the selected words").click()
    button(page, "Add a reply").click()
    page.keyboard.type("Which?")
    second = page.locator("[data-part]").last
    second.locator("summary", has_text="Poll").click()
    second.get_by_label("Poll 1").fill("Rye")
    expect(page.locator("[data-remarks]")).to_contain_text("Part 2: Poll")
    second.get_by_label("Poll 2").fill("Spelt")
    page.keyboard.press("Enter")  # It must not send the form.
    button(second, "Move this part up").click()
    button(page, "Save as a draft").dblclick()
    expect(status(page)).to_have_text("Draft")
    [post] = site.api.get("/v1/posts?state=draft").json()["items"]
    assert post["poll"] == ["Rye", "Spelt"]
    assert post["replies"][0]["spoilers"] == [{"offset": 11, "length": 4}]


def test_dropped_and_pasted_files_are_uploaded_and_reordered_by_dragging(page, picture):
    page.goto("/compose")
    page.locator(".main-text").evaluate(
        """(text, bytes) => {
          const holding = (name) => {
            const data = new DataTransfer();
            data.items.add(new File([new Uint8Array(bytes)], name, { type: "image/png" }));
            return data;
          };
          const bubbles = true;
          text.dispatchEvent(new DragEvent("drop", { bubbles, dataTransfer: holding("a.png") }));
          const clipboardData = holding("b.png");
          text.dispatchEvent(new ClipboardEvent("paste", { bubbles, clipboardData }));
        }""",
        list(picture),
    )
    names, rows = page.locator(".media-row .hint"), page.locator(".media-row")
    expect(names).to_have_text(["a.png", "b.png"])
    expect(rows.locator("img")).to_have_count(2)
    rows.last.locator(".picture").drag_to(rows.first.locator(".picture"))
    expect(names).to_have_text(["b.png", "a.png"])


def test_a_refused_upload_says_why_and_holds_the_form_back(page):
    page.goto("/compose")
    page.get_by_placeholder("What's new?").fill("With a picture")
    file = {"name": "notes.png", "mimeType": "image/png", "buffer": b"not a picture"}
    page.get_by_label("Upload").set_input_files(file)
    expect(page.locator(".media-row")).to_contain_text("duepost takes JPEG")
    button(page, "Schedule").click()
    expect(page).to_have_url(re.compile("/compose$"))
    button(page, "Remove this item").click()
    button(page, "Schedule").click()
    expect(status(page)).to_have_text("Scheduled")


def test_republishing_asks_first_and_a_click_outside_only_closes_the_question(site, page):
    page.goto(f"/posts/{site.add('Encore')}")
    expect(status(page)).to_have_text("Published")
    address, box = page.url, page.get_by_role("link", name="Drafts").bounding_box()
    button(page, "Publish again…").click()
    page.mouse.click(box["x"] + 20, box["y"] + 10)
    expect(page.get_by_role("dialog")).to_be_hidden()
    button(page, "Publish again…").click()
    assert page.url == address
    button(page, "Publish a second copy").click()
    expect(page.locator(".timeline .good")).to_have_count(2)
    assert [post.text for post in site.fake.live].count("Encore") == 2


def test_a_post_can_be_scheduled_without_script(site, open_page):
    site.sign_in(page := open_page(java_script_enabled=False))
    page.goto("/compose")
    page.get_by_placeholder("What's new?").fill("Plain")
    button(page, "Schedule").click()
    expect(status(page)).to_have_text("Scheduled")


def test_a_post_that_is_sent_after_the_session_ended_is_kept_through_signing_in(site, page):
    page.goto("/compose")
    page.get_by_placeholder("What's new?").fill("Two\nlines 🍞")
    page.context.clear_cookies()
    button(page, "Save as a draft").click()
    page.get_by_label("API key").fill(site.key)
    page.keyboard.press("Enter")
    expect(page.get_by_placeholder("What's new?")).to_have_value("Two\nlines 🍞")
    button(page, "Save as a draft").click()
    expect(status(page)).to_have_text("Draft")
