"""Reports through a guest attribute, which takes ten writes a minute and no more."""

from __future__ import annotations

import contextlib
import json
import math
import threading
import time
from dataclasses import dataclass, replace

from . import host, journal
from .metadata import Metadata, MetadataError

FORMAT = 1
MAX_MESSAGE_CHARACTERS = 2000
HEARTBEAT_SECONDS = 60
WRITES_PER_WINDOW = 10
# A second longer than Google's, as the two clocks do not see a write at the same moment.
WINDOW_SECONDS = 61
BURST_GAP_SECONDS = 0.4
# Up to this many writes in the window, there is budget to spare.
FREE_WRITES = 4
PROGRESS_DELAY_SECONDS = 2
PROGRESS_GAP_SECONDS = 15
REPEAT_GAP_SECONDS = 3


@dataclass(frozen=True)
class Status:
    state: str
    wanted: str
    running: str = ""
    attempt: int = 0
    attempt_time: int = 0
    failure: str = ""
    message: str = ""
    logs: str = ""
    images: str = ""

    @property
    def is_result(self) -> bool:
        return self.state not in ("waiting", "deploying")

    @property
    def is_healthy(self) -> bool:
        return self.state in ("running", "completed")

    @property
    def gist(self) -> tuple[str, str, str, str]:
        return self.state, self.wanted, self.running, self.failure


class Schedule:
    """When to write which status. Results go first and are never dropped; progress gets what is left."""

    def __init__(self, writes: list[float]) -> None:
        self.writes = writes
        self._written: Status | None = None
        self._latest: Status | None = None
        self._unwritten_result: Status | None = None
        self._progress_since = 0.0
        self._is_stale = False

    def offer(self, status: Status, now: float) -> None:
        if status == self._latest:
            return
        if not self._latest or self._latest.is_result:
            self._progress_since = now
        # A failure stays true of its attempt while the next one runs. Success does not stay true.
        kept = self._unwritten_result
        is_kept = kept and kept.state == "failed" and kept.wanted == status.wanted
        self._unwritten_result = status if status.is_result else kept if is_kept else None
        self._latest = status

    def refresh(self) -> None:
        self._is_stale = True

    def next(self, now: float) -> tuple[Status | None, float]:
        status = self._unwritten_result or self._latest
        if status is None:
            return None, math.inf
        self.writes = [at for at in self.writes if at > now - WINDOW_SECONDS]
        if not self.writes:
            is_news = status != self._written or self._is_stale
            return status, self._progress_since + PROGRESS_DELAY_SECONDS if is_news and self._is_early(status) else now
        return status, max(self._allowed(), self._wished(status))

    def note_write(self, status: Status | None, now: float) -> None:
        """`status` is None for a write that failed, which counts against the limit too."""
        self.writes.append(now)
        if status:
            self._written, self._is_stale = status, False
            if self._unwritten_result == status:
                self._unwritten_result = None

    def _is_early(self, status: Status) -> bool:
        # The first report of a boot cannot wait: the one from before may still say "running".
        return not status.is_result and self._written is not None

    def _allowed(self) -> float:
        """Once the spare budget is gone, spreads the rest evenly, so that no result waits for a whole window."""
        last, left = self.writes[-1], WRITES_PER_WINDOW - len(self.writes)
        if len(self.writes) < FREE_WRITES:
            return last + BURST_GAP_SECONDS
        expiry = self.writes[max(-left, 0)] + WINDOW_SECONDS
        return last + max((expiry - last) / (max(left, 0) + 1), BURST_GAP_SECONDS)

    def _wished(self, status: Status) -> float:
        last, written = self.writes[-1], self._written
        if status == written and not self._is_stale:
            return last + HEARTBEAT_SECONDS
        is_news = written is None or status.gist != written.gist
        if status.is_result:
            if is_news:
                return last
            return last + (
                REPEAT_GAP_SECONDS if status.failure or len(self.writes) < FREE_WRITES else PROGRESS_GAP_SECONDS
            )
        has_spare = is_news and len(self.writes) < FREE_WRITES - 1
        return max(self._progress_since + PROGRESS_DELAY_SECONDS, last + (0 if has_spare else PROGRESS_GAP_SECONDS))


class Reporter:
    def __init__(self, metadata: Metadata, identity: dict[str, str]) -> None:
        self._metadata = metadata
        self._identity = identity
        # The monotonic clock runs on across restarts of the agent, so the budget does too.
        self._path = host.RUN / "reports.json"
        saved = host.read_json(self._path)
        times = [at for at in saved if isinstance(at, float)] if isinstance(saved, list) else []
        self._schedule = Schedule([at for at in times if at <= time.monotonic()])
        self._changed = threading.Condition()
        self._last_written: Status | None = None
        self._silent_until = 0.0
        self._errors = 0

    def offer(self, status: Status) -> None:
        with self._changed:
            self._schedule.offer(replace(status, message=status.message[:MAX_MESSAGE_CHARACTERS]), time.monotonic())
            self._changed.notify_all()

    def refresh(self) -> None:
        """Reports again soon, even with nothing new: someone who has just changed the metadata may be waiting."""
        with self._changed:
            self._schedule.refresh()
            self._silent_until = 0
            self._changed.notify_all()

    def await_state(self, state: str, seconds: float) -> None:
        with self._changed:
            self._changed.wait_for(lambda: self._last_written and self._last_written.state == state, seconds)

    def run(self) -> None:
        while True:
            status = self._await_turn()
            is_written = self._write(status)
            with self._changed:
                self._schedule.note_write(status if is_written else None, time.monotonic())
                self._last_written = status if is_written else self._last_written
                writes = json.dumps(self._schedule.writes).encode()
                self._changed.notify_all()
            with contextlib.suppress(OSError):
                host.write_file(self._path, writes)

    def _await_turn(self) -> Status:
        with self._changed:
            while True:
                now = time.monotonic()
                status, due = self._schedule.next(now)
                due = max(due, self._silent_until)
                if status and due <= now:
                    return status
                self._changed.wait(min(due - now, HEARTBEAT_SECONDS))

    def _write(self, status: Status) -> bool:
        try:
            self._metadata.put_status(self._render(status))
        except MetadataError as error:
            self._errors += 1
            is_refused = error.status in (400, 403, 404)
            self._silent_until = time.monotonic() + min(2 ** min(self._errors - 1, 6), 60 if is_refused else 8)
            if self._errors == 3:
                advice = " Guest attributes may be turned off, in the metadata or by policy." if is_refused else ""
                journal.warning(f"Cannot report the status. {error.message}{advice}")
            return False
        self._errors = 0
        return True

    def _render(self, status: Status) -> str:
        optional = {"failure": status.failure, "logs": status.logs}
        document = {
            "format": FORMAT,
            "instanceId": self._metadata.instance_id(),
            "bootId": host.boot_id(),
            "time": int(time.time()),
            **self._identity,
            "wanted": status.wanted,
            "running": status.running,
            "state": status.state,
            "attempt": status.attempt,
            "attemptTime": status.attempt_time,
            "message": status.message,
            "images": status.images,
            **{key: value for key, value in optional.items() if value},
        }
        return json.dumps(document, separators=(",", ":"))
