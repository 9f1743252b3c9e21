import json
import re

import click
import httpx
import pytest

from duepost_tools.cli import client
from tests.world import replies

NOON = "2027-03-05T12:00:00Z"


def day_of(world, post_id):
    return world.get(post_id)["scheduled_at"][8:10]


def test_labels_are_given_shown_and_searched(cli, world):
    post = json.loads(cli("post", "add", "Crème", "--label", " Spring", "--json").stdout)
    world.add("Rye")
    world.run(5)
    assert "[label Spring] Crème" in cli("post", "list", "--label", "spring").stdout
    assert "Rye" not in cli("post", "list", "-q", "CREME").stdout
    assert cli("post", "edit", post["id"], "--label", "A", "--label", "B").exit_code == 0
    assert re.search(r"Labels +A, B", cli("post", "show", post["id"]).stdout)
    assert (
        cli("post", "label", "--all", "--add", "C", "--remove", "a").stdout == "Labelled 2 of 2.\n"
    )
    assert world.get(post["id"])["labels"] == ["B", "C"]
    cli("post", "edit", post["id"], "--label", "")
    assert world.get(post["id"])["labels"] == []


def test_a_shift_is_shown_and_asked_at_a_terminal(cli, world, terminal):
    post_id = world.add(scheduled_at=NOON)
    shift = ("post", "shift", "-a", "bakery", "--by", "-1d", "--timezone", "UTC")
    declined = cli(*shift, input="n\n")
    assert "Fri 2027-03-05 12:00 UTC  Thu 2027-03-04 12:00 UTC  Fresh bread" in declined.stdout
    assert "nothing is shifted" in cli(*shift, "--dry-run").stdout
    assert (
        json.loads(cli(*shift, "--dry-run", "--json").stdout)["items"][0]["post"]["id"] == post_id
    )
    assert (declined.exit_code, day_of(world, post_id)) == (1, "05")
    assert cli(*shift, input="y\n").stdout.endswith("Shifted 1 of 1.\n")
    assert "?" not in cli(*shift, "--yes").output
    assert day_of(world, post_id) == "03"


def test_a_refused_post_is_named_and_exits_1(cli, world):
    soon, far = world.add(due_in=900), world.add(scheduled_at=NOON)
    result = cli("post", "shift", soon, far, "--by", "-1d")
    assert f"{soon}  not shifted: The shift would put this post in the past." in result.stdout
    assert (result.exit_code, day_of(world, far)) == (1, "04")


def test_an_interrupted_shift_says_how_to_go_on_and_shifts_none_twice(cli, world, monkeypatch):
    ids, real, sent = [world.add(scheduled_at=NOON) for _ in range(3)], world.stack.transport(), []

    def dying(request):
        response = real.handle_request(request)
        if request.url.path == "/v1/changes" and (sent.append(request) or len(sent) > 1):
            raise httpx.ReadTimeout("lost")
        return response

    with monkeypatch.context() as broken:
        broken.setattr("duepost.client.bulk.MAX_PAGE", 1)
        broken.setattr(client, "transport", lambda: httpx.MockTransport(dying))
        broken.setattr("time.sleep", world.skip)
        stopped = cli("post", "shift", "--all", "--by", "1d")
    assert (stopped.exit_code, "Timeout" in stopped.output) == (3, False)
    assert sorted(day_of(world, each) for each in ids) == ["05", "06", "06"]
    key = re.search(r"--idempotency-key (\w+)", stopped.stderr)[1]
    again = cli("post", "shift", "--all", "--by", "1d", "--idempotency-key", key)
    assert again.stdout == "Nothing to do for 2 posts.\nShifted 1 of 1.\n"
    assert [day_of(world, each) for each in ids] == ["06"] * 3


def test_cancel_takes_a_filter_but_never_an_empty_one(cli, world):
    kept, dropped = world.add(due_in=900), world.add(due_in=900, labels=["old"])
    for arguments in (
        (),
        ("-a", ""),
        ("--since", ""),
        (kept, "--all"),
        ("--all", "--revision", "1"),
    ):
        assert cli("post", "cancel", *arguments).exit_code == 2
    assert cli("post", "cancel", kept, "--dry-run").exit_code == 0
    reply = json.loads(cli("post", "cancel", "--label", "old", "--json").stdout)
    assert [(it["id"], it["state"]) for it in reply["items"]] == [(dropped, "cancelled")]
    assert world.get(kept)["state"] == "pending"


@pytest.mark.parametrize("many", [False, True])
def test_approve_shows_every_part_and_schedules_only_what_it_showed(
    cli, world, terminal, monkeypatch, many
):
    post_id = world.add("Read", draft=True, replies=replies("The small print"))
    approve = ("post", "approve", "--all" if many else post_id)
    with monkeypatch.context() as colleague:
        colleague.setattr(click, "confirm", lambda *_, **__: world.edit(post_id, text="Unread"))
        stale = cli(*approve)
    assert "The small print" in stale.stdout and "was changed" in stale.output
    assert (stale.exit_code, world.get(post_id)["state"]) == (1, "draft")
    assert cli(*approve, input="n\n").exit_code == 1
    approved = cli(*approve, input="y\n")
    assert "Unread" in approved.stdout and "to go out now" in approved.output
    assert world.get(post_id)["state"] == "pending"


def test_a_script_approves_without_a_question(cli, world):
    result = cli("post", "approve", world.add(draft=True, due_in=900))
    assert (result.exit_code, result.output.count("\n"), result.stdout[:8]) == (0, 1, "Approved")
