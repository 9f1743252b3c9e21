"""An import whose rows name files."""

import pytest
from click.testing import CliRunner
from playwright.sync_api import expect

from duepost_tools.cli.main import main
from tests.browser.test_import_forms import DAY, examine, preview
from tests.media.files import saved, scene
from tests.media.steps import picture

pytestmark = pytest.mark.browser

FILE = (
    f"date,text,media\n{DAY} 09:00,Rye,Photos\\CRÈME.heic\n{DAY} 15:00,Spelt,<b>loaf.jpg\n".encode()
)


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "photos").mkdir()
    (tmp_path / "photos/crème.HEIC").write_bytes(saved(scene(60, 40), "HEIF"))
    (tmp_path / "<b>loaf.jpg").write_bytes(picture())
    (tmp_path / "unused.jpg").write_bytes(picture(size=(9, 9)))
    (tmp_path / "plan.csv").write_bytes(FILE)
    return tmp_path


@pytest.fixture
def uploads(page):
    begun = []
    page.on("request", lambda it: it.url.endswith("/uploads") and begun.append(it))
    return begun


@pytest.fixture
def account(site):
    return site.connect(f"mill{len(site.api.get('/v1/accounts').json()['items'])}")


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click(timeout=30_000)


def scheduled(site, account):
    return site.api.get("/v1/posts", params={"account": account.id}).json()["items"]


def test_a_folder_chosen_with_the_spreadsheet_gives_the_files_that_it_needs(
    page, site, account, folder, uploads
):
    page.goto(f"/import?account={account.id}")
    page.get_by_label("Choose a file").set_input_files(folder / "plan.csv")
    page.get_by_label("Choose their folder").set_input_files(folder)
    expect(page.get_by_text("3 files chosen.")).to_be_visible()
    examine(page)
    press(page, "Preview")
    expect(page.locator("h1")).to_have_text("Import preview", timeout=30_000)
    assert not uploads
    page.route("**/uploads/check", lambda route: None)
    press(page, "Import 2 posts")
    expect(page.get_by_role("status").last).to_contain_text("Converting", timeout=30_000)
    examine(page)
    page.unroute_all()
    expect(page.get_by_text("Imported 2 posts.")).to_be_visible(timeout=30_000)
    assert len(uploads) == len(scheduled(site, account)) == 2


def test_the_preview_asks_for_files_and_a_bad_one_schedules_nothing(
    page, site, account, folder, uploads
):
    (folder / "<b>loaf.jpg").write_bytes(saved(scene())[:3000])
    preview(page, account, FILE)
    expect(page.locator(".file-names")).to_have_text("Photos\\CRÈME.heic, <b>loaf.jpg")
    examine(page)
    files = [folder / "photos/crème.HEIC", folder / "<b>loaf.jpg"]
    page.get_by_label("Choose photos and videos").set_input_files(files)
    press(page, "Import 2 posts")
    expect(page.get_by_text("<b>loaf.jpg is damaged")).to_be_visible(timeout=30_000)
    assert not scheduled(site, account)
    press(page, "Import 1 post, skip 1 bad row")
    expect(page.get_by_text("Imported 1 post.")).to_be_visible(timeout=30_000)
    assert len(uploads) == 2


def test_after_the_command_the_console_finds_nothing_new(page, site, account, folder, uploads):
    arguments = ["import", str(folder / "plan.csv"), "--account", account.id, "--timezone", "UTC"]
    environment = {"DUEPOST_URL": site.url, "DUEPOST_API_KEY": site.key}
    assert CliRunner().invoke(main, arguments, env=environment).exit_code == 0
    preview(page, account, FILE)
    figures = page.locator(".figures dd")
    expect(figures).to_have_text(["0", "0", "2", "0"])
    page.get_by_label("Choose their folder").set_input_files(folder)
    expect(page.get_by_text("3 files chosen. Only those")).to_be_visible(timeout=30_000)
    expect(figures).to_have_text(["0", "0", "2", "0"])
    assert not uploads
