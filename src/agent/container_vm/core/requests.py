"""What root on the VM asks for: to restart, stop, start or run a service. That is no deploy, and counts as no crash."""

from __future__ import annotations

import math

from . import containers, dependencies, schedules, status
from .actions import Answer, Swap
from .facts import Request
from .memory import Memory, Order, Serving
from .pod import Member
from .run import Run
from .step import Step

DONE = {"restart": "restarted", "stop": "stopped", "start": "started"}
TAKEN_OVER = "A deploy began, and has taken over from the request."


def take(step: Step, before: Memory) -> None:
    memory = step.memory
    for key, side in before.serving.items():
        after = memory.serving.get(key)
        if side.order and (_is_deploying(memory) or not after or not after.order):
            _end(step, after if after and after.order else Serving(side.service, order=side.order), False, TAKEN_OVER)
    for request in step.seen.requests:
        _take(step, request)
    for side in memory.serving.values():
        member = _ordered(side)
        if (
            side.order
            and member
            and step.is_free(side.id)
            and not step.seen.outage
            and step.has_come(side.order.stops_at)
        ):
            _carry_out(step, side, side.order, member)


def _take(step: Step, request: Request) -> None:
    memory, good = step.memory, step.memory.good
    known = _by_name(memory, request.verb)
    side, name = known.get(request.name, (None, ""))
    if side and side.service.schedule and request.verb == "run":  # A deploy of other services need not hold it up.
        schedules.take(step, side, request)
        return
    if _is_deploying(memory):
        refusal = "A deploy is under way. Try again when it has ended."
    elif side and side.failure:
        refusal = side.failure.message
    elif not good:
        refusal = f"No revision is in service, so there is nothing to {request.verb}."
    elif not side:
        what = "container" if request.verb == "restart" else "service"
        problem = f"The VM runs no {what} of that name." if request.name else "The VM has several services."
        refusal = f"{problem} Use one of: {', '.join(filter(None, known))}."
    elif request.verb == "run":
        refusal = f"Service {side.service.name} has no schedule. Use `container-vm restart`."
    elif side.service.schedule and request.verb == "restart" and name == side.service.main.name:
        refusal = f"Service {side.service.name} runs on a schedule. Use `container-vm run`."
    elif side.is_stopped and request.verb == "restart":
        refusal = f"Service {side.service.name} was stopped on request. Use `container-vm start`."
    else:
        _end(step, side, False, "A later request has taken over.")
        is_balanced = good.options.health_port and status.is_ready(step.wanted, step.seen, memory)
        drain = good.options.shutdown_drain_seconds if is_balanced and request.verb != "start" else 0
        side.order = Order(request.number, request.verb, name, step.now + drain)
        return
    step.ask(Answer(refusal, request.number, is_done=False))


def _by_name(memory: Memory, verb: str) -> dict[str, tuple[Serving, str]]:
    """Not a holder, which would take the others' network with it, nor a task, which runs in a deploy or a boot."""
    roles = ("proxy", "sidecar", "main") if verb == "restart" else ("main",)
    known = {
        each.full_name: (side, each.name)
        for side in sorted(memory.serving.values(), key=lambda side: bool(side.id))  # A service's name wins.
        for each in side.service.containers
        if each.role in roles
    }
    for key, side in memory.declared.items():
        if not key or len(memory.declared) == 1:  # An empty name means `container`, or the only service.
            known[""] = (side, side.service.main.name)
    return known


def _carry_out(step: Step, side: Serving, order: Order, member: Member) -> None:
    """serving.py then starts whatever is down, or stops all of a service that is to be stopped."""
    side.order, step.due = order._replace(stops_at=math.inf), step.now
    if order.verb == "start" and not side.is_stopped:
        return
    # As a warning, so that Cloud Logging explains the gap.
    step.say(f"{_title(side, order, member)} is being {DONE[order.verb]} on request.", "warning")
    side.is_stopped = order.verb == "stop"
    affected = (
        [member] if order.verb == "restart" else [each for each in side.members if each.role in ("main", "sidecar")]
    )
    found = [each for each in map(step.seen.containers.get, (each.id for each in affected)) if each]
    side.runs.update({each.fingerprint: Run() for each in affected})
    side.runs.update({each.fingerprint: Run(started_at=each.started_at) for each in found})
    running = [each.id for each in found if each.is_running]
    if running:
        containers.swap(step, side, Swap(f"a {order.verb} was asked for", side.id, running, []))


def answer_those_done(step: Step) -> None:
    for side in [side for side in step.memory.serving.values() if side.order]:
        swaps = [each for each in step.seen.done if isinstance(each.action, Swap) and each.action.service == side.id]
        for failure in filter(None, [side.failure, *(each.failure for each in swaps)]):
            _end(step, side, False, failure.message)
        member = _ordered(side)
        if side.order and member and side.order.stops_at == math.inf:
            _answer_if_done(step, side, side.order, member)


def _answer_if_done(step: Step, side: Serving, order: Order, member: Member) -> None:
    run, title = side.run(member), _title(side, order, member)
    is_alone = order.verb == "restart" and run.phase != "down"
    failure = run.trouble if is_alone else run.trouble or dependencies.failure_of(step.memory, side)
    if order.verb == "stop":
        if step.is_free(side.id) and all(each.role == "holder" for each in step.seen.running_of(side.id)):
            _end(step, side, True, f"{title} is stopped, and stays so until `start`, its next deploy or a boot.")
    elif failure:
        _end(step, side, False, failure.message, failure.logs)
    elif member.container.is_scheduled:
        _end(step, side, True, f"{title} is on its schedule.")
    elif run.phase == "completed":
        _end(step, side, True, f"{title} has run again, and completed.", run.logs)
    elif run.has_settled and not (member.role == "main" and side.service.waits_for_exit):
        _end(step, side, True, f"{title} was {DONE[order.verb]}, and has settled.")


def _is_deploying(memory: Memory) -> bool:
    return bool(memory.rollout and memory.rollout.phase != "preparing")


def _ordered(side: Serving) -> Member | None:
    """None while it is being made again."""
    return side.order and next((each for each in side.members if each.container.name == side.order.name), None)


def _title(side: Serving, order: Order, member: Member) -> str:
    return member.title if order.verb == "restart" else f"Service {side.service.name}"


def _end(step: Step, side: Serving, is_done: bool, message: str, logs: str = "") -> None:
    if side.order:
        step.ask(Answer(message, side.order.request, is_done, logs))
    side.order = None
