"""Through the official MCP client, in process. test_recipes.py starts the real command."""

import asyncio
from datetime import UTC, datetime

import mcp
import pytest

from duepost_tools.assistant import server
from duepost_tools.assistant.tools import Tools
from tests.client.wiring import client_of
from tests.insights.steps import published, refresh
from tests.scheduling import situations
from tests.world import images


class Assistant:
    def __init__(self, world, role="admin", publish=False, api=None, accounts=None):
        client = client_of(world, role, api, accounts)
        self._server = server.build(Tools(client, may_publish=publish))

    def _ask(self, request):
        async def run():
            async with mcp.Client(self._server) as session:
                return await request(session)

        return asyncio.run(run())

    def tools(self):
        return {tool.name: tool for tool in self._ask(lambda it: it.list_tools()).tools}

    def result(self, tool, **arguments):
        return self._ask(lambda session: session.call_tool(tool, arguments))

    def call(self, tool, **arguments):
        result = self.result(tool, **arguments)
        assert not result.is_error, result.content
        return result.structured_content

    def refusal(self, tool, **arguments):
        result = self.result(tool, **arguments)
        assert result.is_error, result.content
        return result.content[0].text


@pytest.fixture
def assistant(world):
    return Assistant(world)


@pytest.fixture
def publisher(world):
    return Assistant(world, publish=True)


def stored(world):
    return world.ok(world.api.get("/v1/posts"))["items"]


def test_the_tools_are_few_and_described(assistant, publisher):
    tools = publisher.tools()
    assert tools.keys() - assistant.tools().keys() == {"retry_post"} and len(tools) < 10
    assert all(len(tool.description) > 40 for tool in tools.values())
    writing = {name for name, tool in tools.items() if not tool.annotations.read_only_hint}
    assert writing == {"schedule_post", "edit_post", "retry_post"}
    assert tools["schedule_post"].input_schema["required"] == ["account"]


def test_without_publish_nothing_goes_live_or_changes_but_a_draft(world, assistant, post_in):
    others = [post_in(state) for state in ("failed", "published", "cancelled", "pending")]
    before = [world.get(each) for each in others]
    draft = assistant.call("schedule_post", account="bakery", text="Rye", draft=False)
    assert assistant.call("edit_post", post_id=draft["id"], text="Spelt")["state"] == "draft"
    for post_id in others:
        assert "--publish" in assistant.refusal("edit_post", post_id=post_id, text="Mine")
        assert "--publish" in assistant.refusal("retry_post", post_id=post_id)
    assert "no such field" in assistant.refusal("edit_post", post_id=draft["id"], draft=False)
    world.run(120)
    assert [world.get(each) for each in others] == before
    assert (world.live_texts, world.get(draft["id"])["text"]) == (["Fresh bread"], "Spelt")


def test_a_draft_that_is_approved_during_an_edit_stays_as_approved(world):
    post_id = world.add("Rye", due_in=3600, draft=True)

    def api(request):
        if request.method == "PATCH":
            world.ok(world.act(post_id, "approve"))
        return world.stack.transport().handle_request(request)

    Assistant(world, api=api).refusal("edit_post", post_id=post_id, text="Mine")
    assert world.get(post_id)["text"] == "Rye"


def test_a_repeated_call_makes_no_second_post(world, assistant, publisher):
    first = publisher.call("schedule_post", account="bakery", text="Rye")
    world.run(3600)
    again = publisher.call("schedule_post", text="Rye", account=world.bakery.id, split=False)
    assert again["id"] == first["id"] and "copy_number" in again["note"]
    assert "earlier call" in assistant.refusal("schedule_post", account="bakery", text="Rye")
    spelt_out = {"labels": [], "replies": [], "media": [], "topic_tag": None, "scheduled_at": None}
    post = {"account": "bakery", "text": "Rye"}
    assert publisher.call("schedule_post", **post, **spelt_out)["id"] == first["id"]
    assert "earlier call" in publisher.refusal("schedule_post", **post, topic_tag="bread")
    assert "a date and a time" in publisher.refusal("schedule_post", **post, scheduled_at="2h")
    world.run(60)
    assert world.live_texts == ["Rye"]
    publisher.call("schedule_post", account="bakery", text="Rye", copy_number=2)
    world.run(60)
    assert world.live_texts == ["Rye", "Rye"]


def test_a_misspelt_time_does_not_publish_at_once(world, publisher):
    said = publisher.refusal("schedule_post", account="bakery", text="Rye", at=world.at(3600))
    assert (said, stored(world)) == ("at: There is no such field.", [])


