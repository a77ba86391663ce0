"""What the agent remembers. Docker knows the rest, and enough to make up for losing this."""

from __future__ import annotations

import contextlib
import json
import threading
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from . import declaration, journal
from .errors import Failure
from .host import read_json, write_file
from .model import Declaration

FORMAT = 1


@dataclass(frozen=True)
class Failed:
    """A revision that is not tried again."""

    key: str
    message: str
    logs: str
    # Whether it got as far as stopping what ran before, and whether that was there to go back to.
    swapped: bool
    has_fallback: bool


class State:
    """Outlives reboots. The first copy is in memory, for when the disk is full; the last is a spare."""

    def __init__(self, run: Path, store: Path) -> None:
        self.good: Declaration | None = None
        # Image ids of the good revision, by `pin`, and of the one before it.
        self.good_images: dict[str, str] = {}
        self.previous_images: list[str] = []
        self.failed: Failed | None = None
        # Image id to the names under which the agent pulled it.
        self.pulled: dict[str, list[str]] = {}
        # What to go back to while there is no good revision, such as konlet's container.
        self.displaced: list[str] = []
        self._paths = (run / "state.json", store / "state.json", store / "state.spare.json")
        self._written: dict[Path, bytes] = {}
        self._has_warned = False
        # Whether no copy could be read, as on a new VM.
        self.is_blank = True
        for path in filter(Path.exists, self._paths):
            try:
                self._load(read_json(path))
                self.is_blank = False
                break
            except (Failure, ValueError, KeyError, TypeError):
                journal.warning(f"Ignoring {path}, which is damaged or from a later agent.")

    def _load(self, document: Any) -> None:
        body = document["state"]
        if document["format"] != FORMAT or document["checksum"] != declaration.digest(body):
            raise ValueError
        self.good, self.failed, self.good_images, self.previous_images, self.pulled, self.displaced = (
            body["good"] and declaration.parse(body["good"]),
            body["failed"] and Failed(**body["failed"]),
            body["goodImages"],
            body["previousImages"],
            body["pulled"],
            body["displaced"],
        )

    def save(self, durably: bool = True) -> None:
        """Writes what has changed. What cannot be written now is written by a later call."""
        if self.is_blank:  # Or the next agent would take it that there is nothing to recover.
            return
        body = {
            "good": self.good and self.good.text,
            "failed": self.failed and asdict(self.failed),
            "goodImages": self.good_images,
            "previousImages": self.previous_images,
            "pulled": self.pulled,
            "displaced": self.displaced,
        }
        content = json.dumps({"format": FORMAT, "checksum": declaration.digest(body), "state": body}).encode()
        try:
            for path in self._paths if durably else self._paths[:1]:
                if self._written.get(path) != content:
                    write_file(path, content)
                    self._written[path] = content
            self._has_warned = self._has_warned and not durably
        except OSError as error:
            if not self._has_warned:
                journal.warning(f"Cannot save the agent's state, and will keep trying: {error}")
            self._has_warned = True


class Boot:
    """Outlives the agent, but not the boot."""

    def __init__(self, run: Path) -> None:
        self._path = run / "boot.json"
        self._lock = threading.Lock()
        self.attempts = 0
        # Container id to the `Docker.epoch` in which it last ran, or "ended" once it has ended by itself.
        self._runs: dict[str, str] = {}
        with contextlib.suppress(ValueError, KeyError, TypeError):
            saved = read_json(self._path)
            self.attempts, self._runs = int(saved["attempts"]), dict(saved["runs"])

    def count_attempt(self) -> None:
        self.attempts += 1
        self._update({})

    def note_running(self, container: str, epoch: str) -> None:
        if self._runs.get(container) != epoch:
            self._update({container: epoch})

    def note_stopping(self, container: str) -> None:
        if container in self._runs:
            self._update({container: ""})

    def ended_by_itself(self, container: str, epoch: str) -> bool:
        """Tells a finished job from one that was stopped by the agent, a restart of Docker or a reboot."""
        if self._runs.get(container) == epoch:
            self._update({container: "ended"})
        return self._runs.get(container) == "ended"

    def _update(self, runs: dict[str, str]) -> None:
        with self._lock, contextlib.suppress(OSError):
            self._runs = {container: run for container, run in {**self._runs, **runs}.items() if run}
            write_file(self._path, json.dumps({"attempts": self.attempts, "runs": self._runs}).encode())
