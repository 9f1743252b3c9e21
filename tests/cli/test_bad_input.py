"""Every argument and option of every client command, given values that people get wrong."""

import re

import click
import pytest

from duepost_tools.cli.main import UNEXPECTED, main

BAD = (
    "",
    "\udcff",
    "a\nb\x1b",
    "9" * 70_000,
    "-99999999999999999999",
    "~nobody/..",
    "0001-01-01 0:00",
)
START_SERVERS = ("local", "mcp", "demo")
EXCEPTION_NAME = re.compile(rf"\w(Error|Exception|Timeout)\b|Errno|Traceback|{UNEXPECTED}")


def commands(group=main, path=()):
    for name in group.list_commands(None):
        if name not in START_SERVERS:
            command = group.get_command(None, name)
            is_group = isinstance(command, click.Group)
            yield from commands(command, (*path, name)) if is_group else [((*path, name), command)]


def assert_plain(result, about):
    assert not EXCEPTION_NAME.search(result.stderr), (about, result.stderr[-300:])


def test_no_bad_value_prints_an_exceptions_name(cli, world, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "posts.csv").write_text("text,time\nRye,2027-04-01 09:00\n")
    post_id = world.add(draft=True, due_in=9000)
    good = {
        "name": "bakery",
        "account": "bakery",
        "file": "posts.csv",
        "by": "1d",
        "role": "viewer",
        "stack": "duepost",
    }
    for path, command in commands():
        taking = [it for it in command.params if not getattr(it, "is_flag", False)]
        needed = [it for it in taking if it.required or isinstance(it, click.Argument)]
        for wrong in taking:
            for value in BAD:
                values = {it: good.get(it.name, post_id) for it in needed} | {wrong: value}
                named = [f"{it.opts[0]}={v}" for it, v in values.items() if it.opts[0][0] == "-"]
                placed = [v for it, v in values.items() if it.opts[0][0] != "-"]
                assert_plain(cli(*path, *named, "--", *placed), (path, wrong.name, value[:20]))


@pytest.mark.parametrize(
    ("arguments", "input", "cause"),
    [
        (("-",), b"caf\xe9", "not UTF-8"),
        (("--file", "-"), '{"text": NaN}', "NaN"),
        (("--file", "-"), b"\xff\xfe\xfd", "not JSON"),
        (("--file", "-"), '{"text": "\\ud800"}', "not valid UTF-8"),
        (("Hi", "--set", "poll=" + "[" * 100_000), None, "not JSON"),
        (("Hi", "--idempotency-key", "a\nb"), None, "--idempotency-key"),
        (("Hi", "--at", "friday"), None, "no time of day"),
    ],
)
def test_a_bad_post_names_the_cause(cli, arguments, input, cause):
    result = cli("post", "add", *arguments, input=input)
    assert (result.exit_code, cause in result.stderr) == (2, True)
    assert_plain(result, arguments)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("DUEPOST_URL", "https://[::1"),
        ("DUEPOST_URL", "https://duepost.test:port"),
        ("DUEPOST_URL", "https://duepost.test:99999"),
        ("DUEPOST_URL", "https://"),
        ("DUEPOST_API_KEY", "two\nlines"),
    ],
)
def test_a_bad_variable_is_named(cli, monkeypatch, name, value):
    monkeypatch.setenv(name, value)
    result = cli("post", "list")
    assert (result.exit_code, name in result.stderr) == (2, True)
