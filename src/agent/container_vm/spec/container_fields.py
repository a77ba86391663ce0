"""Reads one container or task of the declaration, with its secrets, files, check and volumes."""

from __future__ import annotations

import base64
import math
import posixpath
import re
from dataclasses import replace
from typing import Any, Dict, Union

from . import docker_settings, reference
from .fields import Fields, invalid
from .model import Container, Credentials, Disk, File, HealthCheck, HostPath, Memory, Mount, Named, Secret
from .paths import DISKS, MEMORY, VOLUMES_DISK
from .reference import Reference

NAME = r"[a-zA-Z0-9][a-zA-Z0-9_.-]*"
PATH = r"/[^\0]*"
HEADER_NAME = r"[!-9;-~]+"
LOCATION = "[a-z0-9-]+"
# What a task does not take from the main container, and what more if it has an image of its own.
NOT_FOR_TASKS = ("Cmd", "OpenStdin", "Tty")
NOT_FOR_OTHER_IMAGES = ("Entrypoint", "WorkingDir", "StopSignal")

Volume = Union[HostPath, Memory, Disk, Named]
Volumes = Dict[str, Volume]


def container(fields: Fields, name: str, volumes: Volumes) -> Container:
    """As a sidecar, and with no fingerprint yet."""
    mounts, disposable_paths = _mounts(fields, volumes)
    return Container(
        name=name,
        role="sidecar",
        image=fields.text("image", pattern=reference.PATTERN),
        fingerprint="",
        config=docker_settings.config(fields),
        host_config=docker_settings.host_config(fields),
        env=_env(fields),
        secrets=fields.named("secrets", secret),
        files=fields.named("files", _file),
        mounts=mounts,
        disposable_paths=disposable_paths,
        credentials=fields.optional("registryCredentials", _credentials),
        health_check=fields.optional("healthCheck", _health_check),
        uses_image_check="healthCheck" not in fields.raw,
        grace_seconds=math.ceil(fields.number("stopGracePeriodSeconds", 10)),
        settle_seconds=fields.number("settleSeconds", 5),
    )


def task(fields: Fields, main: Container, volumes: Volumes) -> Container:
    """With no fingerprint yet."""
    env, image = _env(fields), fields.text("image", main.image, reference.PATTERN)
    left_out = NOT_FOR_TASKS if image == main.image else NOT_FOR_TASKS + NOT_FOR_OTHER_IMAGES
    inherited = {setting: value for setting, value in main.config.items() if setting not in left_out}
    own = {"Entrypoint": fields.texts("command"), "Cmd": fields.texts("args"), "User": fields.text("user", "")}
    secrets = {variable: each for variable, each in main.secrets.items() if variable not in env}
    mounts, disposable_paths = _mounts(fields, volumes)
    taken = [*disposable_paths, *(posixpath.normpath(mount.target) for mount in mounts)]
    is_same_registry = Reference.parse(image).registry == Reference.parse(main.image).registry
    return replace(
        main,
        name=fields.text("name", pattern=NAME),
        role="task",
        image=image,
        config={**inherited, **{setting: value for setting, value in own.items() if value}},
        env={**main.env, **env},
        secrets={**secrets, **fields.named("secrets", secret)},
        files={**main.files, **fields.named("files", _file)},
        credentials=main.credentials if is_same_registry else None,
        mounts=mounts,
        disposable_paths=[*disposable_paths, *(path for path in main.disposable_paths if path not in taken)],
        health_check=None,
        uses_image_check=False,
        restart_policy="OnFailure",
        timeout_seconds=fields.number("timeoutSeconds", 300, 0.001),
        runs_at_boot=fields.flag("atBoot"),
    )


def volumes_of(spec: Fields, service: str) -> Volumes:
    """Konlet's mount point ignores the partition, so a partition that may not be the disk's only one gets its own."""
    volumes = dict(spec.each("volumes", lambda each: _volume(each, service)))
    disks = {name: volume for name, volume in volumes.items() if isinstance(volume, Disk)}
    moved = {
        name: replace(disk, path=f"{disk.path}-part{disk.partition}")
        for name, disk in disks.items()
        if (service and disk.partition)
        or any(other.path == disk.path and other.partition != disk.partition for other in disks.values())
    }
    return {**volumes, **moved}


def _env(fields: Fields) -> dict[str, str]:
    return dict(fields.each("env", lambda item: (item.text("name", pattern=r"[^=\0]+"), item.text("value", ""))))


def secret(fields: Fields) -> Secret:
    return Secret(
        fields.text("secret", pattern=f"(projects/[a-zA-Z0-9.:_-]+/(locations/{LOCATION}/)?secrets/)?[a-zA-Z0-9_-]+"),
        fields.text("version", "latest", "[a-zA-Z0-9_-]+"),
        fields.text("project", "", "[a-zA-Z0-9.:_-]+"),
        fields.text("location", "", LOCATION),
        fields.text("prefix", ""),
        fields.text("suffix", ""),
        fields.flag("urlEncode"),
    )


