import json
import subprocess
import sys

import httpx
import pytest

from duepost_tools.cli import client
from tests.world import images


def added(cli, *arguments, **options):
    result = cli("post", "add", *arguments, "--json", **options)
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)


@pytest.mark.parametrize(
    ("typed", "utc"),
    [
        ("2027-03-13 09:00", "2027-03-13T14:00:00Z"),
        ("2027-03-14 9:00", "2027-03-14T13:00:00Z"),
        ("2027-11-07 01:30", "2027-11-07T05:30:00Z"),
        ("2027-03-14T09:00+01:00", "2027-03-14T08:00:00Z"),
        ("tomorrow 09:00", "2027-03-02T14:00:00Z"),
        ("22:00", "2027-03-02T03:00:00Z"),
        ("1h30m", "2027-03-01T13:30:00Z"),
    ],
)
def test_a_time_is_read_in_the_users_zone(cli, typed, utc):
    assert added(cli, "Hi", "--at", typed, "--timezone", "America/New_York")["scheduled_at"] == utc


def test_a_time_that_the_clocks_skip_moves_forward_with_a_warning(cli):
    result = cli("post", "add", "Hi", "--at", "2027-03-14 02:30", "--timezone", "America/New_York")
    assert "due Sun 2027-03-14 03:30 EDT" in result.stdout
    assert "does not exist" in result.stderr


@pytest.mark.parametrize(
    "arguments",
    [
        ("add", "Hi", "--at", "soon"),
        ("add", "Hi", "--at", "2027-03-14"),
        ("add", "Hi", "--timezone", "Mars/Olympus"),
        ("add", "Hi", "--alt", "A loaf"),
        ("add", "Hi", "--set", "poll=[oops"),
        ("retry",),
        ("retry", "A", "B", "--republish"),
        ("resolve", "A"),
        ("edit", "A"),
    ],
)
def test_a_mistake_in_the_command_exits_2_and_stores_nothing(cli, world, arguments):
    assert cli("post", *arguments).exit_code == 2
    assert not world.ok(world.api.get("/v1/posts"))["items"]


def test_options_make_the_whole_post(cli, world):
    first, second = (item["url"] for item in images(2))
    media = ("--media", first, "--alt", "Rye", "--media", second, "--alt", "")
    added(cli, "-", *media, "--reply", "Two", "--set", 'countries=["US"]', input="One\nline\n")
    world.run(5)
    assert world.live_texts == ["One\nline", "Two"]
    assert [child.get("alt_text") for child in world.fake.live[0].children] == ["Rye", None]
    assert world.fake.live[0].params["allowlisted_country_codes"] == "US"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_post_can_come_from_a_json_file(cli, tmp_path, encoding):
    path = tmp_path / "post.json"
    path.write_text('{"account": "bakery", "text": "Crème brûlée"}', encoding)
    assert added(cli, "--file", str(path))["text"] == "Crème brûlée"


def test_a_refusal_exits_1_and_names_the_field(cli):
    result = cli("post", "add", "x" * 501, "--json")
    assert result.exit_code == 1
    assert "text: The text counts 501" in result.stderr
    assert json.loads(result.stdout)["errors"][0]["field"] == "text"


def test_a_dry_run_shows_the_split_and_stores_nothing(cli):
    result = cli("post", "add", "A sentence of some length. " * 30, "--split", "--dry-run")
    assert "2 of 2" in result.stdout
    assert cli("post", "list").stdout == "No posts.\n"


def test_with_two_accounts_one_must_be_named(cli, world):
    world.connect("mill")
    assert "bakery, mill" in cli("post", "add", "Hi").stderr
    assert added(cli, "Hi", "-a", "mill")["username"] == "mill"


def test_a_lost_reply_to_add_is_repeated_without_a_second_post(cli, world, monkeypatch):
    real, replies_lost = world.stack.transport(), []

    def lossy(request):
        response = real.handle_request(request)
        if request.method == "POST" and not replies_lost:
            replies_lost.append(request)
            raise httpx.ReadTimeout("lost")
        return response

    monkeypatch.setattr(client, "transport", lambda: httpx.MockTransport(lossy))
    monkeypatch.setattr("time.sleep", world.skip)
    added(cli, "Hi")
    assert len(replies_lost) == len(world.ok(world.api.get("/v1/posts"))["items"]) == 1


def test_an_api_that_cant_be_reached_exits_3(cli, monkeypatch):
    def refuse(request):
        raise httpx.ConnectError("refused")

    monkeypatch.setattr(client, "transport", lambda: httpx.MockTransport(refuse))
    result = cli("post", "list")
    assert (result.exit_code, result.stderr[:18]) == (3, "Error: Can't reach")


def test_tables_show_local_times_and_keep_text_as_text(cli, world):
    post_id = world.add("[red]Hi[/red]\u009b2J\nthere", due_in=3600)
    table = cli("post", "list", "--timezone", "Asia/Tokyo").stdout
    assert f"{post_id}  Mon 2027-03-01 22:00 JST  @bakery  pending  " in table
    assert table.endswith("[red]Hi[/red]\\x9b2J there\n")


def test_a_cut_list_says_so(cli, world):
    for number in range(3):
        world.add(f"Post {number}", due_in=3600 + number)
    result = cli("post", "list", "--limit", "2", "--json")
    assert [post["text"] for post in json.loads(result.stdout)["items"]] == ["Post 2", "Post 1"]
    assert "there are more" in result.stderr


def test_show_edit_and_cancel(cli, world):
    post_id = world.add(due_in=3600, poll=["Rye", "Spelt"])
    assert cli("post", "edit", post_id, "--text", "Which?").exit_code == 0
    assert cli("post", "cancel", post_id).exit_code == 0
    shown = cli("post", "show", post_id).stdout
    assert all(word in shown for word in ("Which?", "Spelt", "scheduled", "edited", "cancelled"))
    assert cli("post", "show", "../accounts").exit_code == 1


def test_republishing_needs_its_flag(cli, world):
    post_id = world.add()
    world.run(1)
    refused = cli("post", "retry", post_id)
    assert (refused.exit_code, "--republish" in refused.stderr) == (1, True)
    assert cli("post", "retry", post_id, "--republish").exit_code == 0
    world.run(1)
    assert len(world.fake.live) == 2


def test_no_client_command_imports_aws():
    script = (
        "import sys; from duepost_tools.cli.main import main\n"
        "main(['--help'], standalone_mode=False)\n"
        "assert not {'boto3', 'botocore', 'pynamodb', 'moto'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True, capture_output=True)
