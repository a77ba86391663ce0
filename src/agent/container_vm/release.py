"""A declaration made real: its containers exist, and only need starting."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Protocol

from .docker import Live
from .model import Container, Declaration, HealthCheck
from .redaction import Redactor


class Say(Protocol):
    """Tells what a deploy is doing. `headway` marks a step that shows that an earlier failure is past."""

    def __call__(self, message: str, headway: bool = False) -> None: ...


@dataclass(frozen=True)
class Member:
    container: Container
    id: str
    pin: str
    image_id: str
    digest: str
    # The declared one, else the image's.
    health_check: HealthCheck | None
    shares_host_network: bool
    # Whether this attempt made it.
    is_new: bool

    @property
    def title(self) -> str:
        return "The holder of the ports" if self.container.role == "holder" else f"Container {self.container.name}"

    def is_done(self, live: Live) -> bool:
        """Whether this exit, if the container came to it by itself, is a job's success."""
        return self.container.restart_policy != "Always" and live.status == "exited" and live.exit_code == 0

    def describe_exit(self, live: Live) -> str:
        if live.was_out_of_memory:
            return f"{self.title} ran out of memory and exited with status {live.exit_code}."
        return f"{self.title} exited with status {live.exit_code}."


@dataclass(frozen=True)
class Release:
    declaration: Declaration
    # In starting order.
    members: list[Member]
    redactor: Redactor

    @property
    def ids(self) -> set[str]:
        return {member.id for member in self.members}

    @property
    def images(self) -> str:
        declared = [member for member in self.members if member.container.role != "holder"]
        return " ".join(f"{member.container.name}={member.digest}" for member in [declared[-1], *declared[:-1]])
