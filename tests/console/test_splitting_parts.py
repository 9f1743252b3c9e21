import pytest

SENTENCES = "A full sentence. " * 40


def texts(page):
    values = page.form_with("Split").values
    return [values[f"part.{tag}.text"][0] for tag in values["part"]]


def test_a_reply_is_split_in_its_place_and_nothing_is_stored(world, admin):
    typed = {"part": ["2", "0", "1"], "part.2.text": "First", "part.1.text": "Last"}
    typed |= {"part.0.text": SENTENCES, "split_part": "part.0"}
    page = admin.press(admin.open("/compose"), "Split", typed)
    first, second, third, last = texts(page)
    assert (first, f"{second} {third} ", last) == ("First", SENTENCES, "Last")
    assert not world.ok(world.api.get("/v1/posts"))["items"]


def test_an_edit_keeps_its_post_spoilers_and_audience_through_a_split(world, admin):
    options = {"spoilers": [{"offset": 12, "length": 3}], "countries": ["US"], "topic_tag": "rye"}
    post_id = world.add("rye\n---\nrye rye", due_in=900, **options)
    admin.press(admin.press(admin.open(f"/posts/{post_id}/edit"), "Split"), "Save")
    post = world.get(post_id)
    shown = ("text", "spoilers", "countries", "topic_tag")
    assert [[part.get(name) for name in shown] for part in (post, *post["replies"])] == [
        ["rye", [], ["US"], "rye"],
        ["rye rye", [{"offset": 4, "length": 3}], ["US"], None],
    ]


@pytest.mark.parametrize(
    ("typed", "words"),
    [
        ({"part.0.text": "Short"}, "Put a line of ---"),
        ({"part.0.text": SENTENCES * 30}, "more than the 25 parts"),
        ({"part.0.text": SENTENCES, "split_part": "part.7"}, "no such part"),
    ],
)
def test_a_split_that_cannot_be_made_says_why_and_keeps_the_text(admin, typed, words):
    page = admin.press(admin.open("/compose"), "Split", typed)
    assert page.status == 422 and words in page.text and texts(page) == [typed["part.0.text"]]
