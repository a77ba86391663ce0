"""Keeps each service of the good release up, and brings it back whenever it is not. It never gives up on one."""

from __future__ import annotations

import math

from ..spec.errors import Failure
from . import containers, dependencies, strays
from .actions import BringBack, Conclude, Prepare, Remove, Swap, Tidy
from .dependencies import LEAST_LIFE_SECONDS
from .facts import Seen
from .memory import Memory, Serving
from .pod import Member, Pod
from .run import Backoff, Event
from .step import Step

# A container that crashes twice within this time is in a crash loop.
CRASH_LOOP_SECONDS = 600
# About what it takes to notice that a container is unwell, and to restart it.
RESTART_SECONDS = 15
# After so many runs that did not come up, the container is made anew: it may have left a pid file behind.
STARTS_BEFORE_REMAKE = 2


def follow(step: Step) -> None:
    """Takes in what has happened."""
    memory, seen = step.memory, step.seen
    containers.note_tasks_done(step, [each.completed_task for each in seen.containers.values() if each.completed_task])
    for side in memory.serving.values() if seen.changed_disks else ():
        # What crashed as its disk was taken away is not to blame.
        side.backoff, side.crashes = Backoff(), side.crashes._replace(last_time=0)
    _take_results(step)
    for side in () if seen.outage else memory.serving.values():
        _follow(step, side)


def _follow(step: Step, side: Serving) -> None:
    def time_to_pass(member: Member) -> float:
        return member.health_check.startup_seconds * side.run(member).patience if member.health_check else 0

    for member, event in containers.follow(step, side, _own(step.memory, side), time_to_pass):
        if event.kind == "lost":
            _note_loss(step, side, f"{event.reason} Starting the containers again.")
        elif event.kind in ("exited", "unwell"):
            _note_crash(step, side, member, event)
    for member in _own(step.memory, side):
        run = side.run(member)
        if run.phase == "up" and not run.has_settled and step.has_come(run.settles_at(member)):
            side.change(member, has_settled=True, trouble=None, patience=1, proof_seconds=0, failed_starts=0)
    if side.pod and not _is_yielding(step.memory, side):
        _note_recovery(step, side)


def _own(memory: Memory, side: Serving) -> list[Member]:
    """The members that no candidate has taken."""
    taken = memory.taken
    return [each for each in side.members if each.fingerprint not in taken] if taken else side.members


def _is_yielding(memory: Memory, side: Serving) -> bool:
    return not side.service.fingerprints.isdisjoint(memory.taken)


def _is_bystander(memory: Memory, side: Serving) -> bool:
    """Whether it was well until a deploy swapped another service, which it may be unable to do without."""
    rollout = memory.rollout
    return bool(rollout and rollout.has_swapped and side.id not in {*rollout.trials, *rollout.unwell_before})


def _take_results(step: Step) -> None:
    memory = step.memory
    for action, value, failure in step.seen.done:
        if isinstance(action, Prepare) and not action.is_candidate:
            _note_prepared(step, action, value, failure)
        elif isinstance(action, BringBack):
            memory.displaced_failure = _note_restore(step, memory.displaced_failure, failure)
            memory.displaced_backoff = memory.displaced_backoff.after_try(step.now)
            memory.displaced = memory.displaced if failure else ()
        elif isinstance(action, Swap) and failure:
            side = memory.serving.get(action.service)
            is_run = any(member.container.is_scheduled for member in action.start)  # That is no outage.
            if side and action.pod and action.pod is side.pod and not is_run:
                _note_loss(step, side, failure.message)
                if _has_kept_failing(side.backoff):
                    side.back_by = 0
        elif isinstance(action, Conclude) and not failure and memory.good and action.good.key == memory.good.key:
            memory.is_concluded = True
        elif isinstance(action, Tidy) and failure:
            memory.is_tidy = False


def _has_kept_failing(backoff: Backoff) -> bool:
    """The pauses between tries add up to about the last one. A prune, or a disk that fills briefly, is over sooner."""
    return backoff.delay > RESTART_SECONDS


