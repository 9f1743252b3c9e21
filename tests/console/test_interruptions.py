"""What happens between opening a form and sending it: a session ends, or someone else edits."""

from unittest.mock import patch

import pytest

from duepost.access import keys
from duepost.publishing import enqueue
from duepost.store import posts
from tests.console.visitor import Visitor
from tests.world import ADMIN

TYPED = {
    "part": ["0", "a"],
    "part.0.text": ['Two\r\nlines, 🍞 "><b id=typed>'],
    "part.a.text": ["A reply"],
    "at": ["2027-03-15T09:00"],
}


@pytest.fixture
def editor(world):
    visitor = Visitor(world).sign_in("editor", "America/New_York")
    visitor.http.headers["Sec-Fetch-Site"] = "same-origin"
    return visitor


def sign_in(visitor, page, role="editor"):
    return visitor.press(page, "Sign in", {"key": keys.create("new", role)[1], "zone": "UTC"})


def test_what_was_typed_outlives_the_session_and_waits_to_be_sent_again(editor):
    page = editor.open("/compose")
    keys.revoke(editor.key.id, ADMIN)
    page = editor.press(page, "Schedule", TYPED)
    assert page.status == 401 and not page.find("b", id="typed")
    page = editor.press(page, "Sign in", {"key": "dp_wrong"})
    page = sign_in(editor, sign_in(editor, page, "viewer"))
    assert TYPED.items() <= page.form_with("Schedule").values.items()
    assert not posts.page().items
    editor.press(page, "Schedule")
    [post] = posts.page().items
    assert (post.contents[1].text, post.scheduled_at.hour) == ("A reply", 13)


def test_an_edit_outlives_the_session(world, editor):
    post_id = world.add(due_in=4000)
    page = editor.open(f"/posts/{post_id}/edit")
    keys.revoke(editor.key.id, ADMIN)
    page = sign_in(editor, editor.press(page, "Save", {"part.0.text": "Mine"}))
    editor.press(page, "Save")
    assert [post.contents[0].text for post in posts.page().items] == ["Mine"]


def test_what_was_typed_outlives_signing_in_again_in_another_tab(editor):
    page = editor.open("/compose")
    keys.revoke(editor.key.id, ADMIN)
    editor.sign_in("author")
    page = editor.press(page, "Schedule", TYPED)
    assert not posts.page().items
    editor.press(page, "Send for approval")
    assert [post.contents[1].text for post in posts.page().items] == ["A reply"]


def test_another_sites_form_is_not_carried_through_signing_in(world):
    reply = Visitor(world).http.post(
        "/compose", data=TYPED, headers={"Sec-Fetch-Site": "cross-site"}
    )
    assert reply.status_code == 401 and "A reply" not in reply.text


@pytest.mark.parametrize(
    ("path", "button", "due_in"),
    [("/posts/{}/edit", "Save", 4000), ("/drafts", "Approve", 4000), ("/drafts", "Publish now", 0)],
)
def test_an_edit_that_lands_just_before_the_write_is_not_passed_over(
    world, editor, path, button, due_in
):
    post_id = world.add(draft=True, due_in=due_in)
    page, save = editor.open(path.format(post_id)), enqueue.save

    def after_their_edit(post):
        with patch.object(enqueue, "save", save):
            world.ok(world.edit(post_id, text="Theirs"))
        return save(post)

    with patch.object(enqueue, "save", after_their_edit):
        page = editor.press(page, button, {"part.0.text": "Mine"})
    post = world.get(post_id)
    assert (post["state"], post["text"]) == ("draft", "Theirs")
    assert "changed after you opened it" in page.text


def test_a_stale_page_does_not_publish_a_draft_that_was_rejected_since(world, editor):
    post_id = world.add(draft=True)
    page = editor.open("/drafts")
    editor.press(page, "Reject", {"reason": "Too salty"})
    assert "Read it again" in editor.press(page, "Publish now").text
    assert world.get(post_id)["status"] == "rejected"


@pytest.mark.parametrize("button", ["Retry", "Schedule again"])
def test_a_stale_page_does_not_retry_a_post_that_was_dismissed_since(world, editor, button):
    world.fail("create", "code_2", times=None)
    post_id = world.add()
    world.run(1500)
    page = editor.open("/")
    editor.press(page, "Dismiss")
    assert "Read it again" in editor.press(page, button).text
    assert world.get(post_id)["state"] == "cancelled"


def test_words_that_were_never_read_are_not_rejected(world, admin):
    post_id = world.add(draft=True)
    page = admin.open("/drafts")
    world.ok(world.edit(post_id, text="Rewritten"))
    assert "Read it again" in admin.press(page, "Reject", {"reason": "Too dry"}).text
    assert world.get(post_id)["state"] == "draft"
