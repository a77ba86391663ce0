"""Everything that a deploy acts on, in one place."""

from __future__ import annotations

from dataclasses import dataclass, field

from . import host
from .boot import Boot
from .containers import Containers
from .docker import Docker
from .history import History
from .images import Images
from .metadata import Metadata
from .secret_manager import SecretManager
from .state import State
from .switch import Switch
from .volumes import Volumes
from .waiting import Bell


@dataclass(frozen=True)
class Services:
    bell: Bell
    state: State
    boot: Boot
    docker: Docker
    containers: Containers
    images: Images
    secrets: SecretManager
    volumes: Volumes
    switch: Switch
    history: History
    # Secret env values by fingerprint. They are in memory only, for making a removed container again as it was.
    secret_env: dict[str, dict[str, str]] = field(default_factory=dict)

    @staticmethod
    def assemble(metadata: Metadata, docker: Docker) -> Services:
        state, boot = State(host.RUN, host.STORE), Boot(host.RUN)
        if not boot.attempts and state.failed and not state.failed.has_fallback:
            state.failed = None  # With nothing else to run, each boot gives it another try.
        switch = Switch()
        containers, images = Containers(docker, boot, switch), Images(docker, metadata, state)
        secrets, volumes, history = SecretManager(metadata), Volumes(metadata), History(host.STORE)
        return Services(Bell(), state, boot, docker, containers, images, secrets, volumes, switch, history)
