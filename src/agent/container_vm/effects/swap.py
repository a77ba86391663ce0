"""Stops some containers and starts others. All that can be asked of Docker beforehand is, to keep the gap short."""

from __future__ import annotations

import re
from dataclasses import replace

from ..core.actions import Swap
from ..core.pod import Member, Pod
from ..spec.errors import Failure, Kind
from ..system import certificates, firewall, proxy_routes
from ..system.docker import DockerError
from ..system.volumes import clear_dead_mounts
from ..system.waiting import Waiter
from . import hosts, mounts, own_certificates, ownership, preparation
from .containers import FoundContainer
from .inheritance import Inheritance
from .vm import Vm

# What Docker says of a container whose own files are broken, as after a power cut. No retry mends that.
DAMAGED = re.compile(
    r"RWLayer|overlay|snapshot|marked for removal|task \S+ already exists|container with (given )?id exists", re.I
)


def swap(vm: Vm, action: Swap, waiter: Waiter) -> Pod | None:
    state, pod = vm.state, action.pod
    found = {each.id: each for each in vm.containers.all() if each.service == action.service}
    if action.is_candidate and (state.ownership_before or not state.good or state.good.is_mixed):
        state.require_saved()
    # Copies of sidecars, which have no main container, inherit nothing.
    heir = pod if pod and action.is_candidate and pod.member("main") else None
    if heir and action.is_overlap:
        Inheritance.of(vm, heir).refuse_overlap(heir, "missing")

    stopping = [found[each] for each in action.stop if each in found]
    vm.containers.stop_all(stopping, state.good)
    if not pod:
        return None
    running = {each for each in found if found[each].is_running and each not in action.stop}
    if action.is_candidate:
        # A failure is final if the old containers were stopped for this, or each retry would be another outage.
        waiting = [member for member in pod.members if member.id not in running]
        _take_volumes(
            vm, pod, waiting if action.hands_data_over else action.start, "final" if stopping else "transient"
        )
    else:
        _give_volumes_back(vm, pod, action.start, is_alone=running <= pod.ids)
    if heir and not action.is_overlap:
        pod = _inherit(vm, heir, action, running, waiter)

    for member in pod.members:
        if any(each.fingerprint == member.fingerprint for each in action.start):
            _start(vm, pod, member, found.get(member.id), action.is_candidate)
    return pod


def _take_volumes(vm: Vm, pod: Pod, members: list[Member], failure_kind: Kind) -> None:
    taken = [mount for member in members for mount in member.container.mounts]
    try:
        vm.volumes.take_over(taken)
        if taken and (vm.state.good or vm.state.displaced):  # A disk that has only now been mounted has no record yet.
            ownership.record(vm.state, taken)
            vm.state.save()
        ownership.set_declared(taken)
    except (Failure, OSError) as error:
        raise pod.failure(failure_kind, f"Cannot hand the volumes to the new containers. {error}") from None


def _give_volumes_back(vm: Vm, pod: Pod, members: list[Member], is_alone: bool) -> None:
    given = [mount for member in members for mount in member.container.mounts]
    vm.volumes.take_over(given)
    ownership.set_declared(given)
    if is_alone and not vm.state.is_deploying:
        ownership.undo(vm.state, pod.service.mounts)


def _inherit(vm: Vm, pod: Pod, action: Swap, running: set[str], waiter: Waiter) -> Pod:
    inheritance = Inheritance.of(vm, pod)
    if inheritance.is_outdated(pod):
        (remade,) = preparation.prepare(vm, pod.declaration, [pod.service], waiter, is_candidate=True)
        pod = replace(remade, inherits_data=pod.inherits_data)
    if action.hands_data_over:
        inheritance.hand_over(pod, [member for member in pod.members if member.id not in running])
    return pod


def _start(vm: Vm, pod: Pod, member: Member, found: FoundContainer | None, is_candidate: bool) -> None:
    container = member.container
    live = replace(found.live, status="exited") if found else None
    problem = mounts.wrong_mount(vm, pod.service, container, live)
    if problem:
        raise pod.failure("transient", problem)
    if member.role in ("holder", "proxy") and (vm.switch.routes or any(proxy_routes.backends().values())):
        # It may get the address of one that has just crashed.
        addresses = vm.containers.addresses()
        vm.switch.keep_only(addresses)
        proxy_routes.keep_only(addresses)
    if pod.service.edition and vm.state.good and not is_candidate:
        certificates.forget(pod.service.edition.settings, own_certificates.superseded(vm.state.good))
    clear_dead_mounts(container.mounts)
    if hosts.is_given(pod.service, container):
        holder = pod.member("holder")
        network = holder and vm.docker.inspect(holder.id)
        hosts.write(vm.state.memory, pod.service, container, network.address if network else "")
    try:
        vm.docker.start(member.id)
    except DockerError as error:
        is_damaged = not error.is_disk_full and bool(DAMAGED.search(error.reason))
        if is_damaged:  # Otherwise it stays: the cause is usually outside it, like a log collector.
            vm.docker.remove(member.id)
        has_lost_chain = "iptables failed" in error.reason
        if has_lost_chain:
            firewall.drop_dead_ends(pod.service.ports, vm.containers.addresses())
        is_own_fault = is_candidate and not (is_damaged or has_lost_chain or error.is_disk_full or error.status == 404)
        message = f"{member.title} could not start. {error.message}"
        raise pod.failure("final" if is_own_fault else "transient", message) from None
    if member.role == "holder" and pod.service.is_switched:
        live = vm.docker.inspect(member.id)
        if live:
            vm.switch.allow_hairpin(live.pid)
