"""Finds out whether a site's app speaks what the proxy would speak to it. An open port does not show that."""

from __future__ import annotations

import contextlib
import socket

from ..core.pod import Pod
from ..spec.model import STARTUP_SECONDS, Site
from ..system import namespaces, tls
from ..system.waiting import Waiter
from .vm import Vm

ANSWER_SECONDS = 10
GUESS_SECONDS = 2
# The preface of HTTP/2, and an empty frame of settings. A server's first frame has the same type.
HTTP2_PREFACE = b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n\0\0\0\4\0\0\0\0\0"
HTTP2_SETTINGS = b"\4\0\0\0\0\0"


def greet(vm: Vm, pod: Pod, waiter: Waiter) -> None:
    site, network = pod.service.site, vm.docker.inspect(pod.members[0].id)
    if not site or not network or not network.address:  # The next snapshot shows that.
        return
    problem = waiter.call(lambda: _problem(site, network.pid, network.address))
    if problem:
        message = f"The proxy speaks {site.protocol} to port {site.port} of {pod.service.name}, {problem}."
        raise pod.failure("final", message, vm.containers.output(pod.main.id))


def _problem(site: Site, pid: int, address: str) -> str:
    answers = {}
    for protocol in dict.fromkeys([site.protocol, "https", "h2c", "http"]):
        seconds = ANSWER_SECONDS if protocol == site.protocol else GUESS_SECONDS
        answers[protocol] = _answer(site, protocol, pid, address, seconds)
        if _is_spoken(protocol, answers[protocol]):
            advice = f'which speaks {protocol}. Set the proxy\'s protocol to "{protocol}", or correct its port'
            return "" if protocol == site.protocol else advice
    if site.protocol == "http":  # Such an app need not like the greeting, or answer it at all.
        is_right = answers["http"][:5] in (b"", b"HTTP/")
    else:  # It speaks nothing else either, so the VM may only be busy.
        is_right = _is_spoken(site.protocol, _answer(site, site.protocol, pid, address, STARTUP_SECONDS))
    return "" if is_right else "which does not answer in that. Correct the proxy's port or protocol"


def _is_spoken(protocol: str, answer: bytes) -> bool:
    if protocol == "http":  # Servers of HTTPS refuse a plain request with a plain 400.
        return answer.startswith(b"HTTP/1.") and answer[9:12] != b"400"
    return answer[3:9] == HTTP2_SETTINGS if protocol == "h2c" else bool(answer)


def _answer(site: Site, protocol: str, pid: int, address: str, seconds: float) -> bytes:
    """Empty if there is none. Call it in a thread of its own, which it moves to the app's network."""
    host = site.usual_host or "localhost"
    with contextlib.suppress(OSError, ImportError), namespaces.tcp_socket(pid, socket.AF_INET) as client:
        client.settimeout(seconds)
        client.connect((address, site.port))
        if protocol == "https":
            with tls.wrap_unverified(client, host):
                return b"TLS"
        # It asks about the server, and so for none of the app's pages.
        request = f"OPTIONS * HTTP/1.1\r\nHost: {host}\r\nConnection: close\r\n\r\n".encode()
        client.sendall(HTTP2_PREFACE if protocol == "h2c" else request)
        with client.makefile("rb") as answer:
            return answer.read(9 if protocol == "h2c" else 12)
    return b""
