import socket

import pytest
from msgspec.structs import replace

import duepost
from duepost.errors import Invalid
from duepost.model import validation
from duepost.model.content import Media
from duepost.model.validation import parse_new_post
from duepost.store import posts
from tests.world import START

DRIVE_LINK = "https://drive.google.com/file/d/1A-b_C/view?usp=sharing"
DRIVE_FILE = "https://drive.usercontent.google.com/download?id=1A-b_C&export=download&confirm=t"
CDN = "https://cdn.example.com"


@pytest.fixture(autouse=True)
def _no_lookups(monkeypatch):
    def refuse(*arguments, **options):
        raise AssertionError(f"Looked up {arguments}")

    monkeypatch.setattr(socket, "getaddrinfo", refuse)
    monkeypatch.setattr(socket, "gethostbyname", refuse)


def parsed(**fields):
    return parse_new_post({"account": "bakery", "text": "Rye", **fields}, START)


def item(url, type=None):
    [found] = parsed(media=[{"url": url, "type": type}]).media
    # An import and an edit check a post for a second time.
    assert parsed(media=[{"url": found.url, "type": found.type}]).media == (found,)
    return found


@pytest.mark.parametrize(
    ("link", "address", "type"),
    [
        (DRIVE_LINK, DRIVE_FILE, "image"),
        ("https://drive.google.com/open?id=1A-b_C", DRIVE_FILE, "image"),
        ("https://Drive.Google.com/u/0/uc?export=view&id=1A-b_C", DRIVE_FILE, "image"),
        (
            "https://drive.google.com/file/u/1/d/1A-b_C/edit?resourcekey=0-x#top",
            f"{DRIVE_FILE}&resourcekey=0-x",
            "image",
        ),
        (
            "https://www.dropbox.com/scl/fi/a1/rye loaf.mp4?rlkey=k&st=s&dl=0",
            "https://www.dropbox.com/scl/fi/a1/rye%20loaf.mp4?rlkey=k&st=s&raw=1",
            "video",
        ),
        ("https://dropbox.com/s/a1/r.png", "https://www.dropbox.com/s/a1/r.png?raw=1", "image"),
        (
            "https://www.dropbox.com/scl/fo/a1/h/r.jpg?rlkey=k&dl=0",
            "https://www.dropbox.com/scl/fo/a1/h/r.jpg?rlkey=k&raw=1",
            "image",
        ),
        (
            "https://mill-my.sharepoint.com/:v:/g/personal/ann_mill_com/EaB-1?e=x",
            "https://mill-my.sharepoint.com/personal/ann_mill_com/_layouts/15/download.aspx"
            "?share=EaB-1",
            "video",
        ),
        (
            "https://mill.sharepoint.com/:i:/s/Shop/EaB-1",
            "https://mill.sharepoint.com/sites/Shop/_layouts/15/download.aspx?share=EaB-1",
            "image",
        ),
        (
            "https://github.com/mill/art/blob/main/a/r.png",
            "https://raw.githubusercontent.com/mill/art/main/a/r.png",
            "image",
        ),
        (
            "https://gitlab.com/mill/art/-/blob/main/r.png?ref_type=heads",
            "https://gitlab.com/mill/art/-/raw/main/r.png",
            "image",
        ),
        (
            "https://commons.wikimedia.org/wiki/File:Rye.jpg",
            "https://commons.wikimedia.org/wiki/Special:FilePath/Rye.jpg",
            "image",
        ),
        (
            "https://de.wikipedia.org/wiki/Datei:Brot.jpg",
            "https://de.wikipedia.org/wiki/Special:FilePath/Brot.jpg",
            "image",
        ),
        ("https://imgur.com/aB3dE9x", "https://i.imgur.com/aB3dE9x.jpg", "image"),
        ("https://i.imgur.com/aB3dE9x.gifv", "https://i.imgur.com/aB3dE9x.mp4", "video"),
        (f" {CDN}/rye loaf.jpg\n", f"{CDN}/rye%20loaf.jpg", "image"),
        (f"{CDN}/grå.jpg", f"{CDN}/gr%C3%A5.jpg", "image"),
        (f"{CDN}/50% off%20å.jpg?s=a%2Fb+c", f"{CDN}/50%25%20off%20%C3%A5.jpg?s=a%2Fb+c", "image"),
        ("https://straße.example:8443/a.mov", "https://xn--strae-oqa.example:8443/a.mov", "video"),
        ("https://パン。example/a.jpg", "https://xn--odk8c.example/a.jpg", "image"),
    ],
)
def test_a_link_becomes_the_files_own_address(link, address, type):
    assert (item(link).url, item(link).type) == (address, type)


