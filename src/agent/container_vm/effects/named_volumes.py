"""Named volumes: folders on the disk `volumes`. The agent makes them, and never removes one."""

from __future__ import annotations

import os
import shutil
import stat

from ..spec.model import Mount, Named
from ..spec.paths import VOLUMES_DISK as DISK
from ..spec.release import Declaration
from ..store.state import State
from ..system import disks, folders, host, journal
from .vm import Vm

# No volume's name begins with a dot.
DRAFT = ".filling"


def make_missing(vm: Vm, users: list[tuple[Mount, str]]) -> None:
    """`users` are in order of dependency, each with the id of the image to fill the volume from, if any."""
    for volume in dict.fromkeys(mount.volume for mount, _ in users):
        if isinstance(volume, Named) and not os.path.isdir(volume.path) and disks.is_mounted(volume.disk):
            journal.info(f"Making volume {volume.name}.")
            _make(vm, volume, [(mount.target, image) for mount, image in users if mount.volume == volume])


def _make(vm: Vm, volume: Named, sources: list[tuple[str, str]]) -> None:
    """It gets its name only when it is whole, so a crash leaves no half of one."""
    draft = os.path.join(volume.disk.path, DRAFT)
    shutil.rmtree(draft, ignore_errors=True)
    os.mkdir(draft)
    os.chmod(draft, 0o755)
    for target, image in dict.fromkeys(sources) if all(image for _, image in sources) else ():
        if not os.listdir(draft):
            _fill(vm, draft, target, image)
    os.rename(draft, volume.path)
    host.run("sync", "-f", volume.path)


def _fill(vm: Vm, draft: str, target: str, image: str) -> None:
    """With no files, the first owner stands."""
    own = os.stat(draft)
    with vm.containers.sample_volume(image, target) as source:
        if source and (os.listdir(source) or (own.st_uid, own.st_gid, stat.S_IMODE(own.st_mode)) == (0, 0, 0o755)):
            folders.copy(source, draft)


def take_stock(state: State) -> None:
    """Call it before the disk is unmounted. Its volumes can be named after that, for as long as it is attached."""
    if disks.is_mounted(DISK):
        names = [name for name in folders.names(DISK.path) if name[0] != "."]
        state.named_volumes = sorted(name for name in names if os.path.isdir(os.path.join(DISK.path, name)))


def unused(state: State, good: Declaration | None) -> list[str]:
    if not good or not state.named_volumes:
        return []
    used = {mount.volume.name for mount in good.mounts if isinstance(mount.volume, Named)}
    is_there = os.path.isdir if disks.is_mounted(DISK) else lambda _: os.path.exists(disks.device_of(DISK))
    return [name for name in state.named_volumes if name not in used and is_there(os.path.join(DISK.path, name))]
