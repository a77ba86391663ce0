"""The socket on which root on the VM asks about its services. docs/development/formats.md has what is said on it."""

from __future__ import annotations

import contextlib
import itertools
import json
import queue
import socket
from pathlib import Path
from typing import Any, Callable

from ..core.actions import Answer
from ..core.facts import Request
from ..system import journal

READ_SECONDS = 5
MAX_REQUEST_BYTES = 4096
VERBS = ("restart", "stop", "start", "run")


class Requests:
    def __init__(self) -> None:
        self._waiting: queue.SimpleQueue[tuple[Any, str, socket.socket]] = queue.SimpleQueue()
        # Those that have been taken up, by their numbers.
        self._clients: dict[int, socket.socket] = {}
        self._numbers = itertools.count()

    def listen(self, path: Path, notify: Callable[[], None]) -> None:
        """The folder is root's alone, which is all the authentication there is."""
        try:
            path.unlink(missing_ok=True)
            with socket.socket(socket.AF_UNIX) as server:
                server.bind(str(path))
                server.listen()
                while True:
                    self.read(server.accept()[0])
                    notify()
        except OSError as error:  # The agent carries on without them.
            journal.warning(f"Cannot take requests: {error}")

    def read(self, client: socket.socket) -> None:
        client.settimeout(READ_SECONDS)
        try:
            with client.makefile("rb") as lines:
                request = json.loads(lines.readline(MAX_REQUEST_BYTES))
            (verb,) = [each for each in VERBS if each in request]
            self._waiting.put((verb, str(request[verb]), client))
        except (OSError, ValueError, TypeError, RecursionError):
            _send(client, False, "The agent does not know this request.")

    def take(self) -> list[Request]:
        """Those whose client is still there. One that has given up no longer wants it."""
        taken = []
        while not self._waiting.empty():
            verb, name, client = self._waiting.get()
            try:
                client.sendall(b"\n")
            except OSError:
                client.close()
                continue
            taken.append(Request(next(self._numbers), verb, name))
            self._clients[taken[-1].number] = client
        return taken

    def answer(self, answer: Answer) -> None:
        _send(self._clients.pop(answer.request), answer.is_done, answer.cause, answer.logs)


def _send(client: socket.socket, is_done: bool, message: str, logs: str = "") -> None:
    answer = {"done": is_done, "message": message, "logs": logs}
    with client, contextlib.suppress(OSError):
        client.sendall(json.dumps(answer).encode() + b"\n")
