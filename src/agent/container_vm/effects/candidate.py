"""Prepares a candidate, and refuses what can be refused while the old containers still serve."""

from __future__ import annotations

from dataclasses import replace

from ..core.actions import Prepare
from ..core.pod import Pod
from ..spec.release import Declaration
from ..system import zones
from ..system.waiting import Waiter
from . import advice, host_paths, inheritance, named_volumes, ownership, preflight, preparation, tidying
from .containers import FoundContainer
from .inheritance import Inheritance
from .vm import Vm


def prepare(vm: Vm, action: Prepare, waiter: Waiter) -> list[Pod]:
    candidate, services = action.declaration, action.services
    host_paths.refuse_those_in_memory(services, candidate, vm.state.good)
    for schedule in filter(None, [service.schedule for service in services]):
        zones.require(schedule.zone_name)
    inheritance.take_stock(vm)
    if action.clears_first:
        tidying.clear_failed_containers(vm, candidate)
    new_folders = [host_paths.files_that_become_folders(service) for service in services]
    pods = preparation.prepare(vm, candidate, services, waiter, is_candidate=True)
    found = vm.containers.all()
    return [_checked(vm, pod, warnings, found) for pod, warnings in zip(pods, new_folders)]


def _checked(vm: Vm, pod: Pod, warnings: list[str], found: list[FoundContainer]) -> Pod:
    for warning in [*warnings, *advice.about_tasks(pod), *advice.about_small_paths(pod)]:
        vm.boot.warn(pod.redactor.text(warning))
    host_paths.refuse_missing(pod)
    running, heritage = {each.id for each in found if each.is_running}, Inheritance.of(vm, pod)
    incoming = [member for member in pod.members if member.id not in running]
    preflight.check(vm.docker, pod, incoming, found)
    heritage.refuse_loss(pod, "missing")
    if vm.state.good or running:
        ownership.record(vm.state, [mount for member in incoming for mount in member.container.mounts])
    # A service overlaps unasked, so it stops first where `container` would be refused.
    held = heritage.contested(pod) if pod.service.id and pod.service.is_switched else None
    return replace(pod, inherits_data=heritage.may_copy_data(pod), contested_path=held.path if held else "")


def vet(vm: Vm, pod: Pod, is_overlap: bool) -> None:
    heritage = Inheritance.of(vm, pod)
    if is_overlap:  # The old containers may have written since the new ones started.
        heritage.refuse_loss(pod, "final")
        heritage.refuse_overlap(pod, "final")
    heritage.check_own_data(pod)


def conclude(vm: Vm, good: Declaration, pods: list[Pod]) -> None:
    """The old containers go now, so that the report can name the volumes that were kept."""
    vm.state.require_saved()
    for pod in pods:
        Inheritance(vm, good, good.services[pod.service.id]).conclude(pod)
    named_volumes.take_stock(vm.state)
    vm.state.save()
    tidying.clear_containers(vm, good, pods)
