"""Starting a series in a `World`, whose clock begins on Monday 2027-03-01 at 12:00 UTC."""

from datetime import timedelta

HOUR, DAY = 3600, 86400


def wall(world, seconds):
    return f"{world.now + timedelta(seconds=seconds):%Y-%m-%dT%H:%M:%S}"


def body(**fields):
    usual = {"start": "2027-03-01T13:00", "timezone": "UTC", "rule": "FREQ=DAILY"}
    return {"account": "bakery", "text": "Rye", **usual, **fields}


class Started:
    def __init__(self, world, api=None, **fields):
        self.world, self.api = world, api or world.api
        self.id = world.ok(self.api.post("/v1/series", json=body(**fields)))["id"]
        self.path = f"/v1/series/{self.id}"

    def get(self):
        return self.world.ok(self.api.get(self.path))

    def edit(self, **fields):
        return self.world.ok(self.api.patch(self.path, json=fields))

    def act(self, verb, **fields):
        return self.world.ok(self.api.post(f"{self.path}/{verb}", json=fields))

    def posts(self, state=None):
        query = {"series": self.id, "state": state or ""}
        return self.world.ok(self.api.get("/v1/posts", params=query))["items"]

    def waiting(self):
        """Each waiting post's day, time and text."""
        return [f"{it['scheduled_at'][8:16]} {it['text']}" for it in self.posts("pending")]

    def statuses(self):
        return [post["status"] for post in self.posts()]
