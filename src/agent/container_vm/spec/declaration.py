"""Reads and validates the declaration: the release, its options and its services."""

from __future__ import annotations

import json
import re
from dataclasses import replace

from . import container_fields, docker_settings, fingerprints, holder, proxy, schedule, sites
from .container_fields import NAME
from .errors import Failure
from .fields import Fields, invalid
from .model import PROXY, Container, Options, Port, digest
from .release import Declaration, Service, in_order

FORMATS = (1, 2)
SERVICE_NAME = r"[a-zA-Z0-9][a-zA-Z0-9_.-]{0,62}"
# What a load balancer needs to notice that a group's member is not ready.
MEMBER_DRAIN_SECONDS = 15


def parse(text: str) -> Declaration:
    try:
        document = Fields(json.loads(text), "declaration")
    except (ValueError, RecursionError):
        raise invalid("declaration", "is not JSON") from None
    found = document.integer("format")
    if found not in FORMATS:
        raise Failure(
            "final",
            f"The declaration has format {found}, and this agent reads only formats 1 and 2. "
            "Set all of the VM's container-vm metadata from one release of the library.",
        )
    return document.read(lambda fields: _declaration(fields, text))


def _declaration(fields: Fields, text: str) -> Declaration:
    revision = fields.text("revision", pattern="[0-9a-f]{64}")
    key = digest(revision, fields.raw.get("spec"))
    options, of_services = fields.child("options", _all_options)
    services = fields.child("spec", lambda spec: _services(spec, key, options, of_services))
    return Declaration(text, revision, key, _with_proxy(services, options, f"{fields.path}.spec"), options)


def _with_proxy(services: dict[str, Service], options: Options, path: str) -> dict[str, Service]:
    served = [each.site for each in services.values() if each.site]
    if not served:
        return services
    linked = [replace(each, depends_on=[*each.depends_on, PROXY]) if each.site else each for each in services.values()]
    return in_order([proxy.service(proxy.newest_edition(sites.shared_settings(served, path)), options), *linked])


def _all_options(fields: Fields) -> tuple[Options, dict[str, Options]]:
    options = _options(fields)
    return options, fields.named("services", lambda own: _service_options(own, options))


def _options(fields: Fields) -> Options:
    health_port = fields.port("healthPort", 0)
    return Options(
        rollback=fields.flag("rollback", True),
        report_logs=fields.flag("reportLogs", True),
        ipv6=fields.flag("ipv6"),
        health_port=health_port,
        overlap=fields.flag("overlap"),
        drain_seconds=fields.number("drainSeconds", 30),
        shutdown_drain_seconds=fields.number("drainSeconds", MEMBER_DRAIN_SECONDS if health_port else 0),
        is_drain_declared="drainSeconds" in fields.raw,
        overlap_shares_disks=fields.flag("overlapSharesDisks"),
        loses_boot_disk=fields.flag("replacesVm") or bool(health_port),
        disposable_paths=fields.texts("disposablePaths"),
    )


def _service_options(fields: Fields, of_vm: Options) -> Options:
    return replace(
        of_vm,
        rollback=fields.flag("rollback", of_vm.rollback),
        overlap=fields.flag("overlap"),
        overlap_shares_disks=fields.flag("overlapSharesDisks"),
        drain_seconds=fields.number("drainSeconds", of_vm.drain_seconds),
    )


def _services(spec: Fields, key: str, options: Options, of_services: dict[str, Options]) -> dict[str, Service]:
    gpu_driver = spec.optional("gpu", lambda gpu: gpu.text("driverVersion", "default", NAME)) or ""
    if "services" not in spec.raw:
        return {"": _service(spec, "", options, gpu_driver, key)}
    usual = _service_options(Fields({}, ""), options)

    def named(all_services: Fields, name: str) -> Service:
        if not re.fullmatch(SERVICE_NAME, name):
            raise invalid(all_services.path, f"must have names that match {SERVICE_NAME}")
        own = of_services.get(name, usual)
        return all_services.child(name, lambda fields: _among_others(fields, _service(fields, name, own, gpu_driver)))

    services = spec.child("services", lambda each: [named(each, name) for name in each.raw])
    if "containers" in spec.raw or not services:
        services.append(_among_others(spec, _service(spec, "", options, gpu_driver)))
    return _linked(services, f"{spec.path}.services")


