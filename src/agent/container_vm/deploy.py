"""The story of a deploy. The way back is told in serving.py."""

from __future__ import annotations

from . import access, advice, host, preflight, tidying
from .cutover import StopFirst
from .errors import Failure
from .model import Declaration
from .preparation import Preparation
from .release import Progress, Release
from .services import Services
from .serving import Serving
from .state import Failed
from .trial import Trial, await_serving_container
from .waiting import Waiter


class Deploy:
    """One try at putting a candidate in service. `waiter` keeps the serving release supervised meanwhile."""

    def __init__(
        self, services: Services, serving: Serving, candidate: Declaration, waiter: Waiter, progress: Progress
    ) -> None:
        self._services = services
        self._state = services.state
        self._serving = serving
        self._candidate = candidate
        self._waiter = waiter
        self._progress = progress
        self._epoch = services.docker.epoch()
        self._release: Release | None = None
        self._has_cut_over = False

    def run(self) -> None:
        try:
            release = self._prepare()
            self._await_unchanged_sidecars(release)
            cutover = self._plan_cutover(release)
            self._refuse_what_cannot_start(release, cutover)
            self._record_way_back(cutover)
            trial = self._cut_over(release, cutover)
            self._settle(trial, cutover)
            self._await_job(trial)
            self._accept(release, trial)
        except Failure as failure:
            raise self._reject(failure) from None
        finally:
            self._serving.resume()  # Unless the candidate was accepted, this undoes what was done.

    def _prepare(self) -> Release:
        self._release = Preparation(self._services, self._candidate, self._waiter, self._progress).run()
        return self._release

    def _await_unchanged_sidecars(self, release: Release) -> None:
        """The new containers will need them. One that is unwell may yet be mended by its supervisor."""
        for member in release.members:
            if member.container.role == "sidecar" and self._serving.has(member):
                self._progress("preparing", f"Checking {member.container.name}.", is_news=False)
                await_serving_container(self._services, release, member, self._waiter)

    def _plan_cutover(self, release: Release) -> StopFirst:
        # A process that has only just started has no handler for SIGTERM yet, and would have to be killed.
        self._waiter.until(lambda: not self._serving.has_just_started)
        return StopFirst(self._services, release)

    def _refuse_what_cannot_start(self, release: Release, cutover: StopFirst) -> None:
        preflight.check(self._services.docker, release, cutover.incoming, cutover.found)

    def _record_way_back(self, cutover: StopFirst) -> None:
        self._waiter.checkpoint()
        state, rollback = self._state, self._candidate.options.rollback
        if not rollback and cutover.starts_new_containers:
            # The new version may migrate its data, so not even a crash or a reboot may bring the old one back.
            state.forget_good()
        elif rollback and not state.good and not state.displaced:
            state.displaced = [each.id for each in reversed(cutover.outgoing)]
        if state.good or state.displaced:
            access.record(state, [mount for member in cutover.incoming for mount in member.container.mounts])
        if (state.access_before or not state.good) and not state.save():
            remedy = "The boot disk is full or failing: free some space, or make it larger."
            raise Failure("transient", f"Cannot record the way back from this deploy. {remedy}")

    def _cut_over(self, release: Release, cutover: StopFirst) -> Trial:
        self._serving.suspend()
        self._has_cut_over = True
        trial = Trial(self._services, release, self._waiter, self._progress)
        cutover.run(trial, self._progress)
        return trial

    def _settle(self, trial: Trial, cutover: StopFirst) -> None:
        good, boot = self._state.good, self._services.boot
        unchanged = [member for member in cutover.staying if good and member.container in good.containers]
        trial.settle(settled_before=[member for member in unchanged if not boot.is_unsettled(member.id)])

    def _await_job(self, trial: Trial) -> None:
        if self._candidate.waits_for_exit:
            trial.await_exit()

    def _accept(self, release: Release, trial: Trial) -> None:
        state = self._state
        if set(release.image_ids.values()) != set(state.good_images.values()):
            state.previous_images = sorted(state.good_images.values())
        state.forget_good()
        state.good, state.good_images = self._candidate, release.image_ids
        state.save()
        self._serving.adopt(release, trial.monitors)

    def _reject(self, failure: Failure) -> Failure:
        services, state, release = self._services, self._state, self._release
        if failure.kind != "final":
            return failure
        # Either one takes containers and mounts away, which says nothing about the revision.
        if services.docker.epoch() != self._epoch or host.is_shutting_down():
            return Failure("transient", "Docker or the VM restarted in the middle of the deploy.")
        has_fallback = bool(state.good or state.displaced)
        state.failed = Failed(self._candidate.key, failure.message, failure.logs, self._has_cut_over, has_fallback)
        state.failed_without = [path for member in release.members for path in member.missing_paths] if release else []
        state.save(durably=False)
        for warning in advice.about_mounts(release) if release else []:
            services.boot.warn(warning)
        if release and self._has_cut_over and not has_fallback:  # Or Docker would start konlet's at the next boot.
            tidying.remove_containers(services, lambda found: found.id not in release.ids)
        return failure


def is_under_way(services: Services, candidate: Declaration) -> bool:
    """Whether an agent before this one, in this boot, got as far as starting the candidate's containers."""
    good = services.state.good
    changed = candidate.fingerprints - (good.fingerprints if good else set())
    found = [each for each in services.containers.ours() if each.fingerprint in changed]
    return any(each.is_running or services.boot.has_run(each.id) for each in found)
