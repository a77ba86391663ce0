"""The proxy's routes, which the agent writes to a folder on the host. That is in memory, as they may hold keys."""

from __future__ import annotations

import contextlib
import json
import shutil
import time
from pathlib import Path
from typing import Any, Callable, Collection
from urllib.parse import urlsplit

from ..spec import routing
from ..spec.model import Backend, Container, HealthCheck, digest
from ..spec.proxy import AGENT_PORT, ROUTES
from . import host

# For Traefik to take up a change to its routes, which it does at most every 50 ms.
RELOAD_SECONDS = 0.2


def make_folders(member: Container) -> None:
    for mount in member.mounts:
        Path(mount.volume.path).mkdir(mode=0o700, parents=True, exist_ok=True)


def remove_routes(keep: Collection[str]) -> None:
    for folder in ROUTES.glob("*"):
        if folder.name not in keep:
            shutil.rmtree(folder, ignore_errors=True)


def configure(
    fingerprint: str, sites: dict[str, Backend], orders: dict[str, int], key_pairs: list[tuple[str, ...]]
) -> HealthCheck:
    """Gives a check that passes once the proxy goes by these routes."""
    http = routing.configuration(sites, orders)
    own = {"tls": {"certificates": [{"certFile": chain, "keyFile": key} for chain, key in key_pairs]}}
    # Traefik asks for a missing certificate only when its routes change, so each new order changes the mark.
    mark = f"/applied/{digest(http, orders, own)[:16]}"
    http["routers"]["applied"] = {"entryPoints": ["agent"], "rule": f"Path(`{mark}`)", "service": "ping@internal"}
    # JSON is YAML, and Traefik goes by the file's ending.
    path, content = ROUTES / fingerprint / "routes.yml", json.dumps({"http": http, **(own if key_pairs else {})})
    if not path.exists() or path.read_text() != content:
        host.write_file(path, content.encode())
    return HealthCheck(0, 5, 1, 1, port=AGENT_PORT, http_path=mark)


def backends() -> dict[tuple[str, str], str]:
    """See `Seen.backends`."""
    found = {}
    for path in ROUTES.glob("*/routes.yml"):
        with contextlib.suppress(KeyError, TypeError):
            for name, service in host.read_json(path)["http"]["services"].items():
                found[path.parent.name, routing.service_of(name)] = _address(service)
    return found


def drop(address: str) -> None:
    """Call it before the address goes. Nothing refuses a connection to one that has gone, so requests would hang."""
    if address and _withdraw(lambda routed: routed == address):
        time.sleep(RELOAD_SECONDS)


def keep_only(addresses: Collection[str]) -> None:
    _withdraw(lambda routed: routed not in addresses)


def _withdraw(is_gone: Callable[[str], bool]) -> bool:
    """Has each site whose app is gone answer 503, until `configure`. Tells whether there was one."""
    has_changed = False
    for path in ROUTES.glob("*/routes.yml"):
        # This must not keep a container from stopping.
        with contextlib.suppress(OSError, KeyError, TypeError):
            routes = host.read_json(path)
            gone = [each for each in routes["http"]["services"].values() if _address(each) and is_gone(_address(each))]
            for service in gone:
                service["loadBalancer"]["servers"] = []
            if gone:
                # If this stayed and the next app got the same address, the check of its routes would pass early.
                routes["http"]["routers"].pop("applied", None)
                host.write_file(path, json.dumps(routes).encode())
                has_changed = True
    return has_changed


def _address(service: dict[str, Any]) -> str:
    return "".join(urlsplit(server["url"]).hostname for server in service["loadBalancer"]["servers"])