def _note_prepared(step: Step, action: Prepare, pods: list[Pod], failure: Failure | None) -> None:
    side = step.memory.serving.get(action.services[0].id)
    if side and action.lane == _preparation(step.memory, side).lane:
        side.failure, side.backoff = _note_restore(step, side.failure, failure), side.backoff.after_try(step.now)
        if not failure:
            (side.pod,) = pods
            side.back_by = side.back_by and _latest_return(step, side)


def _note_restore(step: Step, before: Failure | None, failure: Failure | None) -> Failure | None:
    if failure and not (before and before.message == failure.message):
        step.say(f"Cannot bring the last good revision back. {failure.message}", "error")
    # It has worked before, so nothing is final.
    return failure and Failure("missing" if failure.kind == "missing" else "transient", failure.message)


def _note_loss(step: Step, side: Serving, reason: str) -> None:
    """More is wrong than a restart can mend, so the service is prepared again."""
    if side.pod:
        if reason != side.outage:
            step.say(side.pod.redactor.text(reason), "warning")
        side.outage, side.pod = side.pod.redactor.text(reason), None
        side.back_by = side.back_by or math.inf


def _note_crash(step: Step, side: Serving, member: Member, event: Event) -> None:
    run, before, now = side.run(member), side.crashes, step.now
    if not side.pod:
        return
    restarts = member.container.restart_policy != "Never"
    outlook = "Restarting it." if restarts else "Its restartPolicy is Never."
    trouble = side.pod.failure("transient", f"{event.reason} {outlook}", event.output)
    if not run.trouble or (run.trouble.message, run.trouble.logs) != (trouble.message, trouble.logs):
        step.say(f"{trouble.message}\n{trouble.logs}", "warning")
    life, is_loop, has_exited = now - run.began, now - run.crashed_at < CRASH_LOOP_SECONDS, event.kind == "exited"
    is_own_fault = not event.is_clean and (has_exited or not run.is_starting) and not _is_bystander(step.memory, side)
    has_come_up = not run.is_starting and life >= max(member.container.settle_seconds, LEAST_LIFE_SECONDS)
    side.change(
        member,
        trouble=trouble,
        has_settled=False,
        crashed_at=now,
        # An app that always dies or hangs after a while then never counts as settled.
        proof_seconds=min(2 * life, CRASH_LOOP_SECONDS) if is_loop and is_own_fault else 0,
        failed_starts=run.failed_starts + 1 if has_exited and not has_come_up and member.role != "holder" else 0,
        patience=run.patience * 2 if not has_exited and run.is_starting else run.patience,
    )
    side.crashes = before._replace(
        number=before.number + 1,
        last_time=now,
        last_message=trouble.message,
        last_logs=trouble.logs,
        loop_time=now if is_loop else before.loop_time,
        probation_end=now + CRASH_LOOP_SECONDS if now < before.probation_end else 0,
    )


def _note_recovery(step: Step, side: Serving) -> None:
    memory = step.memory
    if side.main_run.phase == "completed" and not side.service.schedule:
        memory.jobs |= {side.id}
    if side.is_settled:
        side.has_settled, side.outage = True, ""
        if side.id in memory.excused:
            memory.excused, side.crashes = memory.excused - {side.id}, side.crashes._replace(last_time=0)
    if not side.back_by:
        return
    runs = [side.run(member) for member in side.members]
    is_back = side.is_passing and all(not run.began or step.has_come(run.began + 1) for run in runs)
    awaited = None if side.is_passing or side.trouble else dependencies.awaited_by(memory, side)
    is_in_vain = isinstance(awaited, Serving) and (awaited.failure or not awaited.back_by)
    if awaited and not (is_in_vain and dependencies.failure_of(memory, side)):
        side.back_by = _latest_return(step, side)  # Its time begins when it may start.
        return
    is_over = (is_back and not strays.of(step.seen, memory, side.id)) or awaited or side.is_stopped
    if is_over or is_hopeless(side) or step.has_come(side.back_by):
        side.back_by = 0


