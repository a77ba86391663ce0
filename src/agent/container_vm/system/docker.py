"""The Docker Engine API, as far as the agent needs it."""

from __future__ import annotations

import base64
import calendar
import contextlib
import http.client
import json
import os
import re
import socket
import time
from dataclasses import dataclass
from typing import Any, Callable, Iterator
from urllib.parse import quote, urlencode

from ..spec.errors import Failure
from ..spec.reference import Reference
from . import processes, waiting
from .docker_output import read_output, unframe
from .listing import Listing

SOCKET = "/var/run/docker.sock"
PID_FILE = "/var/run/docker.pid"
# Below this, Docker leaves the mounts inside a read-only one writable. Docker 20.10 speaks only up to 1.41.
API_VERSION = (1, 44)
PULL_STALL_SECONDS = 120
LOOK_UP_SECONDS = 10
EXEC_START_SECONDS = 30
# Docker keeps a long line in pieces of this size, and counts pieces, not lines.
LOG_PIECE_BYTES = 16 * 1024
LOG_PIECES = 100
EMPTY_TAR = bytes(1024)
# Left by a stop that Docker could not record, as on a full disk. It blocks the container's name until it is removed.
STALE_ENDPOINT = re.compile(r"endpoint with name (\S+) already exists in network (\w+)")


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
class LiveState:
    """A container as Docker sees it now."""

    status: str
    pid: int
    exit_code: int
    was_out_of_memory: bool
    started_at: float
    env: list[str]
    # The grace period that it was created with.
    grace_seconds: int
    # By their paths in the container: the host path and whether it is read-only, and the name of a Docker volume.
    binds: dict[str, tuple[str, bool]]
    volumes: dict[str, str]
    # Only a running container with a network of its own has one.
    address: str = ""
    is_on_host_network: bool = False

    @property
    def is_running(self) -> bool:
        return self.status in ("running", "paused")


class Connection(http.client.HTTPConnection):
    """One connection to Docker. Another thread may `abort` it, which makes Docker drop the request."""

    def __init__(self, timeout: float | None) -> None:
        super().__init__("docker")
        self._socket = socket.socket(socket.AF_UNIX)
        self._socket.settimeout(timeout)

    def connect(self) -> None:
        self._socket.connect(SOCKET)
        self.sock = self._socket

    def abort(self) -> None:
        with contextlib.suppress(OSError):
            self._socket.shutdown(socket.SHUT_RDWR)
        self._socket.close()


