"""A batch of SQS messages, as Lambda gives it and takes it back.

Powertools' batch processor takes them one by one, and would add a tenth to the cold start.
"""

from collections.abc import Iterable
from typing import Any

SqsRecord = dict[str, Any]


def reply(failed_ids: Iterable[str]) -> dict[str, Any]:
    """Lambda's partial-batch reply."""
    return {"batchItemFailures": [{"itemIdentifier": id} for id in failed_ids]}
