"""Following a service's containers and starting them: the same at boot, in a rollback and for a candidate."""

from __future__ import annotations

from typing import Callable, Iterable

from ..spec.model import PROXY
from ..spec.release import Declaration
from . import run as runs
from .actions import Probe, Swap
from .facts import Found, task_key
from .memory import Side, Trial
from .pod import Member
from .run import Event
from .step import Step

# The least time that a drain lasts, for the answer to a datagram or to a request that the proxy has just taken.
LEAST_DRAIN_SECONDS = 1
DRAIN_LOOK_SECONDS = 0.2
MAX_TASKS_DONE = 500


def follow(
    step: Step, side: Side, members: Iterable[Member], time_to_pass: Callable[[Member], float]
) -> list[tuple[Member, Event]]:
    """Brings the runs up to date, asks for the probes that are due, and tells what has gone wrong."""
    seen, events = step.seen, []
    for member in [member for member in members if not member.container.is_scheduled]:
        run, found = side.run(member), seen.containers.get(member.id)
        if _is_done_task(step, member):
            side.change(member, phase="completed")
            continue
        if run.phase in ("asked", "stopping") and not step.is_free(side.id):
            continue
        run, event = runs.follow(run, member, found, seen.epoch, step.now)
        if found and found.wrong_mount:  # The likely cause of whatever else is wrong.
            event = Event("lost", found.wrong_mount)
        if run.phase == "completed" and side.run(member).phase != "completed" and side.pod:
            run = run._replace(logs=side.pod.redactor.logs(run.logs))
            if not member.container.outlives_deploy:
                note_tasks_done(step, [task_key(member.fingerprint, member.image_id)])
        side.runs[member.fingerprint] = run
        if found and run.phase == "up" and not event:
            event = _check(step, side, member, found, time_to_pass)
        if event:
            events.append((member, event))
    return events


def note_tasks_done(step: Step, keys: list[str]) -> None:
    """Those of the good release stay however old they are, as the next VM has to be told of them."""
    memory = step.memory
    if set(keys).issubset(memory.tasks_done):
        return
    done = list(dict.fromkeys([*memory.tasks_done, *keys]))
    old = [key for key in done[:-MAX_TASKS_DONE] if memory.good and key.partition(" ")[0] in memory.good.fingerprints]
    memory.tasks_done = (*old, *done[-MAX_TASKS_DONE:])


def _is_done_task(step: Step, member: Member) -> bool:
    if member.container.outlives_deploy:
        return False
    done = step.memory.tasks_done  # Earlier agents recorded no image.
    return task_key(member.fingerprint, member.image_id) in done or member.fingerprint in done


def _check(
    step: Step, side: Side, member: Member, found: Found, time_to_pass: Callable[[Member], float]
) -> Event | None:
    run, is_candidate, event = side.run(member), isinstance(side, Trial), None
    if member.role == "task":
        allowed = member.container.timeout_seconds * run.patience
        if run.is_unwell or not step.has_come(min(found.started_at, run.began) + allowed):
            return None
        side.change(member, is_unwell=True)
        return Event("unwell", f"{member.title} did not finish within {allowed:g} s.", found.output)
    for action, problem, failure in step.seen.done:
        own = member, is_candidate, run.started_at
        if isinstance(action, Probe) and (action.member, action.is_candidate, action.started_at) == own:
            if failure:  # Docker is down, which is not the container's fault.
                run = run._replace(probe_due=step.now + 1)
            else:
                run, event = runs.probed(run, member, problem, action.asked_at, time_to_pass(member), step.now)
            side.runs[member.fingerprint] = run
    if side.pod and step.has_come(run.probe_due):
        step.ask(Probe("its check is due", side.pod, member, is_candidate, run.started_at, step.now))
    return event and event._replace(output=found.output + event.output)


def probe_by(step: Step, side: Side, member: Member, time: float) -> None:
    if member.health_check and time < side.run(member).probe_due:
        side.change(member, probe_due=time)
        step.due = min(step.due, time)


def ready_to_start(step: Step, side: Side, members: Iterable[Member]) -> list[Member]:
    """Those that are down, as far as the checks before them have passed and the tasks have completed."""
    holder = side.pod.member("holder") if side.pod else None
    # The others' network ended with it, so they start again too.
    is_network_down = holder is not None and side.run(holder).phase == "down"
    ready, is_blocked = [], False
    for member in members:
        run = side.run(member)
        is_stranded = is_network_down and run.phase in ("up", "stopping")
        # One that has crashed does not wait: it may be what the one before it needs.
        may_start = not is_blocked or (run.trouble is not None and not is_network_down and not run.is_excused)
        starts = (run.phase == "down" or is_stranded) and may_start and step.has_come(run.backoff.due)
        if starts:
            ready.append(member)
        if member.health_check or member.role == "task":
            is_blocked = is_blocked or starts or not run.is_passing
        else:
            is_blocked = is_blocked or not (starts or run.phase in ("up", "completed") or run.trouble)
        if member is holder and is_network_down and not starts:
            return []
    return ready


def swap(step: Step, side: Side | None, action: Swap) -> None:
    """Asks for it, and notes beforehand what it will do, so that an agent that dies meanwhile need not guess."""
    containers = step.seen.containers
    stopped = {containers[each].fingerprint for each in action.stop}
    for each in step.memory.sides_of(action.service):
        for fingerprint in stopped.intersection(each.runs):
            if each.runs[fingerprint].phase not in ("completed", "ended"):
                each.runs[fingerprint] = each.runs[fingerprint]._replace(phase="stopping", has_settled=False)
    table = step.memory.timetables.get(action.service)
    if table and table.run and table.run.container in action.stop and not table.run.cut:
        cut = table.run._replace(cut=f"It was stopped, as {action.cause}.")
        step.memory.timetables[action.service] = table._replace(run=cut)
    for member in action.start:
        assert side
        before, backoff = containers[member.id].started_at, side.run(member).backoff.after_try(step.now)
        side.change(member, phase="asked", started_at=before, epoch=step.seen.epoch, backoff=backoff, has_settled=False)
    step.ask(action)


def stranded(step: Step, side: Side, starting: list[Member]) -> list[str]:
    """The pod's own containers that run, and have to stop before these start."""
    if not any(member.role == "holder" for member in starting):
        return []
    own = [step.seen.containers.get(member.id) for member in side.members]
    return [found.id for found in own if found and found.is_running]


def have_drained(step: Step, service: str, leaving: list[Found], seconds: float) -> bool:
    """Call it only while new connections go elsewhere."""
    since = step.memory.draining_since.setdefault(service, step.now)
    if since == step.now:  # Their connections are counted from the next snapshot on.
        step.due = step.now
        return False
    counts = [found.connections for found in leaving if found.connections is not None]
    waited = step.now - since
    if counts and (waited < LEAST_DRAIN_SECONDS or (sum(counts) and waited < seconds)):
        step.has_come(step.now + DRAIN_LOOK_SECONDS)
        return False
    if sum(counts) and service != PROXY:  # As it stops, it closes its idle connections and lets requests end.
        step.say(
            f"A container{service and f' of service {service}'} was stopped after draining for {seconds:g} s, with "
            f"connections still open ({sum(counts)}). Raise drainSeconds (drain_seconds in modules). A proxy spares "
            "keep-alive clients this.",
            "advice",
        )
    del step.memory.draining_since[service]
    return True


def is_still_needed(service: str, release: Declaration | None, leaving: Iterable[str]) -> bool:
    """Whether one of the services that have containers yet to stop depends on this one."""
    return any(service in release.needs.get(each, ()) for each in leaving) if release else False
