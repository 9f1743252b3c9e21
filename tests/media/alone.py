"""Converts a file in a process of its own, to learn what that costs."""

import json
import subprocess
import sys
from typing import NamedTuple

_CONVERT = """
import json, os, re, resource, sys, threading, time
from pathlib import Path
import duepost.web.app  # As much is in the function's memory already.
from duepost.errors import Invalid
from duepost.media import bucket, conversion, limits
path, reads = Path(sys.argv[1]), []
size, file, started = path.stat().st_size, os.open(path, os.O_RDONLY), time.process_time()
def read(start, end):
    reads.append(end - start)
    return os.pread(file, end - start, start)
def work(done):
    global result
    try:
        declared = limits.check_declared(path.name, size, "")
        layout, result = conversion.convert("it", size, read, declared)
        for start in range(0, layout.size, bucket.PART_BYTES):
            if not (part := layout.cut(start, start + bucket.PART_BYTES)).is_plain_copy:
                part.build(read)
    except Invalid as error:
        result = str(error)
    finally:
        done.set()
    threading.Event().wait()
for _ in range(int(sys.argv[2])):
    threading.Thread(target=work, args=[done := threading.Event()], daemon=True).start()
    done.wait()
peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
if sys.platform == "linux":  # There, that figure includes the parent's peak.
    peak = int(re.search(r"VmHWM:\\s*(\\d+)", Path("/proc/self/status").read_text())[1])
print(json.dumps([result, time.process_time() - started, peak / 1024, sum(reads) / 2**20]))
"""


class Cost(NamedTuple):
    # The converted file's type, or the refusal.
    result: str
    # Of all threads, and with loading the imaging libraries.
    cpu_seconds: float
    peak_megabytes: float
    megabytes_read: float


def convert(path, times=1):
    """Each time is on a thread of its own, which lives on, as in a carousel."""
    command = [sys.executable, "-c", _CONVERT, path, str(times)]
    done = subprocess.run(command, capture_output=True, check=True, timeout=300)
    return Cost(*json.loads(done.stdout))
