"""What becomes of the data that containers wrote to their images' VOLUMEs, when a candidate takes their place.

The successor mounts the very same volume, so a rollback has nothing to undo. Whether a volume was written to is asked
anew at each step: Redis, for one, writes its file only as it stops.
"""

from __future__ import annotations

import contextlib
import os
import posixpath
from typing import Iterator

from ..core.pod import Member, Pod
from ..spec.errors import Failure, Kind
from ..spec.model import Container, Memory, full_name, is_within
from ..spec.release import Declaration, Service
from ..store.state import Holding, Origin, State
from ..system import folders
from . import leftovers, ownership
from .containers import FoundContainer
from .data_copy import DataCopy
from .vm import Vm

# A task has its volumes for one run.
ROLES = ("main", "sidecar")
IF_DISPOSABLE = "If the data may be lost, declare a volume with only that mount path and disposable = true."


def take_stock(vm: Vm) -> None:
    """With no good revision and no konlet, the record stands: it outlives a failed revision's containers."""
    state = vm.state
    found = [each for each in vm.containers.all() if each.live.status != "created"]
    of_konlet = [each for each in found if not each.label]
    if state.good:
        state.holdings = _holdings_of_good(state, state.good, found)
    elif of_konlet or not state.holdings:
        newest = {(each.service, each.name): each for each in reversed(of_konlet[:1] or found)}
        state.holdings = [holding for each in newest.values() for holding in _holdings_in(each)]


