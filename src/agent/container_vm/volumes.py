"""The host's side of volumes and files. Mount points are konlet's, so that a VM keeps its data when it moves over."""

from __future__ import annotations

import glob
import os
import shutil
from pathlib import Path

from . import disks, host, journal
from .errors import Failure
from .metadata import Metadata
from .model import Container, Declaration, Disk, Memory, Mount
from .waiting import Waiter

DISKS = "/mnt/disks/gce-containers-mounts/gce-persistent-disks"
MEMORY = "/mnt/disks/gce-containers-mounts/tmpfss"


class Volumes:
    def __init__(self, metadata: Metadata) -> None:
        self._disks = disks.Disks(metadata)
        self._memory_sizes: dict[str, int] = {}
        self._files = host.RUN / "files"

    def mount(self, mounts: list[Mount], waiter: Waiter) -> None:
        # Host paths come last, as one may lie on a disk.
        for volume in dict.fromkeys(mount.volume for mount in mounts):
            if isinstance(volume, Disk):
                writable = any(mount.volume.path == volume.path and not mount.read_only for mount in mounts)
                self._disks.mount(volume, writable, waiter)
            elif isinstance(volume, Memory):
                self._mount_memory(volume)
        for mount in mounts:
            _ensure_path(mount.volume.path)

    def are_mounted(self, mounts: list[Mount]) -> bool:
        return all(disks.is_mounted(mount.volume) for mount in mounts if isinstance(mount.volume, Disk))

    def grow(self, declaration: Declaration) -> None:
        for mount in declaration.mounts:
            if isinstance(mount.volume, Disk):
                self._disks.grow(mount.volume)

    def file_path(self, container: Container, target: str) -> Path:
        return self._files / container.fingerprint / str(sorted(container.files).index(target))

    def write_file(self, container: Container, target: str, content: bytes) -> None:
        # A tmpfs of our own keeps secrets off the disk and, unlike /run, lets a script be executed.
        if not os.path.ismount(self._files):
            self._files.mkdir(exist_ok=True)
            host.run("mount", "-t", "tmpfs", "-o", "mode=0700,nodev", "tmpfs", str(self._files))
        file = container.files[target]
        host.write_file(self.file_path(container, target), content, file.mode, file.owner)

    def remove_files(self, keep: list[Container]) -> None:
        for folder in self._files.glob("*"):
            if all(folder.name != container.fingerprint for container in keep):
                shutil.rmtree(folder, ignore_errors=True)

    def unmount(self, keep: list[Mount]) -> None:
        """Frees memory, and lets a disk be detached cleanly."""
        for path in filter(os.path.ismount, glob.glob(f"{DISKS}/*") + glob.glob(f"{MEMORY}/*")):
            if not any(f"{mount.volume.path}/".startswith(f"{path}/") for mount in keep):
                self._memory_sizes.pop(path, None)
                status, output = host.attempt("umount", path)
                if status != 0:
                    journal.warning(f"Cannot unmount {path}, which is no longer declared: {output}")

    def _mount_memory(self, volume: Memory) -> None:
        size = f"size={volume.size_mib}m" if volume.size_mib else "size=50%"
        if not os.path.ismount(volume.path):
            os.makedirs(volume.path, exist_ok=True)
            host.run("mount", "-t", "tmpfs", "-o", size, "tmpfs", volume.path)
        elif self._memory_sizes.get(volume.path) != volume.size_mib:
            host.run("mount", "-o", f"remount,{size}", volume.path)
        self._memory_sizes[volume.path] = volume.size_mib


def _ensure_path(path: str) -> None:
    """Like `docker run -v`, makes a folder where there is nothing."""
    try:
        if not os.path.exists(path):
            os.makedirs(path)
    except OSError as error:
        advice = "Most of COS is read-only: use a path under /var, /home or /mnt/disks."
        raise Failure(
            "missing", f"Host path {path} does not exist and cannot be made ({error.strerror}). {advice}"
        ) from None
