import json

import pytest

from duepost.notices.webhooks import upkeep
from duepost_tools.local.stack import in_memory
from duepost_tools.local.template import Template
from tests.notices.inbox import WEBHOOK, Receiver

TEMPLATE = Template.load()
FUNCTIONS = [
    name
    for name, resource in TEMPLATE.section("Resources").items()
    if resource["Type"] == "AWS::Serverless::Function"
]


@pytest.mark.parametrize("function", FUNCTIONS)
def test_each_function_handles_its_sample_event(function, monkeypatch):
    receiver = Receiver(monkeypatch)
    event = json.loads((TEMPLATE.path.parent / "events" / f"{function.lower()}.json").read_text())
    with in_memory() as stack:
        upkeep.adopt(*WEBHOOK.values())
        reply = stack.invoke(function, event) or {}
        assert not stack.messages("DeadLetterQueue")
    assert reply.get("statusCode", 200) == 200
    assert not reply.get("batchItemFailures")
    assert len(receiver.requests) == (function == "Webhook")
