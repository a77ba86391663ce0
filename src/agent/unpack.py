"""Unpacks the agent's archive, and runs the agent. The bundle holds this file as `__main__.py`, beside the archive.

Launchers on running VMs take only a flat set of text files, which is why they do not unpack it themselves.
"""

from __future__ import annotations

import base64
import gzip
import importlib
import sys
from pathlib import Path

PACKAGE = "container_vm"


def main(launch: object) -> None:
    here = Path(__file__).parent
    archive = gzip.decompress(base64.b64decode((here / "sources.gz.base64").read_bytes()))
    root = here.parent / "unpacked"
    for entry in archive.split(b"\0")[1:]:
        name, source = entry.split(b"\n", 1)
        path = root / PACKAGE / name.decode()
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(source)

    # This file was imported under the names that the agent now takes.
    del sys.modules[PACKAGE], sys.modules[__name__]
    sys.path.insert(0, str(root))
    importlib.import_module(f"{PACKAGE}.__main__").main(launch)
