"""What passes from one service to another between two releases, and so must never be had by both at once.

That is a writable folder, a port that Docker publishes, or a container's name, with which its VOLUME's data goes. So a
database that is renamed, or that turns from a sidecar into a service, stops before its successor starts.
"""

from __future__ import annotations

from typing import Dict, FrozenSet

from .model import Container, Disk, is_within
from .paths import DISKS
from .release import Declaration, Service

# By the id of a service: the fingerprints of the other services' containers that have to stop before it starts.
Rivals = Dict[str, FrozenSet[str]]
# On the VM's network a container may have any port.
PORTS = "/port"


def between(old: Declaration | None, new: Declaration) -> Rivals:
    if not old:
        return {}
    given, taken = _not_in(new, old), _not_in(old, new)
    rivals: dict[str, set[str]] = {}
    for giver, had in given:
        for taker, has in taken:
            if giver.service != taker.service and (is_within(had, has) or is_within(has, had)):
                rivals.setdefault(taker.service, set()).update(_going_with(giver, old, new))
    return {service: frozenset(fingerprints) for service, fingerprints in rivals.items()}


def _not_in(other: Declaration, release: Declaration) -> list[tuple[Container, str]]:
    """What the release's containers have, and their namesakes in the other have not."""
    claims = []
    for key, service in release.services.items():
        namesake = other.services.get(key)
        if not namesake or namesake.fingerprints != service.fingerprints:
            same = {(each.name, claim) for each, claim in _claims(namesake)} if namesake else set()
            claims += [(each, claim) for each, claim in _claims(service) if (each.name, claim) not in same]
    return claims


def _claims(service: Service) -> list[tuple[Container, str]]:
    """Each is a path, so that one can hold another."""
    claims = [(each, f"/name/{each.name}") for each in service.containers if each.role in ("main", "sidecar")]
    for container in service.containers:
        for volume in [mount.volume for mount in container.mounts if mount.writes_lasting_data]:
            path = f"{DISKS}/{volume.device_name}" if isinstance(volume, Disk) else volume.path
            claims += [(container, f"/folder{path}")] if container.role != "proxy" else []
    if not service.has_own_network:
        return [*claims, *((each, PORTS) for each in service.containers if each.is_part_of_app)]
    ports = [f"{PORTS}/{each.inside.partition('/')[2]}/{each.on_host}" for each in service.ports]
    # The switch takes a port over from whatever has it, with no stop.
    return [*claims, *((service.containers[0], port) for port in ports if not service.is_switched)]


def _going_with(container: Container, old: Declaration, new: Declaration) -> frozenset[str]:
    service = old.services[container.service]
    is_whole = container.role == "holder" or service.id not in new.services
    return (service.fingerprints if is_whole else frozenset([container.fingerprint])) - new.fingerprints