class Docker:
    def __init__(self) -> None:
        self._prefix = ""
        self._listing = Listing(self._list)
        # By id: what `state_of` last found.
        self._known: dict[str, LiveState] = {}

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
        """Newest first."""
        return self._listing.items(self.epoch())

    def _list(self, ids: list[str]) -> list[dict[str, Any]]:
        filters = f"&filters={quote(json.dumps({'id': ids}))}" if ids else ""
        listed = list(self._json("GET", f"/containers/json?all=1{filters}"))
        kept = {each["Id"] for each in listed}
        for container in ids or [each for each in list(self._known) if each not in kept]:
            self._known.pop(container, None)
        return listed

    @contextlib.contextmanager
    def _changing(self, container: str) -> Iterator[None]:
        """The event comes a moment later, and the next snapshot must not be older than what the agent has done."""
        try:
            yield
        finally:
            self._listing.note_change(container)
            self._known.pop(container, None)

    def state_of(self, listed: dict[str, Any]) -> LiveState | None:
        """As `inspect`, for an item of `containers`. It asks only about those that may have changed.

        The list's own word goes stale when a full disk keeps Docker from saving it, so it is not enough that it agrees.
        """
        known = self._known.get(listed["Id"])
        if known and known.status == listed["State"] and (not known.pid or os.path.exists(f"/proc/{known.pid}")):
            return known
        live = self.inspect(listed["Id"])
        if live:
            self._known[listed["Id"]] = live
        return live

    def inspect(self, container: str) -> LiveState | None:
        found = self._unless_gone("GET", f"/containers/{container}/json")
        if found is None:
            return None
        state, config = found["State"], found["Config"]
        mounts = {mount["Destination"]: mount for mount in found.get("Mounts") or []}
        return LiveState(
            status=state["Status"],
            pid=state["Pid"],
            exit_code=state["ExitCode"],
            was_out_of_memory=state["OOMKilled"],
            started_at=_unix_time(state["StartedAt"]),
            env=config.get("Env") or [],
            grace_seconds=config.get("StopTimeout", 10),
            binds={path: (each["Source"], not each["RW"]) for path, each in mounts.items() if each["Type"] == "bind"},
            address=(found["NetworkSettings"].get("Networks") or {}).get("bridge", {}).get("IPAddress", ""),
            is_on_host_network=found["HostConfig"]["NetworkMode"] == "host",
            volumes={path: each["Name"] for path, each in mounts.items() if each["Type"] == "volume"},
        )

    def create(self, name: str, body: dict[str, Any]) -> str:
        try:
            container = str(self._json("POST", f"/containers/create?name={name}", body)["Id"])
        except Failure:
            self._listing.forget()
            raise
        self._listing.note_change(container)
        return container

    def start(self, container: str) -> None:
        """Other services start meanwhile."""
        with self._changing(container), waiting.aside():
            self._start(container)

    def _start(self, container: str) -> None:
        try:
            self._json("POST", f"/containers/{container}/start")
        except DockerError as error:
            stale = STALE_ENDPOINT.search(error.reason)
            if not stale:
                raise
            self._json("POST", f"/networks/{stale[2]}/disconnect", {"Container": stale[1], "Force": True})
            self._json("POST", f"/containers/{container}/start")

    def stop(self, container: str, grace_seconds: int) -> None:
        with self._changing(container):
            self._unless_gone("POST", f"/containers/{container}/stop?t={grace_seconds}", timeout=grace_seconds + 60)

    def rename(self, container: str, name: str) -> None:
        with self._changing(container), contextlib.suppress(DockerError):  # It may have that name already.
            self._json("POST", f"/containers/{container}/rename?name={name}")

    def signal(self, container: str, signal: str) -> None:
        with contextlib.suppress(DockerError):  # It may have just ended.
            self._json("POST", f"/containers/{container}/kill?signal={quote(signal)}")

    def remove(self, container: str) -> None:
        """Its anonymous volumes stay: they may hold the only copy of someone's data."""
        with self._changing(container):
            self._unless_gone("DELETE", f"/containers/{container}?force=1")
        # A daemon that went down in the middle of a start has lost track of the process, which still holds its ports.
        processes.kill_all(container)

    def discard(self, container: str) -> None:
        """Removes one that was never started, with its anonymous volumes."""
        with self._changing(container):
            self._unless_gone("DELETE", f"/containers/{container}?v=1")

    def logs(self, container: str) -> str:
        """Its last lines, each of them whole: half a line could hold half a secret, which redaction would miss."""
        path = f"/containers/{container}/logs?stdout=1&stderr=1&tail={LOG_PIECES}"
        with self._open("GET", path, Connection(10)) as body:
            data = body.read()
        text = unframe(data)
        is_cut = text.count("\n") + len(data) // LOG_PIECE_BYTES + 1 >= LOG_PIECES
        return text.partition("\n")[2] if is_cut else text

    def file_mode(self, container: str, path: str) -> int | None:
        """A file's mode in Go's form, or None if the container has no such file."""
        with _unless_missing(), self._open("HEAD", _archive(container, path), Connection(30)) as response:
            return int(json.loads(base64.b64decode(response.getheader("X-Docker-Container-Path-Stat", "")))["mode"])
        return None

    def archive(self, container: str, path: str) -> bytes:
        """A file of the container as a tar archive. Empty if it has no such file."""
        with _unless_missing(), self._open("GET", _archive(container, path), Connection(30)) as response:
            return response.read()
        return b""

    def volume_folder(self, name: str) -> str:
        """Where its data is. Empty if there is no such volume."""
        return str((self._unless_gone("GET", f"/volumes/{quote(name)}") or {}).get("Mountpoint", ""))

    def remove_volume(self, name: str) -> None:
        self._unless_gone("DELETE", f"/volumes/{quote(name)}")

    def execute(
        self, container: str, command: list[str], timeout: float, env: list[str] | None = None
    ) -> tuple[int | None, str]:
        """The command's exit status, or None if it ran out of time, and its output.

        As in Docker's own checks, its time begins once it has started. On a busy VM that alone can take seconds.
        """
        body = {"Cmd": command, "Env": env, "AttachStdout": True, "AttachStderr": True}
        run = self._json("POST", f"/containers/{container}/exec", body)["Id"]
        deadline, output = time.monotonic() + EXEC_START_SECONDS, ""
        with contextlib.suppress(DockerDown), self._open(
            "POST", f"/exec/{run}/start", Connection(timeout), {}
        ) as response:
            if self._follow_command(run, deadline, until_started=True) == (None, 0):
                raise DockerError(504, f"Docker did not start the command within {EXEC_START_SECONDS} s")
            deadline = time.monotonic() + timeout
            output = read_output(response, deadline)
        status, pid = self._follow_command(run, deadline)
        if status is None:
            processes.kill_command(container, pid)
        return status, output

    def _follow_command(self, run: str, deadline: float, until_started: bool = False) -> tuple[int | None, int]:
        """Gives its exit status, if it has ended, and its process."""
        while True:
            result = self._json("GET", f"/exec/{run}/json")
            status, pid = None if result["Running"] else result["ExitCode"], result["Pid"]
            if status is not None or (until_started and pid) or time.monotonic() > deadline:
                return status, pid
            time.sleep(0.05)

    def image(self, name: str) -> dict[str, Any] | None:
        found: dict[str, Any] | None = self._unless_gone("GET", f"/images/{quote(name, '/:@')}/json")
        return found

    def tag(self, image_id: str, name: Reference) -> None:
        self._json("POST", f"/images/{image_id}/tag?{urlencode({'repo': name.name, 'tag': name.tag})}")

    def has_mirror(self) -> bool:
        """Whether it asks another registry first for Docker Hub's images."""
        return bool((self._json("GET", "/info").get("RegistryConfig") or {}).get("Mirrors"))

    def digest_in_registry(self, image: Reference) -> str:
        """What a public tag means now. Nothing is pulled."""
        path = f"/distribution/{quote(str(image), '/:')}/json"
        return str(self._json("GET", path, timeout=LOOK_UP_SECONDS)["Descriptor"]["digest"])

    def remove_image(self, name: str) -> None:
        self._unless_gone("DELETE", f"/images/{quote(name, '/:@')}")

    def import_empty_image(self, name: str) -> None:
        with self._open("POST", f"/images/create?fromSrc=-&repo={quote(name)}", Connection(60), EMPTY_TAR) as response:
            list(_messages(response))

    def pull(
        self, image: Reference, login: dict[str, str], connection: Connection, on_download: Callable[[], None]
    ) -> None:
        query = urlencode({"fromImage": image.name, "tag": image.digest or image.tag})
        headers = {"X-Registry-Auth": base64.urlsafe_b64encode(json.dumps(login).encode()).decode()}
        with self._open("POST", f"/images/create?{query}", connection, headers=headers) as response:
            for message in _messages(response):
                if message.get("status") == "Downloading":
                    on_download()

    def follow_events(self, label: str, notify: Callable[[], None]) -> None:
        """Calls `notify` whenever a container with `label` ends or is removed, and when Docker comes or goes."""
        filters = json.dumps({"type": ["container"], "label": [label], "event": ["start", "die", "destroy"]})
        while True:
            with contextlib.suppress(Failure), self._open(
                "GET", f"/events?filters={quote(filters)}", Connection(None)
            ) as body:
                self._listing.forget()
                notify()
                for event in _messages(body):
                    self._listing.note_change(event["Actor"]["ID"])
                    if event["Action"] != "start":
                        notify()
            self._prefix = ""
            self._listing.forget()
            notify()
            time.sleep(0.5)

    def _negotiate(self) -> str:
        prefix = self._prefix
        if not prefix:
            with _exchange(Connection(10), "GET", "/version", None, {}) as response:
                offered = json.load(response)
            oldest, newest = (tuple(map(int, offered[key].split("."))) for key in ("MinAPIVersion", "ApiVersion"))
            prefix = self._prefix = "/v{}.{}".format(*max(oldest, min(API_VERSION, newest)))
        return prefix

    @contextlib.contextmanager
    def _open(
        self, method: str, path: str, connection: Connection, body: object = None, headers: dict[str, str] | None = None
    ) -> Iterator[http.client.HTTPResponse]:
        with contextlib.closing(connection), _exchange(
            connection, method, self._negotiate() + path, body, headers or {}
        ) as response:
            yield response

    def _json(self, method: str, path: str, body: object = None, timeout: float = 120) -> Any:
        with self._open(method, path, Connection(timeout), body) as response:
            return json.loads(response.read() or "null")

    def _unless_gone(self, method: str, path: str, timeout: float = 120) -> Any:
        with _unless_missing():
            return self._json(method, path, timeout=timeout)
        return None


