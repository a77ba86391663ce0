"""The loop around the real `decide`, with the real status, report schedule and files of state."""

import math
import shutil
from types import SimpleNamespace

from container_vm.core import actions, decide
from container_vm.core.facts import Done, Found, Seen, Work, task_key
from container_vm.core.status import status_of
from container_vm.effects import recovery
from container_vm.effects.observe import FIREWALL_SECONDS, changes_rules
from container_vm.ports.reporter import Schedule
from container_vm.spec.errors import Failure
from container_vm.store.boot import Boot
from container_vm.store.state import State
from container_vm.store.timetables import Timetables

from .effects import EFFECTS
from .world import PORT

OPEN = frozenset([f"{PORT}/tcp"])
# For what `recall` would ask Docker, which only matters after an earlier release's agent.
NO_CONTAINERS = SimpleNamespace(ours=list, all=list, epoch=str)


class Agent:
    """One object for all of the agent's lives. `start` begins one, and `kill` ends it."""

    def __init__(self, world, google, folder, tell):
        self.world, self.clock, self.google, self.tell = world, world.clock, google, tell
        self._run, self._store = folder / "run", folder / "store"
        self.is_alive = False
        self.memory = self.on_disk = None
        # How many more effects it lives through.
        self.effects_left = math.inf
        self.after_death = lambda: None
        self.decisions = 0
        self._life = 0
        self._schedule = Schedule([])
        world.on_event = google.on_change = self.wake

    def start(self):
        self._life += 1
        vm = SimpleNamespace(state=State(self._run, self._store), boot=Boot(self._run))
        vm.timetables = Timetables(self._store)
        vm.containers = vm.docker = NO_CONTAINERS
        self.memory = recovery.recall(vm, self.google.wanted.declaration)
        self.is_alive, self.jobs, self._done, self.leaving = True, {}, [], set()
        self.routes, self._is_firewall_whole, self._firewall_read_at = [], True, -math.inf
        self._schedule, self._step_due, self._write_due = Schedule(self._schedule.writes), math.inf, math.inf
        self.wake()

    def kill(self, keeps_run=True):
        """Its memory reaches the next life only through the files."""
        if self.is_alive:
            for job in self.jobs.values():
                job.close()
            self._save(self.on_disk, durably=True)
            self._save(self.memory, durably=False)
            Boot(self._run).save(self.memory)
        self.is_alive, self.effects_left = False, math.inf
        if not keeps_run:
            shutil.rmtree(self._run, ignore_errors=True)

    def _save(self, memory, durably):
        if memory:
            state = State(self._run / "none", self._store / "none")
            state._paths = self._run / "state.json", self._store / "state.json"
            state.remember(memory)
            state.save(durably)

    def require_saved(self):
        if self.world.is_disk_full:
            raise Failure("transient", "Cannot record the way back from this deploy.")
        self.on_disk = self.memory

    def wake(self, seconds=0.002):
        due, life = self.clock.now + max(seconds, 0.002), self._life
        if self.is_alive and due < self._step_due:
            self._step_due = due
            self.clock.after(due - self.clock.now, lambda: self._is_now(life, due, self._step_due) and self._step())

    @property
    def is_acting(self):
        return any(map(changes_rules, self.jobs))

    def _is_now(self, life, due, wanted):
        return self.is_alive and life == self._life and due == wanted

    def _step(self):
        self._step_due, self.decisions = math.inf, self.decisions + 1
        if self.world.are_calls_held:  # The new daemon wakes it.
            return
        wanted, seen = self.google.wanted, self._observe()
        step = decide.decide(wanted, seen, self.memory, self.clock.now)
        self.memory = step.memory
        self.on_disk = self.on_disk if self.world.is_disk_full else step.memory
        self._perform(step.actions)
        status = status_of(wanted, seen, step.memory)._replace(change_count=self.google.changes)
        self._schedule.offer(status, self.clock.now)
        self.world.watcher.note_decision(status, seen)
        self._write_when_due()
        # The real loop looks at the firewall that often. Here that is skipped while it would show nothing.
        is_stale = not self.world.is_firewall_whole or self.world.is_disk_full or self.routes != self.world.routes
        self.wake(min(step.due - self.clock.now, FIREWALL_SECONDS if is_stale else math.inf))

    def _observe(self):
        world, memory, now = self.world, self.memory, self.clock.now
        done, self._done = self._done, []
        seen = Seen(done=done, under_way=dict.fromkeys(self.jobs, Work()), epoch=str(world.epoch))
        if not world.is_docker_up or world.is_shutting_down:
            seen.outage = "Docker does not answer."
        else:
            listening = [box.holder for box in world.running if world.listens(box)] if memory.rollout else []
            seen.containers = {box.id: self._found(box, listening) for box in reversed(list(world.boxes.values()))}
            has_acted = any(changes_rules(each.action.lane) for each in done)
            if (has_acted or now >= self._firewall_read_at + FIREWALL_SECONDS) and not self.is_acting:
                self.routes, self._is_firewall_whole = world.routes, world.is_firewall_whole
                self._firewall_read_at = now
        seen.routes, seen.backends, seen.is_firewall_whole = self.routes, world.backends, self._is_firewall_whole
        return seen

    def _found(self, box, listening):
        container, is_counted = box.container, box.address and box.service in self.memory.draining_since
        is_done = box.role == "task" and box.started_at and not (box.is_running or box.exit_code or box.is_cut_short)
        return Found(
            *(box.id, container.name, box.role, container.fingerprint, box.is_running, box.started_at, box.revision),
            exit_code=box.exit_code,
            address=box.address,
            sources=tuple(mount.volume.path for mount in container.mounts),
            open_ports=OPEN if box in listening else frozenset(),
            connections=int(self.clock.now < box.busy_until) if is_counted else None,
            completed_task=task_key(container.fingerprint, container.image) if is_done else "",
            service=box.service,
        )

    def _perform(self, asked):
        lanes = {}
        for action in asked:
            lanes.setdefault(action.lane, []).append(action)
        for action in lanes.pop("", []):
            self.tell(action)
        for lane in [lane for lane in self.jobs if lane.startswith("prepare") and lane not in lanes]:
            self.jobs.pop(lane).close()
            self.wake()
        for lane in [lane for lane in lanes if lane not in self.jobs]:
            self.jobs[lane] = self.clock.start(self._job(lane, lanes[lane]))

    def _job(self, lane, asked):
        done = []
        for action in asked:
            is_quiet = isinstance(action, actions.Probe)
            if not is_quiet:
                self.tell(action)
            effect = EFFECTS[type(action)](self, self.world, action)
            try:
                while True:
                    self.effects_left -= not is_quiet
                    if self.effects_left < 0:
                        self.effects_left = math.inf
                        self.clock.after(0, self.after_death)
                        yield 60
                    yield next(effect)
            except StopIteration as end:
                done.append(Done(action, end.value))
            except Failure as failure:
                self.tell(f"{type(action).__name__} fails: {failure.message}")
                done.append(Done(action, failure=failure))
        del self.jobs[lane]
        self._done += done
        self.wake()

    def _write_when_due(self):
        status, due = self._schedule.next(self.clock.now)
        if due <= self.clock.now:
            self._schedule.note_write(status if self.google.write(status) else None, self.clock.now)
            due = max(self._schedule.next(self.clock.now)[1], self.clock.now + 1)
        if due < self._write_due or self._write_due <= self.clock.now:
            self._write_due, life = due, self._life
            self.clock.after(
                due - self.clock.now + 0.001,
                lambda: self._is_now(life, due, self._write_due) and self._write_when_due(),
            )
