"""Keeps a copy of the VM's records on the disk `volumes`, where the next VM finds them.

They are the certificates, the history, the finished tasks and the schedules' last runs. The working copy stays on the
boot disk, so nothing that runs depends on the other disk, and nothing restarts when that is attached.
"""

from __future__ import annotations

import contextlib
import json
import math
from pathlib import Path
from typing import Callable

from ..core import lasting_tasks
from ..core.memory import Memory
from ..spec import paths, proxy
from ..spec.errors import Failure
from ..spec.model import Disk
from ..spec.paths import VOLUMES_DISK as DISK
from ..spec.release import Declaration
from ..store import timetables
from ..system import clock, disks, host, journal
from .vm import Vm

FORMAT = 1
# No volume's name begins with a dot.
FOLDER = Path(DISK.path) / ".container-vm"
# Tells a VM's first disk from one that takes its place.
HAD_A_DISK = paths.STORE / "had-volumes"
RETRY_SECONDS = 30


class Records:
    def __init__(self, vm: Vm) -> None:
        self._vm = vm
        self._start_over(0)

    def _start_over(self, device: int) -> None:
        self._device = device
        self._is_read = False
        # The finished tasks that the disk has, and those whose work may be on the disk whose place it took.
        self._tasks: list[str] = []
        self._earlier_tasks: tuple[str, ...] = ()
        # By path on the disk.
        self._written: dict[Path, bytes] = {}
        self._retry_at = 0.0
        self.problem = ""

    def take(self, wanted: Declaration | None, memory: Memory) -> None:
        """Call it before each decision, so that a new VM has them before it starts anything."""
        device = _device_for(wanted, memory.good)
        if device != self._device:
            self._start_over(device)
        if device and not self._is_read:
            self._on_disk(lambda: self._read(memory))
        done = lasting_tasks.in_declaration(self._tasks, wanted) if wanted and self._tasks else []
        memory.tasks_done = tuple(dict.fromkeys([*memory.tasks_done, *done]))

    def save(self, memory: Memory) -> None:
        if not self._is_read or not memory.good:
            return
        self._note_finished_tasks(memory, memory.good)
        documents = {
            FOLDER / "tasks.json": {"format": FORMAT, "done": self._tasks},
            FOLDER / "history.json": self._vm.history.document(),
            FOLDER / timetables.FILE: timetables.encode(memory.timetables),
            **{FOLDER / "certificates" / each.name: host.read_json(each) for each in proxy.CERTIFICATES.glob("*.json")},
        }
        # Traefik's file is empty before its first certificate, and broken while it writes one.
        contents = {path: json.dumps(document).encode() for path, document in documents.items() if document}
        changed = {path: content for path, content in contents.items() if content != self._written.get(path)}
        if changed:
            self._on_disk(lambda: self._write(changed))

    def _note_finished_tasks(self, memory: Memory, good: Declaration) -> None:
        """None is forgotten while a service is missing, as it may be that one's."""
        finished = lasting_tasks.finished(memory).items()
        done = [key for own, key in finished if key in self._tasks or own not in self._earlier_tasks]
        is_whole = not good.is_mixed and all(side.pod for side in memory.serving.values())
        self._tasks = sorted({*done, *([] if is_whole else self._tasks)})

    def _read(self, memory: Memory) -> None:
        self._vm.history.add_earlier(host.read_json(FOLDER / "history.json"))
        memory.timetables = {**timetables.decode(host.read_json(FOLDER / timetables.FILE)), **memory.timetables}
        for stored in (FOLDER / "certificates").glob("*.json"):
            if not host.read_json(proxy.CERTIFICATES / stored.name):
                host.write_file(proxy.CERTIFICATES / stored.name, stored.read_bytes())
        with contextlib.suppress(KeyError, TypeError):
            document = host.read_json(FOLDER / "tasks.json")
            self._tasks = list(map(str, document["done"])) if document["format"] == FORMAT else []
        self._earlier_tasks = memory.tasks_done if HAD_A_DISK.exists() else ()
        host.write_file(HAD_A_DISK, b"")
        self._is_read = True

    def _write(self, contents: dict[Path, bytes]) -> None:
        FOLDER.mkdir(mode=0o700, exist_ok=True)
        for path, content in contents.items():
            host.write_file(path, content)
            self._written[path] = content

    def _on_disk(self, work: Callable[[], None]) -> None:
        """A failure costs no deploy."""
        if clock.now() < self._retry_at and not disks.is_mounted(DISK):
            return
        try:
            with self._vm.volumes.visit(DISK) as is_there:
                if is_there:
                    work()
            self.problem = ""
        except (Failure, OSError) as error:
            problem = f"A new VM would not get this one's certificates, history and finished tasks. {error}"
            if problem != self.problem:
                journal.warning(problem)
            is_lasting = isinstance(error, Failure) and error.kind == "missing"
            self.problem, self._retry_at = problem, math.inf if is_lasting else clock.now() + RETRY_SECONDS


def _device_for(*declarations: Declaration | None) -> int:
    """The disk's device number. It is 0 if there is none, or if a container mounts all of it and would see the keys."""
    mounts = [mount for each in declarations if each for mount in each.mounts]
    is_taken = any(isinstance(each.volume, Disk) and each.volume.device_name == DISK.device_name for each in mounts)
    return disks.device_number(DISK) if any(declarations) and not is_taken else 0
