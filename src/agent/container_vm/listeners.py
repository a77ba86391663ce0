"""Who listens on a port of the host's network, where any process could answer a container's health check."""

from __future__ import annotations

import contextlib
import itertools
import os
from pathlib import Path
from typing import Collection

PROC = Path("/proc")
LISTENING = "0A"


def stranger(port: int, containers: Collection[str]) -> str:
    """The process that has the port, if that is known to be in none of `containers`. Empty otherwise."""
    sockets = _listening_sockets(port)
    processes = [process for process in PROC.iterdir() if process.name.isdigit()]
    found = ""
    # Newest first, as a container that has just started is the likely holder.
    for process in sorted(processes, key=lambda process: -int(process.name)):
        groups = _read(process / "cgroup") if _holds(process, sockets) else ""
        if any(container in groups for container in containers):
            return ""
        if groups:
            found = f"{_read(process / 'comm').strip()}, pid {process.name}"
    return found


def _listening_sockets(port: int) -> set[str]:
    sockets: set[str] = set()
    for table in ("tcp", "tcp6"):
        with contextlib.suppress(OSError), (PROC / "net" / table).open() as lines:
            # Listeners come first, and a busy VM has very many other rows.
            rows = itertools.takewhile(
                lambda row: row[3] == LISTENING, map(str.split, itertools.islice(lines, 1, None))
            )
            sockets.update(f"socket:[{row[9]}]" for row in rows if row[1].endswith(f":{port:04X}"))
    return sockets


def _holds(process: Path, sockets: set[str]) -> bool:
    with contextlib.suppress(OSError):
        for descriptor in (process / "fd").iterdir():
            with contextlib.suppress(OSError):
                if os.readlink(descriptor) in sockets:
                    return True
    return False


def _read(path: Path) -> str:
    try:
        return path.read_text(errors="replace")
    except OSError:
        return ""
