"""Ends a rollout that has not held. serving.py then brings the good release up, as it would after a reboot."""

from __future__ import annotations

import math

from ..spec import rivals
from ..spec.release import Declaration
from . import serving, strays
from .actions import lane_of
from .memory import Dropped, Memory, Rollout, Serving, Successors, Trial
from .run import Backoff, Run
from .step import Step


def drop(step: Step) -> None:
    """The candidate's containers are strays from here on, and the good release's are its own again."""
    memory, rollout = step.memory, step.memory.rollout
    _note_successors(memory)
    memory.rollout, memory.draining_since = None, {}
    if not rollout:
        return
    is_swapping = any(lane_of(key) in step.seen.under_way for key in rollout.trials)
    if not (rollout.taken or rollout.has_swapped or is_swapping or strays.everywhere(step.seen, memory)):
        return
    if memory.good:
        memory.dropped = Dropped(rollout.declaration, rivals.between(rollout.declaration, memory.good))
    for side in memory.serving.values():
        is_touched = side.id in rollout.trials or not side.service.fingerprints.isdisjoint(rollout.taken)
        if is_touched:
            _take_back(step, rollout, side)
        elif side.id not in rollout.unwell_before:  # The candidate may be why it has crashed.
            _forgive_crashes(side)
        # One that had no trouble of its own was only waiting, perhaps for a service that now comes back.
        if is_touched or side.id not in rollout.unwell_before or not side.trouble:
            serving.expect_back(step, side)
    step.due = step.now


def _forgive_crashes(side: Serving) -> None:
    side.runs = {each: run._replace(failed_starts=0, patience=1, backoff=Backoff()) for each, run in side.runs.items()}


def _note_successors(memory: Memory) -> None:
    """What an earlier try has done to the data stays done, even if a reboot has ended that try."""
    rollout, before = memory.rollout, memory.successors
    if not rollout:
        return
    is_same = before and before.declaration.key == rollout.declaration.key
    ids = {key for key, trial in rollout.trials.items() if _took_data(trial)} | (
        before.ids if before and is_same else set()
    )
    if ids or is_same:
        left = frozenset(ids - {key for key, trial in rollout.trials.items() if trial.failure})
        memory.successors = Successors(rollout.declaration, left) if left else None


def _took_data(trial: Trial) -> bool:
    has_data = any(
        member.undeclared_volumes or any(mount.writes_lasting_data for mount in member.container.mounts)
        for member in trial.members
        if member.role in ("main", "sidecar")
    )
    has_begun = trial.has_swapped and trial.main_run.phase in ("up", "completed")
    return has_data and has_begun and not trial.is_overlap


def _take_back(step: Step, rollout: Rollout, side: Serving) -> None:
    """A crash that failed the candidate is not the good release's too."""
    runs, trial = side.runs, rollout.trials.get(side.id)
    running = {found.fingerprint for found in step.seen.running_of(side.id)}
    for each in rollout.taken.intersection(runs):
        run = trial.runs.get(each, runs[each]) if trial else runs[each]
        is_moving = run.phase in ("asked", "stopping") and (each in running or not step.is_free(side.id))
        stays = is_moving or run.phase == "up" or runs[each].phase in ("completed", "ended")
        if run.phase != "up" or run.started_at != runs[each].started_at:
            runs[each] = Run(run.phase if stays else "down", run.started_at, run.epoch, logs=run.logs)
        elif run.problem:  # It is not back until it has passed again.
            runs[each] = runs[each]._replace(confirmed_at=-math.inf, failures=run.failures)


def follow(step: Step) -> None:
    memory = step.memory
    _note_successors(memory)
    if memory.rollout and memory.rollout.phase == "preparing":  # It may yet fail with nothing touched.
        return
    if not memory.rollout:
        keep_successors(step)
    if memory.dropped and (memory.rollout or not memory.good or _has_gone(step)):
        memory.dropped = None


def _has_gone(step: Step) -> bool:
    return step.is_idle and not step.seen.outage and not strays.everywhere(step.seen, step.memory)


def keep_successors(step: Step) -> None:
    """A database may upgrade its files, which the old image then cannot read. Better the new one than none."""
    memory, undecided = step.memory, set()
    if not memory.successors or not memory.good:
        memory.successors = None
        return
    candidate, ids = memory.successors
    for key in sorted(ids):
        taken = rivals.between(memory.good, candidate).get(key, frozenset())
        old = [side for side in memory.serving.values() if side.id == key or taken & side.service.fingerprints]
        hopeless = [side for side in old if side.trouble and serving.is_hopeless(side)]
        if any(step.is_free(side.id) for side in hopeless):
            step.say(f"Service {candidate.services[key].name} stays, as the old one cannot start.", "warning")
            _keep(step, memory.good.without(taken).keeping(candidate, key), {side.id for side in old})
        elif not all(side.is_settled or side.is_stopped for side in old):
            for side in hopeless:  # No failure is reported before this is decided.
                serving.expect_back(step, side)
            undecided.add(key)
    memory.successors = Successors(candidate, frozenset(undecided)) if undecided else None


def _keep(step: Step, mixed: Declaration, replaced: set[str]) -> None:
    """Those that had given up waiting for the old service come back after all."""
    memory = step.memory
    needs = memory.good.needs if memory.good else {}
    memory.set_good(mixed)
    for side in [side for key, side in memory.serving.items() if not replaced.isdisjoint(needs.get(key, ()))]:
        _forgive_crashes(side)
        serving.expect_back(step, side)
