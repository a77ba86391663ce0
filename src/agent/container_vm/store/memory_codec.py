"""What of the core's memory outlives the agent, as JSON. state.py keeps what has to outlive a reboot too.

No release is kept, and no result of a probe: a new agent prepares and probes again, which changes nothing.
"""

from __future__ import annotations

from dataclasses import asdict, replace
from typing import Any

from ..core.memory import Attempt, Crashes, Dropped, Memory, Rollout, Serving, Trial
from ..core.run import Run
from ..spec import declaration, layout, proxy, rivals
from ..spec.errors import Failure
from ..spec.model import Edition, Proxy
from ..spec.release import Declaration, Service

RUN_FIELDS = ("phase", "started_at", "epoch", "has_settled", "is_excused", "logs", "crashed_at", "proof_seconds")
SERVING_FIELDS = ("has_settled", "is_stopped")
TRIAL_FIELDS = ("phase", "since", "is_overlap", "has_swapped", "has_data")
ROLLOUT_FIELDS = ("began", "since", "has_held")


def encode(memory: Memory) -> dict[str, Any]:
    rollout, dropped, pursuit = memory.rollout, memory.dropped, memory.pursuit
    return {
        "services": {
            key: {**_pick(side, SERVING_FIELDS), "runs": _encode_runs(side.runs), "crashes": side.crashes}
            for key, side in memory.serving.items()
        },
        "addresses": memory.addresses,
        "applied": memory.applied,
        "attempt": pursuit.attempt if pursuit else memory.attempt,
        "rollout": rollout and _encode_rollout(rollout),
        "dropped": dropped and encode_declaration(dropped.declaration),
    }


def decode(saved: dict[str, Any], memory: Memory) -> Memory:
    """`memory` has what outlives a reboot."""
    attempt, serving, dropped = Attempt(*saved["attempt"]), {}, None
    for key, kept in [each for each in saved["services"].items() if each[0] in memory.serving]:
        runs, crashes = _decode_runs(kept["runs"]), Crashes(*kept["crashes"])
        serving[key] = Serving(
            memory.serving[key].service, runs=runs, crashes=crashes, **{n: kept[n] for n in SERVING_FIELDS}
        )
    if saved["dropped"] and memory.good:
        candidate = decode_declaration(saved["dropped"])
        dropped = Dropped(candidate, rivals.between(candidate, memory.good))
    return replace(
        memory,
        serving=serving,
        addresses=saved["addresses"],
        applied=saved.get("applied", ""),
        attempt=attempt,
        rollout=saved["rollout"] and _decode_rollout(saved["rollout"], memory.good),
        dropped=dropped,
        pursuit=memory.pursuit and memory.pursuit._replace(attempt=attempt),
    )


def _encode_rollout(rollout: Rollout) -> dict[str, Any]:
    return {
        **_pick(rollout, ROLLOUT_FIELDS),
        "declaration": encode_declaration(rollout.declaration),
        "taken": sorted(rollout.taken),
        "unwellBefore": sorted(rollout.unwell_before),
        "trials": {
            key: {**_pick(each, TRIAL_FIELDS), "runs": _encode_runs(each.runs), "ports": sorted(each.answered_ports)}
            for key, each in rollout.trials.items()
        },
    }


def _decode_rollout(saved: dict[str, Any], good: Declaration | None) -> Rollout:
    candidate = decode_declaration(saved["declaration"])
    trials = {
        key: Trial(
            candidate.services[key],
            runs=_decode_runs(kept["runs"]),
            answered_ports=frozenset(kept["ports"]),
            **{name: kept[name] for name in TRIAL_FIELDS},
        )
        for key, kept in saved["trials"].items()
    }
    return Rollout(
        candidate,
        trials,
        rivals.between(good, candidate),
        taken=frozenset(saved["taken"]),
        unwell_before=frozenset(saved["unwellBefore"]),
        **{name: saved[name] for name in ROLLOUT_FIELDS},
    )


def _pick(record: object, names: tuple[str, ...]) -> dict[str, Any]:
    return {name: getattr(record, name) for name in names}


def encode_declaration(declared: Declaration) -> dict[str, Any]:
    """Under the names that the state file has for the good one. The form of `container` stands at the top."""
    forms = {key: _encode_form(service) for key, service in declared.declared.items()}
    return {
        **_encode_text(declared),
        **forms.pop("", {}),
        "goodServices": forms,
        "goodProxy": declared.edition and asdict(declared.edition),
        "goodKept": {key: _encode_text(later) for key, later in declared.kept.items()},
        "goodLost": sorted(declared.lost),
    }


def decode_declaration(saved: dict[str, Any]) -> Declaration:
    declared = _decode_text(saved)
    for key, later in saved.get("goodKept", {}).items():
        declared = declared.keeping(_decode_text(later), key)
    forms = {"": saved, **saved.get("goodServices", {})}
    services = {key: _in_form(each, forms.get(key, {})) for key, each in declared.declared.items()}
    declared, lost = replace(declared, services={**declared.services, **services}), saved.get("goodLost", [])
    declared = proxy.with_edition(declared, _decode_edition(saved.get("goodProxy"), declared))
    return declared.without(each.fingerprint for each in declared.containers if [each.service, each.name] in lost)


def _encode_text(declared: Declaration) -> dict[str, Any]:
    return {"good": declared.text, "goodSensitive": declared.sensitive_fields}


def _decode_text(saved: dict[str, Any]) -> Declaration:
    return replace(declaration.parse(saved["good"]), sensitive_fields=saved.get("goodSensitive"))


def _encode_form(service: Service) -> dict[str, Any]:
    key, is_switched, has_own_memory, forwards_checks = layout.form_of(service)
    return {
        "goodKey": key,
        "goodIsSwitched": is_switched,
        "goodHasOwnMemory": has_own_memory,
        "goodForwardsChecks": forwards_checks,
    }


def _in_form(service: Service, saved: dict[str, Any]) -> Service:
    choices = [saved.get(name, False) for name in ("goodIsSwitched", "goodHasOwnMemory", "goodForwardsChecks")]
    return layout.in_form(service, layout.Form(saved.get("goodKey", service.key), *choices))


def _decode_edition(saved: dict[str, Any] | None, declared: Declaration) -> Edition | None:
    if saved:
        return Edition(Proxy(**saved["settings"]), saved["image"], saved["fingerprint"])
    return declared.edition and proxy.unrecorded_edition(declared.edition.settings)


def _encode_runs(runs: dict[str, Run]) -> dict[str, Any]:
    return {
        fingerprint: {
            **{name: getattr(run, name) for name in RUN_FIELDS},
            "trouble": run.trouble and [run.trouble.message, run.trouble.logs],
        }
        for fingerprint, run in runs.items()
    }


def _decode_runs(saved: dict[str, Any]) -> dict[str, Run]:
    return {
        fingerprint: Run(
            **{name: run[name] for name in RUN_FIELDS},
            trouble=run["trouble"] and Failure("transient", *run["trouble"]),
        )
        for fingerprint, run in saved.items()
    }
