"""Persistent disks. Nothing here writes to a disk that it does not understand."""

from __future__ import annotations

import contextlib
import errno
import glob
import os
import re
import time

from ..spec import paths
from ..spec.errors import Failure
from ..spec.model import Disk
from . import host, journal
from .metadata import Metadata
from .waiting import Waiter

LINKS = "/dev/disk/by-id/google-"
DEVICE_WAIT_SECONDS = 10
BLANK_BYTES = 4 * 1024 * 1024
# The statuses of blkid for "no signature", and of fsck for "errors were repaired".
NOTHING_FOUND = 2
REPAIRED = (1, 2, 3)


def device_of(disk: Disk) -> str:
    link = f"{LINKS}{disk.device_name}"
    # An NVMe local SSD is linked by its number, whatever its device name.
    if re.fullmatch("local-ssd-[0-9]+", disk.device_name) and not os.path.lexists(link):
        link = LINKS + disk.device_name.replace("ssd", "nvme-ssd")
    return link + (f"-part{disk.partition}" if disk.partition else "")


def name_of(link: str) -> str:
    """The device name that one of `device_of`'s links is for."""
    return re.sub("-part[0-9]+$", "", link[len(LINKS) :]).replace("local-nvme-ssd", "local-ssd")


def device_number(disk: Disk) -> int:
    """0 if it is not attached."""
    with contextlib.suppress(OSError):
        return os.stat(device_of(disk)).st_rdev
    return 0


def is_mounted(disk: Disk) -> bool:
    try:
        return os.stat(disk.path).st_dev == os.stat(device_of(disk)).st_rdev
    except OSError:
        return False


def is_mounted_for(disk: Disk, pid: int, targets: list[str]) -> bool:
    """A container keeps the mounts that it started with, whatever the host has mounted since."""
    with contextlib.suppress(OSError):
        device = os.stat(device_of(disk)).st_rdev
        # A process that has changed its root sees none of them, which proves nothing.
        devices = {mount[2] for mount in host.mounts(pid) if mount[4] in targets}
        return not devices or f"{os.major(device)}:{os.minor(device)}" in devices
    return True  # The process has just ended.


def attachments() -> frozenset[tuple[str, int]]:
    """Each disk's link and device number. They change whenever one is attached, detached or swapped."""
    found = set()
    for link in glob.glob(f"{LINKS}*"):
        with contextlib.suppress(OSError):
            found.add((link, os.stat(link).st_rdev))
    return frozenset(found)


class Disks:
    def __init__(self, metadata: Metadata) -> None:
        self._metadata = metadata
        self._sizes: dict[str, int] = {}
        self._missing_since: dict[str, float] = {}

    def prepare(self, disk: Disk, writable: bool, waiter: Waiter) -> None:
        """Mounts it if its mount point is free. Otherwise only makes sure that it can be mounted."""
        if is_mounted(disk):
            self._allow_writes(disk, writable)
            self.grow(disk)
            return
        self._await_device(disk, waiter)
        if host.is_mount_point(disk.path):
            _ensure_filesystem(disk, may_format=not self._is_attached_read_only(disk, writable))
        else:
            self._mount(disk, writable)

    def take_over(self, disk: Disk, writable: bool) -> None:
        """Another service may have mounted it meanwhile, only to read."""
        if is_mounted(disk):
            self._allow_writes(disk, writable)
        else:
            self._mount(disk, writable)

    def _allow_writes(self, disk: Disk, writable: bool) -> None:
        if writable and _is_mounted_read_only(disk):
            self._is_attached_read_only(disk, writable)
            host.run("mount", "-o", "remount,rw", disk.path)

    def _mount(self, disk: Disk, writable: bool) -> None:
        device = device_of(disk)
        read_only = self._is_attached_read_only(disk, writable)
        if host.is_mount_point(disk.path):  # Another partition, or a disk that has since been detached.
            host.run("umount", "--lazy", disk.path)
        _ensure_filesystem(disk, may_format=not read_only)
        is_ours_alone = not read_only and not is_in_use(device)
        if is_ours_alone:
            _check(disk, "-p")
        os.makedirs(disk.path, exist_ok=True)
        options = "rw" if writable else "ro,noload" if read_only else "ro"
        mount = ("mount", "-t", "ext4", "-o", options, device, disk.path)
        host.run(*mount)
        self._sizes.pop(device, None)
        # Growing while mounted is safer and quicker, but the kernel refuses it for some filesystems.
        if not self.grow(disk) and is_ours_alone:
            host.run("umount", disk.path)
            _check(disk, "-pf")
            journal.warning(host.try_run("resize2fs", device)[1])
            host.run(*mount)

    def grow(self, disk: Disk) -> bool:
        """Fills a mounted disk that has become larger. False if that was tried, and failed."""
        if not is_mounted(disk) or _is_mounted_read_only(disk):
            return True
        device = device_of(disk)
        with open(device, "rb") as file:
            size = file.seek(0, os.SEEK_END)
        if self._sizes.get(device) == size:
            return True
        self._sizes[device] = size
        status, output = host.try_run("resize2fs", device)
        if status != 0:
            journal.warning(f"Cannot grow disk {disk.device_name} while it is mounted: {output}")
        return status == 0

    def _is_attached_read_only(self, disk: Disk, writable: bool) -> bool:
        read_only = self._metadata.is_read_only_disk(disk.device_name)
        if read_only and writable:
            raise _unusable(disk, "is attached read-only", "Attach it read-write, or mount it read-only.")
        return read_only

    def _await_device(self, disk: Disk, waiter: Waiter) -> None:
        """Only the first try waits, so that a disk that is gone for good holds nothing else up."""
        device = device_of(disk)
        deadline = self._missing_since.setdefault(device, time.monotonic()) + DEVICE_WAIT_SECONDS
        waiter.until(lambda: os.path.exists(device) or time.monotonic() > deadline)
        if not os.path.exists(device):
            # Terraform changes the metadata first, and attaches a disk afterwards.
            failure = _unusable(disk, f"is not at {device}", "Attach it to the VM under that device name.")
            raise Failure("transient", failure.message)
        self._missing_since.pop(device, None)


