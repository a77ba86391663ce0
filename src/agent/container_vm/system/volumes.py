"""The host's side of volumes and files. Mount points are konlet's, so that a VM keeps its data when it moves over."""

from __future__ import annotations

import contextlib
import errno
import glob
import os
import shutil
import time
from pathlib import Path
from typing import Callable, Collection, Iterator

from ..spec import paths
from ..spec.docker_settings import MIB
from ..spec.errors import Failure
from ..spec.model import Container, Disk, HostPath, Memory, Mount, Named, is_within
from ..spec.paths import DISKS, MEMORY, MOUNT_POINTS
from ..spec.release import Declaration, Service
from . import disks, host, journal
from .metadata import Metadata
from .waiting import Waiter

# Stands in for a read-only host path that is missing. A folder made at the path would block a file that comes later.
EMPTY_FOLDER = str(paths.RUN / "empty")
WATCH_SECONDS = 0.5


class Volumes:
    def __init__(self, metadata: Metadata) -> None:
        self._disks = disks.Disks(metadata)
        self._memory_sizes: dict[str, int] = {}
        self._files = paths.RUN / "files"

    def prepare(self, mounts: list[Mount], waiter: Waiter) -> None:
        """Does the part of mounting that cannot hurt a container that still runs."""
        clear_dead_mounts(mounts)
        for volume in dict.fromkeys(mount.disk or mount.volume for mount in mounts if not mount.is_tmpfs):
            if isinstance(volume, Disk):
                self._disks.prepare(volume, _is_written_to(volume.path, mounts), waiter)
            elif isinstance(volume, Memory) and not os.path.ismount(volume.path):
                os.makedirs(volume.path, exist_ok=True)
                host.run("mount", "-t", "tmpfs", "-o", _size_option(volume), "tmpfs", volume.path)
                self._memory_sizes[volume.path] = volume.size_mib
        _make_host_paths(mounts)

    def take_over(self, mounts: list[Mount]) -> None:
        """Does the rest, once the containers that it could hurt have stopped."""
        for volume in dict.fromkeys(mount.disk or mount.volume for mount in mounts if not mount.is_tmpfs):
            if isinstance(volume, Disk):
                self._disks.take_over(volume, _is_written_to(volume.path, mounts))
            elif isinstance(volume, Memory) and self._memory_sizes.get(volume.path) != volume.size_mib:
                self._resize(volume)
        _make_host_paths(mounts)

    @contextlib.contextmanager
    def visit(self, disk: Disk) -> Iterator[bool]:
        """Has it mounted for a moment, unless another program has it. Tells whether it is there."""
        is_free = not host.is_mount_point(disk.path) and not disks.is_in_use(disks.device_of(disk))
        if is_free:
            self._disks.take_over(disk, writable=True)
        try:
            yield disks.is_mounted(disk)
        finally:
            if is_free:
                host.try_run("umount", disk.path)

    def missing_paths(self, container: Container) -> list[str]:
        paths = [each.volume.path for each in container.mounts if isinstance(each.volume, HostPath)]
        return [path for path in dict.fromkeys(paths) if not os.path.exists(path)]

    def lost_disk(self, service: Service, container: Container, pid: int = 0) -> str:
        """The name of a declared disk that is not the one under the container, if any. `pid` is its process."""
        for disk in service.disks:
            targets = [
                os.path.normpath(each.target) for each in container.mounts if is_within(each.volume.path, disk.path)
            ]
            if targets and not (disks.is_mounted(disk) and (not pid or disks.is_mounted_for(disk, pid, targets))):
                return disk.device_name
        return ""

    def grow(self, declaration: Declaration) -> None:
        for disk in declaration.disks:
            self._disks.grow(disk)

    def file_path(self, container: Container, target: str) -> Path:
        return self._files / container.fingerprint / str(sorted(container.files).index(target))

    def write_file(self, container: Container, target: str, content: bytes) -> None:
        # A tmpfs of our own keeps secrets off the disk and, unlike /run, lets a script be executed.
        if not os.path.ismount(self._files):
            self._files.mkdir(exist_ok=True)
            host.run("mount", "-t", "tmpfs", "-o", "mode=0700,nodev", "tmpfs", str(self._files))
        file = container.files[target]
        host.write_file(self.file_path(container, target), content, file.mode, file.owner)

    def remove_files(self, keep: Collection[str]) -> None:
        for folder in self._files.glob("*"):
            if folder.name not in keep:
                shutil.rmtree(folder, ignore_errors=True)

    def unmount(self, keep: list[Mount]) -> None:
        """Frees memory, and lets a disk be detached cleanly."""
        for path in filter(host.is_mount_point, glob.glob(f"{DISKS}/*") + glob.glob(f"{MEMORY}/*")):
            if not any(is_within(mount.volume.path, path) for mount in keep):
                self._memory_sizes.pop(path, None)
                status, output = host.try_run("umount", path)
                if status != 0:
                    journal.warning(f"Cannot unmount {path}, which is no longer declared: {output}")

    def _resize(self, volume: Memory) -> None:
        # The kernel refuses a size below what it holds, which is no reason to keep a container from starting.
        status, output = host.try_run("mount", "-o", f"remount,{_size_option(volume)}", volume.path)
        if status != 0:
            journal.warning(f"Cannot resize {volume.path}: {output}")
        self._memory_sizes[volume.path] = volume.size_mib


