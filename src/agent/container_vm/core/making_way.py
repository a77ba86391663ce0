"""Stops the old containers that are in the way of a candidate's, and notes first how to get them back."""

from __future__ import annotations

from ..spec.model import PROXY
from . import containers
from .actions import Swap
from .facts import Found
from .lineup import Lineup
from .memory import Rollout, Trial
from .pod import Pod
from .step import Step


def stop_rivals(step: Step, rollout: Rollout, trial: Trial) -> bool:
    """Those of other services, whose folder or port this one takes. Tells whether they have all stopped."""
    seen, good = step.seen, step.memory.good
    rivals = rollout.rivals.get(trial.id, frozenset())
    if good:
        owners = {good.by_fingerprint[each].service for each in rivals if each in good.by_fingerprint}
    elif trial.id == PROXY:
        return True
    else:  # Nothing is known of what runs, such as konlet's container.
        others = [found for found in seen.running if found.service not in (trial.id, PROXY)]
        rivals = frozenset(found.fingerprint for found in others) - rollout.declaration.fingerprints
        owners = {found.service for found in others if found.fingerprint in rivals}
    for service in sorted(filter(step.may_swap, owners)):
        leaving = [found for found in seen.running_of(service) if found.fingerprint in rivals]
        rollout.taken |= rivals & good.services[service].fingerprints if good else frozenset()
        if leaving:
            trial.has_swapped = True
            _note_displaced(step, trial, leaving)
            cause = f"service {trial.service.name} takes their place"
            containers.swap(step, None, Swap(cause, service, [each.id for each in leaving], [], is_candidate=True))
    return all(map(step.may_swap, owners))


def within_service(step: Step, rollout: Rollout, trial: Trial, pod: Pod) -> Swap:
    """Starts what is ready. In an overlap nothing is in the way."""
    lineup = Lineup(step, trial, pod)
    starting = containers.ready_to_start(step, trial, pod.members if trial.is_overlap else lineup.order)
    if trial.is_overlap:
        return Swap("the old release serves meanwhile", trial.id, [], starting, pod, is_candidate=True, is_overlap=True)
    leaving = lineup.in_the_way(starting) if starting or not lineup.tasks else []
    is_last, old = len(leaving) == len(lineup.outgoing), step.memory.serving.get(trial.id)
    names = {*(found.name for found in leaving), *(member.container.name for member in starting)}
    replaced = {each.fingerprint for each in (old.service.containers if old else []) if is_last or each.name in names}
    rollout.taken |= replaced
    _note_displaced(step, trial, leaving)
    new = [member for member in starting if not step.seen.containers[member.id].started_at]
    if not trial.service.options.rollback and any(member.role in ("main", "sidecar") for member in new):
        _give_up_way_back(step, rollout, trial, replaced if lineup.tasks else None)
    if lineup.tasks and any(found.role in ("main", "") for found in leaving):
        step.say(_why_tasks_wait(lineup), "advice")
    if leaving:
        _excuse_dependents(trial, pod, lineup)
    trial.has_swapped = trial.has_swapped or bool(leaving) or any(member.role != "task" for member in starting)
    unwell = [member.id for member in pod.members if trial.run(member).phase == "stopping"]
    stop = [*(found.id for found in leaving), *dict.fromkeys([*unwell, *containers.stranded(step, trial, starting)])]
    cause = "the new containers take the old ones' place" if leaving else "what they wait for has passed"
    return Swap(cause, trial.id, stop, starting, pod, is_candidate=True, hands_data_over=is_last and not trial.has_data)


def _note_displaced(step: Step, trial: Trial, leaving: list[Found]) -> None:
    if trial.service.options.rollback and not step.memory.good:
        step.memory.displaced = (*(found.id for found in reversed(leaving)), *step.memory.displaced)


def _give_up_way_back(step: Step, rollout: Rollout, trial: Trial, so_far: set[str] | None) -> None:
    """The new version may migrate its data, so not even a crash or a reboot may bring the old one back.

    Among other services it takes the old one's place in the good release, and is supervised whatever becomes of the
    rollout. But not before its tasks are done: until then the good release only loses what has been replaced `so_far`.
    """
    memory, good, candidate = step.memory, step.memory.good, rollout.declaration
    if not good or {*good.declared, *candidate.declared} == {trial.id}:
        memory.set_good(None)
        memory.displaced = ()
        return
    good = good.without(rollout.rivals.get(trial.id, ()))
    if so_far is None:
        memory.set_good(good.keeping(candidate, trial.id))
        rollout.taken |= trial.service.fingerprints
        if trial.service.site and not good.edition:  # A first site brings its proxy along.
            rollout.taken |= candidate.services[PROXY].fingerprints
    else:
        memory.set_good(good.without(so_far - trial.service.fingerprints))


def _excuse_dependents(trial: Trial, pod: Pod, lineup: Lineup) -> None:
    """An unchanged container may exit when it loses a sidecar before it. Its next run is the one that is judged."""
    names = {member.container.name for member in pod.members}
    has_lost_one = any(found.name not in names for found in lineup.outgoing)
    for member in pod.members:
        if has_lost_one and member.role in ("sidecar", "main") and trial.run(member).phase == "up":
            trial.change(member, is_excused=True)
        has_lost_one = has_lost_one or (member.role == "sidecar" and member in lineup.incoming)


def _why_tasks_wait(lineup: Lineup) -> str:
    volume = lineup.contested_volume(lineup.tasks[:1])
    reason = f"it writes to {volume}, which they had" if volume else "they had the network or the data that it needs"
    name = lineup.tasks[0].container.full_name
    return f"This deploy had to stop the old containers before task {name}, as {reason}. Nothing served meanwhile."
