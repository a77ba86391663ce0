"""The serving slot: brings the good revision back as it was, and keeps it in service."""

from __future__ import annotations

import math
import time
from dataclasses import dataclass
from typing import Callable

from . import access, advice, journal, konlet, runs
from .boot import Attempt
from .errors import Failure
from .health import Monitor
from .model import Declaration
from .preparation import Preparation
from .release import Member, Phase, Release
from .services import Services
from .supervisor import Condition, Lost, Supervisor
from .waiting import Backoff, Waiter

SIGNAL_HANDLER_SECONDS = 1
# About what it takes to notice that a container is unwell, and to restart it.
RESTART_SECONDS = 15


@dataclass(frozen=True)
class Crashes:
    count: int = 0
    last_time: int = 0
    last_message: str = ""


class Serving:
    def __init__(self, services: Services, on_change: Callable[[], None]) -> None:
        """`on_change` is called before anything slow, so that no earlier report stands meanwhile."""
        self._services = services
        self._state = services.state
        self._on_change = on_change
        self._supervisor: Supervisor | None = None
        self.is_suspended = False
        self._backoff = Backoff()
        self.attempt = Attempt(services.boot.attempts, int(time.time()))
        self.crashes = Crashes()
        # Why the good revision cannot be prepared, and why it went out of service.
        self.failure: Failure | None = None
        self._outage = ""
        self._docker_trouble = ""
        self._progress = Condition("deploying", "Starting containers.")
        self._has_settled = False
        self._back_by = math.inf

    @property
    def release(self) -> Release | None:
        return self._supervisor.release if self._supervisor else None

    def has(self, member: Member) -> bool:
        return bool(self.release and member.id in self.release.ids)

    def suspend(self) -> None:
        """Leaves the containers to a candidate, until `resume`."""
        self.is_suspended, self._supervisor = True, None
        self.failure, self._outage, self._back_by = None, "", math.inf

    def resume(self) -> None:
        if self.is_suspended:
            self.is_suspended = False
            self.retry_now()

    def retry_now(self) -> None:
        self._backoff.reset()

    def adopt(self, release: Release, monitors: dict[str, Monitor]) -> None:
        """Takes on a candidate that has passed its trial."""
        self._supervisor = Supervisor(self._services, release, monitors, self._note_crash)
        self.crashes, self._has_settled, self._back_by, self._docker_trouble = Crashes(), True, 0, ""

    def tend(self, wanted: Declaration | None, waiter: Waiter) -> None:
        if self.is_suspended:
            return
        if self._supervisor:
            self._supervise(self._supervisor)
        if not self._supervisor and self._has_way_back and not self._backoff.remaining:
            self._restore(wanted, waiter)
            if self._supervisor:
                self._supervise(self._supervisor)

    @property
    def pause(self) -> float:
        """The seconds until `tend` is due, unless the bell rings."""
        if self._supervisor:
            return 1 if self._docker_trouble else self._supervisor.pause
        return self._backoff.remaining if self._has_way_back and not self.is_suspended else math.inf

    @property
    def _has_way_back(self) -> bool:
        return bool(self._state.good or self._state.displaced)

    def _supervise(self, supervisor: Supervisor) -> None:
        try:
            supervisor.tend()
            self._docker_trouble = ""
        except Lost as lost:
            self._supervisor, self._outage = None, supervisor.release.redactor.text(str(lost))
            journal.warning(self._outage)
            self._on_change()
            return
        except Failure as failure:
            self._docker_trouble = failure.message
            return
        if supervisor.is_passing or supervisor.main.trouble:
            self._back_by = 0
        if supervisor.has_settled:
            self._has_settled, self._outage = True, ""

    def _restore(self, wanted: Declaration | None, waiter: Waiter) -> None:
        """After a failed deploy, a reboot, a restart of the agent, or the loss of a container or a disk."""
        attempt = self._services.boot.begin_attempt()
        if not self.failure:
            self.attempt = attempt
        try:
            if self._state.good:
                self._restore_good(self._state.good, wanted, waiter)
            else:
                konlet.restore_displaced(self._services, wanted, waiter)
            self.failure = None
        except (Failure, OSError) as error:
            # It has worked before, so nothing is final.
            is_missing = isinstance(error, Failure) and error.kind == "missing"
            failure = Failure("missing" if is_missing else "transient", str(error))
            if not self.failure or failure.message != self.failure.message:
                journal.error(f"Cannot bring the last good revision back. {failure.message}")
            self.failure = failure
        self.attempt = attempt
        self._backoff.note_try()

    def _restore_good(self, good: Declaration, wanted: Declaration | None, waiter: Waiter) -> None:
        self._stop_what_must_not_run(good, wanted)
        release = Preparation(self._services, good, waiter, self._note_progress).run()
        self._take_back_the_host(release)
        self._state.good_images = release.image_ids
        self._supervisor = Supervisor(self._services, release, {}, self._note_crash)
        checks = [member.health_check for member in release.members if member.health_check]
        allowance = sum(check.startup_seconds + RESTART_SECONDS for check in checks)
        self._back_by = time.monotonic() + allowance + RESTART_SECONDS

    def _stop_what_must_not_run(self, good: Declaration, wanted: Declaration | None) -> None:
        """Comes first, so that it holds even if the good revision cannot be had."""
        services = self._services
        own = {container.fingerprint: container for container in good.containers}
        running = [each for each in services.containers.all() if each.is_running]
        services.containers.stop_all([each for each in running if each.fingerprint not in own], wanted)
        misplaced = [
            each
            for each in running
            if each.fingerprint in own and runs.wrong_mount(services, good, own[each.fingerprint], each.live)
        ]
        services.containers.stop_all(misplaced, good)

    def _take_back_the_host(self, release: Release) -> None:
        services, found = self._services, self._services.containers.all()
        outgoing = runs.in_the_way(services, release, found)
        services.containers.stop_all(outgoing, release.declaration)
        services.volumes.take_over(release.declaration.mounts)
        running = {each.id for each in found if each.is_running and each not in outgoing}
        stopped = [member for member in release.members if member.id not in running]
        access.set_declared([mount for member in stopped for mount in member.container.mounts])
        access.undo(self._state)

    def _note_progress(self, phase: Phase, message: str, is_news: bool = True) -> None:
        before, self._progress = self._progress, Condition("deploying", message, phase=phase)
        if self._progress != before:
            self._on_change()

    def _note_crash(self, trouble: Failure) -> None:
        self.crashes = Crashes(self.crashes.count + 1, int(time.time()), trouble.message)
        self._on_change()

    @property
    def condition(self) -> Condition:
        supervisor = self._supervisor
        if not supervisor:
            if self._outage:
                return Condition("degraded", f"{self._outage} {self.failure or ''}".strip())
            return self._progress
        if self._docker_trouble:
            return Condition("degraded", self._docker_trouble)
        condition = supervisor.condition
        return Condition("degraded", self._outage) if self._outage and condition.state != "degraded" else condition

    @property
    def is_up(self) -> bool:
        main = self._supervisor.main if self._supervisor else None
        return bool(main and not self._docker_trouble and (main.monitor or main.has_completed))

    @property
    def is_passing(self) -> bool:
        return self.is_up and bool(self._supervisor and self._supervisor.is_passing)

    @property
    def is_healthy(self) -> bool:
        """Once it has settled, one restart does not cost a group's member its whole settling time again."""
        return self._has_settled and self.is_passing and self.condition.phase != "running"

    @property
    def is_coming_back(self) -> bool:
        """Whether it is too early to say if the good revision serves again."""
        return self._has_way_back and not self.failure and time.monotonic() < self._back_by

    @property
    def has_just_started(self) -> bool:
        return bool(self._supervisor and time.monotonic() < self._supervisor.last_start + SIGNAL_HANDLER_SECONDS)

    @property
    def warnings(self) -> list[str]:
        if not self._supervisor:
            return []
        release, first = self._supervisor.release, self._supervisor.containers[0]
        return [*advice.about_ports(release, first.pid), *advice.about_mounts(release)]