def watch_disks(notify: Callable[[], None]) -> None:
    """Calls `notify` whenever a disk comes or goes, or what is mounted at a disk's place changes."""
    before = None
    while True:
        with contextlib.suppress(OSError):
            now = disks.attachments(), [line for line in host.mounts() if line[4].startswith(DISKS)]
            if now != before:
                notify()
            before = now
        time.sleep(WATCH_SECONDS)


def clear_dead_mounts(mounts: list[Mount]) -> None:
    """A FUSE mount that a container shared with the VM outlives its server, and would block the next one."""
    for folder in {mount.volume.path for mount in mounts if mount.propagation.endswith("shared")}:
        for path in [line[4] for line in reversed(host.mounts()) if is_within(line[4], os.path.realpath(folder))]:
            try:
                os.statvfs(path)
            except OSError as error:
                if error.errno == errno.ENOTCONN:
                    host.try_run("umount", "--lazy", path)


def paths_on_small_tmpfs(container: Container) -> list[str]:
    """The host paths that it writes to on the little tmpfs which COS keeps for mount points."""
    paths = []
    for mount in [each for each in container.mounts if isinstance(each.volume, HostPath)]:
        path = os.path.normpath(mount.volume.path)
        if path.startswith(f"{MOUNT_POINTS}/") and not mount.read_only and not mount.propagation:
            with contextlib.suppress(OSError):
                paths += [path] if os.stat(path).st_dev == os.stat(MOUNT_POINTS).st_dev else []
    return paths


def overfills(volume: Memory) -> bool:
    """Whether it now holds more than its declared size."""
    return bool(volume.size_mib) and shutil.disk_usage(volume.path).used > volume.size_mib * MIB


def _size_option(volume: Memory) -> str:
    return f"size={volume.size_mib}m" if volume.size_mib else "size=50%"


def _is_written_to(path: str, mounts: list[Mount]) -> bool:
    """A named volume's folder is made by the agent, even for those that only read it."""
    own = [mount for mount in mounts if (mount.disk or mount.volume).path == path]
    return any(not mount.read_only or isinstance(mount.volume, Named) for mount in own)


def _make_host_paths(mounts: list[Mount]) -> None:
    """Like `docker run -v`, makes a folder where there is nothing, if a container can write to it."""
    paths = [mount.volume.path for mount in mounts if not isinstance(mount.volume, Named)]
    for path in [path for path in paths if not os.path.exists(path)]:
        is_writable = any(is_within(path, mount.volume.path) and not mount.read_only for mount in mounts)
        try:
            os.makedirs(path if is_writable else EMPTY_FOLDER, exist_ok=True)
        except OSError as error:
            advice = "Most of COS is read-only: use a path under /var or /home, or a disk."
            raise Failure(
                "missing", f"Host path {path} does not exist and cannot be made ({error.strerror}). {advice}"
            ) from None
