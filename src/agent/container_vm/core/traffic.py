"""Where new connections and requests go: the kernel's routes for ports and names, and the proxy, taken together."""

from __future__ import annotations

from typing import Dict, Optional, Tuple

from ..spec.model import PROXY, Backend
from .actions import THIS_VM, TRAFFIC, MendFirewall, Route, Steer, lane_of
from .facts import Seen
from .memory import Memory, Side, Steering
from .pod import Pod
from .step import Step

# How often a proxy with domains has its routes written, which is when it is told to ask for missing certificates.
REFRESH_SECONDS = 5

# By `Route.entrance`. None where nothing serves, or where Docker publishes the port.
Routes = Dict[Tuple[str, int, str], Optional[Route]]


def follow(step: Step) -> None:
    for done in [each for each in step.seen.done if isinstance(each.action, Steer)]:
        problem = done.failure.message if done.failure else done.value or ""
        step.memory.steering = step.memory.steering._replace(is_taken=not problem, problem=problem)


def keep_in_order(step: Step) -> None:
    """What it asks for comes before all else: Docker gives a stopped container's address to the next."""
    seen, memory, last = step.seen, step.memory, step.memory.steering
    if TRAFFIC in seen.under_way:
        return
    wanted = _wanted(seen, memory)
    is_done = _is_done(wanted, seen, memory)
    has_domains = wanted.proxies and any(each.site.domains for each in wanted.backends.values())
    is_due = wanted.switching or not is_done or (has_domains and step.has_come(last.asked_at + REFRESH_SECONDS))
    if is_due and step.has_rested(Steer, TRAFFIC):
        versions = _versions(wanted)
        memory.steering = Steering(versions, step.now, is_done, last.problem if versions == last.versions else "")
        step.actions.insert(0, wanted)
    if not seen.is_firewall_whole and step.has_rested(MendFirewall, TRAFFIC):
        step.actions.insert(0, MendFirewall("rules have gone from the firewall"))


def is_in_order(seen: Seen, memory: Memory) -> bool:
    return seen.is_firewall_whole and _is_done(_wanted(seen, memory), seen, memory)


def fault(seen: Seen, memory: Memory) -> str:
    """Why it is not in order, unless that is only a matter of time."""
    if not seen.is_firewall_whole:
        return "The VM's firewall has lost rules that lead to the containers."
    wanted, last = _wanted(seen, memory), memory.steering
    return last.problem if last.versions == _versions(wanted) and not _is_done(wanted, seen, memory) else ""


def is_on_its_way(seen: Seen, memory: Memory) -> bool:
    return not (seen.outage or is_in_order(seen, memory) or fault(seen, memory))


def _versions(steer: Steer) -> object:
    return [each.service.key for each in steer.proxies], [*steer.backends.values()]


def _is_done(wanted: Steer, seen: Seen, memory: Memory) -> bool:
    """Its file shows neither all of the proxy's routes, nor that it has read them."""
    is_taken = not wanted.proxies or (memory.steering.is_taken and memory.steering.versions == _versions(wanted))
    return is_taken and _is_as_seen(wanted, seen)


def _is_as_seen(wanted: Steer, seen: Seen) -> bool:
    addresses = {key: backend.address for key, backend in wanted.backends.items()}
    is_steered = all(
        addresses == {key: to for (proxy, key), to in seen.backends.items() if proxy == pod.main.fingerprint}
        for pod in wanted.proxies
    )
    return set(wanted.routes) == set(seen.routes) and is_steered and {"", *wanted.owners} >= {*seen.backends.values()}


