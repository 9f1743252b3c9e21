"""Encrypts short secrets with the stack's KMS key. A secret opens only with its own context."""

import base64

from duepost import aws, settings


def seal(text: str, context: dict[str, str]) -> str:
    reply = aws.client("kms").encrypt(
        KeyId=settings.get().token_key, Plaintext=text.encode(), EncryptionContext=context
    )
    return base64.b64encode(reply["CiphertextBlob"]).decode()


def unseal(sealed: str, context: dict[str, str]) -> str:
    reply = aws.client("kms").decrypt(
        CiphertextBlob=base64.b64decode(sealed), EncryptionContext=context
    )
    return str(reply["Plaintext"].decode())
