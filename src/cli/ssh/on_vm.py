"""What `container-vm exec`, `restart`, `stop`, `start` and `run` do on a VM, as root.

Its argument is the request, as JSON in base 64. It travels with each command, so it works whichever agent the VM has,
and with konlet.
"""

from __future__ import annotations

import base64
import json
import os
import re
import socket
import subprocess
import sys
from typing import Any, NamedTuple

CONTROL_SOCKET = "/run/container-vm/control.sock"
STATE_FILES = ("/run/container-vm/state.json", "/var/lib/container-vm/state.json")
KONLET_NAME = re.compile(r"/klt-(.+?)(?:-[0-9a-f]{12})?-[a-z]{4}")
CANNOT_RUN = 125
# What an agent from before `stop` and `start` answers to them.
UNKNOWN_REQUEST = "The agent does not know this request."


class Refusal(Exception):
    pass


class Container(NamedTuple):
    id: str
    # `web` for a service's main container, and `web/nginx` for another.
    name: str
    role: str
    # Empty for those of `container`, and for konlet's.
    service: str
    # Empty for konlet's.
    revision: str
    is_running: bool
    created: str


def docker(*arguments: str) -> str:
    done = subprocess.run(["docker", *arguments], stdin=subprocess.DEVNULL, capture_output=True, text=True)
    # `inspect` fails for a container that has just been removed, and still shows the others.
    if done.returncode != 0 and not done.stdout.startswith("[\n"):
        raise Refusal(f"Docker says: {done.stderr.strip()}")
    return done.stdout


def containers() -> list[Container]:
    ids = docker("ps", "--all", "--quiet").split()
    found = []
    for item in json.loads(docker("container", "inspect", *ids)) if ids else []:
        label, konlet_name = (item["Config"]["Labels"] or {}).get("container-vm"), KONLET_NAME.fullmatch(item["Name"])
        state = item["State"]["Running"], item["Created"]
        # An image that was committed from one of ours has the label too.
        if label and item["Name"].startswith("/container-vm-"):
            fields = json.loads(label)
            name, role, service = fields["name"], fields["role"], fields.get("service", "")
            name = f"{service}/{name}" if service and role not in ("main", "proxy") else name
            found.append(Container(item["Id"], name, role, service, fields["revision"], *state))
        elif konlet_name:
            found.append(Container(item["Id"], konlet_name[1], "main", "", "", *state))
    return [each for each in found if each.role != "holder"]


def good_revision() -> str:
    for path in STATE_FILES:
        try:
            with open(path) as file:
                return str(json.loads(json.load(file)["state"]["good"])["revision"])
        except (OSError, ValueError, KeyError, TypeError):
            continue
    return ""


def serving(found: list[Container], name: str, good: str, must_run: bool = True) -> Container:
    """During an overlap two containers have one name. This prefers the good revision's, and otherwise the older."""
    running = f"Running: {', '.join(sorted({each.name for each in found if each.is_running})) or 'none'}."
    named = [each for each in found if (each.name == name if name else each.role == "main")]
    # Those that do not run count too, or a command that was meant for one service would run in another.
    services = {each.service for each in named}
    if not name and len(services) > 1 and "" not in services:
        raise Refusal(f"The VM has several services, so name one. {running}")
    # A service's name wins over that of a sidecar of `container`. With no name, `container` is meant.
    service = max(services, default="") if name else min(services, default="")
    named = [each for each in named if each.service == service and (each.is_running or not must_run)]
    if not named:
        what = f"No container named {name} is running" if name else "The main container is not running"
        raise Refusal(f"{what}. {running}")
    return min(named, key=lambda each: (not each.is_running, each.revision != good, each.created))


def execute(request: dict[str, Any]) -> None:
    container = serving(containers(), request["container"], good_revision())
    options = ["--interactive", *(["--tty"] if request["tty"] else [])]
    options += [f"--{name}={request[name]}" for name in ("user", "workdir") if request.get(name)]
    os.write(1, request["mark"].encode())
    # As bytes, whatever the locale of the session is.
    words = [word.encode(errors="replace") for word in ["docker", "exec", *options, container.id, *request["command"]]]
    os.execvp("docker", words)


def ask_agent(request: dict[str, Any]) -> Any:
    verb = request["verb"]
    with socket.socket(socket.AF_UNIX) as agent:
        agent.settimeout(request["timeout"])
        try:
            agent.connect(CONTROL_SOCKET)
            agent.sendall(json.dumps({verb: request["container"]}).encode() + b"\n")
            with agent.makefile("rb") as answer:
                outcome = json.loads(answer.read())
        except socket.timeout:
            raise Refusal(f"No outcome within {request['timeout']} s. A {verb} that has begun goes on.") from None
        except (OSError, ValueError):
            advice = f"A {verb} that has begun goes on. See `journalctl -u container-vm` on the VM."
            raise Refusal(f"The agent does not answer. {advice}") from None
    if outcome["message"] == UNKNOWN_REQUEST:
        raise Refusal(f"The agent is from a release that has no `{verb}`. Upgrade first, by applying with this one.")
    return outcome


def restart_with_docker(request: dict[str, Any]) -> Any:
    """For konlet's container, which no agent supervises."""
    container = serving([each for each in containers() if not each.revision], request["container"], "", must_run=False)
    docker("restart", container.id)
    return {"done": True, "message": f"Docker has restarted container {container.name}."}


def main(request: dict[str, Any]) -> int:
    try:
        if "command" in request:
            execute(request)
        outcome = restart_with_docker(request) if request["direct"] else ask_agent(request)
    except Refusal as refusal:
        if "command" in request:
            print(f"error: {refusal}", file=sys.stderr)
            return CANNOT_RUN
        outcome = {"done": False, "message": str(refusal)}
    print(f"\n{json.dumps(outcome)}")
    return 0


if __name__ == "__main__":
    sys.exit(main(json.loads(base64.b64decode(sys.argv[-1]))))
