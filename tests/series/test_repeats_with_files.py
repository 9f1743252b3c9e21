"""A command that is run again under its idempotency key uploads its files anew, or not at all."""

import json

import pytest
from PIL import Image

SERIES = ("series", "add", "--repeat", "daily")


@pytest.mark.parametrize("command", [("post", "add"), SERIES])
def test_a_repeat_gives_the_first_and_other_content_is_refused(world, cli, tmp_path, command):
    def add(text, *colours, more=()):
        media = []
        for colour in colours:
            Image.new("RGB", (400, 400), colour).save(path := tmp_path / f"{colour}.jpg")
            media += ["--media", str(path)]
        when = ("--at", "2027-03-05 09:00", "--timezone", "UTC")
        return cli(*command, text, *when, *media, "--idempotency-key", "k", "--json", *more)

    first = json.loads(add("Rye", "red", "blue").stdout)["id"]
    for more in ([], ["--dry-run"]):
        again = add("Rye", "red", "blue", more=more)
        assert again.exit_code == 0, again.output
        assert json.loads(again.stdout)["id"] == first
        assert "another body" in add("Spelt", "red", "blue", more=more).output
        assert "another body" in add("Rye", "red", more=more).output
    assert "another body" in add("Rye", "red", "green").output
