"""Runs the blocks of docs/recipes.md as they stand, with the installed command."""

import asyncio
import json
import os
import re
import subprocess
import sys
from pathlib import Path

import mcp
import pytest
import yaml

from duepost import Client
from duepost_tools.fake_threads import INSTANT, FakeThreads, Fault, serve

RECIPES = (Path(__file__).parents[1] / "docs/recipes.md").read_text()
PATH = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
KEY = "a-key-for-testing"


def block(language):
    return re.search(f"```{language}\n(.*?)```", RECIPES, re.DOTALL)[1]


def shell(command, variables):
    environment = os.environ | {"PATH": PATH} | variables
    return subprocess.run(["bash", "-ec", command], env=environment, capture_output=True, text=True)


@pytest.fixture(scope="module")
def fake():
    return FakeThreads(INSTANT, accept_any_token=True)


@pytest.fixture(scope="module")
def admin(fake):
    with serve(fake) as threads_url:
        command = f"duepost local --port 0 --api-key {KEY} --quiet --threads-url {threads_url}"
        with subprocess.Popen(
            command.split(), env=os.environ | {"PATH": PATH}, stdout=subprocess.PIPE, text=True
        ) as stack:
            try:
                client = Client(re.search(r"http://[\d.:]+\d", stack.stdout.readline())[0], KEY)
                for username in "bakery", "mill":
                    client.accounts.connect(username)
                yield client
            finally:
                stack.terminate()


def key_for(name, admin):
    command = re.search(f"`(duepost key create {name} .*?)`", RECIPES)[1]
    made = shell(command, {"DUEPOST_URL": admin.url, "DUEPOST_API_KEY": KEY})
    return dict(re.findall(r"export (\w+)=(\S+)", made.stdout))


def test_the_github_action_posts_once_and_fails_with_its_post(fake, admin):
    step, secrets = yaml.safe_load(block("yaml"))["jobs"]["post"]["steps"][-1], key_for("ci", admin)

    def run(tag, number):
        context = {f"secrets.{name}": value for name, value in secrets.items()} | {
            "github.event.release.tag_name": tag,
            "github.event.release.html_url": f"https://github.com/a/b/releases/tag/{number}",
        }
        return shell(step["run"], {n: context[v.strip("${} ")] for n, v in step["env"].items()})

    first, again = run("1.0$(exit)", 1), run("1.0$(exit)", 1)
    [live] = fake.live
    assert live.text == "Version 1.0$(exit) is out."
    assert [(it.returncode, it.stdout.strip()) for it in (first, again)] == [
        (0, live.permalink)
    ] * 2
    fake.fail(Fault("create", "code_100"))
    assert run("2.0", 2).returncode == 1


def test_the_assistants_settings_start_a_server_that_writes_one_draft(admin):
    settings = json.loads(block("json"))["mcpServers"]["duepost"]
    variables = key_for("assistant", admin)
    assert settings["env"].keys() == variables.keys()
    server = mcp.StdioServerParameters(**settings | {"env": variables | {"PATH": PATH}})

    async def talk():
        async with mcp.Client(server) as session:
            post = {"account": "mill", "text": "Flour"}
            return [await session.call_tool("schedule_post", post) for _ in range(2)]

    first, again = asyncio.run(talk())
    [draft] = admin.posts(account="mill")
    assert (draft.state, draft.text) == ("draft", "Flour")
    assert first.structured_content["id"] == again.structured_content["id"] == draft.id


def test_an_app_is_tested_against_the_local_stack(tmp_path):
    (tmp_path / "test_app.py").write_text(block("python"))
    done = shell(f"cd {tmp_path} && pytest -q", {})
    assert done.returncode == 0 and "1 passed" in done.stdout, done.stdout
