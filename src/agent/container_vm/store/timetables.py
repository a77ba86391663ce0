"""How far each schedule has been followed, and its last run. Nothing in this file ties it to one VM."""

from __future__ import annotations

import contextlib
import json
from pathlib import Path
from typing import Any

from ..core.memory import Launch, Timetable
from ..system.host import read_json, write_file

FILE = "schedules.json"
FORMAT = 1
# Of `Timetable`'s first fields, which are those that last.
NAMES = ("schedule", "doneUntil", "run", "lastTime", "failure")


class Timetables:
    def __init__(self, store: Path) -> None:
        self._path = store / FILE
        self._written = encode(self.load())

    def load(self) -> dict[str, Timetable]:
        return decode(read_json(self._path))

    def save(self, tables: dict[str, Timetable]) -> None:
        """What cannot be written is left to a later call."""
        document = encode(tables)
        if document != self._written:
            with contextlib.suppress(OSError):
                write_file(self._path, json.dumps(document).encode())
                self._written = document


def encode(tables: dict[str, Timetable]) -> dict[str, object]:
    return {"format": FORMAT, "services": {key: dict(zip(NAMES, table)) for key, table in tables.items()}}


def decode(document: Any) -> dict[str, Timetable]:
    """One that is damaged costs no more than a run that is not made up."""
    with contextlib.suppress(KeyError, TypeError, ValueError, AttributeError):
        return {key: _timetable(each) for key, each in document["services"].items() if document["format"] == FORMAT}
    return {}


def _timetable(saved: Any) -> Timetable:
    schedule, done_until, run, last_time, failure = (saved[name] for name in NAMES)
    return Timetable(str(schedule), float(done_until), Launch(*run) if run else None, float(last_time), str(failure))
