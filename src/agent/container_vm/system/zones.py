"""Time zones, from the OS's own data, which each OS update renews. Python 3.8 reads it only through the C library."""

from __future__ import annotations

import functools
import math
import os
import time

from ..spec.errors import Failure
from ..spec.schedule import DAY, UTC, Zone

FOLDER = "/usr/share/zoneinfo"
# How far back and ahead the changes of the clocks are looked for.
DAYS_KNOWN = 400

# Before there are threads: replacing a variable is safe beside them, and adding one is not.
os.environ["TZ"] = "UTC0"


def require(name: str) -> None:
    """The C library would take a zone that it lacks for UTC."""
    if name != "UTC" and not os.path.isfile(f"{FOLDER}/{name}"):
        advice = "Use another zone with the same clocks, or a newer boot image."
        raise Failure("final", f"This VM has no time zone {name} in {FOLDER}. {advice}")


def read(name: str) -> Zone:
    return UTC if name == "UTC" else _around(name, int(time.time() // DAY))


@functools.lru_cache(128)
def _around(name: str, today: int) -> Zone:
    _use(f":{FOLDER}/{name}")
    try:
        days = range((today - DAYS_KNOWN) * DAY, (today + DAYS_KNOWN) * DAY, DAY)
        changes = [_change_after(day) for day in days if _offset(day) != _offset(day + DAY)]
        offsets = map(_offset, [days[0], *changes])
        return tuple(zip([-math.inf, *changes], [*changes, math.inf], offsets))
    finally:
        _use("UTC0")


def _use(zone: str) -> None:
    os.environ["TZ"] = zone
    time.tzset()


def _offset(moment: int) -> int:
    return time.localtime(moment).tm_gmtoff


def _change_after(day: int) -> int:
    return next(minute for minute in range(day, day + DAY + 1, 60) if _offset(minute) != _offset(day))
