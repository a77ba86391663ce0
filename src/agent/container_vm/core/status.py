"""Puts where things stand into words: for the wait, for the history, and for a group's health checks."""

from __future__ import annotations

import math
from typing import NamedTuple

from ..spec.errors import Failure
from ..spec.model import PROXY
from ..spec.release import Declaration
from . import dependencies, serving, strays, traffic
from .facts import Seen, Wanted
from .memory import Crashes, Failed, Memory, Rollout, Serving, Timetable
from .pursuit import deadline, keeps_trying

MACHINE_FAULT_SECONDS = 60
# How long a member may be unwell, before `Memory.patience_factor`. A slow starter gets the time for a few tries.
LEAST_PATIENCE_SECONDS = 1800
STARTS_ALLOWED = 4
PHASE_NAMES = {"rehearsing": "starting", "switching": "starting", "settled": "settling", "retiring": "draining"}


class OfService(NamedTuple):
    """How one service stands."""

    name: str
    # One of running, completed, scheduled, starting, deploying, failing and stopped.
    state: str
    restarts: int = 0
    start_time: float = 0
    message: str = ""
    image: str = ""
    # With a schedule.
    last_run_time: float = 0
    next_run_time: float = 0


class Status(NamedTuple):
    """docs/development/formats.md says what each field means."""

    state: str
    wanted: str
    running: str = ""
    attempt: int = 0
    attempt_time: float = 0
    failure: str = ""
    is_retrying: bool = False
    gives_up_at: float = 0
    message: str = ""
    logs: str = ""
    images: str = ""
    phase: str = ""
    settles_at: float = 0
    restarts: int = 0
    crash_time: float = 0
    crash: str = ""
    crash_loop_time: float = 0
    start_time: float = 0
    retry: str = ""
    services: tuple[OfService, ...] = ()
    # The loop adds these.
    warnings: str = ""
    history: str = ""
    unused_volumes: str = ""
    # Not reported: the disks that were attached when this was found to be so, and a count of the changes to those and
    # to the metadata. The wait ignores a report that is older than the last change, so each has to cause a new one.
    attachments: frozenset[tuple[str, int]] = frozenset()
    change_count: int = 0

    @property
    def is_result(self) -> bool:
        return self.state not in ("waiting", "deploying")

    @property
    def is_success(self) -> bool:
        return self.state in ("running", "completed")


def status_of(wanted: Wanted, seen: Seen, memory: Memory) -> Status:
    if wanted.is_for_konlet:
        return Status("stopped", wanted.revision, message="The agent has handed this VM over to konlet.")
    status, declaration, pursuit = _what_runs(wanted, seen, memory), wanted.declaration, memory.pursuit
    wants_good = bool(declaration and memory.good and declaration.key == memory.good.key)
    failure, outcome = wanted.problem or (pursuit and pursuit.failure), ""
    if declaration and memory.failed:
        failure = Failure("final", memory.failed.message, memory.failed.logs)
        outcome = f" {_outcome(wanted, seen, memory, memory.failed, declaration)}"
    elif wants_good:
        failure = failure or next(
            (side.failure for side in _expected(memory) if side.failure and not side.outage), None
        )

    # Apply must not fail before the good release serves again.
    if failure and (serving.is_coming_back(seen, memory) or traffic.is_on_its_way(seen, memory)):
        return status._replace(phase="undoing", message=f"{failure.message} Bringing the last good revision back.")
    if failure:
        message = failure.message + outcome
        return status._replace(state="failed", failure=failure.kind, message=message, logs=failure.logs)
    if memory.rollout:
        return _of_rollout(status, memory.rollout)
    return _of_good(status, seen, memory) if wants_good else status._replace(phase="preparing")


def _expected(memory: Memory) -> list[Serving]:
    """The services that have to be well for the release to count as running."""
    return [side for key, side in memory.serving.items() if key not in memory.excused and not side.is_stopped]


