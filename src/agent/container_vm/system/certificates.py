"""Which domains have a certificate, and when the proxy may ask for those that are missing.

Let's Encrypt allows a name five failures an hour. It pauses one after 1,152 in a row, of which it forgives one a day.
"""

from __future__ import annotations

import contextlib
import json
import time
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from ..spec.model import Proxy
from ..spec.proxy import CERTIFICATES, store_name
from . import host

DAY_SECONDS = 86_400
SHORTEST_WAIT_SECONDS = 900
# The wait is this share of the time since the first try: an hour after 20 hours, and a day from 20 days on.
WAIT_SHARE = 0.05
# Beyond so many unforgiven tries, nothing shortens the wait. It leaves room for those that Traefik adds by itself.
MAX_HURRIED_TRIES = 300
# How long an order stays in the routes. Meanwhile Traefik repeats it whenever they change.
ORDER_SECONDS = 30


@dataclass(frozen=True)
class Tries:
    """The tries for one domain since it last had a certificate."""

    first_time: int
    last_time: int = 0
    count: int = 0
    is_hurried: bool = False

    def is_due(self, now: int) -> bool:
        age = now - self.first_time
        if self.is_hurried and self.count - age / DAY_SECONDS < MAX_HURRIED_TRIES:
            return True
        wait = min(max((self.last_time - self.first_time) * WAIT_SHARE, SHORTEST_WAIT_SECONDS), DAY_SECONDS)
        return abs(now - self.last_time) >= wait  # The clock may have been set back.


def missing(proxy: Proxy, domains: list[str]) -> list[str]:
    certified: set[str] = set()
    with contextlib.suppress(KeyError, TypeError):
        stored = host.read_json(CERTIFICATES / store_name(proxy))
        certified = {each["domain"]["main"] for each in stored["acme"]["Certificates"]}
    return [domain for domain in domains if domain not in certified]


def forget(proxy: Proxy, domains: list[str]) -> None:
    """Call it while the proxy is down, as one that runs has them in memory."""
    with contextlib.suppress(KeyError, TypeError, OSError):
        stored = host.read_json(CERTIFICATES / store_name(proxy))
        staying = [each for each in stored["acme"]["Certificates"] if each["domain"]["main"] not in domains]
        if staying != stored["acme"]["Certificates"]:
            stored["acme"]["Certificates"] = staying
            host.write_file(CERTIFICATES / store_name(proxy), json.dumps(stored).encode())


def orders(proxy: Proxy, domains: list[str]) -> dict[str, int]:
    """The domains that the proxy may ask for now, each with the number of its try. That is 0 if it needs none."""
    now, lacking, before = int(time.time()), missing(proxy, domains), _load(proxy)
    certified = [domain for domain in domains if domain not in lacking]
    tries = {domain: each for domain, each in before.items() if domain not in certified}
    for domain in lacking:
        so_far = tries.get(domain, Tries(now))
        if so_far.is_due(now):
            tries[domain] = Tries(so_far.first_time, now, so_far.count + 1)
    if tries != before and not _save(proxy, tries):
        tries = before  # A try that is not written down would be made again and again.
    fresh = {domain: each.count for domain, each in tries.items() if 0 <= now - each.last_time < ORDER_SECONDS}
    return {**fresh, **dict.fromkeys(certified, 0)}


def hurry(proxy: Proxy, domains: list[str]) -> None:
    """Makes the next try due at once, as whoever deploys or restarts may just have mended a domain."""
    tries = _load(proxy)
    hurried = {domain: replace(each, is_hurried=True) for domain, each in tries.items() if domain in domains}
    if hurried:
        _save(proxy, {**tries, **hurried})


def _path(proxy: Proxy) -> Path:
    return CERTIFICATES / f"tries-{store_name(proxy)}"


def _load(proxy: Proxy) -> dict[str, Tries]:
    with contextlib.suppress(AttributeError, TypeError):
        return {domain: Tries(**fields) for domain, fields in host.read_json(_path(proxy)).items()}
    return {}


def _save(proxy: Proxy, tries: dict[str, Tries]) -> bool:
    try:
        host.write_file(_path(proxy), json.dumps({domain: asdict(each) for domain, each in tries.items()}).encode())
    except OSError:
        return False
    return True
