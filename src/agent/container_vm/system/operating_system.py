"""Which release of its operating system the VM runs, and how old that is."""

from __future__ import annotations

import calendar
import contextlib
import functools
import re
import time
from pathlib import Path
from typing import NamedTuple

RELEASE_FILE = Path("/etc/os-release")
# COS gives no date for a release, but builds the kernel anew for each: "#1 SMP Sat Sep 27 08:48:45 UTC 2025".
KERNEL_FILE = Path("/proc/sys/kernel/version")


class Release(NamedTuple):
    # As in `cos-125-19216-104-45`. Empty if it cannot be told.
    name: str
    # In Unix seconds, or 0 if it cannot be told.
    build_time: int


@functools.lru_cache(maxsize=None)
def release() -> Release:
    name, build_time = "", 0
    with contextlib.suppress(OSError, ValueError):
        fields = dict(re.findall(r'^(\w+)="?([\w.-]+)', RELEASE_FILE.read_text(), re.MULTILINE))
        parts = [fields.get("ID"), fields.get("VERSION_ID"), fields.get("BUILD_ID", "").replace(".", "-")]
        name = "-".join(filter(None, parts))
        date = " ".join(KERNEL_FILE.read_text().split()[-5:])
        build_time = calendar.timegm(time.strptime(date, "%b %d %H:%M:%S UTC %Y"))
    return Release(name, build_time)
