"""The same life, for a VM with several services: a database, a web app, a worker, and at times a blog."""

import json
import math
from typing import NamedTuple

from container_vm.core import names
from container_vm.core.memory import Memory
from container_vm.spec import declaration
from container_vm.spec.model import digest

from .promise import RECOVERY_SECONDS, Promise
from .story import CHECK, DATA, NETWORKS, Story
from .world import PORT, World, version_of, versions_in

DATABASES = ("db", "store")
SOUND = ["", "", "", "slow", "ignores signals", "leaves a pid file"]
HABITS = {
    "db": [*SOUND, "upgrades its data"],
    "web": [*SOUND, "needs its database"],
    "worker": [*SOUND, "needs its database"],
    # It gets through its deploy, and is failing from then on.
    "blog": [*SOUND, "dies after 40", "dies after 40"],
}
BLOG_SITE = {"proxy": {"port": PORT, "pathPrefix": "/blog"}}
BROKEN = ["dies after 0.1", "dies after 3", "never ready", "missing"]


class ServicesWorld(World):
    def __init__(self, *arguments):
        super().__init__(*arguments)
        # No older version of the database starts any more.
        self.data_version = 0

    def start(self, box):
        super().start(box)
        if box.role == "main" and box.service in DATABASES:
            version = int(box.container.env["VERSION"])
            if version < self.data_version:
                box.ready_at = math.inf
                self._end_after(0.1, box, 1, "cannot read its data")

    def note_pass(self, box):
        super().note_pass(box)
        if box.habit == "upgrades its data":
            self.data_version = max(self.data_version, int(box.container.env["VERSION"]))

    def end(self, box, status, how):
        super().end(box, status, how)
        for each in self.running if box.role == "main" and box.service in DATABASES else ():
            if each.habit == "needs its database" and each.role == "main":
                self._end_after(0.2, each, 1, "loses its database")

    def reached(self):
        """Those that answer to their service's name. The web app and any site have to answer on port 80 as well."""
        holders = {box.address: box for box in self.running if box.role == "holder" and self.is_firewall_whole}
        named = [(route.host_address, holders.get(route.address)) for route in self.routes if not route.protocol]
        right = [holder for address, holder in named if holder and address == ADDRESSES[holder.service]]
        apps = [box for box in self.running if box.role == "main" and box.holder in right and self.is_ready(box)]
        from_outside = super().reached()
        return [box for box in apps if (box.service != "web" or box in from_outside) and not self._is_misrouted(box)]

    def _is_misrouted(self, box):
        """Whether the proxy that has port 80 knows it as a site, and does not lead to it."""
        fronts = [route.address for route in self.routes if route.host_port == 80]
        proxies = [each for each in self.running if each.role == "proxy" and each.address in fronts]
        return any(self.backend_of(each, box.service) not in (None, box.holder.address) for each in proxies)


class Truth(NamedTuple):
    served: set
    is_calm: bool
    is_flush_unseen: bool
    status: tuple


