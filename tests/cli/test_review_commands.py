from duepost_tools.cli import changing


def test_a_wait_ends_at_a_rejection_with_the_reason(world, cli, monkeypatch):
    post_id = world.add(draft=True)
    monkeypatch.setattr("time.sleep", lambda _: world.act(post_id, "reject", reason="Too salty"))
    result = cli("post", "wait", post_id)
    assert result.exit_code == 1 and "Too salty" in result.stderr
    assert f"duepost post resubmit {post_id}" in result.stderr


def test_the_approver_is_shown_the_rejection_and_who_changed_what(world, cli, monkeypatch):
    post_id = world.add("Rye", draft=True, due_in=600)
    cli("post", "reject", post_id, "--reason", "Too salty\x1b")
    assert "post resubmit" in cli("post", "retry", post_id).stderr
    assert "stays rejected" in cli("post", "edit", post_id, "--text", "Spelt", "--at", "2h").stdout
    assert "0 waiting for approval, 1 rejected; 1 due within a day" in cli("status").stdout
    assert "Resubmitted" in cli("post", "resubmit", post_id).stdout
    monkeypatch.setattr(changing, "can_ask", lambda as_json: True)
    for shown in (cli("post", "show", post_id), cli("post", "approve", post_id, input="y\n")):
        for words in ("Too salty\\x1b", "Edited by admin (", "was: Rye", "now: Spelt", "Time"):
            assert words in shown.stdout
    assert ": draft, due" in cli("post", "take-back", post_id).stdout
