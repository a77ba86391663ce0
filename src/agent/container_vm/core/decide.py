"""How a deploy goes.

The agent holds at most two releases. The *good* one is the last that held, and serving.py keeps it in service. The
*candidate* has a *trial* for each service that it changes or adds, which goes through the phases below. Trials go side
by side, and wait for each other only where it says so. If anything goes wrong before the last phase has ended, the
rollout is dropped. That is all that a rollback is: the good release is then brought up, as it would be after a reboot.

    preparing   Pull, read secrets, mount and create for all, then wait for the services that this one depends on.
    rehearsing  Run the tasks beside copies of the new sidecars, if they need such.
    starting    Start the containers in order. Each stops what is in its way first, unless the two copies overlap.
    switching   Send new connections to the new copy, once it has passed its checks and opened its ports.
    settling    Watch it for its settling time.
    running     If apply waits for a job, wait for its end.
    settled     Wait for all the other trials, and see that the services which the release leaves alone are well.
    draining    Let the old copy of an overlap finish its connections.
    retiring    Once all have, stop the old copies and the removed services. Then the candidate is the good release.
"""

from __future__ import annotations

import math
from dataclasses import replace
from typing import Callable

from ..spec import layout, rivals
from ..spec.errors import Failure
from ..spec.model import PROXY
from ..spec.release import Declaration
from . import (
    checks,
    containers,
    dependencies,
    making_way,
    names,
    pursuit,
    requests,
    rollback,
    schedules,
    serving,
    status,
    strays,
    traffic,
)
from .actions import CONTAINERS, Greet, HandOver, Prepare, Remove, Steer, Swap, Vet
from .facts import Done, Seen, Wanted
from .lineup import Lineup
from .memory import Crashes, Memory, Phase, Rollout, Serving, Trial
from .pod import Pod
from .step import Step

# A process that has only just started may have no handler for SIGTERM yet, and would be killed.
SIGNAL_HANDLER_SECONDS = 1


def decide(wanted: Wanted, seen: Seen, memory: Memory, now: float) -> Step:
    """Gives the memory to save, then the actions to start, and when to ask again. It changes none of its arguments."""
    step = Step(wanted, seen, memory, now)
    if wanted.is_for_konlet:
        _hand_over(step)
    else:
        serving.follow(step)
        traffic.follow(step)
        schedules.follow(step)
        target = pursuit.target(step)
        try:
            _deploy(step, target)
        except Failure as failure:
            _reject(step, failure)
        rollback.follow(step)
        names.assign(step.memory)
    schedules.forget_removed(step)
    requests.take(step, memory)
    if seen.outage:
        step.has_come(now + 1)
    elif not wanted.is_for_konlet:
        serving.keep(step)
        schedules.keep(step)
        traffic.keep_in_order(step)
    requests.answer_those_done(step)
    _note_health(step)
    return step


def rollout_of(candidate: Declaration, memory: Memory, now: float) -> Rollout:
    good = memory.good
    changed = {key for key in candidate.services if not (good and good.runs_as_in(candidate, key))}
    if changed & candidate.sites.keys():  # The proxy is judged with its sites, though it runs on.
        changed.add(PROXY)
    unwell = frozenset(key for key, side in memory.serving.items() if side.trouble or not side.has_settled)
    trials = {key: Trial(service, since=now) for key, service in candidate.services.items() if key in changed}
    return Rollout(candidate, trials, rivals.between(good, candidate), now, now, unwell)


def _deploy(step: Step, target: Declaration | None) -> None:
    memory = step.memory
    if memory.rollout and not (target and target.key == memory.rollout.declaration.key):
        rollback.drop(step)
    if not target:
        return
    pursuit.give_up_when_apply_does(step)
    if not memory.rollout and not step.seen.outage and serving.lets_a_deploy_begin(step) and pursuit.begin_try(step):
        memory.rollout = rollout_of(target, memory, step.now)
    rollout = memory.rollout
    if not rollout:
        return
    for done in step.seen.done:
        _take_result(step, rollout, done)
    if rollout.is_prepared and not step.seen.outage:
        _advance(step, rollout)
    for action in _preparations(step, rollout) if rollout is memory.rollout else ():
        work = step.seen.under_way.get(action.lane)
        rollout.message = (work and work.message) or rollout.message
        if work and work.is_news:
            pursuit.note_trouble_is_past(step)
        # A tidying would remove what it makes.
        if work or (CONTAINERS not in step.seen.under_way and all(step.is_free(each.id) for each in action.services)):
            step.ask(action)


