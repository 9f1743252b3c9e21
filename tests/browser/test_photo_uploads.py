"""A phone's photos in the composer."""

import pytest
from playwright.sync_api import expect

from tests.media.files import exif, saved, scene, video

pytestmark = pytest.mark.browser


def attach(page, files):
    page.goto("/compose")
    untyped = [{"name": name, "mimeType": "", "buffer": data} for name, data in files.items()]
    page.locator("[data-upload]").first.set_input_files(untyped)


def test_a_heic_without_a_type_is_previewed_as_converted(page):
    attach(page, {"IMG_1.HEIC": saved(scene(600, 400), "HEIF", exif=exif(6))})
    shown = page.locator(".thread .picture img").first
    expect(shown).to_have_js_property("naturalWidth", 400, timeout=30_000)


def test_each_bad_file_says_what_is_wrong_with_it(page):
    photo = saved(scene())
    attach(page, {"a.jpg": photo[:3000], "b.jpg": photo, "c.mp4": video(rate=240)})
    broken = page.locator(".media-row.broken")
    expect(broken).to_contain_text(["a.jpg is damaged", "c.mp4 has 240 frames"], timeout=30_000)
