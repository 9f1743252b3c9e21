import pytest

from duepost.model.content import OPTIONS
from duepost.web.console.fields import OPTION_FIELDS
from tests.console.visitor import Visitor
from tests.world import images, replies

TEXT = "part.0.text"
MARKUP = "</textarea><b id=typed>\"'&amp; {{ 7 * 7 }}"
# Between them, these set every option.
RICH_POSTS = [
    {
        "text": "\nrye, 🍞 and rye\nagain ",
        "spoilers": [{"offset": 12, "length": 9}, {"offset": 1, "length": 3}],
        "poll": ["Rye", "Spelt, mostly"],
        "topic_tag": "baking",
        "reply_control": "mentioned_only",
        "reply_approvals": True,
        "countries": ["US", "GB"],
        "location_id": "12",
        "quote_post_id": "34",
        "reply_to_id": "56",
        "share_to_instagram": "dark",
        "on_break": "resume",
        "labels": ["spring sale", 'rye "dark"'],
        "replies": [
            {"text": "Card", "link_attachment": "https://example.com/?a=1&b=2"},
            {"text": "Moving", "gif_id": "abc123"},
            {
                "media": [{**each, "alt_text": "A\nloaf"} for each in images(2)],
                "spoiler_media": True,
            },
            {
                "text": "Long",
                "text_attachment": {
                    "text": "no no no",
                    "link": "https://example.com/",
                    "styles": [{"offset": 3, "length": 2, "styles": ["bold", "italic"]}],
                },
            },
        ],
    },
    {"text": "Boo", "ghost": True},
]


def stored(world):
    return world.ok(world.api.get("/v1/posts"))["items"]


def check(visitor, typed):
    form = visitor.open("/compose").form_with("Save as a draft").values
    return visitor.ask("/compose/check", form | typed).json()


def test_every_option_has_a_field_and_a_round_trip_here():
    used = {
        name for post in RICH_POSTS for part in (post, *post.get("replies", ())) for name in part
    }
    assert [field.name for field in OPTION_FIELDS] == list(OPTIONS)
    assert used >= set(OPTIONS)


@pytest.mark.parametrize("fields", RICH_POSTS)
def test_saving_or_duplicating_an_untouched_form_loses_nothing(world, admin, fields):
    before = world.stored(world.add(**fields, due_in=4000.25))
    page = admin.press(admin.open(f"/posts/{before.id}/edit"), "Save")
    after = world.stored(before.id)
    assert page.path == f"/posts/{before.id}"
    assert (after.parts, after.scheduled_at, after.history) == (
        before.parts,
        before.scheduled_at,
        before.history,
    )
    copy = admin.press(admin.open(f"/compose?copy={before.id}"), "Schedule").path.split("/")[2]
    assert copy != before.id and world.stored(copy).contents == before.contents
    assert world.stored(copy).labels == after.labels == before.labels
    assert world.stored(copy).scheduled_at == before.scheduled_at


def test_a_bundle_keeps_the_order_of_its_rows_and_the_viewers_zone(world):
    editor = Visitor(world).sign_in("editor", "America/New_York")
    typed = {
        "at": "2027-03-15T09:00",
        "part": ["b", "0"],
        "part.b.text": "First\r\nline",
        TEXT: "Second",
        "part.b.media": ["y", "x"],
        "part.b.media.x.url": "https://cdn.example.com/x.jpg",
        "part.b.media.y.url": "https://cdn.example.com/y.mp4",
    }
    page = editor.press(editor.open("/compose"), "Schedule", typed)
    [post] = stored(world)
    assert "Scheduled for Mon 15 Mar at 09:00" in page.text
    assert post["scheduled_at"] == "2027-03-15T13:00:00Z"
    assert (post["text"], post["replies"][0]["text"]) == ("First\nline", "Second")
    assert [item["type"] for item in post["media"]] == ["video", "image"]


