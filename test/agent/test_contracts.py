"""The VM's side of test/contracts, whose files the TypeScript and the wait are tested against too."""

import copy
import importlib.util
import json
import shutil
import subprocess
import tempfile
import unittest
from dataclasses import replace
from pathlib import Path
from unittest import mock

import container_vm
from container_vm.core.status import OfService, Status
from container_vm.ports.reporter import Reporter
from container_vm.spec import declaration, fingerprints, model
from container_vm.spec.errors import Failure
from container_vm.spec.model import Options
from container_vm.store.history import Entry, History
from container_vm.system.operating_system import Release

BOOT = Path(container_vm.__file__).parents[1] / "boot"
DEFAULTS, FULL, SERVICES, STATUSES = (
    json.loads((Path(__file__).parents[1] / "contracts" / f"{name}.json").read_text("utf-8"))
    for name in ("defaults", "full-declaration", "services-declaration", "statuses")
)


def meaning(document):
    """What the agent makes of it. Its hashes are blanked, as they would tell any two texts apart."""
    with mock.patch.object(declaration, "digest", return_value=""), mock.patch.object(
        fingerprints, "digest", return_value=""
    ):
        return replace(
            declaration.parse(
                json.dumps({"format": 2 if "services" in document["spec"] else 1, "revision": "0" * 64, **document})
            ),
            text="",
        )


def changed(document, path, value):
    document = inner = copy.deepcopy(document)
    for step in path[:-1]:
        inner = inner[int(step) if isinstance(inner, list) else step]
    inner[path[-1]] = value
    return document


def leaves(value, path=()):
    if isinstance(value, (dict, list)):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from leaves(item, (*path, key))
    else:
        yield path, value


class DefaultsTest(unittest.TestCase):
    def test_a_field_that_is_left_out_means_its_default_and_nothing_else(self):
        # waitForExit needs a policy under which a container may exit.
        job = changed(DEFAULTS["sparse"], ("spec", "restartPolicy"), "Never")
        scheduled = changed(DEFAULTS["sparse"], ("spec", "schedule"), "0 3 * * *")
        for path, row in DEFAULTS["fields"].items():
            sparse = {"spec.waitForExit": job, "spec.timeZone": scheduled}.get(path, DEFAULTS["sparse"])
            default, other = (changed(sparse, path.split("."), row[each]) for each in ("default", "other"))
            # An image that is named runs the same now, but does not move with the default.
            read = (lambda each: meaning(each).containers) if path == "spec.proxy.image" else meaning
            with self.subTest(path):
                self.assertEqual(read(default), read(sparse))
                self.assertNotEqual(read(other), read(sparse))

    def test_so_it_is_with_no_declaration_at_all(self):
        self.assertEqual(Options(), meaning(DEFAULTS["sparse"]).options)

    def test_the_drain_has_one_default_for_each_use(self):
        options = meaning(DEFAULTS["sparse"]).options
        of_member = meaning({**DEFAULTS["sparse"], "options": {"healthPort": 18642}}).options
        drains = {"afterOverlap": options.drain_seconds, "atShutdown": of_member.shutdown_drain_seconds}
        self.assertEqual(drains, DEFAULTS["drainSeconds"])

    def test_an_images_own_check_goes_by_the_same_times(self):
        self.assertEqual({"vm": model.VM_WAIT_SECONDS, "group": model.GROUP_WAIT_SECONDS}, DEFAULTS["waitSeconds"])
        startup = DEFAULTS["fields"]["spec.containers.0.healthCheck.startupSeconds"]
        self.assertEqual(model.STARTUP_SECONDS, startup["default"])