def is_hopeless(side: Serving) -> bool:
    """Whether it has had every chance to come up, short of waiting for ever."""
    runs = [side.run(member) for member in side.members]
    return any(run.failed_starts > STARTS_BEFORE_REMAKE + 1 or run.patience > 1 or run.phase == "ended" for run in runs)


def expect_back(step: Step, side: Serving) -> None:
    """After a failed deploy, so that apply fails only once the good release serves again."""
    side.back_by, side.backoff = _latest_return(step, side) if side.pod else math.inf, Backoff()


def _latest_return(step: Step, side: Serving) -> float:
    checks = [member.health_check for member in side.members if member.health_check]
    graces = [each.grace_seconds for each in step.wanted.declaration.containers] if step.wanted.declaration else []
    return step.now + sum(graces) + RESTART_SECONDS + sum(check.startup_seconds + RESTART_SECONDS for check in checks)


def keep(step: Step) -> None:
    """Asks for what is due."""
    memory, good = step.memory, step.memory.good
    if not good:
        if memory.displaced and not memory.rollout and step.is_idle and step.has_come(memory.displaced_backoff.due):
            memory.attempt = step.begin_attempt()
            step.ask(BringBack("there is no good revision", memory.displaced, step.wanted.declaration))
        return
    strays.stop_unknown_services(step)
    for side in memory.serving.values():
        if step.is_free(side.id):
            _start_and_stop(step, side)
        if not side.pod and not side.service.app_fingerprints <= memory.taken and not _is_replaced_job(step, side):
            _prepare(step, side)
    pods = [side.pod for side in memory.serving.values() if side.pod]
    if not pods or not all(side.pod or side.failure for side in memory.serving.values()):
        return
    if not memory.is_concluded and step.may(Conclude):
        step.ask(Conclude("the release has been accepted", good, pods))
    elif not memory.is_tidy and _is_at_rest(step) and step.may(Tidy):
        memory.is_tidy = True
        step.ask(Tidy("no deploy is under way", good, pods))


def _is_replaced_job(step: Step, side: Serving) -> bool:
    """A boot does not run a job that a newer revision is about to replace."""
    memory, wanted = step.memory, step.wanted.declaration
    is_coming = memory.pursuit and not memory.pursuit.failure and not memory.failed
    return bool(
        side.id in memory.jobs and is_coming and wanted and memory.good and not memory.good.runs_as_in(wanted, side.id)
    )


def _preparation(memory: Memory, side: Serving) -> Prepare:
    assert memory.good
    return Prepare("the good revision is out of service", memory.good, [side.service], is_candidate=False)


def _prepare(step: Step, side: Serving) -> None:
    action = _preparation(step.memory, side)
    if action.lane in step.seen.under_way:
        step.ask(action)
    elif step.is_free(side.id) and step.has_come(side.backoff.due):
        is_counted = step.memory.attempt.time == step.now and step.memory.attempt.number
        step.memory.attempt = step.memory.attempt if is_counted else step.begin_attempt()
        step.ask(action)


def _is_at_rest(step: Step) -> bool:
    """While a deploy is being retried, what it has pulled and made so far is worth keeping."""
    memory = step.memory
    is_preparing = any(
        lane.startswith("prepare") for lane in [*step.seen.under_way, *(each.lane for each in step.actions)]
    )
    is_busy = memory.rollout or (memory.pursuit and not memory.failed) or is_preparing
    return not is_busy and memory.is_concluded and not is_coming_back(step.seen, memory)


