"""The containers that the agent may touch: its own, and those that konlet left behind."""

from __future__ import annotations

import contextlib
import functools
import json
import posixpath
import time
from dataclasses import dataclass
from typing import Iterator

from ..spec import holder
from ..spec.errors import Failure
from ..spec.model import PROXY, Container, full_name
from ..spec.release import Declaration
from ..store.boot import Boot
from ..system import journal, proxy_routes, waiting
from ..system.docker import Docker, DockerError, LiveState
from ..system.switch import Switch

PREFIX = "container-vm-"
SAMPLE = f"{PREFIX}_sample"
KONLET_PREFIX = "klt-"
LABEL = "container-vm"
KILLED = 137
# Ends the name of a task that the agent has cut short, whatever status it then exits with.
CUT_SHORT = "-cut-short"


@dataclass(frozen=True)
class Label:
    """What a container's label says about it. Labels reach Cloud Logging, so no declared value goes here."""

    name: str = ""
    role: str = ""
    revision: str = ""
    fingerprint: str = ""
    # `Member.image_key`, by the name that labels on running VMs have for it.
    pin: str = ""
    # Each secret's version, in case the state is lost. By `Secret.key`, or in an earlier agent's by a file's path.
    versions: dict[str, str] | None = None
    # For a task, which Docker itself never signals: the signal that stops it.
    signal: str = ""
    # `Service.id`.
    service: str = ""


@dataclass(frozen=True)
class FoundContainer:
    """A container that exists in Docker."""

    id: str
    docker_name: str
    image_id: str
    live: LiveState
    # None for one of konlet's.
    label: Label | None

    @property
    def is_running(self) -> bool:
        return self.live.is_running or self.live.status == "restarting"

    @property
    def is_completed_task(self) -> bool:
        has_succeeded = self.live.status == "exited" and self.live.exit_code == 0
        return bool(has_succeeded and self.label and self.label.signal and CUT_SHORT not in self.docker_name)

    @property
    def fingerprint(self) -> str:
        return self.label.fingerprint if self.label else ""

    @property
    def name(self) -> str:
        return self.label.name if self.label else self.docker_name

    @property
    def service(self) -> str:
        """An earlier agent's proxy belonged to `container`."""
        return (PROXY if self.label.role == "proxy" else self.label.service) if self.label else ""

    @property
    def full_name(self) -> str:
        return full_name(self.service, self.name, self.label.role if self.label else "")


class Containers:
    def __init__(self, docker: Docker, boot: Boot, switch: Switch) -> None:
        self._docker = docker
        self._boot = boot
        self._switch = switch
        # The ids of those that are being stopped, and so must get no traffic.
        self._leaving: set[str] = set()

    def all(self) -> list[FoundContainer]:
        """Newest first."""
        found = []
        for item in self._docker.containers():
            name = min(item["Names"] or [""], key=len).lstrip("/")
            # The name counts too, since an image committed from one of ours passes the label on.
            label = _label((item["Labels"] or {}).get(LABEL, "")) if name.startswith(PREFIX) else None
            live = self._docker.state_of(item) if label or name.startswith(KONLET_PREFIX) else None
            if live:
                found.append(FoundContainer(item["Id"], name, item["ImageID"], live, label))
        return found

    def ours(self) -> list[FoundContainer]:
        return [found for found in self.all() if found.label]

    def addresses(self) -> dict[str, str]:
        """By address: the id of the container that has it, and is not being stopped."""
        return {each.live.address: each.id for each in self.all() if each.live.address and each.id not in self._leaving}

    def stop(self, found: FoundContainer, grace_seconds: int) -> None:
        began, name = time.monotonic(), found.full_name
        if found.label and found.label.signal:
            self._docker.rename(found.id, f"{docker_prefix(found.full_name)}-{found.id[:12]}{CUT_SHORT}")
            self._docker.signal(found.id, found.label.signal)
        with waiting.aside():
            self._docker.stop(found.id, grace_seconds)
        live = self._docker.inspect(found.id) if 0 < grace_seconds <= time.monotonic() - began else None
        if live and live.exit_code == KILLED and found.name != holder.NAME:  # That one is always killed.
            self._boot.warn(
                f"Container {name} did not stop within its grace period of {grace_seconds} s, and was killed. Make it "
                "exit on SIGTERM, or raise stopGracePeriodSeconds (stop_grace_period_seconds in modules). A program "
                "with no signal handler needs init, and one that stops on another signal needs stopSignal."
            )

    def stop_all(self, containers: list[FoundContainer], declaration: Declaration | None) -> None:
        """In the reverse of their starting order, with the grace periods that `declaration` now gives them."""
        declared = declaration.containers if declaration else []
        for found, container in stopping_order([found for found in containers if found.is_running], declared):
            self._leaving.add(found.id)
            try:
                self._switch.drop(found.live.address)
                proxy_routes.drop(found.live.address)
                self.stop(found, container.grace_seconds if container else found.live.grace_seconds)
            finally:
                self._leaving.discard(found.id)

    def remove_all(self, containers: list[FoundContainer]) -> bool:
        """Whether all of them are gone."""
        are_gone = True
        for found in containers:
            try:
                self._docker.remove(found.id)
            except DockerError as error:
                journal.warning(f"Cannot remove container {found.docker_name}. {error.message}")
                are_gone = False
        return are_gone

    @contextlib.contextmanager
    def sample_volume(self, image_id: str, path: str) -> Iterator[str]:
        """The folder of a volume as Docker fills it from the image, for a container that never starts."""
        docker, mounts = self._docker, [{"Type": "volume", "Target": path}]
        docker.discard(SAMPLE)
        body = {"Image": image_id, "Entrypoint": ["never-started"], "HostConfig": {"Mounts": mounts}}
        sample = docker.create(SAMPLE, body)
        try:
            live = docker.inspect(sample)
            name = live and live.volumes.get(posixpath.normpath(path))
            yield docker.volume_folder(name) if name else ""
        finally:
            docker.discard(sample)

    def output(self, container: str) -> str:
        """The end of its log, in whole lines, and not yet redacted."""
        try:
            return self._docker.logs(container)
        except Failure:  # Not every log driver can be read.
            return ""


def stopping_order(
    containers: list[FoundContainer], declared: list[Container]
) -> list[tuple[FoundContainer, Container | None]]:
    position = {(container.service, container.name): index for index, container in enumerate(declared)}
    by_fingerprint = {container.fingerprint: container for container in declared}

    def rank(found: FoundContainer) -> tuple[int, int]:
        label = found.label or Label(role="main")
        place = position.get((label.service, label.name), len(position))
        return {"proxy": -1, "main": 0, "holder": 2}.get(label.role, 1), -place

    return [(found, by_fingerprint.get(found.fingerprint)) for found in sorted(containers, key=rank)]


def docker_prefix(name: str) -> str:
    """What the names in Docker of a container with this `full_name` begin with."""
    return PREFIX + name.replace("/", ".")


@functools.lru_cache(1024)
def _label(text: str) -> Label | None:
    try:
        return Label(**{key: value for key, value in json.loads(text).items() if key in Label.__annotations__})
    except (ValueError, AttributeError):
        return None
