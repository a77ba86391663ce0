"""Observe, decide, save, act and report: one step of the agent."""

from __future__ import annotations

import contextlib
import math
import random
from typing import Callable

from .core import names, traffic
from .core import status as words
from .core.decide import decide
from .core.facts import Seen, Wanted
from .core.memory import Memory, Rollout
from .core.status import Status
from .effects import advice, hosts, named_volumes, ownership, recovery
from .effects.observe import FIREWALL_SECONDS, Observer
from .effects.perform import Performer
from .effects.records import Records
from .effects.vm import Vm
from .ports.control_socket import Requests
from .ports.health_port import Health
from .spec import sensitive
from .spec.model import PROXY, Options
from .spec.redaction import Redactor
from .system import certificates, clock, ipv6, journal

MAX_WARNING_CHARACTERS = 3000
# The wait ignores a report from the very second in which a disk was attached, so another follows this much later.
ATTACHMENT_REPORT_DELAY_SECONDS = 2
TAKEOVER_SECONDS = 10
# Advice about ports reads every socket, which is slow on a busy VM.
ADVICE_SECONDS = 10

Publish = Callable[[Status, Options, Health], None]


class Loop:
    def __init__(
        self, vm: Vm, wanted: Wanted, requests: Requests, notify: Callable[[], None], publish: Publish
    ) -> None:
        self.memory = recovery.recall(vm, wanted.declaration)
        self.memory.patience_factor = random.uniform(1, 3)
        self.performer = Performer(vm, notify, requests.answer)
        self.records = Records(vm)
        self._vm = vm
        self._requests = requests
        self._publish = publish
        self._observer = Observer(vm)
        self._wanted = Wanted()
        self._redactor = Redactor()
        self._advice: tuple[object, list[str]] = None, []
        # The names that the containers were last given.
        self._names: dict[str, str] = {}
        # See `Status.change_count`.
        self._change_count = 0
        self._attachments_due = math.inf
        # After an upgrade, the earlier agent's report stands until this one has found its containers, or until then.
        self._silent_until = clock.now() + TAKEOVER_SECONDS if vm.boot.has_begun else 0

    def step(self, wanted: Wanted) -> float:
        """Gives the seconds until the next is due."""
        self.records.take(wanted.declaration, self.memory)
        self._note_wanted(wanted)
        seen = self._observer.observe(self.memory, *self.performer.collect())
        seen.requests = self._requests.take()
        step = decide(wanted, seen, self.memory, clock.now())
        if _begins_another_release(self.memory, step.memory):
            # The rollback of the last candidate may not have come to this yet.
            ownership.undo(self._vm.state)
        self.memory = step.memory
        self._save()
        self._give_names()
        self.performer.start(step.actions)
        self._keep_up(seen)
        self._report(seen)
        return min(step.due, self._attachments_due, clock.now() + FIREWALL_SECONDS) - clock.now()

    def _note_wanted(self, wanted: Wanted) -> None:
        if wanted is self._wanted:
            return
        if wanted.problem and not wanted.is_for_konlet and str(wanted.problem) != str(self._wanted.problem):
            journal.error(wanted.problem.message)
        self._wanted, self._change_count = wanted, self._change_count + 1
        if wanted.declaration:
            self._redactor = sensitive.redactor_for(wanted.declaration)
            self._vm.history.redact(self._redactor)
            self._vm.boot.collect_warnings_for(wanted.declaration.key)

    def _save(self) -> None:
        vm, memory = self._vm, self.memory
        vm.state.remember(memory)
        vm.state.save()
        vm.boot.save(memory)
        vm.timetables.save(memory.timetables)
        if vm.history.open_revision and self._wanted.declaration:
            outcome, message = words.outcome_of(vm.history.open_revision, self._wanted, memory)
            if outcome:
                vm.history.note_outcome(outcome, message and self._redactor.text(message))
        # All tries at one revision are one deploy.
        if memory.rollout and memory.rollout.declaration.revision != vm.history.open_revision:
            self._note_deploy(memory.rollout)
        vm.history.save()

    def _note_deploy(self, rollout: Rollout) -> None:
        candidate = rollout.declaration
        changed = [trial.service for key, trial in rollout.trials.items() if key != PROXY]
        removed = [side.service for key, side in self.memory.declared.items() if key not in candidate.services]
        image = self._redactor.text((changed or [*candidate.declared.values()])[-1].main.image)
        has_services = any(candidate.declared) or any(self.memory.declared)
        self._vm.history.begin(candidate.revision, image, [each.name for each in [*changed, *removed] if has_services])
        untouched = [
            side for key, side in self.memory.serving.items() if key in candidate.services.keys() - rollout.trials
        ]
        for member in [member for side in untouched for member in side.members if member.role != "holder"]:
            self._vm.history.note_container(candidate.revision, member.id, is_its_own=False)

    def _give_names(self) -> None:
        """Before any action starts a container that may need a new one. A failure is left to the next step."""
        in_use = names.in_use(self.memory)
        if in_use != self._names:
            with contextlib.suppress(OSError):
                hosts.refresh(self.memory, self._observer.containers)
                self._names = in_use

    def _keep_up(self, seen: Seen) -> None:
        """What follows from the declaration alone, and needs no decision. A green report vouches for it too."""
        good, options = self.memory.good, self._options
        ipv6.set_open(options.ipv6)
        if not self.memory.rollout:
            self.records.save(self.memory)
        if good and any(side.pod for side in self.memory.serving.values()):
            self._vm.volumes.grow(good)
        # Whoever asks for a restart may just have mended a domain.
        if good and good.edition and any(request.verb == "restart" for request in seen.requests):
            certificates.hurry(good.edition.settings, [host for site in good.sites.values() for host in site.hosts])

    @property
    def _options(self) -> Options:
        return self._wanted.options(self.memory.good)

    def _report(self, seen: Seen) -> None:
        wanted, memory, now = self._wanted, self.memory, clock.now()
        if seen.changed_disks:
            self._attachments_due = now + ATTACHMENT_REPORT_DELAY_SECONDS
        elif now >= self._attachments_due:
            self._attachments_due, self._change_count = math.inf, self._change_count + 1
        status = words.status_of(wanted, seen, memory)
        if now < self._silent_until and not status.is_result and _is_taking_over(seen, memory):
            return
        self._silent_until = 0
        live_until, reason = words.live_until(wanted, seen, memory) if self._options.health_port else (0, "")
        if reason and now >= live_until:
            self._vm.boot.warn(f"This VM asked its group for a new one: {reason}.")
        # Redacted again, as a value may have been marked sensitive since a failure was recorded.
        status = status._replace(
            message=self._redactor.text(status.message or self._what_changed(status)),
            logs=self._redactor.logs(status.logs),
            warnings=self._redactor.text("\n".join(dict.fromkeys(self._warnings(status.state))))[
                :MAX_WARNING_CHARACTERS
            ],
            services=tuple(
                each._replace(message=self._redactor.text(each.message), image=self._redactor.text(each.image))
                for each in status.services
            ),
            unused_volumes=" ".join(named_volumes.unused(self._vm.state, memory.good)),
            history=self._vm.history.as_lines(),
            change_count=self._change_count,
            attachments=self._observer.attachments,
        )
        self._publish(status, self._options, Health(words.is_ready(wanted, seen, memory), live_until))

    def _what_changed(self, status: Status) -> str:
        """For the last line of a green apply."""
        last = self._vm.history.entries[-1:] if status.is_success else []
        changed = [name for entry in last if entry.revision == status.running for name in entry.services.split()]
        return f"Its deploy changed {', '.join(changed)}." if changed else ""

    def _warnings(self, state: str) -> list[str]:
        memory = self.memory
        pods = [
            side.pod
            for side in memory.serving.values()
            if side.pod and side.service.fingerprints.isdisjoint(memory.taken)
        ]
        occasion = [pod.service.key for pod in pods], state, clock.now() // ADVICE_SECONDS
        if occasion != self._advice[0]:
            of_pods = [each for pod in pods for each in advice.about_pod(pod, self._observer.containers)]
            self._advice = occasion, [*of_pods, *(advice.about_proxy(self._vm, memory.good) if memory.good else [])]
        return [
            *words.warnings_of(memory),
            *self._vm.boot.warnings,
            *self._advice[1],
            *self.performer.exposed_checks({each for pod in pods for each in pod.ids}),
            *advice.about_leftovers(self._vm.state),
            *advice.about_operating_system(),
            *filter(None, [self.records.problem]),
        ]


def _begins_another_release(before: Memory, after: Memory) -> bool:
    has_begun = after.rollout and after.rollout.began != (before.rollout and before.rollout.began)
    return bool(has_begun and after.good and after.pursuit and after.pursuit.is_fresh)


def _is_taking_over(seen: Seen, memory: Memory) -> bool:
    return any(side.back_by for side in memory.serving.values()) or traffic.is_on_its_way(seen, memory)
