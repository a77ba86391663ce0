"""One decision in the making."""

from __future__ import annotations

import math

from .actions import CONTAINERS, Action, Say, Swap, lane_of
from .facts import Seen, Wanted
from .memory import Attempt, Memory

REST_SECONDS = 1


class Step:
    """What a decision starts from, and what it gives: `memory` to save, `actions` to start, and `due` for the next."""

    def __init__(self, wanted: Wanted, seen: Seen, memory: Memory, now: float) -> None:
        self.wanted = wanted
        self.seen = seen
        self.now = now
        self.unix_time = now + seen.clock_shift
        self.memory = memory.copy()
        self.actions: list[Action] = []
        self.due = math.inf
        self._busy = {lane for lane in seen.under_way if lane.startswith(CONTAINERS)}
        for action in [each.action for each in seen.done if each.failure]:
            self.memory.resting[type(action).__name__, action.lane] = now + REST_SECONDS
        self.memory.resting = {key: end for key, end in self.memory.resting.items() if end > now}

    def ask(self, action: Action) -> None:
        self.actions.append(action)
        if action.lane.startswith(CONTAINERS):
            self._busy.add(action.lane)
        if isinstance(action, Swap) and action.start:
            self.memory.last_starts[action.service] = self.now

    def say(self, text: str, level: str = "info") -> None:
        self.actions.append(Say(text, level))

    def has_come(self, time: float) -> bool:
        """If it has not, the next decision is due by then."""
        if self.now < time:
            self.due = min(self.due, time)
        return self.now >= time

    def is_free(self, service: str) -> bool:
        """Whether its containers may be started or stopped: nothing is doing so, and nothing has been asked to."""
        return CONTAINERS not in self._busy and lane_of(service) not in self._busy

    @property
    def is_idle(self) -> bool:
        """Whether every service is free."""
        return not self._busy

    def may(self, kind: type[Action]) -> bool:
        """Whether an action that runs alone may be asked for."""
        return self.is_idle and self.has_rested(kind, CONTAINERS)

    def may_swap(self, service: str) -> bool:
        return self.is_free(service) and self.has_rested(Swap, lane_of(service))

    def has_rested(self, kind: type[Action], lane: str) -> bool:
        return self.has_come(self.memory.resting.get((kind.__name__, lane), 0))

    def begin_attempt(self) -> Attempt:
        self.memory.attempts += 1
        return Attempt(self.memory.attempts, self.now)
