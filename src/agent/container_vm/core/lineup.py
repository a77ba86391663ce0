"""Which of a service's old containers have to stop before which of its new ones can start."""

from __future__ import annotations

import itertools

from ..spec.model import Disk, Named, is_within
from .facts import Found
from .memory import Trial
from .pod import Member, Pod
from .step import Step


class Lineup:
    def __init__(self, step: Step, trial: Trial, pod: Pod) -> None:
        serving = step.memory.serving.get(trial.id)
        self._good = good = serving and serving.service
        self._pod = pod
        self._app_image = trial.service.main.image
        own = pod.ids
        self.outgoing = [found for found in step.seen.running_of(trial.id) if found.id not in own]
        # The folders that the old containers hold. One that has crashed counts too, as it is started again.
        staying = pod.service.fingerprints | step.memory.taken
        old = [each for each in good.containers if each.fingerprint not in staying] if good else []
        self._held = [source for found in self.outgoing for source in found.sources]
        self._held += [mount.volume.path for each in old if each.is_part_of_app for mount in each.mounts]
        self.incoming = [member for member in pod.members if trial.run(member).phase == "down"]
        self.tasks = [each for each in pod.members if each.role == "task" and not trial.run(each).is_passing]

    def contested_volume(self, members: list[Member]) -> str:
        """A disk or a named volume that these cannot have while the outgoing containers do, in words."""
        may_share = self._pod.service.options.overlap_shares_disks
        for mount in [mount for member in members for mount in member.container.mounts]:
            volume = mount.volume
            if isinstance(volume, (Disk, Named)) and self._is_held(volume.path):
                is_changed = not self._good or mount.disk not in self._good.disks
                if is_changed or not (mount.read_only or may_share):
                    return f"volume {volume.name}" if isinstance(volume, Named) else f"disk {volume.device_name}"
        return ""

    def _is_held(self, folder: str) -> bool:
        return any(is_within(source, folder) for source in self._held)

    @property
    def early_tasks(self) -> list[Member]:
        """Those that can run while the old main container serves."""
        tasks = [] if self._pod.inherits_data else self.tasks
        return list(itertools.takewhile(lambda task: not self.contested_volume([task]), tasks))

    @property
    def around_tasks(self) -> list[Member]:
        """What a task may need, which includes a worker that answers on a port."""
        members = [each for each in self._pod.members if each.role in ("holder", "sidecar")]
        return [each for each in members if not self._is_worker(each) or (each.health_check and each.health_check.port)]

    def _is_worker(self, member: Member) -> bool:
        """It runs the app's own image, so it needs the tasks done. Its predecessor runs on until then."""
        has_predecessor = any(found.name == member.container.name for found in self.outgoing)
        is_like_app = member.role == "sidecar" and member.container.image == self._app_image
        return is_like_app and has_predecessor and not member.may_hold_data

    @property
    def needs_copies(self) -> bool:
        """Whether the tasks run beside copies of the new sidecars, which spares the old ones if a task fails.

        Not if a sidecar may hold data: a task has to change the database that will serve.
        """
        around = self.around_tasks
        is_possible = self._good and self.outgoing and not any(member.may_hold_data for member in around)
        return bool(is_possible and self.early_tasks and any(member in self.incoming for member in around))

    @property
    def order(self) -> list[Member]:
        """As declared, but for what has to wait for the tasks."""

        def comes_late(member: Member) -> bool:
            return member.role == "main" or self._is_worker(member)

        return sorted(self._pod.members, key=comes_late) if self.early_tasks else self._pod.members

    def in_the_way(self, starting: list[Member]) -> list[Found]:
        """Before the tasks, a sidecar takes only its predecessor's place. Otherwise all the old containers stop."""
        early = self.early_tasks
        sidecars = [member for member in starting if member.role == "sidecar"]
        if (
            not early
            or any(member not in [*early, *sidecars] for member in starting)
            or self._is_disk_changed(sidecars)
        ):
            return self.outgoing
        replaced = {member.container.name for member in sidecars}
        staying = {member.container.name for member in self._pod.members} - replaced
        # One that is removed may have a port or a folder that another takes.
        return [found for found in self.outgoing if sidecars and found.role == "sidecar" and found.name not in staying]

    def _is_disk_changed(self, members: list[Member]) -> bool:
        """Or is new to one of them: the container that writes to it now may be its predecessor by another name."""
        had = {each.name: each.mounts for each in self._good.containers} if self._good else {}
        return any(
            mount not in had.get(member.container.name, []) and not mount.read_only and self._is_held(mount.volume.path)
            for member in members
            for mount in member.container.mounts
        )
