"""Has konlet run the VM's declaration, and confirms that it does. Runs on the VM, as root.

Arguments: the declaration's SHA-256, and the seconds that this may take.
`systemctl start` succeeds whatever konlet then does, so only the containers are believed.
"""

from __future__ import annotations

import base64
import fcntl
import hashlib
import http.client
import json
import os
import re
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import closing, suppress
from typing import Any, Iterator

import yaml  # type: ignore[import-untyped,unused-ignore]

UNIT = "konlet-startup"
MOUNTS = "/mnt/disks/gce-containers-mounts"
RESTART_POLICIES = {"Always": "always", "OnFailure": "on-failure", "Never": "no"}
GOOGLE_REGISTRY = re.compile(r"(gcr\.io|[^/]+\.gcr\.io|[^/]+\.pkg\.dev)/", re.IGNORECASE)
MISSING_IMAGE = re.compile(r"not found|(manifest|name) unknown|repository does not exist|invalid reference")
PATIENCE_SECONDS = 90  # New IAM grants and NAT take about a minute.
SHORTEST_SECRET = 8
DEPLOYMENT_FAILED = 3


class DeployError(Exception):
    """The reason, after any log lines that explain it."""


def say(text: str) -> None:
    # A dropped connection must not end this between the stop and the start.
    with suppress(OSError):
        os.write(sys.stdout.fileno(), f"{text}\n".encode(errors="replace"))


def run(*command: str, timeout: float = 60) -> tuple[bool, str]:
    """Whether the command succeeded, and all that it printed."""
    try:
        result = subprocess.run(
            command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, timeout=timeout
        )
    except subprocess.TimeoutExpired:
        return False, f"{command[0]} did not finish in {timeout:.0f} s"
    return result.returncode == 0, result.stdout.decode(errors="replace").strip()


def output(*command: str, timeout: float = 60) -> str:
    succeeded, text = run(*command, timeout=timeout)
    if not succeeded:
        raise DeployError(f"{' '.join(command[:2])} failed: {text}")
    return text


def http_get(host: str, path: str, timeout: float, headers: dict[str, str]) -> tuple[int, bytes]:
    with closing(http.client.HTTPConnection(host, timeout=timeout)) as connection:
        connection.request("GET", path, headers=headers)
        response = connection.getresponse()
        return response.status, response.read(1 << 20)


def inspect(kind: str, name: str) -> Any:
    return json.loads(output("docker", kind, "inspect", name))[0]


def unit_state() -> dict[str, str]:
    text = output("systemctl", "show", UNIT, "--property=LoadState,ActiveState,SubState,Result,Job,FragmentPath")
    return dict(line.partition("=")[::2] for line in text.splitlines())


def read_yaml(text: bytes) -> Any:
    """As konlet reads it: but for null, every scalar stays the text that it was."""
    loader = yaml.SafeLoader(text)
    loader.yaml_implicit_resolvers = {
        first: [(tag, pattern) for tag, pattern in resolvers if tag.endswith((":null", ":merge"))]
        for first, resolvers in loader.yaml_implicit_resolvers.items()
    }
    return loader.get_single_data()


def read_env(entries: list[str] | None) -> dict[str, str]:
    return dict(entry.partition("=")[::2] for entry in entries or [])


def is_true(text: str | None) -> bool:
    return str(text).lower() in ("true", "yes", "y", "on")


