"""What `decide` can ask for. effects/perform.py does it.

Each action runs in a lane, beside the loop, and a lane does one thing at a time. Asking for more while it is busy does
nothing, so asking twice is harmless.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

from ..spec.model import Backend
from ..spec.release import Declaration, Service
from .pod import Member, Pod

# The lane of what may touch any container. It runs alone. Each service has one too, whose name begins with this.
CONTAINERS = "containers"
TRAFFIC = "traffic"
# In place of a container's address, for a service on the VM's own network.
THIS_VM = "vm"


def lane_of(service: str) -> str:
    return f"{CONTAINERS} of {service}"


class Route(NamedTuple):
    """New connections to a port of the VM go to a container. With no protocol, all those to a name's address do."""

    protocol: str
    host_port: int
    address: str
    port: int
    # Empty for all of the VM's addresses.
    host_address: str = ""

    @property
    def entrance(self) -> tuple[str, int, str]:
        return self.protocol, self.host_port, self.host_address


@dataclass(frozen=True)
class Action:
    # Why, in the words that the journal prints.
    cause: str

    @property
    def lane(self) -> str:
        """Empty for what is done at once."""
        return CONTAINERS

    @property
    def subject(self) -> str:
        return ""

    def __str__(self) -> str:
        return f"{type(self).__name__}{self.subject and ' '}{self.subject}: {self.cause}"


@dataclass(frozen=True)
class OnService(Action):
    """It touches only one service's containers, so other services go on beside it."""

    service: str

    @property
    def lane(self) -> str:
        return lane_of(self.service)


@dataclass(frozen=True)
class Prepare(Action):
    """Gives a `Pod` for each service: fetches, pulls, mounts and creates. It is called off once it is not asked for."""

    declaration: Declaration
    services: list[Service]
    is_candidate: bool
    # Whether to remove what earlier candidates left, so that this one gets none of their images or secrets.
    clears_first: bool = False

    @property
    def lane(self) -> str:
        versions = [f"{each.key} {each.containers[0].fingerprint}" for each in self.services]
        return " ".join(["prepare", self.declaration.key if self.is_candidate else "", *versions])

    @property
    def subject(self) -> str:
        return " ".join([self.declaration.revision[:12], *(each.id for each in self.services if each.id)])


@dataclass(frozen=True)
class Swap(OnService):
    """Stops some containers and starts others, with nothing in between. A candidate's gives its pod again."""

    stop: list[str]
    start: list[Member]
    pod: Pod | None = None
    is_candidate: bool = False
    # Whether the old containers run on beside these, or else have all stopped by now, so that their data can be copied.
    is_overlap: bool = False
    hands_data_over: bool = False

    @property
    def subject(self) -> str:
        return ", ".join(
            [*(f"stop {each[:12]}" for each in self.stop), *(f"start {each.id[:12]}" for each in self.start)]
        )


@dataclass(frozen=True)
class Renew(OnService):
    """Gives the pod of a scheduled service again, with a main container that has never run."""

    good: Declaration
    pod: Pod

    @property
    def subject(self) -> str:
        return self.pod.service.name


@dataclass(frozen=True)
class Alert(Action):
    """Writes its cause to Cloud Logging, as an error of a service."""

    name: str
    time: float

    @property
    def lane(self) -> str:
        return f"alert {self.name} {self.time}"


@dataclass(frozen=True)
class Probe(Action):
    """One try of a health check. Gives a `Problem`, or None."""

    pod: Pod
    member: Member
    is_candidate: bool
    # Tells one run of the container from the next.
    started_at: float
    asked_at: float

    @property
    def lane(self) -> str:
        return f"probe {self.member.id} {self.started_at} {self.is_candidate}"

    @property
    def subject(self) -> str:
        return self.member.id[:12]


@dataclass(frozen=True)
class Steer(Action):
    """Sets the kernel's routes and the proxy's."""

    routes: list[Route]
    # By address: the id of the container that has it. That may have stopped by the time this is done.
    owners: dict[str, str]
    # While one proxy replaces another, both get the routes. The last takes the new connections.
    proxies: list[Pod]
    # By service. Of two with the same route, the later has it.
    backends: dict[str, Backend]
    # The candidate's pods that get their traffic by this. The proxy has to take its new routes first.
    switching: list[Pod]

    @property
    def lane(self) -> str:
        return TRAFFIC


@dataclass(frozen=True)
class MendFirewall(Action):
    """Puts back the rules that have gone, Docker's included."""

    @property
    def lane(self) -> str:
        return TRAFFIC


@dataclass(frozen=True)
class Greet(OnService):
    """Fails if the pod does not speak what the proxy would speak to it."""

    pod: Pod


@dataclass(frozen=True)
class Vet(OnService):
    """Fails if putting the pod in the old one's place would lose data."""

    pod: Pod
    is_overlap: bool


@dataclass(frozen=True)
class Conclude(Action):
    """Makes the data the accepted release's own. Fails unless the acceptance would outlast a power cut."""

    good: Declaration
    pods: list[Pod]


@dataclass(frozen=True)
class Remove(OnService):
    """Removes containers. Their volumes stay."""

    ids: list[str]

    @property
    def subject(self) -> str:
        return ", ".join(each[:12] for each in self.ids)


@dataclass(frozen=True)
class Tidy(Action):
    """Removes the containers, images, files and mounts that the good release does not need."""

    good: Declaration
    # A service that cannot be prepared has none.
    pods: list[Pod]


@dataclass(frozen=True)
class BringBack(Action):
    """Stops the agent's containers, and starts those that ran before it had a good release, such as konlet's."""

    ids: tuple[str, ...]
    # It may tell which partitions they had.
    wanted: Declaration | None


@dataclass(frozen=True)
class HandOver(Action):
    """Removes all of the agent's containers, for konlet."""


@dataclass(frozen=True)
class Say(Action):
    """Writes its cause to the journal. At the level "advice", apply shows it too."""

    level: str = "info"

    @property
    def lane(self) -> str:
        return ""


@dataclass(frozen=True)
class Answer(Action):
    """Ends a request, with its cause as the message."""

    request: int
    is_done: bool
    logs: str = ""

    @property
    def lane(self) -> str:
        return ""
