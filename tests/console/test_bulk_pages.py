from datetime import timedelta

import pytest

from duepost.scheduling import bulk_changing, creating, selecting
from duepost.web.console.pages import bulk_changes
from tests.console.finding import send
from tests.console.visitor import Visitor
from tests.world import replies

DAY = timedelta(days=1)


def previewed(visitor, button, chosen, settings=None, path="/posts"):
    page = send(visitor, visitor.open(path), button, {"post": chosen} if chosen else {"all": "yes"})
    return send(visitor, page, "Preview", settings) if "Preview" in page.buttons else page


def again(visitor, page):
    """As after Back or a reload."""
    return visitor.open(str(page.response.url))


@pytest.fixture
def three(world):
    return [world.add(text, due_in=9000 + n) for n, text in enumerate(("Rye", "Spelt", "Oat"))]


@pytest.fixture
def moved(world, three):
    """How far each of the three has moved since the test began."""
    before = [world.stored(each).scheduled_at for each in three]
    return lambda: [
        (world.stored(each).scheduled_at - at) / DAY for each, at in zip(three, before, strict=True)
    ]


@pytest.fixture
def one_post_a_step(monkeypatch):
    monkeypatch.setattr(bulk_changes, "TIME_IN_A_STEP", timedelta(0))
    for module in (bulk_changing, selecting):
        monkeypatch.setattr(module, "MAX_PAGE", 1)


def test_a_selection_moves_only_once_its_preview_is_confirmed(admin, three, moved):
    page = previewed(admin, "Shift…", three[:2], {"amount": 2, "unit": "week"})
    assert "Shift 2 posts 2 weeks later?" in page.text
    assert "Rye @bakery · Today, 14:30 becomes Mon 15 Mar, 14:30" in page.text
    assert moved() == [0, 0, 0]
    page = admin.press(page, "Shift 2 posts")
    assert (page.path, moved()) == ("/posts", [14, 14, 0])
    assert "Shifted 2 posts 2 weeks later." in page.text


def test_everything_of_one_account_moves_with_its_drafts_if_asked(world, admin, moved, post_in):
    world.connect("mill")
    draft, other = post_in("draft"), post_in("pending", account="mill")
    path = f"/posts?account={world.bakery.id}"
    assert "Shift 3 posts" in previewed(admin, "Shift…", None, path=path).buttons
    page = previewed(admin, "Shift…", None, {"wider": "yes"}, path)
    assert "All scheduled posts and drafts of @bakery." in page.text
    late = world.add("Added after the preview", due_in=7200)
    admin.press(page, "Shift 4 posts")
    assert moved() == [1, 1, 1]
    assert [world.stored(each).scheduled_at.day for each in (draft, other, late)] == [2, 1, 1]


@pytest.mark.parametrize("by_filter", [False, True])
def test_a_double_click_back_or_a_reload_never_shifts_twice(admin, three, moved, by_filter):
    page = previewed(admin, "Shift…", None if by_filter else three)
    admin.press(page, "Shift 3 posts")
    assert "no post was shifted twice" in admin.press(page, "Shift 3 posts").text
    back = again(admin, page)
    assert "This form has shifted 3 posts, and does that only once." in back.text
    adjusted = send(admin, admin.open(page.link("Adjust")), "Preview", {"amount": 2})
    assert "3 posts: This form has changed this post already" in adjusted.text
    assert (back.buttons | adjusted.buttons, moved()) == (set(), [1, 1, 1])


def test_a_second_tab_with_a_preview_of_its_own_shifts_nothing(admin, three, moved):
    first, second = (previewed(admin, "Shift…", three) for _ in range(2))
    admin.press(first, "Shift 3 posts")
    assert "No post was shifted. Left 3 posts alone." in admin.press(second, "Shift 3 posts").text
    assert moved() == [1, 1, 1]
    assert "3 posts: It has had this same shift already" in again(admin, second).text


def test_a_post_that_a_colleague_changed_is_left_alone_and_named(world, admin, three, moved):
    page = previewed(admin, "Shift…", three)
    world.ok(world.client("editor").patch(f"/v1/posts/{three[1]}", json={"text": "Emmer"}))
    page = admin.press(page, "Shift 3 posts")
    assert moved() == [1, 0, 1]
    assert "Shifted 2 of 3 posts" in page.text
    assert "after the preview. B Emmer @bakery · Today, 14:30 · Edited by editor" in page.text
    assert page.link("Emmer") == f"/posts/{three[1]}?seen=1"


def test_the_preview_names_what_is_refused_and_why(world, admin):
    world.add("Soon", due_in=1800)
    world.add("Later", due_in=9000)
    world.ok(world.api.post("/v1/accounts/bakery/pause"))
    page = previewed(admin, "Shift…", None, {"unit": "hour", "direction": "earlier"})
    assert "1 post: The shift would put this post in the past. B Soon" in page.text
    assert "1 post: @bakery is paused" in page.text
    summary = admin.press(page, "Shift 1 post").text
    assert "Shifted 1 post 1 hour earlier. Left 1 post alone." in summary