def _preparations(step: Step, rollout: Rollout) -> list[Prepare]:
    """All services at first, so that a missing image changes nothing. Later, one for and after a rehearsal."""
    declaration, trials = rollout.declaration, rollout.trials.values()
    if not rollout.is_prepared:
        return [Prepare("it is declared", declaration, [each.service for each in trials], True, pursuit.is_fresh(step))]
    return [
        Prepare("its tasks need copies of its sidecars", declaration, [layout.for_tasks(trial.service)], False)
        if trial.phase == "rehearsing"
        else Prepare("it is declared", declaration, [trial.service], True)
        for trial in trials
        if not trial.pod
    ]


def _take_result(step: Step, rollout: Rollout, done: Done) -> None:
    action, value, failure = done
    if isinstance(action, Prepare) and any(action.lane == each.lane for each in _preparations(step, rollout)):
        pursuit.note_prepared(step)
        if failure:
            raise failure
        for pod in value:
            trial = rollout.trials[pod.service.id]
            if (trial.phase == "rehearsing") != action.is_candidate:
                trial.pod, trial.since = pod, step.now if trial.phase == "preparing" else trial.since
        rollout.is_prepared, rollout.since = True, step.now
    own = [action.pod] if isinstance(action, (Swap, Greet, Vet)) else []
    pods = action.switching if isinstance(action, Steer) else own
    for trial in [each for each in rollout.trials.values() if each.pod and any(each.pod is pod for pod in pods)]:
        if failure:
            _fail(step, trial, failure)
        elif isinstance(action, Swap):
            trial.pod, trial.has_data = value, trial.has_data or action.hands_data_over
        elif isinstance(action, Greet):
            _switch(step, trial)
        else:
            _enter(step, trial, "retiring" if isinstance(action, Vet) else "settling")


def _advance(step: Step, rollout: Rollout) -> None:
    rollout.message = ""
    _with_each_trial(step, rollout, _watch)
    if rollout.phase == "preparing" and not dependencies.let_rollout_begin(step, rollout):
        return
    before = None
    while before != (phases := [rollout.has_held, *(trial.phase for trial in rollout.trials.values())]):
        before = phases
        _with_each_trial(step, rollout, _go_on)
        if not rollout.has_held and all(trial.has_reached("settled") for trial in rollout.trials.values()):
            rollout.has_held = dependencies.others_hold(step, rollout)
    if any(trial.failure for trial in rollout.trials.values()):
        _accept_the_rest(step, rollout)
    elif rollout.phase == "retiring":
        _retire(step, rollout)


def _with_each_trial(step: Step, rollout: Rollout, work: Callable[[Step, Rollout, Trial, Pod], None]) -> None:
    for trial in rollout.trials.values():
        try:
            if trial.pod and not trial.failure:
                work(step, rollout, trial, trial.pod)
        except Failure as failure:
            _fail(step, trial, failure)


def _fail(step: Step, trial: Trial, failure: Failure) -> None:
    """On a new VM there is nothing to go back to, so one broken service must not keep the others down."""
    trial.failure, rollout = failure, step.memory.rollout
    is_new_vm = not pursuit.has_fallback(step.seen, step.memory) and not step.wanted.is_in_group
    has_others = rollout and len(rollout.trials.keys() - {PROXY}) > 1 and not rollout.has_held
    if not (is_new_vm and has_others and failure.kind == "final") or pursuit.was_cut_off(step):
        raise failure


def _enter(step: Step, trial: Trial, phase: Phase, message: str = "") -> None:
    trial.phase, trial.since, trial.message, trial.settles_at = phase, step.now, message or trial.message, 0


def _watch(step: Step, rollout: Rollout, trial: Trial, pod: Pod) -> None:
    checks.watch(step, trial, pod)


def _go_on(step: Step, rollout: Rollout, trial: Trial, pod: Pod) -> None:
    if trial.phase in PHASES:
        PHASES[trial.phase](step, rollout, trial, pod)


def _preparing(step: Step, rollout: Rollout, trial: Trial, pod: Pod) -> None:
    """Its containers exist. Once its turn has come, chooses how they take the old ones' place."""
    memory, seen = step.memory, step.seen
    if not dependencies.let_trial_begin(step, rollout, trial) or not checks.unchanged_sidecars_pass(step, trial, pod):
        return
    is_safe = step.has_come(memory.last_starts.get(trial.id, 0) + SIGNAL_HANDLER_SECONDS) and step.is_free(trial.id)
    if not is_safe or strays.of(seen, memory, trial.id) or not making_way.stop_rivals(step, rollout, trial):
        return
    lineup, service = Lineup(step, trial, pod), trial.service
    could_overlap = service.is_switched and serving.is_up(seen, memory, trial.id)
    volume = lineup.contested_volume(lineup.incoming) or (pod.contested_path and f"the VOLUME at {pod.contested_path}")
    trial.is_overlap = could_overlap and not volume
    if not trial.is_overlap and lineup.needs_copies:
        trial.pod = None
        _enter(step, trial, "rehearsing")
        return
    if could_overlap and volume and service.options.overlap:
        deploy = f"The deploy of service {trial.id}" if trial.id else "This deploy"
        step.say(f"{deploy} could not overlap, as the old containers had to let go of {volume}.", "advice")
    trial.answered_ports = serving.answered_ports(step, trial.id)
    _share_unchanged(step, rollout, trial, pod)
    pursuit.note_trouble_is_past(step)
    _enter(step, trial, "starting", f"Starting {trial.id or 'containers'}.")


