"""The containers that the agent may touch: its own, and those that konlet left behind."""

from __future__ import annotations

import contextlib
import json
from dataclasses import dataclass

from . import journal
from .declaration import parse
from .docker import Docker, DockerError
from .errors import Failure
from .model import Container, Declaration
from .state import Boot

PREFIX = "container-vm-"
KONLET_PREFIX = "klt-"
LABEL = "container-vm"
LOG_LINES = 20


@dataclass(frozen=True)
class Record:
    """What a container's label says about it."""

    name: str = ""
    role: str = ""
    revision: str = ""
    fingerprint: str = ""
    pin: str = ""
    # The version that each secret file was made from, by path.
    versions: dict[str, str] | None = None
    # The text of the declaration that it was made for, in case the agent's state is lost.
    declaration: str = ""


@dataclass(frozen=True)
class Found:
    id: str
    docker_name: str
    status: str
    image_id: str
    # Host path to whether it is read-only.
    binds: dict[str, bool]
    # None for one of konlet's.
    record: Record | None

    @property
    def is_running(self) -> bool:
        return self.status in ("running", "paused", "restarting")


class Containers:
    def __init__(self, docker: Docker, boot: Boot) -> None:
        self._docker = docker
        self._boot = boot

    def all(self) -> list[Found]:
        """Newest first."""
        found = []
        for item in self._docker.containers():
            name = min(item["Names"] or [""], key=len).lstrip("/")
            # The name counts too, since an image committed from one of ours passes the label on.
            record = _record((item["Labels"] or {}).get(LABEL, "")) if name.startswith(PREFIX) else None
            # The list's own word on the state goes stale when a full disk keeps Docker from saving it.
            live = self._docker.inspect(item["Id"]) if record or name.startswith(KONLET_PREFIX) else None
            if live:
                binds = {mount["Source"]: not mount["RW"] for mount in item["Mounts"] or [] if mount["Type"] == "bind"}
                found.append(Found(item["Id"], name, live.status, item["ImageID"], binds, record))
        return found

    def ours(self) -> list[Found]:
        return [found for found in self.all() if found.record]

    def running_revision(self) -> str:
        """The best guess when no release is in service: what the newest running container was made for."""
        with contextlib.suppress(Failure):
            records = [found.record for found in self.all() if found.record and found.is_running]
            if any(record.role == "main" for record in records):
                return records[0].revision
        return ""

    def declarations(self) -> list[Declaration]:
        """Those whose containers are all here and have all run. Newest first."""
        records = [found.record for found in self.all() if found.record and found.status != "created"]
        present = {record.fingerprint for record in records}
        parsed = []
        for record in records:
            with contextlib.suppress(Failure):
                parsed.append(parse(record.declaration))
        return [each for each in parsed if all(container.fingerprint in present for container in each.containers)]

    def start(self, container: str) -> None:
        self._docker.start(container)
        self._boot.note_running(container, self._docker.epoch())

    def stop(self, container: str, grace_seconds: int | None) -> None:
        self._boot.note_stopping(container)
        self._docker.stop(container, grace_seconds)

    def stop_all(self, containers: list[Found], declaration: Declaration | None) -> None:
        """In the reverse of their starting order, with the grace periods that `declaration` now gives them."""
        declared = declaration.containers if declaration else []
        for found, container in stopping_order([found for found in containers if found.is_running], declared):
            self.stop(found.id, container.grace_seconds if container else None)

    def remove_all(self, containers: list[Found]) -> None:
        for found in containers:
            self._boot.note_stopping(found.id)
            try:
                self._docker.remove(found.id)
            except DockerError as error:
                journal.warning(f"Cannot remove container {found.docker_name}. {error.message}")

    def last_lines(self, container: str) -> str:
        try:
            return self._docker.logs(container, LOG_LINES)
        except Failure:  # Not every log driver can be read.
            return ""


def stopping_order(containers: list[Found], declared: list[Container]) -> list[tuple[Found, Container | None]]:
    position = {container.name: index for index, container in enumerate(declared)}
    by_fingerprint = {container.fingerprint: container for container in declared}

    def rank(found: Found) -> tuple[int, int]:
        record = found.record or Record(role="main")
        return {"main": 0, "holder": 2}.get(record.role, 1), -position.get(record.name, len(position))

    return [
        (found, by_fingerprint.get((found.record or Record()).fingerprint)) for found in sorted(containers, key=rank)
    ]


def _record(label: str) -> Record | None:
    try:
        return Record(**{key: value for key, value in json.loads(label).items() if key in Record.__annotations__})
    except (ValueError, AttributeError):
        return None
