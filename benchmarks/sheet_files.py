"""Times `duepost import` with a photo for each row: `python -m benchmarks.sheet_files`."""

import io
import os
import subprocess
import tempfile
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path

from PIL import Image

from benchmarks.served import DUEPOST, Served, served
from duepost_tools.fake_threads import INSTANT

SIZE = 2016, 1512


def write_folder(folder: Path, count: int) -> Path:
    photo = io.BytesIO()
    Image.effect_noise(SIZE, 12).convert("RGB").save(photo, "JPEG", quality=85)
    start, rows = datetime.now(UTC) + timedelta(days=1), ["date,text,media"]
    for number in range(count):
        # Bytes after a JPEG's end make each a file of its own.
        (folder / f"{number}.jpg").write_bytes(photo.getvalue() + os.urandom(8))
        rows.append(f"{start + timedelta(hours=number):%FT%RZ},Loaf {number},{number}.jpg")
    (sheet := folder / "plan.csv").write_text("\n".join(rows))
    return sheet


def seconds(stack: Served, sheet: Path, account: str, *options: str) -> float:
    command, began = [DUEPOST, "import", str(sheet), "--account", account], time.perf_counter()
    subprocess.run([*command, *options], env=stack.environment, check=True, capture_output=True)
    return time.perf_counter() - began


def main() -> None:
    with served(INSTANT) as stack:
        for count in 20, 200:
            with tempfile.TemporaryDirectory() as folder:
                sheet, account = write_folder(Path(folder), count), stack.connect(f"shop{count}")
                runs = {"dry run": ["--dry-run"], "import": [], "again": []}
                for name, options in runs.items():
                    print(
                        f"{count} photos, {name}: {seconds(stack, sheet, account, *options):.1f} s"
                    )


if __name__ == "__main__":
    main()
