"""What the run of a scheduled service needs, besides a start."""

from __future__ import annotations

from ..core.actions import Alert, Renew
from ..core.pod import Pod
from ..spec.errors import Failure
from ..system import disks
from ..system.waiting import Waiter
from . import leftovers, preparation
from .vm import Vm


def renew(vm: Vm, action: Renew, waiter: Waiter) -> Pod:
    """The last run's container has stayed until now, for its logs."""
    service = action.pod.service
    used = [each for each in vm.containers.ours() if each.fingerprint == service.main.fingerprint]
    if any(each.is_running for each in used) or not vm.containers.remove_all(used):
        raise Failure("transient", "Its last container is still there.")
    leftovers.sweep(vm)
    # Between runs, no container shows that a disk has been swapped.
    vm.volumes.take_over([mount for mount in service.main.mounts if mount.disk and disks.device_number(mount.disk)])
    (pod,) = preparation.prepare(vm, action.good, [action.good.services[service.id]], waiter, is_candidate=False)
    return pod


def alert(vm: Vm, action: Alert, waiter: Waiter) -> None:
    problem = waiter.call(lambda: vm.logging.write_error({"service": action.name, "message": action.cause}))
    if problem:
        vm.boot.warn(f"Cloud Logging was not told of a failed run, so no alert has seen it. {problem}")