def test_labels_are_added_and_removed_and_the_rest_is_counted(world, admin):
    old = world.add(due_in=9000, labels=["Winter", "Rye"])
    world.add(due_in=9000, labels=["Spring", "Sale"])
    page = previewed(admin, "Label…", None, {"add": "Spring, Sale,", "remove": "winter"})
    assert "Winter, Rye becomes Rye, Spring, Sale" in page.text
    assert "Labelled 1 post. 1 post needed no change." in admin.press(page, "Label 1 post").text
    assert world.get(old)["labels"] == ["Rye", "Spring", "Sale"]


def test_cancelling_a_search_spares_what_it_does_not_match(world, admin, three):
    page = admin.press(previewed(admin, "Cancel…", None, path="/posts?q=spelt"), "Cancel 1 post")
    assert [world.get(each)["state"] for each in three] == ["pending", "cancelled", "pending"]
    assert page.form_with("Show").values["q"] == ["spelt"]


def test_an_approval_shows_every_part_and_says_what_goes_out_at_once(world, admin, monkeypatch):
    drafts = [
        world.add(draft=True, replies=replies("The secret")),
        world.add(draft=True, due_in=900),
    ]
    page = previewed(admin, "Approve…", None, path="/drafts")
    assert "The secret" in page.text
    assert "1 post: It has no later time, so it goes out at once." in page.text
    monkeypatch.setattr(bulk_changes, "POSTS_LISTED", 1)
    assert "also approves 1 draft that this page has no room for" in again(admin, page).text
    assert admin.press(page, "Approve 2 drafts").path == "/drafts"
    assert [world.get(each)["state"] for each in drafts] == ["pending", "pending"]


def test_many_posts_take_steps_and_a_repeated_step_counts_once(
    world, admin, three, moved, one_post_a_step
):
    page = previewed(admin, "Shift…", three)
    for count in ("1 post", "2 posts"):
        assert f"Looked at {count} so far" in page.text
        page = admin.press(page, "Continue")
    world.ok(world.edit(three[2], text="Emmer"))
    page = admin.press(page, "Shift 3 posts")
    assert ("Shifted 1 post so far, with 2 to go." in page.text, moved()) == (True, [1, 0, 0])
    admin.press(page, "Continue")
    page = admin.press(admin.press(page, "Continue"), "Continue")
    assert ("Shifted 2 of 3 posts" in page.text, moved()) == (True, [1, 1, 0])


def test_a_change_that_stopped_halfway_offers_the_rest(admin, three, moved, request):
    page = previewed(admin, "Shift…", None)
    request.getfixturevalue("one_post_a_step")
    page = admin.open(admin.press(page, "Shift 3 posts").link("the same preview"))
    page = admin.press(admin.press(page, "Shift 2 posts"), "Continue")
    assert "Shifted 3 posts 1 day later. This form had done 1 of them already" in page.text
    assert moved() == [1, 1, 1]


def test_a_session_that_ends_halfway_does_not_deny_what_was_done(admin, three, moved, request):
    page = previewed(admin, "Shift…", three)
    request.getfixturevalue("one_post_a_step")
    page = admin.press(page, "Shift 3 posts")
    admin.http.cookies.clear()
    assert "Nothing more was done." in admin.press(page, "Continue").text
    assert moved() == [1, 0, 0]


@pytest.mark.parametrize(
    ("button", "typed", "words"),
    [
        ("Shift…", {"amount": "0"}, "Type a whole number"),
        ("Shift…", {"amount": "1.5"}, "Type a whole number"),
        ("Shift…", {"amount": "9999", "unit": "week"}, "at most 10 years"),
        ("Shift…", {"unit": "moon"}, "Choose a unit"),
        ("Label…", {"add": " , "}, "Type a label"),
        ("Label…", {"add": "x" * 51}, "50"),
    ],
)
def test_bad_settings_come_back_in_their_form(admin, three, button, typed, words):
    page = previewed(admin, button, three, typed)
    assert (page.status, words in page.text) == (422, True)
    assert page.form_with("Preview").values["post"] == three


def test_no_selection_too_many_and_a_damaged_form_change_nothing(admin, three, moved, monkeypatch):
    assert "Select the posts to cancel first." in send(admin, admin.open("/posts"), "Cancel…").text
    page = previewed(admin, "Shift…", three)
    assert "This form is damaged" in admin.press(page, "Shift 3 posts", {"tally": "{"}).text
    monkeypatch.setattr(bulk_changes, "MAX_POSTS", 2)
    assert "More than 2 posts match." in again(admin, page).text
    assert (admin.open("/changes").path, moved()) == ("/posts", [0, 0, 0])


def test_an_author_changes_drafts_only_and_approves_none(world, three, moved):
    author = Visitor(world).sign_in("author")
    body = {"account": "bakery", "text": "Rye", "draft": True, "scheduled_at": world.at(7200)}
    draft = creating.schedule(body, author.key.actor).id
    page = previewed(author, "Shift…", [draft, three[0]], path="/drafts")
    assert "needs the editor role" in page.text
    assert "Shifted 1 of 2 posts" in author.press(page, "Shift 1 post").text
    assert moved() == [0, 0, 0]
    assert author.open(f"/changes?action=approve&post={draft}").status == 403
    assert Visitor(world).sign_in("viewer").open("/changes?action=shift&all=yes").status == 403