class ServicesPromise(Promise):
    """Here `good` holds what may be in service, each as a set of versions, since a release may not go back whole."""

    def __init__(self, *arguments):
        super().__init__(*arguments)
        self._replaced_for_good = set()
        # Whether the last apply was red, and has to leave its database in service.
        self._is_due_to_stay = False
        # When each container that keeps dying has died.
        self._deaths = {}

    def begin_apply(self, declared):
        self.applying, self.is_failure_lost = declared, False
        self._is_repeated = declared.text == self.agent.google.wanted.edition
        self._began, self._data_version_before = self.clock.now, self.world.data_version
        self._replaced_for_good -= versions_in(declared)
        self._is_due_to_stay = False

    def note_decision(self, status, seen):
        super().note_decision(status, seen)
        if status.is_result:
            self._truth = Truth(self._truth.served, self._truth.is_calm, self._truth.is_flush_unseen, status)

    def end_apply(self, verdict):
        declared, truth, self.applying = self.applying, self._reported, None
        wanted = versions_in(declared)
        if verdict == "green":
            failing = {each.name for each in truth.status.services if each.state == "failing"}
            for version in [each for each in wanted - truth.served if not truth.is_flush_unseen]:
                is_untouched = any(version in good for good in self.good)
                may_fail = is_untouched and ("dies" in version or not truth.is_calm or self._was_disturbed(truth))
                self.require(may_fail and _service(version) in failing, f"green, but {version} does not serve")
            self.require(truth.served <= wanted, f"green, but {truth.served - wanted} serves")
        if verdict in ("green", "crashed"):
            self.good = [wanted]
            return
        is_new_vm, exceptions = not self.good, self._exceptions(declared)
        has_upgraded = self.world.data_version > self._data_version_before
        self._is_due_to_stay = verdict == "red" and has_upgraded and self.harmed_at < self._began - RECOVERY_SECONDS
        is_stranded = truth and self._is_stranded(truth.served)
        if verdict == "red" and truth.is_calm and self.is_good_sound and not is_stranded:
            served = _steady(truth.served)
            self.require(served in map(_steady, [*self.good, *exceptions]), f"red, but {served or 'nothing'} serves")
            is_named = served in map(_steady, self.good) or "stays on revision" in truth.status.message
            self.require(is_named, "red, and a service has not gone back, but apply does not name it")
        self.good += [*exceptions, *([wanted] if verdict == "cancelled" else [])]
        self.good += _subsets(wanted) if is_new_vm or set() in self.good else []

    def _was_disturbed(self, truth):
        return self.struck_at > truth.status.attempt_time - RECOVERY_SECONDS

    def _exceptions(self, declared):
        """The database may stay, if its rollback is off or the old one cannot read the data."""
        (service,) = [each for each in declared.services.values() if each.id in DATABASES]
        new = version_of(service.main)
        may_stay = not service.options.rollback or self.world.data_version
        return [{*(each for each in good if _service(each) not in DATABASES), new} for good in self.good if may_stay]

    def _is_stranded(self, served):
        """A successor is not kept if it has failed, as a fault can make it. Then none can run."""
        if self._is_due_to_stay:
            return False
        databases = [int(each.split()[1]) for good in self.good for each in good if _service(each) in DATABASES]
        return any(each < self.world.data_version for each in databases) and not any(
            _service(each) in DATABASES for each in served
        )

    @property
    def is_good_sound(self):
        good = self.agent.memory.good
        habits = (
            [each.env["HABIT"] for each in good.containers if each.role == "main" and each.name != "blog"]
            if good
            else BROKEN
        )
        return not set(habits) & set(BROKEN) and set() not in self.good

    def note_start(self, box):
        wanted = self.agent.google.wanted.declaration
        if self.is_failure_lost:
            self.good += [versions_in(wanted), *self._exceptions(wanted)]
        self._note_any_start(box)
        version = version_of(box.container)
        if box.role != "main":
            return
        is_old = any(version in good for good in self.good)
        self.require(is_old or self.applying, f"{box} starts after its apply has failed")
        self.require(version not in self._replaced_for_good, f"{box} comes back, though rollback is off")
        if not is_old and not wanted.services[box.service].options.rollback and self.agent.memory.good:
            self._replaced_for_good |= {each for good in self.good for each in good if _service(each) in DATABASES}
        if not is_old and self.clock.now > self.struck_at + RECOVERY_SECONDS:
            passed = {version_of(each.container) for each in self.world.boxes.values() if each.has_passed}
            for needed in [version_of(wanted.services[key].main) for key in wanted.needs[box.service]]:
                self.require(
                    needed in passed or any(needed in good for good in self.good), f"{box} starts before {needed}"
                )

    def note_stop(self, box):
        releases = [*self.good, *([versions_in(self.applying)] if self.applying else [])]
        is_unchanged = self.good and all(version_of(box.container) in each for each in releases)
        if box.role == "main" and box in self.world.reached() and box.has_passed:
            self.require(not is_unchanged or not self._is_only_copy(box), f"{box} is unchanged, and is stopped")

    def _is_only_copy(self, box):
        return box.container.fingerprint in self.agent.google.wanted.declaration.fingerprints

    def note_end(self, box, how):
        self._note_any_end(box, how)
        if how == "dies" and box.habit == "dies after 40":
            self._deaths.setdefault(box, []).append(self.clock.now)

    def was_undisturbed(self, since):
        """A dying blog may fail an apply, unless it was plainly failing before and the metadata has changed."""
        dying = [times for times in self._deaths.values() if times[-1] >= since]
        are_known = all(sum(self.struck_at < time < since for time in times) >= 2 for times in dying)
        return super().was_undisturbed(since) and are_known and not (dying and self._is_repeated)

    def require_rest(self):
        served = self.served()
        if self.is_good_sound and not self._is_stranded(served):
            self.require(_steady(served) in map(_steady, self.good), f"the faults have ended, but {served} serves")
            extra = _steady({version_of(box.container) for box in self.world.running if box.role == "main"} - served)
            self.require(not extra, f"the faults have ended, but {extra} runs beside the good release")