def test_a_time_that_the_clocks_skip_is_moved_with_a_warning(world):
    editor = Visitor(world).sign_in("editor", "America/New_York")
    page = editor.press(editor.open("/compose"), "Schedule", {TEXT: "a", "at": "2027-03-14T02:30"})
    assert "does not exist" in page.text
    assert stored(world)[0]["scheduled_at"] == "2027-03-14T07:30:00Z"


def test_a_form_keeps_its_zone_when_another_tab_changes_the_sessions(world, admin):
    page = admin.open("/compose")
    admin.press(admin.open("/settings"), "Save", {"timezone": "Asia/Tokyo"})
    page = admin.press(page, "Schedule", {TEXT: "a", "at": "2027-03-05T09:00"})
    assert stored(world)[0]["scheduled_at"] == "2027-03-05T09:00:00Z"
    assert "Fri 5 Mar at 18:00" in page.text


def test_a_double_click_schedules_once(world, admin):
    page = admin.open("/compose")
    paths = {admin.press(page, "Schedule", {TEXT: "Once", "when": "now"}).path for _ in range(2)}
    assert len(paths) == len(stored(world)) == 1


def test_a_used_form_with_new_words_asks_before_making_a_second_post(world, admin):
    page = admin.open("/compose")
    admin.press(page, "Schedule", {TEXT: "One"})
    asked = admin.press(page, "Schedule", {TEXT: "Two"})
    assert asked.status == 409 and "made a post already" in asked.text and len(stored(world)) == 1
    asked = admin.press(asked, "Schedule")
    assert len(stored(world)) == 1
    admin.press(asked, "Schedule", {"second": asked.find("input", name="second")[0]["value"]})
    assert sorted(post["text"] for post in stored(world)) == ["One", "Two"]


@pytest.mark.parametrize(
    ("typed", "complaint"),
    [
        ({TEXT: "x" * 501}, "The text counts 501"),
        ({"at": "2020-01-01T09:00"}, "This time has passed"),
        ({"at": "2027-03-01T11:58"}, "This time has passed"),
        ({"at": ""}, "Choose a date"),
        ({"at": "0001-01-01T00:00"}, "Choose a date"),
        ({"when": "slot"}, "has no slots"),
        ({"part.0.poll": ["Only", "", "", ""]}, "Poll: "),
        ({"part.0.spoilers": "a", "part.0.spoilers.a.words": "absent"}, "is not in the text"),
        ({"part.0.media": "a", "part.0.media.a.url": "upload:gone.jpg"}, "Upload it again"),
        ({"part.0.media": "a", "part.0.media.a.url": "loaf"}, "Media item 1: Give a full URL"),
        ({"part": ["0", "a"], "part.a.text": " "}, "Part 2: Give some text"),
    ],
)
def test_a_refused_form_says_why_and_keeps_what_was_typed(world, admin, typed, complaint):
    typed = {TEXT: MARKUP, "part.0.topic_tag": "rye", "part.0.reply_approvals": "on"} | typed
    page = admin.press(admin.open("/compose"), "Schedule", typed)
    assert page.status == 422 and complaint in page.text and not stored(world)
    kept = page.form_with("Schedule").values
    for name, value in typed.items():
        assert kept[name] == (value if isinstance(value, list) else [value])


def test_the_live_check_gives_the_servers_count_errors_and_addresses(world, admin):
    reply = check(admin, {TEXT: "🍞" * 126})
    assert reply["lengths"] == {"part.0": 504} and "counts 504" in reply["remarks"]
    link, address = "https://imgur.com/aB3dE9x", "https://i.imgur.com/aB3dE9x.jpg"
    reply = check(admin, {"part.0.media": "0", "part.0.media.0.url": link})
    assert reply["addresses"] == {link: address} and address in reply["preview"]
    assert not reply["remarks"].strip() and not stored(world)


