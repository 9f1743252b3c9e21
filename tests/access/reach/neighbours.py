"""Two clients of one stack. Each has one of everything, and the other's can be taken away."""

from dataclasses import dataclass

from duepost import aws, settings
from duepost.model.bulk_changes import Change
from duepost.store import webhooks
from duepost.web.console.change_tally import Tally
from tests.access.reach.tries import USED
from tests.accounts import steps
from tests.media.steps import upload

# One item holds every client's webhooks.
_WEBHOOKS, _OTHERS_WEBHOOK = webhooks.repo.key(webhooks.ID), "the other's webhook"


@dataclass
class Things:
    """What a try can name. For a new kind of record, add a field and make one in `furnish`."""

    account: str
    username: str
    token: str
    draft: str
    pending: str
    failed: str
    published: str
    unconfirmed: str
    import_id: str
    key: str
    wider_key: str
    upload: str
    webhook: str
    series: str
    # The console's record of a bulk change that is under way.
    tally: str


def furnish(world, account, wider_key):
    """Every text has the username in it, so that any of them shows as a trace."""
    name, api = account.username, world.api

    def add(**fields):
        return world.add(f"A sale at {name}", account=name, labels=["spring", name], **fields)

    slots = {"timezone": "UTC", "slots": ["daily 09:00"]}
    world.ok(api.patch(f"/v1/accounts/{name}/slots", json=slots))
    published = add()
    world.run(5)
    world.fail("create", "code_100", account=account)
    failed = add()
    world.run(5)
    world.fail("publish", "timeout", goes_live=True, account=account)
    world.fail("status", "code_100", skip=1, times=None, account=account)
    unconfirmed = add()
    world.run(3600)
    world.fake.clear_faults()
    assert world.get(unconfirmed)["status"] == "unconfirmed"
    world.ok(api.post(f"/v1/accounts/{name}/rehearsal"))
    world.run(30)
    world.ok(world.act(add(due_in=7200), "cancel"))
    draft = add(due_in=7200, draft=True)
    row = {"row": 1, "key": name, "post": {"text": f"Imported for {name}", "draft": True}}
    imported = world.ok(
        api.post("/v1/imports", json={"account": name, "rows": [row], "name": name})
    )
    key = world.ok(api.post("/v1/keys", json={"name": name, "role": "admin", "accounts": [name]}))
    media = upload(world)
    add(media=media, due_in=7200)
    hook = {"url": f"https://{name}.example.com/in", "accounts": [name], "events": ["post.held"]}
    repeated = {"account": name, "text": f"Daily at {name}", "start": "2027-03-05T10:00"}
    once = {"Idempotency-Key": USED}
    series = api.post("/v1/series", json=repeated | {"rule": "FREQ=DAILY"}, headers=once)
    return Things(
        account=account.id,
        username=name,
        token=account.token,
        draft=draft,
        pending=add(due_in=7200),
        failed=failed,
        published=published,
        unconfirmed=unconfirmed,
        import_id=imported["import_id"],
        key=key["id"],
        wider_key=wider_key,
        upload=media[0]["url"],
        webhook=world.ok(api.post("/v1/webhooks", json=hook))["id"],
        series=world.ok(series)["id"],
        tally=Tally(Change("label", add=("new",)), USED, planned={draft: 1}).carried,
    )


class Neighbours:
    """The client has @bakery. All that is stored after its things is the other's."""

    def __init__(self, world):
        self.world = world
        steps.set_app(world)
        self.own = furnish(world, world.bakery, "unknown")
        before = _items()
        florist = world.connect("florist")
        both = {"name": "florist too", "role": "viewer", "accounts": ["bakery", "florist"]}
        self.other = furnish(world, florist, world.ok(world.api.post("/v1/keys", json=both))["id"])
        self._use_the_same_keys(world.client("editor", florist), world.api)
        self._trouble(florist)
        self.others_items = _items().keys() - before.keys() | {_OTHERS_WEBHOOK}
        self._own_webhooks = before[_WEBHOOKS]

    def _use_the_same_keys(self, *clients):
        post = {"text": "Once at florist", "draft": True}
        rows = [{"row": 1, "key": USED, "post": post}]
        for client in clients[::-1]:
            once = {"Idempotency-Key": USED}
            self.world.ok(
                client.post("/v1/posts", json=post | {"account": "florist"}, headers=once)
            )
            batch = {"account": "florist", "import_id": USED, "rows": rows}
            self.world.ok(client.post("/v1/imports", json=batch))

    def _trouble(self, account):
        """An outage, with a post that waits it out."""
        self.world.go_down(account=account)
        self.world.add("Held up at florist", account=account.id)
        self.world.run(5)
        self.world.fake.clear_faults()
        assert steps.shown(self.world, account.id)["outage"]

    def freeze(self):
        self._frozen = _items()

    def reset(self, *, with_other):
        """Puts the table back as it was frozen, and gives the keys of the items that differed."""
        wanted = {
            key: item
            for key, item in self._frozen.items()
            if with_other or key not in self.others_items
        }
        if not with_other:
            wanted[_WEBHOOKS] = self._own_webhooks
        theirs = webhooks.every().get(self.other.webhook)
        table, name, stored = aws.client("dynamodb"), settings.get().table, _items()
        changed = {key for key in wanted | stored if wanted.get(key) != stored.get(key)}
        for key in changed:
            if key in wanted:
                table.put_item(TableName=name, Item=wanted[key])
            else:
                table.delete_item(TableName=name, Key={"pk": {"S": key}})
        is_intact = theirs == webhooks.every().get(self.other.webhook)
        return changed if is_intact else changed | {_OTHERS_WEBHOOK}


def _items():
    pages = aws.client("dynamodb").get_paginator("scan").paginate(TableName=settings.get().table)
    return {item["pk"]["S"]: item for page in pages for item in page["Items"]}
