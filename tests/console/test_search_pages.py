import pytest

from duepost.errors import Unavailable
from duepost.scheduling import post_queries
from duepost.schemas.posts import PostPage
from duepost.store import posts
from duepost.web.console.pages import lists
from tests.console.finding import selectable, send
from tests.console.visitor import Visitor


def test_words_a_label_and_an_account_narrow_the_list_together(world, admin):
    mill = world.connect("mill")
    wanted = world.add("Crème brûlée", due_in=9000, labels=["Easter"], account="mill")
    world.add("Crème brûlée", due_in=9000, labels=["Easter"])
    world.add("Crème brûlée", due_in=9000, account="mill")
    world.add("Rye", due_in=9000, labels=["Easter"], account="mill")
    typed = {"q": " CREME ", "label": "easter", "account": mill.id}
    page = send(admin, admin.open("/posts"), "Show", typed)
    assert selectable(page) == [wanted]
    assert selectable(send(admin, page, "Show")) == [wanted]
    assert len(selectable(admin.open(page.link("Clear")))) == 4


def test_the_filter_is_kept_across_pages_tabs_and_drafts(world, admin, post_in, monkeypatch):
    monkeypatch.setattr(lists, "POSTS_A_PAGE", 1)
    ryes = [world.add("Rye & co", due_in=due_in) for due_in in (9000, 9200)]
    world.add("Spelt", due_in=9100)
    others = {state: post_in(state, "Rye & co") for state in ("cancelled", "draft")}
    for state in others:
        post_in(state, "Spelt")
    page = send(admin, admin.open("/posts"), "Show", {"q": '"rye & co"'})
    assert selectable(page) + selectable(admin.open(page.next_page)) == ryes
    cancelled = admin.open(page.link("Cancelled"))
    assert selectable(send(admin, cancelled, "Show")) == [others["cancelled"]]
    assert selectable(admin.open(page.link("Search the drafts"))) == [others["draft"]]


@pytest.mark.parametrize(("state", "path"), [("pending", "/posts"), ("draft", "/drafts")])
def test_a_label_is_text_and_leads_to_its_filter(admin, post_in, state, path):
    labelled = post_in(state, labels=["<b>R&D #1"])
    post_in(state)
    for page in (admin.open(path), admin.open(f"/posts/{labelled}")):
        assert "<b>R" not in page.html
        assert selectable(admin.open(page.link("&lt;b&gt;R&amp;D #1"))) == [labelled]


def test_a_search_that_finds_nothing_says_what_it_asked_and_where_else_to_look(admin, post_in):
    draft = post_in("draft", "<i>Rye", labels=["Easter"])
    page = admin.open("/posts?q=<i>rye&label=easter")
    assert "no scheduled posts with “<i>rye” and the label “easter”" in page.text
    assert selectable(admin.open(page.link("Look in Drafts"))) == [draft]


@pytest.mark.parametrize("path", ["/posts", "/drafts"])
def test_an_empty_page_with_a_cursor_offers_to_keep_searching(admin, monkeypatch, path):
    monkeypatch.setattr(post_queries, "page", lambda *_: PostPage([], "later"))
    page = admin.open(f"{path}?q=rye")
    assert "Nothing so far" in page.text
    assert "Nothing matches" not in page.text
    assert page.link("Keep searching").endswith("q=rye&cursor=later")


def test_a_search_that_cant_run_keeps_its_form_and_claims_no_result(admin, monkeypatch):
    def refuse(*_, **__):
        raise Unavailable("The search index can't be read.")

    assert admin.open("/posts?q=%CC%81").status == 422
    monkeypatch.setattr(posts, "search", refuse)
    page = admin.open("/posts?q=rye")
    assert (page.status, page.form_with("Show").values["q"]) == (503, ["rye"])
    assert "Nothing was searched. The search index can't be read." in page.text
    assert "Nothing matches" not in page.text


@pytest.mark.parametrize(
    ("role", "on_posts", "on_drafts"),
    [
        ("viewer", set(), set()),
        ("author", set(), {"Shift…", "Label…", "Cancel…"}),
        ("editor", {"Shift…", "Label…", "Cancel…"}, {"Approve…", "Shift…", "Label…", "Cancel…"}),
    ],
)
def test_a_role_is_offered_only_what_it_may_do(world, post_in, role, on_posts, on_drafts):
    post_in("pending")
    post_in("draft")
    visitor = Visitor(world).sign_in(role)
    for path, offered in (("/posts", on_posts), ("/drafts", on_drafts)):
        page = visitor.open(path)
        assert {
            it for form in page.forms if form.action == "/changes" for it in form.buttons
        } == offered
        assert bool(selectable(page)) == bool(offered)
