"""Runs each scheduled service of the good release at its times, or on request, and notes how the run ended.

To the rest of the core, such a service's main container is always at rest. So a deploy neither starts it nor waits for
it, and no run can fail a deploy.
"""

from __future__ import annotations

import math

from ..spec.model import PROXY
from ..spec.schedule import UTC, Schedule, next_run
from . import containers
from .actions import Alert, Answer, Renew, Swap
from .facts import Found, Request
from .memory import Launch, Memory, Serving, Timetable
from .step import Step

# A clock that goes back by less repeats no run. One that goes back by more was wrong, and is believed from then on.
CLOCK_SLIP_SECONDS = 3600
# A run that cannot start for this long counts as failed. It still starts when it can.
PATIENCE_SECONDS = 900


def follow(step: Step) -> None:
    """Takes in what has happened."""
    for side, _ in _scheduled(step.memory):
        for action, value, failure in step.seen.done:
            if isinstance(action, Renew) and action.service == side.id and not failure:
                side.pod = side.pod and value
        if not step.seen.outage and step.is_free(side.id):
            _follow_run(step, side)


def _follow_run(step: Step, side: Serving) -> None:
    seen, run = step.seen, _table(step, side).run
    for found in seen.running_of(side.id) if not run else ():
        if found.fingerprint == side.service.main.fingerprint:  # The record was lost, or Docker was asked directly.
            run = Launch(found.id, step.now, seen.epoch)
    for action, _, failure in seen.done:
        is_start = isinstance(action, Swap) and run and run.container in [each.id for each in action.start]
        if failure and (is_start or (isinstance(action, Renew) and action.service == side.id)):
            _count_as_run(step, side)
            _end(step, side, f"It could not start. {failure.message}")
            return
    if not run:
        return
    container = seen.containers.get(run.container)
    if container and not container.started_at:  # The agent or the VM stopped just before it. It is still due.
        _change(step, side, run=None)
        return
    if not run.has_started:
        _count_as_run(step, side)
    if container and container.is_running:  # serving.py stops one that has lost its disk.
        _change(step, side, run=run._replace(has_started=True, epoch=seen.epoch, cut=run.cut or container.wrong_mount))
    elif side.pod or side.failure:  # Until then there is nothing to redact its lines with.
        _end(step, side, _why_it_failed(run, container, seen.epoch), container.output if container else "")


def _why_it_failed(run: Launch, found: Found | None, epoch: str) -> str:
    """One that was stopped has not done its work, whatever its status."""
    if run.cut:
        return run.cut
    if run.epoch != epoch or not found:
        return "It was cut short, as Docker or the VM stopped, or its container was removed."
    return f"It {found.how_it_ended}." if found.exit_code else ""


def _end(step: Step, side: Serving, problem: str, output: str = "") -> None:
    table, name = _table(step, side), side.service.name
    seconds = max(step.now - table.run.began, 0) if table.run else 0
    message = f"The run of service {name} " + (f"failed. {problem}" if problem else f"succeeded in {seconds:.0f} s.")
    message, logs = (side.pod.redactor.text(message), side.pod.redactor.logs(output)) if side.pod else (message, "")
    failure = problem and message
    _change(step, side, run=None, request=None, last_time=step.unix_time - seconds, failure=failure)
    step.say(f"{message}\n{logs}" if problem else message, "error" if problem else "info")
    if problem:
        step.ask(Alert(message, name, step.now))
    if table.request is not None:
        step.ask(Answer(message, table.request, not problem, logs))


def keep(step: Step) -> None:
    """Asks for what is due."""
    for side, schedule in _scheduled(step.memory):
        _note_schedule(step, side, schedule)
        table = _table(step, side)
        is_due = step.has_come(_next(step, side, schedule) - step.seen.clock_shift)
        if is_due and (side.is_stopped or (table.run and table.run.has_started)):
            reason = "it is stopped on request" if side.is_stopped else "the last one has not ended"
            step.say(f"A run of service {side.service.name} is left out, as {reason}.", "warning")
            _change(step, side, done_until=step.unix_time, run=table.run and table.run._replace(is_overdue=True))
        elif table.run:
            _stop_at_timeout(step, side, table.run, schedule.timeout_seconds)
        elif is_due or table.request is not None:
            _start(step, side)
        _change(step, side, next_time=_next(step, side, schedule))
        if not is_due:
            _change(step, side, gives_up_at=None)


