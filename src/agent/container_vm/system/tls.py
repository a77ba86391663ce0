"""TLS. The module `ssl` is imported only on use, as the agent has to start even on a Python that lacks it."""

from __future__ import annotations

import contextlib
import http.client
import re
import socket
from pathlib import Path
from typing import Any, NamedTuple

# Where COS keeps its authorities. OpenSSL's own default paths need not lead there.
AUTHORITIES = "/etc/ssl/certs/ca-certificates.crt"
LACKS_SSL = "this VM's Python has no ssl module"
# X509_V_FLAG_PARTIAL_CHAIN, which Python names only from 3.10 on.
PARTIAL_CHAIN = 0x80000


class Certificate(NamedTuple):
    names: list[str]
    expires_at: float


class UntrustedError(OSError):
    """The server answered, with a certificate that the VM cannot verify."""


def connect(host: str, timeout: float) -> http.client.HTTPConnection:
    """An open connection to a server whose certificate has been verified."""
    import ssl

    context = ssl.create_default_context()
    with contextlib.suppress(OSError):
        context.load_verify_locations(AUTHORITIES)
    connection = http.client.HTTPSConnection(host, timeout=timeout, context=context)
    try:
        connection.connect()
    except ssl.SSLCertVerificationError as error:
        raise UntrustedError(error.verify_message) from None
    return connection


def read_certificate(chain: Path, key: Path) -> Certificate:
    """By a handshake in memory, with a client that trusts the chain. An `OSError` says why that fails."""
    import ssl

    server, client = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER), ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    client.check_hostname = False
    client.verify_flags |= PARTIAL_CHAIN
    there, back = ssl.MemoryBIO(), ssl.MemoryBIO()
    try:
        server.load_cert_chain(chain, key, password=lambda: "")
        client.load_verify_locations(chain)
        asking = client.wrap_bio(back, there)
        for side in [asking, server.wrap_bio(there, back, server_side=True)] * 3:
            with contextlib.suppress(ssl.SSLWantReadError):
                side.do_handshake()
    except ssl.SSLCertVerificationError as error:
        raise OSError(error.verify_message) from None
    except ssl.SSLError as error:
        is_mismatch = re.search("MISMATCH|NO_CERTIFICATE_ASSIGNED", error.reason or "")
        malformed = f"both have to be PEM, and the key without a passphrase ({error.reason or 'unreadable'})"
        raise OSError("the key does not match the chain's first certificate" if is_mismatch else malformed) from None
    leaf: Any = asking.getpeercert()
    names = [name.lower() for kind, name in leaf.get("subjectAltName", ()) if kind == "DNS"]
    return Certificate(names, ssl.cert_time_to_seconds(leaf["notAfter"]))


def wrap_unverified(plain: socket.socket, host_header: str) -> socket.socket:
    """For a health check, which never leaves the VM, and whose server's certificate is seldom for localhost."""
    import ssl

    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    name = re.fullmatch(r"([\w-]{1,63}(?:\.[\w-]{1,63})*)\.?(?::\d+)?", host_header)
    return context.wrap_socket(plain, server_hostname=name[1] if name else None)
