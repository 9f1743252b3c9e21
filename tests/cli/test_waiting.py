import io
import json
from contextlib import redirect_stdout

import pytest

from tests.scheduling import situations


@pytest.fixture(autouse=True)
def time_passes(world, monkeypatch):
    def sleep(seconds):
        with redirect_stdout(io.StringIO()):  # The functions log there, in this one process.
            world.run(seconds)

    monkeypatch.setattr("time.sleep", sleep)


def links(world):
    return [post.permalink for post in world.fake.live]


def test_add_prints_only_the_link(world, cli):
    result = cli("post", "add", "Rye", "--at", "20m", "--wait")
    assert (result.exit_code, result.stdout.split()) == (0, links(world))
    assert len(links(world)) == 1 and result.stderr.startswith("Added ")


@pytest.mark.parametrize("as_json", [(), ("--json",)])
def test_a_post_that_fails_exits_with_1_and_says_why(world, cli, as_json):
    world.fail("create", "code_100")
    result = cli("post", "add", "Rye", "--wait", *as_json)
    assert result.exit_code == 1 and "duepost post retry" in result.stderr
    assert json.loads(result.stdout)["state"] == "failed" if as_json else result.stdout == ""


def test_a_cancelled_post_exits_with_1(world, cli, post_in):
    assert cli("post", "wait", post_in("cancelled")).exit_code == 1


def test_one_failure_among_several_accounts_fails_the_command(world, cli):
    world.connect("mill")
    world.fail("create", "code_100")
    result = cli("post", "add", "Rye", "-a", "bakery", "-a", "mill", "--wait")
    assert (result.exit_code, result.stdout.split()) == (1, links(world))
    assert len(links(world)) == 1


@pytest.mark.parametrize(("verb", "state"), [("retry", "failed"), ("approve", "draft")])
def test_retry_and_approve_follow_their_post(world, cli, post_in, verb, state):
    result = cli("post", verb, post_in(state), "--wait", "--json")
    assert result.exit_code == 0
    assert [json.loads(result.stdout)["parts"][0]["permalink"]] == links(world)


def test_a_republish_gives_the_new_link(world, cli, post_in):
    result = cli("post", "retry", post_in("published"), "--republish", "--wait")
    assert result.stdout.split() == links(world)[1:] != []


def test_many_posts_are_followed(world, cli):
    situations.failed(world, "Rye", "Spelt")
    drafts = [world.add(text, draft=True) for text in ("Oat", "Corn")]
    retried = cli("post", "retry", "--failed", "--wait")
    approved = cli("post", "approve", *drafts, "--wait")
    assert (retried.exit_code, approved.exit_code, len(links(world))) == (0, 0, 4)
    assert sorted((retried.stdout + approved.stdout).split()) == sorted(links(world))


def test_a_timeout_exits_with_3_and_the_wait_can_be_taken_up_again(world, cli):
    result = cli("post", "add", "Rye", "--at", "20m", "--wait", "--timeout", "5m")
    assert (result.exit_code, result.stdout, links(world)) == (3, "", [])
    again = cli(*result.stderr.split("duepost ")[-1].split())
    assert (again.exit_code, again.stdout.split()) == (0, links(world))


@pytest.mark.parametrize(
    "options", [("--wait", "--dry-run"), ("--timeout", "5m"), ("--wait", "--timeout", "soon")]
)
def test_a_mistake_in_the_options_stores_nothing(world, cli, options):
    assert cli("post", "add", "Rye", *options).exit_code == 2
    assert world.ok(world.api.get("/v1/posts"))["items"] == []


def test_a_post_that_was_deleted_gives_no_link(world, cli, post_in):
    world.ok(world.act(post_id := post_in("published"), "delete"))
    result = cli("post", "wait", post_id)
    assert (result.exit_code, result.stdout) == (1, "") and "deleted" in result.stderr
