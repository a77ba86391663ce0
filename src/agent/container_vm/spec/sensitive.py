"""Which of a declaration's values Terraform marks sensitive, and so what has to be redacted."""

from __future__ import annotations

import base64
import contextlib
import json
from typing import Any, Iterator

from .model import PROXY
from .redaction import Redactor
from .release import Declaration

# The fields that hold text for the container itself, where a credential may sit though nobody marked it.
FREE_TEXT = ("command", "args", "files", "healthCheck", "acmeDirectory")


def marks_in(text: str, revision: str) -> list[str] | None:
    """Reads the metadata key container-vm-sensitive. None if it does not tell, or speaks of another revision."""
    with contextlib.suppress(ValueError, KeyError, TypeError, RecursionError):
        document = json.loads(text)
        if document["revision"] == revision and isinstance(document["fields"], list):
            return [str(field) for field in document["fields"]]
    return None


def redactor_for(declaration: Declaration, service: str | None = None) -> Redactor:
    """For one service, by its id, or else for all. The proxy has something of each."""
    service = None if service == PROXY else service
    source = declaration.kept.get(service, declaration) if service is not None else declaration
    redactor, marks, spec = Redactor(), source.sensitive_fields, json.loads(source.text)["spec"]
    for key in source.declared if service is None else [service]:
        _add_service(redactor, _marks_of(key, marks), spec["services"][key] if key else spec)
    return redactor


def _marks_of(service: str, marks: list[str] | None) -> list[str] | None:
    """An empty mark stands for all of it."""
    if marks is None or not service:
        return marks
    own = f"services/{service}"
    whole = [""] if own in marks or "services" in marks else []
    return [*whole, *(mark[len(own) + 1 :] for mark in marks if mark.startswith(f"{own}/"))]


def _add_service(redactor: Redactor, marks: list[str] | None, spec: dict[str, Any]) -> None:
    tasks = [(f"beforeDeploy.{index}", task) for index, task in enumerate(spec.get("beforeDeploy") or [])]
    for prefix, container in [*enumerate(spec["containers"]), *tasks, ("proxy", spec.get("proxy") or {})]:
        _add_env(redactor, marks, str(prefix), container.pop("env", None) or [])
        for field, content in container.items():
            for path, value in _texts(f"{prefix}.{field}", content):
                if _is_marked(path, marks) and not path.endswith(".name"):
                    redactor.add_secret(value)
                elif field in ("logging", "labels"):
                    redactor.add_env(path.rpartition(".")[2], value, may_be_sensitive=False)
                elif field in FREE_TEXT:
                    redactor.add_credentials_in(value)
                if marks is None and field in ("command", "args", "files"):
                    redactor.add_unknown(value)
        for name, value in (((container.get("healthCheck") or {}).get("http") or {}).get("headers") or {}).items():
            is_marked = _is_marked(f"{prefix}.healthCheck.http.headers.{name}", marks)
            redactor.add_header(name, value or "", may_be_sensitive=marks is None or is_marked)
        words = [*(container.get("command") or []), *(container.get("args") or [])]
        for option, value in [*_options(words), *_options((container.get("healthCheck") or {}).get("command") or [])]:
            # What follows a single letter, as in `sh -c`, is as likely a script as a value.
            redactor.add_env(option, value, may_be_sensitive=marks is None and option.startswith("--"))


def _add_env(redactor: Redactor, marks: list[str] | None, container: str, entries: list[dict[str, str]]) -> None:
    for entry in entries:
        name, value = entry["name"], entry.get("value") or ""
        if _is_marked(f"{container}.env.{name}", marks):
            redactor.add_secret(value)
        else:
            redactor.add_env(name, value, may_be_sensitive=marks is None or f"{container}.envFile.{name}" in marks)


def _is_marked(path: str, marks: list[str] | None) -> bool:
    return any(not mark or f"{path}.".startswith(f"{mark}.") for mark in marks or [])


def _texts(path: str, value: Any) -> Iterator[tuple[str, str]]:
    if isinstance(value, (dict, list)):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _texts(f"{path}.{key}", item)
    elif isinstance(value, str):
        yield path, value
        if ".files." in path and path.endswith(".contentBase64"):
            yield path, base64.b64decode(value).decode(errors="replace")


def _options(words: list[str]) -> list[tuple[str, str]]:
    """Pairs such as `--requirepass hunter2`."""
    return [(name, value) for name, value in zip(words, words[1:]) if name[:1] == "-" and value[:1] != "-"]
