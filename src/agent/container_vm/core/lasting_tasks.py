"""Which finished tasks a new VM need not run again: those whose work does not go with the old one."""

from __future__ import annotations

from typing import Sequence

from ..spec import fingerprints
from ..spec.model import Container, Mount
from ..spec.release import Declaration, Service
from .memory import Memory
from .pod import Member


def finished(memory: Memory) -> dict[str, str]:
    """Those of the good release: from its key in `Memory.tasks_done` to one that means the same on any VM."""
    services = memory.good.services.values() if memory.good else ()
    names = {
        task.fingerprint: fingerprints.of_task(service.content, task.name)
        for service in services
        for task in _tasks(service)
        if _work_lasts(memory, service, task)
    }
    return _renamed(memory.tasks_done, names)


def in_declaration(keys: list[str], declaration: Declaration) -> list[str]:
    """The other way round."""
    names = {
        fingerprints.of_task(service.content, task.name): task.fingerprint
        for service in declaration.services.values()
        for task in _tasks(service)
    }
    return list(_renamed(keys, names).values())


def _work_lasts(memory: Memory, service: Service, task: Container) -> bool:
    """Its work is in its own volumes, in a sidecar or a dependency, or else outside the VM.

    Beside a database that lasts, one that does not is taken for a cache.
    """
    if task.disposable_paths or not all(mount.read_only or _outlives_vm(mount) for mount in task.mounts):
        return False
    near = [memory.serving[key] for key in [service.id, *(memory.good.needs[service.id] if memory.good else ())]]
    if not all(side.pod for side in near):  # Only its image tells whether a container has a VOLUME.
        return False
    # A task cannot reach the app's own files, and the app's uploads say nothing of its database.
    members = [each for side in near for each in side.members if each.is_declared and each.container != service.main]
    has_lasting_data = any(map(_outlives_vm, [mount for each in members for mount in each.container.mounts]))
    return has_lasting_data or not any(map(_holds_data, members))


def _outlives_vm(mount: Mount) -> bool:
    return bool(not mount.read_only and mount.disk and not mount.disk.device_name.startswith("local-ssd-"))


def _holds_data(member: Member) -> bool:
    writes = any(mount.writes_lasting_data for mount in member.container.mounts)
    return writes or bool(member.undeclared_volumes or member.container.disposable_paths)


def _tasks(service: Service) -> list[Container]:
    return [each for each in service.containers if each.role == "task"]


def _renamed(keys: Sequence[str], names: dict[str, str]) -> dict[str, str]:
    """A key is a task's fingerprint, and then its image: see `task_key`."""
    parts = {key: key.partition(" ") for key in keys}
    return {key: names[name] + space + image for key, (name, space, image) in parts.items() if name in names}
