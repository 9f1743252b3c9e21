import pytest

from tests.media import steps
from tests.world import replies


@pytest.fixture
def live(world):
    world.add("Rye", replies=replies("The recipe"))
    world.run(30)
    return list(world.fake.live)


def create(world, client=None, **fields):
    body = {"account": "bakery", "text": "Again", "scheduled_at": world.at(600), **fields}
    return (client or world.api).post("/v1/posts", json=body)


@pytest.mark.parametrize(
    "form",
    [
        "https://www.threads.com/@bakery/post/{}",
        " https://www.threads.net/@Bakery/post/{}?xmt=AQGz-1&slof=1\n",
        "threads.com/@bakery/post/{}/rye-bread",
        "https://www.threads.net/t/{}/",
    ],
)
def test_a_link_to_an_own_post_or_reply_reaches_threads_as_its_id(world, live, form):
    post, reply = (form.format(each.permalink.rstrip("/").rpartition("/")[2]) for each in live)
    world.ok(create(world, quote_post_id=post, reply_to_id=reply))
    world.run(610)
    sent = world.fake.live[-1].params
    assert [sent["quote_post_id"], sent["reply_to_id"]] == [each.id for each in live]


def test_an_edit_and_an_import_take_links_and_an_import_knows_its_row_again(world, live):
    quote = {"quote_post_id": live[0].permalink}
    edited = world.ok(world.edit(world.add(due_in=600), replies=[{"text": "See", **quote}]))
    assert edited["replies"][0]["quote_post_id"] == live[0].id
    row = {"row": 1, "key": "k", "post": {"text": "Oat", "scheduled_at": world.at(900), **quote}}
    batch = {"account": "bakery", "rows": [row]}
    first, again = (world.ok(world.api.post("/v1/imports", json=batch))["items"][0] for _ in "12")
    assert (first["result"], again["result"]) == ("created", "exists")
    assert world.get(first["id"])["quote_post_id"] == live[0].id


@pytest.mark.parametrize(
    ("given", "said"),
    [
        ("https://www.threads.com/@mill/post/C8H9aBcDeFg", "only for the account's own posts"),
        ("https://www.threads.com/@bakery/post/C8H9aBcDeFg", "not the link of a recent post"),
        ("https://www.threads.com/share/BAbCdEf/", "copy the address it leads to"),
        ("https://www.threads.com/@bakery", "Give the post's link"),
        ("https://example.com/@bakery/post/C8H9aBcDeFg", "Give the post's link"),
        (" ", "Give the post's link"),
    ],
)
def test_any_other_link_is_refused_with_the_reason(world, live, given, said):
    [error] = create(world, reply_to_id=given).json()["errors"]
    assert error["field"] == "reply_to_id" and said in error["message"]


def test_a_link_is_looked_up_once_and_never_guessed(world, live):
    world.go_down()
    assert "try again later" in create(world, quote_post_id=live[0].permalink).text
    world.fake.clear_faults()
    world.skip(30)
    world.ok(create(world, quote_post_id=live[0].permalink))
    calls = len(world.fake.calls)
    world.ok(create(world, quote_post_id=live[0].permalink))
    assert len(world.fake.calls) == calls


@pytest.mark.parametrize("is_down", [False, True])
def test_links_that_are_not_found_cost_an_import_few_calls_and_only_their_rows(world, is_down):
    if is_down:
        world.go_down("list")
    links = [{"quote_post_id": f"https://www.threads.com/@bakery/post/C{n}"} for n in range(20)]
    posts = [{"text": "Rye", "draft": True, **link} for link in [*links, {}]]
    rows = [{"row": n, "key": str(n), "post": post} for n, post in enumerate(posts)]
    reply = world.ok(world.api.post("/v1/imports", json={"account": "bakery", "rows": rows}))
    assert [each["result"] for each in reply["items"]] == ["refused"] * 20 + ["created"]
    assert len(world.calls("list")) <= 4


def test_a_link_to_a_post_that_has_just_gone_out_is_found(world, live):
    assert create(world, quote_post_id="https://www.threads.com/t/unknown").status_code == 422
    world.add("Oat")
    world.run(10)
    world.ok(create(world, quote_post_id=world.fake.live[-1].permalink))


def test_an_upload_exists_for_a_key_once_a_post_within_its_reach_has_used_it(world):
    client, media = world.client("editor", world.bakery), steps.upload(world)
    world.connect("mill")
    world.add(account="mill", media=media, due_in=600)
    unknown = create(world, client, media=["upload:unknown.jpg"])
    hidden = create(world, client, media=media)
    assert hidden.status_code == 422
    assert hidden.text.replace(media[0]["url"], "upload:unknown.jpg") == unknown.text
    post_id = world.add(media=media, due_in=600)
    world.ok(client.patch(f"/v1/posts/{post_id}", json={"text": "Spelt"}))
    world.ok(create(world, client, media=media))