def _what_runs(wanted: Wanted, seen: Seen, memory: Memory) -> Status:
    sides, end = memory.serving.values(), deadline(seen, memory)
    attempt = memory.pursuit.attempt if memory.pursuit else memory.attempt
    up = [side for key, side in memory.declared.items() if serving.is_up(seen, memory, key)]
    proxies = [memory.serving[PROXY]] if up and serving.is_up(seen, memory, PROXY) else []
    is_there = memory.good and (up or any(side.is_stopped or side.id in memory.excused for side in sides))
    crashes = max((side.crashes for side in _expected(memory)), key=lambda each: each.last_time, default=Crashes())
    if memory.good and memory.good.is_mixed:  # It has the old revision's number, and must not fail a revert to that.
        crashes = Crashes()
    is_known = any(side.pod for side in memory.declared.values())
    return Status(
        "deploying",
        wanted.revision,
        running=memory.good.revision if memory.good and is_there else "" if is_known else _newest_revision(seen),
        attempt=attempt.number,
        attempt_time=attempt.time,
        is_retrying=keeps_trying(wanted, memory),
        gives_up_at=end if end < math.inf and not memory.failed else 0,
        retry=memory.pursuit.request if memory.pursuit else wanted.request,
        images=" ".join(side.pod.images for side in [*up, *proxies] if side.pod),
        restarts=sum(side.crashes.number for side in sides),
        crash_time=crashes.last_time,
        crash=crashes.last_message,
        crash_loop_time=max((side.crashes.loop_time for side in sides), default=0),
        start_time=max((side.main_run.started_at for side in up), default=0),
        services=_of_services(seen, memory),
    )


def _of_services(seen: Seen, memory: Memory) -> tuple[OfService, ...]:
    """Empty on a VM with only `container`, unless that has a schedule."""
    by_id = {}
    for key, side in memory.serving.items():
        failure, run = dependencies.failure_of(memory, side), side.main_run
        state = "starting" if not side.is_settled else "completed" if run.phase == "completed" else "running"
        state = "stopped" if side.is_stopped else "failing" if failure else state
        began, message = run.started_at if run.phase == "up" else 0, failure.message if failure else ""
        image = side.pod.redactor.text(side.service.main.image) if side.pod else ""
        by_id[key] = OfService(side.service.name, state, side.crashes.number, began, message, image)
        if side.service.schedule and key in memory.timetables:
            by_id[key] = _with_runs(by_id[key], memory.timetables[key], seen)
    for key, trial in [each for each in memory.trials.items() if each[0] != PROXY]:
        image = by_id[key].image if key in by_id else ""
        by_id[key] = OfService(trial.service.name, "deploying", message=trial.message, image=image)
    has_lines = by_id.keys() - {"", PROXY} or memory.timetables
    return tuple(by_id[key] for key in sorted(by_id, key=PROXY.__eq__)) if has_lines else ()


def _with_runs(service: OfService, table: Timetable, seen: Seen) -> OfService:
    """A failure stands until a run succeeds."""
    if service.state == "completed":
        state = "failing" if table.failure else "running" if table.run else "scheduled"
        service = service._replace(state=state, message=table.failure)
    return service._replace(
        start_time=table.run.began + seen.clock_shift if table.run else 0,
        last_run_time=table.last_time,
        next_run_time=0 if service.state == "stopped" else table.next_time,
    )


def warnings_of(memory: Memory) -> list[str]:
    """About the services that a green apply does not vouch for."""
    stopped = [side.service.name for side in memory.serving.values() if side.is_stopped]
    warnings = [f"Stopped on request, until `container-vm start`: {', '.join(stopped)}."] if stopped else []
    for side in [side for key, side in memory.serving.items() if key in memory.excused and not side.is_stopped]:
        failure = dependencies.failure_of(memory, side)
        problem = f"Service {side.service.name} was failing before the last deploy, which left it alone."
        warnings += [f"{problem} {failure.message}"] if failure else []
    for key, table in [each for each in memory.timetables.items() if each[0] in memory.serving]:
        overdue = (
            f"The run of service {memory.serving[key].service.name} has lasted so long that later ones are left out."
        )
        warnings += filter(None, [table.failure, overdue if table.run and table.run.is_overdue else ""])
    return warnings


def _newest_revision(seen: Seen) -> str:
    """The best guess when no release is in service."""
    ours = [found for found in seen.running if found.fingerprint]
    return ours[0].revision if any(found.role == "main" for found in ours) else ""


