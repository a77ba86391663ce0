"""The Docker Engine API, as far as the agent needs it."""

from __future__ import annotations

import base64
import calendar
import contextlib
import http.client
import json
import os
import socket
import time
from dataclasses import dataclass
from typing import Any, Callable, Iterator
from urllib.parse import quote, urlencode

from .errors import Failure
from .reference import Reference

SOCKET = "/var/run/docker.sock"
PID_FILE = "/var/run/docker.pid"
# Docker 20.10 speaks nothing newer, and Docker 29 names the oldest version that it still takes.
API_VERSION = (1, 41)
PULL_STALL_SECONDS = 120
MAX_OUTPUT_BYTES = 512 * 1024
EMPTY_TAR = bytes(1024)


class DockerDown(Failure):
    def __init__(self, error: object) -> None:
        advice = "If this lasts, see `journalctl -u docker` on the VM."
        super().__init__("transient", f"Docker does not answer ({error}). {advice}")


class DockerError(Failure):
    """Docker answered, and refused."""

    def __init__(self, status: int, reason: str) -> None:
        self.status = status
        self.reason = reason.strip().rstrip(".")
        self.is_disk_full = "no space left" in reason.lower()
        advice = " The boot disk is full: free some space, or make it larger." if self.is_disk_full else ""
        super().__init__("transient", f"Docker says: {self.reason}.{advice}")


@dataclass(frozen=True)
class Live:
    """A container as Docker sees it now."""

    status: str
    pid: int
    exit_code: int
    was_out_of_memory: bool
    started_at: float
    env: list[str]

    @property
    def is_running(self) -> bool:
        return self.status in ("running", "paused")


class Line(http.client.HTTPConnection):
    """One connection to Docker. Another thread may `cut` it, which makes Docker drop the request."""

    def __init__(self, timeout: float | None) -> None:
        super().__init__("docker")
        self._socket = socket.socket(socket.AF_UNIX)
        self._socket.settimeout(timeout)

    def connect(self) -> None:
        self._socket.connect(SOCKET)
        self.sock = self._socket

    def cut(self) -> None:
        with contextlib.suppress(OSError):
            self._socket.shutdown(socket.SHUT_RDWR)
        self._socket.close()


class Docker:
    def __init__(self) -> None:
        self._prefix = ""

    def is_up(self) -> bool:
        try:
            self._negotiate()
        except Failure:
            return False
        return True

    def epoch(self) -> str:
        """Changes whenever the daemon restarts."""
        try:
            return str(os.stat(PID_FILE).st_mtime_ns)
        except OSError:
            return "unknown"

    def containers(self) -> list[dict[str, Any]]:
        return list(self._json("GET", "/containers/json?all=1"))

    def inspect(self, container: str) -> Live | None:
        found = self._unless_gone("GET", f"/containers/{container}/json")
        if found is None:
            return None
        state, env = found["State"], found["Config"].get("Env") or []
        started_at = _unix_time(state["StartedAt"])
        return Live(state["Status"], state["Pid"], state["ExitCode"], state["OOMKilled"], started_at, env)

    def create(self, name: str, body: dict[str, Any]) -> str:
        return str(self._json("POST", f"/containers/create?name={name}", body)["Id"])

    def start(self, container: str) -> None:
        self._json("POST", f"/containers/{container}/start")

    def stop(self, container: str, grace_seconds: int | None) -> None:
        """With no grace period given, the one that the container was created with holds."""
        query = "" if grace_seconds is None else f"?t={grace_seconds}"
        self._unless_gone("POST", f"/containers/{container}/stop{query}", timeout=(grace_seconds or 3600) + 60)

    def remove(self, container: str) -> None:
        """Its anonymous volumes stay: they may hold the only copy of someone's data."""
        self._unless_gone("DELETE", f"/containers/{container}?force=1")
        # A daemon that went down in the middle of a start has lost track of the process, which still holds its ports.
        for pid in filter(str.isdigit, os.listdir("/proc")):
            _kill(int(pid), container)

    def logs(self, container: str, lines: int) -> str:
        with self._open("GET", f"/containers/{container}/logs?stdout=1&stderr=1&tail={lines}", Line(10)) as response:
            return _output(response)

    def execute(self, container: str, command: list[str], timeout: float) -> tuple[int | None, str]:
        """The command's exit status, or None if it ran out of time, and its output."""
        body = {"Cmd": command, "AttachStdout": True, "AttachStderr": True}
        run = self._json("POST", f"/containers/{container}/exec", body)["Id"]
        deadline = time.monotonic() + timeout
        output = ""
        with contextlib.suppress(DockerDown), self._open("POST", f"/exec/{run}/start", Line(timeout), {}) as response:
            output = _output(response, deadline)
        while True:
            result = self._json("GET", f"/exec/{run}/json")
            if not result["Running"] and result["ExitCode"] is not None:
                return result["ExitCode"], output
            if time.monotonic() > deadline:
                _kill(result["Pid"], container)
                return None, output
            time.sleep(0.02)

    def image(self, name: str) -> dict[str, Any] | None:
        found: dict[str, Any] | None = self._unless_gone("GET", f"/images/{quote(name, '/:@')}/json")
        return found

    def remove_image(self, name: str) -> None:
        self._unless_gone("DELETE", f"/images/{quote(name, '/:@')}")

    def import_empty_image(self, name: str) -> None:
        with self._open("POST", f"/images/create?fromSrc=-&repo={quote(name)}", Line(60), EMPTY_TAR) as response:
            list(_messages(response))

    def pull(self, image: Reference, login: dict[str, str], line: Line, on_download: Callable[[], None]) -> None:
        query = urlencode({"fromImage": image.name, "tag": image.digest or image.tag})
        headers = {"X-Registry-Auth": base64.urlsafe_b64encode(json.dumps(login).encode()).decode()}
        with self._open("POST", f"/images/create?{query}", line, headers=headers) as response:
            for message in _messages(response):
                if message.get("status") == "Downloading":
                    on_download()

    def follow_events(self, label: str, notify: Callable[[], None]) -> None:
        """Calls `notify` whenever a container with `label` ends or is removed, and when Docker comes or goes."""
        filters = json.dumps({"type": ["container"], "label": [label], "event": ["die", "destroy"]})
        while True:
            with contextlib.suppress(Failure), self._open(
                "GET", f"/events?filters={quote(filters)}", Line(None)
            ) as body:
                notify()
                for _ in _messages(body):
                    notify()
            self._prefix = ""
            notify()
            time.sleep(0.5)

    def _negotiate(self) -> str:
        prefix = self._prefix
        if not prefix:
            with _exchange(Line(10), "GET", "/version", None, {}) as response:
                oldest = tuple(int(part) for part in json.load(response).get("MinAPIVersion", "1.0").split("."))
            prefix = self._prefix = "/v{}.{}".format(*max(API_VERSION, oldest))
        return prefix

    @contextlib.contextmanager
    def _open(
        self, method: str, path: str, line: Line, body: object = None, headers: dict[str, str] | None = None
    ) -> Iterator[http.client.HTTPResponse]:
        with contextlib.closing(line), _exchange(
            line, method, self._negotiate() + path, body, headers or {}
        ) as response:
            yield response

    def _json(self, method: str, path: str, body: object = None, timeout: float = 120) -> Any:
        with self._open(method, path, Line(timeout), body) as response:
            return json.loads(response.read() or "null")

    def _unless_gone(self, method: str, path: str, timeout: float = 120) -> Any:
        try:
            return self._json(method, path, timeout=timeout)
        except DockerError as error:
            if error.status != 404:
                raise
            return None


