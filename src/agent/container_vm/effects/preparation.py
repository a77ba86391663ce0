"""From a declared service to a pod: all that can be done while other containers still serve.

Each step skips what is already done, so the same code resumes after a crash, and brings a service back after a reboot.
"""

from __future__ import annotations

import contextlib
import functools
import json
import os
import posixpath
import shutil
import socket
from dataclasses import asdict
from typing import Any, Iterator

from ..core.pod import Member, Pod
from ..spec import holder, sensitive, sites
from ..spec.errors import Failure
from ..spec.model import Container, Memory, Mount, Named, digest
from ..spec.reference import Reference
from ..spec.release import Declaration, Service
from ..store.state import Origin
from ..system import firewall, proxy_routes, waiting
from ..system.docker import DockerError
from ..system.switch import BRIDGE
from ..system.volumes import EMPTY_FOLDER
from ..system.waiting import Waiter
from . import gpu, hosts, leftovers, mounts, named_volumes, own_certificates, preflight, probe
from .containers import LABEL, FoundContainer, Label, docker_prefix
from .inheritance import Inheritance
from .release_secrets import ReleaseSecrets
from .vm import Vm

HOST_FOLDERS = ("/bin", "/lib", "/lib64", "/usr")
FOREVER_SECONDS = 2**31 - 1


def prepare(vm: Vm, declaration: Declaration, services: list[Service], waiter: Waiter, is_candidate: bool) -> list[Pod]:
    """Side by side. A new named volume needs the images of all that mount it, and they cannot be made without it."""
    preparations = [_Preparation(vm, declaration, service, waiter, is_candidate) for service in services]
    found = vm.containers.ours()
    waiter.each([functools.partial(each.gather, found) for each in preparations])
    named_volumes.make_missing(vm, [source for each in preparations for source in each.volume_sources()])
    found = vm.containers.ours()  # The serving release may have made a container again while this was waiting.
    pods = waiter.each([functools.partial(each.create, found) for each in preparations])
    vm.state.save(durably=False)
    return pods