def _of_rollout(status: Status, rollout: Rollout) -> Status:
    phase = PHASE_NAMES.get(rollout.phase, rollout.phase)
    settles_at = max(trial.settles_at for trial in rollout.trials.values()) if rollout.phase == "settling" else 0
    return status._replace(phase=phase, message=rollout.doing, settles_at=settles_at)


def _of_good(status: Status, seen: Seen, memory: Memory) -> Status:
    sides = _expected(memory)
    troubles = [dependencies.failure_of(memory, side) for side in sides if side.pod]
    trouble, lost = next(filter(None, troubles), None), next((side for side in sides if side.outage), None)
    if trouble and not seen.outage:
        return status._replace(state="degraded", message=trouble.message, logs=trouble.logs)
    if seen.outage or lost:
        message = f"{seen.outage or (lost and lost.outage)} {(lost and lost.failure) or ''}"
        return status._replace(state="degraded", message=message.strip())
    if not memory.good or not all(side.is_passing for side in sides):
        return status._replace(phase="starting", message="Starting containers.")
    if not all(side.is_settled for side in sides):
        return status._replace(phase="settling", message="Waiting for the containers to settle.")
    if not memory.is_concluded:
        return status._replace(phase="draining", message="Recording the deploy, which needs room on the boot disk.")
    if not traffic.is_in_order(seen, memory):
        fault = traffic.fault(seen, memory)
        if fault:
            return status._replace(state="degraded", message=fault)
        return status._replace(phase="starting", message="Sending traffic to the containers.")
    if strays.everywhere(seen, memory):
        return status._replace(phase="draining", message="Waiting for the old containers' connections to end.")
    return _of_settled(status, sides, memory)


def _of_settled(status: Status, sides: list[Serving], memory: Memory) -> Status:
    awaited = [side for side in sides if side.service.waits_for_exit]
    for side in [side for side in awaited if not side.has_done_its_job]:
        return status._replace(phase="running", message=f"Waiting for {side.service.name} to exit.")
    if {side.main_run.phase for side in sides if side.id != PROXY} == {"completed"} and not memory.timetables:
        return status._replace(state="completed", logs=awaited[-1].main_run.logs if awaited else "")
    # A wait may learn of a crash only when the container runs again.
    crashes = [side.crashes for side in sides if side.crashes.last_time == status.crash_time]
    return status._replace(state="running", logs=crashes[0].last_logs if crashes else "")


def _outcome(wanted: Wanted, seen: Seen, memory: Memory, failed: Failed, declaration: Declaration) -> str:
    if keeps_trying(wanted, memory):
        return "This VM has no earlier revision to go back to, and keeps trying."
    good = memory.good
    unprepared = memory.displaced_failure or next((side.failure for side in _expected(memory) if side.failure), None)
    if unprepared:
        outcome = f"Could not roll back. {unprepared.message}"
    elif good and good.text_key == declaration.text_key and not good.kept:
        running = ", ".join(each.name for each in good.declared.values())
        outcome = f"There is no earlier revision to go back to. These services run all the same: {running}."
    elif good:
        revision = good.revision[:12]
        outcome = f"Rolled back to revision {revision}." if failed.swapped else f"Revision {revision} was left running."
        outcome = " ".join([outcome, *_exceptions(good)])
        condition = _of_good(Status("", ""), seen, memory)
        if condition.state == "degraded" and not _is_passing(seen, memory):
            outcome += f" That is not healthy either: {condition.message}"
    elif not failed.swapped:
        outcome = "Nothing was stopped."
    elif failed.has_fallback:
        outcome = "Rolled back to what ran before."
    else:
        may_go_back = all(service.options.rollback for service in declaration.services.values())
        outcome = f"Not rolled back: {'there is no earlier revision' if may_go_back else 'rollback is turned off'}."
    retry = "apply again"
    if not (memory.pursuit and memory.pursuit.deadline):
        retry += ". If apply does not wait, change redeployToken (redeploy_token in modules)"
    return f"{outcome} To try this revision again as it is, {retry}."


def _exceptions(good: Declaration) -> list[str]:
    """What has not gone back with the rest."""
    sentences = []
    for service in [service for key, service in good.declared.items() if key in good.kept]:
        reason = (
            "its old image cannot start on its data now" if service.options.rollback else "its rollback is turned off"
        )
        sentences.append(
            f"Service {service.name} stays on revision {good.kept[service.id].revision[:12]}, as {reason}."
        )
    lost = sorted(
        {f"{key}/{name}" if key and key in good.services else key or name for key, name in good.lost if name[0] != "_"}
    )
    return [
        *sentences,
        *([f"These do not come back, as their place was taken for good: {', '.join(lost)}."] if lost else []),
    ]