class ServicesStory(Story):
    def __init__(self, seed):
        super().__init__(seed, ServicesPromise, ServicesWorld)
        choose = self.random.choice
        self._last_sound = self._shape = {
            **dict.fromkeys(["db", "web", "worker"], ("1", "")),
            "blog": choose([("1", ""), None]),
            "database": "db",
            "network": choose(NETWORKS[1:]),
            "overlap": choose([True, True, False]),
            "db goes back": choose([True, True, False]),
            "task fails": False,
        }

    def _last_shape(self):
        blog = self._last_sound["blog"] and (self._last_sound["blog"][0], "")  # One that dies later may fail an apply.
        return {**self._last_sound, "db": ("99", ""), "web": ("99", ""), "blog": blog}

    def _is_sound(self, shape):
        is_readable = int(shape["db"][0]) >= self.world.data_version
        return (
            is_readable
            and not shape["task fails"]
            and not any(shape[name] and shape[name][1] in BROKEN for name in HABITS)
        )

    def _changed(self, version):
        chance, choose = self.random.random, self.random.choice
        if chance() < 0.15:
            return choose([self._shape, self._last_sound])
        shape = dict(self._last_sound)
        for name in [name for name in HABITS if chance() < 0.45]:
            shape[name] = version, choose(BROKEN if chance() < 0.2 else HABITS[name])
        if chance() < 0.2:
            shape["blog"] = None
        if chance() < 0.15:
            shape["database"] = choose(DATABASES)
        shape["task fails"] = shape["web"][0] == version and chance() < 0.1
        return shape

    def _declare(self, shape):
        def service(name, *needs, **fields):
            version, habit = shape[name]
            image = f"{name}:{version}"
            if habit == "missing" and image not in self._images:
                self.world.missing_images.add(image)
            self._images.add(image)
            env = [{"name": "VERSION", "value": version}, {"name": "HABIT", "value": habit}]
            container = {"image": image, "env": env, "healthCheck": CHECK, **(DATA if name == "db" else {})}
            return {"containers": [container], "dependsOn": list(needs), **fields}

        database = shape["database"]
        migrate = {"name": "migrate", "env": [{"name": "HABIT", "value": "fails" if shape["task fails"] else ""}]}
        services = {
            database: service("db", volumes=[{"name": "data", "gcePersistentDisk": {"pdName": "data"}}]),
            "web": service("web", database, beforeDeploy=[migrate], **shape["network"]),
            "worker": service("worker", "web"),
            **(
                {"blog": service("blog", **(BLOG_SITE if "proxy" in shape["network"] else {}))} if shape["blog"] else {}
            ),
        }
        own = {"web": {"overlap": shape["overlap"]}, database: {"rollback": shape["db goes back"]}}
        return _parsed(services, {"drainSeconds": 3, "services": own})


def story_of(seed):
    """The odd seeds have several services."""
    return ServicesStory(seed) if seed % 2 else Story(seed)


def _parsed(services, options):
    spec = {"services": services}
    return declaration.parse(json.dumps({"format": 2, "revision": digest(spec), "spec": spec, "options": options}))


def _addresses():
    memory = Memory(good=_parsed({name: {"containers": [{"image": "a"}]} for name in [*HABITS, *DATABASES]}, {}))
    names.assign(memory)
    return memory.addresses


ADDRESSES = _addresses()


def _service(version):
    return version.split()[0]


def _steady(versions):
    """Less the blog that keeps dying, which may or may not be up."""
    return {each for each in versions if "dies after 40" not in each}


def _subsets(versions):
    subsets = [set()]
    for version in sorted(versions):
        subsets += [{*each, version} for each in subsets]
    return subsets
