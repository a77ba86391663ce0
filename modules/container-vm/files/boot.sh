#!/bin/sh
# Starts the container-vm agent. cloud-init runs this at every boot.
# A change here reaches a VM only when it reboots, so whatever can live in the agent does.
set -eu

metadata() {
  path=$1
  shift
  curl --silent --fail --noproxy '*' --max-time 10 --retry 5 --header 'Metadata-Flavor: Google' "$@" \
    "http://${GCE_METADATA_HOST:-metadata.google.internal}/computeMetadata/v1/instance/$path"
}

report_unusable_python() {
  message='The agent needs python3, version 3.8 or later, and this boot image has none that works.'
  message="$message Use a Container-Optimized OS image."
  echo "container-vm: $message" >&2
  now=$(date +%s)
  status=$(
    printf '{"format":1,"instanceId":"%s","bootId":"%s","time":%s,"agent":"","wanted":"%s","running":"",' \
      "$(metadata id | tr -cd 0-9)" "$(cat /proc/sys/kernel/random/boot_id)" "$now" \
      "$(metadata attributes/container-vm-revision | tr -cd 0-9a-f)"
    printf '"state":"failed","attempt":1,"attemptTime":%s,"failure":"final","message":"%s"}' "$now" "$message"
  )
  metadata guest-attributes/container-vm/status --request PUT --data-binary "$status"
}

if ! python3 -I -c 'import hashlib, http.client, json, sys; sys.exit(sys.version_info < (3, 8))'; then
  report_unusable_python
  exit 1
fi

mkdir -p /run/container-vm /etc/systemd/system
chmod 700 /run/container-vm
echo "GCE_METADATA_HOST=${GCE_METADATA_HOST:-metadata.google.internal}" >/run/container-vm/environment

cat >/run/container-vm/launcher.py <<'END_OF_LAUNCHER'
"""Runs the agent that the metadata holds or, if that one cannot start, the last one that could.

The agent runs in this process, as `container_vm.__main__.main(launch)`. A VM keeps its launcher until it reboots,
so every later agent has to work with this `Launch`.
"""

from __future__ import annotations

import contextlib
import hashlib
import http.client
import importlib
import json
import os
import shutil
import signal
import sys
import time
from pathlib import Path
from typing import NoReturn

RUN = Path("/run/container-vm")
PROVEN = Path("/var/lib/container-vm/agent.json")
START_SECONDS = 30
MAX_SILENT_DEATHS = 3


class Launch:
    """What the launcher tells an agent, and what an agent may ask of it."""

    def __init__(self, bundle: bytes, rejected_version: str, rejected_error: str) -> None:
        self.version = version_of(bundle)
        self.rejected_version = rejected_version
        self.rejected_error = rejected_error
        self.has_started = False
        self._bundle = bundle

    def started(self) -> None:
        """Makes this agent the one to fall back on."""
        signal.alarm(0)
        self.has_started = True
        write(RUN / f"{self.version}.starts", b"")
        for path in (RUN / PROVEN.name, PROVEN):
            if read(path) != self._bundle:
                with contextlib.suppress(OSError):  # A full disk must not stop an agent that works.
                    write(path, self._bundle)

    def relaunch(self) -> NoReturn:
        """Starts over in this process, which picks up new code."""
        signal.alarm(0)
        os.execv(sys.executable, [sys.executable, "-I", "-B", __file__])


def version_of(bundle: bytes) -> str:
    return hashlib.sha256(bundle).hexdigest()[:12]