def test_text_stays_text_on_every_page(world, admin, failed_post):
    rich = {"poll": ["<b id=typed>", "b"], "topic_tag": "<b id=typed>"}
    failed, draft = failed_post(MARKUP, **rich), world.add(MARKUP, draft=True, due_in=900, **rich)
    paths = ["/", "/calendar", "/calendar?view=agenda", "/posts?state=failed", "/drafts"]
    for path in [*paths, f"/posts/{failed}", f"/posts/{draft}/edit"]:
        page = admin.open(path)
        assert MARKUP in page.text and not page.find("b", id="typed"), path
    assert "<b id" not in check(admin, {TEXT: MARKUP})["preview"]


def test_a_form_with_too_many_parts_or_bytes_is_refused(admin):
    page = admin.open("/compose")
    assert admin.press(page, "Schedule", {"part": list(map(str, range(26)))}).status == 422
    assert admin.press(page, "Schedule", {TEXT: "x" * 1_000_001}).status == 413


def test_an_edit_clears_what_was_emptied(world, admin):
    post_id = world.add(due_in=4000, topic_tag="rye", media=images(1), replies=replies("More"))
    typed = {"part": "0", "part.0.topic_tag": "", "part.0.media": []}
    admin.press(admin.open(f"/posts/{post_id}/edit"), "Save", typed)
    post = world.get(post_id)
    assert (post["topic_tag"], post["media"], post["replies"]) == (None, [], [])


def test_a_broken_bundle_is_fixed_and_goes_on_from_the_broken_part(world, admin):
    world.fail("create", "code_100", matching="Bad", times=None)
    post_id = world.add("First", replies=replies("Bad"))
    world.run(900)
    admin.press(admin.open(f"/posts/{post_id}/edit"), "Save and retry", {"part.1.text": "Good"})
    world.run(30)
    assert world.live_texts == ["First", "Good"]


def test_an_edit_does_not_silently_replace_someone_elses(world, admin):
    post_id = world.add(due_in=4000)
    page = admin.open(f"/posts/{post_id}/edit")
    world.ok(world.edit(post_id, text="Theirs"))
    page = admin.press(page, "Save", {TEXT: "Mine"})
    assert page.status == 409 and world.get(post_id)["text"] == "Theirs"
    admin.press(page, "Save")
    assert world.get(post_id)["text"] == "Mine"


def test_an_author_writes_only_drafts_and_an_editor_approves_them(world, admin):
    author = Visitor(world).sign_in("author")
    page = author.open("/compose")
    assert "Schedule" not in page.buttons
    assert author.press(page, "Send for approval", {TEXT: "a", "intent": "schedule"}).status == 403
    page = author.press(page, "Send for approval", {TEXT: "Mine"})
    assert "Approve" not in page.buttons
    admin.press(admin.open("/drafts"), "Approve")
    assert stored(world)[0]["state"] == "pending"
    assert author.open(f"{page.path}/edit").status == 403
    assert author.post(f"{page.path}/cancel").status_code == 403


def test_a_draft_that_changed_after_it_was_read_is_not_approved(world, admin):
    post_id = world.add(draft=True, due_in=4000)
    page = admin.open("/drafts")
    world.ok(world.edit(post_id, text="Something else"))
    assert "Read it again" in admin.press(page, "Approve").text
    assert world.get(post_id)["state"] == "draft"


def test_an_edited_draft_with_no_time_still_has_none(world, admin):
    post_id = world.add(draft=True)
    world.skip(3600)
    page = admin.press(admin.open(f"/posts/{post_id}/edit"), "Save", {TEXT: "Better"})
    assert "No time yet" in page.text and world.stored(post_id).untimed


def test_a_rejected_draft_shows_the_reason(world, admin):
    post_id = world.add(draft=True)
    admin.press(admin.open("/drafts"), "Reject", {"reason": "Too salty"})
    assert "Too salty" in admin.open("/drafts").text
    assert "Rejected by admin" in admin.open(f"/posts/{post_id}").text


def test_a_file_that_threads_would_refuse_gets_no_upload_form(admin):
    reply = admin.ask("/uploads", {"name": "a.bmp", "size": "10", "type": "image/bmp"})
    assert reply.status_code == 422 and "Convert it" in reply.json()["detail"]
