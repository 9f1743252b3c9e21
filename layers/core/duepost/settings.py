"""The stack's settings. `template.yaml` declares them, defaults included."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import timedelta

from duepost import aws
from duepost.errors import DuepostError
from duepost.model.timing import Rules


@dataclass(frozen=True)
class Notices:
    """Empty in a process outside the stack."""

    topic: str
    digest_quiet: timedelta
    webhook_queue_url: str
    webhook_dead_letter_url: str
    # Under `duepost local`, where a webhook may be on this computer and use plain http.
    is_local: bool


@dataclass(frozen=True)
class Settings:
    table: str
    queue_url: str
    background_queue_url: str
    token_key: str
    media_bucket: str
    threads_url: str
    paused: bool
    publishers: int
    rules: Rules
    stack: str
    dead_letter_url: str
    notices: Notices


_current: Settings | None = None


def get() -> Settings:
    return _current or load(os.environ)


def load(variables: Mapping[str, str]) -> Settings:
    global _current

    def text(name: str) -> str:
        if f"DUEPOST_{name}" not in variables:
            raise DuepostError(f"DUEPOST_{name} is not set. Call duepost.connect() first.")
        return variables[f"DUEPOST_{name}"]

    def optional(name: str) -> str:
        return variables.get(f"DUEPOST_{name}", "")

    def span(name: str) -> timedelta:
        return timedelta(seconds=float(text(f"{name}_SECONDS")))

    _current = Settings(
        table=text("TABLE"),
        queue_url=text("QUEUE_URL"),
        background_queue_url=text("BACKGROUND_QUEUE_URL"),
        token_key=text("TOKEN_KEY"),
        media_bucket=text("MEDIA_BUCKET"),
        threads_url=text("THREADS_URL").rstrip("/"),
        paused=text("PAUSED") == "true",
        publishers=int(float(text("PUBLISHER_CONCURRENCY"))),
        rules=Rules(
            max_attempts=int(text("MAX_ATTEMPTS")),
            retry_delay=span("RETRY_DELAY"),
            settle=span("SETTLE"),
            prepare_ahead=span("PREPARE_AHEAD"),
            max_lateness=span("MAX_LATENESS"),
            catch_up=span("CATCH_UP"),
        ),
        stack=optional("STACK"),
        dead_letter_url=optional("DEAD_LETTER_URL"),
        notices=Notices(
            topic=optional("TOPIC"),
            digest_quiet=timedelta(seconds=float(optional("DIGEST_SECONDS") or 0)),
            webhook_queue_url=optional("WEBHOOK_QUEUE_URL"),
            webhook_dead_letter_url=optional("WEBHOOK_DEAD_LETTER_URL"),
            is_local=optional("LOCAL_WEBHOOKS") == "true",
        ),
    )
    return _current


def rules() -> Rules:
    return get().rules


def reset() -> None:
    """Forgets the settings and the AWS clients, so that a changed environment is read."""
    global _current
    _current = None
    aws.reset()
