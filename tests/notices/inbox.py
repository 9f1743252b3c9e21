"""Where notices end up in a test: the topic's emails, and a webhook receiver."""

from typing import NamedTuple

import httpx

from duepost.notices.webhooks import sending
from duepost_tools.local.resources import backend

# For `make_world`: one webhook for all events and accounts.
WEBHOOK = {
    "webhook_url": "https://hooks.example.com/duepost?key=in-the-address",
    "webhook_secret": "whsec_c2l4dGVlbiBsb2F2ZXMgYW5kIGEgc3RhcnRlciwgb2s=",
}


class Email(NamedTuple):
    subject: str
    body: str


class Inbox:
    def __init__(self, world):
        self._topic = backend("sns").get_topic(world.stack.outputs["Topic"])

    @property
    def emails(self):
        return [Email(subject, body) for _, body, subject, *_ in self._topic.sent_notifications]

    @property
    def subjects(self):
        return [email.subject.removeprefix("duepost: ") for email in self.emails]


class Receiver:
    """Answers with each of `replies` in turn, and then with 204. An exception is raised."""

    def __init__(self, monkeypatch, *replies):
        self.requests, self._replies = [], list(replies)
        monkeypatch.setattr(sending, "transport", lambda: httpx.MockTransport(self._answer))

    def _answer(self, request):
        self.requests.append(request)
        reply = self._replies.pop(0) if self._replies else 204
        if isinstance(reply, Exception):
            raise reply
        return httpx.Response(reply, headers={"Location": "https://elsewhere.example.com"})
