"""Does what was decided. Each lane's work runs in a thread, and its results go into the next snapshot."""

from __future__ import annotations

import contextlib
import threading
import traceback
from dataclasses import dataclass, field
from typing import Any, Callable

from ..core import actions
from ..core.actions import Action
from ..core.facts import Done, Problem, Work
from ..core.pod import Pod
from ..spec.errors import Failure, Interrupted
from ..system import journal, waiting
from ..system.waiting import Waiter
from . import advice, candidate, greeting, konlet, preparation, scheduled, steer, swap, tidying
from .probe import Probe
from .vm import Vm

# Too frequent for the journal.
QUIET = (actions.Probe, actions.Steer, actions.Tidy, actions.Alert)


@dataclass
class Job:
    actions: list[Action]
    waiter: Waiter
    done: list[Done] = field(default_factory=list)
    has_ended: threading.Event = field(default_factory=threading.Event)


class Performer:
    def __init__(self, vm: Vm, notify: Callable[[], None], answer: Callable[[actions.Answer], None]) -> None:
        self._vm = vm
        self._notify = notify
        self._answer = answer
        # By lane. One stays here until its results have been collected.
        self._jobs: dict[str, Job] = {}
        # By container and side: the last probe, which remembers what is slow to find out.
        self._probes: dict[tuple[str, bool], tuple[object, Probe]] = {}

    def collect(self) -> tuple[list[Done], dict[str, Work]]:
        """What has ended since the last call, and what is still under way."""
        ended = [self._jobs.pop(lane) for lane, job in list(self._jobs.items()) if job.has_ended.is_set()]
        under_way = {lane: Work(*job.waiter.progress) for lane, job in self._jobs.items()}
        return [each for job in ended for each in job.done], under_way

    def start(self, asked: list[Action]) -> None:
        lanes: dict[str, list[Action]] = {}
        for action in asked:
            lanes.setdefault(action.lane, []).append(action)
        for action in lanes.pop("", []):
            self._tell(action)
        for lane, job in self._jobs.items():
            if isinstance(job.actions[0], actions.Prepare) and lane not in lanes:
                job.waiter.call_off()
        for lane in [lane for lane in lanes if lane not in self._jobs]:
            job = self._jobs[lane] = Job(lanes[lane], Waiter(self._notify))
            waiting.spawn(lambda job=job: self._run(job))  # type: ignore[misc]

    def let_swap_finish(self, seconds: float) -> None:
        """A snapshot between a stop and a start would show little, and make the gap in service longer."""
        jobs = list(self._jobs.values())
        action = jobs[0].actions[0] if len(jobs) == 1 else None
        if isinstance(action, actions.Swap) and action.stop and action.start:
            jobs[0].has_ended.wait(seconds)

    def exposed_checks(self, ids: set[str]) -> list[str]:
        """The warnings about checks that put a secret in Docker's events."""
        probes = [probe for (container, _), (_, probe) in list(self._probes.items()) if container in ids]
        return [advice.about_exposed_check(probe.member) for probe in probes if probe.exposes_secret]

    def _tell(self, action: Action) -> None:
        if isinstance(action, actions.Answer):
            self._answer(action)
        elif isinstance(action, actions.Say):
            tell = {"advice": self._vm.boot.warn, "warning": journal.warning, "error": journal.error}
            tell.get(action.level, journal.info)(action.cause)

    def _run(self, job: Job) -> None:
        # A probe touches no record, so it need not wait for its turn.
        turn = contextlib.nullcontext() if isinstance(job.actions[0], actions.Probe) else waiting.turn()
        with turn, contextlib.suppress(Interrupted):
            for action in job.actions:
                job.done.append(self._try(action, job.waiter))
        job.has_ended.set()
        self._notify()

    def _try(self, action: Action, waiter: Waiter) -> Done:
        if not isinstance(action, QUIET):
            journal.info(str(action))
        try:
            return Done(action, self._perform(action, waiter))
        except Failure as failure:
            return Done(action, failure=failure)
        except OSError as error:
            return Done(action, failure=Failure("transient", f"The VM refused a change: {error}."))
        except Interrupted:
            raise
        except Exception as error:
            journal.error(traceback.format_exc())
            advice = "See `journalctl -u container-vm` on the VM."
            return Done(
                action, failure=Failure("transient", f"The agent met an unexpected {type(error).__name__}. {advice}")
            )

    def _perform(self, action: Any, waiter: Waiter) -> object:
        vm = self._vm
        effects: dict[type[Action], Callable[[], object]] = {
            actions.Prepare: lambda: self._prepare(action, waiter),
            actions.Swap: lambda: swap.swap(vm, action, waiter),
            actions.Renew: lambda: scheduled.renew(vm, action, waiter),
            actions.Alert: lambda: scheduled.alert(vm, action, waiter),
            actions.Probe: lambda: self._probe(action),
            actions.Steer: lambda: steer.steer(vm, action, waiter),
            actions.MendFirewall: lambda: steer.mend_firewall(vm),
            actions.Greet: lambda: greeting.greet(vm, action.pod, waiter),
            actions.Vet: lambda: candidate.vet(vm, action.pod, action.is_overlap),
            actions.Conclude: lambda: candidate.conclude(vm, action.good, action.pods),
            actions.Remove: lambda: tidying.remove_containers(vm, lambda found: found.id in action.ids),
            actions.Tidy: lambda: self._tidy(action),
            actions.BringBack: lambda: konlet.bring_back(vm, action.ids, action.wanted, waiter),
            actions.HandOver: lambda: konlet.hand_over(vm),
        }
        return effects[type(action)]()

    def _prepare(self, action: actions.Prepare, waiter: Waiter) -> list[Pod]:
        if action.is_candidate:
            return candidate.prepare(self._vm, action, waiter)
        return preparation.prepare(self._vm, action.declaration, action.services, waiter, is_candidate=False)

    def _tidy(self, action: actions.Tidy) -> None:
        tidying.tidy(self._vm, action.good, action.pods)
        ids = {each for pod in action.pods for each in pod.ids}
        self._probes = {key: probe for key, probe in list(self._probes.items()) if key[0] in ids}

    def _probe(self, action: actions.Probe) -> Problem | None:
        member, key = action.member, (action.member.id, action.is_candidate)
        made_for, probe = self._probes.get(key, (None, None))
        if not probe or made_for != (member, action.started_at):
            live = self._vm.docker.inspect(member.id)
            assert member.health_check
            # A candidate is refused for a check that would expose a secret. What is in service keeps its check.
            good = self._vm.state.good
            may_expose = bool(good and good.by_fingerprint.get(member.fingerprint) == member.container)
            probe = Probe(self._vm.docker, action.pod, member, member.health_check, live.pid if live else 0, may_expose)
            self._probes[key] = (member, action.started_at), probe
        return probe.run()
