"""Keeps secrets out of whatever leaves the VM."""

from __future__ import annotations

import json
from typing import Iterable

from .errors import Failure

MASK = "[redacted]"
SHORTEST_ENV_VALUE = 8
SHORTEST_SECRET_LINE = 4
MAX_LOG_CHARACTERS = 4000


class Redactor:
    def __init__(self, env_values: Iterable[str] = ()) -> None:
        self._hidden: set[str] = set()
        for value in env_values:
            if len(value) >= SHORTEST_ENV_VALUE:
                self._hide(value, SHORTEST_ENV_VALUE)

    def add_secret(self, value: bytes) -> None:
        self._hide(value.decode(errors="replace"), SHORTEST_SECRET_LINE)

    def _hide(self, value: str, shortest_line: int) -> None:
        # Logs are cut by the line, and structured ones quote their values.
        lines = {line.strip() for line in value.splitlines() if len(line.strip()) >= shortest_line}
        forms = {value.strip(), *lines} - {""}
        self._hidden = self._hidden | forms | {json.dumps(form)[1:-1] for form in forms}

    def text(self, text: str) -> str:
        # Every match is found first: replacing one value could cut another in two and leave half of it showing.
        spans = sorted((start, start + len(value)) for value in self._hidden for start in _matches(text, value))
        pieces = []
        shown_from = 0
        for start, end in spans:
            if start >= shown_from:
                pieces += [text[shown_from:start], MASK]
            shown_from = max(shown_from, end)
        return "".join(pieces) + text[shown_from:]

    def failure(self, failure: Failure) -> Failure:
        logs = self.text(failure.logs).strip()[-MAX_LOG_CHARACTERS:]
        return Failure(failure.kind, self.text(failure.message), logs)


def _matches(text: str, value: str) -> Iterable[int]:
    start = text.find(value)
    while start >= 0:
        yield start
        start = text.find(value, start + 1)
