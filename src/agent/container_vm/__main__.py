"""The agent's life: start, wait for the boot, follow the metadata, and make way for new code or a shutdown."""

from __future__ import annotations

import contextlib
import queue
import signal
import threading
import time
import traceback
from dataclasses import replace
from typing import NoReturn, Protocol

from .core.facts import Wanted
from .core.status import Status
from .effects import konlet, shutdown
from .effects.containers import LABEL
from .effects.vm import Vm
from .loop import Loop
from .ports.control_socket import Requests
from .ports.health_port import Health, HealthPort
from .ports.metadata_watcher import MetadataWatcher
from .ports.reporter import Reporter
from .spec import paths
from .spec.errors import Failure
from .spec.model import Options
from .system import clock, host, journal, volumes
from .system.docker import Docker
from .system.metadata import Metadata
from .system.waiting import Waiter, Wakeup, spawn, turn

METADATA_PATIENCE_SECONDS = 10
ERROR_PAUSE_SECONDS = 5
# How long the loop leaves a swap alone, and how long a shutdown waits for the loop's last step.
SWAP_SECONDS = 0.5
LAST_STEP_SECONDS = 2


class Launch(Protocol):
    """See boot/launcher.py."""

    version: str
    rejected_version: str
    rejected_error: str

    def started(self) -> None: ...

    def relaunch(self) -> NoReturn: ...


