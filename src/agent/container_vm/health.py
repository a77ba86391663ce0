"""Whether a running container is healthy."""

from __future__ import annotations

import contextlib
import http.client
import math
import os
import socket
import string
import time
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote

from . import listeners
from .docker import DockerError, Live
from .errors import Failure
from .model import HealthCheck
from .release import Member, Release
from .services import Services
from .waiting import spawn

CLONE_NEWNET = 0x40000000
NANOSECOND = 1e-9


@dataclass(frozen=True)
class Problem:
    reason: str
    output: str = ""


def of_image(image: dict[str, Any]) -> HealthCheck | None:
    """An image's HEALTHCHECK. The agent runs it itself, since Docker's first try may be 30 seconds away."""
    config = image.get("Config") or {}
    check = config.get("Healthcheck") or {}
    kind, *command = check.get("Test") or ["NONE"]
    if kind == "NONE":
        return None
    interval, retries = (check.get("Interval") or 30e9) * NANOSECOND, check.get("Retries") or 3
    return HealthCheck(
        startup_seconds=(check.get("StartPeriod") or 0) * NANOSECOND + interval * retries,
        timeout_seconds=(check.get("Timeout") or 30e9) * NANOSECOND,
        interval_seconds=interval,
        failure_threshold=retries,
        command=[*(config.get("Shell") or ["/bin/sh", "-c"]), *command] if kind == "CMD-SHELL" else command,
    )


class Monitor:
    """Follows one run of a container without ever blocking. Call `update` when the bell rings, and by `due`."""

    def __init__(self, services: Services, release: Release, member: Member, live: Live, settle_seconds: float) -> None:
        self.started_at = live.started_at
        self.has_passed = False
        self.problem: Problem | None = None
        self._docker = services.docker
        self._bell = services.bell
        self._release = release
        self._member = member
        self._pid = live.pid
        self._began = time.monotonic()
        self._results: list[Problem | None] = []
        self._failures = 0
        uptime = max(time.time() - live.started_at, 0)
        self.due = self._began + (0 if member.health_check else settle_seconds - uptime)

    def update(self) -> None:
        check = self._member.health_check
        if check and self._results:
            self._judge(check, self._results.pop())
        if time.monotonic() < self.due:
            return
        self.due = math.inf
        if check:
            spawn(lambda: self._probe(check))
        else:
            self.has_passed = True

    def _judge(self, check: HealthCheck, problem: Problem | None) -> None:
        now = time.monotonic()
        self._failures = self._failures + 1 if problem else 0
        if problem is None:
            self.has_passed, self.problem = True, None
        elif self.has_passed and self._failures >= check.failure_threshold:
            verdict = f"failed its health check {check.failure_threshold} times in a row"
            self.problem = Problem(f"{self._member.title} {verdict}: {problem.reason}.", problem.output)
        elif not self.has_passed and now - self._began >= check.startup_seconds:
            verdict = f"did not pass its health check within {check.startup_seconds:g} s"
            self.problem = Problem(f"{self._member.title} {verdict}: {problem.reason}.", problem.output)
        # Eager at first, so that a quick start is seen quickly.
        eager = min(max((now - self._began) / 5, 0.05), 1)
        self.due = now + (check.interval_seconds if self.has_passed else min(eager, check.interval_seconds))

    def _probe(self, check: HealthCheck) -> None:
        try:
            problem = self._run_command(check) if check.command else self._connect(check) or self._impostor(check.port)
            self._results.append(problem)
        except DockerError as error:
            self._results.append(Problem(error.reason))
        except Failure:  # Docker is down, which is not the container's fault.
            self.due = time.monotonic() + 1
        self._bell.ring()

    def _run_command(self, check: HealthCheck) -> Problem | None:
        status, output = self._docker.execute(self._member.id, check.command, check.timeout_seconds)
        if status is None:
            return Problem(f"the command took longer than {check.timeout_seconds:g} s", output)
        return Problem(f"the command exited with status {status}", output) if status else None

    def _impostor(self, port: int) -> Problem | None:
        if self.has_passed or not self._member.shares_host_network:
            return None
        stranger = listeners.stranger(port, self._release.ids)
        return Problem(f"port {port} is taken by another process on the VM ({stranger})") if stranger else None

    def _connect(self, check: HealthCheck) -> Problem | None:
        what = f"GET {check.http_path} on port {check.port}" if check.http_path else f"TCP port {check.port}"
        try:
            if not self._member.shares_host_network:
                _enter_network(self._pid)
            with contextlib.closing(http.client.HTTPConnection("localhost", check.port)) as connection:
                connection.sock = _dial(check.port, check.timeout_seconds)
                if not check.http_path:
                    return None
                connection.request("GET", quote(check.http_path, string.punctuation), None, {"Connection": "close"})
                with connection.getresponse() as response:
                    return None if 200 <= response.status < 400 else Problem(f"{what} answered {response.status}")
        except OSError as error:
            return Problem(f"{what} gave no answer ({error.strerror or error})")
        except http.client.HTTPException:
            return Problem(f"{what} gave an answer that is not HTTP")


def _dial(port: int, timeout: float) -> socket.socket:
    try:
        return socket.create_connection(("127.0.0.1", port), timeout)
    except ConnectionRefusedError:
        with contextlib.suppress(OSError):
            return socket.create_connection(("::1", port), timeout)
        raise


def _enter_network(pid: int) -> None:
    """Moves the calling thread, which serves one probe only, to where the container's localhost is."""
    import ctypes  # Only VMs with ports pay for loading it.

    with open(f"/proc/{pid}/ns/net") as namespace:
        if ctypes.CDLL(None, use_errno=True).setns(namespace.fileno(), CLONE_NEWNET) != 0:
            raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
