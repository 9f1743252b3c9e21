from datetime import timedelta
from unittest.mock import patch

import pytest

from duepost.model.content import Content, Media
from duepost.schemas.imports import Sketch
from duepost.sheets import matching
from tests.sheets.files import NOW

LOAF = "Our rye loaf is back on Friday, still warm from the oven."
PAN = "金曜日にライ麦パンが戻ってきます。焼きたてをどうぞお楽しみください。"


def sketch(id, hours, text, url=None):
    at = None if hours is None else NOW + timedelta(hours=hours)
    return Sketch.of(str(id), at, Content(text=text, media=(Media(url),) if url else ()))


OTHERS = [sketch(f"other{n}", 100 + n, f"{chr(97 + n) * 9} and {n}") for n in range(20)]


@pytest.mark.parametrize(
    ("post", "row", "is_match"),
    [
        ((9, LOAF), (15, LOAF), True),
        ((9, LOAF), (None, LOAF.upper()), True),
        ((9, "Splet"), (9, "Spelt"), True),
        ((9, "Rye"), (9, "Rye, still warm"), True),
        ((9, "Rye for €4"), (None, "Rye for €5"), True),
        ((9, LOAF), (15, LOAF.replace("warm", "wram")), True),
        ((9, PAN), (15, PAN.replace("金曜日に", "土曜に")), True),
        ((9, "", "a.jpg"), (15, "", "a.jpg"), True),
        ((9, LOAF, "a.jpg"), (9, LOAF, "b.jpg"), True),
        ((9, LOAF), (9, "We are closed on Monday for a staff outing."), False),
        ((9, "Baking tip of the day, no. 11"), (33, "Baking tip of the day, no. 12"), False),
        ((9, "Photo of the day", "a.jpg"), (33, "Photo of the day", "b.jpg"), False),
        ((9, "", "a.jpg"), (None, "", "b.jpg"), False),
    ],
)
def test_a_row_matches_a_post_but_for_its_time_or_a_small_change(post, row, is_match):
    pairs = matching.pair([sketch(2, *row)], [*OTHERS, sketch("P", *post)])
    assert pairs == ({2: "P"} if is_match else {})


@pytest.mark.parametrize("text", [LOAF, LOAF.replace("warm", "hot")])
def test_a_text_that_recurs_keeps_its_order_and_no_post_is_given_twice(text):
    posts = [sketch(f"P{n}", 24 * n, LOAF) for n in range(30)]
    rows = [sketch(n, 24 * n + 6, text) for n in range(31)]
    assert matching.pair(rows, posts[::-1]) == {n: f"P{n}" for n in range(30)}


@pytest.mark.parametrize("hours", [lambda n: n, lambda n: 0, lambda n: None], ids=range(3))
def test_the_comparisons_grow_with_the_rows_and_not_with_the_posts(hours):
    posts = [sketch(f"P{n}", hours(n), f"No. {n}: {LOAF}") for n in range(10_000)]
    rows = [sketch(n, hours(n), f"No. {n}: {LOAF} Come!") for n in range(5_000, 10_000)]
    compared = []

    def counted(one, other, ratio=matching.fuzz.ratio):
        compared.append(1)
        return ratio(one, other)

    with patch.object(matching.fuzz, "ratio", counted):
        assert matching.pair(rows, posts) == {n: f"P{n}" for n in range(5_000, 10_000)}
    assert len(compared) < 40 * len(rows)