class Declaration:
    """What konlet would run."""

    def __init__(self, text: bytes) -> None:
        try:
            spec = read_yaml(text)["spec"]
            (container,) = spec["containers"]
            self.name: str = container.get("name") or ""
            self.image: str = container["image"]
            self.restart_policy = RESTART_POLICIES[spec.get("restartPolicy") or "Always"]
            self.command = self._words(container.get("command"))
            self.args = self._words(container.get("args"))
            self.env = read_env([f"{entry['name']}={entry.get('value') or ''}" for entry in container.get("env") or []])
            volumes = {volume["name"]: volume for volume in spec.get("volumes") or []}
            self.binds = [self._bind(volumes[mount["name"]], mount) for mount in container.get("volumeMounts") or []]
            privileged = (container.get("securityContext") or {}).get("privileged")
            self.flags = [is_true(flag) for flag in (privileged, container.get("stdin"), container.get("tty"))]
        except (yaml.YAMLError, AttributeError, KeyError, TypeError, ValueError) as error:
            # The error's own text may quote an env value.
            raise DeployError(
                "konlet would refuse this declaration, so nothing was touched. It has to be YAML with one container,"
                " an image, lists for command and args, a volume for each mount, and Always, OnFailure or Never."
            ) from error

    @staticmethod
    def _words(words: Any) -> list[str] | None:
        if isinstance(words, str):
            raise TypeError
        return None if words is None else [word or "" for word in words]

    @staticmethod
    def _bind(volume: Any, mount: Any) -> str:
        if volume.get("hostPath"):
            source = volume["hostPath"]["path"]
        elif volume.get("emptyDir"):
            source = f"{MOUNTS}/tmpfss/{volume['name']}"
        else:
            source = f"{MOUNTS}/gce-persistent-disks/{volume['gcePersistentDisk']['pdName']}"
        return f"{source}:{mount['mountPath']}{':ro' if is_true(mount.get('readOnly')) else ''}"

    def differences(self, container: Any) -> list[str]:
        """The ways in which a container is not this declaration, allowing for what Docker takes from the image."""
        config, host = container["Config"], container["HostConfig"]
        image = inspect("image", container["Image"]).get("Config") or {}
        entrypoint = image.get("Entrypoint") if self.command is None else self.command
        args = self.args if self.args or self.command else image.get("Cmd")
        matches = {
            "name": container["Name"][:-4] == f"/klt-{self.name}-",
            "image": config["Image"] == self.image,
            "command": (config["Entrypoint"] or []) == ([] if entrypoint == [""] else entrypoint or []),
            "args": (config["Cmd"] or []) == (args or []),
            "env": read_env(config.get("Env")) == {**read_env(image.get("Env")), **self.env},
            "mounts": sorted(host["Binds"] or []) == sorted(self.binds),
            "flags": [host["Privileged"], config["OpenStdin"], config["Tty"]] == self.flags,
            "restart policy": host["RestartPolicy"]["Name"] == self.restart_policy,
        }
        return [field for field, same in matches.items() if not same]

    def is_completed(self, container: Any) -> bool:
        state = container["State"]
        return self.restart_policy != "always" and (state["Status"], state["ExitCode"]) == ("exited", 0)

    def quote(self, title: str, text: str) -> str:
        """The last lines of a log, less env values. Konlet prints the whole of a declaration that it cannot parse."""
        text = re.sub(r"(?s)(container declaration ').*(': yaml)", r"\1[redacted]\2", text)
        values = {line.strip() for value in self.env.values() for line in value.splitlines()}
        values |= {json.dumps(value)[1:-1] for value in values}
        for value in sorted(values, key=len, reverse=True):
            if len(value) >= SHORTEST_SECRET:
                text = text.replace(value, "[redacted]")
        lines = "".join(f"  | {line[:300]}\n" for line in text[-2500:].splitlines()[-20:])
        return f"{title}:\n{lines}" if lines else ""


