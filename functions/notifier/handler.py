"""Takes changes from the table's stream. Each minute, and after news, sends the email if due."""

from typing import Any

from aws_lambda_powertools.utilities.typing import LambdaContext

from duepost.notices import digest, stream
from duepost.telemetry import log


@log.inject_lambda_context
def handler(event: dict[str, Any], context: LambdaContext) -> None:
    if "Records" not in event or stream.handle(event["Records"]):
        digest.send_if_due()
