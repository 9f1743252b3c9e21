import random
import time

import pytest

from duepost.errors import Invalid
from duepost.model import splitting, text
from duepost.model.requests import ContentInput
from tests.world import images

LINKS = [f"https://example.com/{n}?q=a.B" for n in range(9)] + ["https://example.com/ライ麦・パン"]
EMOJI = ["👩‍👩‍👧", "🇫🇷", "👍🏽", "1️⃣", "❤️"]
BITS = [
    *(
        "rye",
        "Spelt. ",
        " ",
        "\n",
        "\n\n",
        "é",
        "面包。",
        "!?",
        "Dr. ",
        "3. ",
        "「パン。」",
        "ขนมปัง",
    ),
    *("빵입니다. ", "„Gut.“ ", "¿Qué? ", "\u00a0", "x" * 520, "a" + "\u0301" * 510, *EMOJI),
    *(f"、{link}。" for link in LINKS),
]
HOSTILE = [
    *(".", " \n", " ", "🇫🇷", "\u0301", "a", "www.", "a" + " " * 600, "http://a ", "http://あ"),
    *("1. ", "1", "a.", ". ", "。」", '."', ".👍", "👩‍", "\n---\n", "-", "\u00a0", "क्", "( ", "!1"),
]


def split(words, **options):
    return [part.text for part in splitting.split([ContentInput(text=words, **options)])]


