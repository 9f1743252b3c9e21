"""Several webhooks, each on a host of its own, and what reaches them."""

import json

import httpx

from duepost import clock
from duepost.notices.webhooks import sending

PATH = "/services/T000/in-the-address"


class Destinations:
    """`answers` has, by name, a status or a function that gives one. The default is 204."""

    def __init__(self, world, monkeypatch):
        self.world, self.answers, self._arrivals = world, {}, []
        monkeypatch.setattr(sending, "transport", lambda: httpx.MockTransport(self._answer))

    def add(self, name, **fields):
        body = {"url": f"https://{name}.example.com{PATH}", **fields}
        return self.world.ok(self.world.api.post("/v1/webhooks", json=body))

    def show(self, webhook):
        return self.world.ok(self.world.api.get(f"/v1/webhooks/{webhook['id']}"))

    def change(self, webhook, **fields):
        return self.world.ok(self.world.api.patch(f"/v1/webhooks/{webhook['id']}", json=fields))

    def test(self, webhook):
        return self.world.ok(self.world.api.post(f"/v1/webhooks/{webhook['id']}/test"))

    def requests(self, name):
        return [request for to, _, request in self._arrivals if to == name]

    def times(self, name):
        return [at for to, at, _ in self._arrivals if to == name]

    def bodies(self, name):
        return [json.loads(each.content) for each in self.requests(name)]

    def heard(self, name):
        return sorted((it["type"], it["data"]["account"]["username"]) for it in self.bodies(name))

    def _answer(self, request):
        name = request.url.host.partition(".")[0]
        self._arrivals.append((name, clock.now(), request))
        answer = self.answers.get(name, 204)
        headers = {"Location": "https://elsewhere.example.com", "Set-Cookie": "from=receiver"}
        status = answer() if callable(answer) else answer
        return httpx.Response(status, headers=headers, text=str(request.url))
