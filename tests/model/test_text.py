import pytest

from duepost.model import text


@pytest.mark.parametrize(
    ("words", "count"),
    [("rye", 3), ("é面", 2), ("a👍é", 6), ("👍🏽", 8), ("🇫🇷", 8), ("1️⃣", 7), ("👩‍👩‍👧", 18)],
)
def test_an_emoji_counts_its_bytes_and_all_else_one(words, count):
    assert text.length(words) == count


@pytest.mark.parametrize("split", [False, True])
def test_300_japanese_characters_are_one_post_without_a_warning(world, split):
    post_id = world.add("パンです。" * 60, split=split)
    world.run(5)
    assert world.live_texts == ["パンです。" * 60] and world.get(post_id)["warnings"] == []


@pytest.mark.parametrize(
    ("words", "link"),
    [
        ("詳しくはhttps://a.test/rye。次に", "https://a.test/rye"),
        ("「https://a.test/ライ麦・パン」です", "https://a.test/ライ麦・パン"),
        ("请看www.a.test\uff0c谢谢", "www.a.test"),
        ("„https://bäcker.test/größe“", "https://bäcker.test/größe"),
        ("¿Ves https://a.test/año?", "https://a.test/año"),
        ("https://a.test/ขนมปัง👍", "https://a.test/ขนมปัง"),
        ("(see https://a.test/Rye_(grain)).", "https://a.test/Rye_(grain)"),
        ("https://a.test/?to=https://b.test…", "https://a.test/?to=https://b.test"),
    ],
)
def test_a_link_ends_at_the_punctuation_of_any_script(words, link):
    assert text.links(words) == {link}


@pytest.mark.parametrize("joint", ["、", "\uff0c", "・", "と", ",", "👉", " "])
def test_six_links_are_refused_however_they_are_joined(world, joint):
    links = [f"https://example.com/{n}" for n in range(6)]
    refused = world.api.post("/v1/posts", json={"account": "bakery", "text": joint.join(links)})
    assert "6 different links" in refused.json()["detail"]
    world.add(joint.join(links[:5] + links[:1]))


@pytest.mark.parametrize("blank", ["\u200b", "\ufeff \u2060\n", "\u3164", "\u2800", "\u00ad\ufe0f"])
def test_a_text_of_only_invisible_characters_is_empty(world, blank):
    for fields in {"text": blank}, {"replies": [blank]}, {"poll": ["Rye", blank]}:
        refused = world.api.post("/v1/posts", json={"account": "bakery", "text": "Hi", **fields})
        assert "only invisible characters" in refused.json()["detail"]
    assert world.get(world.add(f"Rye{blank}"))["text"] == f"Rye{blank}"


def test_a_link_that_expires_before_the_post_is_due_gets_a_warning(world):
    media = [{"url": "https://a.test/1.jpg?X-Amz-Date=20270301T120000Z&X-Amz-Expires=300"}]
    assert (
        "expires at 2027-03-01 12:05"
        in world.get(world.add(media=media, due_in=86400))["warnings"][0]
    )
    assert world.get(world.add(media=media))["warnings"] == []
