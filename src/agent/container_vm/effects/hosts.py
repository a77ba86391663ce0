"""The /etc/hosts of each container that knows the services' names.

A service's own names lead to its own copy, so that a candidate's check cannot be answered by the copy that serves.
"""

from __future__ import annotations

import contextlib
import os
import socket
from pathlib import Path
from typing import Collection

from ..core import names
from ..core.memory import Memory
from ..spec import holder, paths
from ..spec.model import Container
from ..spec.release import Service
from ..system import switch
from .containers import FoundContainer

FOLDER = paths.RUN / "hosts"
TARGET = "/etc/hosts"
LOOPBACK = [("127.0.0.1", "localhost"), ("::1", "localhost"), ("::1", "ip6-localhost"), ("::1", "ip6-loopback")]


def is_given(service: Service, container: Container) -> bool:
    return service.knows_names and container.role != "holder" and TARGET not in container.targets


def path_of(container: Container) -> Path:
    """Makes the file if need be, as Docker mounts only what exists."""
    FOLDER.mkdir(mode=0o700, parents=True, exist_ok=True)
    path = FOLDER / container.fingerprint
    if not path.exists():
        path.touch()
        path.chmod(0o644)
    return path


def write(memory: Memory, service: Service, container: Container, own_address: str) -> None:
    """In place and in one piece: a container keeps the file that it started with, and may be reading it."""
    content = "".join(f"{address}\t{name}\n" for address, name in _entries(memory, service, container, own_address))
    with path_of(container).open("r+b", buffering=0) as file:
        file.write(content.encode(errors="replace").ljust(os.fstat(file.fileno()).st_size, b"\n"))


def refresh(memory: Memory, containers: list[FoundContainer]) -> None:
    """For those that run, when a name has come or gone."""
    addresses = {each.fingerprint: each.live.address for each in containers if each.live.address}
    for service in [service for release in memory.releases for service in release.services.values()]:
        own_address = addresses.get(service.containers[0].fingerprint, "")
        for container in [each for each in service.containers if (FOLDER / each.fingerprint).exists()]:
            if own_address or not service.has_own_network:
                write(memory, service, container, own_address)


def remove(keep: Collection[str]) -> None:
    for path in FOLDER.glob("*"):
        if path.name not in keep:
            path.unlink()


def _entries(memory: Memory, service: Service, container: Container, own_address: str) -> list[tuple[str, str]]:
    """A resolver may give every address of a name, so each name comes only from the first of these that has it."""
    sharing = service.containers if service.has_own_network else [container]
    extra = [entry.partition(":") for entry in holder.network_settings(sharing).get("ExtraHosts", [])]
    sources = [
        [(_gateway() if address == "host-gateway" else address, name) for name, _, address in extra],
        LOOPBACK,
        [(own_address or "127.0.0.1", name) for name in service.names],
        [(memory.addresses[name], name) for name in names.in_use(memory) if name in memory.addresses],
        [(own_address, service.id or socket.gethostname())] if service.has_own_network else _of_vm(),
    ]
    entries: list[tuple[str, str]] = []
    for source in sources:
        taken = {name.lower() for _, name in entries}
        entries += [(address, name) for address, name in source if address and name.lower() not in taken]
    return entries


def _gateway() -> str:
    return next((str(each.ip) for each in switch.bridge_addresses()), "")


def _of_vm() -> list[tuple[str, str]]:
    with contextlib.suppress(OSError):
        rows = [line.partition("#")[0].split() for line in Path(TARGET).read_text(errors="replace").splitlines()]
        return [(row[0], name) for row in rows for name in row[1:]]
    return []