def _note_schedule(step: Step, side: Serving, schedule: Schedule) -> None:
    """One that is new or has changed makes up nothing."""
    table = _table(step, side)
    if table.schedule != schedule.key or not 0 < table.done_until <= step.unix_time + CLOCK_SLIP_SECONDS:
        _change(step, side, schedule=schedule.key, done_until=step.unix_time)


def _stop_at_timeout(step: Step, side: Serving, run: Launch, seconds: float) -> None:
    found = step.seen.containers.get(run.container)
    if found and found.is_running and step.has_come(run.began + seconds) and step.may_swap(side.id):
        containers.swap(step, None, Swap(f"it reached its timeoutSeconds of {seconds:g}", side.id, [found.id], []))


def _start(step: Step, side: Serving) -> None:
    """Each run has a new container, so that it finds nothing that the last one left."""
    table, obstacle = _table(step, side), _obstacle(step.memory, side)
    if obstacle:
        if table.request is not None:
            step.ask(Answer(f"Service {side.service.name} cannot run now: {obstacle}.", table.request, is_done=False))
        end = table.gives_up_at or step.now + PATIENCE_SECONDS
        _change(step, side, request=None, gives_up_at=math.inf if step.has_come(end) else end)
        if step.has_come(end):
            _end(step, side, f"It has not started for {PATIENCE_SECONDS // 60} minutes, and waits on: {obstacle}.")
    elif side.pod and step.is_free(side.id):
        cause = "a run is due" if table.request is None else "a run was asked for"
        if any(isinstance(action, Renew) and value is side.pod for action, value, _ in step.seen.done):
            _change(step, side, run=Launch(side.pod.main.id, step.now, step.seen.epoch))
            step.ask(Swap(cause, side.id, [], [side.pod.main], side.pod))
        else:
            assert step.memory.good
            step.ask(Renew(cause, side.id, step.memory.good, side.pod))


def _obstacle(memory: Memory, side: Serving) -> str:
    """It calls a site by its name, so it needs no proxy, which has a trial in the deploy of any site."""
    assert memory.good
    involved, rollout = [*sorted(memory.good.needs[side.id] - {PROXY}), side.id], memory.rollout
    for other in [memory.serving[key] for key in involved]:
        name = f"service {other.service.name}"
        if rollout and (other.id in rollout.trials or other.id not in rollout.declaration.services):
            return f"{name} is being deployed"
        if other.is_stopped:
            return f"{name} is stopped on request"
        if not other.is_passing or not other.has_done_its_job:
            return f"{name} is not ready"
    return "a deploy is being rolled back" if memory.dropped else ""


def take(step: Step, side: Serving, request: Request) -> None:
    table = _table(step, side)
    if table.run or table.request is not None:
        refusal = f"Service {side.service.name} is running already, and never runs twice at once."
        step.ask(Answer(refusal, request.number, is_done=False))
    else:
        _change(step, side, request=request.number)


def forget_removed(step: Step) -> None:
    """A new VM has the last one's records before it has a good release, so those that are wanted stay."""
    scheduled, wanted = {side.id for side, _ in _scheduled(step.memory)}, step.wanted.declaration
    for key, table in [each for each in step.memory.timetables.items() if each[0] not in scheduled]:
        if table.request is not None:
            step.ask(Answer("A deploy has removed its schedule.", table.request, is_done=False))
        step.memory.timetables[key] = table._replace(request=None)
        if not wanted or key not in wanted.services or not wanted.services[key].schedule:
            del step.memory.timetables[key]


def _scheduled(memory: Memory) -> list[tuple[Serving, Schedule]]:
    return [(side, side.service.schedule) for side in memory.serving.values() if side.service.schedule]


def _next(step: Step, side: Serving, schedule: Schedule) -> float:
    """However many times have passed since, they make one run."""
    return next_run(schedule, step.seen.zones.get(schedule.zone_name, UTC), _table(step, side).done_until)


def _count_as_run(step: Step, side: Serving) -> None:
    _change(step, side, done_until=max(_table(step, side).done_until, step.unix_time))


def _table(step: Step, side: Serving) -> Timetable:
    return step.memory.timetables.get(side.id, Timetable())


def _change(step: Step, side: Serving, **fields: object) -> None:
    step.memory.timetables[side.id] = _table(step, side)._replace(**fields)  # type: ignore[arg-type]
