"""Tells that two uploads are of one file, although each has a reference of its own.

A reference carries its file's fingerprint, so a post shows what it was made from without a read,
and after the file is gone. It is the sender's word, so it is compared and never gives access.
"""

import hashlib
import re
from typing import BinaryIO

from duepost.model.content import UPLOAD_SCHEME

# With an ending added, this stands for a file that has not been uploaded.
STAND_IN = f"{UPLOAD_SCHEME}dry-run."
LENGTH = 20
PATTERN = f"[0-9a-f]{{{LENGTH}}}"
# All of any photo. A browser can hash only what it holds in memory, so not all of a long video.
_BYTES_READ = 50 * 2**20
_IN_REFERENCE = re.compile(rf"{UPLOAD_SCHEME}[\w.-]+_({PATTERN})\.\w+")


def of_file(file: BinaryIO, size: int) -> str:
    """The console's script does the same."""
    file.seek(0)
    digest = hashlib.sha256(f"{size}\n".encode())
    digest.update(file.read(_BYTES_READ))
    return digest.hexdigest()[:LENGTH]


def marked(stem: str, fingerprint: str | None, ending: str) -> str:
    return f"{stem}_{fingerprint}.{ending}" if fingerprint else f"{stem}.{ending}"


def of_url(url: str) -> str | None:
    found = _IN_REFERENCE.fullmatch(url)
    return found[1] if found else None


def is_unread(url: str) -> bool:
    """Whether it stands for a file of which only the name is known."""
    return url.startswith(STAND_IN) and not of_url(url)
