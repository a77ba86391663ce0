"""What becomes of an image's VOLUME from one revision to the next. test/e2e shows Docker's part."""

import itertools
import os
import shutil
from pathlib import Path
from unittest import mock

from fakes import Killed, app
from test_overlap import CRASH, OVERLAP, PORTS, SwitchedTest, task

DISPOSABLE = {"volumeMounts": [{"mountPath": "/data", "disposable": True}]}
ROWS = {"seed": "from 1", "rows": "49"}
WRITTEN = "Container app has written to its image's VOLUME at /data. "


class VolumeTest(SwitchedTest):
    """The images 1 and 2 have a VOLUME at /data, with one file in it. The images 3 have none."""

    def new_vm(self):
        super().new_vm()
        self.docker.image_volumes = {
            f"{name}{n}": {"/data": {"seed": f"from {n}"}} for name in ("app", "side") for n in (1, 2)
        }
        start = self.docker.start

        def start_as_only_writer(key):
            others = [item for item in self.docker.items.values() if item["status"] == "running"]
            in_use = {name for item in others for name in item["volumes"].values()}
            self.assertFalse(in_use.intersection(self.docker.items[key]["volumes"].values()), "two writers")
            start(key)

        self.docker.start = start_as_only_writer

    def data(self, name="app"):
        """The folder that the running container has at /data."""
        (live,) = [self.docker.inspect(key) for key in self.docker.items if self.is_running(key, name)]
        return Path(
            live.binds["/data"][0] if "/data" in live.binds else self.docker.volume_folder(live.volumes["/data"])
        )

    def is_running(self, key, name):
        return self.docker.title(key).startswith(name) and self.docker.items[key]["status"] == "running"

    def files(self, name="app"):
        return {each.name: each.read_text() for each in self.data(name).iterdir() if each.is_file()}

    def write(self, name="app", rows="49"):
        (self.data(name) / "rows").write_text(rows)

    def before(self, verb, title, action):
        """Acts once, just before Docker starts or stops that container."""
        original = getattr(self.docker, verb)

        def call(key, *arguments):
            if self.docker.title(key) == title:
                setattr(self.docker, verb, original)
                action()
            original(key, *arguments)

        setattr(self.docker, verb, call)

    def assert_refused(self, calls, message):
        self.assertEqual((self.status.state, self.moves(calls)), ("failed", []))
        self.assertIn(message, self.status.message)

    def assert_green(self, volumes):
        self.assertEqual(self.status.state, "running", self.status.message)
        self.assertEqual(len(os.listdir(self.docker.volumes_folder)), volumes)


