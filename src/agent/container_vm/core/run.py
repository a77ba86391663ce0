"""The life of one container: whether it runs, has passed its check and has settled."""

from __future__ import annotations

import math
from typing import Literal, NamedTuple

from ..spec.errors import Failure
from .facts import Found, Problem
from .pod import Member


class Backoff(NamedTuple):
    """Spaces out tries: at once, then after 1, 2, 4 and up to 30 seconds. It starts over after two idle minutes."""

    delay: float = 0
    due: float = -math.inf

    def after_try(self, now: float) -> Backoff:
        delay = 1 if now - self.due > 120 else min(self.delay * 2, 30)
        return Backoff(delay, now + delay)


class Event(NamedTuple):
    """What has gone wrong with a run. A container is `lost` through no fault of its own."""

    kind: Literal["lost", "exited", "restarted", "faltered", "unwell"]
    reason: str
    output: str = ""
    # Whether it exited with status 0, as a worker does that is meant to start afresh now and then.
    is_clean: bool = False


class Run(NamedTuple):
    # It is "asked" to start until it is seen to have. A job has "completed", or "ended" if it failed for good.
    phase: Literal["down", "asked", "up", "stopping", "completed", "ended"] = "down"
    # Docker's word on when it started, which tells one run from the next. While it is asked, that of the run before.
    started_at: float = 0
    epoch: str = ""
    has_settled: bool = False
    # Whether it may crash without failing a deploy, as a container that it depends on has been swapped under it.
    is_excused: bool = False
    # A job's last lines.
    logs: str = ""
    # When it last crashed, and in a crash loop, how long this run has to last before it counts as settled.
    crashed_at: float = -math.inf
    proof_seconds: float = 0

    # When the agent first saw this run, and since when it has been well without a break.
    began: float = 0
    well_since: float = math.inf
    # When the last probe that passed was asked for, and when the next is due.
    confirmed_at: float = -math.inf
    probe_due: float = math.inf
    # What the last probe found wrong, how many in a row have, and whether the check has failed by its own rules.
    problem: Problem | None = None
    failures: int = 0
    is_unwell: bool = False

    # What last went wrong. It stands until the container has settled again.
    trouble: Failure | None = None
    # Doubles whenever it runs out of time to start, so that a long recovery gets there in the end.
    patience: float = 1
    # How many runs in a row have exited before they came up.
    failed_starts: int = 0
    backoff: Backoff = Backoff()

    @property
    def has_passed(self) -> bool:
        return self.confirmed_at > -math.inf

    @property
    def is_passing(self) -> bool:
        return self.phase == "completed" or (self.phase == "up" and self.has_passed and not self.is_unwell)

    @property
    def is_starting(self) -> bool:
        return not self.has_passed and not self.has_settled

    def settles_at(self, member: Member) -> float:
        return self.well_since + max(member.container.settle_seconds, self.proof_seconds)


NOT_RUN = Run()
# What a scheduled container counts as, even during a run.
AT_REST = Run("completed", has_settled=True)


def follow(run: Run, member: Member, found: Found | None, epoch: str, now: float) -> tuple[Run, Event | None]:
    """Brings a run up to date with what Docker says."""
    if found and found.is_running:
        return _follow_running(run, member, found, epoch, now)
    if run.phase in ("completed", "ended"):
        return run, None
    down = run._replace(phase="down")
    if not found:
        return down, Event("lost", f"{member.title} was removed.")
    has_run = run.phase == "up" or (run.phase == "asked" and found.started_at != run.started_at)
    if not has_run or not found.started_at:
        return down, None
    policy = member.container.restart_policy
    if run.epoch != epoch and not found.completed_task:  # Docker stops containers as it goes, which ends no job.
        return down, Event("lost", "Docker restarted.")
    if policy != "Always" and found.exit_code == 0:
        return run._replace(phase="completed", has_settled=True, trouble=None, proof_seconds=0, logs=found.output), None
    event = Event("exited", f"{member.title} {found.how_it_ended}.", found.output, not found.exit_code)
    began = run.began if run.phase == "up" and run.began else min(found.started_at, now)
    return run._replace(phase="ended" if policy == "Never" else "down", began=began), event


def _follow_running(run: Run, member: Member, found: Found, epoch: str, now: float) -> tuple[Run, Event | None]:
    is_same = found.started_at == run.started_at
    if is_same and run.phase in ("asked", "stopping"):  # The stop that was asked for has yet to happen.
        return run._replace(phase="stopping"), None
    if is_same and run.phase == "up" and run.began:
        return run if run.epoch == epoch else run._replace(epoch=epoch), None
    is_checked, began = member.health_check is not None, min(found.started_at, now)
    passes_at_once = not is_checked and member.role != "task"
    begun = run._replace(
        phase="up",
        started_at=found.started_at,
        epoch=epoch,
        has_settled=is_same and run.has_settled,
        is_excused=is_same and run.is_excused,
        began=now,
        well_since=began if passes_at_once else math.inf,
        confirmed_at=math.inf if passes_at_once else -math.inf,
        probe_due=now if is_checked else math.inf,
        problem=None,
        failures=0,
        is_unwell=False,
    )
    is_restarted = run.phase == "up" and not is_same
    return begun, Event("restarted", f"{member.title} was restarted before it had settled.") if is_restarted else None


def probed(
    run: Run, member: Member, problem: Problem | None, asked_at: float, allowed: float, now: float
) -> tuple[Run, Event | None]:
    """Takes a probe's result in. `allowed` is the time for the first pass."""
    check = member.health_check
    assert check
    if not problem:
        passed = run._replace(well_since=min(run.well_since, asked_at), confirmed_at=asked_at, problem=None)
        return passed._replace(failures=0, is_unwell=False, probe_due=now + check.interval_seconds), None

    # Eager at first, so that a quick start is seen quickly.
    pause = min(max((now - run.began) / 5, 0.05), 1) if run.is_starting else math.inf
    due, was_unwell = now + min(pause, check.interval_seconds), run.is_unwell
    run = run._replace(well_since=math.inf, problem=problem, failures=run.failures + 1, probe_due=due)
    if problem.is_hopeless:
        reason = problem.reason
    elif run.is_starting and now - run.began >= allowed:
        reason = f"{member.title} did not pass {check.title} within {allowed:g} s: {problem.reason}."
    elif not run.is_starting and run.failures >= check.failure_threshold:
        reason = f"{member.title} failed {check.title} {check.failure_threshold} times in a row: {problem.reason}."
    elif run.has_passed:
        reason = f"{member.title} passed {check.title}, then failed it while settling: {problem.reason}."
        return run, Event("faltered", reason, problem.output)
    else:
        return run, None
    return run._replace(is_unwell=True), None if was_unwell else Event("unwell", reason, problem.output)
