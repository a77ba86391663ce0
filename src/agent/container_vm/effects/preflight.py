"""Refuses what cannot start, while the old containers still serve. Where it cannot tell, the start itself will."""

from __future__ import annotations

import contextlib
import io
import os
import posixpath
from typing import Any

from ..core.pod import Member, Pod
from ..spec.errors import Failure
from ..spec.hidden_command import SHELL_TEST
from ..spec.model import Container, HostPath, Memory, is_within
from ..system import listeners, volumes
from ..system.docker import Docker, DockerError, LiveState
from .advice import about_exposed_check
from .containers import FoundContainer
from .images import ARCHITECTURES

EMULATORS = {"amd64": "x86_64", "arm64": "aarch64", "386": "i386"}
# The kernel's limit for one argument or NAME=value, with its closing NUL.
MAX_STRING_BYTES = 32 * os.sysconf("SC_PAGE_SIZE")
DEFAULT_PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"
GO_FOLDER_BIT = 1 << 31


def check_architecture(container: Container, image: dict[str, Any]) -> None:
    built_for, runnable = image.get("Architecture"), ARCHITECTURES.get(os.uname().machine)
    if container.role == "holder" or not built_for or not runnable or built_for in runnable:
        return
    if not os.path.exists(f"/proc/sys/fs/binfmt_misc/qemu-{EMULATORS.get(built_for, built_for)}"):
        # Not final: pushing the right image under the same tag mends it.
        raise Failure(
            "missing",
            f"Image {container.image} is built for {built_for}, and this VM is {runnable[0]}. "
            f"Build it with `--platform linux/{runnable[0]}`, or choose a machine type that suits it.",
        )


def check(docker: Docker, pod: Pod, incoming: list[Member], found: list[FoundContainer]) -> None:
    """`incoming` are the containers to be started, and `found` all that are the agent's."""
    live_states = {each.id: each.live for each in found}
    try:
        for member in [member for member in incoming if member.id in live_states]:
            if member.container.role in ("holder", "proxy"):
                _check_host_ports(pod, found)
            else:
                _check_string_sizes(member.container, live_states[member.id])
                _check_host(member.container)
                _check_image_content(docker, pod, member, live_states[member.id])
    except Failure as failure:
        raise pod.failure(failure.kind, failure.message) from None


def _check_string_sizes(container: Container, live: LiveState) -> None:
    words = [*container.config.get("Entrypoint", []), *container.config.get("Cmd", [])]
    strings = {f"env variable {entry.partition('=')[0]}": entry for entry in live.env}
    strings.update({f"argument {index} of its command": word for index, word in enumerate(words)})
    for what, text in strings.items():
        size = len(text.encode(errors="replace"))
        if size >= MAX_STRING_BYTES:
            raise Failure(
                "final",
                f"{container.title} cannot start: {what} takes {size} bytes, and Linux passes at most "
                f"{MAX_STRING_BYTES - 1} to a program. Give it as a file instead.",
            )


def _check_host(container: Container) -> None:
    for path in [device["PathOnHost"] for device in container.host_config.get("Devices", [])]:
        if not container.host_config.get("Privileged") and not os.path.exists(path):
            advice = "Correct its path, or load its driver in the startup script."
            raise Failure("missing", f"{container.title} cannot start: the VM has no device {path}. {advice}")
    for volume in [mount.volume for mount in container.mounts if not mount.is_tmpfs]:
        if isinstance(volume, Memory) and volumes.overfills(volume):
            problem = f"Memory volume {posixpath.basename(volume.path)} holds more than {volume.size_mib} MiB"
            raise Failure("missing", f"{problem}. Give it a larger size, or another name to start it empty.")