def test_a_type_that_is_given_decides():
    assert item(DRIVE_LINK, "video").type == "video"
    assert item("https://imgur.com/aB3dE9x", "video").url.endswith(".mp4")
    embedded = item("https://onedrive.live.com/embed?resid=A%211&authkey=k", "video")
    assert embedded.url == "https://onedrive.live.com/download?resid=A%211&authkey=k"


@pytest.mark.parametrize(
    "url",
    [
        f"{CDN}/a%2fb+c~(1).jpg?X-Amz-Credential=A%2F2027&X-Amz-Signature=a/b+c==",
        f"{CDN}/w_9,h_9/a|b.jpg?hdnts=exp=1~acl=/*~hmac=f&f={{a}}[0]^%",
        "https://baker:hunter22@CDN.example.com.:8443/a.jpg",
        "https://www.dropbox.com/s/a1/r.jpg?dl=1",
        "https://github.com/mill/art/blob/main/r.png?raw=true",
        "https://i.imgur.com/aB3dE9x.png",
        "https://1drv.ms/i/c/a1/Ub2?width=660",
        "https://media.giphy.com/media/abc/giphy.mp4",
        f"{CDN}/?from=https://drive.google.com/file/d/1/view",
        "https://drive.google.com.example.com/file/d/1/view",
        "https://localhost.example.com/a.jpg",
        "https://my_bucket.example.com/a.jpg",
        "http://93.184.216.34/a.jpg",
        "http://[2606:2800:220:1::1]/a.jpg",
    ],
)
def test_an_address_that_needs_no_change_gets_none(url):
    assert item(url, "image").url == url


@pytest.mark.parametrize(
    "host",
    [
        *("localhost:3000", "LOCALHOST.", "app.localhost", "nas", "nas.local", "nas.home.arpa"),
        *("127.0.0.1", "127.1", "2130706433", "0x7f.0.0.1", "0177.0.0.1", "0", "10.0.0.5"),
        *("172.16.0.1", "192.168.1.2", "169.254.1.1", "100.64.0.1", "224.0.0.1", "%6cocalhost"),
        *("[::1]", "[fe80::1%25en0]", "[fd00::1]", "[::ffff:10.0.0.5]", "[2002:a00:5::]"),
        *("\uff11\uff12\uff17。0。0。1", "cdn.example.com@localhost", "[64:ff9b::a00:5]"),
    ],
)
def test_a_host_that_threads_cannot_reach_is_refused(host):
    with pytest.raises(Invalid, match=r"can't reach .* Upload the file"):
        item(f"http://{host}/a.jpg")


@pytest.mark.parametrize(
    ("url", "words"),
    [
        ("https://drive.google.com/drive/u/0/folders/1A", "Drive folder.*Share one file"),
        ("https://www.dropbox.com/scl/fo/a1/h?rlkey=k&dl=0", "Dropbox folder"),
        ("https://mill.sharepoint.com/:f:/s/Shop/EaB", "OneDrive folder"),
        ("https://1drv.ms/i/s!AjIx", "OneDrive.*upload it"),
        ("https://photos.app.goo.gl/a1", "Google Photos.*upload it"),
        ("https://www.icloud.com/iclouddrive/0a#rye.jpg", "iCloud.*upload it"),
        ("https://share.icloud.com/photos/0a", "iCloud"),
        ("https://imgur.com/gallery/rye-aB3dE9x", "Imgur album"),
        ("https://youtu.be/a1", "link card"),
        ("https://giphy.com/gifs/rye-abc", "gif_id"),
        *((f"{CDN}/a.{it}", "Upload the file") for it in ("HEIC", "heif", "webp", "avif", "tif")),
        (f"{CDN}/a.mkv", "Convert it"),
        (f"{CDN}/a.jpg {CDN}/b.jpg", "several URLs"),
        (f"{CDN}/a\n.jpg", "control characters"),
        (f"{CDN}/{'パ' * 300}.jpg", "Once encoded"),
        (f"{CDN}/\ud800.jpg", "valid"),
        *(
            (f"https://{host}/a.jpg", "not a valid URL")
            for host in ("a..com", "a.com:x", "999.1.1.1", "localhost\\@a.com", "[::1")
        ),
    ],
)
def test_a_link_that_gives_no_file_is_refused_with_its_fix(url, words):
    with pytest.raises(Invalid, match=words):
        item(url)


