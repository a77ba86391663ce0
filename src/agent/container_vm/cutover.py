"""How a candidate takes the place of the serving release."""

from __future__ import annotations

from . import access, runs
from .docker import DockerError
from .errors import Failure, Kind
from .release import Member, Progress, Release
from .services import Services
from .trial import Trial


class StopFirst:
    """Stops the old containers, then starts the new. Those that have not changed run on."""

    def __init__(self, services: Services, release: Release) -> None:
        self._services = services
        self._release = release
        # Every question is asked now, so that none falls between the stop and the start.
        self.found = services.containers.all()
        self.outgoing = runs.in_the_way(services, release, self.found)
        staying = {each.id for each in self.found if each.is_running and each not in self.outgoing}
        self.incoming = [each for each in release.members if each.id not in staying and not self._has_completed(each)]
        self.staying = [each for each in release.members if each not in self.incoming]

    @property
    def starts_new_containers(self) -> bool:
        unused = {each.id for each in self.found if each.live.status == "created"}
        return any(member.id in unused for member in self.incoming)

    def run(self, trial: Trial, progress: Progress) -> None:
        if self.incoming:
            progress("starting", "Starting containers.")
        self._services.containers.stop_all(self.outgoing, self._services.state.good)
        self._hand_over_volumes()
        trial.watch(self.staying)
        for member in self.incoming:
            trial.await_passes(self._release.members[: self._release.members.index(member)])
            self._start(member)
            trial.watch([member])
        trial.await_passes(self._release.members)

    def _hand_over_volumes(self) -> None:
        try:
            self._services.volumes.take_over(self._release.declaration.mounts)
            access.set_declared([mount for member in self.incoming for mount in member.container.mounts])
        except (Failure, OSError) as error:
            # Final where each new try would stop the old containers again.
            kind: Kind = "final" if self.outgoing else "transient"
            raise self._release.failure(kind, f"Cannot hand the volumes to the new containers. {error}") from None

    def _start(self, member: Member) -> None:
        problem = runs.wrong_mount(self._services, self._release.declaration, member.container, None)
        if problem:
            raise self._release.failure("transient", problem)
        try:
            runs.start(self._services, member)
        except DockerError as error:
            kind: Kind = "final" if member.is_new and not error.is_disk_full and error.status != 404 else "transient"
            good = self._services.state.good
            # One from an earlier try may be damaged, as by a power cut. The next try makes a new one.
            if kind == "transient" and not (good and member.container.fingerprint in good.fingerprints):
                self._services.docker.remove(member.id)
            raise self._release.failure(kind, f"{member.title} could not start. {error.message}") from None

    def _has_completed(self, member: Member) -> bool:
        live = next((each.live for each in self.found if each.id == member.id), None)
        end = runs.job_end(self._services, self._release, member, live)
        return bool(end and end.succeeded)
