"""Reads a service's `proxy`, which makes it a site of the VM's proxy."""

from __future__ import annotations

import ipaddress
import re
from dataclasses import replace

from . import container_fields, reference
from .fields import Fields, invalid
from .model import Container, File, HealthCheck, Proxy, Site, digest
from .proxy import LETS_ENCRYPT

HOST = r"[a-zA-Z0-9-]+(\.[a-zA-Z0-9-]+)*"


def site(fields: Fields, service: str, content: str) -> Site:
    """Its certificate is new with the service's `content`, so each deploy of that reads the secrets again."""

    def certificate(secrets: Fields) -> Container:
        files = {name: File(secrets.child(name, container_fields.secret), 0o400, (0, 0)) for name in ("chain", "key")}
        return Container(
            "certificate", "sidecar", "", digest("certificate", content), {}, {}, files=files, service=service
        )

    domains = _hosts(fields, "domains", rf"(\*\.)?{HOST}")
    return Site(
        port=fields.port("port"),
        protocol=fields.text("protocol", "http", "http|h2c|https"),
        domains=domains,
        path_prefix=fields.text("pathPrefix", "/", "/[A-Za-z0-9_.~:@+/-]*").rstrip("/"),
        redirects={host: _target(fields, host, domains) for host in _hosts(fields, "redirectFrom", HOST)},
        settings=_settings(fields),
        certificate=fields.optional("certificate", certificate),
    )


def _hosts(fields: Fields, key: str, pattern: str) -> list[str]:
    hosts = fields.texts(key)
    if not all(re.fullmatch(pattern, host) for host in hosts):
        raise invalid(f"{fields.path}.{key}", "must be host names")
    return sorted({host.lower() for host in hosts})


def _target(fields: Fields, host: str, domains: list[str]) -> str:
    exact = [each for each in domains if "*" not in each]
    targets = [each for each in exact if each == f"www.{host}" or host == f"www.{each}"] or exact
    if not targets:
        raise invalid(f"{fields.path}.redirectFrom", "needs a domain to lead to")
    return targets[0]


def _settings(fields: Fields) -> Proxy:
    try:
        trusted = {str(ipaddress.ip_network(each, strict=False)) for each in fields.texts("trustedProxies")}
    except ValueError:
        raise invalid(f"{fields.path}.trustedProxies", "must be IP addresses or CIDR ranges") from None
    directory = fields.text("acmeDirectory", "", "https://[!-~]+")
    return Proxy(
        image=fields.text("image", "", reference.PATTERN),
        email=fields.text("email", ""),
        acme_directory="" if directory == LETS_ENCRYPT else directory,
        acme_ca_certificate=fields.text("acmeCaCertificate", ""),
        trusted_proxies=sorted(trusted),
        access_log=fields.flag("accessLog"),
    )


def shared_settings(sites: list[Site], path: str) -> Proxy:
    """What one site leaves unset, another may set."""
    shared = Proxy()
    for name, value in [entry for each in sites for entry in vars(each.settings).items() if entry[1]]:
        if getattr(shared, name) and getattr(shared, name) != value:
            raise invalid(path, f"must agree on the proxy's {name}")
        shared = replace(shared, **{name: value})
    return shared


def as_forwarded(check: HealthCheck | None, site: Site | None) -> HealthCheck | None:
    """An app may redirect to HTTPS before it does any work, and a redirect passes. So the check comes as clients do."""
    if not check or not check.http_path or not site or check.port != site.port or not site.forwards_checks:
        return check
    host = dict.fromkeys(("Host", "X-Forwarded-Host"), site.usual_host) if site.domains else {}
    return replace(check, headers={"X-Forwarded-Proto": "https", "X-Forwarded-Port": "443", **host, **check.headers})