def _share_unchanged(step: Step, rollout: Rollout, trial: Trial, pod: Pod) -> None:
    """A container that both copies have runs on. If it has settled as it is declared, it need not settle again."""
    old = step.memory.serving.get(trial.id)
    if not old:
        return
    for member in pod.members:
        run = old.runs.get(member.fingerprint)
        if run and run.phase == "completed":
            trial.runs[member.fingerprint] = run
        elif run and run.started_at == trial.run(member).started_at and member.container in old.service.containers:
            trial.change(member, has_settled=run.has_settled)
    if not trial.is_overlap:
        serving_on = {found.fingerprint for found in step.seen.running_of(trial.id)} - trial.service.fingerprints
        rollout.taken |= old.service.fingerprints - serving_on
        trial.runs = {each: run for each, run in trial.runs.items() if run.phase != "ended"}


def _rehearsing(step: Step, rollout: Rollout, trial: Trial, copies: Pod) -> None:
    """The old sidecars have the ports that the new ones need, so the copies run in a network of their own."""
    lineup = Lineup(step, trial, copies)
    around, tasks = lineup.around_tasks, lineup.early_tasks
    if not tasks:  # The copies are strays from here on, and are stopped as such.
        trial.pod = None
        _enter(step, trial, "preparing")
        return
    checks.all_pass(trial, [*around, *tasks])
    starting = containers.ready_to_start(step, trial, [*around, *tasks]) if step.is_free(trial.id) else []
    if starting:
        containers.swap(step, trial, Swap("the tasks are to run", trial.id, [], starting, copies, is_candidate=True))


def _starting(step: Step, rollout: Rollout, trial: Trial, pod: Pod) -> None:
    _start_what_is_ready(step, rollout, trial, pod)
    if step.is_free(trial.id) and checks.all_pass(trial, pod.members) and checks.ports_are_open(step, trial, pod):
        if checks.is_protocol_known(trial, pod):
            _switch(step, trial)
        else:
            step.ask(Greet("the proxy is about to send it requests", trial.id, pod))


def _switch(step: Step, trial: Trial) -> None:
    trial.has_swapped = True
    _enter(step, trial, "switching")


def _start_what_is_ready(step: Step, rollout: Rollout, trial: Trial, pod: Pod) -> None:
    action = making_way.within_service(step, rollout, trial, pod) if step.is_free(trial.id) else None
    # A scheduled container does not start now, and needs its data all the same.
    is_heir = action and action.hands_data_over and pod.inherits_data and trial.service.schedule
    if action and (action.stop or action.start or is_heir):
        containers.swap(step, trial, action)


def _settling(step: Step, rollout: Rollout, trial: Trial, pod: Pod) -> None:
    _start_what_is_ready(step, rollout, trial, pod)  # Only one that was excused can be down.
    if step.is_free(trial.id) and checks.has_settled(step, trial, pod) and checks.ports_are_open(step, trial, pod):
        trial.runs = {each: run._replace(has_settled=True, is_excused=False) for each, run in trial.runs.items()}
        _enter(step, trial, "running", f"Waiting for {trial.service.name} to exit.")


def _running(step: Step, rollout: Rollout, trial: Trial, pod: Pod) -> None:
    if trial.has_done_its_job:
        rollout.since = step.now
        _enter(step, trial, "settled")


def _settled(step: Step, rollout: Rollout, trial: Trial, pod: Pod) -> None:
    if rollout.has_held:
        _enter(step, trial, "draining")


def _draining(step: Step, rollout: Rollout, trial: Trial, pod: Pod) -> None:
    leaving = Lineup(step, trial, pod).outgoing
    seconds = min(trial.service.options.drain_seconds, pursuit.seconds_left(step, trial.since))
    if step.is_free(trial.id) and (not leaving or containers.have_drained(step, trial.id, leaving, seconds)):
        step.ask(Vet("the old release is about to go", trial.id, pod, trial.is_overlap))


# traffic.py does the switching, whose result ends that phase. `_retire` does the retiring, for all at once.
PHASES = {
    "preparing": _preparing,
    "rehearsing": _rehearsing,
    "starting": _starting,
    "settling": _settling,
    "running": _running,
    "settled": _settled,
    "draining": _draining,
}


