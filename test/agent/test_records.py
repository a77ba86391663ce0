"""What a new VM learns from the disk `volumes`. test/extended/os-update.test.ts shows it on a real one."""

import contextlib
import json
import shutil
from unittest import mock

from container_vm.spec.errors import Failure
from container_vm.system import operating_system
from container_vm.system.operating_system import Release
from fakes import app
from test_overlap import task
from test_services import DATA, DISK, ServicesTest, service, shop

CERTIFICATE = {"acme": {"Certificates": [{"domain": {"main": "shop.example.com"}}]}}
DAY = 86_400
READ_RELEASE = operating_system.release.__wrapped__


class RecordsTest(ServicesTest):
    def setUp(self):
        super().setUp()
        self.disk = self.folder / "disk"
        self.patch("effects.records.FOLDER", new=self.disk / ".container-vm")
        self.patch("effects.records.disks.is_mounted", return_value=False)
        self.attach()

    def new_vm(self):
        super().new_vm()
        self.certificates = self.store / "certificates"
        self.certificates.mkdir(parents=True)
        self.patch("spec.proxy.CERTIFICATES", new=self.certificates)
        self.patch("effects.records.HAD_A_DISK", new=self.store / "had-volumes")

    def restart_agent(self):
        super().restart_agent()
        self.volumes.visit.side_effect = lambda _: contextlib.nullcontext(True)

    def attach(self):
        """A blank disk, in place of any other."""
        shutil.rmtree(self.disk, ignore_errors=True)
        self.disk.mkdir()
        self.device.return_value += 1

    def on_new_vm(self, services):
        self.pass_time(3)
        self.new_vm()
        return self.apply(services)

    def outcomes(self):
        return [json.loads(line)["outcome"] for line in self.status.history.splitlines()]


class ScheduleTest(RecordsTest):
    def on_new_vm_after_hours(self, schedule):
        self.now += 5 * 3600
        self.new_vm()
        self.apply({"job": service(app("task:1", {"EXIT": "0"}), schedule=schedule)})
        self.pass_time(5)
        return self.docker.calls.count("start task1")

    def test_the_runs_that_fell_between_two_vms_are_made_up_once_unless_the_schedule_is_new(self):
        schedules = ["0 * * * *", "0 * * * *", "1 * * * *"]
        self.assertEqual([self.on_new_vm_after_hours(each) for each in schedules], [0, 1, 0])


class TaskTest(RecordsTest):
    def test_a_finished_one_does_not_run_on_the_next_vm_or_the_one_after(self):
        self.apply(shop())
        for _ in range(2):
            self.assertEqual(self.on_new_vm(shop()), ["start db1", "start web1", "start worker1"])

    def test_it_runs_for_another_version_or_another_image_under_its_tag(self):
        self.apply(shop())
        self.assertIn("start task1", self.on_new_vm(shop(web=2)))
        self.new_vm()
        self.docker.registry["task:1"] = "task2"
        self.assertIn("start task2", self.apply(shop(web=2)))

    def test_that_of_a_container_is_known_after_services_have_come_beside_it(self):
        alone = {"beforeDeploy": [task("migrate", image="task:1")]}
        self.declare(app("app:1"), **alone)
        self.apply({"blog": service(app("blog:1"))}, app("app:1"), **alone)
        self.new_vm()
        self.assertNotIn("start task1", self.apply({"blog": service(app("blog:1"))}, app("app:1"), **alone))

    def test_it_runs_again_if_its_work_went_with_the_vm(self):
        def with_volume(volume):
            return {"volumes": [{"name": "data", **volume}]}

        def migrating(db, own_volume=None):
            migrate = task("migrate", image="task:1", **(DATA if own_volume else {}))
            return {"db": db, "web": service(app("web:1"), "db", beforeDeploy=[migrate], **(own_volume or {}))}

        host_path = with_volume({"hostPath": {"path": "/var/data"}})
        local_ssd = with_volume({"gcePersistentDisk": {"pdName": "local-ssd-0"}})
        lasting = service(app("db:1", **DATA), **DISK)
        for services in (
            migrating(service(app("db:1", **DATA), **host_path)),
            migrating(service(app("db:1", **DATA), **local_ssd)),
            {
                "db": service(app("db:1", **DATA), **host_path),
                "web": service(app("web:1", **DATA), "db", beforeDeploy=[task("migrate", image="task:1")], **DISK),
            },
            migrating(lasting, host_path),
            migrating(lasting, with_volume({"emptyDir": {"medium": "Memory"}})),
        ):
            with self.subTest(services):
                self.new_vm()
                self.apply(services)
                self.assertIn("start task1", self.on_new_vm(services))

    def test_a_first_disk_gets_those_that_ran_before_it_came(self):
        self.device.return_value = 0
        self.apply(shop())
        self.attach()
        self.assertNotIn("start task1", self.on_new_vm(shop()))

    def test_one_in_the_place_of_another_does_not(self):
        self.apply(shop())
        self.attach()
        self.pass_time(3)
        self.restart_agent()
        self.assertIn("start task1", self.on_new_vm(shop()))

    def test_hundreds_of_deploys_of_other_services_push_none_out(self):
        self.patch("core.containers.MAX_TASKS_DONE", new=2)
        self.device.return_value = 0
        for number in range(3):
            services = shop(blog=service(app("blog:1", {"N": str(number)}), beforeDeploy=[task("t", image="task:2")]))
            self.apply(services)
        self.attach()
        self.assertNotIn("start task1", self.on_new_vm(services))

    def test_a_vm_on_which_its_service_fails_leaves_it_to_the_next(self):
        self.apply(shop())
        self.pass_time(3)
        self.new_vm()
        self.docker.exits["web1"] = 9
        self.apply(shop())
        self.assertEqual(self.running(), ["db1"])
        self.assertNotIn("start task1", self.on_new_vm(shop()))

    def test_a_service_that_cannot_be_brought_back_loses_none_and_holds_up_none(self):
        blog = service(app("blog:1", secrets={"KEY": {"secret": "key"}}), beforeDeploy=[task("t", image="task:2")])
        self.secrets.versions["key"] = [b"hunter2"]
        self.apply(shop(blog=blog))
        self.pass_time(3)
        self.secrets.versions.clear()
        self.docker.remove(self.docker.key("blog1"))
        self.reboot()
        self.assertIn("start task1", self.apply(shop(web=2, blog=blog)))
        self.pass_time(3)
        self.new_vm()
        self.secrets.versions["key"] = [b"hunter2"]
        self.assertCountEqual(
            self.apply(shop(web=2, blog=blog)), ["start blog1", "start db1", "start web2", "start worker1"]
        )

    def test_a_new_agent_forgets_none(self):
        self.apply(shop())
        self.restart_agent()
        self.assertNotIn("start task1", self.on_new_vm(shop()))


