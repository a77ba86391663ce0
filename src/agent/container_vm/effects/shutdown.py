"""Stops the containers in the time that Google gives a VM to shut down."""

from __future__ import annotations

import contextlib
import math
import threading
import time
from collections import Counter

from ..spec import holder
from ..spec.errors import Failure
from ..spec.model import PROXY, Options
from ..spec.release import Declaration
from ..system import journal
from .containers import FoundContainer, stopping_order
from .vm import Vm

ALLOWED_SECONDS = 120
ALLOWED_SPOT_SECONDS = 30
# For the news to reach the agent, and for the disks to be unmounted afterwards.
MARGIN_SECONDS = 2


def stop_containers(vm: Vm, options: Options, is_spot: bool, began: float) -> None:
    """First they serve on for the drain of `options`, while a load balancer learns that the VM is not ready.

    Where the times do not fit, a container gets its signal before the one ahead of it has ended. None is killed early.
    """
    running = [each for each in vm.containers.ours() if each.is_running]
    rounds = _rounds(running, vm.state.good)
    graces = [max(grace for _, grace in each) for each in rounds]
    allowed = (ALLOWED_SPOT_SECONDS if is_spot else ALLOWED_SECONDS) - MARGIN_SECONDS
    drain, *turns = fair_shares([_drain_seconds(options, allowed - sum(graces)) if running else 0, *graces], allowed)
    journal.info(f"The VM is shutting down. Stopping the containers{f' after {drain:g} s' if drain else ''}.")

    due = began + drain
    time.sleep(max(due - time.monotonic(), 0))
    stopping: list[threading.Thread] = []
    for together, turn in zip(rounds, turns):
        # The holders wait for all the others to end, as they would take their networks with them.
        _await_all(stopping, began + allowed if together[0][0].name == holder.NAME else due)
        for found, grace in together:
            stopping.append(threading.Thread(target=_stop, args=(vm, found, grace), daemon=True))
            stopping[-1].start()
        due += turn
    _await_all(stopping, began + allowed + MARGIN_SECONDS)


def _rounds(running: list[FoundContainer], good: Declaration | None) -> list[list[tuple[FoundContainer, int]]]:
    """Those that stop together, with their grace periods. A service stops before those that it depends on."""
    depths: dict[str, int] = {}
    for key, needs in good.needs.items() if good else ():
        depths[key] = 1 + max((depths[each] for each in needs), default=0)
    rounds: dict[tuple[float, int], list[tuple[FoundContainer, int]]] = {}
    places: Counter[str] = Counter()
    for found, declared in stopping_order(running, good.containers if good else []):
        places[found.service] += found.name not in (holder.NAME, PROXY)
        usual = -depths.get(found.service, len(depths) + 1), places[found.service]
        place = {PROXY: (-math.inf, 0), holder.NAME: (math.inf, 0)}.get(found.name, usual)
        rounds.setdefault(place, []).append((found, declared.grace_seconds if declared else found.live.grace_seconds))
    return [rounds[place] for place in sorted(rounds)]


def fair_shares(needs: list[float], total: float) -> list[float]:
    """Divides `total`: small needs are met in full, and the others share what is left equally."""
    shares = list(needs)
    for done, index in enumerate(sorted(range(len(needs)), key=needs.__getitem__)):
        shares[index] = min(needs[index], total / (len(needs) - done))
        total -= shares[index]
    return shares


def _drain_seconds(options: Options, spare_seconds: float) -> float:
    wanted = options.shutdown_drain_seconds
    return wanted if options.is_drain_declared else min(wanted, max(spare_seconds, 0))


def _stop(vm: Vm, found: FoundContainer, grace_seconds: int) -> None:
    with contextlib.suppress(Failure):
        vm.docker.stop(found.id, grace_seconds)


def _await_all(threads: list[threading.Thread], deadline: float) -> None:
    for thread in threads:
        thread.join(max(deadline - time.monotonic(), 0))