class SuccessorTest(VolumeTest):
    def test_one_that_was_not_written_to_is_filled_from_the_new_image(self):
        self.declare(app("app:1"))
        (self.data() / "cache").mkdir()
        os.mkfifo(self.data() / "pipe")
        self.data().joinpath("seed").chmod(0o600)
        self.declare(app("app:2"))
        self.assert_green(volumes=1)
        self.assertEqual((self.files(), self.status.warnings), ({"seed": "from 2"}, ""))

    def test_a_file_that_is_added_changed_or_deleted_is_a_write(self):
        for write, left in [
            (lambda: (self.data() / "new").touch(), {"seed": "from 1", "new": ""}),
            (lambda: (self.data() / "seed").write_text("edited"), {"seed": "edited"}),
            (lambda: (self.data() / "seed").unlink(), {}),
        ]:
            self.new_vm()
            self.declare(app("app:1"))
            write()
            self.declare(app("app:2"))
            self.assert_green(volumes=1)
            self.assertEqual(self.files(), left)

    def test_apply_says_so_only_when_the_image_differs(self):
        self.declare(app("app:1"))
        self.write()
        self.declare(app("app:1", {"A": "1"}))
        self.assertEqual((self.files(), self.status.warnings), (ROWS, ""))
        self.declare(app("app:2"))
        self.assertRegex(self.status.warnings, "^Container app has a new image, and keeps .* at /data")

    def test_so_is_what_a_container_writes_only_as_it_stops(self):
        self.declare(app("app:1"))
        self.before("stop", "app1", self.write)
        self.assertEqual(self.moves(self.declare(app("app:2"))), ["stop app1", "start app2"])
        self.assertEqual(self.files(), ROWS)

    def test_but_not_a_file_that_it_removes_as_it_stops(self):
        self.declare(app("app:1"))
        self.write()
        self.before("stop", "app1", (self.data() / "rows").unlink)
        self.declare(app("app:2"))
        self.assertEqual(self.files(), {"seed": "from 2"})

    def test_it_goes_back_in_a_rollback_though_the_old_container_was_pruned(self):
        self.declare(app("app:1"))
        self.write()
        self.before("stop", "app2", self.docker.prune)
        self.before("start", "app2", lambda: self.docker.items.pop(self.docker.key("app1")))
        self.declare(app("app:2", CRASH))
        self.assertEqual((self.docker.running(), self.files()), (["app1"], ROWS))

    def test_it_outlives_a_failure_with_no_way_back(self):
        spec = {"options": {"rollback": False}}
        self.declare(app("app:1"), **spec)
        self.write()
        self.declare(app("app:2", CRASH), **spec)
        self.docker.prune()
        self.reboot()
        self.declare(app("app:2"), **spec)
        self.assertEqual(self.files(), ROWS)

    def test_it_arrives_wherever_the_agent_or_the_vm_dies(self):
        for restart in (self.restart_agent, self.reboot):
            for calls in itertools.count():
                self.new_vm()
                self.declare(app("app:1"), app("side:1", name="side"))
                self.write()
                self.before("stop", "side1", lambda: self.write("side"))
                self.docker.calls_until_killed = calls
                try:
                    self.declare(app("app:2"), app("side:2", name="side"))
                    break
                except Killed:
                    restart()
                self.pursue()
                self.assertEqual(
                    (self.docker.running(), self.files(), self.files("side")), (["app2", "side2"], ROWS, ROWS)
                )
            self.assertGreater(calls, 6)

    def test_konlets_container_and_an_earlier_agents_are_compared_with_their_image(self):
        def of_konlet():
            self.docker.images.add("sha256:app1")
            self.docker.add("klt-web-abcd", "sha256:app1")

        def of_earlier_agent():
            self.declare(app("app:1"))
            state = self.vm.state
            state.origins, state.filled_with, state.holdings, state.leftovers = {}, {}, [], {}
            state.save()
            self.restart_agent()

        for begin, is_written in itertools.product((of_konlet, of_earlier_agent), (True, False)):
            self.new_vm()
            begin()
            if is_written:
                self.write()
            self.declare(app("app:2"))
            self.assert_green(volumes=1)
            self.assertEqual(self.files(), ROWS if is_written else {"seed": "from 2"})

    def test_it_follows_a_main_container_that_is_renamed_or_becomes_a_sidecar(self):
        self.declare(app("app:1"))
        self.write()
        self.declare(app("app:1", name="db"))
        self.assertEqual(self.files(), ROWS)
        self.declare(app("side:1", name="web"), app("app:1", name="db"))
        self.assertEqual((self.files(), self.files("side")), (ROWS, {"seed": "from 1"}))

    def test_a_task_waits_for_a_sidecar_with_data_instead_of_meeting_a_blank_copy(self):
        self.declare(app("app:3"), app("side:1", name="db"))
        self.write("side")
        calls = self.declare(app("app:3", {"A": "1"}), app("side:2", name="db"), beforeDeploy=[task("migrate")])
        self.assertEqual(self.moves(calls), ["stop side1", "start side2", "start app3", "stop app3", "start app3"])
        self.assertEqual(self.files("side"), ROWS)


class RefusalTest(VolumeTest):
    def test_an_overlap_goes_ahead_only_while_nothing_was_written(self):
        self.declare(app("app:1"), **OVERLAP)
        self.declare(app("app:2"), **OVERLAP)
        self.assert_green(volumes=1)
        self.write()
        self.assert_refused(self.declare(app("app:1"), **OVERLAP), f"{WRITTEN}With overlap")
        self.declare(app("app:1"), **PORTS)
        self.assertEqual((self.docker.running(), self.files()["rows"]), (["app1", "holder"], "49"))

    def test_a_service_stops_first_instead_and_keeps_the_data(self):
        def deploy(image, **fields):
            services = {"web": {"containers": [app(image, **fields)], **PORTS}}
            calls = self.declare(services=services, options={"services": {"web": {"overlap": True}}})
            return [call for call in calls if call.startswith("st") and "app" in call]

        deploy("app:1")
        self.write()
        self.assertEqual(deploy("app:2"), ["stop app1", "start app2"])
        self.assertEqual((self.status.state, self.files()), ("running", ROWS))
        self.assertIn(
            "could not overlap, as the old containers had to let go of the VOLUME at /data", self.status.warnings
        )
        self.assertEqual(deploy("app:1", **DISPOSABLE), ["start app1", "stop app2"])

    def test_an_overlap_is_undone_if_the_old_container_writes_meanwhile(self):
        self.declare(app("app:1"), **OVERLAP)
        self.before("start", "app2", self.write)
        self.declare(app("app:2"), **OVERLAP)
        self.assertIn(f"{WRITTEN}With overlap", self.status.message)
        self.assertEqual((self.reached(), self.files()), (["app1"], ROWS))

    def test_an_image_with_no_such_volume(self):
        self.declare(app("app:1"))
        self.write()
        self.assert_refused(self.declare(app("app:3")), f"{WRITTEN}The new image has no VOLUME there")

    def test_if_that_shows_only_at_the_stop_the_old_container_comes_back(self):
        self.declare(app("app:1"))
        self.before("stop", "app1", self.write)
        self.assertEqual(self.moves(self.declare(app("app:3"))), ["stop app1", "start app1"])
        self.assertEqual((self.status.failure, self.files()), ("final", ROWS))

    def test_a_sidecar_may_not_be_renamed_and_one_that_is_removed_leaves_its_data(self):
        self.declare(app("app:3"), app("side:1", name="db"))
        self.write("side")
        folder = self.data("side")
        self.assert_refused(self.declare(app("app:3"), app("side:1", name="store")), "adds store")
        self.declare(app("app:3"))
        self.assert_green(volumes=1)
        self.assertIn(f"Copy what you need from {folder}", self.status.warnings)

    def test_data_that_a_new_vm_would_lack_fails_a_groups_member_and_warns_a_single_vm(self):
        for options, fields, state, warnings in [
            ({"healthPort": 18642}, {}, "failed", "^$"),
            ({"replacesVm": True}, {}, "failed", "^$"),
            ({"healthPort": 18642}, DISPOSABLE, "running", "^$"),
            ({}, {}, "running", "lost whenever the VM is replaced"),
        ]:
            self.new_vm()
            start = self.docker.start
            self.docker.start = lambda key, start=start: (start(key), self.write())
            self.declare(app("app:1", **fields), options=options)
            self.assertEqual((self.status.state, WRITTEN in self.status.message), (state, state == "failed"))
            self.assertRegex(self.status.warnings, warnings)


