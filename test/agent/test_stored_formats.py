"""Running VMs hold what is in stored/. Never edit those files: a new format gets new ones, next to them."""

import json
from pathlib import Path
from unittest import mock

from container_vm.core.status import Status
from container_vm.ports.reporter import Reporter
from fakes import VmTest, app

STORED = Path(__file__).parent / "stored"
SIDECAR = app("side:1", name="side")


def stored(name):
    return json.loads((STORED / name).read_text())


class StoredFormatsTest(VmTest):
    def take_over_a_vm_of_format_1(self):
        self.store.mkdir(exist_ok=True)
        (self.store / "state.json").write_bytes((STORED / "state-1.json").read_bytes())
        for container in stored("containers-1.json"):
            self.docker.images.add(container["image"])
            key = self.docker.add(container["name"], container["image"])
            self.docker.items[key]["body"] = {"Labels": container["labels"]}
        self.restart_agent()

    def test_containers_of_an_earlier_agent_are_not_restarted(self):
        self.take_over_a_vm_of_format_1()
        self.assertEqual(self.declare(app("app:1", {"A": "1"}), SIDECAR), [])
        self.assertEqual(self.status.state, "running")

    def test_a_revision_that_failed_under_an_earlier_agent_is_not_tried_again(self):
        self.take_over_a_vm_of_format_1()
        self.assertEqual(self.declare(app("app:2", {"EXIT": "3"}), SIDECAR), [])
        self.assertRegex(self.status.message, "exited with status 3. Rolled back to revision")
        self.assertEqual(self.vm.state.good_images, stored("state-1.json")["state"]["goodImages"])

    def test_a_status_is_written_as_earlier_releases_read_it(self):
        expected = stored("status-1.json")
        same = ("state", "wanted", "running", "attempt", "failure", "message", "logs", "images")
        status = Status(attempt_time=expected["attemptTime"], **{name: expected[name] for name in same})
        metadata = mock.Mock(instance_id=lambda: "42")
        metadata.put_status.side_effect = InterruptedError
        with mock.patch("container_vm.ports.reporter.WRITES_FILE", self.folder / "reports.json"):
            reporter = Reporter(metadata, {"agent": expected["agent"]})
        reporter.offer(status)
        boot = mock.patch("container_vm.system.host.boot_id", return_value=expected["bootId"])
        self.now = expected["time"]
        with boot, self.assertRaises(InterruptedError):
            reporter.run()
        self.assertEqual(json.loads(metadata.put_status.call_args.args[0]), {**expected, "history": ""})