def _unusable(disk: Disk, problem: str, advice: str) -> Failure:
    partition = f", partition {disk.partition}," if disk.partition else ""
    return Failure("missing", f"Disk {disk.device_name}{partition} {problem}. {advice}")


def _ensure_filesystem(disk: Disk, may_format: bool) -> None:
    device = device_of(disk)
    status, output = host.try_run("blkid", "-p", "-o", "export", device)
    if status not in (0, NOTHING_FOUND):
        raise _unusable(disk, f"cannot be identified ({output or status})", "It was left untouched.")
    found = dict(line.split("=", 1) for line in output.splitlines() if "=" in line)
    # A format that was cut short leaves a disk that is neither blank nor usable. This file tells it from data.
    formatting = paths.STORE / f"formatting-{os.path.basename(device)}"
    if "PTTYPE" in found and not disk.partition:
        raise _unusable(disk, "has a partition table", "It was left untouched: say which partition to mount.")
    if found.get("TYPE", "ext4") != "ext4":
        raise _unusable(
            disk, f"holds {found['TYPE']}, not ext4", "It was left untouched: attach an ext4 or blank disk."
        )
    if "TYPE" not in found:
        if not may_format:
            raise _unusable(disk, "has no filesystem and is attached read-only", "Attach it read-write once.")
        if not formatting.exists() and not _is_blank(device):
            raise _unusable(disk, "has no filesystem but is not blank", "It was left untouched: format it yourself.")
        journal.info(f"Formatting blank disk {disk.device_name}.")
        host.write_file(formatting, b"")
        host.run("mkfs.ext4", "-q", "-m", "0", device)
    formatting.unlink(missing_ok=True)


def _is_blank(device: str) -> bool:
    """Every known format keeps its headers at one end or the other."""
    with open(device, "rb") as file:
        head = file.read(BLANK_BYTES)
        file.seek(max(file.seek(0, os.SEEK_END) - BLANK_BYTES, 0))
        return bool(head) and not head.strip(b"\0") and not file.read().strip(b"\0")


def is_in_use(device: str) -> bool:
    """True while it is mounted anywhere, even if only inside a container."""
    try:
        os.close(os.open(device, os.O_RDONLY | os.O_EXCL))
    except OSError as error:
        return error.errno == errno.EBUSY
    return False


def _check(disk: Disk, options: str) -> None:
    status, output = host.try_run("fsck.ext4", options, device_of(disk))
    if status in REPAIRED:
        journal.warning(f"Repaired the filesystem on disk {disk.device_name}: {output}")
    elif status != 0:
        raise _unusable(disk, f"failed its check ({output[-300:]})", "Take a snapshot, then run fsck.ext4 on it.")


def _is_mounted_read_only(disk: Disk) -> bool:
    return bool(os.statvfs(disk.path).f_flag & os.ST_RDONLY)