def _credentials(fields: Fields) -> Credentials:
    return Credentials(fields.text("username"), fields.child("password", secret))


def _file(fields: Fields) -> File:
    content: bytes | Secret
    # Empty content is left out of the canonical declaration, like every other empty field.
    if "secret" in fields.raw:
        content = fields.child("secret", secret)
    elif "contentBase64" in fields.raw:
        try:
            content = base64.b64decode(fields.text("contentBase64"))
        except ValueError:
            raise invalid(f"{fields.path}.contentBase64", "must be base64") from None
    else:
        content = fields.text("content", "", "(?s).*").encode(errors="replace")
    mode = _mode(fields)
    return File(content, 0o444 if mode is None else mode, _owner(fields) or (0, 0))


def _mode(fields: Fields) -> int | None:
    text = fields.text("mode", "", "[0-7]{3,4}")
    return int(text, 8) if text else None


def _owner(fields: Fields) -> tuple[int, int] | None:
    """A group of -1 is left as it is."""
    user, _, group = fields.text("owner", "", "[0-9]{1,9}(:[0-9]{1,9})?").partition(":")
    return (int(user), int(group or -1)) if user else None


def _health_check(fields: Fields) -> HealthCheck | None:
    check = HealthCheck(
        startup_seconds=fields.number("startupSeconds", 60),
        timeout_seconds=fields.number("timeoutSeconds", 5, 0.001),
        interval_seconds=fields.number("intervalSeconds", 10, 0.001),
        failure_threshold=fields.integer("failureThreshold", 3, 1),
    )
    kind = fields.one_of("http", "tcp", "command", "none")
    if fields.flag("none"):
        return None
    if kind == "http":
        return fields.child(kind, lambda to: _http_check(to, check))
    if kind == "tcp":
        return fields.child(kind, lambda to: replace(check, port=to.port("port")))
    command = fields.texts(kind)
    if not command:
        raise invalid(f"{fields.path}.command", "must not be empty")
    return replace(check, command=command)


def _http_check(fields: Fields, timing: HealthCheck) -> HealthCheck:
    headers = fields.text_map("headers", "[\t -~]*")
    if not all(re.fullmatch(HEADER_NAME, name) for name in headers):
        raise invalid(f"{fields.path}.headers", "must have the names of HTTP headers")
    path, uses_tls = fields.text("path", "/", PATH), fields.flag("https")
    return replace(timing, port=fields.port("port"), http_path=path, headers=headers, uses_tls=uses_tls)


def _volume(fields: Fields, service: str) -> tuple[str, Volume]:
    name = fields.text("name", pattern=r"(?!\.\.?$)[^/\0]+")

    def memory(source: Fields) -> Memory:
        source.text("medium", "Memory", "Memory")
        return Memory(f"{MEMORY}/{service}{service and '+'}{name}", source.integer("sizeMib", 0))

    readers: dict[str, Any] = {
        "hostPath": lambda source: HostPath(source.text("path", pattern=PATH)),
        "emptyDir": memory,
        "gcePersistentDisk": _disk,
    }
    kind = fields.one_of(*readers, "named")
    if kind == "named":
        folder = fields.text(kind, pattern=NAME)
        return name, Named(f"{VOLUMES_DISK.path}/{folder}", folder, VOLUMES_DISK)
    return name, fields.child(kind, readers[kind])


def _disk(fields: Fields) -> Disk:
    name = fields.text("pdName", pattern=NAME)
    return Disk(f"{DISKS}/{name}", name, fields.integer("partition", 0), _owner(fields), _mode(fields))


def _mounts(fields: Fields, volumes: Volumes) -> tuple[list[Mount], list[str]]:
    """The mounts of declared volumes, and the paths of the disposable ones."""
    mounts = fields.each("volumeMounts", lambda mount: _mount(mount, volumes))
    return [each for each in mounts if isinstance(each, Mount)], [each for each in mounts if isinstance(each, str)]


def _mount(fields: Fields, volumes: Volumes) -> Mount | str:
    is_disposable = fields.flag("disposable")
    if is_disposable and "name" not in fields.raw:
        return posixpath.normpath(fields.text("mountPath", pattern=PATH))
    name = fields.text("name")
    if name not in volumes:
        raise invalid(f"{fields.path}.name", "must name one of the volumes")
    propagation = fields.text("propagation", "", "r?(private|shared|slave)")
    target, is_tmpfs = fields.text("mountPath", pattern=PATH), is_disposable and isinstance(volumes[name], Memory)
    return Mount(volumes[name], target, fields.flag("readOnly"), propagation, is_tmpfs)
