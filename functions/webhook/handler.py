"""Takes a batch from the webhook queue, and returns the messages that weren't delivered."""

from typing import Any

from aws_lambda_powertools.utilities.typing import LambdaContext

from duepost.notices.webhooks import delivering
from duepost.telemetry import log


@log.inject_lambda_context
def handler(event: dict[str, Any], context: LambdaContext) -> dict[str, Any]:
    return delivering.deliver(event)