def filled(head, total):
    """Words without any sentence's end, then `head`, in `total` characters."""
    size = total - len(head)
    return "o" * (size % 4) + "rye " * (size // 4) + head


@pytest.mark.parametrize("seed", range(10))
def test_a_split_loses_and_reorders_nothing_and_every_part_fits(seed):
    chance = random.Random(seed)
    for _ in range(15):
        bits = chance.sample(BITS, 8)
        whole = "".join(chance.choices(bits, [1 / len(bit) for bit in bits], k=400))
        parts = split(whole)
        assert "".join("".join(parts).split()) == "".join(whole.split())
        assert all(0 < text.length(it) <= 500 and len(text.links(it)) <= 5 for it in parts)
        for kept in LINKS + EMOJI:
            assert sum(part.count(kept) for part in parts) == whole.count(kept)


@pytest.mark.parametrize("unit", HOSTILE, ids=range(len(HOSTILE)))
def test_the_time_of_a_split_grows_in_line(unit):
    def seconds(size):
        content = ContentInput(text="x" + unit * (size // len(unit)) + "x")
        began = time.process_time()
        assert splitting.split([content], room=size)
        return time.process_time() - began

    # Eight times the text would take 64 times as long if it grew with the square.
    assert seconds(24_000) < 24 * seconds(3_000) + 0.05


@pytest.mark.parametrize(
    "sentence",
    [
        "We asked Dr. Meyer of St. Anna about it, e.g. Rye. ",
        "J. R. Smith of the U.S. Army said “It is good.” ",
        "It costs 3.50 at example.com/Rye today! 🎉🎉 ",
        "all in lower case, as people write. ",
        "This is loaf number 12. ",
        "「とても良い香りです。」",
        "「とても良い香りです。」と彼女は言いました。",
        "今日は3.5キロのパンを焼きました\uff01",
        "他说\uff1a“面包很好吃。”",
        "“面包很好吃\uff0c你要吗\uff1f”",
        "오늘 2027. 4. 2 갓 구운 빵이 나왔습니다. ",
        "Am 3. Oktober gibt es z. B. Brot bzw. Kuchen, sagt sie: „Sehr gut.“ ",
        "»Das ist zum 2. Mal gut.« ",
        "¿Vino la Sra. García de EE. UU. a las 5 p. m. hoy? ",
        "« Le pain est très bon ! » ",
        "आज ताज़ी रोटी बनी है। ",
    ],
)
def test_a_text_is_cut_at_the_ends_of_its_sentences(sentence):
    # Each start moves the limit to another place in the sentence.
    for shift in range(len(sentence)):
        first, second, *_ = split("O" * shift + "!\u3000" + sentence * (700 // len(sentence)))
        assert first.endswith(sentence.strip()) and second.startswith(sentence.strip()), shift


@pytest.mark.parametrize(
    ("head", "tail"),
    [
        ("said Dr. Meyer of St.", " Anna"),
        ("take 500", " grams"),
        ("steps: 1.", " Flour"),
        ("see Nr.", " 5 there"),
        ("for 12", " € each"),
        ("il dit «", " oui » hier"),
        ("très bon", " » dit-il"),
        ("with Anna\u00a0", "Meyer"),
    ],
)
def test_what_belongs_together_is_not_parted_at_the_limit(head, tail):
    parts = split(filled(head, 500) + tail + " and so on")
    assert head.split()[-1] + head[len(head.rstrip()) :] + tail in parts[1]


@pytest.mark.parametrize("gap", ["\n", " "])
def test_a_numbered_list_is_cut_between_its_items(gap):
    items = [f"{n}. Fold the dough over once more" for n in range(1, 40)]
    parts = split(gap.join(items))
    assert len(parts) == 3 and all(part[0].isdigit() and part.endswith("more") for part in parts)


def test_a_paragraph_is_preferred_to_a_sentence():
    short, usual, long = ("Rye is back. " * count + "Come by." for count in (1, 20, 50))
    assert split(f"{usual}\n\n{usual}") == [usual, usual]
    assert split(f"{usual}\n\n{long}")[0] == usual
    assert split(f"{short}\n\n{short}") == [f"{short}\n\n{short}"]
    # A heading isn't left alone for a paragraph that must be cut anyway.
    assert split(f"{short}\n\n{long}")[0].startswith(f"{short}\n\nRye")


def test_paragraphs_are_cut_when_whole_ones_would_need_too_many_parts():
    paragraph = "Rye is back. " * 20 + "Come by."
    assert len(split("\n\n".join([paragraph] * 40))) <= 25
    with pytest.raises(Invalid, match="more than the 25 parts"):
        split("\n\n".join([paragraph] * 50))


@pytest.mark.parametrize(
    ("unit", "start"),
    [
        ("วันนี้ขนมปังอบใหม่ ", "วันนี้"),
        ("เขาไปโรงเรียน", ("เขา", "ไป", "โรง", "เรียน")),
        ("갓구운빵이 ", "갓"),
        ("新しいチョコレートを", ("新", "チョコ")),
        ("今天有1200个面包\uff0c", "今天"),
    ],
)
def test_a_text_without_sentences_is_cut_where_a_word_starts(unit, start):
    for shift in range(len(unit)):
        assert split("あ" * shift + unit * (700 // len(unit)))[1].startswith(start)


@pytest.mark.parametrize("link", ["https://example.com/recipes/rye", LINKS[-1]])
def test_a_link_in_japanese_text_stays_whole(link):
    for count in range(34, 40):
        parts = split("パンの作り方を説明します、" * count + f"詳しくは{link} をご覧ください")
        assert any(link in part for part in parts)


def test_the_link_card_counts_among_the_first_parts_links():
    parts = split(" ".join(LINKS[:5]), link_attachment="https://example.com/card")
    assert parts == [" ".join(LINKS[:4]), LINKS[4]]


@pytest.mark.parametrize("line", ["---", "  ----- ", "—-", "\n---\n\u200b\n---\n"])
def test_a_line_of_dashes_is_a_cut(line):
    assert split(f"---\nOne\n{line}\nTwo --- 2\n{line}\nThree\n---") == [
        "One",
        "Two --- 2",
        "Three",
    ]


def test_dashes_cut_a_post_only_when_it_is_split(world):
    whole = "One\r\n---\r\nTwo\r\n---\r\nThree"
    world.add(whole, split=True)
    world.run(30)
    world.add(whole)
    world.run(30)
    assert world.live_texts == ["One", "Two", "Three", "One\n---\nTwo\n---\nThree"]


def test_a_long_text_goes_out_as_whole_sentences_for_the_same_audience(world):
    whole = " ".join(f"Loaf number {n} is a rye." for n in range(50))
    world.add(whole, split=True, countries=["US"])
    world.run(30)
    assert " ".join(world.live_texts) == whole
    assert [part[-4:] for part in world.live_texts] == ["rye."] * 3
    assert {live.params["allowlisted_country_codes"] for live in world.fake.live} == {"US"}


def test_replies_are_split_too_and_keep_their_media_in_front(world):
    reply = {"text": "Two\n---\nThree", "media": images(1), "reply_control": "mentioned_only"}
    post = world.get(world.add("One", replies=[reply, "Four\n---\nFive"], split=True))
    assert [(it["text"], "media" in it, it.get("reply_control")) for it in post["replies"]] == [
        ("Two", True, "mentioned_only"),
        ("Three", False, "mentioned_only"),
        ("Four", False, None),
        ("Five", False, None),
    ]


def test_a_spoiler_stays_on_its_words_across_a_cut(world):
    spoilers = [{"offset": 5, "length": 16}]
    post = world.get(world.add(" The baker\n---\ndid it too", spoilers=spoilers, split=True))
    assert post["spoilers"] == [{"offset": 4, "length": 5}]
    assert post["replies"][0]["spoilers"] == [{"offset": 0, "length": 6}]


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"text": f"See https://example.com/{'a' * 600} now"}, "One of its links is longer"),
        ({"text": "a\n---\nb", "spoilers": [{"offset": 6, "length": 5}]}, "past the end"),
        ({"text": "a\n---\nb", "replies": ["c"] * 24}, "more than the 25 parts"),
        ({"text": "---"}, "Give some text"),
    ],
)
def test_what_no_split_can_fix_is_refused(world, fields, words):
    refused = world.api.post("/v1/posts", json={"account": "bakery", "split": True, **fields})
    assert refused.status_code == 422 and words in refused.json()["detail"]


def test_a_hashtag_stays_whole():
    words = "あ" * 493 + "#パン作り教室" + "ン" * 20
    [first, second] = splitting.split([ContentInput(text="前置き" + words[3:])])
    assert second.text.startswith("#パン作り教室") and first.text.endswith("あ")
