"""Sets where new connections and requests go: the kernel's switch and the proxy."""

from __future__ import annotations

from ..core.actions import THIS_VM, Steer
from ..core.pod import Pod
from ..spec.errors import Failure
from ..spec.model import STARTUP_SECONDS, HealthCheck, Proxy
from ..system import certificates, clock, firewall, ipv6, proxy_routes
from ..system.waiting import Waiter
from . import own_certificates
from .observe import runs_by_address
from .probe import Probe
from .vm import Vm

# How long the proxy may take to read routes on which no deploy hangs. All other steering waits meanwhile.
ROUTINE_SECONDS = 10


def steer(vm: Vm, action: Steer, waiter: Waiter) -> str:
    """Gives why clients do not get the proxy's routes yet, if they do not. That fails only what it is to switch."""
    sites = [pod.service.site for pod in action.switching if pod.service.site]
    front = action.proxies[-1] if action.proxies else None
    try:
        if front and (sites or front in action.switching):
            certificates.hurry(_settings(front), [host for site in sites for host in site.hosts])
            problem = _await_routes(vm, action, front, waiter, STARTUP_SECONDS)
            if problem:
                raise front.failure("final", problem, vm.containers.output(front.main.id))
        addresses = _still_there(vm, action)
        vm.switch.set([route for route in action.routes if route.address in addresses])
        proxy_routes.keep_only(addresses)
        for proxy in action.proxies:
            _write_routes(vm, action, proxy, addresses)
        if not front or not _has_clients(vm, action, front):
            return ""
        return _await_routes(vm, action, front, waiter, ROUTINE_SECONDS)
    except OSError as error:
        raise Failure("transient", f"Cannot send traffic to the containers: {error}.") from None


def _still_there(vm: Vm, action: Steer) -> set[str]:
    """Services stop and start beside this, and Docker gives a stopped container's address to the next."""
    return {THIS_VM, *(address for address, _ in vm.containers.addresses().items() & action.owners.items())}


def mend_firewall(vm: Vm) -> None:
    rules = firewall.read()
    if rules is None:
        raise Failure("transient", "Cannot read the VM's firewall.")
    firewall.mend(rules, vm.docker.epoch(), runs_by_address(vm.containers.all()))
    vm.switch.rewrite()
    ipv6.mend()


def _settings(proxy: Pod) -> Proxy:
    assert proxy.service.edition
    return proxy.service.edition.settings


def _has_clients(vm: Vm, action: Steer, proxy: Pod) -> bool:
    to_port_80 = [route.address for route in vm.switch.routes if route.entrance == ("tcp", 80, "")]
    return proxy.main.id in map(action.owners.get, to_port_80)


def _write_routes(vm: Vm, action: Steer, proxy: Pod, addresses: set[str]) -> HealthCheck:
    backends = {key: to if to.address in addresses else to._replace(address="") for key, to in action.backends.items()}
    sites = [site for each in backends.values() for site in (each.site, each.former) if site]
    # An authority's challenge has to arrive at the proxy that asked for it.
    may_order = _has_clients(vm, action, proxy)
    orders = certificates.orders(_settings(proxy), own_certificates.uncovered(vm, sites)) if may_order else {}
    return proxy_routes.configure(proxy.main.fingerprint, backends, orders, own_certificates.key_pairs(vm, sites))


def _await_routes(vm: Vm, action: Steer, proxy: Pod, waiter: Waiter, seconds: float) -> str:
    """Gives the problem, if the proxy stops or the time runs out first."""
    live, began, problem = vm.docker.inspect(proxy.main.id), clock.now(), None

    def has_ended() -> bool:
        nonlocal problem
        addresses = _still_there(vm, action)  # Another site may stop meanwhile.
        check = _write_routes(vm, action, proxy, addresses)
        problem = waiter.call(Probe(vm.docker, proxy, proxy.main, check, live.pid if live else 0).run)
        has_stopped = proxy.main.id not in map(action.owners.get, addresses)
        return not problem or has_stopped or clock.now() > began + seconds

    waiter.until(has_ended, 0.02)
    return f"{proxy.main.title} has not taken its new routes: {problem.reason}." if problem else ""
