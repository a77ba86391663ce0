"""Judges a candidate's containers. Whatever goes wrong with them raises a `Failure`."""

from __future__ import annotations

import math
import re

from ..spec.model import GROUP_WAIT_SECONDS, STARTUP_SECONDS, VM_WAIT_SECONDS, HealthCheck
from . import containers
from .facts import Wanted
from .memory import Trial
from .pod import Member, Pod
from .run import Event
from .step import Step

# For an app to open its ports: if it has no health check, and once it has passed one.
LISTEN_SECONDS = 60
LISTEN_AFTER_CHECK_SECONDS = 10
FIRST_UNPRIVILEGED_PORT = 1024
REFUSED_BIND = re.compile(r"\b(bind|listen|make_sock).{0,80}permission denied|permission denied.{0,40}\bbind", re.I)


def watch(step: Step, trial: Trial, pod: Pod) -> None:
    def allowed(member: Member) -> float:
        return time_to_pass(step.wanted, member.health_check, _spent(step, trial.run(member).began))

    for member, event in containers.follow(step, trial, pod.members, allowed):
        run = trial.run(member)
        if event.kind == "lost":
            raise pod.failure("transient", f"{event.reason} That was in the middle of the deploy.")
        if trial.phase == "preparing":  # It is still the good release's, whose supervision may yet mend it.
            continue
        if run.is_excused:
            phase = {"unwell": "stopping", "exited": "down"}.get(event.kind, run.phase)
            trial.change(member, phase=phase, has_settled=False)
        elif event.kind != "faltered" or trial.phase in ("rehearsing", "starting", "switching", "settling"):
            advice = _advice(pod, member, event, run.is_starting)
            raise pod.failure("final", " ".join([event.reason, *advice]), event.output)


def _spent(step: Step, until: float) -> float:
    return until - step.memory.rollout.began if step.memory.rollout else 0


def time_to_pass(wanted: Wanted, check: HealthCheck | None, spent: float) -> float:
    """An image's own check may allow hours. It gets no more than leaves the time to roll back before apply gives up."""
    if not check or not check.is_from_image:
        return check.startup_seconds if check else 0
    usual = GROUP_WAIT_SECONDS if wanted.declaration and wanted.declaration.options.health_port else VM_WAIT_SECONDS
    wait = wanted.wait_seconds or usual
    usable = max(wait - min(max(wait / 5, 15), 120), wait / 3)
    least = min(usable, STARTUP_SECONDS)  # A slow pull is no fault.
    return min(check.startup_seconds, math.ceil(max(usable - spent, least)))


def unchanged_sidecars_pass(step: Step, trial: Trial, pod: Pod) -> bool:
    """The new containers will need them."""
    for member in pod.members:
        run, check = trial.run(member), member.health_check
        if member.role == "sidecar" and check and run.phase == "up" and not run.is_passing:
            trial.message = f"Checking {member.container.full_name}."
            allowed = time_to_pass(step.wanted, check, _spent(step, trial.since))
            if run.problem and step.has_come(trial.since + allowed):
                reason = f"{member.title}, which runs on, did not pass {check.title} within {allowed:g} s"
                logs = step.seen.containers[member.id].output + run.problem.output
                raise pod.failure("final", f"{reason}: {run.problem.reason}.", logs)
            return False
    return True


def all_pass(trial: Trial, members: list[Member]) -> bool:
    pending = [member for member in members if not trial.run(member).is_passing]
    up = [member for member in pending if trial.run(member).phase == "up"]
    if up:
        verb = "Running task" if up[0].role == "task" else "Checking"
        trial.message = f"{verb} {', '.join(member.container.full_name for member in up)}."
    return not pending


