import json

from standardwebhooks import Webhook


def test_a_key_for_one_account_gets_a_link_and_a_status_of_its_own(world, cli, monkeypatch):
    world.connect("mill")
    made = json.loads(cli("key", "create", "client", "--account", "mill", "--json").stdout)
    assert made["accounts"][0] in cli("key", "list").stdout
    assert cli("key", "link", made["id"]).stdout.startswith("https://duepost.test/welcome#")
    monkeypatch.setenv("DUEPOST_API_KEY", made["secret"])
    status = cli("status").stdout
    assert "@mill" in status and not any(word in status for word in ("bakery", "None", "Alarms"))


def test_a_webhook_is_added_tested_changed_and_removed(cli, hooks):
    added = cli("webhook", "add", "--event", "post.failed", input="https://ops.example.com/in\n")
    webhook_id = added.stderr.split("duepost webhook test ")[1].split()[0]
    assert cli("webhook", "test", webhook_id).exit_code == 0
    [request] = hooks.requests("ops")
    Webhook(added.stdout.strip()).verify(request.content, dict(request.headers))
    hooks.answers["ops"] = 500
    refused = cli("webhook", "test", webhook_id)
    assert refused.exit_code == 1 and "500" in refused.stdout
    assert "failed" in cli("webhook", "list").stdout
    assert "post.failed" in cli("webhook", "show", webhook_id).stdout
    edited = cli("webhook", "edit", webhook_id, "--event", "all", "-a", "bakery", "--json")
    assert json.loads(edited.stdout)["events"] is None and json.loads(edited.stdout)["accounts"]
    assert cli("webhook", "remove", webhook_id).exit_code == 0
    assert "no webhook" in cli("webhook", "list").stdout
