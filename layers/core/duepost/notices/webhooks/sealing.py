"""A webhook's URL and secret at rest: encrypted by KMS, and bound to the webhook.

The context names no account, and IAM goes by that: see `template.yaml`.
"""

import base64
from functools import lru_cache

from duepost import aws, settings


def seal(webhook_id: str, text: str) -> str:
    reply = aws.client("kms").encrypt(
        KeyId=settings.get().token_key,
        Plaintext=text.encode(),
        EncryptionContext={"webhook": webhook_id},
    )
    return base64.b64encode(reply["CiphertextBlob"]).decode()


@lru_cache(maxsize=128)
def unseal(webhook_id: str, sealed: str) -> str:
    reply = aws.client("kms").decrypt(
        CiphertextBlob=base64.b64decode(sealed), EncryptionContext={"webhook": webhook_id}
    )
    return str(reply["Plaintext"].decode())