def _wanted(seen: Seen, memory: Memory) -> Steer:
    """A trial that has passed takes the ports and the names from whichever service had them."""
    owners = {found.address: found.id for found in seen.containers.values() if found.address}
    present: Routes = {each.entrance: each for each in seen.routes if each.address in owners or each.address == THIS_VM}
    passed = {key: trial for key, trial in memory.trials.items() if trial.has_traffic}
    sides: dict[str, Side] = {**{key: side for key, side in memory.serving.items() if key not in passed}, **passed}
    # The routes of a service that is not prepared, or whose containers are on the move, stay as they are.
    steady = {key: side for key, side in sides.items() if side.pod and lane_of(key) not in seen.under_way}
    backends = _backends(seen, memory, sides, steady)

    routes = {} if memory.good else dict(present)
    for key, side in sides.items():
        # Until a site serves, the proxy leaves its ports to whatever has them.
        for entrance, route in _to_ports(seen, side).items() if backends or key != PROXY else ():
            routes[entrance] = route if key in steady else present.get(entrance)
    for name, key in _named(memory, sides).items():
        target = _address(seen, sides[key]) if sides[key].service.has_own_network else THIS_VM
        route = Route("", 0, target, 0, memory.addresses.get(name, ""))
        routes[route.entrance] = (route if target else None) if key in steady else present.get(route.entrance)

    is_proxy_ready = PROXY in steady and _address(seen, steady[PROXY])
    switching = [each for key, each in passed.items() if each.phase == "switching" and key in steady]
    release = memory.rollout.declaration if memory.rollout and passed else memory.good
    return Steer(
        f"revision {release.revision[:12]} is to have the traffic" if release else "a container has stopped",
        list(filter(None, routes.values())),
        owners,
        _proxies(memory, steady[PROXY]) if backends and PROXY in steady else [],
        backends,
        [each.pod for each in switching if each.pod and (is_proxy_ready or not each.service.site)],
    )


def _proxies(memory: Memory, front: Side) -> list[Pod]:
    others = [side for side in memory.sides_of(PROXY) if side.service.key != front.service.key]
    return [side.pod for side in [*others, front] if side.pod]


def _backends(seen: Seen, memory: Memory, sides: dict[str, Side], steady: dict[str, Side]) -> dict[str, Backend]:
    """A removed site goes as its service is about to stop."""
    rollout, running = memory.rollout, {found.address for found in seen.running} - {""}
    staying = rollout.declaration.services if rollout and rollout.phase == "retiring" else sides
    # A failed candidate's proxy still leads to that candidate.
    known = [side.service.main.fingerprint for side in memory.sides_of(PROXY)]
    present = {key: address for (proxy, key), address in seen.backends.items() if proxy in known and address in running}
    addresses = {**present, **{key: _address(seen, side) for key, side in steady.items()}}
    is_one_coming = any(trial.service.site and not trial.has_traffic for trial in memory.trials.values())
    former = memory.good.sites if memory.good and is_one_coming else {}
    return {
        key: Backend(side.service.site, addresses.get(key, ""), former.get(key))
        for key, side in sides.items()
        if side.service.site and key in staying
    }


def _to_ports(seen: Seen, side: Side) -> Routes:
    address, routes = _address(seen, side) if side.service.is_switched else "", []
    for on_host, inside, at in side.service.ports:
        port, _, protocol = inside.partition("/")
        routes.append(Route(protocol, on_host, address, int(port), at))
    return {route.entrance: route if route.address else None for route in routes}


def _named(memory: Memory, sides: dict[str, Side]) -> dict[str, str]:
    """By name: the service that answers to it just now."""
    coming = memory.rollout.declaration.names if memory.rollout else {}
    named = {name: key for name, key in coming.items() if key not in memory.trials}
    named.update(memory.good.names if memory.good else {})
    named.update(
        {name: key for key, trial in memory.trials.items() if trial.has_traffic for name in trial.service.names}
    )
    return {name: key for name, key in named.items() if key in sides and name in memory.addresses}


def _address(seen: Seen, side: Side) -> str:
    """Of its network, which its first container has."""
    member = side.pod and side.pod.members[0]
    found = member and seen.containers.get(member.id)
    if not member or not found:
        return ""
    run = side.run(member)
    has_started = run.started_at == found.started_at and not run.is_starting
    # A proxy that is starting has read no routes.
    return found.address if member.role == "holder" or has_started else ""
