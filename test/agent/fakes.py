"""A VM in memory: enough of Docker and Secret Manager to tell the story of a deploy."""

import contextlib
import hashlib
import itertools
import json
import os
import shutil
import tempfile
import unittest
from pathlib import Path
from unittest import mock

from container_vm.effects.containers import Containers
from container_vm.effects.images import Images
from container_vm.effects.vm import Vm
from container_vm.loop import Loop
from container_vm.ports import metadata_watcher
from container_vm.ports.control_socket import Requests
from container_vm.spec import declaration
from container_vm.store.boot import Boot
from container_vm.store.history import History
from container_vm.store.state import State
from container_vm.store.timetables import Timetables
from container_vm.system import clock
from container_vm.system.docker import DockerError, LiveState
from container_vm.system.operating_system import Release
from container_vm.system.secret_manager import Payload, refusal
from container_vm.system.switch import Switch
from container_vm.system.volumes import Volumes


def document(*containers, options=None, **spec):
    spec = {"containers": list(containers), **spec} if containers or "services" not in spec else spec
    revision = hashlib.sha256(json.dumps(spec, sort_keys=True).encode()).hexdigest()
    return json.dumps(
        {"format": 2 if "services" in spec else 1, "revision": revision, "spec": spec, "options": options or {}}
    )


def parse(*containers, **spec):
    return declaration.parse(document(*containers, **spec))


def app(image, env=None, **fields):
    entries = [{"name": name, "value": value} for name, value in (env or {}).items()]
    return {"image": image, "env": entries, "settleSeconds": 0, **fields}


class Killed(BaseException):
    """The agent's process ends here."""


