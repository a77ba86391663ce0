"""Everything that an effect acts on, in one place."""

from __future__ import annotations

from dataclasses import dataclass, field

from ..spec import paths
from ..store.boot import Boot
from ..store.history import History
from ..store.state import State
from ..store.timetables import Timetables
from ..system.cloud_logging import CloudLogging
from ..system.docker import Docker
from ..system.metadata import Metadata
from ..system.secret_manager import SecretManager
from ..system.switch import Switch
from ..system.volumes import Volumes
from .containers import Containers
from .images import Images


@dataclass(frozen=True)
class Vm:
    state: State
    boot: Boot
    docker: Docker
    containers: Containers
    images: Images
    secrets: SecretManager
    volumes: Volumes
    switch: Switch
    history: History
    timetables: Timetables
    logging: CloudLogging
    # Secret env values by fingerprint. They are in memory only, for making a removed container again as it was.
    secret_env: dict[str, dict[str, str]] = field(default_factory=dict)

    @staticmethod
    def assemble(metadata: Metadata, docker: Docker) -> Vm:
        state, boot, switch = State(paths.RUN, paths.STORE), Boot(paths.RUN), Switch()
        containers, images = Containers(docker, boot, switch), Images(docker, metadata, state)
        secrets, volumes, history = SecretManager(metadata), Volumes(metadata), History(paths.STORE)
        timetables, logging = Timetables(paths.STORE), CloudLogging(metadata)
        return Vm(state, boot, docker, containers, images, secrets, volumes, switch, history, timetables, logging)
