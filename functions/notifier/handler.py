"""Takes changes from the table's stream. Each minute, sends the email and reminds of drafts."""

from typing import Any

from aws_lambda_powertools.utilities.typing import LambdaContext

from duepost.notices import digest, reminding, stream
from duepost.telemetry import log


@log.inject_lambda_context
def handler(event: dict[str, Any], context: LambdaContext) -> None:
    if "Records" in event:
        has_news = stream.handle(event["Records"])
    else:
        # First, so that reminders neither delay nor stop an email that is ready.
        digest.send_if_due()
        has_news = reminding.tick()
    if has_news:
        digest.send_if_due()
