"""The story of a deploy, and of the way back."""

from __future__ import annotations

import contextlib

from . import host, journal, konlet, swap
from .errors import Failure
from .model import Declaration
from .preparation import Preparation
from .release import Release, Say
from .services import Services
from .state import Failed
from .supervisor import Supervisor
from .swap import Swap, Unhealthy
from .waiting import Waiter


class Deployer:
    def __init__(self, services: Services) -> None:
        # Watches over the good revision whenever that is in service.
        self.supervisor: Supervisor | None = None
        self._services = services
        self._state = services.state

    def deploy(self, declaration: Declaration, waiter: Waiter, say: Say) -> None:
        """Puts a new revision in service. After a failure, `restore` or `restore_displaced` is the way back."""
        services = self._services
        epoch = services.docker.epoch()
        swapped: Release | None = None
        try:
            release = Preparation(services, declaration, waiter, say).run()
            waiter.checkpoint()
            self.stand_down()
            change = Swap(services, release, swap.NEW, waiter, say)
            self._remember_way_back(change, declaration.options.rollback)
            swapped = release
            change.run()
        except Failure as failure:
            if failure.kind != "final":
                raise
            # Either one takes containers and mounts away, which says nothing about the revision.
            if services.docker.epoch() != epoch or host.is_shutting_down():
                raise Failure("transient", "Docker or the VM restarted in the middle of the deploy.") from None
            self._reject(declaration, failure, swapped)
            raise
        self._accept(release)
        self.supervisor = Supervisor(self._services, release, None)

    def restore(self, good: Declaration, is_wanted: bool, waiter: Waiter, say: Say) -> None:
        """Brings the good revision back: after a failed deploy, a reboot, or a restart of the agent or of Docker."""
        self.stand_down()
        release = Preparation(self._services, good, waiter, say).run()
        change = Swap(self._services, release, swap.RETURNING if is_wanted else swap.FALLBACK, waiter, say)
        trouble = None
        try:
            change.run()
        except Failure as failure:
            # It has worked before, so nothing is final: it is started again until it works again.
            if not isinstance(failure, Unhealthy) or not change.has_started_all:
                raise Failure("transient", failure.message, failure.logs) from None
            trouble = failure
        self._state.good_images = {member.pin: member.image_id for member in release.members}
        self.supervisor = Supervisor(self._services, release, trouble)

    def restore_displaced(self, wanted: Declaration | None, waiter: Waiter) -> None:
        """The way back when there is no good revision."""
        containers = self._services.containers
        found = containers.all()
        others = [each for each in found if each.record and each.id not in self._state.displaced]
        containers.stop_all(others, wanted)
        for container in self._state.displaced:
            for each in found:
                if each.id == container:
                    konlet.start(self._services, each, wanted, waiter)
        containers.remove_all(others)
        self._state.displaced = []

    def recover_state(self, wanted: Declaration | None) -> None:
        """With no state to go by, the revision that ran before `wanted` is taken to be the good one."""
        if not wanted or wanted.options.rollback:
            earlier = [
                each for each in self._services.containers.declarations() if not wanted or each.key != wanted.key
            ]
            self._state.good = next(iter(earlier), None)
        self._state.is_blank = False

    def tidy(self, release: Release) -> None:
        """Removes what `release` does not need. It is safe to leave undone."""
        services = self._services
        with contextlib.suppress(Failure):
            found = services.containers.all()
            services.containers.remove_all([each for each in found if each.id not in release.ids])
            services.volumes.remove_files(keep=release.declaration.containers)
            services.volumes.unmount(keep=release.declaration.mounts)
            services.images.prune(keep={*self._state.good_images.values(), *self._state.previous_images})

    def hand_over_to_konlet(self) -> None:
        self.stand_down()
        ours = self._services.containers.ours()
        if ours:
            journal.info("The metadata now declares a container for konlet. Removing the agent's.")
        self._services.containers.stop_all(ours, self._state.good)
        self._services.containers.remove_all(ours)
        self._services.volumes.remove_files(keep=[])
        self._state.good, self._state.failed, self._state.good_images, self._state.displaced = None, None, {}, []

    def shut_down(self) -> None:
        self.stand_down()
        self._services.containers.stop_all(self._services.containers.ours(), self._state.good)

    def stand_down(self) -> None:
        """Stops watching the containers, and leaves them running."""
        if self.supervisor:
            self.supervisor.retire()
        self.supervisor = None

    def _remember_way_back(self, change: Swap, rollback: bool) -> None:
        state = self._state
        if not rollback and change.starts_new_containers:
            # The new version may migrate its data, so not even a crash or a reboot may bring the old one back.
            state.good, state.displaced = None, []
            state.save()
        elif not state.good and not state.displaced and rollback:
            state.displaced = [each.id for each in reversed(change.outgoing)]
            state.save()

    def _reject(self, declaration: Declaration, failure: Failure, swapped: Release | None) -> None:
        has_fallback = bool(self._state.good or self._state.displaced)
        self._state.failed = Failed(declaration.key, failure.message, failure.logs, bool(swapped), has_fallback)
        if swapped and not has_fallback:  # Or Docker would start konlet's at the next boot.
            containers = self._services.containers
            containers.remove_all([each for each in containers.all() if each.id not in swapped.ids])

    def _accept(self, release: Release) -> None:
        state = self._state
        images = {member.pin: member.image_id for member in release.members}
        if set(images.values()) != set(state.good_images.values()):
            state.previous_images = sorted(state.good_images.values())
        state.good, state.good_images, state.displaced = release.declaration, images, []
        state.save()
