"""The address that stands for each service's name, in every container and whichever copy serves."""

from __future__ import annotations

from ..spec.model import digest
from .memory import Memory

# A VPC may use any private range, but no link-local one. The metadata server's address lies outside this part of it.
NETWORK = "169.254.64.0/18"
FIRST_BLOCK, BLOCKS, BLOCK_SIZE = 64, 64, 254


def assign(memory: Memory) -> None:
    """An address comes from the name's hash. Where two collide, the first keeps it for this boot."""
    new = [name for name in in_use(memory) if name not in memory.addresses]
    if new:
        memory.addresses = dict(memory.addresses)
    for name in new:
        first, taken = int(digest(name)[:8], 16), set(memory.addresses.values())
        tries = (_address(first + offset) for offset in range(len(taken) + 1))
        memory.addresses[name] = next(each for each in tries if each not in taken)


def in_use(memory: Memory) -> dict[str, str]:
    """The id of the service that each name stands for. Old and new containers may run at once, and need their own."""
    return {name: key for release in memory.releases for name, key in release.names.items()}


def _address(number: int) -> str:
    block, place = divmod(number, BLOCK_SIZE)
    return f"169.254.{FIRST_BLOCK + block % BLOCKS}.{place + 1}"
