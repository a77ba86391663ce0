"""The HTTP proxy: Traefik, in a container that outlives the app's, steered by a file that the agent writes."""

from __future__ import annotations

import contextlib
import json
import shutil
import time
from pathlib import Path
from typing import Any, Callable, Collection
from urllib.parse import urlsplit

from . import docker_settings, host
from .fields import Fields
from .model import Container, File, HealthCheck, HostPath, Mount, Proxy, digest

NAME = "_proxy"
IMAGE = "traefik:v3.7.1"
LETS_ENCRYPT = "https://acme-v02.api.letsencrypt.org/directory"
# On the proxy's own loopback, where only the agent can ask.
AGENT_PORT = 8082
ROUTES = host.RUN / "proxy"
CERTIFICATES = host.STORE / "certificates"
# Traefik asks for a missing certificate only when its routes change, and Let's Encrypt allows five failures an hour.
CERTIFICATE_RETRY_SECONDS = 900
# For Traefik to take up a change to its routes, which it does at most every 50 ms.
RELOAD_SECONDS = 0.2


def container(proxy: Proxy) -> Container:
    """The app's port and the domains are not in it, so a change to them restarts nothing."""
    fingerprint = digest(NAME, proxy.image, proxy.email, proxy.acme_directory, proxy.acme_ca_certificate)
    authority = {"/acme-ca.pem": File(proxy.acme_ca_certificate.encode(), 0o444, (0, 0))}
    return Container(
        name=NAME,
        role="proxy",
        image=proxy.image,
        fingerprint=fingerprint,
        config={"Cmd": [f"--{name}={value}" for name, value in _settings(proxy).items()], "User": "0:0"},
        host_config={
            **docker_settings.host_config(Fields({}, "")),
            "ReadonlyRootfs": True,
            "CapDrop": ["ALL"],
            "CapAdd": ["NET_BIND_SERVICE"],
            "SecurityOpt": ["no-new-privileges"],
        },
        env={"LEGO_CA_CERTIFICATES": "/acme-ca.pem"} if proxy.acme_ca_certificate else {},
        files=authority if proxy.acme_ca_certificate else {},
        mounts=[
            Mount(HostPath(str(ROUTES / fingerprint)), "/routes", read_only=True),
            Mount(HostPath(str(CERTIFICATES)), "/certificates", read_only=False),
        ],
        health_check=HealthCheck(60, 5, 10, 3, port=AGENT_PORT, http_path="/ping"),
        grace_seconds=15,
    )


def make_folders(member: Container) -> None:
    for mount in member.mounts:
        Path(mount.volume.path).mkdir(mode=0o700, parents=True, exist_ok=True)


def remove_routes(keep: set[str]) -> None:
    for folder in ROUTES.glob("*"):
        if folder.name not in keep:
            shutil.rmtree(folder, ignore_errors=True)


def configure(proxy: Proxy, fingerprint: str, app_address: str, may_ask_for_certificates: bool) -> HealthCheck:
    """Sends new requests to the app at this address. Gives a check that passes once the proxy does so."""
    routers = _routers(proxy, may_ask_for_certificates)
    retry = int(time.time() / CERTIFICATE_RETRY_SECONDS) if uncertified_domains(proxy) else 0
    servers = [{"url": f"http://{app_address}:{proxy.port}"}] if app_address else []
    mark = f"/applied/{digest(routers, servers, retry)[:16]}"
    routers["applied"] = {"entryPoints": ["agent"], "rule": f"Path(`{mark}`)", "service": "ping@internal"}
    routes = {
        "routers": routers,
        "middlewares": {"to-https": {"redirectScheme": {"scheme": "https", "permanent": True}}},
        "services": {"app": {"loadBalancer": {"passHostHeader": True, "servers": servers}}},
    }
    # JSON is YAML, and Traefik goes by the file's ending.
    path, content = ROUTES / fingerprint / "routes.yml", json.dumps({"http": routes}).encode()
    if not path.exists() or path.read_bytes() != content:
        host.write_file(path, content)
    return HealthCheck(10, 5, 1, 1, port=AGENT_PORT, http_path=mark)


