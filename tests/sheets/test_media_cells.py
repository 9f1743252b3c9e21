import pytest

from duepost.sheets import cells
from tests.sheets.files import planned

A, B = "https://cdn.example.com/a.jpg", "https://cdn.example.com/w_9,h_9/b?x=1"


@pytest.mark.parametrize("between", [", ", "; ", " || ", "\n", "  "])
@pytest.mark.parametrize("items", [["Rye, cut 2.JPG", B, "v1.2 final.png", A], [A, "a  b.mov"]])
def test_names_and_urls_are_told_apart(items, between):
    assert [it["url"] for it in cells.read("media", between.join(items))] == items


@pytest.mark.parametrize("between", [",", ";", "|", " "])
def test_a_name_ends_at_its_ending(between):
    items = ["a 1.jpg", "b.gif", "photos\\c.heic", A]
    assert [it["url"] for it in cells.read("media", between.join(items))] == items


def test_a_name_that_is_joined_to_a_url_gets_a_warning():
    [post] = planned(f'text,media\nRye,"{A},loaf.jpg"').posts
    assert "put a space between them" in post.warnings[0]


def test_a_reply_can_name_a_file():
    cell = '"[{""media"": [""crumb.png""]}]"'
    assert planned(f"text,media,replies\nRye,loaf.jpg,{cell}").files == {
        2: ["loaf.jpg", "crumb.png"]
    }
