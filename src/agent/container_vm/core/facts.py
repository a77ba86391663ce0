"""What `decide` is told: what the metadata asks for, and one snapshot of the VM."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, NamedTuple

from ..spec.errors import Failure
from ..spec.model import Options
from ..spec.release import Declaration
from ..spec.schedule import Zone
from .actions import Action, Route


@dataclass(frozen=True)
class Wanted:
    """Either a declaration, or the reason why there is none to act on."""

    revision: str = ""
    declaration: Declaration | None = None
    problem: Failure | None = None
    # The version of the agent in the metadata, if there is one.
    agent: str = ""
    is_for_konlet: bool = False
    is_in_group: bool = False
    # Changes with each apply that changes the declaration, even if only in its options.
    edition: str = ""
    # How long an apply waits for this declaration, if the metadata says that one does.
    wait_seconds: int | None = None
    # A wait's request for another try, which differs from all earlier ones.
    request: str = ""

    def options(self, good: Declaration | None) -> Options:
        """The good release's stand in while there is no declaration to act on."""
        declaration = self.declaration or good
        return declaration.options if declaration else Options()


class Found(NamedTuple):
    """A container that exists, of ours or of konlet's."""

    id: str
    name: str
    # Both are empty for one of konlet's.
    role: str
    fingerprint: str
    is_running: bool
    # 0 if it has never run.
    started_at: float
    # The revision that it was made for.
    revision: str = ""
    exit_code: int = 0
    was_out_of_memory: bool = False
    # Only a running container with a network of its own has one.
    address: str = ""
    # The host paths that it mounts.
    sources: tuple[str, ...] = ()
    # What is wrong, if it runs without a declared disk or host path.
    wrong_mount: str = ""
    # For a holder, during a deploy: the ports, such as `53/udp`, that can be reached from outside its network.
    open_ports: frozenset[str] = frozenset()
    # During a drain: how many clients it has, or None if it can have none.
    connections: int | None = None
    # Its last lines, not yet redacted, if it has exited or may be in trouble.
    output: str = ""
    # For a task that has run to its end: see `task_key`.
    completed_task: str = ""
    # `Service.id`. Konlet's count as those of `container`.
    service: str = ""

    @property
    def how_it_ended(self) -> str:
        return f"{'ran out of memory and ' if self.was_out_of_memory else ''}exited with status {self.exit_code}"


class Problem(NamedTuple):
    """Why a probe failed."""

    reason: str
    output: str = ""
    # Whether no later probe could pass.
    is_hopeless: bool = False


class Done(NamedTuple):
    """An action that has ended, with what it gave or why it failed."""

    action: Action
    value: Any = None
    failure: Failure | None = None


class Work(NamedTuple):
    """How far a lane has come. `is_news` marks a step which shows that an earlier failure is past."""

    message: str = ""
    is_news: bool = False


class Request(NamedTuple):
    """From root on the VM. An empty name is the main container."""

    number: int
    verb: Literal["restart", "stop", "start", "run"]
    name: str


@dataclass
class Seen:
    # By id, newest first.
    containers: dict[str, Found] = field(default_factory=dict)
    # Why nothing can be said of them: Docker does not answer, or the VM is shutting down.
    outage: str = ""
    # Changes whenever Docker restarts.
    epoch: str = ""
    routes: list[Route] = field(default_factory=list)
    # By a proxy's fingerprint and a site's service: the address that it sends requests to, which may be empty.
    backends: dict[tuple[str, str], str] = field(default_factory=dict)
    is_firewall_whole: bool = True
    # The device names of the disks that have come, gone or been swapped since the last snapshot.
    changed_disks: frozenset[str] = frozenset()
    # What is wrong that a new VM would mend.
    machine_fault: str = ""
    # What makes Unix time of the agent's steady clock, and by name the zones that schedules go by.
    clock_shift: float = 0
    zones: dict[str, Zone] = field(default_factory=dict)
    # By lane.
    under_way: dict[str, Work] = field(default_factory=dict)
    done: list[Done] = field(default_factory=list)
    requests: list[Request] = field(default_factory=list)

    @property
    def running(self) -> list[Found]:
        return [found for found in self.containers.values() if found.is_running]

    def running_of(self, service: str) -> list[Found]:
        return self.running_by_service.get(service, [])

    @cached_property
    def running_by_service(self) -> dict[str, list[Found]]:
        by_service: dict[str, list[Found]] = {}
        for found in self.running:
            by_service.setdefault(found.service, []).append(found)
        return by_service


def task_key(fingerprint: str, image_id: str) -> str:
    """A task runs once for each image: a fix that is pushed to the same tag may bring another migration."""
    return f"{fingerprint} {image_id[-24:]}"
