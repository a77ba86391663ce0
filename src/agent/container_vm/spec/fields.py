"""Typed reading of JSON, with errors that say which field is wrong."""

from __future__ import annotations

import re
from typing import Any, Callable, TypeVar

from .errors import Failure

T = TypeVar("T")
REQUIRED: Any = object()


class Fields:
    """One JSON object. A field that nothing reads is an error, so that none is ignored in silence."""

    def __init__(self, value: object, path: str) -> None:
        if not isinstance(value, dict):
            raise invalid(path, "must be an object")
        self.path = path
        self.raw: dict[str, Any] = {key: item for key, item in value.items() if item is not None}
        self._unread = set(self.raw)

    def read(self, parse: Callable[[Fields], T]) -> T:
        result = parse(self)
        if self._unread:
            raise invalid(f"{self.path}.{min(self._unread)}", "is not a field that this agent knows")
        return result

    def _get(self, key: str, default: Any, expected: str, is_valid: Callable[[Any], object]) -> Any:
        self._unread.discard(key)
        if key not in self.raw and default is not REQUIRED:
            return default
        if key not in self.raw or not is_valid(self.raw[key]):
            raise invalid(f"{self.path}.{key}", f"must be {expected}")
        return self.raw[key]

    def text(self, key: str, default: str = REQUIRED, pattern: str = r"[^\0]*") -> str:
        expected = f"text that matches {pattern}"
        return str(self._get(key, default, expected, lambda v: isinstance(v, str) and re.fullmatch(pattern, v)))

    def number(self, key: str, default: float = REQUIRED, least: float = 0) -> float:
        expected = f"a number from {least} to {2**63}"
        value: float = self._get(key, default, expected, lambda v: type(v) in (int, float) and least <= v <= 2**63)
        return value

    def integer(self, key: str, default: int = REQUIRED, least: int = 0, most: int = 2**63 - 1) -> int:
        expected = f"a whole number from {least} to {most}"
        return int(self._get(key, default, expected, lambda v: type(v) is int and least <= v <= most))

    def port(self, key: str, default: int = REQUIRED) -> int:
        return self.integer(key, default, 1, 65535)

    def flag(self, key: str, default: bool = False) -> bool:
        return bool(self._get(key, default, "true or false", lambda v: isinstance(v, bool)))

    def texts(self, key: str) -> list[str]:
        def is_valid(value: object) -> bool:
            return isinstance(value, list) and all(isinstance(item, str) and "\0" not in item for item in value)

        return list(self._get(key, [], "a list of texts", is_valid))

    def text_map(self, key: str, pattern: str = r"[^\0]*") -> dict[str, str]:
        return self.child(key, lambda names: {name: names.text(name, pattern=pattern) for name in sorted(names.raw)})

    def child(self, key: str, parse: Callable[[Fields], T]) -> T:
        """An object that counts as empty when it is left out."""
        self._unread.discard(key)
        return Fields(self.raw.get(key, {}), f"{self.path}.{key}").read(parse)

    def optional(self, key: str, parse: Callable[[Fields], T]) -> T | None:
        return self.child(key, parse) if key in self.raw else None

    def each(self, key: str, parse: Callable[[Fields], T]) -> list[T]:
        items = self._get(key, [], "a list", lambda v: isinstance(v, list))
        return [Fields(item, f"{self.path}.{key}[{index}]").read(parse) for index, item in enumerate(items)]

    def named(self, key: str, parse: Callable[[Fields], T]) -> dict[str, T]:
        return self.child(key, lambda names: {name: names.child(name, parse) for name in sorted(names.raw)})

    def one_of(self, *keys: str) -> str:
        present = [key for key in keys if key in self.raw]
        if len(present) != 1:
            raise invalid(self.path, f"needs exactly one of {', '.join(keys)}")
        return present[0]


def invalid(path: str, problem: str) -> Failure:
    return Failure("final", f"The metadata is not valid: {path} {problem}. Apply again to restore it.")