def outcome_of(revision: str, wanted: Wanted, memory: Memory) -> tuple[str, str | None]:
    """For the history: how the deploy of a revision stands, and why. With None, the last reason stands."""
    failed, pursuit = memory.failed, memory.pursuit
    is_good = memory.good and memory.good.revision == revision and not memory.good.is_mixed
    if is_good and not (pursuit and wanted.revision == revision):
        return "deployed", ""
    if wanted.revision != revision:
        return "superseded", None
    if failed and not keeps_trying(wanted, memory):
        return "rolled-back" if failed.swapped and failed.has_fallback else "failed", failed.message
    return ("retrying", pursuit.failure.message) if pursuit and pursuit.failure else ("", None)


def is_ready(wanted: Wanted, seen: Seen, memory: Memory) -> bool:
    """Whether a load balancer may send traffic here. After a restart that is from the first pass on."""

    def is_in_service(side: Serving) -> bool:
        trial, is_leaving = memory.trials.get(side.id), side.order and side.order.stops_at < math.inf
        is_overlapped = trial and trial.is_overlap and trial.has_traffic
        is_job_running = side.service.waits_for_exit and side.id not in memory.jobs
        is_passing = is_overlapped or (serving.is_up(seen, memory, side.id) and side.is_passing)
        return bool(side.has_settled and is_passing and not is_job_running and not is_leaving)

    sides = [side for key, side in memory.serving.items() if key not in memory.excused]
    is_well = bool(sides) and all(map(is_in_service, sides)) and not _has_failed_probation(memory)
    return is_well and _should_good_serve(wanted, memory)


def live_until(wanted: Wanted, seen: Seen, memory: Memory) -> tuple[float, str]:
    """From when a group's member is better replaced if nothing changes, and why.

    A revision that has never worked here is never live, which stalls a rollout. One that has worked gets much patience:
    a new VM cannot mend what all members share, such as a database, and recreating them all makes that outage longer.
    """
    good = memory.good
    if not good or (wanted.declaration and not _should_good_serve(wanted, memory)):
        return 0, ""
    if _has_failed_probation(memory):
        return 0, ""
    starts = {
        key: sum(each.health_check.startup_seconds for each in service.containers if each.health_check)
        for key, service in good.services.items()
    }
    start = max(sum(starts[each] for each in {key, *needs}) for key, needs in good.needs.items()) if starts else 0
    patience = max(LEAST_PATIENCE_SECONDS, STARTS_ALLOWED * start) * memory.patience_factor
    reason = seen.machine_fault or f"its containers have not been well for {patience / 60:.0f} minutes"
    return min(memory.unwell_since + patience, memory.faulty_since + MACHINE_FAULT_SECONDS), reason


def is_well(seen: Seen, memory: Memory) -> bool:
    return _of_good(Status("", ""), seen, memory).is_success or bool(memory.rollout and _is_passing(seen, memory))


def _is_passing(seen: Seen, memory: Memory) -> bool:
    return bool(memory.good) and all(
        serving.is_up(seen, memory, each.id) and each.is_passing for each in _expected(memory)
    )


def _has_failed_probation(memory: Memory) -> bool:
    """A later crash loop may have a cause that all members share, and must not empty the load balancer."""
    on_probation = [side for side in _expected(memory) if side.crashes.probation_end]
    return any(run.proof_seconds for side in on_probation for run in side.runs.values())


def _should_good_serve(wanted: Wanted, memory: Memory) -> bool:
    """Whether the good revision is the one that should serve now, whatever a candidate does.

    A change in place may reach all of a group's VMs at once, so each stays in service. A VM that was restarted for a
    change does not pass with its old revision, which stalls the rollout.
    """
    declaration, good = wanted.declaration, memory.good
    if not declaration or not good:
        return False
    is_in_place = memory.was_up_to_date or any(each.options.overlap for each in declaration.declared.values())
    return declaration.key == good.key or is_in_place