@contextlib.contextmanager
def _exchange(
    line: Line, method: str, path: str, body: object, headers: dict[str, str]
) -> Iterator[http.client.HTTPResponse]:
    # A new connection each time: a daemon that is shutting down refuses those, but still answers on old ones.
    content = body if body is None or isinstance(body, bytes) else json.dumps(body).encode()
    content_type = "application/x-tar" if isinstance(body, bytes) else "application/json"
    try:
        line.request(method, path, content, {"Content-Type": content_type, **headers})
        with line.getresponse() as response:
            if response.status >= 400:
                raise DockerError(response.status, _reason(response.read()))
            yield response
    except (OSError, http.client.HTTPException, json.JSONDecodeError) as error:
        raise DockerDown(error) from None
    finally:
        line.cut()


def _reason(body: bytes) -> str:
    try:
        return str(json.loads(body)["message"])
    except (ValueError, KeyError, TypeError):
        return body.decode(errors="replace")


def _messages(response: http.client.HTTPResponse) -> Iterator[dict[str, Any]]:
    """A stream begins with 200 OK, and tells of failure only later."""
    for line in response:
        message = json.loads(line.strip() or "{}")
        if "error" in message or "errorDetail" in message:
            raise DockerError(500, message.get("error") or message["errorDetail"].get("message", ""))
        yield message


def _output(response: http.client.HTTPResponse, deadline: float = float("inf")) -> str:
    data = b""
    while len(data) < MAX_OUTPUT_BYTES and time.monotonic() < deadline:
        chunk = response.read1(65536)
        if not chunk:
            return unframe(data)
        data += chunk
    # Half a line could hold half a secret, which redaction would miss.
    return unframe(data).rpartition("\n")[0]


def unframe(data: bytes) -> str:
    """Without a TTY, Docker puts eight bytes before each piece of output."""
    pieces = []
    at = 0
    while data[at : at + 4] in (b"\0\0\0\0", b"\1\0\0\0", b"\2\0\0\0"):
        end = at + 8 + int.from_bytes(data[at + 4 : at + 8], "big")
        pieces.append(data[at + 8 : end])
        at = end
    return b"".join([*pieces, data[at:]]).decode(errors="replace").replace("\r\n", "\n")


def _kill(pid: int, container: str) -> None:
    """Ends a process that Docker has no call for, if its cgroup proves it to be the container's."""
    with contextlib.suppress(OSError), open(f"/proc/{pid}/cgroup") as groups:
        if len(container) == 64 and container in groups.read():
            os.kill(pid, 9)


def _unix_time(stamp: str) -> float:
    """Reads Docker's RFC 3339, which is in UTC and has up to nine decimals."""
    whole, _, fraction = stamp.rstrip("Z").partition(".")
    parts = [int(part) for part in whole.replace("T", "-").replace(":", "-").split("-")]
    return calendar.timegm(tuple(parts)) + float(f"0.{fraction or 0}")
