"""Runs each hour: refreshes tokens, finishes deletions, collects insights, backfills, sweeps."""

from typing import Any

from aws_lambda_powertools.utilities.typing import LambdaContext

from duepost import clock
from duepost.maintenance import keeper
from duepost.telemetry import log


@log.inject_lambda_context
def handler(event: dict[str, Any], context: LambdaContext) -> dict[str, int]:
    deadline = clock.after(milliseconds=context.get_remaining_time_in_millis())
    return {"accounts": keeper.run(deadline)}
