"""Errors for alerts. COS ships the journal's too, but promises no severity for them."""

from __future__ import annotations

import contextlib
import http.client
import json
import socket
import time

from ..spec.errors import Failure
from . import tls
from .metadata import Metadata

HOST = "logging.googleapis.com"
LOG = "container-vm"
PAUSE_SECONDS = (0, 2, 10, 60)


class CloudLogging:
    def __init__(self, metadata: Metadata) -> None:
        self._metadata = metadata

    def write_error(self, payload: dict[str, str]) -> str:
        """Tells why it could not."""
        for pause in PAUSE_SECONDS:
            time.sleep(pause)
            try:
                status = self._post(payload)
            except (Failure, ImportError, OSError, http.client.HTTPException) as error:
                problem = f"No answer from {HOST} ({error})."
                continue
            problem = f"It answered HTTP {status}. The VM needs a service account with roles/logging.logWriter."
            if status < 429:
                return "" if status == 200 else problem
        return problem

    def _post(self, payload: dict[str, str]) -> int:
        metadata, project = self._metadata, self._metadata.project_id()
        labels = {"project_id": project, "instance_id": metadata.instance_id(), "zone": metadata.zone()}
        entry = {
            "logName": f"projects/{project}/logs/{LOG}",
            "resource": {"type": "gce_instance", "labels": labels},
            "severity": "ERROR",
            "jsonPayload": {**payload, "vm": socket.gethostname()},
        }
        headers = {"Authorization": f"Bearer {metadata.access_token()}", "Content-Type": "application/json"}
        with contextlib.closing(tls.connect(HOST, timeout=15)) as connection:
            connection.request("POST", "/v2/entries:write", json.dumps({"entries": [entry]}), headers)
            return connection.getresponse().status
