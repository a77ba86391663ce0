"""Reports through a guest attribute. A VM has ten queries a minute, of which the wait's reads may take half."""

from __future__ import annotations

import contextlib
import json
import math
import threading
import time

from ..core.status import OfService, Status
from ..spec import paths
from ..system import clock, disks, host, journal, operating_system
from ..system.metadata import Metadata, MetadataError

FORMAT = 1
MAX_MESSAGE_CHARACTERS = 2000
# So that the status of 64 failing services stays far below the 256 KB of a guest attribute.
MAX_SERVICE_MESSAGE_CHARACTERS = 200
MAX_IMAGE_CHARACTERS = 300
HEARTBEAT_SECONDS = 60
WRITES_PER_WINDOW = 10
# A second longer than Google's, as the two clocks do not see a write at the same moment.
WINDOW_SECONDS = 61
BURST_GAP_SECONDS = 0.4
BURST_WRITES = 5
# Progress is reported promptly only while the window holds fewer writes than this.
SPARE_WRITES = 3
PROGRESS_DELAY_SECONDS = 2
# The wait reads nothing this soon after a change.
UNREAD_SECONDS = 6
# The same failure again waits this long for each write in the window, which comes to four a minute.
RETRY_GAP_SECONDS = 4
DETAIL_GAP_SECONDS = 20
# The limit is the VM's, so the count has to outlive the agent and the boot.
WRITES_FILE = paths.STORE / "reports.json"


def key_facts(status: Status) -> tuple[object, ...]:
    """A change to one of these is reported promptly. A change to any other field can wait."""
    return (
        status.state,
        status.wanted,
        status.running,
        status.failure,
        status.change_count,
        status.crash_time,
        status.retry,
        [
            (each.name, each.state)
            for each in status.services
            if status.is_result and each.state in ("failing", "stopped")
        ],
    )


class Schedule:
    """When to write which status. Results go first and are never dropped; progress gets what is left."""

    def __init__(self, writes: list[float]) -> None:
        self.writes = writes
        self.written: Status | None = None
        self._written_at = 0.0
        self._latest: Status | None = None
        self._unwritten_result: Status | None = None
        self._progress_since = 0.0

    def offer(self, status: Status, now: float) -> None:
        if status == self._latest:
            return
        if not self._latest or self._latest.is_result:
            self._progress_since = now
        # An unwritten failure is still written while the next attempt runs, but not while the good release is down.
        # An unwritten success is dropped.
        kept = self._unwritten_result
        is_kept = kept and kept.state == "failed" and kept.wanted == status.wanted and status.phase != "undoing"
        self._unwritten_result = status if status.is_result else kept if is_kept else None
        self._latest = status

    def next(self, now: float) -> tuple[Status | None, float]:
        """What to write next, and when."""
        status = self._unwritten_result or self._latest
        self.writes = [at for at in self.writes if at > now - WINDOW_SECONDS]
        return status, max(self._earliest_allowed(), self._earliest_wanted(status)) if status else math.inf

    def note_write(self, status: Status | None, now: float) -> None:
        """`status` is None for a write that failed, which counts against the limit too."""
        self.writes.append(now)
        if status:
            self.written, self._written_at = status, now
            if self._unwritten_result == status:
                self._unwritten_result = None

    def _earliest_allowed(self) -> float:
        """Once the burst is spent, spreads the rest evenly, so that no result waits for a whole window."""
        if len(self.writes) < BURST_WRITES:
            return max(self.writes, default=0) + BURST_GAP_SECONDS
        last, left = self.writes[-1], WRITES_PER_WINDOW - len(self.writes)
        expiry = self.writes[max(-left, 0)] + WINDOW_SECONDS
        return last + max((expiry - last) / (max(left, 0) + 1), BURST_GAP_SECONDS)

    def _earliest_wanted(self, status: Status) -> float:
        if self.written is None:  # The report from before a reboot may still say "running".
            return 0
        if status == self.written:
            return self._written_at + HEARTBEAT_SECONDS
        is_news = key_facts(status) != key_facts(self.written)
        if status.is_result:
            retry_gap = min(RETRY_GAP_SECONDS * len(self.writes), DETAIL_GAP_SECONDS)
            return self._written_at + (0 if is_news else retry_gap if status.failure else DETAIL_GAP_SECONDS)
        if 0 < status.settles_at <= self._progress_since + UNREAD_SECONDS:
            return max(status.settles_at + PROGRESS_DELAY_SECONDS, self._written_at + DETAIL_GAP_SECONDS)
        # The wait times its next read by the end of settling, so that is worth one write more.
        begins_to_settle = status.settles_at and not self.written.settles_at
        prompt_writes = SPARE_WRITES + 1 if begins_to_settle else SPARE_WRITES if is_news else 0
        gap = 0 if len(self.writes) < prompt_writes else DETAIL_GAP_SECONDS
        return max(self._progress_since + PROGRESS_DELAY_SECONDS, self._written_at + gap)


