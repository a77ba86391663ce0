"""Warnings about a release that runs, but likely not as its author meant."""

from __future__ import annotations

import os

from . import leftovers, listeners, proxy
from .release import Release
from .state import State

MAX_VOLUMES_NAMED = 3


def about_mounts(release: Release) -> list[str]:
    warnings = []
    for member in release.members:
        name = member.container.name
        warnings += [
            f"Host path {path} does not exist, so container {name} has an empty folder in its place, and is started "
            "again once it is there. If the startup script writes it, reboot the VM: that runs only at boot."
            for path in member.missing_paths
        ]
        warnings += [
            f"The image of container {name} has a VOLUME at {path}, and no volume is declared there, so each deploy "
            f"starts it afresh. To keep its data, add a disk or a host path to volumes, mounted at {path}."
            for path in member.undeclared_volumes
            if member.container.is_of_app
        ]
    return [release.redactor.text(warning) for warning in warnings]


def about_ports(release: Release, pid: int) -> list[str]:
    """`pid` is any process in the containers' network."""
    declaration = release.declaration
    ways_in = [(f"Port {on_host} is mapped to {inside}", inside) for on_host, inside in declaration.ports]
    if declaration.proxy:
        ways_in.append((f"The proxy sends requests to port {declaration.proxy.port}", f"{declaration.proxy.port}/tcp"))
    warnings = []
    for way_in, inside in ways_in:
        port, _, protocol = inside.partition("/")
        addresses = listeners.addresses(pid, int(port), protocol)
        if addresses and all(address.is_loopback for address in addresses):
            warnings.append(
                f"{way_in}, where the app listens only on loopback ({addresses[0]}), so nothing can reach it. "
                "Make the app listen on 0.0.0.0."
            )
    return warnings


def about_certificates(release: Release) -> list[str]:
    domains = proxy.uncertified_domains(release.declaration.proxy) if release.declaration.proxy else []
    warning = (
        f"The proxy has no certificate yet for {', '.join(domains)}, and asks again every 15 minutes. Each domain has "
        "to resolve to this VM, with port 80 open to the internet. The proxy's log has the authority's answer."
    )
    return [warning] if domains else []


def about_leftovers(state: State) -> list[str]:
    kept = [(name, each) for name, each in state.leftovers.items() if each.folder and os.path.exists(each.folder)]
    warnings = [leftovers.describe(name, leftover) for name, leftover in reversed(kept[-MAX_VOLUMES_NAMED:])]
    if len(kept) > MAX_VOLUMES_NAMED:
        older = len(kept) - MAX_VOLUMES_NAMED
        warnings.append(f"Older volumes with data were kept too ({older}): see `docker volume ls -f dangling=true`.")
    return warnings
