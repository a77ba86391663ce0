"""A service made real: its containers exist, and only need starting."""

from __future__ import annotations

from dataclasses import dataclass, field

from ..spec.errors import Failure, Kind
from ..spec.model import Container, HealthCheck, Memory
from ..spec.redaction import Redactor
from ..spec.release import Declaration, Service


@dataclass(frozen=True)
class Member:
    """One container of a pod: what was declared, and what Docker made for it."""

    container: Container
    id: str
    # A hash of the image's reference and the redeploy token.
    image_key: str
    image_id: str
    digest: str
    # The declared one, else the image's.
    health_check: HealthCheck | None
    # The paths that the image names as VOLUME, and where nothing is mounted.
    undeclared_volumes: list[str] = field(default_factory=list)
    # The read-only host paths that were not there, for which it has an empty folder.
    missing_paths: list[str] = field(default_factory=list)
    # The declared one, else the image's.
    user: str = ""

    @property
    def fingerprint(self) -> str:
        return self.container.fingerprint

    @property
    def role(self) -> str:
        return self.container.role

    @property
    def title(self) -> str:
        return self.container.title

    @property
    def is_declared(self) -> bool:
        """Whether it is the user's, and not the holder or the proxy."""
        return self.role not in ("holder", "proxy")

    @property
    def may_hold_data(self) -> bool:
        """Whether a second copy of it could corrupt its data, or would stand in with none."""
        volumes = [mount.volume for mount in self.container.mounts if not mount.read_only]
        writes = any(not (isinstance(volume, Memory) and volume.is_own) for volume in volumes)
        return writes or bool(self.undeclared_volumes or self.container.disposable_paths)


@dataclass(frozen=True)
class Pod:
    """One copy of a service. In an overlap there are two."""

    service: Service
    # In starting order.
    members: list[Member]
    redactor: Redactor
    # The release that it was prepared for.
    declaration: Declaration
    # Whether data has to be copied for it, which can be done only once the old containers have stopped.
    inherits_data: bool = False
    # An image's VOLUME that the old copy has written to, and so has to let go of.
    contested_path: str = ""

    @property
    def main(self) -> Member:
        return self.members[-1]

    def member(self, role: str) -> Member | None:
        return next((member for member in self.members if member.role == role), None)

    @property
    def ids(self) -> set[str]:
        return {member.id for member in self.members}

    @property
    def image_ids(self) -> dict[str, str]:
        return {member.image_key: member.image_id for member in self.members}

    @property
    def images(self) -> str:
        others = [member for member in self.members if member.role == "sidecar"]
        return " ".join(f"{member.container.full_name}={member.digest}" for member in [self.main, *others])

    def holds_secret(self, words: list[str]) -> bool:
        return any(self.redactor.text(word) != word for word in words)

    def failure(self, kind: Kind, message: str, logs: str = "") -> Failure:
        return Failure(kind, self.redactor.text(message), self.redactor.logs(logs))
