import pytest

import duepost
from duepost.errors import Invalid, KeyReused
from duepost.model.actor import Actor
from duepost.publishing import enqueue
from duepost.scheduling import crossposting

BOTH = ["bakery", "mill"]


@pytest.fixture(autouse=True)
def mill(world):
    return world.connect("mill")


def test_each_account_gets_one_post_however_it_is_named(world, mill):
    made = duepost.crosspost(["bakery", "@Mill", mill.id], "Rye")
    world.run(5)
    assert ([post.username for post in made], world.live_texts) == (BOTH, ["Rye", "Rye"])


def test_nothing_is_stored_unless_every_post_can_be(world):
    slots = {"timezone": "UTC", "slots": ["daily 09:00"]}
    world.ok(world.api.patch("/v1/accounts/bakery/slots", json=slots))
    with pytest.raises(Invalid, match="mill"):
        duepost.crosspost(BOTH, "Rye", next_slot=True)
    with pytest.raises(Invalid, match="accounts: No account nobody"):
        duepost.crosspost(["bakery", "nobody"], "Rye")
    with pytest.raises(Invalid, match="No account mill"):
        baker = Actor("baker", "admin", accounts=frozenset({world.bakery.id}))
        crossposting.schedule({"accounts": BOTH, "text": "Rye"}, baker)
    assert len(duepost.crosspost(BOTH, "Rye", dry_run=True)) == 2
    assert duepost.list_posts() == []


def test_a_repeat_makes_only_the_posts_that_are_missing(world, mill, monkeypatch):
    def save(post, real=enqueue.save):
        if post.account == mill.id:
            raise TimeoutError
        return real(post)

    with monkeypatch.context() as broken, pytest.raises(TimeoutError):
        broken.setattr(enqueue, "save", save)
        duepost.crosspost(BOTH, "Rye", idempotency_key="k")
    [first] = duepost.list_posts()
    assert duepost.crosspost(BOTH[::-1], "Rye", idempotency_key="k")[1].id == first.id
    with pytest.raises(KeyReused):
        duepost.crosspost(BOTH, "Wheat", idempotency_key="k")
    assert len(duepost.list_posts()) == 2


def test_a_key_holds_for_an_account_alone_and_among_others(world):
    alone = duepost.schedule("bakery", "Rye", idempotency_key="one")
    assert duepost.crosspost(BOTH, "Rye", idempotency_key="one")[0].id == alone.id
    together = duepost.crosspost(BOTH, "Rye", idempotency_key="two")
    assert duepost.schedule("mill", "Rye", idempotency_key="two").id == together[1].id
    assert len(duepost.list_posts()) == 4
