"""The VM itself: its files, mounts, programs and systemd."""

from __future__ import annotations

import json
import os
import subprocess
from pathlib import Path
from typing import Any

from ..spec.errors import Failure

BOOT_UNITS = ("cloud-final.service", "google-startup-scripts.service")
PROGRAM_FOLDERS = ("/usr/sbin", "/usr/bin", "/sbin", "/bin")


def complete_path() -> None:
    """COS keeps iptables and others in /sbin, which is in a unit's PATH only if systemd was built that way."""
    folders = [*os.get_exec_path(), *PROGRAM_FOLDERS]
    os.environ["PATH"] = os.pathsep.join(dict.fromkeys(folders))


def try_run(*argv: str, stdin: str = "") -> tuple[int, str]:
    """A program's exit status and output."""
    try:
        done = subprocess.run(argv, input=stdin.encode(), stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    except OSError as error:
        return 127, str(error)
    return done.returncode, done.stdout.decode(errors="replace").strip()


def run(*argv: str, stdin: str = "") -> None:
    status, output = try_run(*argv, stdin=stdin)
    if status != 0:
        raise Failure("transient", f"`{' '.join(argv)}` failed on the VM with status {status}: {output[-500:]}")


def read_json(path: Path) -> Any:
    """None if the file is missing or damaged."""
    try:
        return json.loads(path.read_bytes())
    except (OSError, ValueError):
        return None


def write_file(path: Path, content: bytes, mode: int = 0o600, owner: tuple[int, int] = (-1, -1)) -> None:
    """Even a power cut leaves the old content or the new, whole."""
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    draft = path.with_name(path.name + ".new")
    with draft.open("wb") as file:
        os.fchown(file.fileno(), *owner)
        os.fchmod(file.fileno(), mode)
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
    draft.replace(path)
    folder = os.open(path.parent, os.O_RDONLY)
    try:
        os.fsync(folder)
    finally:
        os.close(folder)


def mounts(pid: int | str = "self") -> list[list[str]]:
    """The fields of each mount that a process sees. The third is its device, and the fifth its path."""
    with open(f"/proc/{pid}/mountinfo", errors="replace") as lines:
        return [line.split() for line in lines]


def is_mount_point(path: str) -> bool:
    """Unlike `os.path.ismount`, this works for a detached disk, on whose mount point every `stat` fails."""
    return any(mount[4] == path for mount in mounts())


def boot_id() -> str:
    return Path("/proc/sys/kernel/random/boot_id").read_text().strip()


def unfinished_boot_units() -> list[str]:
    """The units of the user's boot scripts that are running, or have yet to start."""
    jobs = try_run("systemctl", "list-jobs", "--no-legend", "--full")[1].split()
    return [unit for unit in BOOT_UNITS if unit in jobs]


def is_docker_stopping() -> bool:
    return try_run("systemctl", "is-active", "docker")[1] == "deactivating"


def is_shutting_down() -> bool:
    return try_run("systemctl", "is-system-running")[1] == "stopping"