class Agent:
    def __init__(self, launch: Launch) -> None:
        metadata = Metadata()
        identity = {"agent": launch.version}
        if launch.rejected_version:
            identity.update(rejectedAgent=launch.rejected_version, agentError=launch.rejected_error)
        self._launch = launch
        self._metadata = metadata
        self._vm = Vm.assemble(metadata, Docker())
        self._wakeup = Wakeup()
        self._watcher = MetadataWatcher(metadata, launch.version, self._wakeup)
        self._reporter = Reporter(metadata, identity)
        self._health_port = HealthPort()
        self._requests = Requests()
        # None until the VM has booted.
        self._loop: Loop | None = None
        self._has_repaired_konlet = False
        self._signals: queue.SimpleQueue[int] = queue.SimpleQueue()
        self._is_exiting = False
        self._is_shutting_down = False
        self._has_left_loop, self._has_stopped_containers = threading.Event(), threading.Event()
        # What the watcher last gave, and the same after `_check_agent_version`.
        self._last_read: Wanted | None = None
        self._wanted = Wanted(problem=Failure("transient", "The metadata server does not answer."))
        self._began = clock.now()

    def run(self) -> None:
        signal.signal(signal.SIGTERM, lambda number, _frame: self._signals.put(number))
        spawn(self._await_signal)
        spawn(self._watcher.watch)
        spawn(self._reporter.run)
        spawn(lambda: self._vm.docker.follow_events(LABEL, self._wakeup.notify))
        spawn(lambda: volumes.watch_disks(self._wakeup.notify))
        spawn(lambda: self._requests.listen(paths.RUN / "control.sock", self._wakeup.notify))
        self._await_metadata()
        self._launch.started()
        journal.info(f"Agent {self._launch.version} has started.")
        while not self._is_exiting:
            count = self._wakeup.count
            with turn():
                seconds = self._guarded_step()
            if self._loop:
                self._loop.performer.let_swap_finish(SWAP_SECONDS)
            self._wakeup.wait(count, seconds)
        self._exit()

    def _await_signal(self) -> None:
        self._signals.get()
        began, self._is_shutting_down = time.monotonic(), host.is_shutting_down()
        was_ready = self._is_shutting_down and self._health_port.leave()
        self._is_exiting = True
        self._wakeup.notify()
        if self._is_shutting_down:
            self._has_left_loop.wait(LAST_STEP_SECONDS)
            self._stop_containers(began, was_ready)
            self._has_stopped_containers.set()

    def _stop_containers(self, began: float, was_ready: bool) -> None:
        options = self._options if was_ready else Options()  # Otherwise there is none to drain.
        with contextlib.suppress(Failure):
            shutdown.stop_containers(self._vm, options, self._metadata.is_spot(), began)

    @property
    def _options(self) -> Options:
        return self._wanted.options(self._vm.state.good)

    def _await_metadata(self) -> None:
        """Gives up after a while, as the last good revision can run without the metadata."""
        deadline = clock.now() + METADATA_PATIENCE_SECONDS
        while self._watcher.wanted is None and not self._is_exiting and clock.now() < deadline:
            self._wakeup.wait(self._wakeup.count, 0.05)

    def _guarded_step(self) -> float:
        try:
            return self._step()
        except Exception as error:
            journal.error(error.message if isinstance(error, Failure) else traceback.format_exc())
            reason = (
                error.message if isinstance(error, Failure) else f"The agent met an unexpected {type(error).__name__}."
            )
            self._announce("failed", f"{reason} See `journalctl -u container-vm` on the VM.", "transient")
            return ERROR_PAUSE_SECONDS

    def _step(self) -> float:
        read = self._watcher.wanted
        if read and read is not self._last_read:
            self._last_read, self._wanted = read, self._check_agent_version(read)
            self._reporter.retry_now()
        if not self._loop:
            awaited = self._what_the_boot_awaits()
            if awaited:
                self._announce("waiting", f"Waiting for {awaited}.")
                return min(0.1 + (clock.now() - self._began) / 10, 2)
            self._loop = Loop(self._vm, self._wanted, self._requests, self._wakeup.notify, self._publish)
        return self._loop.step(self._wanted)

    def _check_agent_version(self, wanted: Wanted) -> Wanted:
        """Relaunches if the metadata holds another agent, unless that one has already failed to start."""
        launch = self._launch
        if wanted.agent and wanted.agent != (launch.rejected_version or launch.version):
            self._relaunch()
        if not wanted.agent or not launch.rejected_version:
            return wanted
        good = self._vm.state.good
        if good and good.revision == wanted.revision:
            return replace(wanted, declaration=good)
        message = (
            f"Agent {launch.rejected_version} could not start ({launch.rejected_error}). Agent {launch.version} "
            "carries on, and leaves the new declaration alone. Go back to the previous release of the library."
        )
        return replace(wanted, problem=Failure("final", message))

    def _relaunch(self) -> NoReturn:
        journal.info("The metadata holds another agent. Making way for it.")
        self._vm.state.save()
        self._health_port.pass_to_next_agent()
        self._launch.relaunch()

    def _what_the_boot_awaits(self) -> str:
        if not self._vm.docker.is_up():
            return "Docker"
        if self._vm.boot.has_begun:
            return ""
        if not self._has_repaired_konlet and not self._wanted.is_for_konlet:
            konlet.repair_after_boot(self._vm, self._wanted.declaration, Waiter())
            self._has_repaired_konlet = True
        units = host.unfinished_boot_units()
        return f"the VM's boot scripts to end ({', '.join(units)})" if units else ""

    def _announce(self, state: str, message: str, failure: str = "") -> None:
        """Reports a state in which the loop has nothing to say."""
        status = Status(state, self._wanted.revision, attempt_time=clock.now() if failure else self._began)
        self._reporter.offer(status._replace(message=message, failure=failure, history=self._vm.history.as_lines()))
        if not self._loop:
            self._health_port.update(self._options.health_port, Health())

    def _publish(self, status: Status, options: Options, health: Health) -> None:
        self._health_port.update(options.health_port, health)
        self._reporter.offer(status._replace(logs=status.logs if options.report_logs else ""))

    def _exit(self) -> None:
        with turn():  # No effect goes on from here, so none starts a container after a shutdown has listed them.
            self._has_left_loop.set()
            self._vm.state.save()
            if self._is_shutting_down:
                self._announce("stopped", "The VM is shutting down.")
                self._has_stopped_containers.wait()
                if self._loop:
                    self._loop.records.save(self._loop.memory)
                self._reporter.await_state("stopped", 1)


def main(launch: Launch) -> None:
    host.complete_path()
    Agent(launch).run()
