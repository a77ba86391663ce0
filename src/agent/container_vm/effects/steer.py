"""Sets where new connections and requests go: the kernel's switch and the proxy."""

from __future__ import annotations

from ..core.actions import THIS_VM, Steer
from ..core.pod import Pod
from ..spec.errors import Failure
from ..spec.model import HealthCheck, Proxy
from ..system import certificates, clock, firewall, ipv6, proxy_routes
from ..system.waiting import Waiter
from . import own_certificates
from .observe import runs_by_address
from .probe import Probe
from .vm import Vm


def steer(vm: Vm, action: Steer, waiter: Waiter) -> None:
    sites = [pod.service.site for pod in action.switching if pod.service.site]
    try:
        if action.proxies and (sites or action.proxies[-1] in action.switching):
            certificates.hurry(_settings(action.proxies[-1]), [host for site in sites for host in site.hosts])
            _await_routes(vm, action, action.proxies[-1], waiter)
        addresses = _still_there(vm, action)
        vm.switch.set([route for route in action.routes if route.address in addresses])
        proxy_routes.keep_only(addresses)
        for proxy in action.proxies:
            _write_routes(vm, action, proxy, addresses)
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


def _write_routes(vm: Vm, action: Steer, proxy: Pod, addresses: set[str]) -> HealthCheck:
    backends = {key: to if to.address in addresses else to._replace(address="") for key, to in action.backends.items()}
    sites = [site for each in backends.values() for site in (each.site, each.former) if site]
    # An authority's challenge has to arrive at the proxy that asked for it.
    to_port_80 = [route.address for route in vm.switch.routes if route.entrance == ("tcp", 80, "")]
    is_reachable = proxy.main.id in map(action.owners.get, to_port_80)
    orders = certificates.orders(_settings(proxy), own_certificates.uncovered(vm, sites)) if is_reachable else {}
    return proxy_routes.configure(proxy.main.fingerprint, backends, orders, own_certificates.key_pairs(vm, sites))


def _await_routes(vm: Vm, action: Steer, proxy: Pod, waiter: Waiter) -> None:
    live, began = vm.docker.inspect(proxy.main.id), clock.now()

    def has_passed() -> bool:
        check = _write_routes(vm, action, proxy, _still_there(vm, action))  # Another site may stop meanwhile.
        problem = waiter.call(Probe(vm.docker, proxy, proxy.main, check, live.pid if live else 0).run)
        if problem and clock.now() > began + check.startup_seconds:
            message = f"{proxy.main.title} has not taken its new routes: {problem.reason}."
            raise proxy.failure("final", message, vm.containers.output(proxy.main.id))
        return not problem

    waiter.until(has_passed, 0.02)
