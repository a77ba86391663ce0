"""A declaration as plain values. docs/formats.md says what each field means."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, Literal


@dataclass(frozen=True)
class Secret:
    secret: str
    version: str
    project: str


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


@dataclass(frozen=True)
class Disk:
    path: str
    device_name: str
    partition: int = 0
    owner: tuple[int, int] | None = None
    mode: int | None = None


@dataclass(frozen=True)
class Mount:
    volume: HostPath | Memory | Disk
    target: str
    read_only: bool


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


@dataclass(frozen=True)
class Credentials:
    username: str
    password: Secret


@dataclass(frozen=True)
class Container:
    name: str
    role: Literal["main", "sidecar", "holder"]
    image: str
    # Equal for two containers if one can stand in for the other with no restart.
    fingerprint: str
    # The settings that go to Docker as they are, in the shape of its API.
    config: dict[str, Any]
    host_config: dict[str, Any]
    env: dict[str, str] = field(default_factory=dict)
    secrets: dict[str, Secret] = field(default_factory=dict)
    files: dict[str, File] = field(default_factory=dict)
    mounts: list[Mount] = field(default_factory=list)
    credentials: Credentials | None = None
    health_check: HealthCheck | None = None
    restart_policy: str = "Always"
    grace_seconds: int = 0
    settle_seconds: float = 0


@dataclass(frozen=True)
class Options:
    rollback: bool = True
    report_logs: bool = True
    health_port: int = 0


@dataclass(frozen=True)
class Declaration:
    text: str
    revision: str
    # Covers the spec as well as the revision, so that a hand edit and its repair are both noticed.
    key: str
    # In starting order: the holder of the ports if any, the sidecars, the main container.
    containers: list[Container]
    redeploy_token: str
    options: Options

    @property
    def mounts(self) -> list[Mount]:
        return [mount for container in self.containers for mount in container.mounts]

    @property
    def has_ports(self) -> bool:
        return self.containers[0].role == "holder"
