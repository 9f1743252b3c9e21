"""A new route fails this until the client has a method for it."""

import re

from duepost.schemas.imports import Batch, BatchRow
from duepost.web.api.routing import ROUTES
from tests.client.wiring import client_of
from tests.media.steps import picture
from tests.scheduling import situations


def posts(world, client, tmp_path):
    (photo := tmp_path / "rye.jpg").write_bytes(picture())
    post = client.schedule("bakery", "Rye", media=[client.upload(photo)], draft=True)
    assert client.edit(post.id, text="Oat", revision=post.revision).text == "Oat"
    assert client.approve(post.id, scheduled_at=world.at(600)).state == "pending"
    assert client.cancel(post.id).state == "cancelled"
    assert client.wait(client.retry(post.id).id).state == "published"
    assert client.insights.refresh("bakery").posts == client.insights.report("bakery").posts != []
    assert client.insights.post(post.id).views == 0
    assert client.delete(post.id).status == "deleted"
    [draft] = client.crosspost(["bakery"], "Spelt", draft=True)
    assert client.reject(draft.id, "Too salty").revision > draft.revision
    assert client.resubmit(draft.id).status == "draft"
    client.approve(draft.id, scheduled_at=world.at(600))
    assert client.take_back(draft.id).state == "draft"
    assert [each.name for each in client.accounts.files("bakery")] == ["rye.jpg"]
    doubtful = situations.unconfirmed(world)
    [candidate] = client.candidates(doubtful)
    assert client.resolve(doubtful, live=True, threads_id=candidate.permalink).state == "published"
    assert doubtful in [each.id for each in client.posts(state="published")]


def bulk(world, client, tmp_path):
    failed = situations.failed(world, "Corn", "Barley")
    done = client.bulk.apply(client.bulk.preview("label", ids=failed, add=["late"]))
    assert [each.labels for each in done.items] == [("late",)] * 2
    assert len(client.bulk.retry_failed(dry_run=True).items) == 2
    assert [each.id for each in client.bulk.retry(failed).items] == failed
    assert client.bulk.retry_account("bakery").items == []


def series(world, client, tmp_path):
    timing = {"start": "2027-04-01T09:00", "timezone": "UTC", "rule": "FREQ=DAILY"}
    made = client.series.create("bakery", "Rye", rotation=["Oat"], draft=True, **timing)
    assert client.series.approve(made.id, revision=made.revision).state == "active"
    assert client.series.edit(made.id, text="Spelt").text == client.series.get(made.id).text
    assert client.series.post_for(made.id, made.next[5]).text == "Oat"
    assert client.series.skip(made.id, made.next[0]).state == "cancelled"
    assert client.series.pause(made.id).next == ()
    assert client.series.resume(made.id).next[0] == made.next[1]
    assert [client.series.end(made.id)] == list(client.series.list("bakery"))


def imports(world, client, tmp_path):
    row = BatchRow(1, {"text": "Imported", "scheduled_at": world.at(7200)}, "key")
    made = client.imports.send(Batch("bakery", (row,)))
    assert made.items[0].id in [each.id for each in client.imports.waiting("bakery")]
    assert [each.id for each in client.imports.list()] == [made.import_id]
    assert [each.result for each in client.imports.undo(made.import_id)] == ["cancelled"]


def accounts(world, client, tmp_path):
    accounts = client.accounts
    assert accounts.connect(world.fake.add_account("mill").token).username == "mill"
    assert [each.username for each in accounts.list()] == ["bakery", "mill"]
    assert accounts.configure("mill", on_break="resume").on_break == "resume"
    assert accounts.pause("mill").paused and not accounts.resume("mill").paused
    accounts.set_slots("mill", ["mon 09:00"], timezone="Europe/Paris")
    assert accounts.slots("mill").next_free and accounts.quota("mill").posts == 250
    assert accounts.rehearse("mill").started_at == accounts.rehearsal("mill").started_at
    assert accounts.remove("mill").state == accounts.get("mill").state != "connected"
    world.run(5)
    assert [each.username for each in accounts.list(removed=True)] == ["mill"]
    assert accounts.erase("mill", username="mill").status == "erasing"
    assert accounts.set_app(world.fake.app_id, world.fake.app_secret).app_id
    assert accounts.app().app_id == world.fake.app_id
    assert accounts.invite().url.startswith("https://") and not accounts.forget_app().app_id


def stack(world, client, tmp_path):
    key = client.keys.create("client", "editor", ["bakery"])
    assert key.accounts == (world.bakery.id,) and "#" in client.keys.link(key.id).url
    assert client.keys.revoke(key.id) in list(client.keys.list())
    hook = client.webhooks.create("https://hooks.example.com/in", events=["post.failed"])
    assert client.webhooks.edit(hook.id, events=None).events is None
    assert client.webhooks.test(hook.id) == client.webhooks.get(hook.id).deliveries[0]
    assert client.webhooks.remove(hook.id).id == hook.id and not list(client.webhooks.list())
    assert client.status().accounts and client.doctor().findings


def test_every_route_has_a_method_that_works(world, hooks, tmp_path, monkeypatch):
    answered = set()

    def api(request):
        reply = world.stack.transport().handle_request(request)
        if reply.status_code < 300:
            answered.add(f"{request.method} {request.url.path}")
        return reply

    monkeypatch.setattr("time.sleep", world.run)
    client = client_of(world, api=api)
    for part in posts, bulk, series, imports, accounts, stack:
        part(world, client, tmp_path)
    routes = {f"{route.method} {route.path}" for route in ROUTES}
    patterns = {route: re.sub(r"\{\w+\}", "[^/]+", route) for route in routes}
    unused = [it for it in routes if not any(re.fullmatch(patterns[it], s) for s in answered)]
    assert unused == []
