"""The VM's HTTP proxy: Traefik, as a service that every site depends on, steered by a file that the agent writes.

Nothing of a single site is in its container, so sites come and go while it runs on.
"""

from __future__ import annotations

from dataclasses import replace

from . import docker_settings, paths
from .fields import Fields
from .model import PROXY, Container, Edition, File, HealthCheck, HostPath, Mount, Options, Port, Proxy, digest
from .release import Declaration, Service

IMAGE = "traefik:v3.7.15"
# The default of the agents that kept no record of their proxy.
UNRECORDED_IMAGE = "traefik:v3.7.1"
LETS_ENCRYPT = "https://acme-v02.api.letsencrypt.org/directory"
PORTS = [Port(80, "80/tcp"), Port(443, "443/tcp")]
# On the proxy's own loopback, where only the agent can ask.
AGENT_PORT = 8082
ROUTES = paths.RUN / "proxy"
CERTIFICATES = paths.STORE / "certificates"
# All that a line of the access log holds. Traefik's own field for the path has the query too, so the routes copy the
# path to this header. The option to drop the query came only in 3.7.2, and earlier images do not start with it.
LOGGED = "ClientHost RequestMethod RequestHost DownstreamStatus DownstreamContentSize OriginStatus ServiceName Duration"
PATH_HEADER = "X-Replaced-Path"


def newest_edition(settings: Proxy) -> Edition:
    image = settings.image or IMAGE
    return Edition(settings, image, digest(PROXY, image, _flags(settings), settings.acme_ca_certificate))


def unrecorded_edition(settings: Proxy) -> Edition:
    """What an agent which kept no record made."""
    image, directory = settings.image or UNRECORDED_IMAGE, settings.acme_directory or LETS_ENCRYPT
    return Edition(settings, image, digest(PROXY, image, settings.email, directory, settings.acme_ca_certificate))


def edition_for(candidate: Declaration, good: Declaration | None) -> Edition | None:
    """The proxy that runs stays for the sake of any site that the deploy leaves alone, unless its settings change."""
    new, old = candidate.edition, good and good.edition
    if not (new and old and good and any(good.runs_as_in(candidate, key) for key in candidate.sites)):
        return new
    wanted, had = new.settings, old.settings
    # Neither is a reason to replace it: an account keeps its address, and an authority that no site needs is not asked.
    wanted = replace(wanted, email=wanted.email or had.email)
    if all(site.certificate or not site.domains for site in candidate.sites.values()):
        wanted = replace(wanted, acme_directory=had.acme_directory, acme_ca_certificate=had.acme_ca_certificate)
    return old if wanted == had else new


def with_edition(declaration: Declaration, edition: Edition | None) -> Declaration:
    if not declaration.edition or not edition:
        return declaration
    options = declaration.services[PROXY].options
    return replace(declaration, services={**declaration.services, PROXY: service(edition, options)})


def service(edition: Edition, of_vm: Options) -> Service:
    """A new edition overlaps with the old, whatever the sites do."""
    return Service(
        id=PROXY,
        content=edition.fingerprint,
        key=edition.fingerprint,
        containers=[_container(edition)],
        redeploy_token="",
        ports=PORTS,
        site=None,
        waits_for_exit=False,
        options=replace(of_vm, rollback=True, overlap=True, overlap_shares_disks=True),
        is_switched=True,
        edition=edition,
    )


def _container(edition: Edition) -> Container:
    proxy, fingerprint = edition.settings, edition.fingerprint
    authority = {"/acme-ca.pem": File(proxy.acme_ca_certificate.encode(), 0o444, (0, 0))}
    return Container(
        name=PROXY,
        role="proxy",
        image=edition.image,
        fingerprint=fingerprint,
        config={"Cmd": [f"--{name}={value}" for name, value in _flags(proxy).items()], "User": "0:0"},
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
        service=PROXY,
    )


def store_name(proxy: Proxy) -> str:
    """The file for certificates. Each authority has its own, or a staging certificate would pass for a real one."""
    return f"{digest(proxy.acme_directory or LETS_ENCRYPT)[:12]}.json"


def _flags(proxy: Proxy) -> dict[str, str]:
    acme = {
        "caServer": proxy.acme_directory or LETS_ENCRYPT,
        "storage": f"/certificates/{store_name(proxy)}",
        "keyType": "EC256",
        "httpChallenge.entryPoint": "http",
        # Traefik renews as it starts, before it can answer the challenge, and tries again only a day later.
        "httpChallenge.delay": "3s",
        **({"email": proxy.email} if proxy.email else {}),
    }
    public = {
        # By default a request's body has to arrive within a minute, which a large upload does not.
        "transport.respondingTimeouts.readTimeout": "1h",
        # What `//` and `..` mean is for the app to say. The routes see to it that no `..` leads out of a prefix.
        "http.sanitizePath": "false",
        # Traefik passes on no `;` in a query. Otherwise it becomes `&`, which splits the value.
        "http.encodeQuerySemicolons": "true",
        **({"forwardedHeaders.trustedIPs": ",".join(proxy.trusted_proxies)} if proxy.trusted_proxies else {}),
    }
    return {
        "global.checkNewVersion": "false",
        "global.sendAnonymousUsage": "false",
        "log.noColor": "true",
        "accessLog.format": "json",
        "accessLog.fields.defaultMode": "drop",
        **{f"accessLog.fields.names.{name}": "keep" for name in LOGGED.split()},
        f"accessLog.fields.headers.names.{PATH_HEADER}": "keep",
        **({} if proxy.access_log else {"accessLog.filters.statusCodes": "500-504"}),
        "entryPoints.http.address": ":80",
        "entryPoints.https.address": ":443",
        **{f"entryPoints.{entry}.{name}": value for entry in ("http", "https") for name, value in public.items()},
        "entryPoints.agent.address": f"127.0.0.1:{AGENT_PORT}",
        "ping.entryPoint": "agent",
        "providers.file.directory": "/routes",
        "providers.providersThrottleDuration": "50ms",
        **{f"certificatesResolvers.acme.acme.{name}": value for name, value in acme.items()},
    }