def _retire(step: Step, rollout: Rollout) -> None:
    """Each old copy outlasts those that depend on it, and the removed services outlast all of those."""
    memory, seen = step.memory, step.seen
    old = {key: Lineup(step, trial, trial.pod).outgoing for key, trial in rollout.trials.items() if trial.pod}
    leaving = {key: found for key, found in old.items() if found}
    if not leaving:
        leaving = {
            key: found for key, found in seen.running_by_service.items() if key not in rollout.declaration.services
        }
    for key, found in leaving.items():
        if step.may_swap(key) and not containers.is_still_needed(key, memory.good, leaving):
            rollout.taken |= memory.serving[key].service.fingerprints if key in memory.serving else frozenset()
            containers.swap(step, None, Swap("the new release has held", key, [each.id for each in found], []))
    touched = {*rollout.trials, *(memory.serving.keys() - rollout.declaration.services.keys())}
    if not leaving and all(map(step.is_free, touched)) and traffic.is_in_order(seen, memory):
        _accept(step, rollout, rollout.declaration)
        memory.failed = memory.pursuit = None
        step.say(f"Revision {rollout.declaration.revision[:12]} is in service.")


def _accept(step: Step, rollout: Rollout, release: Declaration) -> None:
    memory = step.memory
    memory.set_good(release)
    memory.successors = None
    for side in memory.serving.values():  # The wait takes a crash since it began as this release's.
        side.crashes = side.crashes._replace(last_time=0, last_logs="")
    for key, trial in rollout.trials.items():
        if key in release.services and trial.pod:
            lasting = [member for member in trial.members if member.container.outlives_deploy]
            runs = {member.fingerprint: trial.run(member) for member in lasting}
            side = memory.serving[key] = Serving(trial.service, replace(trial.pod, members=lasting), runs, back_by=0)
            side.has_settled, side.crashes = True, Crashes(probation_end=step.now + serving.CRASH_LOOP_SECONDS)
    failing = {key for key, side in memory.serving.items() if dependencies.failure_of(memory, side)}
    memory.excused, memory.jobs = rollout.unwell_before & failing, memory.jobs - {*rollout.trials}
    memory.attempt = memory.pursuit.attempt if memory.pursuit else memory.attempt
    memory.is_concluded, memory.displaced, memory.rollout, memory.dropped = False, (), None, None


def _accept_the_rest(step: Step, rollout: Rollout) -> None:
    """See `_fail`. The deploy fails all the same, once those that need no failed service have settled."""
    trials, needs = rollout.trials, rollout.declaration.needs
    failures = {key: trial.failure for key, trial in trials.items() if trial.failure}
    rest = [trial for key, trial in trials.items() if failures.keys().isdisjoint({key, *needs[key]})]
    if all(trial.has_reached("settled") for trial in rest):
        failure = next(iter(failures.values()))
        _reject(step, failure)
        if any(trial.id != PROXY for trial in rest) and step.memory.failed:
            left_out = [trial.service.main.fingerprint for trial in trials.values() if trial not in rest]
            _accept(step, rollout, rollout.declaration.without(left_out))


def _reject(step: Step, failure: Failure) -> None:
    memory, rollout = step.memory, step.memory.rollout
    has_swapped = bool(rollout and rollout.has_swapped)
    pursuit.note_failure(step, failure, has_swapped)
    if rollout and rollout.is_prepared and has_swapped and memory.failed and not memory.failed.has_fallback:
        own = rollout.declaration.fingerprints
        old = [each for each in step.seen.containers.values() if not each.is_running and each.fingerprint not in own]
        for service in filter(step.is_free, sorted({found.service for found in old})):
            cause = "there is no way back to them, and Docker would start konlet's at a reboot"
            step.ask(Remove(cause, service, [found.id for found in old if found.service == service]))
    rollback.drop(step)


def _hand_over(step: Step) -> None:
    memory = step.memory
    has_own = memory.good or any(found.fingerprint for found in step.seen.containers.values())
    if has_own and step.may(HandOver):
        step.memory = Memory(tasks_done=memory.tasks_done, attempts=memory.attempts, timetables=memory.timetables)
        step.ask(HandOver("the metadata now declares a container for konlet"))
    step.memory.rollout = step.memory.pursuit = None


def _note_health(step: Step) -> None:
    """For a group's autohealing."""
    memory = step.memory
    if memory.good and memory.good.options.health_port:
        is_well = status.is_well(step.seen, memory)
        memory.unwell_since = math.inf if is_well else min(memory.unwell_since, step.now)
        memory.faulty_since = (
            min(memory.faulty_since, step.now) if step.seen.machine_fault and not is_well else math.inf
        )
