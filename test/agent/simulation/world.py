"""The VM: Docker, the kernel's rules, and apps that behave as their env says."""

import itertools
import math

from container_vm.spec.errors import Failure

PORT = 8080


class Box:
    """A container."""

    def __init__(self, number, container, revision, holder):
        self.id = f"{container.full_name}-{number}"
        self.container, self.revision, self.holder = container, revision, holder
        self.service = container.service
        self.role, self.habit = container.role, container.env.get("HABIT", "")
        self.is_running = self.is_cut_short = self.has_pid_file = self.has_passed = False
        self.started_at = self.exit_code = self.ready_at = self.busy_until = 0
        self.address = ""
        # The run of the holder whose network it has joined.
        self.network = None

    def __str__(self):
        return f"{self.id} ({version_of(self.container)})"

    @property
    def is_connected(self):
        return self.is_running and (not self.holder or self.network == (self.holder.is_running, self.holder.started_at))


def version_of(container):
    """What a user would call the same container, whatever form the agent gives it."""
    return " ".join([container.full_name, *container.env.values()])


def versions_in(declaration):
    return {version_of(each) for each in declaration.containers if each.role in ("main", "sidecar")}


class World:
    def __init__(self, clock, random, watcher):
        """`watcher` is told of each start and exit."""
        self.clock, self.random, self.watcher = clock, random, watcher
        # By id, oldest first.
        self.boxes = {}
        self.routes, self.backends = [], {}
        self.missing_images = set()
        self.epoch = 0
        self.is_docker_up = self.is_firewall_whole = True
        self.is_disk_full = self.is_shutting_down = False
        # Whether calls wait in systemd's socket for the next daemon, and so never learn that Docker was away.
        self.are_calls_held = False
        self.slow_probes_until = 0
        self.on_event = lambda: None
        self._numbers = itertools.count(1)

    @property
    def running(self):
        return [box for box in self.boxes.values() if box.is_running]

    def create(self, container, revision, holder):
        self.require_docker(needs_room=True)
        box = Box(next(self._numbers), container, revision, holder)
        self.boxes[box.id] = box
        return box

    def require_docker(self, needs_room=False):
        if not self.is_docker_up or (needs_room and self.is_disk_full):
            raise Failure("transient", "The boot disk is full." if self.is_docker_up else "Docker does not answer.")

    def start(self, box):
        now = self.clock.now
        if box.role in ("holder", "proxy"):  # Docker gives out the lowest address that is free.
            taken = {each.address for each in self.running}
            box.address = next(f"ip{n}" for n in itertools.count(2) if f"ip{n}" not in taken)
            box.busy_until = math.inf if self.random.random() < 0.3 else 0
        box.is_running, box.started_at, box.exit_code = True, now, 0
        box.has_passed = not box.container.health_check
        box.network = box.holder and (True, box.holder.started_at)
        box.ready_at = now + {"slow": 8, "never ready": math.inf}.get(box.habit, self.random.uniform(0, 0.2))
        self.watcher.note_start(box)
        if box.has_pid_file:
            self._end_after(0.1, box, 1, "finds its pid file")
        elif box.habit.startswith("dies after"):
            self._end_after(float(box.habit.split()[-1]), box, 3, "dies")
        elif box.role == "task":
            self._end_after(self.random.uniform(0.1, 4), box, 3 if box.habit == "fails" else 0, "ends")
        self.on_event()

    def signal(self, box):
        """Gives the seconds until it has stopped, which it does whatever becomes of the agent."""
        seconds = box.container.grace_seconds if box.habit == "ignores signals" else self.random.uniform(0.01, 0.3)
        self._end_after(seconds, box, 0, "stops")
        return seconds

    def _end_after(self, seconds, box, status, how):
        run = box.started_at
        self.clock.after(seconds, lambda: box.is_running and box.started_at == run and self.end(box, status, how))

    def end(self, box, status, how):
        box.is_running, box.exit_code, box.address = False, status, ""
        box.has_pid_file = box.habit == "leaves a pid file" and how != "stops"
        self.watcher.note_end(box, how)
        for each in self.running:
            if box.role == "sidecar" and each.habit == "needs its sidecar" and each.holder is box.holder:
                self._end_after(0.2, each, 1, "loses its sidecar")
        self.on_event()

    def stop_docker(self, is_orderly):
        self.is_docker_up = False
        for box in self.running:
            is_killed = box.role == "task" or not is_orderly  # A task's stop signal does nothing.
            self.end(box, 137 if is_killed else 0, "is killed" if is_killed else "stops")

    def start_docker(self):
        self.is_docker_up, self.are_calls_held, self.epoch = True, False, self.epoch + 1
        self.on_event()

    def note_pass(self, box):
        box.has_passed = True

    def is_ready(self, box):
        return box.is_connected and self.clock.now >= box.ready_at

    def listens(self, box):
        return box.role == "main" and self.is_ready(box) and box.habit != "deaf"

    def backend_of(self, proxy, service):
        return self.backends.get((proxy.container.fingerprint, service))

    def reached(self):
        """The containers that a client's request is served by."""
        if not self.is_firewall_whole:
            return []
        at = {box.address: box for box in self.running}
        published = (box for box in self.running if box.role == "holder" and box.container.host_config["PortBindings"])
        route = next((each for each in self.routes if each.host_port == 80), None)
        holder = at.get(route.address) if route else next(published, None)
        if holder and holder.role == "proxy":
            holder = at.get(self.backend_of(holder, "") or self.backend_of(holder, "web") or "none")
        if route and not holder:
            return []
        apps = [box for box in self.running if box.holder is holder and box.role in ("main", "sidecar")]
        return [box for box in apps if self.is_ready(box)] if any(map(self.listens, apps)) else []
