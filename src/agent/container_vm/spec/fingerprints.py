"""A container's fingerprint is equal for two containers if one can stand in for the other with no restart.

Running VMs have these in their containers' names and labels, so no formula here may change, however odd. Each is taken
from the declaration's own JSON, so that new agent code never changes it. test_declaration.py holds golden values.
"""

from __future__ import annotations

from typing import Any

from .model import Container, Port, digest

# Only the agent acts on these, so a change needs no restart.
AGENT_SIDE = {"healthCheck", "settleSeconds", "stopGracePeriodSeconds", "registryCredentials"}
# Beside a service's own fields, these say nothing of what it runs.
NOT_CONTENT = {"dependsOn", "aliases", "services", "gpu"}


def network(ports: list[Port], has_proxy: bool, service: str) -> object:
    """What stands for the containers' network in the others. It is empty for the VM's own."""
    # An unset address is left out, as it was before there was that field.
    mappings = [port if port.host_address else port[:2] for port in ports]
    return mappings or service or ("proxy" if has_proxy else [])


def of_container(raw: dict[str, Any], volumes: dict[str, Any], in_network: object, token: str, gpu_driver: str) -> str:
    own = {key: value for key, value in raw.items() if key not in AGENT_SIDE}
    used = [volumes[mount["name"]] for mount in raw.get("volumeMounts", []) if "name" in mount]
    return digest(own, used, in_network, token, *filter(None, [gpu_driver]))


def of_holder(in_network: object, shared_settings: dict[str, Any]) -> str:
    return digest([in_network, shared_settings] if shared_settings else in_network)


def of_task(service_key: str, name: str) -> str:
    """It runs once for a version of its service, whether or not the main container has changed."""
    return digest(service_key, name)


def of_service(raw: dict[str, Any], service: str, knows_names: bool, gpu_driver: str) -> str:
    own = {key: value for key, value in raw.items() if key not in NOT_CONTENT}
    return digest(own, service, knows_names, gpu_driver)


def in_service(container: Container, service: str, knows_names: bool, service_key: str) -> str:
    """No two services share a container. `container` keeps its fingerprints until it gets the others' names."""
    if container.role == "task":
        return of_task(service_key, container.name)
    is_salted = container.is_part_of_app if service else knows_names and container.role in ("main", "sidecar")
    return salted(container.fingerprint, ["service", service]) if is_salted else container.fingerprint


def salted(fingerprint: str, salt: object) -> str:
    """For a container that has to be new whenever something outside it is, such as its network's settings."""
    return digest(fingerprint, salt)
