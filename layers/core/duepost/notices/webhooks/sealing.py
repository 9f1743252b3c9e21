"""A webhook's URL and secret at rest: encrypted by KMS, and bound to the webhook.

The context names no account, and IAM goes by that: see `template.yaml`.
"""

from functools import lru_cache

from duepost import kms


def seal(webhook_id: str, text: str) -> str:
    return kms.seal(text, {"webhook": webhook_id})


@lru_cache(maxsize=128)
def unseal(webhook_id: str, sealed: str) -> str:
    return kms.unseal(sealed, {"webhook": webhook_id})
