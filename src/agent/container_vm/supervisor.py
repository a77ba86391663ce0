"""Keeps a release running once it is in service: the restart policy, and health checks from then on."""

from __future__ import annotations

import math
import threading
import time
from dataclasses import dataclass, field

from . import journal
from .docker import DockerError, Live
from .errors import Failure
from .health import Monitor
from .release import Member, Release
from .services import Services
from .waiting import Backoff, spawn

# Docker's events bring the news. This is only for one that got lost.
POLL_SECONDS = 10


@dataclass(frozen=True)
class Condition:
    state: str
    message: str = ""
    logs: str = ""
    is_up: bool = True


class Lost(Exception):
    """More is wrong than a restart can mend, so the release has to be prepared again."""


@dataclass
class Ward:
    member: Member
    trouble: Failure | None
    monitor: Monitor | None = None
    is_up: bool = True
    is_done: bool = False
    needs_restart: bool = False
    backoff: Backoff = field(default_factory=Backoff)

    @property
    def pause(self) -> float:
        if self.needs_restart:
            return self.backoff.remaining
        return self.monitor.due - time.monotonic() if self.monitor else math.inf


class Supervisor:
    """Runs in a thread of its own, so that a long pull of the next revision leaves nothing unattended."""

    def __init__(self, services: Services, release: Release, trouble: Failure | None) -> None:
        self.release = release
        self.is_lost = False
        self._services = services
        self._epoch = services.docker.epoch()
        self._wards = [Ward(member, trouble) for member in release.members]
        self._lock = threading.Lock()
        self._is_retired = False
        self.condition = Condition("running")
        self._look()
        spawn(self._watch)

    def retire(self) -> None:
        """From its return on, the containers are left alone."""
        with self._lock:
            self._is_retired = True

    def _watch(self) -> None:
        while not self.is_lost:
            rings = self._services.bell.rings
            with self._lock:
                if self._is_retired:
                    return
                could_look = self._look()
            pause = min(POLL_SECONDS, *(ward.pause for ward in self._wards)) if could_look else 1
            self._services.bell.wait(rings, 0 if self.is_lost else pause)

    def _look(self) -> bool:
        try:
            for ward in self._wards:
                self._tend(ward)
        except Lost as lost:
            self.is_lost = True
            self._announce(Condition("degraded", str(lost), is_up=False))
        except Failure as failure:
            self._announce(Condition("degraded", failure.message, is_up=False))
            return False
        else:
            self._announce(self._summary())
        return True

    def _summary(self) -> Condition:
        main = self._wards[-1]
        for ward in reversed(self._wards):
            if ward.trouble:
                return Condition("degraded", ward.trouble.message, ward.trouble.logs, main.is_up or main.is_done)
        return Condition("completed" if main.is_done else "running")

    def _announce(self, condition: Condition) -> None:
        if condition != self.condition:
            if condition.state == "degraded":
                journal.warning(f"{condition.message}\n{condition.logs}")
            self.condition = condition
            self._services.bell.ring()

    def _tend(self, ward: Ward) -> None:
        member = ward.member
        live = self._services.docker.inspect(member.id)
        if live is None:
            raise Lost(f"{member.title} was removed. Making it again.")
        if self._services.docker.epoch() != self._epoch:
            raise Lost("Docker restarted. Starting the containers again.")
        if live.is_running:
            self._tend_running(ward, live)
        elif member.container.role == "holder":
            raise Lost(f"{member.describe_exit(live)} Starting the containers again.")
        elif ward.needs_restart and not ward.is_up:
            self._restart_when_due(ward)
        elif ward.is_up:
            self._note_exit(ward, live)

    def _tend_running(self, ward: Ward, live: Live) -> None:
        services, container = self._services, ward.member.container
        services.boot.note_running(ward.member.id, self._epoch)
        ward.is_up, ward.is_done = True, False
        if ward.monitor is None or ward.monitor.started_at != live.started_at:
            settle = container.settle_seconds if ward.trouble else 0
            ward.monitor = Monitor(services, self.release, ward.member, live, settle)
            ward.monitor.has_passed = not ward.trouble
            ward.needs_restart = False
        if ward.needs_restart:
            self._restart_when_due(ward)
            return
        ward.monitor.update()
        problem = ward.monitor.problem
        if problem:
            self._note_trouble(ward, problem.reason, problem.output)
        elif ward.monitor.has_passed:
            ward.trouble = None

    def _note_exit(self, ward: Ward, live: Live) -> None:
        member = ward.member
        ward.is_up, ward.monitor = False, None
        if member.container.restart_policy != "Always":
            self._services.boot.ended_by_itself(member.id, self._epoch)
        if member.is_done(live):
            ward.is_done, ward.trouble, ward.needs_restart = True, None, False
        else:
            self._note_trouble(ward, member.describe_exit(live), "")

    def _note_trouble(self, ward: Ward, reason: str, output: str) -> None:
        ward.needs_restart = ward.member.container.restart_policy != "Never"
        message = f"{reason} {'Restarting it.' if ward.needs_restart else 'Its restartPolicy is Never.'}"
        if ward.needs_restart or not ward.trouble or ward.trouble.message != message:
            logs = self._services.containers.last_lines(ward.member.id) + output
            ward.trouble = self.release.redactor.failure(Failure("transient", message, logs))

    def _restart_when_due(self, ward: Ward) -> None:
        if ward.backoff.remaining:
            return
        member, containers = ward.member, self._services.containers
        ward.backoff.note_try()
        containers.stop(member.id, member.container.grace_seconds)
        if not self._services.volumes.are_mounted(member.container.mounts):
            raise Lost(f"{member.title} has a disk that is no longer mounted.")
        try:
            containers.start(member.id)
        except DockerError as error:
            raise Lost(self.release.redactor.text(f"{member.title} could not start. {error.message}")) from None
        ward.is_up, ward.needs_restart, ward.monitor = True, False, None
        self._services.bell.ring()
