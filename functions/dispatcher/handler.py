"""Runs each minute. A tick can be late or repeated, so it reads the clock, not the event."""

from typing import Any

from aws_lambda_powertools.utilities.typing import LambdaContext

from duepost import clock
from duepost.publishing import dispatch
from duepost.scheduling.series import tick
from duepost.telemetry import log


@log.inject_lambda_context
def handler(event: dict[str, Any], context: LambdaContext) -> dict[str, int]:
    deadline = clock.after(milliseconds=context.get_remaining_time_in_millis())
    sent = dispatch.tick(deadline)
    tick.run(deadline)
    return {"sent": sent}
