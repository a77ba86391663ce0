"""The parts of a declaration, as plain values. docs/development/formats.md says what each field means."""

from __future__ import annotations

import hashlib
import json
import posixpath
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple
from urllib.parse import quote, unquote

# The name of the proxy's container, and the id of the service that holds it. No declared name starts with "_".
PROXY = "_proxy"
# The defaults of startupSeconds, and of waitTimeoutSeconds for a VM and for a group.
STARTUP_SECONDS = 60
VM_WAIT_SECONDS = 600
GROUP_WAIT_SECONDS = 1800


@dataclass(frozen=True)
class Secret:
    secret: str
    version: str
    project: str
    # Empty for a global secret.
    location: str = ""
    # What is put around the value, and whether the value is escaped to stand in a URL.
    prefix: str = ""
    suffix: str = ""
    url_encode: bool = False

    def composed(self, value: bytes) -> bytes:
        escaped = quote(value, safe="").encode() if self.url_encode else value
        return self.prefix.encode(errors="replace") + escaped + self.suffix.encode(errors="replace")

    def forms_in(self, composed: str) -> list[str]:
        """All that gives the value away: the whole, and the value as it stands there and as it was stored."""
        escaped = composed[len(self.prefix) : len(composed) - len(self.suffix)]
        return [composed, escaped, unquote(escaped) if self.url_encode else escaped]

    @property
    def key(self) -> str:
        """Tells it from other secrets without naming it."""
        name = f"{self.project} {self.secret} {self.version} {self.location}".rstrip()
        return hashlib.sha256(name.encode()).hexdigest()[:16]


@dataclass(frozen=True)
class File:
    content: bytes | Secret
    mode: int
    owner: tuple[int, int]


@dataclass(frozen=True)
class HostPath:
    path: str


@dataclass(frozen=True)
class Memory:
    path: str
    size_mib: int
    # Whether no other revision has it. See layout.py.
    is_own: bool = False


@dataclass(frozen=True)
class Disk:
    path: str
    device_name: str
    partition: int = 0
    owner: tuple[int, int] | None = None
    mode: int | None = None


@dataclass(frozen=True)
class Named:
    """A folder on the disk `volumes`."""

    path: str
    name: str
    disk: Disk


@dataclass(frozen=True)
class Mount:
    volume: HostPath | Memory | Disk | Named
    target: str
    read_only: bool
    propagation: str = ""
    # A disposable memory volume has no folder on the VM: Docker makes a tmpfs at each start of the container.
    is_tmpfs: bool = False

    @property
    def disk(self) -> Disk | None:
        volume = self.volume
        return volume.disk if isinstance(volume, Named) else volume if isinstance(volume, Disk) else None

    @property
    def writes_lasting_data(self) -> bool:
        return not self.read_only and not isinstance(self.volume, Memory)


class Port(NamedTuple):
    on_host: int
    # The container's, as in `53/udp`.
    inside: str
    # Empty for all of the VM's addresses.
    host_address: str = ""


@dataclass(frozen=True)
class HealthCheck:
    startup_seconds: float
    timeout_seconds: float
    interval_seconds: float
    failure_threshold: int
    command: list[str] = field(default_factory=list)
    port: int = 0
    # Empty for a TCP check.
    http_path: str = ""
    headers: dict[str, str] = field(default_factory=dict)
    uses_tls: bool = False
    is_from_image: bool = False

    @property
    def title(self) -> str:
        return "its image's HEALTHCHECK" if self.is_from_image else "its health check"


@dataclass(frozen=True)
class Credentials:
    username: str
    password: Secret