class Restart:
    def __init__(self, sha256: str, seconds: float) -> None:
        self.deadline = time.monotonic() + seconds
        self.declaration = Declaration(self.wait_for_declaration(sha256))
        self.options: Any = json.loads(self.metadata("attributes/container-vm-konlet") or "{}")

    def polls(self, subject: str, interval: float = 0.2) -> Iterator[None]:
        """A loop that says what it waits for once that takes a while, and fails at the deadline."""
        announce_at = time.monotonic() + 2
        while True:
            yield
            if time.monotonic() > self.deadline:
                raise DeployError(f"timed out waiting for {subject}")
            if time.monotonic() > announce_at:
                say(f"waiting for {subject}")
                announce_at = float("inf")
            time.sleep(interval)

    def metadata(self, path: str) -> bytes:
        """Empty if there is no such key."""
        host = os.environ.get("GCE_METADATA_HOST", "metadata.google.internal")
        for _ in self.polls("the metadata server", 1):
            with suppress(OSError, http.client.HTTPException):
                status, body = http_get(host, f"/computeMetadata/v1/instance/{path}", 10, {"Metadata-Flavor": "Google"})
                if status in (200, 404):
                    break
        return body if status == 200 else b""

    def wait_for_declaration(self, sha256: str) -> bytes:
        for _ in self.polls("the VM to see the new gce-container-declaration", 0.5):
            text = self.metadata("attributes/gce-container-declaration")
            if hashlib.sha256(text).hexdigest() == sha256:
                break
        return text

    def wait_for_konlet(self) -> dict[str, str]:
        for _ in self.polls("konlet, which runs after the startup script"):
            unit = unit_state()
            # Older systemd calls no job "0". Between failed runs, 30 s apart, the unit is "activating".
            resting = unit.get("Job", "") in ("", "0") and unit["ActiveState"] in ("inactive", "failed")
            if resting or unit["SubState"] == "auto-restart":
                break
        return unit

    def containers(self) -> list[Any]:
        """Those that a konlet run removes."""
        names = output("docker", "ps", "--all", "--format={{.Names}}").split()
        return [inspect("container", name) for name in names if name[:4] == "klt-" or name == self.declaration.name]

    def deployed_container(self) -> Any:
        """The container that already runs the declaration, or None."""
        self.wait_for_konlet()
        found = self.containers()
        if len(found) != 1 or self.declaration.differences(found[0]):
            return None
        return found[0] if found[0]["State"]["Status"] == "running" or self.declaration.is_completed(found[0]) else None

    def deploy(self) -> None:
        container = self.deployed_container()
        if not container:
            self.pull()
            # Konlet retries a failed run by itself, and may just have succeeded.
            container = self.deployed_container()
        # Calls off such a retry, which would kill the container or hold up a start.
        output("systemctl", "stop", UNIT)
        if container:
            say(f"{container['Name'][1:]} already runs this declaration")
        self.confirm(container or self.swap())

    def pull(self) -> None:
        image = self.declaration.image
        say(f"pulling {image}")
        give_up_at = min(time.monotonic() + PATIENCE_SECONDS, self.deadline)
        with tempfile.TemporaryDirectory() as folder:
            with open(f"{folder}/config.json", "w") as config:
                json.dump({"auths": self.registry_logins()}, config)
            while True:
                seconds_left = max(self.deadline - time.monotonic(), 10)
                pulled, text = run("docker", "--config", folder, "pull", "--quiet", "--", image, timeout=seconds_left)
                if pulled:
                    return
                if MISSING_IMAGE.search(text) or time.monotonic() > give_up_at:
                    raise DeployError(f"cannot pull {image}, so nothing was stopped: {text[-1000:]}")
                say(f"trying again after: {text[-300:]}")
                time.sleep(10)

    def registry_logins(self) -> dict[str, dict[str, str]]:
        registry = GOOGLE_REGISTRY.match(self.declaration.image)
        if not registry:
            return {}
        token = self.metadata("service-accounts/default/token")
        if not token:
            raise DeployError(f"konlet pulls from {registry[1]} only on a VM that has a service account; give it one")
        login = f"oauth2accesstoken:{json.loads(token)['access_token']}"
        return {registry[1]: {"auth": base64.b64encode(login.encode()).decode()}}

    def swap(self) -> Any:
        old = self.containers()
        running = [container["Name"][1:] for container in old if container["State"]["Running"]]
        grace = int(self.options.get("stopGracePeriodSeconds", 10))
        started_at = time.time()
        try:
            if running:
                say(f"stopping {', '.join(running)}")
                output("docker", "stop", "-t", str(grace), *running, timeout=grace + 60)
            say(f"starting {UNIT}")
            # The unit wants the startup script, which would otherwise run again while nothing serves.
            output("systemctl", "start", "--no-block", "--job-mode=ignore-dependencies", UNIT)
            if self.wait_for_konlet()["Result"] != "success":
                raise DeployError("konlet failed; it tries again every 30 s")
            # A new id is what proves a fresh run: konlet also exits 0 when it cannot read the metadata.
            new = [container for container in self.containers() if container["Id"] not in {c["Id"] for c in old}]
            if not new:
                raise DeployError("konlet ran, but made no container")
        except DeployError as error:
            journal = run("journalctl", "--quiet", f"--unit={UNIT}", f"--since=@{started_at:.6f}", "--output=cat")[1]
            # Konlet removes the old container only part of the way through, so it may still be there.
            restored = [c for c in old if c["State"]["Running"] and run("docker", "start", c["Id"])[0]]
            outcome = "The previous container runs again." if restored else "No container runs."
            raise DeployError(f"{self.declaration.quote(f'journal of {UNIT}', journal)}{error}. {outcome}") from error
        differences = self.declaration.differences(new[0])
        if differences:
            raise DeployError(f"konlet's container differs from the declaration in: {', '.join(differences)}")
        return new[0]

    def confirm(self, container: Any) -> None:
        name, check = container["Name"][1:], self.options.get("healthCheck")
        first_seen = time.monotonic()
        try:
            for _ in self.polls(f"{name} to {'pass its health check' if check else 'settle'}", 0.5):
                current = inspect("container", container["Id"])
                if self.declaration.is_completed(current):
                    return say(f"{name} has completed")
                state = current["State"]
                if state["Status"] != "running":
                    raise DeployError(f"{name} exited with status {state['ExitCode']}")
                if current["RestartCount"] != container["RestartCount"]:
                    raise DeployError(f"{name} exited, and Docker keeps restarting it")
                if self.has_passed(current, check, time.monotonic() - first_seen):
                    return say(f"{name} is up")
        except DeployError as error:
            logs = self.declaration.quote("last log lines", run("docker", "logs", "--tail=20", container["Id"])[1])
            shown = logs if self.options.get("reportLogs", True) else ""
            raise DeployError(f"{shown}{error}. Konlet does not roll back: fix it or revert.") from error

    def has_passed(self, container: Any, check: Any, seconds_up: float) -> bool:
        if check:
            problem = probe(container, check)
            if problem and seconds_up > check.get("startupSeconds", 60):
                raise DeployError(f"{container['Name'][1:]} failed its health check: {problem}")
            return not problem
        health = (container["State"].get("Health") or {}).get("Status")
        if health == "unhealthy":
            raise DeployError(f"{container['Name'][1:]} failed its image's health check")
        return bool(health == "healthy" if health else seconds_up >= self.options.get("settleSeconds", 5))