class HistoryAndCertificatesTest(RecordsTest):
    def test_the_history_goes_on(self):
        self.apply(shop())
        self.apply(shop(worker_env={"EXIT": "3"}))
        self.on_new_vm(shop())
        self.restart_agent()
        self.pass_time(3)
        self.assertEqual(self.outcomes(), ["deployed", "rolled-back", "deployed"])

    def test_certificates_go_on_and_one_that_is_half_written_replaces_none(self):
        self.apply(shop())
        (self.certificates / "a.json").write_text(json.dumps(CERTIFICATE))
        self.pass_time(3)
        (self.certificates / "a.json").write_text('{"acme": {')
        self.on_new_vm(shop())
        self.assertEqual(json.loads((self.certificates / "a.json").read_text()), CERTIFICATE)
        self.assertEqual((self.disk / ".container-vm").stat().st_mode & 0o777, 0o700)

    def test_a_container_that_mounts_the_whole_disk_sees_none(self):
        whole = {"volumes": [{"name": "data", "gcePersistentDisk": {"pdName": "volumes"}}]}
        self.declare(app("app:1", **DATA), **whole)
        self.pass_time(3)
        self.assertEqual(list(self.disk.iterdir()), [])

    def test_damaged_records_are_passed_over(self):
        self.apply(shop())
        for text in ("[]", '{"format": 1, "done": 3, "deploys": [4]}', "\0"):
            self.pass_time(3)
            for path in self.disk.glob("*/*.json"):
                path.write_text(text)
            self.new_vm()
            self.assertIn("start task1", self.apply(shop()))
            self.assertEqual(self.outcomes(), ["deployed"])

    def test_a_disk_that_cannot_be_used_costs_no_deploy_and_is_warned_of_until_it_can(self):
        self.volumes.visit.side_effect = Failure("transient", "No room.")
        self.apply(shop())
        self.assertEqual(self.status.state, "running")
        self.assertRegex(self.status.warnings, "A new VM would not get .* No room.")
        self.volumes.visit.side_effect = lambda _: contextlib.nullcontext(True)
        self.pass_time(40)
        self.assertEqual(self.status.warnings, "")


class AgeTest(ServicesTest):
    def test_an_os_is_warned_of_once_it_is_over_90_days_old(self):
        self.system.return_value = Release("cos-125-1-2-3", self.now - 90 * DAY + 60)
        self.declare(app("app:1"))
        self.assertEqual(self.status.warnings, "")
        self.pass_time(60)
        self.assertIn("cos-125-1-2-3, is 90 days old", self.status.warnings)

    def test_what_the_files_say(self):
        cos = 'NAME="Container-Optimized OS"\nID=cos\nVERSION_ID=125\nBUILD_ID=19216.104.45\n'
        for release, kernel, expected in (
            (cos, "#1 SMP PREEMPT_DYNAMIC Sat Feb  7 20:26:32 UTC 2026\n", ("cos-125-19216-104-45", 1770495992)),
            ('ID=debian\nVERSION_ID="12"\n', "#1 SMP Debian 6.1.76-1 (2024-02-01)\n", ("debian-12", 0)),
        ):
            files = {"RELEASE_FILE": mock.Mock(read_text=lambda text=release: text)}
            files["KERNEL_FILE"] = mock.Mock(read_text=lambda text=kernel: text)
            with mock.patch.multiple(operating_system, **files):
                self.assertEqual(READ_RELEASE(), expected)