class Inheritance:
    """What one of the candidate's services inherits."""

    def __init__(self, vm: Vm, candidate: Declaration, service: Service) -> None:
        self._vm = vm
        self._state = vm.state
        self._candidate = candidate
        self._service = service

    @staticmethod
    def of(vm: Vm, pod: Pod) -> Inheritance:
        return Inheritance(vm, pod.declaration, pod.service)

    @property
    def _holdings(self) -> list[Holding]:
        """Those that go to this service, or to none."""
        heirs = [(each, self._successor(each)) for each in self._state.holdings]
        return [holding for holding, heir in heirs if not heir or heir.service == self._service.id]

    def has_data_for(self, container: Container, target: str) -> bool:
        own = [each for each in self._holdings if self._successor(each) == container and is_within(target, each.path)]
        return any(posixpath.normpath(target) not in each.targets and self._is_written(each) for each in own)

    def volumes_for(self, container: Container, image_paths: list[str], own: dict[str, str]) -> dict[str, str]:
        """The existing volumes that it is to mount, by path. `own` are those that it has had so far."""
        volumes = dict(own)
        for holding in self._holdings:
            is_its_own = holding.fingerprint == container.fingerprint and own.get(holding.path) == holding.volume
            if self._successor(holding) == container and holding.path in image_paths and not is_its_own:
                if self._is_written(holding):
                    volumes[holding.path] = holding.volume
                elif own.get(holding.path) == holding.volume:
                    del volumes[holding.path]
        return volumes

    def is_outdated(self, pod: Pod) -> bool:
        """Whether the containers have to be made again, for what was written since they were."""
        mounted = [(each, self._volumes_of(each.container)) for each in pod.members]
        return any(self.volumes_for(each.container, each.undeclared_volumes, own) != own for each, own in mounted)

    def may_copy_data(self, pod: Pod) -> bool:
        """Whether a volume is newly declared where one is. What is to be copied may be written only at the stop."""
        heirs = [(holding, self._heir(holding, pod)) for holding in self._holdings]
        return any(
            is_within(mount.target, holding.path) and posixpath.normpath(mount.target) not in holding.targets
            for holding, heir in heirs
            for mount in (heir.container.mounts if heir else [])
        )

    def refuse_loss(self, pod: Pod, kind: Kind) -> None:
        for holding in self._holdings:
            problem = self._obstacle(holding, pod)
            if problem and self._is_written(holding):
                raise pod.failure(kind, f"{_has_written(holding)} {problem}")

    def contested(self, pod: Pod) -> Holding | None:
        """A volume with data that the old and the new container would both need."""
        for holding in self._holdings:
            heir = self._heir(holding, pod)
            if not heir or holding.fingerprint == heir.container.fingerprint:
                continue
            if holding.volume in self._volumes_of(heir.container).values() or (
                _wants_data(heir, holding.path) and self._is_written(holding) and not self._has_own_data(holding, heir)
            ):
                return holding
        return None

    def refuse_overlap(self, pod: Pod, kind: Kind) -> None:
        holding = self.contested(pod)
        if holding:
            raise pod.failure(
                kind,
                f"{_has_written(holding)} With overlap the new container would start "
                f"without that data, as two must not write to it at once. Turn overlap off, and mount a "
                f"named volume there. If it is a sidecar, make it a service instead. {IF_DISPOSABLE}",
            )

    def hand_over(self, pod: Pod, incoming: list[Member]) -> None:
        """Call it once the old containers have stopped. `incoming` leaves out those that an earlier try started."""
        self.refuse_loss(pod, "final")
        for holding, heir in self._with_heirs(pod):
            try:
                for copy in filter(self._can_make, self._copies_for(holding, heir).values()):
                    if heir in incoming:
                        copy.make()
                        ownership.set_declared(heir.container.mounts)  # The copy has the original's.
            except (Failure, OSError) as error:
                message = f"Cannot copy what container {holding.container} has in {holding.path}. {error}"
                raise pod.failure("final", message) from None
        if not self._state.good and not self._state.displaced:  # There is no way back.
            self.conclude(pod)
            self._state.save()

    def check_own_data(self, pod: Pod) -> None:
        """A new VM cannot be given the old one's data, so this is said when the first revision on a VM has settled."""
        for holding in self._holdings_of_candidate(pod) if not self._state.good else []:
            if self._is_written(holding):
                problem = _has_written(holding)
                if self._candidate.options.loses_boot_disk:
                    remedy = f"To keep the data, mount a disk or a named volume there. {IF_DISPOSABLE}"
                    raise pod.failure("final", f"{problem} The next rollout would erase it with the VM. {remedy}")
                warning = (
                    f"{problem} That is on the boot disk, and is lost whenever the VM is replaced. Mount a disk or a "
                    f"named volume there, and the data is copied to it. {IF_DISPOSABLE}"
                )
                self._vm.boot.warn(pod.redactor.text(warning))

    def conclude(self, pod: Pod) -> None:
        """From here on the data is the candidate's."""
        state = self._state
        for holding, successor in self._with_heirs(pod):
            for copy in self._copies_for(holding, successor).values():
                with contextlib.suppress(OSError):
                    copy.accept()
        for holding in self._holdings:
            heir = self._heir(holding, pod)
            if heir and holding.path in heir.container.disposable_paths:
                state.disposable_volumes.add(holding.volume)
            elif (
                heir
                and holding.fingerprint != heir.container.fingerprint
                and holding.volume in self._volumes_of(heir.container).values()
                and holding.image_id != heir.image_id
            ):
                warning = (
                    f"Container {heir.container.full_name} has a new image, and keeps what the old one wrote to the "
                    f"VOLUME at {holding.path}, so it does not see the new image's files there. {IF_DISPOSABLE}"
                )
                self._vm.boot.warn(pod.redactor.text(warning))
        passed_on, own = self._holdings, self._holdings_of_candidate(pod)
        state.holdings = [*(each for each in state.holdings if each not in passed_on), *own]

    def _obstacle(self, holding: Holding, pod: Pod) -> str:
        """Why the candidate would start without this volume's data, and the ways out."""
        heir, path = self._heir(holding, pod), holding.path
        if not heir:
            added = [each for each in self._added_containers(self._service) if path not in each.disposable_paths]
            if not added:  # Nothing takes its place, and its volume is kept.
                return ""
            return (
                f"This revision removes that container and adds {added[0].full_name}, which would start without the "
                "data. Keep the old name until an apply has moved the data to a named volume at that path. If the data "
                f"may be lost, remove {holding.container} in an apply of its own."
            )
        if path not in [*heir.undeclared_volumes, *heir.container.targets]:
            return (
                "The new image has no VOLUME there, so it would start without that data. Mount a disk or a named "
                f"volume there, and the data is copied to it. {IF_DISPOSABLE}"
            )
        for target, copy in self._copies_for(holding, heir).items():
            is_free = self._can_make(copy)
            if is_free and not copy.fits:
                return f"The volume that is declared at {target} has no room for that data. Make it larger."
            if not is_free and not copy.is_superseded and target == path:
                return (
                    f"That data cannot be copied to {copy.destination}, which holds other files or is in use. Mount an "
                    f"empty disk or host path there, or copy the data yourself from {copy.source}."
                )
        return ""

    def _copies_for(self, holding: Holding, heir: Member) -> dict[str, DataCopy]:
        """By the path of each lasting volume that would hide some of the data."""
        copies = {}
        for mount in heir.container.mounts:
            target = posixpath.normpath(mount.target)
            if is_within(target, holding.path) and not mount.read_only and not isinstance(mount.volume, Memory):
                folder, inside = self._folder(holding), posixpath.relpath(target, holding.path)
                source = os.path.normpath(os.path.join(os.path.realpath(folder), inside))
                is_newly_hidden = inside == "." or target not in holding.targets
                # A link in the volume could lead anywhere on the VM.
                is_plain = folder and os.path.realpath(source) == source and os.path.isdir(mount.volume.path)
                if is_newly_hidden and is_plain and folders.has_files(source):
                    copies[target] = DataCopy(source, mount.volume.path)
        return copies

    def _has_own_data(self, holding: Holding, heir: Member) -> bool:
        copy = self._copies_for(holding, heir).get(holding.path)
        return bool(copy and copy.is_superseded)

    def _can_make(self, copy: DataCopy) -> bool:
        """Not where the good revision writes: a copy that has gone stale is cleared away."""
        mounts = self._state.good.mounts if self._state.good else []
        is_in_use = any(is_within(each.volume.path, copy.destination) and not each.read_only for each in mounts)
        return copy.is_due and not is_in_use

    def _successor(self, holding: Holding) -> Container | None:
        """The container of the same name. A main container that is renamed is still the main one.

        Failing those, it is one of that name which is new in another service, as when a sidecar becomes a service.
        """
        service, holdings = self._candidate.services.get(holding.service), self._state.holdings
        if service:
            by_name = {each.name: each for each in _app_containers(service)}
            is_main_free = all((each.service, each.container) != (service.id, service.main.name) for each in holdings)
            if holding.container in by_name or (holding.is_main and is_main_free):
                return by_name.get(holding.container, service.main)
        added = [each for other in self._candidate.services.values() for each in self._added_containers(other)]
        return next((each for each in added if each.name == holding.container), None)

    def _heir(self, holding: Holding, pod: Pod) -> Member | None:
        successor = self._successor(holding)
        return next((member for member in pod.members if member.container == successor), None)

    def _with_heirs(self, pod: Pod) -> Iterator[tuple[Holding, Member]]:
        """The volumes that were written to, and have a successor."""
        for holding in self._holdings:
            heir = self._heir(holding, pod)
            if heir and self._is_written(holding):
                yield holding, heir

    def _added_containers(self, service: Service) -> list[Container]:
        """With no good revision, only the names of containers with a VOLUME are known."""
        good = self._state.good
        old = good and good.services.get(service.id)
        before = {each.name for each in old.containers} if old else set() if good or service.id else {service.main.name}
        before.update(each.container for each in self._state.holdings if each.service == service.id)
        return [each for each in _app_containers(service) if each.name not in before]

    def _volumes_of(self, container: Container) -> dict[str, str]:
        return self._state.origins.get(container.fingerprint, Origin()).volumes

    def _holdings_of_candidate(self, pod: Pod) -> list[Holding]:
        members = [each for each in pod.members if each.container.role in ROLES]
        return [
            holding
            for each in members
            for holding in _holdings(each.container, self._volumes_of(each.container), each.image_id)
        ]

    def _folder(self, holding: Holding) -> str:
        return self._vm.docker.volume_folder(holding.volume)

    def _is_written(self, holding: Holding) -> bool:
        state, folder = self._state, self._folder(holding)
        is_unknown = folder and holding.volume not in state.filled_with
        if is_unknown and holding.image_id and self._vm.docker.image(holding.image_id):
            state.filled_with[holding.volume] = self._sample(holding)
        return holding.volume not in state.disposable_volumes and leftovers.is_written(state, holding.volume, folder)

    def _sample(self, holding: Holding) -> folders.Contents:
        """What its image fills a volume with. Konlet and earlier agents kept no record, so Docker fills one more."""
        with self._vm.containers.sample_volume(holding.image_id, holding.path) as folder:
            return leftovers.contents_as_filled(folder, holding.path, holding.targets) if folder else folders.Contents()


