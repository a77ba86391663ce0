"""The certificates that sites bring themselves. Their files are in memory, with the containers' secret files."""

from __future__ import annotations

import contextlib
import functools
import re
import time
from pathlib import Path

from ..spec.errors import Failure
from ..spec.model import Container, Site
from ..spec.release import Declaration
from ..system import certificates, clock, tls
from .vm import Vm

WARNING_SECONDS = 21 * 86_400
# Traefik reads its routes as a template, so nothing else of a secret may get there.
PEM_BLOCK = re.compile(r"-----BEGIN [A-Z ]+-----[A-Za-z0-9+/=\s]+-----END [A-Z ]+-----")


def refuse_unusable(vm: Vm, site: Site, own: Container) -> None:
    chain, key = (own.secret_files[name].secret for name in ("chain", "key"))
    problem = f"The certificate in secret {chain}, with the key in secret {key},"
    try:
        names = tls.read_certificate(*_paths(vm, own)).names
    except OSError as error:
        raise Failure("final", f"{problem} cannot be used: {error}. Add versions that mend that.") from None
    lacking = [host for host in site.hosts if not _is_covered(host, names)]
    if lacking:
        raise Failure(
            "final", f"{problem} does not cover {', '.join(lacking)}. It is for {', '.join(names) or 'no name'}."
        )


def key_pairs(vm: Vm, sites: list[Site]) -> list[tuple[str, ...]]:
    """The chain and the key of each that has been fetched."""
    pairs = []
    for own in [site.certificate for site in sites if site.certificate]:
        with contextlib.suppress(OSError):
            texts = [path.read_text(errors="replace") for path in _paths(vm, own)]
            pairs.append(tuple("\n".join(PEM_BLOCK.findall(text)) for text in texts))
    return list(dict.fromkeys(pairs))


def uncovered(vm: Vm, sites: list[Site]) -> list[str]:
    """The hosts that need an authority. Traefik asks for none that another site's certificate covers."""
    names = [
        name for site in sites if site.certificate for name in site.hosts + _as_fetched(vm, site.certificate).names
    ]
    return sorted({host for site in sites for host in site.hosts if not _is_covered(host, names)})


def superseded(release: Declaration) -> list[str]:
    """The hosts that have a certificate from the authority too. Traefik may prefer that, and cannot be told not to."""
    hosts = sorted({host for site in release.sites.values() if site.certificate for host in site.hosts})
    missing = certificates.missing(release.edition.settings, hosts) if release.edition else hosts
    return [host for host in hosts if host not in missing]


def expiry_warnings(vm: Vm, sites: list[Site]) -> list[str]:
    ends = {", ".join(site.domains): _as_fetched(vm, site.certificate).expires_at for site in sites if site.certificate}
    return [
        f"The certificate for {domain} {_fate(end)}. Add new versions of its secrets, and deploy its service with "
        "those versions or a new redeployToken (redeploy_token in modules)."
        for domain, end in ends.items()
        if end < clock.now() + WARNING_SECONDS
    ]


def _fate(end: float) -> str:
    return time.strftime("expires on %Y-%m-%d", time.gmtime(end)) if end > clock.now() else "has expired"


def _as_fetched(vm: Vm, own: Container) -> tls.Certificate:
    chain, key = _paths(vm, own)
    try:
        return _read_once(chain, key, key.stat().st_mtime_ns)
    except OSError:
        return tls.Certificate([], float("inf"))


@functools.lru_cache(128)
def _read_once(chain: Path, key: Path, _version: int) -> tls.Certificate:
    try:
        return tls.read_certificate(chain, key)
    except OSError:  # It was sound when it was deployed.
        return tls.Certificate([], 0)


def _paths(vm: Vm, own: Container) -> tuple[Path, Path]:
    return vm.volumes.file_path(own, "chain"), vm.volumes.file_path(own, "key")


def _is_covered(host: str, names: list[str]) -> bool:
    return host in names or f"*.{host.partition('.')[2]}" in names