def _check_host_ports(pod: Pod, found: list[FoundContainer]) -> None:
    # One that runs on into this release, as `container` may on the VM's network, keeps its ports.
    leaving = [each.id for each in found if each.fingerprint not in pod.declaration.fingerprints]
    for port, inside, address in pod.service.ports:
        if address and not listeners.is_local(address):
            advice = "Use 127.0.0.1 or its internal IP, where traffic for its external IP arrives too."
            raise Failure("missing", f"The hostAddress of port {port}, {address}, is not one of this VM's. {advice}")
        owner = inside.endswith("/tcp") and listeners.foreign_owner(port, leaving, address)
        # Docker's own processes hold the ports of the containers that are about to be stopped.
        if owner and not owner.startswith("docker"):
            advice = "Stop that, or map another port."
            raise Failure("missing", f"Host port {port} is taken by another process on the VM ({owner}). {advice}")


def _check_image_content(docker: Docker, pod: Pod, member: Member, live: LiveState) -> None:
    # To look inside a container Docker mounts its volumes, and can disturb the mounts below a host path.
    if not any(isinstance(mount.volume, HostPath) or mount.propagation for mount in member.container.mounts):
        with contextlib.suppress(DockerError):
            _check_program(docker, member, live)
            _check_user(docker, member)
            has_secret_check = member.health_check and pod.holds_secret(member.health_check.command)
            if has_secret_check and _lacks_program(docker, member, live, SHELL_TEST[0]):
                raise Failure("final", about_exposed_check(member))


def _check_program(docker: Docker, member: Member, live: LiveState) -> None:
    container = member.container
    program = next(iter(container.config.get("Entrypoint", [])), "")
    if program and _lacks_program(docker, member, live, program):
        problem = f'executable file "{program}" not found in image {container.image}'
        advice = "Correct the first word of its command."
        if len(program.split()) > 1:
            advice = "No shell splits its command at spaces: give each word as an item of its own."
        raise Failure("final", f"{container.title} cannot start: {problem}. {advice}")


def _lacks_program(docker: Docker, member: Member, live: LiveState, program: str) -> bool:
    search_path = next((entry[5:] for entry in reversed(live.env) if entry.startswith("PATH=")), DEFAULT_PATH)
    places = [program] if "/" in program else [posixpath.join(folder, program) for folder in search_path.split(":")]
    if any(not place.startswith("/") or _is_mounted(member.container, place) for place in places):
        return False
    modes = (docker.file_mode(member.id, place) or 0 for place in places)
    return not any(mode & 0o111 and not mode & GO_FOLDER_BIT for mode in modes) and _still_exists(docker, member)


def _check_user(docker: Docker, member: Member) -> None:
    container = member.container
    user, _, group = container.config.get("User", "").partition(":")
    groups = [("group", "/etc/group", name) for name in [group, *container.host_config.get("GroupAdd", [])]]
    for kind, path, name in [("user", "/etc/passwd", user), *groups]:
        if name and not name.isdigit() and not _is_mounted(container, path):
            content = _file_in(docker.archive(member.id, path))
            if content is not None and f"\n{name}:".encode() not in b"\n" + content and _still_exists(docker, member):
                problem = f'image {container.image} has no {kind} "{name}" in its {path}'
                raise Failure("final", f"{container.title} cannot start: {problem}. Give a number instead.")


def _still_exists(docker: Docker, member: Member) -> bool:
    """Docker says the same of a file that is missing, and of any file of a container that has just been pruned."""
    live = docker.inspect(member.id)
    return bool(live and live.status not in ("removing", "dead"))


def _is_mounted(container: Container, path: str) -> bool:
    return any(is_within(path, target) for target in container.targets)


def _file_in(archive: bytes) -> bytes | None:
    """The content of the archive's one file. None if that is a link, which could lead anywhere."""
    import tarfile  # Few deploys need it, and the idle agent stays smaller.

    if not archive:
        return b""
    with tarfile.open(fileobj=io.BytesIO(archive)) as tar:
        entry = tar.next()
        content = tar.extractfile(entry) if entry and entry.isfile() else None
        return content.read() if content else None