def _holdings_of_good(state: State, good: Declaration, found: list[FoundContainer]) -> list[Holding]:
    """The record covers a container that was pruned, and Docker one that an earlier agent made."""
    by_fingerprint = {each.fingerprint: each for each in found}
    holdings = []
    for container in [each for each in good.containers if each.role in ROLES]:
        made = by_fingerprint.get(container.fingerprint)
        volumes = made.live.volumes if made else state.origins.get(container.fingerprint, Origin()).volumes
        holdings += _holdings(container, volumes, made.image_id if made else "")
    return holdings


def _holdings(container: Container, volumes: dict[str, str], image_id: str) -> list[Holding]:
    owner = (
        container.name,
        container.role == "main",
        container.fingerprint,
        image_id,
        container.targets,
        container.service,
    )
    return [
        Holding(name, path, *owner) for path, name in sorted(volumes.items()) if path not in container.disposable_paths
    ]


def _holdings_in(found: FoundContainer) -> list[Holding]:
    role = found.label.role if found.label else "main"
    owner = found.name, role == "main", found.fingerprint, found.image_id
    volumes = found.live.volumes if role in ROLES else {}
    return [
        Holding(name, path, *owner, sorted(found.live.binds), found.service) for path, name in sorted(volumes.items())
    ]


def _app_containers(service: Service) -> list[Container]:
    return [each for each in service.containers if each.role in ROLES]


def _wants_data(heir: Member, path: str) -> bool:
    """Not if it declares a volume there that is disposable, in memory or read-only."""
    lasting = [each for each in heir.container.mounts if not each.read_only and not isinstance(each.volume, Memory)]
    return path in [*heir.undeclared_volumes, *(posixpath.normpath(each.target) for each in lasting)]


def _has_written(holding: Holding) -> str:
    name = full_name(holding.service, holding.container, "main" if holding.is_main else "sidecar")
    return f"Container {name} has written to its image's VOLUME at {holding.path}."