class FakeDocker:
    """A container whose env has EXIT ends with that status as soon as it starts. Its log is its env."""

    def __init__(self, volumes_folder):
        self.registry = {}
        # By an image's title, then by the path of each VOLUME: the files that the image has there.
        self.image_volumes = {}
        self.volumes_folder = volumes_folder
        self.tags = {}
        self.images = set()
        self.items = {}
        self.routes = []
        self.start_error = ""
        # By an image's title: the status that its containers now exit with as they start.
        self.exits = {}
        self.failing_checks = set()
        self.calls = []
        self.calls_until_killed = None
        self.daemon = 1
        self._ids = itertools.count()

    def running(self):
        return sorted(self.title(key) for key, item in self.items.items() if item["status"] == "running")

    def title(self, key):
        return self.items[key]["image"].replace("sha256:", "")

    def add(self, name, image, body=None):
        key, body = f"id{next(self._ids)}", body or {}
        self.items[key] = {"name": name, "image": image, "status": "running", "exit": 0, "started": 0.0, "body": body}
        self.items[key]["volumes"] = self._make_volumes(key, body.get("HostConfig", {}).get("Mounts", []))
        return key

    def _make_volumes(self, key, mounts):
        in_image, volumes = self.image_volumes.get(self.title(key), {}), {}
        by_path = {each["Target"]: each for each in mounts}
        for index, path in enumerate({**in_image, **by_path}):
            mount = by_path.get(path, {"Type": "volume"})
            if mount["Type"] == "volume":
                volumes[path] = mount.get("Source") or f"{key}-{index}"
                folder = self.volumes_folder / volumes[path]
                folder.mkdir(parents=True, exist_ok=True)
                is_filled = not os.listdir(folder) and not mount.get("VolumeOptions", {}).get("NoCopy")
                for name, text in in_image.get(path, {}).items() if is_filled else []:
                    (folder / name).write_text(text)
                    os.utime(folder / name, (0, 0))
        return volumes

    def volume_folder(self, name):
        return str(self.volumes_folder / name) if (self.volumes_folder / name).exists() else ""

    def remove_volume(self, name):
        if any(name in item["volumes"].values() for item in self.items.values()):
            raise DockerError(409, "volume is in use")
        shutil.rmtree(self.volumes_folder / name, ignore_errors=True)

    def discard(self, key):
        for name in self.items.pop(key)["volumes"].values() if key in self.items else []:
            self.remove_volume(name)

    def restart(self):
        self.daemon += 1
        for item in self.items.values():
            if item["status"] == "running":
                item.update(status="exited", exit=0)

    def note(self, call):
        if self.calls_until_killed is not None:
            self.calls_until_killed -= 1
            if self.calls_until_killed < 0:
                self.calls_until_killed = None
                raise Killed
        self.calls.append(call)

    def epoch(self):
        return str(self.daemon)

    def containers(self):
        return [
            {
                "Id": key,
                "Names": [f"/{item['name']}"],
                "State": item.get("listed as", item["status"]),
                "ImageID": item["image"],
                "Labels": item["body"].get("Labels"),
                "Mounts": [],
            }
            for key, item in reversed(list(self.items.items()))
        ]

    def inspect(self, key):
        item = self.items.get(key)
        if not item:
            return None
        settings = item["body"].get("HostConfig", {})
        mounts = [each for each in settings.get("Mounts", []) if each["Type"] == "bind"]
        binds = {each["Target"]: (each["Source"], each["ReadOnly"]) for each in mounts}
        address = key if item["status"] == "running" and settings.get("NetworkMode") == "bridge" else ""
        env = item["body"].get("Env", [])
        volumes = dict(item["volumes"])
        return LiveState(item["status"], 1, item["exit"], False, item["started"], env, 10, binds, volumes, address)

    def state_of(self, listed):
        return self.inspect(listed["Id"])

    def key(self, title):
        return next(key for key in self.items if self.title(key) == title)

    def prune(self):
        """As `docker system prune --all` does."""
        self.items = {key: item for key, item in self.items.items() if item["status"] == "running"}
        self.images &= {item["image"] for item in self.items.values()}

    def create(self, name, body):
        image = self.image(body["Image"])["Id"]
        self.note(f"create {image.replace('sha256:', '')}")
        key = self.add(name, image, body)
        self.items[key].update(status="created")
        return key

    def start(self, key):
        self.note(f"start {self.title(key)}")
        if self.start_error:
            raise DockerError(500, self.start_error)
        self.failing_checks.discard(key)
        env = dict(entry.split("=", 1) for entry in self.items[key]["body"].get("Env", []))
        env.update({"EXIT": self.exits[self.title(key)]} if self.title(key) in self.exits else {})
        status = "exited" if "EXIT" in env else "running"
        self.items[key].update(status=status, exit=int(env.get("EXIT", 0)), started=clock.now())

    def stop(self, key, grace_seconds):
        if self.items[key]["status"] == "running":
            self.note(f"stop {self.title(key)}")
            self.items[key].update(status="exited", exit=0, grace=grace_seconds)

    def rename(self, key, name):
        self.items[key]["name"] = name

    def signal(self, key, name):
        self.items[key]["signal"] = name

    def remove(self, key):
        self.note(f"remove {self.title(key)}")
        del self.items[key]

    def logs(self, key):
        return "\n".join(self.items[key]["body"]["Env"])

    def execute(self, key, command, timeout, env=None):
        self.calls.append(f"check {self.title(key)}")
        return (0 if command == ["true"] and key not in self.failing_checks else 1), ""

    def image(self, name):
        image = self.tags.get(name, name)
        tags = [tag for tag, tagged in self.tags.items() if tagged == image]
        digests = [f"{image[7:].rstrip('0123456789')}@{image}"]
        config = {"Volumes": dict.fromkeys(self.image_volumes.get(image[7:], {}))}
        return (
            {"Id": image, "RepoTags": tags, "RepoDigests": digests, "Config": config} if image in self.images else None
        )

    def has_mirror(self):
        return False

    def remove_image(self, name):
        self.images.discard(self.tags.pop(name, name))

    def import_empty_image(self, name):
        self.tags[name] = "sha256:holder"
        self.images.add("sha256:holder")

    def pull(self, image, login, line, on_download):
        self.calls.append(f"pull {image}")
        self.last_login = login
        by_digest = {f"{name.partition(':')[0]}@sha256:{title}": title for name, title in self.registry.items()}
        title = {**self.registry, **by_digest}.get(str(image))
        if not title:
            raise DockerError(404, "manifest unknown")
        self.tags[str(image)] = f"sha256:{title}"
        self.images.add(self.tags[str(image)])


class FakeSwitch(Switch):
    """The rules are the VM's, so they outlive an agent."""

    def __init__(self, docker):
        self._docker = docker

    @property
    def routes(self):
        return self._docker.routes

    def compare_with(self, rules):
        return True

    def allow_hairpin(self, pid):
        pass

    def set(self, routes):
        if routes != self.routes:
            self._docker.note(f"switch to {' '.join(route.address for route in routes) or 'nothing'}")
            self._docker.routes = routes


class FakeSecrets:
    def __init__(self):
        self.versions = {}

    def access(self, secret):
        if secret.secret not in self.versions:
            raise refusal(secret.secret, 403, b"")
        versions = self.versions[secret.secret]
        number = len(versions) if secret.version == "latest" else int(secret.version)
        if versions[number - 1] is None:
            raise refusal(secret.secret, 400, b"")
        return Payload(str(number), versions[number - 1])