@contextlib.contextmanager
def _unless_missing() -> Iterator[None]:
    try:
        yield
    except DockerError as error:
        if error.status != 404:
            raise


def _archive(container: str, path: str) -> str:
    return f"/containers/{container}/archive?{urlencode({'path': path})}"


@contextlib.contextmanager
def _exchange(
    connection: Connection, method: str, path: str, body: object, headers: dict[str, str]
) -> Iterator[http.client.HTTPResponse]:
    # A new connection each time: a daemon that is shutting down refuses those, but still answers on old ones.
    content = body if body is None or isinstance(body, bytes) else json.dumps(body).encode()
    content_type = "application/x-tar" if isinstance(body, bytes) else "application/json"
    try:
        connection.request(method, path, content, {"Content-Type": content_type, **headers})
        with connection.getresponse() as response:
            if response.status >= 400:
                raise DockerError(response.status, _reason(response.read()))
            yield response
    except (OSError, http.client.HTTPException, json.JSONDecodeError) as error:
        raise DockerDown(error) from None
    finally:
        connection.abort()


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


def _unix_time(stamp: str) -> float:
    """Reads Docker's RFC 3339, which is in UTC and has up to nine decimals."""
    whole, _, fraction = stamp.rstrip("Z").partition(".")
    parts = [int(part) for part in whole.replace("T", "-").replace(":", "-").split("-")]
    return calendar.timegm(tuple(parts)) + float(f"0.{fraction or 0}")
