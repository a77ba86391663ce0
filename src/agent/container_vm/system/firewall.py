"""The VM's firewall: the rules that the containers need, and putting them back when someone has flushed it.

Docker writes its rules only as it starts, and they differ from one version to the next. So they are remembered as they
were last seen whole.
"""

from __future__ import annotations

import contextlib
import json
import re
from typing import Collection, Dict, List, Mapping

from ..spec import paths
from ..spec.model import Port
from . import host

# By table: a line such as `:DOCKER` for each chain, and one such as `-A FORWARD …` for each rule.
Rules = Dict[str, List[str]]

REMEMBERED = paths.RUN / "docker-rules.json"
OF_DOCKER = re.compile(r"^:DOCKER|^-A (?!INPUT|DOCKER-USER).*(DOCKER|docker0)")
# Not Docker's, but without these the agent can neither probe nor report.
VITAL = re.compile(r"^-A INPUT (-i lo|-m \w+ --\w+ RELATED,ESTABLISHED) -j ACCEPT$")
CONTAINER_ADDRESS = re.compile(r"(?:-d |--to-destination )(\d+\.\d+\.\d+\.\d+)(?:/32|:)")
PUBLISHING = re.compile(
    r"-A DOCKER (-d (?P<on>\S+)/32 )?.*-p (?P<protocol>\w+) .*--dport (?P<port>\d+) .* (?P<to>\S+):(?P<inside>\d+)"
)

# The rules that this agent has asked for.
_accepted: list[str] = []


def open_all() -> None:
    """COS lets in only SSH. Like konlet, leave the filtering to the VPC's firewall."""
    for chain in ("INPUT", "FORWARD"):
        for protocol in ("tcp", "udp", "icmp"):
            _accept(f"{chain} -p {protocol}")


def open_to(interface: str) -> None:
    _accept(f"INPUT -i {interface}")


def open_port(port: int) -> None:
    _accept(f"INPUT -p tcp -m tcp --dport {port}")


def _accept(match: str) -> None:
    rule = f"{match} -j ACCEPT"
    if rule not in _accepted:
        _append_unless_there(rule)
        _accepted.append(rule)


def _append_unless_there(rule: str) -> None:
    if host.try_run("iptables", "-w", "-C", *rule.split())[0] != 0:
        host.run("iptables", "-w", "-A", *rule.split())


def read() -> Rules | None:
    """None if they cannot be read just now."""
    status, output = host.try_run("iptables-save")
    rules: Rules = {}
    lines: list[str] = []
    for line in output.splitlines():
        if line.startswith("*"):
            lines = rules.setdefault(line[1:], [])
        elif line.startswith((":", "-A ")):
            lines.append(line.split()[0] if line.startswith(":") else line)
    return rules if status == 0 else None


def is_whole(rules: Rules, epoch: str, runs: Mapping[str, str]) -> bool:
    """If it is, Docker's rules are remembered. `runs` tells, by its address, one run of a container from any other."""
    if _has_lost(_expected(epoch, runs), rules):
        return False
    kept = {table: [line for line in lines if _is_kept(line, runs)] for table, lines in rules.items()}
    document = {"epoch": epoch, "runs": runs, "rules": kept}
    if document != host.read_json(REMEMBERED):
        with contextlib.suppress(OSError):
            host.write_file(REMEMBERED, json.dumps(document).encode())
    return all(f"-A {rule}" in rules.get("filter", []) for rule in list(_accepted))


def mend(rules: Rules, epoch: str, runs: Mapping[str, str]) -> None:
    expected = _expected(epoch, runs)
    if _has_lost(expected, rules):
        script = [line for table in expected for line in _restoring(table, expected[table], rules.get(table, []))]
        host.run("iptables-restore", "-w", "--noflush", stdin="\n".join([*script, ""]))
    for rule in list(_accepted):
        _append_unless_there(rule)


def drop_dead_ends(ports: Collection[Port], addresses: Collection[str]) -> None:
    """If Docker cannot write all the rules for a port, it leaves the first, ahead of any that it writes later."""
    for line in (read() or {}).get("nat", []):
        rule = PUBLISHING.fullmatch(line)
        port = rule and Port(int(rule["port"]), f"{rule['inside']}/{rule['protocol']}", rule["on"] or "")
        if rule and port in ports and rule["to"] not in addresses:
            host.try_run("iptables", "-w", "-t", "nat", "-D", *line.split()[1:])


def _is_kept(line: str, runs: Mapping[str, str]) -> bool:
    if "CONTAINER-VM" in line or " br-" in line:  # The switch's own, and those of networks that come and go.
        return False
    addresses = CONTAINER_ADDRESS.findall(line)
    if addresses:
        return any(each in runs for each in addresses) and not line.startswith("-A DOCKER-USER")
    return bool(OF_DOCKER.search(line) or VITAL.search(line))


def _expected(epoch: str, runs: Mapping[str, str]) -> Rules:
    """What was remembered, less the rules of containers that have stopped since."""
    with contextlib.suppress(KeyError, TypeError, AttributeError):
        saved = host.read_json(REMEMBERED)
        lasting = {address: run for address, run in saved["runs"].items() if runs.get(address) == run}
        kept = {table: [line for line in lines if _is_kept(line, lasting)] for table, lines in saved["rules"].items()}
        if saved["epoch"] == epoch:
            return kept
        return {"filter": [line for line in kept.get("filter", []) if VITAL.search(line)]}
    return {}


def _has_lost(expected: Rules, rules: Rules) -> bool:
    """A rule that only names Docker's bridge may be the user's own, who may remove it."""
    lost = [line for table, lines in expected.items() for line in set(lines).difference(rules.get(table, []))]
    return any("DOCKER" in line or VITAL.search(line) for line in lost)


def _restoring(table: str, expected: list[str], present: list[str]) -> list[str]:
    """Each chain that has lost a rule gets all of its remembered ones again, in their order and ahead of others."""
    lost = [line for line in expected if line not in present]
    chains = {line.split()[1] for line in lost if line.startswith("-A")}
    rules = [line for line in expected if line.startswith("-A") and line.split()[1] in chains]
    return [
        f"*{table}",
        *(f"{line} - [0:0]" for line in lost if line.startswith(":")),
        *(f"-D{line[2:]}" for line in rules if line in present),
        *(f"-I{line[2:]}" for line in reversed(rules)),
        "COMMIT",
    ]
