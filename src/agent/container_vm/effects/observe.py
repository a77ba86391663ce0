"""Takes the snapshot that a decision is made from. It changes nothing on the VM."""

from __future__ import annotations

import math
import os

from ..core.actions import CONTAINERS, TRAFFIC, Probe
from ..core.facts import Done, Found, Seen, Work, task_key
from ..core.memory import Memory, Timetable, Trial
from ..spec import paths
from ..spec.errors import Failure
from ..spec.release import Declaration, Service
from ..system import clock, disks, firewall, host, listeners, proxy_routes, zones
from . import mounts
from .containers import FoundContainer
from .vm import Vm

FIREWALL_SECONDS = 2
# How old the lines of a running container may be when it fails.
OUTPUT_SECONDS = 0.5
LEAST_FREE_BYTES = 32 << 20


class Observer:
    def __init__(self, vm: Vm) -> None:
        self.attachments = disks.attachments()
        self.containers: list[FoundContainer] = []
        self._vm = vm
        self._firewall_read_at = -math.inf
        self._is_firewall_whole = True
        # By id: the state that a container was in when its lines were read, when that was, and the lines.
        self._outputs: dict[str, tuple[object, float, str]] = {}

    def observe(self, memory: Memory, done: list[Done], under_way: dict[str, Work]) -> Seen:
        """Take `done` first: then what Docker says is no older than any action that has ended."""
        seen = Seen(done=done, under_way=under_way, epoch=self._vm.docker.epoch())
        seen.changed_disks = self._changed_disks()
        has_acted = any(map(changes_rules, (each.action.lane for each in done)))
        is_firewall_due = has_acted or clock.now() >= self._firewall_read_at + FIREWALL_SECONDS
        rules = firewall.read() if is_firewall_due and not any(map(changes_rules, under_way)) else None
        try:
            self.containers = self._vm.containers.all()
            seen.containers = {each.id: self._describe(each, memory, done) for each in self.containers}
        except Failure as failure:
            seen.outage = failure.message
        if not seen.outage and _has_bad_news(seen, memory):
            seen.outage = self._what_is_stopping(seen.epoch)
        if rules is not None and not seen.outage:
            is_switch_whole = self._vm.switch.compare_with(rules)
            self._is_firewall_whole = firewall.is_whole(rules, seen.epoch, runs_by_address(self.containers))
            self._is_firewall_whole &= is_switch_whole
            self._firewall_read_at = clock.now()
        seen.routes, seen.backends = self._vm.switch.routes, proxy_routes.backends()
        seen.is_firewall_whole = self._is_firewall_whole
        seen.machine_fault = (
            _machine_fault(seen, memory.good) if memory.good and memory.good.options.health_port else ""
        )
        schedules = [each.schedule for release in memory.releases for each in release.services.values()]
        seen.zones = {each.zone_name: zones.read(each.zone_name) for each in schedules if each}
        seen.clock_shift = clock.as_unix_time(0)
        self._outputs = {each: output for each, output in self._outputs.items() if each in seen.containers}
        return seen

    def _what_is_stopping(self, epoch: str) -> str:
        """Either takes containers and mounts away, which is no crash and ends no job."""
        if host.is_shutting_down():
            return "The VM is shutting down."
        return "Docker is restarting." if host.is_docker_stopping() or self._vm.docker.epoch() != epoch else ""

    def _changed_disks(self) -> frozenset[str]:
        before, self.attachments = self.attachments, disks.attachments()
        return frozenset(disks.name_of(link) for link, _ in before ^ self.attachments)

    def _describe(self, found: FoundContainer, memory: Memory, done: list[Done]) -> Found:
        live, label = found.live, found.label
        services = [side.service for side in memory.sides_of(found.service)]
        declared = [(each, own) for each in services for own in each.containers if own.fingerprint == found.fingerprint]
        is_holder = found.is_running and label is not None and label.role == "holder"
        ports = (
            [port for each, _ in declared for port in each.app_ports]
            if is_holder and found.service in memory.trials
            else []
        )
        return Found(
            id=found.id,
            name=found.name,
            role=label.role if label else "",
            fingerprint=found.fingerprint,
            is_running=found.is_running,
            started_at=max(live.started_at, 0),
            revision=label.revision if label else "",
            exit_code=live.exit_code,
            was_out_of_memory=live.was_out_of_memory,
            address=live.address,
            sources=tuple(source for source, _ in live.binds.values()),
            wrong_mount=mounts.wrong_mount(self._vm, *declared[0], live) if declared and found.is_running else "",
            open_ports=frozenset(port for port in ports if listeners.is_open(live.pid, port)),
            connections=_connections(found, services) if found.service in memory.draining_since else None,
            output=self._output(found, memory, done),
            completed_task=task_key(found.fingerprint, found.image_id) if found.is_completed_task else "",
            service=found.service,
        )

    def _output(self, found: FoundContainer, memory: Memory, done: list[Done]) -> str:
        """It is read while the container is on trial, when it fails a probe, and once when it has exited."""
        state, now = (found.is_running, found.live.started_at), clock.now()
        state_before, read_at, output = self._outputs.get(found.id, (None, -math.inf, ""))
        if found.is_running:
            has_failed = any(
                isinstance(action, Probe) and action.member.id == found.id and value for action, value, _ in done
            )
            is_on_trial = found.service in memory.trials and found.fingerprint in memory.trials[found.service].runs
            is_due = (has_failed or is_on_trial) and now >= read_at + OUTPUT_SECONDS
        else:
            is_due = state != state_before and _should_run(found, memory)
        if is_due and found.live.started_at > 0 and found.label and found.label.role != "holder":
            output = self._vm.containers.output(found.id)
            self._outputs[found.id] = state, now, output
        return output