@dataclass(frozen=True)
class Container:
    # It is unique only within its service.
    name: str
    role: Literal["main", "sidecar", "task", "holder", "proxy"]
    image: str
    # See fingerprints.py.
    fingerprint: str
    # The settings that go to Docker as they are, in the shape of its API.
    config: dict[str, Any]
    host_config: dict[str, Any]
    env: dict[str, str] = field(default_factory=dict)
    secrets: dict[str, Secret] = field(default_factory=dict)
    files: dict[str, File] = field(default_factory=dict)
    mounts: list[Mount] = field(default_factory=list)
    # The paths of the volumes that are new for each container, and go with it.
    disposable_paths: list[str] = field(default_factory=list)
    credentials: Credentials | None = None
    health_check: HealthCheck | None = None
    # Whether its image's HEALTHCHECK stands in for a declared one.
    uses_image_check: bool = True
    restart_policy: str = "Always"
    grace_seconds: int = 0
    settle_seconds: float = 0
    # For a task.
    timeout_seconds: float = 0
    runs_at_boot: bool = False
    # For a main container. Only core/schedules.py starts such a one.
    is_scheduled: bool = False
    # `Service.id`.
    service: str = ""

    @property
    def full_name(self) -> str:
        return full_name(self.service, self.name, self.role)

    @property
    def title(self) -> str:
        titles = {
            "holder": f"The network of service {self.service}" if self.service else "The holder of the ports",
            "proxy": "The proxy",
            "task": f"Task {self.full_name}",
            "main": f"{'Service' if self.service else 'Container'} {self.name}",
        }
        return titles.get(self.role, f"Container {self.full_name}")

    @property
    def is_part_of_app(self) -> bool:
        """Whether it is one of those that run together in their service's network."""
        return self.role != "task"

    @property
    def outlives_deploy(self) -> bool:
        """Whether it is still needed once its revision has been accepted."""
        return self.role != "task" or self.runs_at_boot

    @property
    def secret_files(self) -> dict[str, Secret]:
        return {target: file.content for target, file in self.files.items() if isinstance(file.content, Secret)}

    @property
    def targets(self) -> list[str]:
        """The paths in the container at which something is mounted."""
        paths = [*(mount.target for mount in self.mounts), *self.files, *self.disposable_paths]
        return [posixpath.normpath(path) for path in paths]


@dataclass(frozen=True)
class Proxy:
    """What holds for all of a VM's sites. Whatever is not declared is empty."""

    image: str = ""
    email: str = ""
    acme_directory: str = ""
    acme_ca_certificate: str = ""
    trusted_proxies: list[str] = field(default_factory=list)
    access_log: bool = False


@dataclass(frozen=True)
class Edition:
    """What the agent chose for the proxy. A later agent may choose otherwise, but only in a deploy."""

    settings: Proxy
    image: str
    fingerprint: str


@dataclass(frozen=True)
class Site:
    """The requests that the proxy sends to a service."""

    port: int
    protocol: str
    domains: list[str]
    # Empty for the root.
    path_prefix: str
    # By host name: the domain that it leads to.
    redirects: dict[str, str]
    # What it says of the proxy as a whole.
    settings: Proxy
    # Never made: it stands for the files "chain" and "key", which are read and kept as a container's secrets are.
    certificate: Container | None = None
    # Whether an HTTP check of its port is made to look like the proxy's requests. See `sites.as_forwarded`.
    forwards_checks: bool = True

    @property
    def hosts(self) -> list[str]:
        return [*self.domains, *self.redirects]

    @property
    def usual_host(self) -> str:
        """One that its app has to answer to. Empty if any will do."""
        return min(self.domains, key=lambda each: "*" in each, default="").replace("*", "health-check")


class Backend(NamedTuple):
    """Where the proxy sends a site's requests. With no address, it answers 503."""

    site: Site
    address: str
    # The site as it was before a deploy, whose routes it keeps while another site may be about to take them.
    former: Site | None = None


@dataclass(frozen=True)
class Options:
    """The VM's. Each service has a copy, with its own word on rollback, overlap and the drain."""

    rollback: bool = True
    report_logs: bool = True
    ipv6: bool = False
    health_port: int = 0
    overlap: bool = False
    # How long connections get to end after an overlap, and how long a VM that shuts down serves on.
    drain_seconds: float = 30
    shutdown_drain_seconds: float = 0
    # A drain that nobody asked for gets only the time that the grace periods leave.
    is_drain_declared: bool = False
    overlap_shares_disks: bool = False
    # Whether the next deploy makes a new VM, as in a group.
    loses_boot_disk: bool = False
    # The host paths whose data may be lost.
    disposable_paths: list[str] = field(default_factory=list)


def full_name(service: str, name: str, role: str) -> str:
    """What users call a container: `web` for a service's main one, and `web/nginx` for another."""
    return f"{service}/{name}" if service and role not in ("main", "proxy") else name


def is_within(path: str, folder: str) -> bool:
    return f"{posixpath.normpath(path)}/".startswith(f"{posixpath.normpath(folder).rstrip('/')}/")


def digest(*values: object) -> str:
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()