def ports_are_open(step: Step, trial: Trial, pod: Pod) -> bool:
    """A check may be missing, or pass on loopback or on another port. None of that shows that a client gets through."""
    service, holder = pod.service, pod.member("holder")
    if not holder or trial.run(pod.main).phase == "completed":
        return True
    is_checked, opened = pod.main.health_check is not None, step.seen.containers[holder.id].open_ports
    needed = [f"{service.site.port}/tcp"] if service.site else []
    needed += [port.inside for port in service.ports if port.on_host in trial.answered_ports]
    closed = [port for port in dict.fromkeys(needed) if port not in opened]
    awaited = closed
    if trial.is_overlap and not closed:  # The others may be in no use. One at least has to be.
        closed = [] if opened.intersection(service.app_ports) else service.app_ports
        awaited = closed if is_checked else [port for port in service.app_ports if port not in opened]
    passed_at = min(trial.run(pod.main).well_since, step.now)
    deadline = passed_at + (LISTEN_AFTER_CHECK_SECONDS if is_checked else LISTEN_SECONDS)
    if awaited and trial.phase == "starting" and not step.has_come(deadline):
        trial.message = f"Waiting for {service.id or 'the app'} to open its ports."
        step.has_come(step.now + 0.1)
        return False
    if closed:
        raise pod.failure(
            "final",
            f"Nothing listens on {', '.join(closed)}{service.id and f' in service {service.id}'}, or only on loopback, "
            "so no client would get through. Declare the port that the app listens on, make it listen on 0.0.0.0, and "
            "give it a health check if it is slow to start.",
            step.seen.containers[pod.main.id].output,
        )
    return True


def is_protocol_known(trial: Trial, pod: Pod) -> bool:
    """Whether nothing is left to show of what it speaks to the proxy."""
    site, checks = pod.service.site, [each.health_check for each in pod.members if each.health_check]
    spoken = [(each.port, "https" if each.uses_tls else "http") for each in checks if each.http_path]
    return not site or (site.port, site.protocol) in spoken or trial.main_run.phase == "completed"


def has_settled(step: Step, trial: Trial, pod: Pod) -> bool:
    """Each container has had its time, and then all of them have passed one more probe."""
    running = [(member, trial.run(member)) for member in pod.members if trial.run(member).phase != "completed"]
    if any(run.phase != "up" or not run.is_passing or run.problem for _, run in running):
        return False
    end = max((run.settles_at(member) for member, run in running if not run.has_settled), default=trial.since)
    unconfirmed = [member for member, run in running if run.confirmed_at < end]
    for member in unconfirmed:
        containers.probe_by(step, trial, member, end)
    if not step.has_come(end):
        trial.message, trial.settles_at = "Waiting for the containers to settle.", end
    return step.now >= end and not unconfirmed


def _advice(pod: Pod, member: Member, event: Event, is_starting: bool) -> list[str]:
    check, advice = member.health_check, []
    if event.kind == "unwell" and member.role == "task":
        advice.append("If it only needs longer, raise its timeoutSeconds.")
    elif event.kind == "unwell" and check and is_starting and "did not pass" in event.reason:
        advice.append(
            "If that check is wrong here or needs longer, declare a healthCheck, or turn it off with "
            "HealthCheck.none() (health_check = { none = true } in modules)."
            if check.is_from_image
            else "If it only needs longer, raise the check's startupSeconds."
        )
    elif event.reason.endswith("status 0.") and member.role == "main":
        advice.append("If it is a job, set restartPolicy (restart_policy in modules) to OnFailure or Never.")
    if lacks_right_to_port(pod, member, event):
        advice.append(
            f"On the VM's network only root can open a port below {FIRST_UNPRIVILEGED_PORT}, and NET_BIND_SERVICE does "
            "not pass to another user. If the app needs one, publish it with ports: in their own network any user can."
        )
    return advice


def lacks_right_to_port(pod: Pod, member: Member, event: Event) -> bool:
    """Docker lets any user open any port in a network that it makes, but not in the VM's."""
    is_root = member.user.partition(":")[0] in ("", "0", "root")
    port = member.health_check.port if member.health_check else 0
    is_shut = 0 < port < FIRST_UNPRIVILEGED_PORT and (event.kind == "exited" or "refused" in event.reason)
    is_refused = REFUSED_BIND.search(event.output) or (is_shut and not is_root)
    return bool(is_refused and not pod.service.has_own_network)
