"""Starts a rehearsal and reports on it. The publisher does the work, as it does for a real post."""

import struct
import zlib

import msgspec
from botocore.exceptions import ClientError
from msgspec.structs import replace

from duepost import aws, clock
from duepost.accounts.account_queries import authorized
from duepost.errors import Conflict, Invalid, NotFound
from duepost.media import uploads
from duepost.model.account import Account
from duepost.model.actor import Actor
from duepost.model.rehearsal import STEPS, Rehearsal, Step
from duepost.schemas.health import RehearsalReport, StepView
from duepost.store import rehearsals
from duepost.telemetry import log

_COLOURS = ("16594a", "f0a412")
_SIDE = 640


def start(name: str, actor: Actor) -> RehearsalReport:
    """Joins the account's rehearsal if one is running, so a repeated request is harmless."""
    account = authorized(name, actor, "diagnose")
    if account.state != "connected":
        raise Conflict(f"@{account.username} is being removed.")
    stored = rehearsals.repo.find(account.id)
    rehearsal = stored and rehearsals.as_of_now(stored)
    if not rehearsal or rehearsal.finished_at:
        new = replace(_new(account, actor), version=stored.version if stored else 0)
        rehearsal = rehearsals.repo.put(new) or rehearsals.repo.get(account.id)
    # Also on a repeat: the first request may have ended before its message was sent.
    if "publisher" in rehearsal.pending:
        rehearsals.enqueue(rehearsal)
    return _report(rehearsal, account)


def latest(name: str, actor: Actor) -> RehearsalReport:
    account = authorized(name, actor, "diagnose")
    if rehearsal := rehearsals.current(account.id):
        return _report(rehearsal, account)
    raise NotFound(f"@{account.username} has had no rehearsal in the last day.")


def _new(account: Account, actor: Actor) -> Rehearsal:
    images, steps = _upload(actor)
    now = clock.now()
    blank = Rehearsal(
        id=account.id, started_at=now, lost_at=now, steps=tuple(map(Step, STEPS)), images=images
    )
    return blank.with_steps(*steps).waiting_until(now)


def _upload(actor: Actor) -> tuple[tuple[str, ...], list[Step]]:
    """No post uses these files, so the sweep deletes them like any unused upload."""
    started_at = clock.now()
    try:
        images = tuple(uploads.store("rehearsal.png", _png(each), actor) for each in _COLOURS)
    except (*aws.ERRORS, Invalid) as error:
        log.exception("a rehearsal's upload failed")
        said = error.response["Error"]["Code"] if isinstance(error, ClientError) else None
        failed = Step("upload", "failed", reason="upload_failed", detail=said)
        return (), [failed, Step("image", "skipped"), Step("carousel", "skipped")]
    return images, [Step("upload", "ok", round((clock.now() - started_at).total_seconds(), 1))]


def _png(colour: str) -> bytes:
    """A square of one colour."""

    def chunk(body: bytes) -> bytes:
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    header = struct.pack(">IIBBBBB", _SIDE, _SIDE, 8, 2, 0, 0, 0)  # 8-bit RGB.
    pixels = zlib.compress((b"\0" + bytes.fromhex(colour) * _SIDE) * _SIDE)
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        map(chunk, (b"IHDR" + header, b"IDAT" + pixels, b"IEND"))
    )


def _report(rehearsal: Rehearsal, account: Account) -> RehearsalReport:
    failed = any(each.outcome == "failed" for each in rehearsal.steps)
    return RehearsalReport(
        account.id,
        account.username,
        "running" if not rehearsal.finished_at else "failed" if failed else "passed",
        rehearsal.started_at,
        rehearsal.finished_at,
        msgspec.convert(rehearsal.steps, tuple[StepView, ...], from_attributes=True),
    )