def read(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError:
        return b""


def write(path: Path, content: bytes) -> None:
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    draft = path.with_name(path.name + ".new")
    with draft.open("wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
    draft.replace(path)


def metadata(path: str, put: str | None = None) -> bytes:
    """The server's answer, or nothing if three tries bring none."""
    host = os.environ.get("GCE_METADATA_HOST") or "metadata.google.internal"
    for _ in range(3):
        connection = http.client.HTTPConnection(host, timeout=5)
        with contextlib.suppress(OSError, http.client.HTTPException), contextlib.closing(connection):
            method = "GET" if put is None else "PUT"
            connection.request(method, f"/computeMetadata/v1/instance/{path}", put, {"Metadata-Flavor": "Google"})
            response = connection.getresponse()
            if response.status == 200:
                return response.read()
        time.sleep(0.5)
    return b""


def rejection(bundle: bytes) -> str:
    """Why this code could not start earlier in this boot, if so."""
    version = version_of(bundle)
    if len(read(RUN / f"{version}.starts")) >= MAX_SILENT_DEATHS:
        return f"it died {MAX_SILENT_DEATHS} times while starting"
    return read(RUN / f"{version}.error").decode()


def unpack(bundle: bytes) -> Path:
    folder = RUN / "code"
    shutil.rmtree(folder, ignore_errors=True)
    for name, text in json.loads(bundle)["files"].items():
        write(folder / "container_vm" / Path(name).name, text.encode())
    return folder


def give_up_waiting(_signal: int, _frame: object) -> NoReturn:
    raise TimeoutError(f"it did not start within {START_SECONDS} s")


def run(bundle: bytes, launch: Launch) -> None:
    starts = RUN / f"{launch.version}.starts"
    if bundle != read(RUN / PROVEN.name):
        write(starts, read(starts) + b".")
    signal.signal(signal.SIGALRM, give_up_waiting)
    signal.alarm(START_SECONDS)
    try:
        sys.path.insert(0, str(unpack(bundle)))
        importlib.import_module("container_vm.__main__").main(launch)
        if not launch.has_started:
            raise RuntimeError("it ended without starting")
    except BaseException as error:
        if launch.has_started:
            raise
        reason = f"{type(error).__name__}: {error}"[:500]
        print(f"<3>Agent {launch.version} could not start: {reason!r}", file=sys.stderr, flush=True)
        write(RUN / f"{launch.version}.error", reason.encode(errors="replace"))
        launch.relaunch()


def report_no_agent(version: str, error: str) -> None:
    status = {
        "format": 1,
        "instanceId": metadata("id").decode(errors="replace"),
        "bootId": read(Path("/proc/sys/kernel/random/boot_id")).decode().strip(),
        "time": int(time.time()),
        "agent": "",
        "rejectedAgent": version,
        "agentError": error,
        "wanted": metadata("attributes/container-vm-revision").decode(errors="replace"),
        "running": "",
        "state": "failed",
        "attempt": 1,
        "attemptTime": int(time.time()),
        "failure": "final",
        "message": f"Agent {version} could not start ({error}), and this VM has no earlier one. "
        "Use another release of the library, or a newer Container-Optimized OS image.",
    }
    metadata("guest-attributes/container-vm/status", json.dumps(status, separators=(",", ":")))


def main() -> None:
    newest = metadata("attributes/container-vm-agent")
    error = rejection(newest)
    rejected = version_of(newest) if error else ""
    for bundle in (newest, read(RUN / PROVEN.name), read(PROVEN)):
        if bundle and not rejection(bundle):
            run(bundle, Launch(bundle, rejected, error))
            return
    if error:
        report_no_agent(rejected, error)
        time.sleep(15)  # Keeps restarts within the rate limit of guest attributes.
    sys.exit("<3>There is no agent to run: the metadata key container-vm-agent is unreadable or unusable.")


if __name__ == "__main__":
    main()
END_OF_LAUNCHER

cat >/etc/systemd/system/container-vm.service <<'END_OF_UNIT'
[Unit]
Description=Runs the containers that this VM's metadata declares
# Units stop in reverse order, so Docker and the network are still there when the agent stops its containers.
# The agent waits for cloud-init and the startup script itself, so that it can say that it is waiting.
Wants=network-online.target docker.service
After=network-online.target docker.service containerd.service
StartLimitIntervalSec=0

[Service]
EnvironmentFile=/run/container-vm/environment
# The launcher is an argument, not a program, because /run may be mounted noexec.
ExecStart=/usr/bin/env python3 -I -B /run/container-vm/launcher.py
SyslogIdentifier=container-vm
Restart=always
RestartSec=1
KillMode=mixed
TimeoutStopSec=3600
OOMScoreAdjust=-900
END_OF_UNIT

systemctl daemon-reload
systemctl start --no-block container-vm.service
