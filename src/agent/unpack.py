"""Unpacks the agent's archive, and runs the agent. The bundle holds this file as `__main__.py`, beside the archive.

Launchers on running VMs take only a flat set of text files, which is why they do not unpack it themselves.
"""

from __future__ import annotations

import base64
import gzip
import importlib
import json
import sys
from pathlib import Path

PACKAGE = "container_vm"


def main(launch: object) -> None:
    here = Path(__file__).parent
    sources = json.loads(gzip.decompress(base64.b64decode((here / "sources.json.gz.base64").read_bytes())))
    root = here.parent / "unpacked"
    for name, text in sources.items():
        path = root / PACKAGE / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode())

    # This file was imported under the names that the agent now takes.
    del sys.modules[PACKAGE], sys.modules[__name__]
    sys.path.insert(0, str(root))
    importlib.import_module(f"{PACKAGE}.__main__").main(launch)
