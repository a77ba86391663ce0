"""The second half of a deploy: stop the old containers, start the new ones, and check them."""

from __future__ import annotations

import time
from dataclasses import dataclass

from .containers import Found
from .docker import DockerError, Live
from .errors import Failure, Kind
from .health import Monitor
from .release import Member, Release, Say
from .services import Services
from .waiting import Waiter


class Unhealthy(Failure):
    """A container started, and then exited or failed its check."""

    def __init__(self, message: str, logs: str) -> None:
        super().__init__("final", message, logs)


@dataclass(frozen=True)
class Strictness:
    """How much proof a release has to give."""

    # Whether a container with no health check has to stay up for its settling time.
    settles: bool
    # Whether a job that failed in this boot, and that its policy would not restart, runs again.
    reruns_failed_job: bool


NEW = Strictness(settles=True, reruns_failed_job=True)
RETURNING = Strictness(settles=True, reruns_failed_job=False)
FALLBACK = Strictness(settles=False, reruns_failed_job=False)


class Swap:
    def __init__(self, services: Services, release: Release, strictness: Strictness, waiter: Waiter, say: Say) -> None:
        self._services = services
        self._release = release
        self._strictness = strictness
        self._waiter = waiter
        self._say = say
        self._epoch = services.docker.epoch()
        self._monitors: dict[str, Monitor] = {}
        # Every question is asked now, so that none falls between the stop and the start.
        found = services.containers.all()
        self.outgoing = self._outgoing(found)
        running = {each.id for each in found if each.is_running} - {each.id for each in self.outgoing}
        self._unused = {each.id for each in found if each.status == "created"}
        self._to_start = {each.id for each in release.members if each.id not in running and not self._has_ended(each)}
        self._begun = [each for each in release.members if each.id not in self._to_start]

    @property
    def has_started_all(self) -> bool:
        return len(self._begun) == len(self._release.members)

    @property
    def starts_new_containers(self) -> bool:
        return bool(self._unused & self._to_start)

    def run(self) -> None:
        try:
            self._check_running_sidecars()
            self._stop_old()
            self._start_new()
            self._check(self._begun)
        except Failure as failure:
            redacted = self._release.redactor.failure(failure)
            raise Unhealthy(redacted.message, redacted.logs) if isinstance(failure, Unhealthy) else redacted from None

    def _check_running_sidecars(self) -> None:
        if self._to_start:
            self._check([each for each in self._begun if each.health_check and each.container.role == "sidecar"])

    def _stop_old(self) -> None:
        if self._to_start:
            self._say("Starting containers.", headway=True)
        for container in self._unused & self._to_start:
            # Noted beforehand, or a quick job would run twice if the agent died just after starting it.
            self._services.boot.note_running(container, self._epoch)
        self._services.containers.stop_all(self.outgoing, self._services.state.good)

    def _start_new(self) -> None:
        awaited: list[Member] = []
        for member in self._release.members:
            if member.id in self._to_start:
                self._check(awaited)
                self._start(member)
                self._begun.append(member)
                awaited = [member] if member.health_check else []

    def _start(self, member: Member) -> None:
        if not self._services.volumes.are_mounted(member.container.mounts):
            raise Failure("transient", f"{member.title} has a disk that is no longer mounted.")
        try:
            self._services.containers.start(member.id)
        except DockerError as error:
            # One from an earlier try may be damaged, as by a power cut. The next try makes a new one.
            self._services.docker.remove(member.id)
            kind: Kind = "final" if member.is_new and not error.is_disk_full and error.status != 404 else "transient"
            raise Failure(kind, f"{member.title} could not start. {error.message}") from None

    def _check(self, awaited: list[Member]) -> None:
        """Waits for `awaited` to pass, and fails as soon as any container that has been started does."""

        def have_passed() -> bool:
            pending = [member for member in self._begun if not self._has_passed(member) and member in awaited]
            if pending:
                self._say(f"Checking {', '.join(member.container.name for member in pending)}.", bool(self._to_start))
            return not pending

        if awaited:
            self._waiter.until(have_passed, self._pause)

    def _pause(self) -> float:
        return min([1, *(monitor.due - time.monotonic() for monitor in self._monitors.values())])

    def _has_passed(self, member: Member) -> bool:
        docker = self._services.docker
        live = docker.inspect(member.id)
        if live is None or (not live.is_running and docker.epoch() != self._epoch):
            raise Failure("transient", f"{member.title} was removed, or Docker restarted, during its check.")
        if not live.is_running:
            self._monitors.pop(member.id, None)
            return self._judge_exit(member, live)
        if member.id not in self._monitors:
            settle = member.container.settle_seconds if self._strictness.settles else 0
            self._monitors[member.id] = Monitor(self._services, self._release, member, live, settle)
        monitor = self._monitors[member.id]
        monitor.update()
        if monitor.problem:
            advice = "" if monitor.has_passed else " If it only needs longer, raise the check's startupSeconds."
            logs = self._services.containers.last_lines(member.id) + monitor.problem.output
            raise Unhealthy(monitor.problem.reason + advice, logs)
        return monitor.has_passed

    def _judge_exit(self, member: Member, live: Live) -> bool:
        if member.is_done(live):
            return True
        message = member.describe_exit(live)
        if live.exit_code == 0 and member.container.role == "main":
            message += " If it is a job, set restartPolicy (restart_policy in modules) to OnFailure or Never."
        raise Unhealthy(message, self._services.containers.last_lines(member.id))

    def _outgoing(self, found: list[Found]) -> list[Found]:
        running = [each for each in found if each.is_running]
        first = self._release.members[0]
        if first.container.role == "holder" and all(each.id != first.id for each in running):
            return running  # Ours too: their network ended with the holder.
        return [each for each in running if each.id not in self._release.ids]

    def _has_ended(self, member: Member) -> bool:
        """Whether this is a job that has had its run in this boot."""
        policy = member.container.restart_policy
        if policy == "Always" or member.id in self._unused:
            return False
        live = self._services.docker.inspect(member.id)
        if not live or live.is_running or not self._services.boot.ended_by_itself(member.id, self._epoch):
            return False
        return member.is_done(live) or (policy == "Never" and not self._strictness.reruns_failed_job)