def _among_others(fields: Fields, service: Service) -> Service:
    """Its `depends_on` holds names until `_linked`."""
    names = [name.lower() for name in [service.name, *fields.texts("aliases")]]
    if not all(re.fullmatch(NAME, name) for name in names):
        raise invalid(f"{fields.path}.aliases", "must be host names")
    return replace(service, names=list(dict.fromkeys(names)), depends_on=fields.texts("dependsOn"))


def _linked(services: list[Service], path: str) -> dict[str, Service]:
    ids, names = {each.name: each.id for each in services}, [name for each in services for name in each.names]
    for name in [name for name in names if names.count(name) > 1]:
        raise invalid(path, f"must not use the name {name} twice")
    for service, name in [(each, name) for each in services for name in each.depends_on if name not in ids]:
        raise invalid(path, f"must have {name}, on which {service.name} depends")
    ordered = in_order(replace(each, depends_on=[ids[name] for name in each.depends_on]) for each in services)
    for place, service in enumerate(ordered.values()):
        if not set(list(ordered)[:place]).issuperset(service.depends_on):
            raise invalid(path, f"must not depend on each other in a cycle, which holds up {service.name}")
    return ordered


def _service(fields: Fields, service: str, options: Options, gpu_driver: str, key: str = "") -> Service:
    ports = fields.each("ports", docker_settings.port)
    knows_names = bool(service or fields.raw.get("dependsOn"))
    content = fingerprints.of_service(fields.raw, service, knows_names, gpu_driver)
    site = fields.optional("proxy", lambda own: sites.site(own, service, content))
    containers = [
        replace(each, service=service, fingerprint=fingerprints.in_service(each, service, knows_names, key or content))
        for each in _containers(fields, service, ports, site is not None, gpu_driver)
    ]
    if len({each.name for each in containers}) < len(containers):
        raise invalid(fields.path, "must give each container and task its own name")
    waits_for_exit = fields.flag("waitForExit")
    if waits_for_exit and containers[-1].restart_policy == "Always":
        raise invalid(f"{fields.path}.waitForExit", "needs the restartPolicy OnFailure or Never")
    return Service(
        id=service,
        content=content,
        key=key or content,
        containers=containers,
        redeploy_token=fields.text("redeployToken", ""),
        ports=ports,
        site=site,
        waits_for_exit=waits_for_exit,
        options=options,
        gpu_driver=gpu_driver,
        schedule=schedule.read(fields),
        knows_names=knows_names,
    )


def _containers(fields: Fields, service: str, ports: list[Port], is_site: bool, gpu_driver: str) -> list[Container]:
    network = fingerprints.network(ports, is_site, service)
    token, volumes = fields.text("redeployToken", ""), container_fields.volumes_of(fields, service)
    sources = {raw["name"]: raw for raw in fields.raw.get("volumes", [])}

    def container(item: Fields) -> Container:
        read = container_fields.container(item, item.text("name", service or "app", NAME), volumes)
        return replace(read, fingerprint=fingerprints.of_container(item.raw, sources, network, token, gpu_driver))

    declared = fields.each("containers", container)
    if not declared:
        raise invalid(f"{fields.path}.containers", "must hold one container or more")
    shared = holder.network_settings(declared) if network else {}
    if shared:  # A change to these makes a new network, which every container has to join.
        declared = [replace(each, fingerprint=fingerprints.salted(each.fingerprint, shared)) for each in declared]
    policy = fields.text("restartPolicy", "Always", "Always|OnFailure|Never")
    main = replace(declared[0], role="main", restart_policy=policy)
    return [
        *([holder.container(ports, fingerprints.of_holder(network, shared), declared)] if network else []),
        *declared[1:],
        *fields.each("beforeDeploy", lambda task: container_fields.task(task, main, volumes)),
        _as_scheduled(main) if "schedule" in fields.raw else main,
    ]


def _as_scheduled(main: Container) -> Container:
    """One that runs all the time cannot stand in for it."""
    fingerprint = fingerprints.salted(main.fingerprint, "scheduled")
    return replace(main, fingerprint=fingerprint, is_scheduled=True, health_check=None, uses_image_check=False)
