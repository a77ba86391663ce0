"""A whole declaration, and its services. model.py has their parts."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Iterable

from .model import PROXY, Container, Disk, Edition, Mount, Options, Port, Site, digest
from .schedule import Schedule


@dataclass(frozen=True)
class Service:
    """Containers that share a network, and are deployed as one."""

    # Its name in `services`. It is empty for `container`, which stays the same service when it is renamed.
    id: str
    # A hash of all that says what it runs. A deploy leaves the service alone while this stays the same.
    content: str
    # Tells one version of it from the next, in the fingerprints of its tasks. See layout.py.
    key: str
    # In starting order: the holder of the network, the sidecars, the tasks, the main container.
    containers: list[Container]
    redeploy_token: str
    ports: list[Port]
    site: Site | None
    waits_for_exit: bool
    options: Options
    # The version that is asked for. Empty without GPUs.
    gpu_driver: str = ""
    schedule: Schedule | None = None
    # By id.
    depends_on: list[str] = field(default_factory=list)
    # What the others call it, in lower case, and whether it can call them. Neither applies without `services`.
    names: list[str] = field(default_factory=list)
    knows_names: bool = False
    # See layout.py.
    is_switched: bool = False
    has_own_memory: bool = False
    # Only the proxy has one. See proxy.py.
    edition: Edition | None = None

    @property
    def main(self) -> Container:
        return self.containers[-1]

    @property
    def name(self) -> str:
        return self.id or self.main.name

    @property
    def has_own_network(self) -> bool:
        return self.containers[0].role in ("holder", "proxy")

    @property
    def host_ports(self) -> list[int]:
        """The VM's TCP ports that lead to it."""
        return [port.on_host for port in self.ports if port.inside.endswith("/tcp")]

    @property
    def app_ports(self) -> list[str]:
        """The containers' ports that clients are sent to, as in `53/udp`."""
        behind_proxy = [f"{self.site.port}/tcp"] if self.site else []
        return list(dict.fromkeys([*behind_proxy, *(port.inside for port in self.ports)]))

    @cached_property
    def app_fingerprints(self) -> frozenset[str]:
        return frozenset(container.fingerprint for container in self.containers if container.is_part_of_app)

    @cached_property
    def fingerprints(self) -> frozenset[str]:
        return frozenset(container.fingerprint for container in self.containers)

    @cached_property
    def image_keys(self) -> dict[str, str]:
        """By reference: the key under which an image's id is remembered. A tag is resolved again when that changes."""
        return {each.image: digest(each.image, self.redeploy_token)[:16] for each in self.containers}

    @cached_property
    def mounts(self) -> list[Mount]:
        return [mount for container in self.containers for mount in container.mounts]

    @cached_property
    def disks(self) -> list[Disk]:
        return list(dict.fromkeys(mount.disk for mount in self.mounts if mount.disk))


@dataclass(frozen=True)
class Declaration:
    """A release: all of a VM's services."""

    text: str
    revision: str
    # Covers the spec as well as the revision, so that a hand edit and its repair are both noticed.
    text_key: str
    # By id, each after those that it depends on.
    services: dict[str, Service]
    options: Options
    # The paths of the values that Terraform marks sensitive. None where it cannot tell.
    sensitive_fields: list[str] | None = None
    # A release that could not go back whole differs from its text. By id, these are the services that it has kept
    # from a later one, with that declaration. And by service and name, these are the containers that it has lost.
    kept: dict[str, Declaration] = field(default_factory=dict)
    lost: frozenset[tuple[str, str]] = frozenset()

    @cached_property
    def key(self) -> str:
        kept = {service: later.key for service, later in self.kept.items()}
        return digest(self.text_key, kept, sorted(self.lost)) if self.is_mixed else self.text_key

    @property
    def is_mixed(self) -> bool:
        return bool(self.kept or self.lost)

    def keeping(self, later: Declaration, service: str) -> Declaration:
        services = in_order({**self.services, service: later.services[service]}.values())
        lost = frozenset(each for each in self.lost if each[0] != service)
        mixed = replace(self, services=services, kept={**self.kept, service: later}, lost=lost)
        return mixed.keeping(later, PROXY) if mixed.sites and not mixed.edition and later.edition else mixed

    def without(self, fingerprints: Iterable[str]) -> Declaration:
        """A service that loses its main container or its network goes whole."""
        gone = [self.by_fingerprint[each] for each in fingerprints if each in self.by_fingerprint]
        ended = {each.service for each in gone if each.role in ("main", "holder", "proxy")}
        services = {
            key: replace(service, containers=[each for each in service.containers if each not in gone])
            for key, service in self.services.items()
            if key not in ended
        }
        return replace(self, services=services, lost=self.lost | {(each.service, each.name) for each in gone})

    def runs_as_in(self, later: Declaration, service: str) -> bool:
        """Whether a deploy of `later` has nothing to do for that service. One that never held is judged again."""
        own, is_whole = self.services.get(service), all(each != service for each, _ in self.lost)
        is_same = own and service in later.services and own.content == later.services[service].content
        return bool(is_same and is_whole and service not in self.kept)

    @cached_property
    def needs(self) -> dict[str, frozenset[str]]:
        """By id: all that a service depends on, directly or not."""
        needs: dict[str, frozenset[str]] = {}
        for key, service in self.services.items():
            direct = [each for each in service.depends_on if each in needs]
            needs[key] = frozenset(direct).union(*(needs[each] for each in direct))
        return needs

    @cached_property
    def containers(self) -> list[Container]:
        return [container for service in self.services.values() for container in service.containers]

    @cached_property
    def by_fingerprint(self) -> dict[str, Container]:
        return {container.fingerprint: container for container in self.containers}

    @cached_property
    def fingerprints(self) -> frozenset[str]:
        return frozenset(self.by_fingerprint)

    @cached_property
    def names(self) -> dict[str, str]:
        """The id of the service that each name stands for."""
        return {name: key for key, service in self.services.items() for name in service.names}

    @cached_property
    def declared(self) -> dict[str, Service]:
        """The user's services, which the proxy is not."""
        return {key: service for key, service in self.services.items() if key != PROXY}

    @cached_property
    def sites(self) -> dict[str, Site]:
        return {key: service.site for key, service in self.services.items() if service.site}

    @property
    def edition(self) -> Edition | None:
        return self.services[PROXY].edition if PROXY in self.services else None

    @property
    def certificates(self) -> frozenset[str]:
        """The fingerprints under which the sites' own are kept."""
        return frozenset(site.certificate.fingerprint for site in self.sites.values() if site.certificate)

    @property
    def mounts(self) -> list[Mount]:
        return [mount for service in self.services.values() for mount in service.mounts]

    @cached_property
    def disks(self) -> list[Disk]:
        return list(dict.fromkeys(disk for service in self.services.values() for disk in service.disks))


def in_order(services: Iterable[Service]) -> dict[str, Service]:
    """By dependency, then by name. Those in a cycle, which only a mixed release can have, come last."""
    left = {each.id: each for each in sorted(services, key=lambda each: each.name)}
    ordered: dict[str, Service] = {}
    while left:
        ready = [key for key, each in left.items() if left.keys().isdisjoint(each.depends_on)]
        ordered.update({key: left.pop(key) for key in ready or list(left)})
    return ordered
