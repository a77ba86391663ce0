"""The metadata server."""

from __future__ import annotations

import contextlib
import http.client
import json
import os
import re
import time
from typing import Any
from urllib.parse import quote

from ..spec.errors import Failure

WATCH_SECONDS = 60


class MetadataError(Failure):
    def __init__(self, path: str, problem: str, status: int = 0) -> None:
        super().__init__("transient", f"The metadata server gave no usable answer for {path.split('?')[0]}: {problem}.")
        self.status = status


class Metadata:
    def __init__(self) -> None:
        self._host = os.environ.get("GCE_METADATA_HOST") or "metadata.google.internal"
        self._constants: dict[str, str] = {}
        self._token = ""
        self._token_expiry = 0.0

    def attributes(self, etag: str) -> tuple[dict[str, str], str]:
        """All keys in one snapshot, once they differ from `etag` or a minute has passed."""
        query = f"recursive=true&wait_for_change=true&timeout_sec={WATCH_SECONDS}&last_etag={quote(etag)}"
        path = f"instance/attributes/?{query}"
        body, new_etag = self._request(path, timeout=5 if etag == "0" else WATCH_SECONDS + 10)
        values = _decode(path, body, dict)
        if not new_etag or not all(isinstance(value, str) for value in values.values()):
            raise MetadataError(path, "these are not attributes")
        return values, new_etag

    def instance_id(self) -> str:
        return self._constant("instance/id", "[0-9]+")

    def project_id(self) -> str:
        return self._constant("project/project-id", "[a-z0-9.:-]+")

    def zone(self) -> str:
        return self._constant("instance/zone", "[a-z0-9/-]+").rpartition("/")[2]

    def is_spot(self) -> bool:
        """If the server does not say, the shorter time to shut down is the safer guess."""
        with contextlib.suppress(MetadataError):
            return self._request("instance/scheduling/preemptible", timeout=1)[0].strip() != b"FALSE"
        return True

    def is_read_only_disk(self, device_name: str) -> bool:
        path = "instance/disks/?recursive=true"
        disks = [disk for disk in _decode(path, self._request(path)[0], list) if isinstance(disk, dict)]
        return any(disk.get("deviceName") == device_name and disk.get("mode") == "READ_ONLY" for disk in disks)

    def access_token(self) -> str:
        """Empty if the VM has no service account."""
        if time.monotonic() < self._token_expiry:
            return self._token
        path = "instance/service-accounts/default/token"
        try:
            reply = _decode(path, self._request(path)[0], dict)
        except MetadataError as error:
            if error.status == 404:
                return ""
            raise
        token, lifetime = reply.get("access_token"), reply.get("expires_in")
        if not isinstance(token, str) or not re.fullmatch("[!-~]+", token) or not isinstance(lifetime, int):
            raise MetadataError(path, "this is not a token")
        # Kept only briefly, so that a long pull never starts with a token about to expire.
        self._token, self._token_expiry = token, time.monotonic() + min(lifetime - 240, 60)
        return token

    def put_status(self, status: str) -> None:
        self._request("instance/guest-attributes/container-vm/status", status.encode())

    def _constant(self, path: str, pattern: str) -> str:
        if path not in self._constants:
            value = self._request(path)[0].decode(errors="replace").strip()
            if not re.fullmatch(pattern, value):
                raise MetadataError(path, "this is not an id")
            self._constants[path] = value
        return self._constants[path]

    def _request(self, path: str, put: bytes | None = None, timeout: float = 5) -> tuple[bytes, str]:
        try:
            with contextlib.closing(http.client.HTTPConnection(self._host, timeout=timeout)) as connection:
                method = "GET" if put is None else "PUT"
                connection.request(method, f"/computeMetadata/v1/{path}", put, {"Metadata-Flavor": "Google"})
                response = connection.getresponse()
                body = response.read()
        except (OSError, http.client.HTTPException) as error:
            raise MetadataError(path, repr(error)) from None
        if response.status != 200:
            raise MetadataError(path, f"HTTP {response.status}", response.status)
        return body, response.getheader("ETag", "")


def _decode(path: str, body: bytes, expected: type) -> Any:
    with contextlib.suppress(ValueError, RecursionError):
        value = json.loads(body)
        if isinstance(value, expected):
            return value
    raise MetadataError(path, "this is not the JSON that was asked for")
