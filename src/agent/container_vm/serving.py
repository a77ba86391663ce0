"""The serving slot: brings the good revision back as it was, and keeps it in service."""

from __future__ import annotations

import contextlib
import math
import time
from dataclasses import dataclass
from typing import Callable

from . import access, advice, drain, journal, konlet, layout, runs, traffic
from .boot import Attempt
from .containers import Found
from .drain import Drain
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
        self.has_traffic = True
        # The fingerprints of a candidate's containers, while they may run too.
        self._guests: set[str] = set()
        self._has_others_to_stop = False
        self._replaced: Declaration | None = None
        self._drain: Drain | None = None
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

    def still_runs(self) -> bool:
        running = {each.fingerprint for each in self._services.containers.ours() if each.is_running}
        return bool(self._state.good and self._state.good.app_fingerprints <= running)

    def make_room_for(self, candidate: Declaration) -> None:
        """Lets a candidate's containers run beside these, until `resume`."""
        self._guests = candidate.fingerprints | layout.for_tasks(candidate).fingerprints

    def give_up_traffic(self) -> None:
        """Leaves the switch and the proxy to a candidate, until `resume`."""
        self.has_traffic = False

    def suspend(self) -> None:
        """Leaves the containers to a candidate, until `resume`."""
        self.is_suspended, self._supervisor, self._drain = True, None, None
        self.failure, self._outage, self._back_by = None, "", math.inf

    def resume(self) -> None:
        if self.is_suspended:
            self.retry_now()
        self._has_others_to_stop |= bool(self._guests)
        self.is_suspended, self.has_traffic, self._guests = False, True, set()

    def retry_now(self) -> None:
        self._backoff.reset()

    def adopt(self, release: Release, monitors: dict[str, Monitor], replaced: Declaration | None) -> None:
        """Takes on a candidate that has passed its trial."""
        self._supervisor = Supervisor(self._services, release, monitors, self._note_crash)
        self._replaced, self._outage = replaced, ""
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
        with contextlib.suppress(Failure):  # Docker is down, which the supervisor has seen too.
            self._see_others_out(wanted)

    @property
    def pause(self) -> float:
        """The seconds until `tend` is due, unless the bell rings."""
        if self._drain:
            return min(drain.LOOK_SECONDS, self._supervisor.pause if self._supervisor else math.inf)
        if self._supervisor:
            return 1 if self._docker_trouble else self._supervisor.pause
        return self._backoff.remaining if self._has_way_back and not self.is_suspended else math.inf

    @property
    def _has_way_back(self) -> bool:
        return bool(self._state.good or self._state.displaced)

    def _supervise(self, supervisor: Supervisor) -> None:
        try:
            supervisor.tend()
            if self.has_traffic:
                traffic.send_to(self._services, supervisor.release, supervisor.addresses)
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
        services.switch.keep_only([each.live.address for each in running])
        # Where they already run side by side, the others keep their clients until those can be sent here.
        self._has_others_to_stop = good.app_fingerprints <= {each.fingerprint for each in running}
        if not self._has_others_to_stop:
            self._drain = None
            services.containers.stop_all(self._others(running), wanted)
        misplaced = [
            each
            for each in running
            if each.fingerprint in own and runs.wrong_mount(services, good, own[each.fingerprint], each.live)
        ]
        services.containers.stop_all(misplaced, good)

    def _take_back_the_host(self, release: Release) -> None:
        services, found = self._services, self._services.containers.all()
        outgoing = [
            each
            for each in runs.in_the_way(services, release, found)
            if each.fingerprint in release.declaration.fingerprints
        ]
        services.containers.stop_all(outgoing, release.declaration)
        services.volumes.take_over(release.declaration.mounts)
        running = {each.id for each in found if each.is_running and each not in outgoing}
        stopped = [member for member in release.members if member.id not in running]
        access.set_declared([mount for member in stopped for mount in member.container.mounts])
        if not self._others(found) and not self._guests:
            access.undo(self._state)

    def _see_others_out(self, wanted: Declaration | None) -> None:
        """After an overlap, those are the old containers or the failed ones. Their clients come here by now."""
        services, release = self._services, self.release
        if release and self._has_others_to_stop and not self._drain and not self._docker_trouble:
            others = self._others(services.containers.all())
            self._drain = Drain(services, others, self._replaced or wanted, release.declaration)
            self._has_others_to_stop, self._replaced = False, None
        if self._drain and self._drain.tend():
            self._drain = None
            if not self._guests:
                access.undo(self._state)

    def _others(self, containers: list[Found]) -> list[Found]:
        welcome = self._guests | (self._state.good.fingerprints if self._state.good else set())
        return [each for each in containers if each.is_running and each.fingerprint not in welcome]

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
        if condition.state == "running" and self._is_seeing_others_out:
            return Condition("deploying", "Waiting for the old containers' connections to end.", phase="draining")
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
        is_starting = self._has_way_back and not self.failure and time.monotonic() < self._back_by
        return is_starting or self._is_seeing_others_out

    @property
    def is_at_rest(self) -> bool:
        """A process that has only just started has no handler for SIGTERM yet, and would have to be killed."""
        last_start = self._supervisor.last_start if self._supervisor else -math.inf
        return not self._is_seeing_others_out and time.monotonic() >= last_start + SIGNAL_HANDLER_SECONDS

    @property
    def _is_seeing_others_out(self) -> bool:
        return bool(self._drain or (self._has_others_to_stop and self._supervisor))

    @property
    def warnings(self) -> list[str]:
        if not self._supervisor:
            return []
        release, first = self._supervisor.release, self._supervisor.containers[0].live
        ports = advice.about_ports(release, first.pid) if first else []
        return [*ports, *advice.about_certificates(release), *advice.about_mounts(release)]