class VmTest(unittest.TestCase):
    """The real loop and effects, in one thread and on a clock that moves only while the agent waits.

    Each tag in the registry names an image of the same name, as `app:1` does `app1`.
    """

    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.now = 1e9
        self.attachments = frozenset()
        self.is_shutting_down = self.patch("system.host.is_shutting_down", return_value=False)
        self.is_docker_stopping = self.patch("system.host.is_docker_stopping", return_value=False)
        self.patch("system.journal._write")
        self.patch("system.firewall._accept")
        self.patch("system.firewall.read", return_value={})
        self.patch("system.firewall.is_whole", return_value=True)
        self.patch("system.ipv6.set_open")
        self.patch("system.listeners.is_open", return_value=True)
        self.patch("system.listeners.addresses", return_value=[])
        self.patch("system.listeners.foreign_owner", return_value="")
        self.patch("system.listeners.connections", new=lambda *_: self.connections)
        self.patch("system.proxy_routes.ROUTES", new=self.folder / "routes")
        self.patch("effects.greeting.greet", return_value=None)
        self.patch("system.disks.attachments", new=lambda: self.attachments)
        self.patch("system.host.os.fsync")
        self.patch("system.clock.now", new=lambda: self.now)
        self.patch("system.clock.time.time", new=lambda: self.now)
        self.patch("system.waiting.spawn", new=lambda job: self.jobs.append(job))
        self.patch("system.waiting.turn", new=contextlib.nullcontext)
        self.patch("system.waiting.Waiter.call", new=lambda _, work: work())
        self.patch("system.waiting.Waiter.each", new=lambda _, works: [work() for work in works])
        self.patch("effects.hosts.FOLDER", new=self.folder / "hosts")
        self.device = self.patch("system.disks.device_number", return_value=0)
        self.system = self.patch("system.operating_system.release", return_value=Release("", 0))
        self.connections = 0
        self.logging = mock.Mock(**{"write_error.return_value": ""})
        self._boots = itertools.count()
        self.new_vm()

    def patch(self, target, **how):
        patch = mock.patch(f"container_vm.{target}", **how)
        self.addCleanup(patch.stop)
        return patch.start()

    def new_vm(self):
        self.docker, self.secrets = FakeDocker(self.folder / f"volumes{next(self._boots)}"), FakeSecrets()
        self.docker.registry = {f"{name}:{n}": f"{name}{n}" for name in ("app", "side") for n in (1, 2, 3)}
        self.store = self.folder / f"store{next(self._boots)}"
        self.reboot()

    def reboot(self):
        self.docker.restart()
        self.docker.routes = []
        self.run_folder = self.folder / f"run{next(self._boots)}"
        self.restart_agent()

    def restart_agent(self):
        state, boot = State(self.run_folder, self.store), Boot(self.run_folder)
        images = Images(self.docker, mock.Mock(access_token=lambda: "token"), state)
        self.volumes = mock.Mock(spec=Volumes)
        self.volumes.file_path.return_value = self.run_folder / "file"
        self.volumes.lost_disk.return_value, self.volumes.missing_paths.return_value = "", []
        switch = FakeSwitch(self.docker)
        containers, history = Containers(self.docker, boot, switch), History(self.store)
        parts = state, boot, self.docker, containers, images, self.secrets, self.volumes, switch, history
        self.vm = Vm(*parts, Timetables(self.store), self.logging)
        self.requests, self.loop, self.jobs = Requests(), None, []
        self.statuses, self.healths = [], []

    def _publish(self, status, _options, health):
        self.statuses.append(status)
        self.healths.append(health)

    @property
    def status(self):
        return self.statuses[-1]

    @property
    def health(self):
        return self.healths[-1]

    def readiness(self, condition=lambda status: True, since=0):
        """What the health port said along with the statuses that meet the condition."""
        return {health.is_ready for status, health in [*zip(self.statuses, self.healths)][since:] if condition(status)}

    def declare(self, *containers, **spec):
        """Gives the calls to Docker that follow."""
        self.attributes = {"container-vm-declaration": document(*containers, **spec)}
        return self.pursue()

    def pursue(self, meddle=lambda: None):
        """Goes on until there is a result, and no effect is under way. `meddle` runs before each step."""
        self.docker.calls.clear()
        self.now += 5
        self.wanted = metadata_watcher.read(self.attributes, "")
        seen = len(self.statuses)
        self.until(lambda: self.statuses[seen:] and self.status.is_result and self._is_idle, meddle)
        return list(self.docker.calls)

    def interrupt(self, call, *containers, **spec):
        """Begins a deploy, and goes on until that call to Docker."""
        self.wanted = metadata_watcher.read({"container-vm-declaration": document(*containers, **spec)}, "")
        self.until(lambda: call in self.docker.calls)

    def until(self, condition, meddle=lambda: None):
        for _ in range(3000):
            meddle()
            self.step()
            if condition():
                return
        self.fail(self.statuses[-1:])

    def pass_time(self, seconds):
        end = self.now + seconds
        self.until(lambda: self.now >= end)

    def step(self):
        if not self.loop:
            self.loop, self._pause = Loop(self.vm, self.wanted, self.requests, lambda: None, self._publish), 0
        self.now += 0.001 if self.wanted is not self._last_wanted else max(self._pause, 0.001)
        self._last_wanted, seconds = self.wanted, self.loop.step(self.wanted)
        self._is_idle = not self.jobs
        self._pause = seconds if self._is_idle else 0
        while self.jobs:
            self.jobs.pop(0)()

    _last_wanted = None