class _Preparation:
    def __init__(self, vm: Vm, declaration: Declaration, service: Service, waiter: Waiter, is_candidate: bool) -> None:
        self._is_candidate = is_candidate
        self._inheritance = Inheritance(vm, declaration, service) if is_candidate else None
        self._vm = vm
        self._declaration = declaration
        self._service = service
        # A task that ran before its service was accepted never does again.
        is_accepted = not is_candidate and service.main.role == "main"
        self._containers = [each for each in service.containers if each.outlives_deploy or not is_accepted]
        self._certificates = [service.site.certificate] if service.site and service.site.certificate else []
        self._waiter = waiter
        self._redactor = sensitive.redactor_for(declaration, service.id)
        self._secrets = ReleaseSecrets(vm, self._redactor, waiter)
        # By container name.
        self._existing: dict[str, FoundContainer] = {}
        self._images: dict[str, dict[str, Any]] = {}
        # By fingerprint.
        self._envs: dict[str, dict[str, str]] = {}

    def gather(self, found: list[FoundContainer]) -> None:
        with self._explaining():
            self._find_existing_containers(found)
            self._fetch_secrets()
            self._pull_images()
            self._install_gpu_driver()
            self._mount_volumes()

    def volume_sources(self) -> Iterator[tuple[Mount, str]]:
        """A volume that is to get a copy of a VOLUME's data is not filled from an image."""
        for container in reversed(self._containers):
            for mount in [each for each in container.mounts if isinstance(each.volume, Named)]:
                inherits = self._inheritance and self._inheritance.has_data_for(container, mount.target)
                yield mount, "" if inherits else self._images[container.name]["Id"]

    def create(self, found: list[FoundContainer]) -> Pod:
        with self._explaining():
            self._find_existing_containers(found)
            self._write_files()
            self._take_certificate()
            self._open_firewall()
            return Pod(self._service, self._create_containers(), self._redactor, self._declaration)

    @contextlib.contextmanager
    def _explaining(self) -> Iterator[None]:
        where = self._service.id and f"Service {self._service.id}: "
        try:
            yield
        except OSError as error:
            raise Failure("transient", self._redactor.text(f"{where}Cannot prepare the VM: {error}.")) from None
        except Failure as failure:
            raise Failure(failure.kind, self._redactor.text(where + failure.message)) from None

    def _find_existing_containers(self, ours: list[FoundContainer]) -> None:
        by_name = {found.docker_name: found for found in ours}
        network = self._first_network()
        self._existing = {}
        for container in self._containers:
            found = by_name.get(_docker_name(container, network))
            if found:
                self._record_existing(container, found)
            if found and found.live.status in ("dead", "removing"):
                self._vm.containers.remove_all([found])
            elif found:
                self._existing[container.name] = found
            if container.role == "holder":
                network = f"container:{found.id if found and container.name in self._existing else ''}"

    def _fetch_secrets(self) -> None:
        for container in [*self._containers, *self._certificates]:
            self._envs[container.fingerprint] = {**container.env, **self._secrets.env(container)}
            for target, secret in container.secret_files.items():
                if not self._has_file(container, target):
                    self._secrets.value(container, secret)

    def _pull_images(self) -> None:
        vm = self._vm
        by_image_key = {found.label.pin: found.image_id for found in self._existing.values() if found.label}
        by_image_key.update(vm.state.good_images)
        for container in self._containers:
            found, image_key = self._existing.get(container.name), self._service.image_keys[container.image]
            image_id = found.image_id if found else by_image_key.get(image_key, "")
            image = vm.docker.image(image_id) if image_id else None
            if not image and not found:
                pull = functools.partial(self._pull, container, image_id)
                image_id = self._waiter.once(("image", image_key, container.credentials), pull)
                image = vm.docker.image(image_id)
            self._images[container.name] = image or {"Id": image_id}
            if not found:
                preflight.check_architecture(container, self._images[container.name])

    def _install_gpu_driver(self) -> None:
        if self._service.gpu_driver:
            gpu.ensure_driver(self._service.gpu_driver, self._waiter)

    def _mount_volumes(self) -> None:
        for container in [each for each in self._containers if each.role == "proxy"]:
            proxy_routes.make_folders(container)
        if self._service.mounts:
            self._waiter.tell("Mounting volumes.")
            self._vm.volumes.prepare(self._service.mounts, self._waiter)

    def _write_files(self) -> None:
        volumes = self._vm.volumes
        for container in [each for each in self._containers if hosts.is_given(self._service, each)]:
            hosts.path_of(container)
        for container in [*self._containers, *self._certificates]:
            for target, file in container.files.items():
                if self._has_file(container, target):
                    if target in container.secret_files:
                        content = volumes.file_path(container, target).read_bytes()
                        self._secrets.hide(container.secret_files[target], content.decode(errors="replace"))
                elif isinstance(file.content, bytes):
                    volumes.write_file(container, target, file.content)
                else:
                    volumes.write_file(container, target, self._secrets.value(container, file.content))

    def _take_certificate(self) -> None:
        """One that is in service stays so, even once it has expired."""
        for each in self._certificates:
            if self._is_candidate and self._service.site:
                own_certificates.refuse_unusable(self._vm, self._service.site, each)
            self._vm.state.origins[each.fingerprint] = Origin(self._secrets.versions(each))

    def _open_firewall(self) -> None:
        # Ports of a container's own network are opened by whatever maps them.
        if not self._service.has_own_network:
            firewall.open_all()
        elif any(entry.endswith(":host-gateway") for entry in self._containers[0].host_config.get("ExtraHosts", [])):
            firewall.open_to(BRIDGE)

    def _create_containers(self) -> list[Member]:
        members = []
        network = self._first_network()
        for container in self._containers:
            self._waiter.checkpoint()
            members.append(self._member(container, network))
            if container.role == "holder":
                network = f"container:{members[-1].id}"
        return members

    def _member(self, container: Container, network: str) -> Member:
        vm, image = self._vm, self._images[container.name]
        found, missing = self._existing.get(container.name), vm.volumes.missing_paths(container)
        image_paths = _undeclared_volumes(container, image)
        own = vm.state.origins.get(container.fingerprint, Origin()).volumes
        volumes = self._inheritance.volumes_for(container, image_paths, own) if self._inheritance else own
        if found and found.is_running and volumes == own:
            missing = mounts.paths_replaced_by_empty_folder(container, found.live)
        elif found and (volumes != own or missing != mounts.paths_replaced_by_empty_folder(container, found.live)):
            vm.containers.remove_all([found])  # Docker cannot change a container's mounts.
            found = None
        container_id = found.id if found else self._create(container, network, missing, volumes)
        if container.role != "holder":
            revision = self._declaration.revision
            made_for = found.label.revision if found and found.label else revision
            vm.history.note_container(revision, container_id, made_for == revision, is_minor=container.is_scheduled)
        origin = vm.state.origins.setdefault(container.fingerprint, Origin())
        origin.secret_versions = self._secrets.versions(container)
        image_digest = _digest(container, image)
        if image_digest:
            vm.state.digests[image["Id"]] = image_digest
        image_check = probe.check_from_image(image) if container.uses_image_check else None
        return Member(
            container=container,
            id=container_id,
            image_key=self._service.image_keys[container.image],
            image_id=image["Id"],
            digest=image_digest or image["Id"],
            health_check=sites.as_forwarded(container.health_check, self._service.site) or image_check,
            undeclared_volumes=image_paths,
            missing_paths=missing,
            user=container.config.get("User") or (image.get("Config") or {}).get("User") or "",
        )

    def _has_file(self, container: Container, target: str) -> bool:
        was_made_before = container.fingerprint in self._vm.state.origins
        return was_made_before and self._vm.volumes.file_path(container, target).exists()

    def _first_network(self) -> str:
        return "bridge" if self._service.has_own_network else "host"

    def _record_existing(self, container: Container, found: FoundContainer) -> None:
        """Completes the record, which is empty for a container that an earlier agent made."""
        self._secrets.record_existing(container, found)
        leftovers.note_volumes_of(self._vm.state, container, found.live)

    def _pull(self, container: Container, known_id: str) -> str:
        images = self._vm.images
        if container.role == "holder":
            return images.holder()
        image, login = Reference.parse(container.image), self._secrets.login(container)
        message = f"Pulling {container.image}."
        self._waiter.tell(message)
        if known_id:
            image_id = images.pull_again(image, known_id, login, self._waiter)
        else:
            image_id = images.pull(image, login, self._waiter, lambda: self._waiter.tell(message, is_news=True))
        self._vm.state.save(durably=False)
        return image_id

    def _create(self, container: Container, network: str, missing_paths: list[str], volumes: dict[str, str]) -> str:
        vm, image, env = self._vm, self._images[container.name], self._envs[container.fingerprint]
        revision, versions = self._declaration.revision, self._secrets.versions(container)
        signal = container.config.get("StopSignal") or (image.get("Config") or {}).get("StopSignal") or "SIGTERM"
        image_key = self._service.image_keys[container.image]
        identity = container.name, container.role, revision, container.fingerprint, image_key
        label = Label(*identity, versions, signal if container.role == "task" else "", container.service)
        name = str(Reference.parse(container.image))
        own_label = json.dumps({key: value for key, value in asdict(label).items() if value})
        shares_network = network.startswith("container:")
        volumes = {path: volume for path, volume in volumes.items() if vm.docker.volume_folder(volume)}
        body: dict[str, Any] = {
            **container.config,
            # By name if the name still means this image, so that `docker ps` and the logs show the name.
            "Image": name if name in _names(image) else image["Id"],
            "Env": [f"{key}={value}" for key, value in env.items()],
            "Labels": {**container.config.get("Labels", {}), LABEL: own_label},
            # The agent runs the image's check, if anyone does.
            "Healthcheck": {"Test": ["NONE"]},
            "StopTimeout": container.grace_seconds,
            "HostConfig": {
                **(holder.without_network_settings(container) if shares_network else container.host_config),
                "NetworkMode": network,
                "RestartPolicy": {"Name": "no"},
                "Mounts": self._mounts(container, missing_paths, volumes),
                "Tmpfs": {each.target: _tmpfs_options(each) for each in container.mounts if each.is_tmpfs},
            },
        }
        if container.role == "holder":
            _lend_sleep(body, container.service or socket.gethostname())
        elif container.role == "task":
            # It does nothing, so status 0 means that the task ran to its end, even if Docker or the VM stopped.
            body["StopSignal"] = "SIGCONT"
        if self._service.gpu_driver and container.role != "holder":
            gpu.add_to_request(body, image)
        try:
            with waiting.aside():
                container_id = vm.docker.create(_docker_name(container, network), body)
        except DockerError as error:
            kind = "final" if error.status == 400 and not error.is_disk_full else error.kind
            raise Failure(kind, f"Cannot create container {container.name}. {error.message}") from None
        vm.secret_env[container.fingerprint] = {name: env[name] for name in container.secrets}
        if container.disposable_paths or _undeclared_volumes(container, image):
            leftovers.note_new_container(vm, container, container_id, reused=volumes)
        return container_id

    def _mounts(self, container: Container, missing_paths: list[str], volumes: dict[str, str]) -> list[dict[str, Any]]:
        def mount(kind: str, source: str, target: str, read_only: bool, propagation: str = "") -> dict[str, Any]:
            source = EMPTY_FOLDER if source in missing_paths else source
            options = {"BindOptions": {"Propagation": propagation}} if propagation else {}
            return {"Type": kind, "Source": source, "Target": target, "ReadOnly": read_only, **options}

        file_path, has_names = self._vm.volumes.file_path, hosts.is_given(self._service, container)
        return [
            *([mount("bind", str(hosts.path_of(container)), hosts.TARGET, False)] if has_names else []),
            *(
                mount("bind", each.volume.path, each.target, each.read_only, each.propagation)
                for each in container.mounts
                if not each.is_tmpfs
            ),
            *(mount("bind", str(file_path(container, target)), target, True) for target in container.files),
            *(mount("volume", "", target, False) for target in container.disposable_paths),
            # Docker would fill a volume again if its container had deleted every file.
            *(
                {**mount("volume", name, target, False), "VolumeOptions": {"NoCopy": True}}
                for target, name in volumes.items()
            ),
        ]


