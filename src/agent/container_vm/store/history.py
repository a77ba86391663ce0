"""The last deploys. They have a file of their own, as an agent that cannot read the state discards all of it."""

from __future__ import annotations

import contextlib
import itertools
import json
import math
import time
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from ..spec.redaction import Redactor
from ..system.host import read_json, write_file

FORMAT = 1
# The whole history is part of every status. That costs no extra write, but every wait reads it, so it stays small.
MAX_DEPLOYS = 20
MAX_CONTAINERS = 20
MAX_TEXT_CHARACTERS = 300


@dataclass
class Entry:
    time: float
    revision: str
    image: str
    outcome: str = "deploying"
    seconds: float = 0
    message: str = ""
    # By their short ids, under which Cloud Logging has their output: the containers that were made for this revision,
    # and those of an earlier one that it took over.
    made: list[str] = field(default_factory=list)
    kept: list[str] = field(default_factory=list)
    # The names of the services that it added, changed or removed, with spaces between. Empty with only `container`.
    services: str = ""

    @property
    def is_open(self) -> bool:
        return self.outcome in ("deploying", "retrying")


class History:
    def __init__(self, store: Path) -> None:
        self._path = store / "history.json"
        # Oldest first.
        self.entries = _entries(read_json(self._path))
        self._is_saved = True

    @property
    def open_revision(self) -> str:
        """The revision whose deploy has no outcome yet."""
        return self.entries[-1].revision if self.entries and self.entries[-1].is_open else ""

    def begin(self, revision: str, image: str, services: list[str]) -> None:
        entry = Entry(round(time.time(), 3), revision, image[:MAX_TEXT_CHARACTERS], services=_listed(services))
        self.entries = [*self.entries, entry][-MAX_DEPLOYS:]
        self._note_change()

    def note_container(self, revision: str, container: str, is_its_own: bool, is_minor: bool = False) -> None:
        """A scheduled service has a container for each run, and those must not push the others out."""
        entry = next((each for each in reversed(self.entries) if each.revision == revision), None)
        if entry and container[:12] not in entry.made + entry.kept:
            ids = entry.made if is_its_own else entry.kept
            ids[:] = ids if is_minor and len(ids) == MAX_CONTAINERS else [*ids, container[:12]][-MAX_CONTAINERS:]
            self._is_saved = False  # One write at the next step does for a whole release's.

    def note_outcome(self, outcome: str, message: str | None = None) -> None:
        """With no `message`, the last one stands."""
        last = self.entries[-1]
        message = last.message if message is None else message[:MAX_TEXT_CHARACTERS]
        if (last.outcome, last.message) != (outcome, message):
            last.outcome, last.message, last.seconds = outcome, message, round(max(time.time() - last.time, 0), 3)
            self._note_change()

    def add_earlier(self, document: object) -> None:
        """Takes the deploys of the VMs before this one."""
        began = self.entries[0].time if self.entries else math.inf
        earlier = [each for each in _entries(document) if each.time < began]
        for entry in [each for each in earlier if each.is_open]:
            entry.outcome = "superseded"
        if earlier:
            self.entries = [*earlier, *self.entries][-MAX_DEPLOYS:]
            self._note_change()

    def redact(self, redactor: Redactor) -> None:
        """A value may have been marked sensitive since it was recorded."""
        for entry in self.entries:
            texts = redactor.text(entry.image), redactor.text(entry.message)
            if texts != (entry.image, entry.message):
                entry.image, entry.message = texts
                self._note_change()

    def as_lines(self) -> str:
        return "\n".join(json.dumps(_fields(entry), separators=(",", ":")) for entry in self.entries)

    def document(self) -> dict[str, object]:
        return {"format": FORMAT, "deploys": [_fields(entry) for entry in self.entries]}

    def save(self) -> None:
        """A full disk costs no deploy. What cannot be written is left to a later call."""
        if not self._is_saved:
            with contextlib.suppress(OSError):
                write_file(self._path, json.dumps(self.document()).encode())
                self._is_saved = True

    def _note_change(self) -> None:
        self._is_saved = False
        self.save()


def _listed(services: list[str]) -> str:
    """As many as fit, and then how many more, as in `+12`."""
    ends = itertools.accumulate(len(name) + 1 for name in services)
    shown = [name for name, end in zip(services, ends) if end <= MAX_TEXT_CHARACTERS]
    return " ".join([*shown, *([f"+{len(services) - len(shown)}"] if shown != services else [])])


def _fields(entry: Entry) -> dict[str, object]:
    return {name: value for name, value in vars(entry).items() if value or name != "services"}


def _entries(document: Any) -> list[Entry]:
    with contextlib.suppress(KeyError, TypeError, ValueError, AttributeError):
        return [_entry(fields) for fields in document["deploys"] if document["format"] == FORMAT]
    return []


def _entry(fields: dict[str, object]) -> Entry:
    """Leaves out what a later agent has added, and gives each field its type."""
    entry = Entry(0.0, "", "", seconds=0.0)
    for name, blank in asdict(entry).items():
        setattr(entry, name, type(blank)({"services": "", **fields}[name]))
    return entry
