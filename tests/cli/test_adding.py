import json

import pytest

from tests.accounts.steps import fail_by_dead_token
from tests.media.test_uploads import files, picture

NEW_YORK = ("--timezone", "America/New_York")


def listed(world):
    return world.ok(world.api.get("/v1/posts"))["items"]


def test_several_accounts_share_one_upload_and_a_repeat_adds_none(cli, world, tmp_path):
    world.connect("mill")
    (path := tmp_path / "loaf.jpg").write_bytes(picture())
    add = ("post", "add", "Hi", "-a", "bakery", "-a", "mill", "--media", str(path), "--at", "2h")
    assert cli(*add, "--dry-run").stdout.count("Account") == 2
    made = json.loads(cli(*add, "--idempotency-key", "k", "--json").stdout)["items"]
    assert [post["username"] for post in made] == ["bakery", "mill"]
    assert [post["media"][0]["url"] for post in made] == files() * 2
    world.skip(60)
    assert cli(*add, "--idempotency-key", "k").stdout.count("Added") == len(listed(world)) == 2


@pytest.mark.parametrize(
    ("typed", "utc"),
    [
        ("friday 09:00", "03-05T14:00"),
        ("Fri at 5pm", "03-05T22:00"),
        ("monday 09:00", "03-01T14:00"),
        ("monday 06:00", "03-08T11:00"),
        ("tomorrow 9am", "03-02T14:00"),
        ("2027/04/10 09:00", "04-10T13:00"),
        ("Fri 19.03.2027 09:00", "03-19T13:00"),
    ],
)
def test_at_takes_weekdays_and_slashes(cli, typed, utc):
    post = json.loads(cli("post", "add", "Hi", "--at", typed, *NEW_YORK, "--json").stdout)
    assert post["scheduled_at"] == f"2027-{utc}:00Z"


def test_since_a_weekday_looks_back(cli, world):
    world.add("Rye")
    assert "Rye" in cli("post", "list", "--since", "friday").stdout


def test_the_accounts_own_time_is_named_only_where_it_differs(cli, world):
    cli("account", "slots", "bakery", "--timezone", "Europe/Paris")
    add = ("post", "add", "Hi", "--at", "friday 09:00")
    own = "09:00 EST (Fri 2027-03-05 15:00 CET for @bakery, in Europe/Paris).\n"
    assert cli(*add, *NEW_YORK).stdout.endswith(own)
    assert cli(*add, "--timezone", "Europe/Berlin").stdout.endswith("09:00 CET.\n")


@pytest.mark.parametrize("at", ["2h", "now", "tomorrow 9am", "friday 09:00"])
def test_a_relative_time_with_an_idempotency_key_can_be_repeated(cli, world, at):
    add = ("post", "add", "Hi", "--draft", "--idempotency-key", "k", "--at")
    first = cli(*add, at).stdout
    world.skip(8 * 86_400)
    assert cli(*add, at).stdout == first
    assert "another body" in cli(*add, "3h").stderr
    assert len(listed(world)) == 1


@pytest.fixture
def file_name(tmp_path):
    (path := tmp_path / "post.txt").write_text("Rye")
    return str(path)


def test_a_script_posts_a_files_name_only_with_yes(cli, world, file_name):
    refused = cli("post", "add", file_name)
    assert (refused.exit_code, "name of a file" in refused.stderr, listed(world)) == (2, True, [])
    assert cli("post", "add", file_name, "--yes").exit_code == 0


def test_a_files_name_is_questioned_at_a_terminal(cli, world, file_name, terminal):
    assert (cli("post", "add", file_name, input="\n").exit_code, listed(world)) == (1, [])
    assert cli("post", "add", file_name, input="y\n").exit_code == 0


def test_a_paused_account_is_told_of_and_so_is_the_lateness_limit(cli, world, post_in, terminal):
    post_in("failed")
    assert "more than 24 hours past its time is missed" in cli("account", "pause", "bakery").stderr
    added = cli("post", "add", "Hi")
    assert "can't go out yet" in added.stdout and "account resume bakery" in added.stderr
    assert "@bakery is paused" in cli("post", "retry", "--failed", "--dry-run").stdout
    approved = cli("post", "approve", world.add(draft=True), input="y\n").output
    assert "go out now" not in approved and "@bakery is paused" in approved


def test_a_dead_token_is_told_of(cli, world):
    fail_by_dead_token(world)
    added = cli("post", "add", "Hi")
    assert "can't go out yet" in added.stdout and "connected again" in added.stderr


def test_a_paused_stack_is_told_of(make_world):
    world = make_world(Paused="true")
    assert world.get(world.add())["blocked_by"] == "stack_pause"


def test_account_show_leaves_threads_alone_in_an_outage(cli, world):
    world.go_down()
    world.add()
    world.run(30)
    calls = len(world.fake.calls)
    assert "unknown while Threads is down" in cli("account", "show", "bakery").stdout
    assert len(world.fake.calls) == calls