def test_threads_is_sent_the_files_own_address(world):
    post = world.get(world.add(media=[DRIVE_LINK, f"{CDN}/rye loaf.jpg", f"{CDN}/grå.jpg"]))
    world.run(60)
    sent = {call.params.get("image_url") for call in world.calls("create")} - {None}
    assert sent == {DRIVE_FILE, f"{CDN}/rye%20loaf.jpg", f"{CDN}/gr%C3%A5.jpg"}
    assert world.get(post["id"])["state"] == "published"
    assert ["sent as an image" in warning for warning in post["warnings"]] == [True]


def test_a_stored_address_is_judged_only_when_the_content_is_edited(world):
    url = "http://localhost:3000/a.jpg"
    refused = world.api.post("/v1/posts", json={"account": "bakery", "media": [url]})
    assert refused.json()["errors"][0]["field"] == "media[0].url"
    post = world.stored(world.add(due_in=9000))
    content = replace(post.contents[0], media=(Media(url, "image"),))
    posts.repo.put(replace(post, parts=(replace(post.parts[0], content=content),)))
    assert world.ok(world.edit(post.id, scheduled_at=world.at(8000)))["media"][0]["url"] == url
    assert world.edit(post.id, text="New").status_code == 422


def test_a_live_part_is_left_as_it_went_out():
    post = parsed(replies=["b\n---\nc"])
    media = (Media("http://nas/grå.jpg", "image"),)
    edited = replace(post, text="a\n---\na", media=media, split=True)
    first, *rest = validation.checked(edited, START, live=1).contents
    assert (first.text, first.media, [it.text for it in rest]) == ("a\n---\na", media, ["b", "c"])


def test_media_and_replies_may_be_plain_strings_everywhere(world):
    url = f"{CDN}/a.jpg"
    short = {"media": [url], "replies": ["Two", {"media": [url]}]}
    made = [
        world.add(due_in=900, **short),
        world.ok(world.edit(world.add(due_in=900), **short))["id"],
        duepost.schedule("bakery", media=(url,), replies=("Two", {"media": (url,)})).id,
    ]
    crosspost = world.api.post("/v1/crossposts", json={"accounts": ["bakery"], **short})
    batch = {"account": "bakery", "rows": [{"row": 1, "key": "k", "post": short, "as_new": True}]}
    for reply in crosspost, world.api.post("/v1/imports", json=batch):
        made.append(world.ok(reply)["items"][0]["id"])
    for post in map(world.get, made):
        second, third = post["replies"]
        assert (post["media"][0]["url"], second["text"]) == (url, "Two")
        assert third["media"] == post["media"]


def test_a_string_and_its_object_are_the_same_request(world):
    first = duepost.schedule("bakery", "One", replies=["Two"], idempotency_key="k")
    again = duepost.schedule("bakery", "One", replies=[{"text": "Two"}], idempotency_key="k")
    assert again.id == first.id


@pytest.mark.parametrize(
    "given",
    [
        " aB3dE9x ",
        "https://giphy.com/gifs/aB3dE9x",
        "giphy.com/gifs/bakery-fresh-rye-aB3dE9x/fullscreen",
        "https://www.giphy.com/stickers/パン-aB3dE9x?utm_source=a-b",
        "https://giphy.com/clips/rye-aB3dE9x#top",
        '<iframe src="https://giphy.com/embed/aB3dE9x" width="480"></iframe>',
        "https://media.giphy.com/media/aB3dE9x/giphy.gif",
        "https://media3.giphy.com/media/v1.Y2lkPTc5=/aB3dE9x/200w.webp?cid=1",
        "https://i.giphy.com/media/v1.Y2lkPTc5/aB3dE9x/giphy.mp4",
        "http://i.giphy.com/aB3dE9x.gif",
    ],
)
def test_a_gif_is_given_by_any_of_its_links(given):
    assert parsed(gif_id=given).gif_id == "aB3dE9x"


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ("https://tenor.com/view/rye-gif-123", "not from Tenor"),
        ("https://media1.tenor.com/m/abc/rye.gif", "not from Tenor"),
        ("https://gph.is/g/aB3", "Open it"),
        ("https://giphy.com/search/rye", "one GIF"),
        ("https://media.giphy.com/media/", "one GIF"),
        ("https://notgiphy.com/gifs/abc", "one GIF"),
        (" ", "one GIF"),
    ],
)
def test_any_other_link_is_no_gif(given, words):
    with pytest.raises(Invalid, match=words):
        parsed(gif_id=given)