class WayOutTest(VolumeTest):
    def setUp(self):
        super().setUp()
        self.host_path = self.folder / "host"
        (self.host_path / "lost+found").mkdir(parents=True)
        self.declare(app("app:1"), **PORTS)
        self.write()

    def declare_host_path(self, env=None, target="/data", **spec):
        volumes = [{"name": "data", "hostPath": {"path": str(self.host_path)}}]
        mounts = [{"name": "data", "mountPath": target}]
        return self.declare(app("app:2", env, volumeMounts=mounts), volumes=volumes, **{**PORTS, **spec})

    def test_a_disposable_volume_is_new_each_time_and_leaves_nothing_behind(self):
        for image, filled in [("app:2", {"seed": "from 2"}), ("app:3", {}), ("app:1", {"seed": "from 1"})]:
            self.declare(app(image, **DISPOSABLE), **OVERLAP)
            self.assert_green(volumes=1)
            self.assertEqual((self.files(), self.status.warnings), (filled, ""))
            self.write()

    def test_the_old_data_stays_if_that_revision_fails(self):
        self.declare(app("app:2", CRASH, **DISPOSABLE), **PORTS)
        self.declare(app("app:2"), **PORTS)
        self.assertEqual(self.files(), ROWS)

    def test_the_data_is_copied_to_an_empty_host_path_before_any_task_runs(self):
        calls = self.declare_host_path(beforeDeploy=[task("migrate")])
        self.assertEqual(self.moves(calls), ["stop app1", "start app2", "start app2"])
        self.assertEqual((self.data(), self.files()), (self.host_path, ROWS))

    def test_it_is_copied_for_a_container_that_only_its_schedule_will_start(self):
        self.declare(app("app:1"), schedule="0 0 1 1 *", **PORTS)
        self.declare_host_path(schedule="0 0 1 1 *")
        self.assertEqual((self.status.state, (self.host_path / "rows").read_text()), ("running", "49"))

    def test_and_to_one_that_would_hide_a_part_of_it(self):
        (self.data() / "db").mkdir()
        (self.data() / "db/table").write_text("7")
        self.declare_host_path(target="/data/db")
        self.assertEqual(((self.host_path / "table").read_text(), self.files()), ("7", ROWS))

    def test_a_copy_that_a_rollback_left_is_made_again(self):
        self.before("start", "app2", (self.host_path / "journal").touch)
        self.declare_host_path(CRASH)
        self.write(rows="50")
        self.declare_host_path()
        self.assertEqual(self.files(), {**ROWS, "rows": "50"})

    def test_but_not_under_a_container_that_already_runs_on_it(self):
        with mock.patch("container_vm.core.checks.has_settled", side_effect=Killed), self.assertRaises(Killed):
            self.declare_host_path()
        self.write(rows="50")
        self.restart_agent()
        self.pursue()
        self.assertEqual(self.files(), {**ROWS, "rows": "50"})

    def test_a_host_path_with_its_own_version_of_the_data_is_left_as_it_is(self):
        (self.host_path / "rows").write_text("restored")
        self.declare_host_path()
        self.assert_green(volumes=1)
        self.assertEqual(self.files(), {"rows": "restored"})

    def test_no_copy_is_made_in_an_overlap_without_room_or_among_other_files(self):
        self.assert_refused(self.declare_host_path(**OVERLAP), "With overlap")
        with mock.patch("shutil.disk_usage", return_value=shutil.disk_usage("/")._replace(free=0)):
            self.assert_refused(self.declare_host_path({"A": "1"}), "has no room for that data")
        (self.host_path / "other").touch()
        self.assert_refused(self.declare_host_path(), "holds other files")