def _tmpfs_options(mount: Mount) -> str:
    """As on any memory volume, every user has the same rights, and programs may run."""
    size_mib = mount.volume.size_mib if isinstance(mount.volume, Memory) else 0
    options = f"{'ro' if mount.read_only else 'rw'},exec,mode=1777"
    return f"{options},size={size_mib}m" if size_mib else options


def _lend_sleep(body: dict[str, Any], hostname: str) -> None:
    """The holder's image is empty."""
    body["Entrypoint"] = [shutil.which("sleep", path="/usr/bin:/bin") or "sleep", str(FOREVER_SECONDS)]
    body["Hostname"] = hostname
    body["HostConfig"]["Binds"] = [f"{folder}:{folder}:ro" for folder in HOST_FOLDERS if os.path.isdir(folder)]


def _docker_name(container: Container, network: str) -> str:
    return f"{docker_prefix(container.full_name)}-{digest(container.fingerprint, network)[:12]}"


def _undeclared_volumes(container: Container, image: dict[str, Any]) -> list[str]:
    paths = {posixpath.normpath(posixpath.join("/", path)) for path in (image.get("Config") or {}).get("Volumes") or []}
    return sorted(paths.difference(container.targets))


def _names(image: dict[str, Any]) -> list[str]:
    return [*(image.get("RepoTags") or []), *(image.get("RepoDigests") or [])]


def _digest(container: Container, image: dict[str, Any]) -> str:
    declared = Reference.parse(container.image)
    known = {each.name: each.digest for each in map(Reference.parse, _names(image)) if each.digest}
    return declared.digest or known.get(declared.name) or next(iter(known.values()), "")