class Reporter:
    def __init__(self, metadata: Metadata, identity: dict[str, str]) -> None:
        self._metadata = metadata
        self._identity = identity
        self._schedule = Schedule(_load_writes())
        self._changed = threading.Condition()
        self._silent_until = 0.0
        self._errors = 0

    def offer(self, status: Status) -> None:
        with self._changed:
            self._schedule.offer(status._replace(message=status.message[:MAX_MESSAGE_CHARACTERS]), clock.now())
            self._changed.notify_all()

    def retry_now(self) -> None:
        """A change to the metadata may have turned guest attributes on."""
        with self._changed:
            self._silent_until = 0
            self._changed.notify_all()

    def await_state(self, state: str, seconds: float) -> None:
        with self._changed:
            self._changed.wait_for(lambda: self._schedule.written and self._schedule.written.state == state, seconds)

    def run(self) -> None:
        while True:
            status = self._await_turn()
            is_written = self._write(status)
            with self._changed:
                self._schedule.note_write(status if is_written else None, clock.now())
                writes = list(self._schedule.writes)
                self._changed.notify_all()
            if len(writes) >= SPARE_WRITES:  # An idle agent leaves the disk alone.
                _save_writes(writes)

    def _await_turn(self) -> Status:
        with self._changed:
            while True:
                now = clock.now()
                status, due = self._schedule.next(now)
                due = max(due, self._silent_until)
                if status and due <= now:
                    # A success from before a disk was swapped must not be dated after it.
                    if not status.is_success or status.attachments == disks.attachments():
                        return status
                    due = now + BURST_GAP_SECONDS
                self._changed.wait(min(due - now, HEARTBEAT_SECONDS))

    def _write(self, status: Status) -> bool:
        try:
            self._metadata.put_status(self._render(status))
        except MetadataError as error:
            self._errors += 1
            is_refused = error.status in (400, 403, 404)
            self._silent_until = clock.now() + min(2 ** min(self._errors - 1, 6), 60 if is_refused else 8)
            if self._errors == 3:
                advice = " Guest attributes may be turned off, in the metadata or by policy." if is_refused else ""
                journal.warning(f"Cannot report the status. {error.message}{advice}")
            return False
        self._errors = 0
        return True

    def _render(self, status: Status) -> str:
        optional = {
            "failure": status.failure,
            "retrying": status.is_retrying,
            "logs": status.logs,
            "phase": status.phase,
            "settleTime": status.settles_at and math.ceil(clock.as_unix_time(status.settles_at)),
            "giveUpTime": _unix_time(status.gives_up_at),
            "retry": status.retry,
            "warnings": status.warnings,
            "restarts": status.restarts,
            "crashTime": _unix_time(status.crash_time),
            "crash": status.crash,
            "crashLoopTime": _unix_time(status.crash_loop_time),
            "startTime": int(status.start_time),
            "services": "\n".join(map(_render_service, status.services)),
            "unusedVolumes": status.unused_volumes,
            "os": operating_system.release().name,
            "osTime": operating_system.release().build_time,
        }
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
            "attemptTime": _unix_time(status.attempt_time),
            "message": status.message,
            "images": status.images,
            **{key: value for key, value in optional.items() if value},
            "history": status.history,  # Even when empty, unlike that of an agent which keeps none.
        }
        return json.dumps(document, separators=(",", ":"))


def _render_service(service: OfService) -> str:
    optional = {
        "restarts": service.restarts,
        "startTime": int(service.start_time),
        "message": service.message[:MAX_SERVICE_MESSAGE_CHARACTERS],
        "lastRunTime": int(service.last_run_time),
        "nextRunTime": int(service.next_run_time),
        "image": service.image[:MAX_IMAGE_CHARACTERS],
    }
    fields = {"name": service.name, "state": service.state, **{key: value for key, value in optional.items() if value}}
    return json.dumps(fields, separators=(",", ":"))


def _unix_time(moment: float) -> int:
    return int(clock.as_unix_time(moment)) if moment else 0


def _load_writes() -> list[float]:
    saved, now = host.read_json(WRITES_FILE), clock.now()
    return sorted(at for at in saved if isinstance(at, float) and at <= now) if isinstance(saved, list) else []


def _save_writes(writes: list[float]) -> None:
    with contextlib.suppress(OSError):
        host.write_file(WRITES_FILE, json.dumps(writes).encode())
