"""The holder: an idle container that owns the published ports and the network that the others share.

There may be no registry to pull it from, so its image is empty and it borrows the host's `sleep`.
"""

from __future__ import annotations

import os
import shutil
import socket

from .model import Container

# No declared name starts with "_".
NAME = "_ports"
IMAGE = "container-vm-ports:empty"
HOST_FOLDERS = ("/bin", "/lib", "/lib64", "/usr")
FOREVER_SECONDS = 2**31 - 1


def container(ports: list[tuple[int, str]], fingerprint: str) -> Container:
    bindings: dict[str, list[dict[str, str]]] = {}
    for on_host, inside in ports:
        bindings.setdefault(inside, []).append({"HostPort": str(on_host)})
    return Container(
        name=NAME,
        role="holder",
        image=IMAGE,
        fingerprint=fingerprint,
        config={
            "Entrypoint": [shutil.which("sleep", path="/usr/bin:/bin") or "sleep", str(FOREVER_SECONDS)],
            "User": "65534:65534",
            "Hostname": socket.gethostname(),
            "StopSignal": "SIGKILL",
            "ExposedPorts": {inside: {} for inside in bindings},
        },
        host_config={
            "PortBindings": bindings,
            "Binds": [f"{folder}:{folder}:ro" for folder in HOST_FOLDERS if os.path.isdir(folder)],
            "ReadonlyRootfs": True,
            "CapDrop": ["ALL"],
            "SecurityOpt": ["no-new-privileges"],
        },
        grace_seconds=1,
    )