class FullDeclarationTest(unittest.TestCase):
    def assert_none_ignored(self, document):
        def is_ignored(path, value):
            other = not value if isinstance(value, bool) else value + type(value)(1)
            try:
                return meaning(changed(document, path, other)) == meaning(document)
            except Failure:
                return False

        self.assertEqual([path for path, value in leaves(document) if is_ignored(path, value)], [])

    def test_no_value_in_it_is_ignored(self):
        names = ["_proxy", "_ports", "proxy", "logs", "panel", "migrate", "app", "web"]
        self.assertEqual([container.name for container in meaning(FULL).containers], names)
        self.assert_none_ignored(FULL)

    def test_nor_in_that_of_services(self):
        self.assertEqual(list(meaning(SERVICES).services), ["main_db", "backup", "web"])
        self.assert_none_ignored(SERVICES)


class StatusTest(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def test_the_agents(self):
        expected = STATUSES["agent"]
        history = History(self.folder)
        history.entries = [Entry(**json.loads(expected["history"]))]
        named = {name: name.title().replace("_", "") for name in Status._fields}
        values = {name: expected.get(key[0].lower() + key[1:]) for name, key in named.items()}
        status = Status(**values)._replace(
            is_retrying=True,
            settles_at=expected["settleTime"],
            gives_up_at=expected["giveUpTime"],
            history=history.as_lines(),
            services=(
                OfService("db", "running", start_time=1961711901, image="db:1"),
                OfService("web", "failing", 3, message="No."),
                OfService("backup", "scheduled", last_run_time=1961625600, next_run_time=1961712000),
            ),
        )
        identity = {name: expected[name] for name in ("agent", "rejectedAgent", "agentError")}
        metadata = mock.Mock(instance_id=lambda: expected["instanceId"])
        with mock.patch("container_vm.ports.reporter.WRITES_FILE", self.folder / "reports.json"):
            reporter = Reporter(metadata, identity)
        clocks = mock.patch("time.time", return_value=expected["time"])
        steady = mock.patch("container_vm.system.clock.now", return_value=expected["time"])
        release = Release(expected["os"], expected["osTime"])
        system = mock.patch("container_vm.system.operating_system.release", return_value=release)
        with clocks, steady, system, mock.patch("container_vm.system.host.boot_id", return_value=expected["bootId"]):
            self.assertEqual(json.loads(reporter._render(status)), expected)
        # A new field of Status has to go in the contract, unless it is not reported.
        absent = {name for name, value in status._asdict().items() if value is None}
        self.assertEqual(absent, {"change_count", "attachments"})

    def test_the_launchers(self):
        expected = STATUSES["launcher"]
        source = importlib.util.spec_from_file_location("launcher", BOOT / "launcher.py")
        launcher = importlib.util.module_from_spec(source)
        source.loader.exec_module(launcher)
        answers = {"id": expected["instanceId"], "attributes/container-vm-revision": expected["wanted"]}
        launcher.metadata = mock.Mock(side_effect=lambda path, _put=None: answers.get(path, "").encode())
        launcher.read = lambda _: f"{expected['bootId']}\n".encode()
        with mock.patch("time.time", return_value=expected["time"]):
            launcher.report_no_agent(expected["rejectedAgent"], expected["agentError"])
        path, text = launcher.metadata.call_args.args
        self.assertEqual((path, json.loads(text)), ("guest-attributes/container-vm/status", expected))

    def test_the_boot_scripts(self):
        """Its PATH holds only these and tr, so it finds no python3, and can neither install nor send anything."""
        expected = STATUSES["bootScript"]
        programs = {
            "cat": f"echo {expected['bootId']}",
            "date": f"echo {expected['time']}",
            "curl": f"""while [ $# -gt 2 ]; do shift; done
                case $2 in
                  */id) echo {expected["instanceId"]} ;;
                  */container-vm-revision) echo {expected["wanted"]} ;;
                  */guest-attributes/container-vm/status) printf %s "$1" ;;
                esac""",
        }
        for name, script in programs.items():
            (self.folder / name).write_text(f"#!/bin/sh\n{script}\n")
            (self.folder / name).chmod(0o755)
        (self.folder / "tr").symlink_to(shutil.which("tr"))
        done = subprocess.run(["/bin/sh", BOOT / "boot.sh"], env={"PATH": str(self.folder)}, capture_output=True)
        self.assertEqual((done.returncode, json.loads(done.stdout)), (1, expected))