def _start_and_stop(step: Step, side: Serving) -> None:
    memory, seen = step.memory, step.seen
    for member in _own(memory, side):  # It may have been pruned while a candidate had it, or after its job.
        if member.id not in seen.containers and side.run(member).phase not in ("completed", "ended"):
            _note_loss(step, side, f"{member.title} was removed. Starting the containers again.")
    own, is_yielding = _own(memory, side), _is_yielding(memory, side)
    stop = [each.id for each in seen.running_of(side.id) if each.wrong_mount and not strays.is_candidates(each, memory)]
    for member in own:
        run = side.run(member)
        is_due = run.is_unwell and member.container.restart_policy != "Never" and step.has_come(run.backoff.due)
        if run.phase == "stopping" or (run.phase == "up" and (is_due or (side.is_stopped and member.is_declared))):
            stop.append(member.id)
        elif run.phase == "down" and run.failed_starts == STARTS_BEFORE_REMAKE and not is_yielding:
            side.change(member, failed_starts=run.failed_starts + 1, backoff=Backoff())
            side.pod, side.backoff = None, Backoff()
            step.ask(Remove(f"{member.title} keeps failing to start, and is made anew", side.id, [member.id]))
            return
        elif run.failed_starts > 3 * STARTS_BEFORE_REMAKE:
            side.change(member, failed_starts=1)
        if not run.has_passed and side.back_by:  # Service is down until it passes.
            containers.probe_by(step, side, member, step.now + 1)
    start, leaving = _to_start(step, side, own), strays.due_to_stop(step, side.id)
    stop = list(dict.fromkeys([*leaving, *stop, *containers.stranded(step, side, start)]))
    if start or (stop and step.may_swap(side.id)):
        cause = "they are no part of the good release" if leaving and not start else "the good release is to serve"
        cause = "a stop was asked for" if side.is_stopped and not leaving and not start else cause
        containers.swap(step, side, Swap(cause, side.id, stop, start, side.pod))


def _to_start(step: Step, side: Serving, own: list[Member]) -> list[Member]:
    if all(side.run(member).phase != "down" for member in own) or strays.hold_up(step, side):
        return []
    if _is_yielding(step.memory, side):  # Only what has crashed is started: the rest is down for the candidate's sake.
        own = [member for member in own if side.run(member).trouble and member.role != "holder"]
    elif side.is_stopped or (not side.trouble and dependencies.awaited_by(step.memory, side)):
        own = [member for member in own if not member.is_declared]
    return containers.ready_to_start(step, side, own)


def lets_a_deploy_begin(step: Step) -> bool:
    """A boot starts the good release first, and one candidate has gone before the next comes."""
    memory = step.memory
    if not memory.good:
        return not memory.displaced or memory.displaced_failure is not None
    have_had_their_turn = all(
        (side.pod and memory.is_concluded) or side.failure or _is_replaced_job(step, side)
        for side in memory.serving.values()
    )
    may_yet_start = memory.dropped and not step.is_idle
    return have_had_their_turn and not may_yet_start and not strays.everywhere(step.seen, memory)


def answered_ports(step: Step, service: str) -> frozenset[int]:
    """The VM's TCP ports on which the good release's copy answers."""
    side = step.memory.serving.get(service)
    holder = side and side.pod and side.pod.member("holder")
    found = holder and step.seen.containers.get(holder.id)
    ports = [each for each in side.service.ports if each.inside in found.open_ports] if side and found else []
    return frozenset(each.on_host for each in ports if "/tcp" in each.inside)


def is_up(seen: Seen, memory: Memory, service: str) -> bool:
    side, trial = memory.serving.get(service), memory.trials.get(service)
    if not side or not side.pod or seen.outage:
        return False
    if side.service.main.fingerprint in memory.taken:
        return bool(trial and not trial.has_swapped and trial.run(side.pod.main).phase in ("up", "completed"))
    return side.main_run.phase in ("up", "completed")


def is_coming_back(seen: Seen, memory: Memory) -> bool:
    """Whether it is too early to say if the good release serves again."""

    def may_come(failure: Failure | None, backoff: Backoff) -> bool:
        return not failure or bool(memory.failed and not _has_kept_failing(backoff))

    if memory.rollout or not memory.good:
        return bool(
            not memory.rollout and memory.displaced and may_come(memory.displaced_failure, memory.displaced_backoff)
        )
    awaited = [side for side in memory.serving.values() if may_come(side.failure, side.backoff)]
    is_clearing = awaited and not seen.outage and strays.everywhere(seen, memory)
    return bool(is_clearing) or any(side.back_by and side.id not in memory.excused for side in awaited)
