"""The memory that an agent starts with: from its own records, from an earlier release's, or from the containers."""

from __future__ import annotations

import contextlib
from dataclasses import replace
from typing import Any

from ..core.decide import rollout_of
from ..core.memory import Memory, Rollout, Trial
from ..core.run import Run
from ..spec import layout, proxy
from ..spec.declaration import parse
from ..spec.errors import Failure
from ..spec.release import Declaration, Service
from ..system import clock
from .containers import FoundContainer
from .vm import Vm


def recall(vm: Vm, wanted: Declaration | None) -> Memory:
    found = [each for each in vm.containers.ours() if each.live.status != "created"]
    lasting = Memory(good=_good_by_its_containers(vm, found)) if vm.state.is_blank else vm.state.recall()
    memory, has_runs = vm.boot.recall(lasting)
    memory.timetables = vm.timetables.load()
    of_konlet = [each.id for each in vm.containers.all() if not each.label]
    if of_konlet and not memory.good and not vm.boot.has_begun:  # Konlet no longer starts it.
        memory.displaced = (of_konlet[0],)
    if not vm.boot.has_begun and memory.failed and not memory.failed.has_fallback:
        memory.failed = memory.pursuit = None  # With nothing else to run, each boot gives it another try.
    runs, good = _runs_of_earlier_agent(vm.boot.saved, found, vm.docker.epoch()), memory.good
    for side in () if has_runs else memory.serving.values():
        side.runs = {each: run for each, run in runs.items() if each in side.service.fingerprints}
    is_recorded = memory.rollout or (has_runs and not vm.state.is_blank)
    if wanted and not is_recorded and wanted.key not in (good and good.key, memory.failed and memory.failed.key):
        memory.rollout = _deploy_under_way(layout.for_candidate(wanted, good), memory, runs, found)
    vm.state.remember(memory)
    return memory


def _good_by_its_containers(vm: Vm, found: list[FoundContainer]) -> Declaration | None:
    """Every copy of the state is lost. The good revision's text is kept apart, and its containers tell its form."""
    present = {each.fingerprint for each in found}
    with contextlib.suppress(Failure):
        parsed = parse(vm.state.last_declaration())
        earlier = parsed.edition and proxy.unrecorded_edition(parsed.edition.settings)
        earlier = earlier if earlier and earlier.fingerprint in present else None
        services = {key: _as_found(each, not earlier, present) for key, each in parsed.declared.items()}
        as_found = {key: each for key, each in services.items() if each}
        if len(as_found) == len(services):
            return proxy.with_edition(replace(parsed, services={**parsed.services, **as_found}), earlier)
    return None


def _as_found(service: Service, forwards_checks: bool, present: set[str]) -> Service | None:
    forms = [
        layout.Form(service.key, switched, own, forwards_checks) for switched in (False, True) for own in (True, False)
    ]
    return next(
        (each for each in (layout.in_form(service, form) for form in forms) if each.app_fingerprints <= present), None
    )


def _runs_of_earlier_agent(saved: dict[str, Any], found: list[FoundContainer], epoch: str) -> dict[str, Run]:
    """It noted, by container id, Docker's epoch while one ran, or "ended" once it had ended by itself."""
    noted, unsettled = saved.get("runs", {}), saved.get("unsettled", [])
    runs = {
        each.fingerprint: Run("up", each.live.started_at, epoch, has_settled=each.id not in unsettled)
        for each in reversed(found)
        if each.is_running or noted.get(each.id) in (epoch, "ended")
    }
    for fingerprint, end in saved.get("jobEnds", {}).items():
        if end["succeeded"]:
            runs[fingerprint] = Run("completed", has_settled=True, logs=end["logs"])
    return runs


def _deploy_under_way(
    candidate: Declaration, memory: Memory, runs: dict[str, Run], found: list[FoundContainer]
) -> Rollout | None:
    """It kept no phase, which shows in what has run."""
    rollout = rollout_of(candidate, memory, clock.now())
    running = {each.fingerprint for each in found if each.is_running}
    for key, trial in rollout.trials.items():
        rollout.taken |= _resume(trial, memory.serving[key].service if key in memory.serving else None, runs, running)
    return None if rollout.phase == "preparing" else rollout


def _resume(trial: Trial, good: Service | None, runs: dict[str, Run], running: set[str]) -> frozenset[str]:
    """Gives what it has taken from the good release."""
    service, old = trial.service, good.fingerprints if good else frozenset()
    copies = layout.for_tasks(service).app_fingerprints
    begun = (service.fingerprints | copies).intersection(runs) - old
    if not begun:
        return frozenset()
    is_old_whole = bool(good and good.app_fingerprints <= running)
    trial.phase = "rehearsing" if copies & running else "starting"
    trial.runs = {each: run._replace(has_settled=False) if each in begun else run for each, run in runs.items()}
    trial.is_overlap = is_old_whole and service.is_switched
    if trial.phase == "rehearsing" or trial.is_overlap:
        return frozenset()
    trial.has_swapped = trial.has_data = not is_old_whole
    return old - (running - service.fingerprints)