def runs_by_address(containers: list[FoundContainer]) -> dict[str, str]:
    return {each.live.address: f"{each.id} {each.live.started_at}" for each in containers if each.live.address}


def changes_rules(lane: str) -> bool:
    return lane == TRAFFIC or lane.startswith(CONTAINERS)


def _should_run(found: Found | FoundContainer, memory: Memory) -> bool:
    runs = [side.runs.get(found.fingerprint) for side in memory.sides_of(found.service)]
    launch = memory.timetables.get(found.service, Timetable()).run
    return bool(launch and launch.container == found.id) or any(run and run.phase in ("up", "asked") for run in runs)


def _has_bad_news(seen: Seen, memory: Memory) -> bool:
    stopped = [each for each in seen.containers.values() if each.started_at and not each.is_running]
    has_failed = memory.rollout and any(each.failure for each in seen.done)
    has_lost_mount = any(each.wrong_mount for each in seen.running)
    return (
        bool(has_failed)
        or has_lost_mount
        or any(_is_deaf(seen, trial) for trial in memory.trials.values())
        or any(_should_run(each, memory) for each in stopped)
    )


def _is_deaf(seen: Seen, trial: Trial) -> bool:
    """Its ports are read through its holder, which Docker may have killed and not yet say so."""
    holder = trial.pod and trial.pod.member("holder")
    found = holder and seen.containers.get(holder.id)
    return bool(found and trial.service.app_ports and trial.main_run.has_passed and not found.open_ports)


def _connections(found: FoundContainer, services: list[Service]) -> int | None:
    if found.live.address:
        return listeners.connections(found.live.pid)
    host_ports = [port for each in services for port in each.host_ports]
    is_apps = found.is_running and (not found.label or found.label.role == "main")
    return (
        listeners.connections(found.live.pid, host_ports)
        if is_apps and found.live.is_on_host_network and host_ports
        else None
    )


def _machine_fault(seen: Seen, good: Declaration) -> str:
    if seen.outage:
        return "Docker does not answer"
    if not _has_free_space():
        return "its boot disk is full or failing"
    detached = [disk.device_name for disk in good.disks if not os.path.exists(disks.device_of(disk))]
    return f"disk {detached[0]} is not attached" if detached else ""


def _has_free_space() -> bool:
    try:
        space = os.statvfs(paths.STORE)
    except OSError:
        return False
    return not space.f_flag & os.ST_RDONLY and space.f_bfree * space.f_frsize >= LEAST_FREE_BYTES
