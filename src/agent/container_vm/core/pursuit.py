"""When the wanted revision is tried, tried again and given up.

While a good release serves, the agent gives up when apply stops waiting. Otherwise a revision could go live a day after
its apply had failed, with no one looking.
"""

from __future__ import annotations

import math

from ..spec import layout
from ..spec.errors import Failure
from ..spec.release import Declaration
from . import dependencies
from .facts import Seen, Wanted
from .memory import Failed, Memory, Pursuit
from .run import Backoff
from .step import Step

# How long each kind of failure may last. A new NAT takes about a minute, and a new IAM grant at times seven.
PATIENCE_SECONDS = {"missing": 3, "transient": 90, "denied": 480}
# For a candidate that has settled: a job is let run to its end, and a drain is cut short while the wait lingers.
OVERTIME_SECONDS = {"running": math.inf, "settled": 60, "draining": 60, "retiring": 60}


def target(step: Step) -> Declaration | None:
    """The declaration to deploy, if the wanted one is neither in service nor given up."""
    wanted, memory = step.wanted, step.memory
    declaration = wanted.declaration
    if not declaration:
        return None
    applied = f"{wanted.edition} {wanted.agent}"
    is_new_apply, memory.applied = memory.applied not in ("", applied), applied
    if memory.failed and memory.failed.key != declaration.key:
        memory.failed, memory.is_tidy = None, False
    if memory.good and memory.good.key == declaration.key:
        if memory.good.text != declaration.text or memory.good.sensitive_fields != declaration.sensitive_fields:
            memory.set_good(layout.for_candidate(declaration, memory.good))  # Its options differ.
        if is_new_apply:  # It changes no service: it is a revert, an upgrade of the agent or a change of options.
            memory.excused |= dependencies.failing_among_others(memory)
        memory.pursuit, memory.was_up_to_date = None, True
        return None
    _note_apply(step, declaration)
    if wanted.problem or (memory.failed and not keeps_trying(wanted, memory)):
        return None
    if memory.rollout and memory.rollout.declaration.key == declaration.key:
        return memory.rollout.declaration
    return layout.for_candidate(declaration, memory.good)


def _note_apply(step: Step, declaration: Declaration) -> None:
    wanted, memory, before = step.wanted, step.memory, step.memory.pursuit
    is_asked = bool(wanted.request) and not (before and before.request == wanted.request)
    # With no apply to ask for it, a revision that may have failed for what was on a disk gets a try on the next one.
    has_new_disk = any(disk.device_name in step.seen.changed_disks for disk in declaration.disks)
    if before and before.edition == wanted.edition and not is_asked and not (has_new_disk and not before.deadline):
        return
    deadline = step.now + wanted.wait_seconds if wanted.wait_seconds else None
    rollout = memory.rollout
    if before and rollout and rollout.declaration.key == declaration.key and rollout.phase != "preparing":
        memory.pursuit = before._replace(edition=wanted.edition, request=wanted.request, deadline=deadline)
        return
    if before and before.edition != wanted.edition and rollout and rollout.phase == "preparing":
        memory.rollout = None  # Its options may be what was wrong.
    is_resumed = memory.rollout is not None and memory.rollout.declaration.key == declaration.key
    attempt = before.attempt if before and is_resumed else memory.attempt
    memory.pursuit = Pursuit(wanted.edition, wanted.request, deadline, not is_resumed, attempt)
    if before or is_asked:  # Otherwise an earlier agent, which kept no such record, has given it up.
        memory.failed = None


def keeps_trying(wanted: Wanted, memory: Memory) -> bool:
    """Whether a final failure is retried, as on a group's member with no revision to go back to.

    It may have booted while its database was down, and nobody will apply again for its sake.
    """
    services = wanted.declaration.declared.values() if wanted.declaration else ()
    may_restart = any(each.main.restart_policy != "Never" for each in services)
    return bool(wanted.is_in_group and may_restart and memory.failed and not memory.failed.has_fallback)


def deadline(seen: Seen, memory: Memory) -> float:
    """Infinite if no apply waits, or if giving up would leave nothing serving."""
    end = memory.pursuit and memory.pursuit.deadline
    return end if end and has_fallback(seen, memory) else math.inf


def has_fallback(seen: Seen, memory: Memory) -> bool:
    return bool(memory.good or memory.displaced or any(not found.fingerprint for found in seen.running))


def seconds_left(step: Step, since: float) -> float:
    return max(deadline(step.seen, step.memory) - since, 0)


def give_up_when_apply_does(step: Step) -> None:
    rollout, pursuit = step.memory.rollout, step.memory.pursuit
    overtime = OVERTIME_SECONDS.get(rollout.phase, 0) if rollout else 0
    if pursuit and step.has_come(deadline(step.seen, step.memory) + overtime):
        doing = pursuit.failure.message if pursuit.failure else rollout.doing if rollout else ""
        advice = "If it only needs longer, raise waitTimeoutSeconds (wait_timeout_seconds in modules)."
        words = ["The deploy had not ended when apply stopped waiting.", doing, advice]
        raise Failure("final", " ".join(filter(None, words)))


def begin_try(step: Step) -> bool:
    memory, pursuit = step.memory, step.memory.pursuit
    if not pursuit or not step.has_come(pursuit.backoff.due):
        return False
    if not pursuit.failure:
        step.say(f"Deploying revision {step.wanted.revision[:12]}.")
    memory.pursuit, memory.is_tidy = pursuit._replace(attempt=step.begin_attempt()), False
    return True


def is_fresh(step: Step) -> bool:
    return bool(step.memory.pursuit and step.memory.pursuit.is_fresh)


def note_prepared(step: Step) -> None:
    if step.memory.pursuit:
        step.memory.pursuit = step.memory.pursuit._replace(is_fresh=False)


def note_trouble_is_past(step: Step) -> None:
    """Until then the status keeps showing why the last try failed."""
    if step.memory.pursuit and step.memory.pursuit.failure:
        step.memory.pursuit = step.memory.pursuit._replace(failure=None, failing_since=math.inf)


def note_failure(step: Step, failure: Failure, has_swapped: bool) -> None:
    memory, pursuit, declaration = step.memory, step.memory.pursuit, step.wanted.declaration
    assert pursuit and declaration
    if was_cut_off(step) and failure.kind == "final" and step.now < deadline(step.seen, step.memory):
        failure = Failure("transient", "Docker or the VM restarted in the middle of the deploy.")
    if not pursuit.failure or pursuit.failure.message != failure.message:
        step.say(f"Revision {declaration.revision[:12]} failed. {failure.message}\n{failure.logs}", "error")
    since = min(pursuit.failing_since, step.now)
    is_final = failure.kind == "final" or (
        deadline(step.seen, step.memory) < math.inf and step.now - since >= PATIENCE_SECONDS[failure.kind]
    )
    failed = Failed(declaration.key, failure.message, failure.logs, has_swapped, has_fallback(step.seen, memory))
    memory.failed = failed if is_final else None
    memory.pursuit = pursuit._replace(
        is_fresh=is_final,
        failure=failure,
        failing_since=since,
        backoff=Backoff() if step.seen.changed_disks else pursuit.backoff.after_try(step.now),
    )
    step.has_come(memory.pursuit.backoff.due)


def was_cut_off(step: Step) -> bool:
    """A start can wait in Docker's socket for the next daemon, so a restart need not show as an outage."""
    runs = [run for trial in step.memory.trials.values() for run in trial.runs.values()]
    return bool(step.seen.outage) or any(run.phase == "asked" and run.epoch != step.seen.epoch for run in runs)
