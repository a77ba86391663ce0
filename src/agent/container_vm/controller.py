"""Decides what to do next, and says where things stand."""

from __future__ import annotations

import time
from typing import Any, Callable

from . import journal
from .deployer import Deployer
from .errors import Failure
from .inbox import Wanted
from .model import Declaration, Options
from .release import Release, Say
from .services import Services
from .state import Failed
from .status import Status
from .waiting import Backoff, Waiter

# How often an idle agent looks at its disks, and tries again to save its state.
IDLE_SECONDS = 5.0


class Controller:
    def __init__(self, services: Services, publish: Callable[[Status, Options], None]) -> None:
        self.deployer = Deployer(services)
        self._services = services
        self._state = services.state
        self._publish = publish
        self._wanted = Wanted()
        self._attempt_time = int(time.time())
        # Why the last deploy, and the last return to the good revision, did not work.
        self._deploy_failure: Failure | None = None
        self._restore_failure: Failure | None = None
        self._deploy_backoff = Backoff()
        self._restore_backoff = Backoff()
        self._tidied: Release | None = None
        self._has_handed_over = False
        # An agent that takes over from another says nothing until it has news.
        self._is_taking_over = services.boot.attempts > 0

    def pursue(self, wanted: Wanted, waiter: Waiter) -> float:
        """Takes one step towards `wanted`. Returns the seconds until the next is due."""
        self._accept(wanted)
        if self._state.is_blank:
            self.deployer.recover_state(wanted.declaration)
        if wanted.is_for_konlet:
            self._hand_over()
            return IDLE_SECONDS
        target = self._target()
        if target and not self._deploy_backoff.remaining:
            self._deploy(target, waiter)
        if self._needs_restoring() and not self._restore_backoff.remaining:
            self._restore(waiter)
        self._is_taking_over = False
        self._report(self._status())
        self._keep_house()
        pauses = [IDLE_SECONDS]
        pauses += [self._deploy_backoff.remaining] if self._target() else []
        pauses += [self._restore_backoff.remaining] if self._needs_restoring() else []
        return min(pauses)

    def announce(self, wanted: Wanted, state: str, message: str) -> None:
        """Reports a state in which the agent runs nothing."""
        self._accept(wanted)
        self._report(Status(state, wanted.revision, message=message, **self._attempt()))

    def report_trouble(self, message: str) -> None:
        facts = {**self._attempt(), **self._in_service()}
        self._report(Status("failed", self._wanted.revision, failure="transient", message=message, **facts))

    def _accept(self, wanted: Wanted) -> None:
        if wanted is self._wanted:
            return
        if wanted.goal != self._wanted.goal:
            self._deploy_failure, self._has_handed_over = None, False
            if wanted.problem and not wanted.is_for_konlet:
                journal.error(wanted.problem.message)
        self._wanted = wanted
        self._deploy_backoff.reset()
        self._restore_backoff.reset()
        declaration, state = wanted.declaration, self._state
        if declaration and state.failed and state.failed.key != declaration.key:
            state.failed = None
        if self._wants_good():
            state.good = declaration  # Its options may differ.

    def _wants_good(self) -> bool:
        declaration, good = self._wanted.declaration, self._state.good
        return bool(declaration and good and declaration.key == good.key)

    def _target(self) -> Declaration | None:
        return None if self._wants_good() or self._state.failed else self._wanted.declaration

    def _needs_restoring(self) -> bool:
        supervisor = self.deployer.supervisor
        if self._state.good:
            return supervisor is None or supervisor.is_lost
        return bool(self._state.displaced)

    def _deploy(self, target: Declaration, waiter: Waiter) -> None:
        self._begin_attempt()
        is_retry = self._deploy_failure is not None
        if not is_retry:
            journal.info(f"Deploying revision {target.revision[:12]}.")
        try:
            self.deployer.deploy(target, waiter, self._narrator(waiter, is_quiet=is_retry))
        except Failure as failure:
            if not self._deploy_failure or failure.message != self._deploy_failure.message:
                journal.error(f"Revision {target.revision[:12]} failed. {failure.message}\n{failure.logs}")
            self._deploy_failure = failure
            self._deploy_backoff.note_try()
            if not self._restore_failure:
                self._restore_backoff.reset()
        else:
            journal.info(f"Revision {target.revision[:12]} is in service.")
            self._deploy_failure = self._restore_failure = None

    def _restore(self, waiter: Waiter) -> None:
        good, is_wanted = self._state.good, self._wants_good()
        if is_wanted or not self._services.boot.attempts:
            self._begin_attempt()
        is_quiet = bool(self._is_taking_over or self._restore_failure or self.deployer.supervisor)
        say = self._narrator(waiter, is_quiet) if is_wanted else lambda message, headway=False: None
        try:
            if good:
                self.deployer.restore(good, is_wanted, waiter, say)
            else:
                self.deployer.restore_displaced(self._wanted.declaration, waiter)
            self._restore_failure = None
        except Failure as failure:
            if not self._restore_failure or failure.message != self._restore_failure.message:
                journal.error(f"Cannot bring the last good revision back. {failure.message}")
            self._restore_failure = failure
        self._restore_backoff.note_try()

    def _hand_over(self) -> None:
        if not self._has_handed_over:
            self.deployer.hand_over_to_konlet()
            self._has_handed_over = True
        self._state.save()
        self.announce(self._wanted, "stopped", "The agent has handed this VM over to konlet.")

    def _keep_house(self) -> None:
        self._state.save()
        supervisor = self.deployer.supervisor
        if supervisor:
            self._services.volumes.grow(supervisor.release.declaration)
            # While a deploy is being retried, what it has pulled and made so far is worth keeping.
            if not self._target() and self._tidied is not supervisor.release:
                self.deployer.tidy(supervisor.release)
                self._tidied = supervisor.release
                self._state.save()

    def _begin_attempt(self) -> None:
        self._services.boot.count_attempt()
        self._attempt_time = int(time.time())
        self._tidied = None

    def _narrator(self, waiter: Waiter, is_quiet: bool) -> Say:
        """A quiet one lets the last report stand until the attempt makes headway."""
        wanted, attempt = self._wanted, self._attempt()
        last = ""

        def say(message: str, headway: bool = False) -> None:
            nonlocal is_quiet, last
            is_quiet = is_quiet and not headway
            if not is_quiet and message != last and not waiter.is_outdated():
                last = message
                self._report(Status("deploying", wanted.revision, message=message, **attempt, **self._in_service()))

        return say

    def _status(self) -> Status:
        wanted, supervisor, failed = self._wanted, self.deployer.supervisor, self._state.failed
        common = {"wanted": wanted.revision, **self._attempt(), **self._in_service()}
        failure = wanted.problem
        if wanted.declaration and failed:
            failure = Failure("final", f"{failed.message} {self._outcome(failed, wanted.declaration)}", failed.logs)
        elif wanted.declaration:
            failure = self._restore_failure if self._wants_good() else self._deploy_failure
        if failure:
            return Status("failed", failure=failure.kind, message=failure.message, logs=failure.logs, **common)
        if supervisor and self._wants_good():
            condition = supervisor.condition
            return Status(condition.state, message=condition.message, logs=condition.logs, **common)
        return Status("deploying", message="Starting containers.", **common)

    def _outcome(self, failed: Failed, declaration: Declaration) -> str:
        supervisor = self.deployer.supervisor
        if self._restore_failure:
            outcome = f"Could not roll back. {self._restore_failure.message}"
        elif supervisor:
            good = supervisor.release.declaration.revision[:12]
            outcome = f"Rolled back to revision {good}." if failed.swapped else f"Revision {good} was left running."
            if supervisor.condition.state == "degraded":
                outcome += f" That is not healthy either: {supervisor.condition.message}"
        elif failed.has_fallback:
            outcome = "Rolled back to what ran before."
        elif not failed.swapped:
            outcome = "Nothing was stopped."
        else:
            reason = "there is no earlier revision" if declaration.options.rollback else "rollback is turned off"
            outcome = f"Not rolled back: {reason}."
        retry = "To try this revision again as it is, change redeployToken (redeploy_token in modules)."
        return f"{outcome} {retry}"

    def _attempt(self) -> dict[str, Any]:
        return {"attempt": self._services.boot.attempts, "attempt_time": self._attempt_time}

    def _in_service(self) -> dict[str, Any]:
        supervisor = self.deployer.supervisor
        if not supervisor:
            return {"running": self._services.containers.running_revision()}
        if not supervisor.condition.is_up:
            return {}
        return {"running": supervisor.release.declaration.revision, "images": supervisor.release.images}

    def _report(self, status: Status) -> None:
        declaration = self._wanted.declaration or self._state.good
        self._publish(status, declaration.options if declaration else Options())
