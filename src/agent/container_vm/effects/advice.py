"""Warnings about a service that runs, but likely not as its author meant."""

from __future__ import annotations

import os
import time

from ..core.pod import Member, Pod
from ..spec import paths, proxy
from ..spec.model import Memory, is_within
from ..spec.release import Declaration
from ..store.state import State
from ..system import certificates, listeners, operating_system, volumes
from . import leftovers, own_certificates
from .containers import FoundContainer
from .vm import Vm

MAX_VOLUMES_NAMED = 3
# src/constructs/vm/vm-age.ts has the same.
OLD_SYSTEM_DAYS = 90


def about_pod(pod: Pod, containers: list[FoundContainer]) -> list[str]:
    pids = [each.live.pid for each in containers if each.id == pod.members[0].id and each.is_running]
    missing = [
        f"Host path {path} does not exist, so container {member.container.full_name} has an empty folder in its "
        "place, and is started again once it is there. If the startup script writes it, reboot the VM: that runs only "
        "at boot."
        for member in pod.members
        for path in member.missing_paths
    ]
    ports = about_ports(pod, pids[0]) if pids else []
    return [*ports, *missing, *about_small_paths(pod)]


def about_small_paths(pod: Pod) -> list[str]:
    return [
        f"Host path {path} of container {member.container.full_name} is on {paths.MOUNT_POINTS} itself, which holds "
        "256 KiB, runs no program and is emptied at each boot. Use a path under /var or /home, or a disk."
        for member in pod.members
        for path in volumes.paths_on_small_tmpfs(member.container)
    ]


def about_tasks(pod: Pod) -> list[str]:
    mounts = [each for each in pod.main.container.mounts if not each.read_only and os.path.isdir(each.volume.path)]
    lasting = [each.target for each in mounts if not isinstance(each.volume, Memory)]
    return [
        f"{task.title} does not have the app's volume at {target}, so whatever it writes there is lost. If it needs "
        "that data, give it the volume in its own volumes."
        for task in pod.members
        if task.role == "task" and task.container.image == pod.main.container.image
        for target in [*lasting, *pod.main.undeclared_volumes]
        if not any(is_within(target, own) for own in task.container.targets)
    ]


def about_ports(pod: Pod, pid: int) -> list[str]:
    """`pid` is any process in the containers' network."""
    service = pod.service
    ways_in = [(f"Port {on_host} is mapped to {inside}", inside) for on_host, inside, _ in service.ports]
    if service.site:
        ways_in.append((f"The proxy sends requests to port {service.site.port}", f"{service.site.port}/tcp"))
    warnings = []
    for way_in, inside in ways_in:
        port, _, protocol = inside.partition("/")
        addresses = listeners.addresses(pid, int(port), protocol)
        if addresses and all(address.is_loopback for address in addresses):
            warnings.append(
                f"{way_in}, where {service.id or 'the app'} listens only on loopback ({addresses[0]}), so nothing can "
                "reach it. Make the app listen on 0.0.0.0."
            )
    return warnings


def about_exposed_check(member: Member) -> str:
    return (
        f"The health check of container {member.container.full_name} has a secret or sensitive value in its command, "
        "and the image has no sh to keep that out of Docker's events, which go to Cloud Logging. Have the check read "
        "the value from env, or check by HTTP or TCP."
    )


def about_proxy(vm: Vm, good: Declaration) -> list[str]:
    if not good.edition:
        return []
    sites = [*good.sites.values()]
    warnings = own_certificates.expiry_warnings(vm, sites)
    if missing := certificates.missing(good.edition.settings, own_certificates.uncovered(vm, sites)):
        warnings.append(
            f"The proxy has no certificate yet for {', '.join(missing)}, and asks again less and less often. Each "
            "domain has to resolve to this VM, with port 80 open to the internet. The proxy's log has the authority's "
            "answer. Once that is mended, a deploy or `container-vm restart` makes it ask at once."
        )
    if superseded := own_certificates.superseded(good):
        warnings.append(
            f"The proxy still has the authority's certificate for {', '.join(superseded)}, and may serve that in place "
            "of your own. `container-vm restart VM _proxy` drops it, and ends the open connections."
        )
    if len(sites) > 1 and good.edition != proxy.newest_edition(good.edition.settings):
        warnings.append(
            "The proxy is as an earlier release of the library made it, so that no site loses its connections. To "
            "update it, deploy all of its sites at once, as with a new redeployToken (redeploy_token in modules)."
        )
    return warnings


def about_operating_system() -> list[str]:
    name, build_time = operating_system.release()
    days = (time.time() - build_time) / 86_400
    warning = (
        f"The operating system, {name}, is {days:.0f} days old and does not patch itself. Update it with a new VM, as "
        'the manual says under "OS updates".'
    )
    return [warning] if build_time and days > OLD_SYSTEM_DAYS else []


def about_leftovers(state: State) -> list[str]:
    kept = [(name, each) for name, each in state.leftovers.items() if each.folder and os.path.exists(each.folder)]
    warnings = [leftovers.describe(name, leftover) for name, leftover in reversed(kept[-MAX_VOLUMES_NAMED:])]
    if len(kept) > MAX_VOLUMES_NAMED:
        older = len(kept) - MAX_VOLUMES_NAMED
        warnings.append(f"Older volumes with data were kept too ({older}): see `docker volume ls -f dangling=true`.")
    return warnings
