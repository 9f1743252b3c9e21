import pytest

from tests.client.wiring import client_of


@pytest.fixture
def client(world, monkeypatch):
    monkeypatch.setattr("time.sleep", world.run)
    return client_of(world)
