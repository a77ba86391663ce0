"""The sites in Traefik's words: its dynamic configuration, which it takes up with no restart."""

from __future__ import annotations

import re
from typing import Any, Collection

from .model import Backend
from .proxy import PATH_HEADER

# A `..` in any spelling that an app may resolve. Traefik has decoded `%2E` and `%5C` by then, but not `%2F` or `%3B`.
PARENT_SEGMENT = r"(?i)(/|\\|%2F)\.\.($|/|\\|;|%2F|%3B)"
# Later versions of Traefik refuse to "replace" any other path. One with `;` may hold a session's id.
_PLAIN = "[^/.;%]|%[013-9A-F]|%20"
PLAIN_PATH = rf"^(/\.?({_PLAIN})({_PLAIN}|\.)*)*/?$"
MIDDLEWARES = {
    "to-https": {"redirectScheme": {"scheme": "https", "permanent": True}},
    # Traefik vouches only for X-Forwarded-*, and some frameworks would believe `Forwarded` first.
    "drop-forged": {"headers": {"customRequestHeaders": {"Forwarded": "", PATH_HEADER: ""}}},
    # It changes nothing, but leaves the path in the header that is logged.
    "note-path": {"replacePathRegex": {"regex": PLAIN_PATH, "replacement": "${0}"}},
}
# Go would keep only two connections, and open a new one for most requests of a busy site.
TRANSPORT = {"maxIdleConnsPerHost": 200}
TIMEOUTS = {
    # Idle connections would keep the old app from draining, and many apps close theirs after 5 s, mid-request.
    "idleConnTimeout": "1s",
    # For an address that goes without notice. It still lets a connection wait for room in a busy app's queue.
    "dialTimeout": "5s",
}


def name_of(service: str) -> str:
    """That of `container` is as earlier agents wrote it, whose routes a later one reads."""
    return f"site-{service}" if service else "app"


def service_of(name: str) -> str:
    return name.partition("-")[2]


def configuration(backends: dict[str, Backend], ordered: Collection[str]) -> dict[str, Any]:
    """`ordered` are the hosts for which the proxy may ask the authority."""
    http: dict[str, Any] = {"routers": {}, "middlewares": dict(MIDDLEWARES), "services": {}, "serversTransports": {}}
    # In a deploy a route may pass from one site to another, and then the later has it.
    sites = [(key, each.former) for key, each in backends.items() if each.former]
    sites += [(key, each.site) for key, each in backends.items()]
    owners = {(host, site.path_prefix): (key, site) for key, site in sites for host in site.hosts or [""]}
    for number, ((host, prefix), (key, site)) in enumerate(owners.items()):
        target = site.redirects.get(host)
        if target:
            redirect = {"regex": "^https?://[^/?]*", "replacement": f"https://{target}", "permanent": True}
            http["middlewares"][f"to-host-{target}"] = {"redirectRegex": redirect}
        # A certificate each, so that one domain whose DNS is wrong does not hold up the others.
        tls = {"certResolver": "acme"} if host in ordered else {}
        secure = [f"to-host-{target}"] if target else []
        plain = secure or (["to-https"] if host else [])
        http["routers"][f"http-{number}"] = _router("http", host, prefix, key, plain)
        http["routers"][f"https-{number}"] = {**_router("https", host, prefix, key, secure), "tls": tls}
    for key, (site, address, _) in backends.items():
        name, servers = name_of(key), [{"url": f"{site.protocol}://{address}:{site.port}"}] if address else []
        http["services"][name] = {"loadBalancer": {"servers": servers, "serversTransport": name}}
        unverified = {"insecureSkipVerify": True, "serverName": site.usual_host} if site.protocol == "https" else {}
        http["serversTransports"][name] = {**TRANSPORT, "forwardingTimeouts": TIMEOUTS, **unverified}
    return http


def _router(entry_point: str, host: str, prefix: str, service: str, middlewares: list[str]) -> dict[str, Any]:
    # Before Traefik 3.7.9, a CONNECT that reaches the app can give one client another's response (CVE-2026-71324).
    conditions, rank = ["!Method(`CONNECT`)"], 1
    if host.startswith("*"):
        conditions, rank = [*conditions, rf"HostRegexp(`^[^.]+{re.escape(host[1:])}\.?$`)"], 2
    elif host:
        conditions, rank = [*conditions, f"Host(`{host}`)"], 3
    if prefix:  # The path reaches the app as it was sent, so one that could lead out of the prefix is not this site's.
        conditions += [f"(Path(`{prefix}`) || PathPrefix(`{prefix}/`))", f"!PathRegexp(`{PARENT_SEGMENT}`)"]
    return {
        "entryPoints": [entry_point],
        "rule": " && ".join(conditions),
        "priority": rank * 1000 + len(prefix),
        "middlewares": ["drop-forged", "note-path", *middlewares],
        "service": name_of(service),
    }
