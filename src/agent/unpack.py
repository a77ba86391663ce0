"""Unpacks the agent's archive, and runs the agent. The bundle holds this file as `__main__.py`, beside the archive.

Launchers on running VMs take only a flat set of text files, which is why they do not unpack it themselves.
"""

from __future__ import annotations

import base64
import importlib
import sys
import zlib
from array import array
from pathlib import Path

PACKAGE = "container_vm"


def decompress(packed: bytes) -> bytes:
    """Undoes scripts/block-sort.ts, and the base 85 of scripts/agent-bundle.ts."""
    runs = zlib.decompress(base64.b85decode(packed.translate(bytes.maketrans(b",./:", b"<>&{"))))
    count = len(runs) // 2
    recent = bytearray(range(256))
    places = [array("I") for _ in recent]
    size = 0
    for rank, length in zip(runs[:count], runs[count:]):
        recent.insert(0, recent.pop(rank))
        places[recent[0]].extend(range(size, size + length))
        size += length

    # Each row stands for the text from one byte on, and the rows are sorted. The last is the mark of the text's end.
    first_byte = b"".join(bytes([byte]) * len(rows) for byte, rows in enumerate(places))
    next_row = array("I", b"".join(rows.tobytes() for rows in places))
    text, row = bytearray(), size - 1
    for _ in range(size - 1):
        row = next_row[row]
        text.append(first_byte[row])
    return bytes(text)


def extract(archive: Path, folder: Path) -> None:
    for entry in decompress(archive.read_bytes()).split(b"\0")[1:]:
        name, source = entry.split(b"\n", 1)
        path = folder / name.decode()
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(source)


def main(launch: object) -> None:
    here = Path(__file__).parent
    root = here.parent / "unpacked"
    extract(here / "sources", root / PACKAGE)

    # This file was imported under the names that the agent now takes.
    del sys.modules[PACKAGE], sys.modules[__name__]
    sys.path.insert(0, str(root))
    importlib.import_module(f"{PACKAGE}.__main__").main(launch)
