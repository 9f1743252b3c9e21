"""The client reads replies in the shapes that real Threads gave, and the fake gives those shapes.

Create, publish and permalink follow the traffic recorded in searlsco/posse_party. The profile, the
post and the last page follow canhta/threadwalker's files, which it wrote to match the live API.
`paging.next` follows the live tests of alphagov/govuk-social-data. Every value here is made up.
"""

import json
from dataclasses import replace

import httpx
import pytest

from duepost.threads import http
from duepost.threads.client import Threads
from duepost.threads.errors import ThreadsError
from duepost_tools.fake_threads import INSTANT
from tests.world import START, replies

USAGE = {
    "type": "threads",
    "call_count": 1,
    "total_cputime": 1,
    "total_time": 2,
    "estimated_time_to_regain_access": 0,
}
HEADERS = {
    "Content-Type": "application/json; charset=UTF-8",
    "X-Business-Use-Case-Usage": json.dumps({"9100000000000001": [USAGE]}),
}
CREATED = '{"id":"18000000000000011"}'
PUBLISHED = '{"id":"17900000000000013"}'
# Threads escapes the slashes and the at sign.
PERMALINK = (
    r'{"permalink":"https:\/\/www.threads.net\/\u0040bakery\/post\/DAbc12",'
    '"id":"17900000000000013"}'
)
PROFILE = {
    "id": "9100000000000001",
    "threads_profile_picture_url": "https://cdn.example.com/me.jpg",
    "username": "bakery",
}
POST = {
    "id": "17900000000000013",
    "is_reply": False,
    "permalink": "https://www.threads.com/@bakery/post/DAbc12",
    "text": "Rye",
    "timestamp": "2027-03-01T12:00:03+0000",
    "username": "bakery",
}
CURSORS = {"before": "QVFIa", "after": "QVFIb"}
LAST_PAGE = {"data": [POST], "paging": {"cursors": CURSORS}}
NEXT = "https://graph.threads.net/v1.0/me/threads?access_token=secret&after=QVFIb"
SHORT_PAGE = {"data": [POST], "paging": {"cursors": CURSORS, "next": NEXT}}
QUOTA = {"data": [{"quota_usage": 4, "config": {"quota_total": 250, "quota_duration": 86400}}]}


@pytest.fixture
def threads_says(world, monkeypatch):
    """Has Threads give these bodies in turn, and gives the requests that it gets."""

    def script(*bodies):
        left, requests = list(bodies), []

        def answer(request):
            requests.append(request)
            body = left.pop(0)
            text = body if isinstance(body, str) else json.dumps(body)
            return httpx.Response(400 if '"error"' in text else 200, headers=HEADERS, text=text)

        monkeypatch.setattr(http, "transport", lambda: httpx.MockTransport(answer))
        return requests

    return script


def test_a_post_goes_out_on_the_recorded_replies(world, threads_says):
    world.disable_schedule("Keeper")
    post_id = world.add(due_in=100)
    finished = {"id": "18000000000000011", "status": "FINISHED"}
    requests = threads_says(CREATED, finished, QUOTA, finished, PUBLISHED, PERMALINK)
    world.run(105)
    [part] = world.get(post_id)["parts"]
    assert part["threads_id"] == "17900000000000013"
    assert part["permalink"] == "https://www.threads.net/@bakery/post/DAbc12"
    assert requests[4].content == b"creation_id=18000000000000011"


def test_the_profile_and_a_post_are_read(threads_says):
    threads_says(PROFILE, POST)
    threads = Threads("token")
    assert threads.profile().username == threads.origin(POST["id"]).username == "bakery"


def test_the_usage_header_of_a_healthy_account_names_no_wait(threads_says):
    threads_says({"error": {"message": "Fatal", "code": -1, "error_subcode": 4279047}})
    with pytest.raises(ThreadsError) as refusal:
        Threads("token").publish("18000000000000011")
    assert (refusal.value.reason, refusal.value.retry_at) == ("link_card", None)


def test_a_list_ends_where_next_is_absent(threads_says):
    full_last_page = LAST_PAGE | {"data": [POST] * 100}
    requests = threads_says(SHORT_PAGE, SHORT_PAGE | {"data": []}, full_last_page)
    assert len(Threads("token").live_since("threads", START)) == 101
    assert [each.url.params.get("after") for each in requests] == [None, "QVFIb", "QVFIb"]
    assert not any("secret" in str(each.url) for each in requests)


@pytest.mark.parametrize("page", [SHORT_PAGE, {"data": [POST], "paging": {"next": NEXT}}])
def test_a_list_that_cant_be_read_to_its_end_is_an_error(threads_says, page):
    threads_says(*[page] * 100)
    with pytest.raises(ThreadsError):
        Threads("token").live_since("threads", START)


def test_a_lookalike_behind_a_short_page_is_seen(make_world):
    world = make_world(replace(INSTANT, longest_page=1))
    world.fake.add_post(world.bakery, "Same")
    world.fail("publish", "timeout", goes_live=True)
    post_id = world.add("Same", replies=replies("Two"))
    world.run(700)
    assert world.get(post_id)["failure"]["kind"] == "unconfirmed"


def shape(value):
    if isinstance(value, dict):
        return {name: shape(inner) for name, inner in value.items()}
    return [shape(value[0])] if isinstance(value, list) else type(value)


def test_the_fake_gives_the_same_shapes(make_world):
    world = make_world(replace(INSTANT, longest_page=1))
    fake = httpx.Client(
        transport=world.fake.transport(),
        base_url="https://graph.threads.net/v1.0",
        headers={"Authorization": f"Bearer {world.bakery.token}"},
    )

    def ask(method, path, expected, **parameters):
        reply = fake.request(method, path, params=parameters)
        assert shape(reply.json()) == shape(expected)
        [[usage]] = json.loads(reply.headers["X-Business-Use-Case-Usage"]).values()
        assert shape(usage) == shape(USAGE)
        return reply.json()

    world.fake.add_post(world.bakery, "Older")
    made = ask("POST", "me/threads", json.loads(CREATED), media_type="TEXT", text="Rye")
    live = ask("POST", "me/threads_publish", json.loads(PUBLISHED), creation_id=made["id"])
    ask("GET", live["id"], json.loads(PERMALINK), fields="permalink")
    ask("GET", live["id"], POST, fields=",".join(POST))
    ask("GET", "me", PROFILE, fields=",".join(PROFILE))
    ask("GET", "me/threads_publishing_limit", QUOTA, fields="quota_usage,config")
    first = ask("GET", "me/threads", SHORT_PAGE, fields=",".join(POST))
    after = first["paging"]["cursors"]["after"]
    ask("GET", "me/threads", LAST_PAGE, fields=",".join(POST), after=after)
