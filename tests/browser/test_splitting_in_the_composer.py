import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.browser


def test_a_post_and_a_reply_are_split_adjusted_and_published(site, page):
    def press(name, index=0):
        page.get_by_role("button", name=name, exact=True).nth(index).click()

    page.get_by_role("link", name="New post").click()
    texts = page.get_by_placeholder("What's new?")
    texts.fill("One\n---\nTwo")
    press("Split")
    expect(texts).to_have_count(2)
    press("Add a reply")
    sentence = "焼きたてのパンができました。"
    texts.last.fill(sentence * 40)
    expect(page.locator(".length.over")).to_have_text("560 / 500")
    press("Split", 2)
    expect(texts).to_have_count(4)
    expect(texts.nth(2)).to_be_focused()
    expect(texts.last).to_have_value(sentence * 5)
    texts.last.fill("Four")
    press("Move this part up", 1)
    page.get_by_label("Now", exact=True).check()
    press("Publish now")
    expect(page.locator("h1 .badge")).to_have_text("Published")
    assert [post.text for post in site.fake.live[-4:]] == ["Two", "One", sentence * 35, "Four"]


def test_back_undoes_a_split(page):
    page.get_by_role("link", name="New post").click()
    texts = page.get_by_placeholder("What's new?")
    texts.fill("One\n---\nTwo")
    page.get_by_role("button", name="Split").click()
    expect(texts).to_have_count(2)
    page.on("dialog", lambda dialog: dialog.accept())
    page.go_back()
    expect(texts).to_have_value("One\n---\nTwo")
