import os

from standardwebhooks import Webhook

from duepost import aws
from duepost.store import webhooks
from tests.accounts.steps import HOUR, keep, set_app, signed, table_text
from tests.maintenance.backups import back_up, lose, restore


def test_a_restore_brings_back_no_removed_webhook_and_undoes_no_change(world, hooks):
    removed, changed = hooks.add("removed"), hooks.add("changed")
    taken_at = back_up(world)
    world.ok(world.api.delete(f"/v1/webhooks/{removed['id']}"))
    hooks.change(changed, name="Later")
    assert restore(taken_at).problems == []
    assert [each.name for each in webhooks.every().values()] == ["Later"]


def test_a_new_stack_gets_the_webhooks_under_its_own_key_beside_its_own(world, hooks, monkeypatch):
    saved = hooks.add("saved")
    hooks.test(saved)
    taken_at, sealed = back_up(world), webhooks.every()[saved["id"]].sealed_secret
    lose("webhooks", "webhook_deliveries")
    new_key = aws.client("kms").create_key()["KeyMetadata"]["KeyId"]
    monkeypatch.setitem(os.environ, "DUEPOST_TOKEN_KEY", new_key)
    own = hooks.add("own")
    assert restore(taken_at).problems == []
    assert list(webhooks.every()) == [own["id"], saved["id"]]
    assert webhooks.every()[saved["id"]].sealed_secret != sealed
    assert hooks.show(saved)["deliveries"] == []
    hooks.test(saved)
    request = hooks.requests("saved")[-1]
    assert Webhook(saved["secret"]).verify(request.content, dict(request.headers))


def test_an_erased_account_leaves_every_webhook_and_none_is_widened(world, hooks):
    set_app(world)
    florist = world.connect("florist")
    for name, accounts in (("all", None), ("both", ["bakery", "florist"]), ("own", ["florist"])):
        hooks.add(name, accounts=accounts)
    world.add(account="florist")
    world.run(10)
    world.ok(signed(world, "deletion", florist))
    world.run(120)
    keep(world, after=HOUR)
    keep(world, after=HOUR)
    assert ("account.erased", "florist") in hooks.heard("own")
    assert [each.accounts for each in webhooks.every().values()] == [None, (world.bakery.id,)]
    assert florist.id not in table_text()