def probe(container: Any, check: Any) -> str | None:
    """What is wrong, if anything. Konlet's containers are on the host's network."""
    timeout = check.get("timeoutSeconds", 5)
    try:
        if "http" in check:
            status, _ = http_get(f"127.0.0.1:{check['http']['port']}", check["http"].get("path", "/"), timeout, {})
            return None if 200 <= status < 400 else f"HTTP {status}"
        if "tcp" in check:
            socket.create_connection(("127.0.0.1", check["tcp"]["port"]), timeout).close()
            return None
    except (OSError, http.client.HTTPException) as error:
        return str(error) or "no answer"
    passed, _ = run("docker", "exec", container["Id"], *check["command"], timeout=timeout)
    return None if passed else "the command did not exit 0"


def main(sha256: str, seconds: str) -> int:
    try:
        unit = unit_state()
        if unit["LoadState"] != "loaded":
            raise DeployError(
                f"this VM's image has no {UNIT} service, so nothing reads gce-container-declaration. Use the agent"
                " runtime, or an x86 Container-Optimized OS image that still has konlet."
            )
        with open(unit["FragmentPath"]) as lock:
            # After a dropped connection, the previous attempt may still be at work.
            fcntl.flock(lock, fcntl.LOCK_EX)
            Restart(sha256, float(seconds)).deploy()
    except DeployError as error:
        say(str(error))
        return DEPLOYMENT_FAILED
    say(f"confirmed {sha256}")
    return 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
