"""Faults that the core must not have, each with a seed that finds it."""

import contextlib
import math
from unittest import mock

from container_vm.core import checks, containers, dependencies, facts, making_way, pursuit, rollback, serving
from container_vm.core.lineup import Lineup
from container_vm.spec.errors import Failure

from .services import ServicesStory
from .story import Story


def _look_away_during_the_drain(step, trial, pod, watch=checks.watch):
    with contextlib.suppress(Failure) if trial.phase == "draining" else contextlib.nullcontext():
        watch(step, trial, pod)


def _count_only_running_writers(lineup, members, contested_volume=Lineup.contested_volume):
    lineup._held = [source for found in lineup.outgoing for source in found.sources]
    return contested_volume(lineup, members)


def _nothing(*_):
    return None


def _always(*_):
    return True


put = mock.patch.object
FAULTS = [
    ("a crash during the drain is not noticed", Story, 156, put(checks, "watch", _look_away_during_the_drain)),
    ("a missing image is tried for ever", Story, 96, put(pursuit, "deadline", lambda *_: math.inf)),
    ("no port has to be open", Story, 17, put(checks, "ports_are_open", _always)),
    ("the firewall is not watched", Story, 2, put(facts.Seen, "is_firewall_whole", property(bool, _nothing))),
    ("a container is never made anew", Story, 28, put(serving, "STARTS_BEFORE_REMAKE", math.inf)),
    ("a finished task is forgotten", Story, 12, put(containers, "note_tasks_done", _nothing)),
    ("an app that loses its sidecar fails the deploy", Story, 3, put(making_way, "_excuse_dependents", _nothing)),
    ("a crashed container has no disk", Story, 1840, put(Lineup, "contested_volume", _count_only_running_writers)),
    ("a renamed database starts beside the old one", ServicesStory, 1, put(making_way, "stop_rivals", _always)),
    ("a worker starts before its web app", ServicesStory, 1, put(dependencies, "let_trial_begin", _always)),
    ("a database that cannot go back is not kept", ServicesStory, 108, put(rollback, "keep_successors", _nothing)),
    ("a rollback that is off is done", ServicesStory, 3, put(making_way, "_give_up_way_back", _nothing)),
]
