"""Which hosts a webhook may have. Only the name is judged, and nothing is sent."""

import pytest

from duepost.notices.webhooks import addresses


@pytest.mark.parametrize("host", ["nas.local", "db.corp", "224.0.0.1", "[fec0::1]"])
def test_a_host_that_is_no_public_one_is_refused(world, host):
    assert "public internet" in addresses.objection(f"https://{host}/hook")


@pytest.mark.parametrize("host", ["Hooks.Example.COM.", "xn--bcher-kva.example"])
def test_a_public_host_is_accepted(world, host):
    assert addresses.objection(f"https://{host}/hook") is None
