"""What a service waits for, in a deploy and at boot. One that is failing holds up only those that depend on it."""

from __future__ import annotations

from ..spec.errors import Failure
from ..spec.model import PROXY, STARTUP_SECONDS
from . import containers
from .memory import Memory, Rollout, Serving, Side, Trial
from .pod import Member
from .step import Step

# A run that is shorter has not come up, even with no check and no settling time.
LEAST_LIFE_SECONDS = 2


def awaited_by(memory: Memory, side: Serving) -> Side | None:
    """What a service of the good release cannot start without. Once it has served, it waits for no lost cause."""
    for other in _needed_by(memory, side):
        if isinstance(other, Trial) and not side.has_settled and not _serves(other):
            return other
        if isinstance(other, Serving) and not (other.is_passing and other.has_done_its_job):
            is_coming = not (other.trouble or other.is_stopped or other.service.fingerprints & memory.taken)
            if is_coming or not side.has_settled:
                return other
    return None


def _needed_by(memory: Memory, side: Serving) -> list[Side]:
    """One that a deploy leaves alone goes by the candidate, which may be mending what it has been waiting for."""
    rollout = memory.rollout
    if not rollout or side.id in rollout.trials or side.id not in rollout.declaration.services:
        return [memory.serving[key] for key in sorted(memory.good.needs[side.id])] if memory.good else []
    needs = sorted(rollout.declaration.needs[side.id])
    begun = {key: trial for key, trial in rollout.trials.items() if trial.phase != "preparing"} if needs else {}
    return [each for each in (begun.get(key) or memory.serving.get(key) for key in needs) if each]


def failure_of(memory: Memory, side: Serving) -> Failure | None:
    """Why a service of the good release does not serve, if that will not pass by waiting."""
    trouble = side.trouble
    if trouble or side.is_passing or side.has_settled:
        return trouble
    for other in _needed_by(memory, side):
        if isinstance(other, Serving) and (other.is_stopped or (other.trouble and not other.is_passing)):
            state = "stopped" if other.is_stopped else "failing"
            return Failure(
                "transient", f"Service {side.service.name} waits for {other.service.name}, which is {state}."
            )
    return None


def failing_among_others(memory: Memory) -> frozenset[str]:
    """A VM's only service is never excused: nothing would be left for a green apply to vouch for."""
    failing = frozenset(key for key, side in memory.serving.items() if failure_of(memory, side))
    failing &= memory.rollout.unwell_before if memory.rollout else failing
    return failing if memory.declared.keys() - failing else frozenset()


def let_rollout_begin(step: Step, rollout: Rollout) -> bool:
    """Nothing is stopped for a release that is sure to be held up by a service that it leaves alone."""
    needs, changed = rollout.declaration.needs, rollout.trials.keys()
    for trial in rollout.trials.values():
        apart = [key for key in needs[trial.id] if key not in changed and changed.isdisjoint(needs[key] - {PROXY})]
        if not _are_ready(step, trial, apart, rollout.since):
            return False
    return True


def let_trial_begin(step: Step, rollout: Rollout, trial: Trial) -> bool:
    needs = rollout.declaration.needs[trial.id]
    if not all(_serves(rollout.trials[key]) for key in needs if key in rollout.trials):
        trial.since, trial.message = step.now, ""
        return False
    return _are_ready(step, trial, [key for key in needs if key not in rollout.trials], trial.since)


def _are_ready(step: Step, trial: Trial, services: list[str], since: float) -> bool:
    for other in [step.memory.serving[key] for key in sorted(services)]:
        if _is_ready(step, other):
            continue
        name, failure = other.service.name, failure_of(step.memory, other)
        problem, trial.message = f"Service {trial.service.name} depends on {name}", f"Waiting for service {name}."
        if other.is_stopped:
            raise Failure(
                "final", f"{problem}, which was stopped on request. Start it first, with `container-vm start`."
            )
        if failure and step.has_come(since + _patience(other)):
            raise Failure("final", f"{problem}, which is failing. {failure.message}", failure.logs)
        return False
    return True


def _is_ready(step: Step, side: Serving) -> bool:
    """After a crash, it has to stay up for a while: one with no check passes at each start."""
    crashed = [(member, side.run(member)) for member in side.members if side.run(member).trouble]
    ends = [run.began + max(member.container.settle_seconds, LEAST_LIFE_SECONDS) for member, run in crashed]
    return side.is_passing and side.has_done_its_job and step.has_come(max(ends, default=0))


def others_hold(step: Step, rollout: Rollout) -> bool:
    """Whether the services that the release leaves alone are well. One that was failing before need not be."""
    memory, needs = step.memory, rollout.declaration.needs
    for side in [side for key, side in memory.serving.items() if key in needs and key not in rollout.trials]:
        failure = failure_of(memory, side)
        if side.is_stopped or (failure and side.id in rollout.unwell_before):
            continue
        # One that depends on a changed service has to pass its checks against the new version.
        is_affected = not needs[side.id].isdisjoint(rollout.trials)
        unconfirmed = [each for each in side.members if is_affected and _awaits_probe(side, each, rollout.since)]
        for member in [member for member in unconfirmed if not side.run(member).problem]:
            containers.probe_by(step, side, member, step.now)
        if side.is_settled and not unconfirmed:
            continue
        if failure and step.has_come(rollout.since + _patience(side)):
            problem = (
                f"Service {side.service.name}, which this release does not change, has been failing since it began."
            )
            raise Failure("final", f"{problem} {failure.message}", failure.logs)
        rollout.message = f"Waiting for service {side.service.name}, which this release does not change."
        return False
    return True


def _awaits_probe(side: Serving, member: Member, since: float) -> bool:
    run = side.run(member)
    return run.phase == "up" and run.confirmed_at < since


def _serves(trial: Trial) -> bool:
    return trial.has_reached("settling") and trial.has_done_its_job


def _patience(side: Serving) -> float:
    startup = sum(member.health_check.startup_seconds for member in side.members if member.health_check)
    return (startup or STARTUP_SECONDS) + max(each.settle_seconds for each in side.service.containers)
