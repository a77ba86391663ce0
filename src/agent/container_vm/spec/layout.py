"""The forms that a service's containers can take on the VM.

In the plain form, Docker publishes their ports, and a container that does not change runs on into the next version.
In the switched form, which `overlap` needs, each version has its own copies, so that two versions can run side by
side. The agent's NAT rules (system/switch.py) then send new connections to one of them.

A version also has memory volumes of its own if it is switched, or if a task of its fills them. Otherwise one version
could remove the other's socket, or overwrite its files.
"""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

from . import fingerprints, holder, proxy
from .model import Container, Memory, digest
from .release import Declaration, Service


class Form(NamedTuple):
    """What the agent chose when it deployed a service. It lasts until the service next changes."""

    # With no `services`, this is the whole declaration's key. So it has to last when some are added or removed.
    key: str
    is_switched: bool
    # Only what an earlier agent deployed is without these.
    has_own_memory: bool
    forwards_checks: bool = True


def form_of(service: Service) -> Form:
    forwards_checks = not service.site or service.site.forwards_checks
    return Form(service.key, service.is_switched, service.has_own_memory, forwards_checks)


def for_candidate(declaration: Declaration, good: Declaration | None) -> Declaration:
    before = good.services if good else {}
    services = {key: _as_successor(each, before.get(key)) for key, each in declaration.declared.items()}
    candidate = replace(declaration, services={**declaration.services, **services})
    return proxy.with_edition(candidate, proxy.edition_for(candidate, good))


def _as_successor(service: Service, before: Service | None) -> Service:
    """Turning `overlap` on or off restarts nothing: it takes effect when a container next changes."""
    if before and before.content == service.content:
        return in_form(service, form_of(before))
    if before:
        has_own_memory = before.has_own_memory or bool(_filled_memory(service))
        like_before = in_form(service, Form(service.key, before.is_switched, has_own_memory))
        if like_before.app_fingerprints == before.app_fingerprints:
            return like_before
    return in_form(service, Form(service.key, service.options.overlap, True))


def in_form(service: Service, form: Form) -> Service:
    site = service.site and replace(service.site, forwards_checks=form.forwards_checks)
    service = _with_key(replace(service, site=site), form.key)
    is_switched = form.is_switched and service.has_own_network
    if form.has_own_memory:
        service = _with_own_memory(service, is_switched)
    if not is_switched:
        return service
    salt = digest(sorted(service.app_fingerprints))
    containers = [_copy(each, salt) if each.is_part_of_app else each for each in service.containers]
    return replace(service, containers=containers, is_switched=True)


def for_tasks(service: Service) -> Service:
    """The tasks with copies of the sidecars, in a network of their own that no client reaches."""
    sidecars = [each for each in service.containers if each.role == "sidecar"]
    network = holder.container([], holder.NAME, service.containers)
    copies = [_copy(each, service.key) for each in [network, *sidecars]]
    tasks = [each for each in service.containers if each.role == "task"]
    return replace(service, containers=[*copies, *tasks], ports=[], site=None, is_switched=False)


def _with_key(service: Service, key: str) -> Service:
    containers = [
        replace(each, fingerprint=fingerprints.of_task(key, each.name)) if each.role == "task" else each
        for each in service.containers
    ]
    return replace(service, key=key, containers=containers)


def _copy(container: Container, salt: str) -> Container:
    copy = replace(container, fingerprint=fingerprints.salted(container.fingerprint, salt))
    return holder.without_ports(copy) if copy.role == "holder" else copy


def _filled_memory(service: Service) -> set[Memory]:
    mounts = [mount for each in service.containers if each.role == "task" for mount in each.mounts]
    return {mount.volume for mount in mounts if isinstance(mount.volume, Memory) and not mount.read_only}


def _with_own_memory(service: Service, is_switched: bool) -> Service:
    filled = _filled_memory(service)
    own = {mount.volume for mount in service.mounts if isinstance(mount.volume, Memory)} if is_switched else filled
    salt = service.key if filled else digest(sorted(service.app_fingerprints))
    renamed: dict[object, Memory] = {
        volume: Memory(f"{volume.path}-{salt[:12]}", volume.size_mib, True) for volume in own
    }

    def with_own(container: Container) -> Container:
        mounts = [replace(mount, volume=renamed.get(mount.volume, mount.volume)) for mount in container.mounts]
        if mounts == container.mounts or container.role == "task":
            return replace(container, mounts=mounts)
        return replace(container, mounts=mounts, fingerprint=fingerprints.salted(container.fingerprint, salt))

    return replace(service, containers=list(map(with_own, service.containers)), has_own_memory=True)