def test_a_time_is_in_the_accounts_zone_and_is_never_guessed(world, assistant):
    post = {"account": "bakery", "text": "Rye", "scheduled_at": "2028-07-14T09:00"}
    assert "no time zone" in assistant.refusal("schedule_post", **post)
    slots = {"timezone": "Asia/Tokyo", "slots": ["mon-sun 09:00"]}
    world.ok(world.api.patch("/v1/accounts/bakery/slots", json=slots))
    made = assistant.call("schedule_post", **post)
    assert datetime.fromisoformat(made["scheduled_at"]) == datetime(2028, 7, 14, tzinfo=UTC)
    assert assistant.call("list_accounts")["accounts"][0]["timezone"] == "Asia/Tokyo"
    free = assistant.call("free_slots", account="bakery")["next_free"][0]
    assert free.endswith("T09:00:00+09:00")
    slotted = assistant.call("schedule_post", account="bakery", text="Oat", next_slot=True)
    assert datetime.fromisoformat(slotted["scheduled_at"]) == datetime.fromisoformat(free)


def test_a_time_that_the_clocks_skip_is_pointed_out(world, assistant):
    world.ok(world.api.patch("/v1/accounts/bakery/slots", json={"timezone": "Europe/Berlin"}))
    post = {"account": "bakery", "text": "Rye", "scheduled_at": "2027-03-28T02:30"}
    assert "03:30" in assistant.call("schedule_post", **post)["warnings"][0]


def test_an_edit_loses_no_replys_media_and_leaves_no_old_ending(world, assistant):
    post_id = world.add(draft=True, replies=[{"text": "One", "media": images(1)}, {"text": "Tow"}])
    assistant.call("edit_post", post_id=post_id, replies=["One", "Two"])
    first, second = world.get(post_id)["replies"]
    assert (len(first["media"]), second["text"]) == (1, "Two")
    assert "lost" in assistant.refusal("edit_post", post_id=post_id, replies=["Two"])
    assert "would stay" in assistant.refusal("edit_post", post_id=post_id, text="New", split=True)


def test_a_rejected_draft_is_corrected_and_sent_again(world, assistant):
    post_id = assistant.call("schedule_post", account="bakery", text="Rye is free")["id"]
    world.ok(world.act(post_id, "reject", reason="It is half price"))
    assert "half price" in assistant.call("needs_attention")["drafts"][0]["error"]
    edited = assistant.call("edit_post", post_id=post_id, text="Half price", resubmit=True)
    assert (edited["status"], edited["text"]) == ("draft", "Half price")


def test_checking_shows_the_parts_and_stores_nothing(world, assistant):
    long = "A loaf of rye takes time. " * 30
    assert "limit is 500" in assistant.refusal("check_post", account="bakery", text=long)
    checked = assistant.call("check_post", account="bakery", text=long, split=True)
    assert (len(checked["replies"]), stored(world)) == (1, [])


def test_a_failure_is_found_explained_and_retried_once(world, publisher):
    [post_id] = situations.failed(world, "Rye")
    [failed] = publisher.call("needs_attention")["failed"]
    assert failed["id"] == post_id and failed["cause"] and failed["steps_for_the_user"]
    for _ in range(2):
        publisher.call("retry_post", post_id=post_id)
        world.run(60)
    [found] = publisher.call("search_posts", q="rye")["posts"]
    assert [found["link"]] == [post.permalink for post in world.fake.live]


def test_a_retry_leaves_a_post_that_has_not_failed(world, publisher, post_in):
    for state in "draft", "pending", "cancelled":
        assert publisher.call("retry_post", post_id=post_in(state))["state"] == state
    world.run(60)
    assert world.live_texts == []


def test_the_keys_role_and_accounts_still_apply(world):
    post = {"account": "bakery", "text": "Rye"}
    assert "editor role" in Assistant(world, "author", True).refusal("schedule_post", **post)
    assert "author role" in Assistant(world, "viewer").refusal("schedule_post", **post)
    world.connect("mill")
    world.add("Rye", due_in=600)
    limited = Assistant(world, publish=True, accounts=["mill"])
    assert [each["username"] for each in limited.call("list_accounts")["accounts"]] == ["mill"]
    assert limited.call("search_posts")["posts"] == []
    assert limited.refusal("schedule_post", **post) and len(stored(world)) == 1


def test_insights_are_read_for_an_account_or_one_post(world):
    post_id, _ = published(world, figures={"views": 12, "likes": None})
    refresh(world)
    viewer = Assistant(world, "viewer")
    found = viewer.call("read_insights", account="bakery", days=7)
    assert (found["totals"]["views"], found["totals"]["likes"]) == (12, None)
    assert found["best_times"]["verdict"] == "too_few" and "days" not in found
    assert viewer.call("read_insights", account="bakery", post_id=post_id)["views"] == 12
    assert "2027-03" in viewer.refusal("read_insights", account="bakery", month="March")