def drop(address: str) -> None:
    """Call it before the address goes. Nothing refuses a connection to one that has gone, so requests would hang."""
    if address and _withdraw(lambda routed: routed == address):
        time.sleep(RELOAD_SECONDS)


def keep_only(addresses: Collection[str]) -> None:
    _withdraw(lambda routed: routed not in addresses)


def _withdraw(is_gone: Callable[[str], bool]) -> bool:
    """Has each proxy whose app is gone answer 503, until `configure`. Tells whether there was one."""
    has_changed = False
    for path in ROUTES.glob("*/routes.yml"):
        # This must not keep a container from stopping.
        with contextlib.suppress(OSError, KeyError, TypeError):
            routes = host.read_json(path)["http"]
            servers = routes["services"]["app"]["loadBalancer"]["servers"]
            if any(is_gone(urlsplit(server["url"]).hostname) for server in servers):
                servers.clear()
                # Or the check of the next routes would pass early, if the next app got the same address.
                del routes["routers"]["applied"]
                host.write_file(path, json.dumps({"http": routes}).encode())
                has_changed = True
    return has_changed


def uncertified_domains(proxy: Proxy) -> list[str]:
    certified: set[str] = set()
    with contextlib.suppress(KeyError, TypeError):
        stored = host.read_json(CERTIFICATES / _store_name(proxy))
        certified = {each["domain"]["main"] for each in stored["acme"]["Certificates"]}
    return [domain for domain in proxy.domains if domain not in certified]


def _store_name(proxy: Proxy) -> str:
    """One for each authority, or a staging certificate would pass for a real one."""
    return f"{digest(proxy.acme_directory)[:12]}.json"


def _settings(proxy: Proxy) -> dict[str, str]:
    acme = {
        "caServer": proxy.acme_directory,
        "storage": f"/certificates/{_store_name(proxy)}",
        "keyType": "EC256",
        "httpChallenge.entryPoint": "http",
        # Traefik renews as it starts, before it can answer the challenge, and tries again only a day later.
        "httpChallenge.delay": "3s",
        **({"email": proxy.email} if proxy.email else {}),
    }
    return {
        "global.checkNewVersion": "false",
        "global.sendAnonymousUsage": "false",
        "log.noColor": "true",
        "entryPoints.http.address": ":80",
        "entryPoints.https.address": ":443",
        # By default a request's body has to arrive within a minute, which a large upload does not.
        "entryPoints.http.transport.respondingTimeouts.readTimeout": "1h",
        "entryPoints.https.transport.respondingTimeouts.readTimeout": "1h",
        "entryPoints.agent.address": f"127.0.0.1:{AGENT_PORT}",
        "ping.entryPoint": "agent",
        "providers.file.directory": "/routes",
        "providers.providersThrottleDuration": "50ms",
        # Idle connections would keep the old app from draining, and many apps close theirs after 5 s, mid-request.
        "serversTransport.forwardingTimeouts.idleConnTimeout": "1s",
        # For an address that goes without notice. It still lets a connection wait for room in a busy app's queue.
        "serversTransport.forwardingTimeouts.dialTimeout": "5s",
        **{f"certificatesResolvers.acme.acme.{name}": value for name, value in acme.items()},
    }


def _routers(proxy: Proxy, may_ask_for_certificates: bool) -> dict[str, Any]:
    def router(entry_point: str, rule: str, **more: object) -> dict[str, object]:
        return {"entryPoints": [entry_point], "rule": rule, "service": "app", **more}

    if not proxy.domains:
        return {"http": router("http", "PathPrefix(`/`)"), "https": router("https", "PathPrefix(`/`)", tls={})}
    routers = {}
    tls = {"certResolver": "acme"} if may_ask_for_certificates else {}
    # A certificate each, so that one domain whose DNS is wrong does not hold up the others.
    for index, domain in enumerate(proxy.domains):
        routers[f"http-{index}"] = router("http", f"Host(`{domain}`)", middlewares=["to-https"])
        routers[f"https-{index}"] = router("https", f"Host(`{domain}`)", tls=tls)
    return routers
