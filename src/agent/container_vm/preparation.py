"""The first half of a deploy: all that can be done while the old containers still serve.

Each step skips what is already done, so the same code resumes after a crash, and brings a release back after a reboot.
"""

from __future__ import annotations

import json
from dataclasses import asdict, replace
from typing import Any

from . import health, host
from .containers import LABEL, PREFIX, Found, Record
from .declaration import digest
from .docker import DockerError
from .errors import Failure
from .model import Container, Declaration, Secret
from .redaction import Redactor
from .reference import Reference
from .release import Member, Release, Say
from .secret_manager import Payload
from .services import Services
from .waiting import Waiter


class Preparation:
    def __init__(self, services: Services, declaration: Declaration, waiter: Waiter, say: Say) -> None:
        self._services = services
        self._declaration = declaration
        self._waiter = waiter
        self._say = say
        self._redactor = Redactor(value for each in declaration.containers for value in each.env.values())
        self._payloads: dict[Secret, Payload] = {}
        self._existing: list[Found] = []
        # By container name: those that can stay as they are, and the image ids of the others.
        self._kept: dict[str, Found] = {}
        self._image_ids: dict[str, str] = {}

    def run(self) -> Release:
        try:
            self._find_unchanged_containers()
            self._fetch_secrets()
            self._pull_images()
            self._mount_volumes()
            self._write_files()
            self._open_firewall()
            return Release(self._declaration, self._create_containers(), self._redactor)
        except OSError as error:
            raise Failure("transient", f"Cannot prepare the VM: {error}.") from None
        except Failure as failure:
            raise self._redactor.failure(failure) from None

    def _find_unchanged_containers(self) -> None:
        self._existing = self._services.containers.ours()
        network = "bridge" if self._declaration.has_ports else "host"
        for container in self._declaration.containers:
            name = _docker_name(container, network)
            found = next((found for found in self._existing if found.docker_name == name), None)
            if found and found.status in ("dead", "removing"):
                self._services.containers.remove_all([found])
            elif found:
                self._kept[container.name] = found
            if container.role == "holder":
                network = f"container:{found.id if found and container.name in self._kept else ''}"

    def _changed(self) -> list[Container]:
        return [container for container in self._declaration.containers if container.name not in self._kept]

    def _fetch_secrets(self) -> None:
        for container in self._changed():
            for secret in [*container.secrets.values(), *_secret_files(container).values()]:
                self._payload(secret)

    def _pull_images(self) -> None:
        by_pin = {found.record.pin: found.image_id for found in self._existing if found.record}
        by_pin.update(self._services.state.good_images)
        for container in self._changed():
            pin = self._pin(container)
            if container.role == "holder":
                by_pin[pin] = self._services.images.holder()
            elif pin not in by_pin or not self._services.docker.image(by_pin[pin]):
                by_pin[pin] = self._pull(container)
            self._image_ids[container.name] = by_pin[pin]

    def _mount_volumes(self) -> None:
        if self._declaration.mounts:
            self._say("Mounting volumes.")
            self._services.volumes.mount(self._declaration.mounts, self._waiter)

    def _write_files(self) -> None:
        for container in self._declaration.containers:
            for target, file in container.files.items():
                path = self._services.volumes.file_path(container, target)
                if container.name not in self._kept or not path.exists():
                    self._services.volumes.write_file(container, target, self._content(container, target))
                elif isinstance(file.content, Secret):
                    self._redactor.add_secret(path.read_bytes())

    def _open_firewall(self) -> None:
        # Docker opens published ports itself.
        if not self._declaration.has_ports:
            host.open_firewall()

    def _create_containers(self) -> list[Member]:
        members = []
        network = "bridge" if self._declaration.has_ports else "host"
        for container in self._declaration.containers:
            self._waiter.checkpoint()
            kept = self._kept.get(container.name)
            image_id = kept.image_id if kept else self._image_ids[container.name]
            image = self._services.docker.image(image_id) or {"Id": image_id}
            container_id = self._adopt(container, kept) if kept else self._create(container, image, network)
            check = container.health_check or health.of_image(image)
            pin, on_host = self._pin(container), network == "host"
            members.append(
                Member(container, container_id, pin, image_id, _digest(container, image), check, on_host, not kept)
            )
            if container.role == "holder":
                network = f"container:{container_id}"
        return members

    def _pin(self, container: Container) -> str:
        """An image id is kept for as long as this stays the same."""
        return digest(container.image, self._declaration.redeploy_token)[:16]

    def _payload(self, secret: Secret) -> Payload:
        if secret not in self._payloads:
            self._say(f"Reading secret {secret.secret}.")
            self._payloads[secret] = self._waiter.call(lambda: self._services.secrets.access(secret))
            self._redactor.add_secret(self._payloads[secret].value)
        return self._payloads[secret]

    def _secret_text(self, secret: Secret) -> str:
        value = self._payload(secret).value
        if b"\0" in value or value.decode(errors="ignore").encode() != value:
            raise Failure("missing", f"Secret {secret.secret} is not text. Use it as a file, or add a version that is.")
        return value.decode()

    def _content(self, container: Container, target: str) -> bytes:
        content = container.files[target].content
        if isinstance(content, bytes):
            return content
        kept = self._kept.get(container.name)
        version = ((kept and kept.record and kept.record.versions) or {}).get(target, content.version)
        try:
            return self._payload(replace(content, version=version)).value
        except Failure as failure:
            if failure.kind != "missing" or version == content.version:
                raise
        # The version that `latest` once meant has been rotated away.
        return self._payload(content).value

    def _pull(self, container: Container) -> str:
        credentials = container.credentials
        login = (credentials.username, self._secret_text(credentials.password).strip()) if credentials else None
        message = f"Pulling {container.image}."
        self._say(message)
        image = Reference.parse(container.image)
        image_id = self._services.images.pull(image, login, self._waiter, lambda: self._say(message, headway=True))
        self._services.state.save(durably=False)
        return image_id

    def _adopt(self, container: Container, kept: Found) -> str:
        live = self._services.docker.inspect(kept.id) if container.secrets else None
        for name, _, value in (entry.partition("=") for entry in (live.env if live else [])):
            if name in container.secrets:
                self._redactor.add_secret(value.encode())
        return kept.id

    def _create(self, container: Container, image: dict[str, Any], network: str) -> str:
        env = {**container.env, **{name: self._secret_text(secret) for name, secret in container.secrets.items()}}
        versions = {target: self._payload(secret).version for target, secret in _secret_files(container).items()}
        revision, text, pin = self._declaration.revision, self._declaration.text, self._pin(container)
        record = Record(container.name, container.role, revision, container.fingerprint, pin, versions, text)
        binds = [(mount.volume.path, mount.target, mount.read_only) for mount in container.mounts]
        binds += [(str(self._services.volumes.file_path(container, path)), path, True) for path in container.files]
        name = str(Reference.parse(container.image))
        body = {
            **container.config,
            # By name where that is the same image, so that `docker ps` and the logs show it.
            "Image": name if name in _names(image) else image["Id"],
            "Env": [f"{key}={value}" for key, value in env.items()],
            "Labels": {LABEL: json.dumps(asdict(record))},
            "StopTimeout": container.grace_seconds,
            "HostConfig": {
                **container.host_config,
                "NetworkMode": network,
                "RestartPolicy": {"Name": "no"},
                "Mounts": [{"Type": "bind", "Source": s, "Target": t, "ReadOnly": ro} for s, t, ro in binds],
            },
        }
        try:
            return self._services.docker.create(_docker_name(container, network), body)
        except DockerError as error:
            kind = "final" if error.status == 400 and not error.is_disk_full else error.kind
            raise Failure(kind, f"Cannot create container {container.name}. {error.message}") from None


def _docker_name(container: Container, network: str) -> str:
    return f"{PREFIX}{container.name}-{digest(container.fingerprint, network)[:12]}"


def _secret_files(container: Container) -> dict[str, Secret]:
    return {target: file.content for target, file in container.files.items() if isinstance(file.content, Secret)}


def _names(image: dict[str, Any]) -> list[str]:
    return [*(image.get("RepoTags") or []), *(image.get("RepoDigests") or [])]


def _digest(container: Container, image: dict[str, Any]) -> str:
    declared = Reference.parse(container.image)
    known = {each.name: each.digest for each in map(Reference.parse, _names(image)) if each.digest}
    return declared.digest or known.get(declared.name) or next(iter(known.values()), str(image["Id"]))
